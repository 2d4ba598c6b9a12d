//! The library's solver against a minimax that knows nothing but the rules.

use std::collections::HashMap;

use mancala_referee::record::Digest;
use mancala_referee::rules::{BySide, Capture, Game, Leftovers, Move, Pie, Position, Rules, Side};
use mancala_referee::solver::{Budget, Endgame, EndgameError, Solver};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

#[derive(Default)]
pub struct Minimax(HashMap<Game, i32>);

impl Minimax {
    pub fn value(&mut self, game: &Game) -> i32 {
        if let Some(&value) = self.0.get(game) {
            return value;
        }
        let (scores, player) = (game.scores(), game.player_to_move());
        let lead = i32::from(scores[player]) - i32::from(scores[player.other()]);
        let value =
            game.legal_moves().map(|played| self.value_of(game, played)).max().unwrap_or(lead);
        self.0.insert(*game, value);
        value
    }

    pub fn value_of(&mut self, game: &Game, played: Move) -> i32 {
        let mut after = *game;
        after.play(played).unwrap();
        let value = self.value(&after);
        if after.player_to_move() == game.player_to_move() { value } else { -value }
    }

    #[track_caller]
    fn agrees_with(&mut self, solver: &mut Solver, game: &Game) {
        let (solution, value) = (solver.solve(game, &Budget::default()), self.value(game));
        assert_eq!(solution.value(), Some(value), "{game:?}");
        assert_eq!(solution.best.is_none(), game.is_over());
        assert_eq!(
            solution.best.map_or(value, |best| self.value_of(game, best)),
            value,
            "{game:?}"
        );
    }
}

fn every_setting(pits: u8, stones: u8) -> Vec<Rules> {
    let mut all = Vec::new();
    for &capture in Capture::ALL {
        for &leftovers in Leftovers::ALL {
            for end_at_majority in [false, true] {
                let mut rules = Rules::default().with_board(pits, stones).unwrap();
                (rules.capture, rules.leftovers, rules.end_at_majority) =
                    (capture, leftovers, end_at_majority);
                all.push(rules);
            }
        }
    }
    all
}

fn scattered(rules: Rules, stones: u32, random: &mut ChaCha8Rng) -> Game {
    let mut pits = vec![0; 2 * usize::from(rules.pits())];
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let mut pit = below(pits.len());
    for _ in 0..stones {
        // Heaps make laps.
        if below(2) == 0 {
            pit = below(pits.len());
        }
        pits[pit] += 1;
    }
    let (south, north) = pits.split_at(rules.pits().into());
    let store = below(9) as u16;
    let stores = BySide::new(store, 8 + below(8).saturating_sub(6) as u16 - store);
    let position = Position::new(BySide::new(south, north), stores, Side::BOTH[below(2)]).unwrap();
    Game::from_position(rules, position).unwrap()
}

#[test]
fn random_positions_agree_under_every_setting_with_and_without_a_table() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let boards =
        [(1, 300), (1, 30), (2, 24), (3, 14), (4, 11), (6, 9), (7, 7), (8, 7), (9, 5), (16, 3)];
    for (pits, stones) in boards {
        for rules in every_setting(pits, 4) {
            let (mut minimax, mut plain, mut tabled) =
                (Minimax::default(), Solver::new(1 << 20), Solver::new(0));
            tabled.set_endgame(
                Endgame::build(&rules, (stones as u16 - 2).min(28), &Budget::default()).ok(),
            );
            for _ in 0..12 {
                let game = scattered(rules, stones, &mut random);
                minimax.agrees_with(&mut plain, &game);
                minimax.agrees_with(&mut tabled, &game);
            }
        }
    }
}

#[test]
fn the_pie_rule_agrees_on_every_move_of_the_first_turns() {
    for (pits, stones) in [(1, 1), (1, 4), (2, 1), (2, 2), (2, 5), (3, 1), (3, 2), (3, 3), (4, 1)] {
        for pie in [Pie::AfterTurn, Pie::AfterMove] {
            for mut rules in every_setting(pits, stones) {
                rules.pie = pie;
                let (mut minimax, mut solver) = (Minimax::default(), Solver::new(1 << 20));
                let mut games = vec![Game::new(rules)];
                while let Some(game) = games.pop() {
                    minimax.agrees_with(&mut solver, &game);
                    for played in game.legal_moves().filter(|_| game.swap_pending()) {
                        let mut after = game;
                        after.play(played).unwrap();
                        games.push(after);
                    }
                }
            }
        }
    }
}

