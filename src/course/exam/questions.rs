//! The exam's positions. The rules and the seed fix them for good: no clock or node count has a say,
//! and a longer exam begins with the shorter one.

use std::collections::HashSet;
use std::time::Duration;

use mancala_referee::rules::{BySide, Capture, Game, Move, Position, Rules, Side};
use mancala_referee::solver::{Budget, Solver};

use crate::engine::endgame_cache;
use crate::engine::seeded::Seeded;
use crate::sandbox::Interrupts;
use crate::support::error::{Error, Result};
use crate::support::progress::{OnProgress, Progress};
use crate::tournament::review::{Analyser, SearchLimits, seen_from};

const MOST_STONES: u16 = 36;
const TABLE_BYTES: u64 = 32 << 20;
const MEMORY: usize = 192 << 20;
/// A small board has run out of positions after this many draws in a row give nothing new.
const MOST_MISSES: u32 = 2_000;

/// A position in which the choice matters.
pub struct Question {
    pub position: Position,
    /// The seed that the bot is sent.
    pub seed: u32,
    pub values: Vec<(Move, i32)>,
}

pub fn choose_questions(
    rules: &Rules,
    seed: u64,
    count: usize,
    interrupts: Interrupts,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Question>> {
    let most = most_stones(rules);
    let threads = crate::sandbox::physical_cores();
    let mut solver = Solver::new(MEMORY);
    let useful = (endgame_cache::positions(rules, most) >> 8).clamp(1 << 19, TABLE_BYTES);
    if let Some(stones) = endgame_cache::stones_within(rules, useful, most) {
        solver.set_endgame(Some(endgame_cache::obtain(
            rules,
            stones,
            threads,
            &|| interrupts.count() > 0,
            on_progress,
        )?));
    }
    let stop = |_| interrupts.count() > 0;
    let budget = Budget::default().threads(threads).until(&stop);

    let show =
        |done| on_progress(Progress { task: "Solving the positions", done, total: count as u64 });
    let (mut random, mut seen, mut questions, mut misses) =
        (Seeded::new(seed), HashSet::new(), Vec::new(), 0);
    while questions.len() < count && misses < MOST_MISSES {
        misses += 1;
        let stones = most - random.below(usize::from(most / 2) + 1) as u16;
        let position = played_down(rules, stones, &mut random)
            .map_or_else(|| dealt(rules, stones, &mut random), Ok)?;
        let game = Game::from_position(*rules, position).map_err(Error::host)?;
        if game.swap_pending() || game.legal_moves().count() < 2 || !seen.insert(position) {
            continue;
        }
        let value_of = |played| {
            let mut after = game;
            after.play(played).map_err(Error::host)?;
            let value = solver.solve(&after, &budget).value().ok_or(Error::Interrupted)?;
            Ok((played, seen_from(&game, &after, value)))
        };
        let values = game.legal_moves().map(value_of).collect::<Result<Vec<_>>>()?;
        if values.iter().any(|&(_, value)| value != values[0].1) {
            questions.push(Question { position, seed: random.below(1 << 31) as u32, values });
            show(questions.len() as u64);
            misses = 0;
        }
    }
    show(count as u64);
    if questions.is_empty() {
        return Err(Error::input(
            "no choice matters on this board; give it more --pits or --stones",
        ));
    } else if questions.len() < count {
        log::warn!(
            "only {} positions in which the choice matters were found on this board",
            questions.len()
        );
    }
    Ok(questions)
}

/// The questions for positions that somebody chose, which may be far harder to solve than ours.
pub fn questions_for(
    positions: &[Position],
    rules: &Rules,
    seed: u64,
    interrupts: Interrupts,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Question>> {
    let (time, threads) = (Some(Duration::from_secs(120)), crate::sandbox::physical_cores());
    let limits = SearchLimits { time, nodes: None, memory: 1 << 30, threads };
    let mut analyser = Analyser::new(limits, interrupts, on_progress);
    let (mut random, mut questions) = (Seeded::new(seed), Vec::new());
    for (done, &position) in (1..).zip(positions) {
        let game = Game::from_position(*rules, position).map_err(Error::host)?;
        let moves = analyser.analyse(&game, true)?.moves;
        if interrupts.count() > 0 {
            return Err(Error::Interrupted);
        }
        let values = moves.iter().map(|(played, bounds)| Some((*played, bounds.value()?)));
        let values: Vec<_> = values.collect::<Option<_>>().ok_or_else(|| {
            Error::input(format!(
                "{position} was not solved in two minutes, so no move in it can be marked. Take it out of the file."
            ))
        })?;
        if values.iter().any(|&(_, value)| value != values[0].1) {
            questions.push(Question { position, seed: random.below(1 << 31) as u32, values });
        } else {
            log::warn!("{position} is left out, because no move in it is better than another");
        }
        on_progress(Progress {
            task: "Solving the positions",
            done,
            total: positions.len() as u64,
        });
    }
    if questions.is_empty() {
        return Err(Error::input("the choice matters in none of the file's positions"));
    }
    Ok(questions)
}

/// The most stones in play with which a position is solved in a moment.
fn most_stones(rules: &Rules) -> u16 {
    let slow = rules.capture == Capture::Never || rules.end_at_majority;
    let bits = if rules.pits() > 8 { 25 } else { 34 } - if slow { 3 } else { 0 };
    let total = 2 * u16::from(rules.pits()) * u16::from(rules.stones());
    (2..=total.min(MOST_STONES))
        .take_while(|&stones| endgame_cache::positions(rules, stones) >> bits == 0)
        .last()
        .unwrap_or(2)
}

/// Where random moves from the start first leave no more than these stones, if the game lasts.
fn played_down(rules: &Rules, stones: u16, random: &mut Seeded) -> Option<Position> {
    let mut game = Game::new(*rules);
    while game.position().stones_in_play() > stones {
        game.play(random.pick(&game.legal_moves().collect::<Vec<_>>())?).ok()?;
    }
    (!game.is_over()).then_some(*game.position())
}

/// These stones in random pits, and the rest shared evenly between the stores.
fn dealt(rules: &Rules, stones: u16, random: &mut Seeded) -> Result<Position> {
    let mut pits = vec![0; 2 * usize::from(rules.pits())];
    let banked = pits.len() as u16 * u16::from(rules.stones()) - stones;
    for _ in 0..stones {
        let pit = random.below(pits.len());
        pits[pit] += 1;
    }
    let (south, north) = pits.split_at(rules.pits().into());
    let stores = BySide::new(banked / 2, banked - banked / 2);
    Position::new(BySide::new(south, north), stores, Side::BOTH[random.below(2)])
        .map_err(Error::host)
}
