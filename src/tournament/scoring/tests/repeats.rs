//! A game that is played again, move for move, is no new evidence.

use mancala_referee::record::GameResult;

use super::simulation::{manifest, outcome, standings};
use crate::tournament::formats::{Format, Sprt};
use crate::tournament::plan::Slot;
use crate::tournament::scoring::samples::{Samples, for_each_pairing};
use crate::tournament::scoring::{Decision, SprtState};
use crate::tournament::store::run::Outcome;
use mancala_referee::rules::BySide;

/// A match over three openings. `game` gives the outcome at each place in the plan.
fn played(games: usize, game: impl Fn(Slot) -> Outcome) -> Vec<(Slot, Outcome)> {
    let slot = |index: usize| Slot {
        index,
        players: BySide::new(index % 2, 1 - index % 2),
        pair: index as u32 / 2,
        opening: index / 2 % 3,
    };
    (0..games).map(|index| (slot(index), game(slot(index)))).collect()
}

fn samples(games: &[(Slot, Outcome)]) -> Samples {
    let mut found = None;
    let games = games.iter().map(|(slot, outcome)| (*slot, outcome));
    for_each_pairing(games, |_, _| [0, 1], |samples| found = Some(samples));
    found.unwrap()
}

#[test]
fn repeating_deterministic_games_changes_no_estimate() {
    use GameResult::{Draw, North, South};
    let deterministic = |slot: Slot| {
        let result = [South, North, South, South, Draw, North][slot.index % 6];
        outcome(result, slot.opening as u64)
    };
    let ratings = |games: &[(Slot, Outcome)]| -> Vec<_> {
        let table =
            standings(&manifest(Format::Match { sprt: None }, 2, games.len() as u32), games);
        table.rows.iter().map(|row| (row.rating.unwrap(), row.distinct_games)).collect()
    };
    let once = played(6, deterministic);
    for games in [7, 8, 10, 600, 1_001] {
        let repeated = played(games, deterministic);
        assert_eq!(samples(&repeated).pair_counts, [0.0, 0.0, 1.0, 1.0, 1.0]);
        assert_eq!(samples(&repeated).distinct_games, 6);
        assert_eq!(ratings(&repeated), ratings(&once));
    }
}

#[test]
fn a_rare_line_does_not_outweigh_the_usual_one() {
    // The first bot wins the same games nine times in ten, and loses a new way in the tenth.
    let games = played(600, |slot| {
        let rare = slot.pair % 10 == 0;
        let south_wins = (slot.players.south == 0) != rare;
        let line = if rare { 100 + slot.index } else { slot.opening };
        outcome(if south_wins { GameResult::South } else { GameResult::North }, line as u64)
    });
    let [lost, .., won] = samples(&games).pair_counts;
    assert_eq!(format!("{lost:.1} {won:.1}"), "3.3 29.7");
}

#[test]
fn the_sequential_test_skips_repeats_and_keeps_its_decision() {
    let mut test = SprtState::new(Sprt { elo0: 0.0, elo1: 30.0, alpha: 0.05, beta: 0.05 });
    let mut add = |results: [GameResult; 2], line| {
        test.add_pair(&outcome(results[0], line), &outcome(results[1], line))
    };
    let (sweep, swept) =
        ([GameResult::South, GameResult::North], [GameResult::North, GameResult::South]);
    assert!((0..1_000).all(|_| add(sweep, 0).is_none()));
    // Each sweep adds log(0.5431 / 0.5), and it takes log(19) to decide.
    assert_eq!((1..100).find(|&line| add(sweep, line).is_some()), Some(35));
    assert!((100..300).all(|line| add(swept, line) == Some(Decision::Gain)));
}
