//! The properties that let a grade survive an appeal, on generated runs.

use std::path::Path;

use mancala_referee::record::{Digest, GameResult};
use mancala_referee::rules::{BySide, Move, Side};

use super::{JudgedMoves, RunResults};
use crate::course::grade::{Round, Rubric, compute_grades};
use crate::course::roster::Student;
use crate::engine::seeded::Seeded;
use crate::support::error::Result;
use crate::tournament::formats::swiss::Swiss;
use crate::tournament::formats::{self, Format};
use crate::tournament::manifest::{BuildStatus, Entrant, Role};
use crate::tournament::plan::Plan;
use crate::tournament::review::{Choice, Verdict};
use crate::tournament::store::run::{Outcome, Run, read_plan};

const SEEDS: u64 = 300;
const GAMES: usize = 2;
const RUBRIC: &str = r#"
[[part]]
measure = "fault-free"
points = 1000
[[part]]
measure = "move-quality"
points = 1000
[[part]]
measure = "points"
points = 1000
[[part]]
measure = "win-share"
draw = 0.25
tiers = [{ at-least = 0.7, points = 900, times = 100 }, { points = 10, times = 500 }]
[[part]]
measure = "rank"
tiers = [{ top = 1, points = 1000 }, { points = 10, times = 500 }]
[[part]]
measure = "win-share"
against = "bot-0"
points = 1000
[[part]]
measure = "fault-free"
against = "bot-0"
points = 1000
"#;
const FAULT_FREE: usize = 0;
const MOVE_QUALITY: usize = 1;

#[derive(Clone)]
struct Played {
    /// The result if nobody forfeits.
    on_the_board: GameResult,
    forfeited: BySide<bool>,
    moves: BySide<Vec<Verdict>>,
}

/// A run in which `bot-0` is the staff's. Its games are kept by pairing, so that a bot can be added.
#[derive(Clone)]
struct Class {
    format: Format,
    built: Vec<bool>,
    games: Vec<(BySide<usize>, Played)>,
}

fn verdict(choice: Choice, exact: bool, lost: u32) -> Verdict {
    Verdict { turn: 1, choice, exact, value: 0, lost, best: Move::Pit(1), blunder: None }
}

/// `frailty` is how many of eight games each player forfeits.
fn play(dice: &mut Seeded, frailty: BySide<usize>) -> Played {
    let results = [GameResult::South, GameResult::North, GameResult::Draw];
    let choices = [[Choice::Free; 10].as_slice(), &[Choice::Forced, Choice::Substituted]].concat();
    let mut moves = || {
        let count = dice.below(6);
        let one =
            |_| verdict(dice.pick(&choices).unwrap(), dice.below(4) > 0, dice.below(2) as u32);
        (0..count).map(one).collect()
    };
    let moves = BySide::new(moves(), moves());
    let forfeited = BySide::new(dice.below(8) < frailty.south, dice.below(8) < frailty.north);
    Played { on_the_board: dice.pick(&results).unwrap(), forfeited, moves }
}

impl Class {
    fn random(dice: &mut Seeded, with_swiss: bool) -> Class {
        let round =
            |pairs: [[usize; 2]; 2], bye| formats::Round { pairs: pairs.into(), bye: Some(bye) };
        let paired = vec![
            round([[0, 1], [2, 3]], 4),
            round([[0, 2], [1, 4]], 3),
            round([[0, 4], [1, 3]], 2),
        ];
        let (format, bots) = match dice.below(2 + usize::from(with_swiss)) {
            0 => (Format::RoundRobin, 3 + dice.below(4)),
            1 => (Format::Gauntlet, 2 + dice.below(4)),
            _ => (Format::Swiss { swiss: Swiss { rounds: 3, paired } }, 5),
        };
        let frailty: Vec<usize> = (0..bots).map(|_| dice.pick(&[0, 0, 1, 2, 4]).unwrap()).collect();
        let mut class = Class { format, built: vec![true; bots], games: Vec::new() };
        class.play_missing(|players| play(dice, players.map(|bot| frailty[bot])));
        class
    }

    fn play_missing(&mut self, mut play: impl FnMut(BySide<usize>) -> Played) {
        let plan = self.plan();
        for players in (0..plan.game_count()).map(|index| plan.slot(index).players) {
            if self.games.iter().all(|game| game.0 != players) {
                self.games.push((players, play(players)));
            }
        }
    }

