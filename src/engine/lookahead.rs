//! A plain fixed-depth search. House bots and balanced openings rest on it, so its values never
//! change.

use mancala_referee::rules::{Game, Side};

pub const UNBOUNDED: (i32, i32) = (-i32::MAX, i32::MAX);

/// `player`'s lead in the stores after `depth` more moves of best play by both, by alpha-beta.
/// A value outside `window` is only a bound.
pub fn lead(game: &Game, player: Side, depth: u8, window: (i32, i32)) -> i32 {
    if depth == 0 || game.is_over() {
        let scores = game.scores();
        return i32::from(scores[player]) - i32::from(scores[player.other()]);
    }
    let maximising = game.player_to_move() == player;
    let (mut low, mut high) = window;
    // Pits near the store tend to be best, and trying those first prunes the most.
    for chosen in game.legal_moves().rev() {
        let mut next = *game;
        if next.play(chosen).is_ok() {
            let value = lead(&next, player, depth - 1, (low, high));
            if maximising { low = low.max(value) } else { high = high.min(value) }
        }
        if low >= high {
            break;
        }
    }
    if maximising { low } else { high }
}
