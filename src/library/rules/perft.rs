//! Counting move sequences, the usual way to check a move generator.

use super::Game;

/// The number of move sequences of exactly this length. A swap is a move.
///
/// ```
/// use mancala_referee::rules::{Game, Rules, perft};
///
/// assert_eq!(perft(&Game::new(Rules::default()), 3), 185);
/// ```
pub fn perft(game: &Game, depth: u32) -> u64 {
    match depth {
        0 => 1,
        1 => game.legal_moves().count() as u64,
        _ => game
            .legal_moves()
            .filter_map(|chosen| {
                let mut next = *game;
                next.play(chosen).ok().map(|_| perft(&next, depth - 1))
            })
            .sum(),
    }
}
