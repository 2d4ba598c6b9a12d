//! The choices of the simple house bots. Rubrics depend on them, so they never change.

use mancala_referee::rules::{Game, Move};

use crate::engine::lookahead::{UNBOUNDED, lead};
use crate::engine::seeded::Seeded;

pub fn first(game: &Game) -> Option<Move> {
    game.legal_moves().next()
}

/// Depends on the seed and the turn alone, so the same question always gets the same answer.
pub fn random(game: &Game, seed: u32, turn: u32) -> Option<Move> {
    let mut random = Seeded::new(u64::from(turn) << 32 | u64::from(seed));
    game.legal_moves().nth(random.below(game.legal_moves().count()))
}

/// The largest lead after this move; among equals an extra turn, then the pit nearest the store.
pub fn greedy(game: &Game) -> Option<Move> {
    best(game, |next| {
        (
            lead(next, game.player_to_move(), 0, UNBOUNDED),
            next.player_to_move() == game.player_to_move(),
        )
    })
}

/// The largest lead `depth` moves ahead; among equals, the pit nearest the store.
pub fn minimax(game: &Game, depth: u8) -> Option<Move> {
    best(game, |next| lead(next, game.player_to_move(), depth - 1, UNBOUNDED))
}

fn best<Worth: Ord>(game: &Game, worth: impl Fn(&Game) -> Worth) -> Option<Move> {
    game.legal_moves().max_by_key(|&chosen| {
        let mut next = *game;
        next.play(chosen).ok().map(|_| worth(&next))
    })
}