#[test]
fn bounds_hold_whenever_the_budget_runs_out() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut unsolved = 0;
    for rules in every_setting(4, 4) {
        let mut minimax = Minimax::default();
        let game = scattered(rules, 14, &mut random);
        let value = minimax.value(&game);
        for (nodes, target) in [(1, value), (200, value + 1), (600, value - 5), (2_000, value + 6)]
        {
            let budget = Budget::default().nodes(nodes);
            for solution in
                [Solver::new(0).solve(&game, &budget), Solver::new(0).test(&game, target, &budget)]
            {
                assert!(
                    (solution.lower..=solution.upper).contains(&value),
                    "{game:?} {solution:?}"
                );
                assert!(
                    solution
                        .best
                        .is_none_or(|best| minimax.value_of(&game, best) >= solution.lower)
                );
                unsolved += u32::from(solution.value().is_none());
            }
        }
    }
    assert!(unsolved > 10);
}

#[test]
fn many_threads_and_a_crowded_table_give_the_same_value() {
    for rules in every_setting(4, 4) {
        let game = Game::new(rules);
        let alone = Solver::new(16 << 20).solve(&game, &Budget::default());
        let mut solver = Solver::new(1 << 20);
        solver.set_endgame(Endgame::build(&rules, 16, &Budget::default().threads(4)).ok());
        let together = solver.solve(&game, &Budget::default().threads(4));
        assert_eq!(together.value().unwrap(), alone.value().unwrap(), "{rules}");
    }
}

#[test]
fn a_table_opens_from_any_prefix_and_only_for_its_rules() {
    let rules = Rules::default();
    let bytes = Endgame::build(&rules, 6, &Budget::default()).unwrap().as_bytes().to_vec();
    let prefix = Endgame::from_bytes(&rules, bytes[..bytes.len() - 1].to_vec()).unwrap();
    assert_eq!((prefix.stones(), prefix.verify()), (5, Ok(())));

    let other = Rules::preset("finisher").unwrap();
    assert_eq!(Endgame::from_bytes(&other, bytes.clone()).unwrap_err(), EndgameError::Damaged);
    assert_eq!(Endgame::from_bytes(&rules, Vec::new()).unwrap_err(), EndgameError::Damaged);
    let mut changed = bytes;
    *changed.last_mut().unwrap() ^= 1;
    assert_eq!(Endgame::from_bytes(&rules, changed).unwrap().verify(), Err(EndgameError::Damaged));
}

/// These are hashes of what release 1 built, one cell at a time. Its files are still in caches.
#[test]
fn tables_have_the_bytes_of_the_first_release() {
    for (pits, stones, hash) in [
        (1, 60, "d6755b4101c9a4eae8ff074ffc63cdd0"),
        (2, 40, "8cc7c2bf082d9e8a2292ec65c5c4ab83"),
        (3, 26, "966de60158d40f70cd9825b0d3fa862b"),
        (4, 18, "d93515e2887eeb62545e6a1707529368"),
        (5, 14, "dc87b738aed655983d0d6e0c225469eb"),
        (6, 12, "d82aeef70e437a18dd32bfeac32785d7"),
        (7, 10, "a3403965b7b78145e641510f7d126e8a"),
        (8, 9, "7817026efdeb145f8219b60f17d76c07"),
    ] {
        let mut bytes = Vec::new();
        for rules in every_setting(pits, 4).iter().filter(|rules| !rules.end_at_majority) {
            bytes.extend(
                Endgame::build(rules, stones, &Budget::default().threads(3)).unwrap().as_bytes(),
            );
        }
        assert_eq!(Digest::of(&[&bytes]).to_string(), hash, "{pits} pits");
    }
}