    fn plan(&self) -> Plan {
        let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/v1/runs/gauntlet");
        let mut manifest = read_plan(&frozen).unwrap().manifest().clone();
        let entrant = |(bot, &built): (usize, &bool)| {
            let is_opponent = bot == 0 && self.format == Format::Gauntlet;
            let role = if is_opponent { Role::Opponent } else { Role::Player };
            let build = if built { BuildStatus::Ok } else { BuildStatus::Failed };
            Entrant {
                build,
                ..Entrant::new(&format!("bot-{bot}"), Digest::default(), role, ().into())
            }
        };
        manifest.entrants = self.built.iter().enumerate().map(entrant).collect();
        (manifest.format, manifest.games) = (self.format.clone(), GAMES as u32);
        Plan::new(manifest).unwrap()
    }

    /// Which bots are broken, and each student's points for each part. Bot 1 is the first student.
    fn grade(&self, rubric: &Rubric) -> Result<(Vec<bool>, Vec<Vec<f64>>)> {
        let (mut run, mut moves) = (Run::unplayed(Path::new(""), self.plan()), Vec::new());
        for index in 0..run.plan().game_count() {
            let players = run.plan().slot(index).players;
            let game = &self.games.iter().find(|game| game.0 == players).unwrap().1;
            let result = match (game.forfeited.south, game.forfeited.north) {
                (false, false) => game.on_the_board,
                (true, true) => GameResult::None,
                (true, false) => GameResult::North,
                (false, true) => GameResult::South,
            };
            let substituted = BySide::from_fn(|side| {
                game.moves[side].iter().filter(|it| it.choice == Choice::Substituted).count() as u16
            });
            let blank = Outcome::of(&run.plan().game(index).blank_record(), 0);
            run.count(Outcome { result, forfeited: game.forfeited, substituted, ..blank });
            moves.push(BySide::from_fn(|side| {
                let mut judged = JudgedMoves::default();
                game.moves[side].iter().for_each(|verdict| judged.add(verdict));
                judged
            }));
        }
        let bots = 1..self.built.len();
        let mut results = RunResults::new(&run, &bots.clone().collect());
        results.moves = moves;
        let student = |bot| Student { bot: format!("bot-{bot}"), ..Student::default() };
        let students: Vec<Student> = bots.map(student).collect();
        let bots = students.iter().map(|student| &*student.bot).collect();
        let (folder, shown_name) = (Path::new(""), &|_| "staff".into());
        let round = Round { folder, number: 0, results: Some(&results), shown_name, bots };
        let measured = (0..rubric.parts.len()).map(|part| round.measure(rubric, part));
        let grades =
            compute_grades(rubric, &results, &students, &measured.collect::<Result<Vec<_>>>()?)?;
        let points = grades.iter().map(|it| it.parts.iter().map(|part| part.points).collect());
        Ok(((0..self.built.len()).map(|bot| results.is_broken(bot)).collect(), points.collect()))
    }
}

fn rubric() -> Rubric {
    Rubric::parse(Path::new("rubric.toml"), RUBRIC.into()).unwrap()
}

/// Gives each generated class that can be graded to `check`, which says whether the property applied.
fn for_each_class(with_swiss: bool, check: impl Fn(&mut Seeded, &Class, &Rubric) -> bool) {
    let rubric = rubric();
    let applies = |&seed: &u64| {
        println!("seed {seed}");
        let mut dice = Seeded::new(seed);
        let class = Class::random(&mut dice, with_swiss);
        class.grade(&rubric).is_ok() && check(&mut dice, &class, &rubric)
    };
    let applied = (0..SEEDS).filter(applies).count() as u64;
    assert!(applied > SEEDS / 5, "the property applied to only {applied} classes");
}

/// Lets each student's bot commit a fault in each of its games in turn.
fn assert_never_pays(commit: impl Fn(&mut Seeded, &mut Played, Side)) {
    for_each_class(true, |dice, class, rubric| {
        let ((broken, before), mut has_fallen) = (class.grade(rubric).unwrap(), false);
        for (at, side) in (0..class.games.len()).flat_map(|at| Side::BOTH.map(|side| (at, side))) {
            let (mut changed, bot) = (class.clone(), class.games[at].0[side]);
            commit(dice, &mut changed.games[at].1, side);
            let graded = changed.grade(rubric).ok().filter(|it| bot > 0 && it.0 == broken);
            let Some((_, after)) = graded else { continue };
            let (before, after) = (&before[bot - 1], &after[bot - 1]);
            assert!(
                after.iter().zip(before).all(|(now, then)| now <= then),
                "{before:?} to {after:?}"
            );
            has_fallen |= after != before;
        }
        has_fallen
    });
}

