//! Near-even openings for any board.

use std::collections::HashSet;

use mancala_referee::rules::{BySide, Game, Move, Pie, Position, Rules, Side};

use crate::engine::lookahead;
use crate::engine::seeded::Seeded;

pub const MAX_OPENINGS: usize = 100_000;

/// An opening is near-even if the search gives neither side a lead of more than this.
const EVEN_WITHIN: i32 = 1;
/// After this many tries in a row with nothing new, the board has no more to give.
const MAX_MISSES: usize = 400;

/// The start position, then distinct near-even positions with South to move: `count` of them, or
/// as many as the board has. A longer list begins with the shorter one.
pub fn balanced(rules: &Rules, seed: u64, count: usize) -> Vec<Position> {
    let mut openings = vec![Position::start(rules)];
    let mut tried: HashSet<Position> = openings.iter().copied().collect();
    let mut rules = *rules;
    rules.pie = Pie::Off;
    let mut random = Seeded::new(seed);
    let mut misses = 0;
    while openings.len() < count.min(MAX_OPENINGS) && misses < MAX_MISSES {
        let moves = 2 + random.below(3 + openings.len().ilog2() as usize / 2 + misses / 20);
        let depth = search_depth(rules.pits(), openings.len());
        misses += 1;
        if let Some(game) = after_random_moves(rules, moves, &mut random)
            && tried.insert(*game.position())
            && lookahead::lead(&game, Side::South, depth, (-EVEN_WITHIN - 1, EVEN_WITHIN + 1)).abs()
                <= EVEN_WITHIN
        {
            openings.push(*game.position());
            misses = 0;
        }
    }
    openings
}

/// Every run plays the first few openings, so they get the deepest search. Thousands of later
/// ones even out among themselves, and must not cost more than their games.
fn search_depth(pits: u8, found: usize) -> u8 {
    let deepest = match pits {
        ..=6 => 10,
        7..=10 => 8,
        _ => 6,
    };
    match found {
        ..10 => deepest,
        10..100 => 6,
        _ => 3,
    }
}

/// The game after some random moves, turned so that South moves, if most of it is still to play.
fn after_random_moves(rules: Rules, moves: usize, random: &mut Seeded) -> Option<Game> {
    let mut game = Game::new(rules);
    for _ in 0..moves {
        let chosen: Move = game.legal_moves().nth(random.below(game.legal_moves().count()))?;
        game.play(chosen).ok()?;
    }
    let position = game.position();
    let seats = BySide::new(position.mover(), position.mover().other());
    let turned = Position::new(
        seats.map(|seat| position.row(seat)),
        seats.map(|seat| position.store(seat)),
        Side::South,
    );
    let has_play_left = !game.is_over() && 2 * position.stones_in_play() > position.total_stones();
    Game::from_position(rules, turned.ok().filter(|_| has_play_left)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_list_extends_a_shorter_one() {
        let rules = Rules::default();
        let long = balanced(&rules, 7, 300);
        assert_eq!(long[..20], balanced(&rules, 7, 20));
        assert_eq!(long.iter().collect::<HashSet<_>>().len(), 300);
        assert_eq!(long[0], Position::start(&rules));
    }

    #[test]
    fn every_board_has_openings_that_are_still_to_be_played() {
        for (pits, stones, at_least) in
            [(1, 1, 1), (2, 1, 1), (3, 3, 5), (7, 7, 5), (16, 1, 5), (16, 64, 5)]
        {
            let rules = Rules::default().with_board(pits, stones).unwrap();
            let openings = balanced(&rules, 1, 5);
            assert!(openings.len() >= at_least, "{pits} x {stones}: {openings:?}");
            assert!(openings.iter().all(|opening| !opening.is_over(&rules)));
        }
    }
}