#[test]
fn a_forfeit_never_pays() {
    assert_never_pays(|dice, game, side| {
        if !game.forfeited[side] {
            game.forfeited = BySide::from_fn(|it| it == side);
            // A bot that quits has not yet made its later mistakes.
            let made = dice.below(game.moves[side].len() + 1);
            game.moves[side].truncate(made);
        }
    });
}

#[test]
fn a_substituted_move_never_pays() {
    assert_never_pays(|dice, game, side| {
        let turn = dice.below(game.moves[side].len());
        game.moves[side]
            .iter_mut()
            .skip(turn)
            .take(1)
            .for_each(|it| it.choice = Choice::Substituted);
    });
}

#[test]
fn move_quality_is_the_mean_of_the_games_shares() {
    for_each_class(true, |_, class, rubric| {
        let (broken, points) = class.grade(rubric).unwrap();
        for bot in (1..broken.len()).filter(|&bot| !broken[bot]) {
            let share = |(players, game): &(BySide<usize>, Played)| {
                let side = Side::BOTH.into_iter().find(|&it| players[it] == bot)?;
                let worth = game.moves[side].iter().filter_map(|it| match it.choice {
                    Choice::Substituted => Some(0.0),
                    Choice::Free if it.exact => Some(f64::from(it.lost == 0)),
                    _ => None,
                });
                let worth = if game.forfeited[side] { vec![0.0] } else { worth.collect() };
                let counts = !broken[players[side.other()]] && !worth.is_empty();
                counts.then(|| worth.iter().sum::<f64>() / worth.len() as f64)
            };
            let shares: Vec<f64> = class.games.iter().filter_map(share).collect();
            let expected = 1000.0 * shares.iter().sum::<f64>() / shares.len() as f64;
            assert!((points[bot - 1][MOVE_QUALITY] - expected).abs() < 0.0051);
        }
        true
    });
}

#[test]
fn a_broken_bot_gets_nothing_and_moves_no_other_grade() {
    for_each_class(false, |dice, class, rubric| {
        let (mut larger, (_, mut expected)) = (class.clone(), class.grade(rubric).unwrap());
        for _ in 0..=dice.below(3) {
            let (new, builds) = (larger.built.len(), dice.below(2) == 0);
            larger.built.push(builds);
            larger.play_missing(|players| {
                // Its opponents may forfeit too, and at times before it can.
                let mut game = play(dice, BySide::new(2, 2));
                let side = if players.south == new { Side::South } else { Side::North };
                game.forfeited[side] |=
                    !game.forfeited[side.other()] || !builds || side == Side::South;
                game
            });
            expected.push(vec![0.0; rubric.parts.len()]);
        }
        assert_eq!(larger.grade(rubric).unwrap().1, expected);
        true
    });
}

#[test]
fn an_opponents_forfeit_shows_nothing_about_playing_without_faults() {
    for_each_class(true, |_, class, rubric| {
        let ((broken, points), mut has_mattered) = (class.grade(rubric).unwrap(), false);
        for bot in (1..broken.len()).filter(|&bot| !broken[bot]) {
            let (mut clean, mut faulty, mut given_up) = (0.0, 0.0, false);
            for (players, game) in &class.games {
                let Some(side) = Side::BOTH.into_iter().find(|&it| players[it] == bot) else {
                    continue;
                };
                let substituted =
                    game.moves[side].iter().any(|it| it.choice == Choice::Substituted);
                match (game.forfeited[side] || substituted, game.forfeited[side.other()]) {
                    _ if broken[players[side.other()]] => {}
                    (true, _) => faulty += 1.0,
                    (false, true) => given_up = true,
                    (false, false) => clean += 1.0,
                }
            }
            assert!(
                (points[bot - 1][FAULT_FREE] - 1000.0 * clean / (clean + faulty)).abs() < 0.0051
            );
            has_mattered |= given_up && faulty > 0.0;
        }
        has_mattered
    });
}

#[test]
fn a_part_that_rests_on_a_broken_staff_bot_is_refused() {
    for_each_class(true, |dice, class, rubric| {
        let mut class = class.clone();
        class.built[0] = dice.below(2) == 0;
        for (players, game) in &mut class.games {
            Side::BOTH.into_iter().for_each(|side| game.forfeited[side] |= players[side] == 0);
        }
        let refusal = class.grade(rubric).unwrap_err().to_string();
        assert!(refusal.contains("rests on games against bot-0"), "{refusal}");
        true
    });
}
