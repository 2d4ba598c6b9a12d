//! The first moves of a search, played by the real rules. The pie rule ends here.

use super::board::Board;
use super::budget::Halted;
use super::evaluation::STONE;
use super::lookahead::{INFINITY, Lookahead};
use super::proof::{Prover, Tables};
use super::row::Row;
use crate::rules::{Game, Move};

/// A legal move, and the game after it.
#[derive(Clone, Copy)]
pub(super) struct RootMove {
    pub played: Move,
    after: Game,
    /// Whether the same player is to move.
    again: bool,
}

/// The legal moves, nearest the store first.
pub(super) fn root_moves(game: &Game) -> Vec<RootMove> {
    let root_move = |played| {
        let mut after = *game;
        after.play(played).ok()?;
        Some(RootMove { played, after, again: after.player_to_move() == game.player_to_move() })
    };
    let mut root_moves: Vec<RootMove> = game.legal_moves().filter_map(root_move).collect();
    root_moves.reverse();
    root_moves
}

/// The store of the player to move, less the opponent's.
pub(super) fn lead(game: &Game) -> i32 {
    let (scores, player) = (game.scores(), game.player_to_move());
    i32::from(scores[player]) - i32::from(scores[player.other()])
}

/// The bounds on a game's value that a count of its stones gives.
pub(super) fn counted_bounds(game: &Game) -> (i32, i32) {
    let left = if game.is_over() { 0 } else { game.position().stones_in_play().into() };
    let (lower, upper) = (lead(game) - left, lead(game) + left);
    if game.swap_pending() { (lower.min(-upper), upper.max(-lower)) } else { (lower, upper) }
}

/// The lower bound on a move's value that needs no search.
pub(super) fn known_lower_bound<R: Row>(tables: &Tables<'_, R>, root_move: &RootMove) -> i32 {
    let game = &root_move.after;
    let (mut lower, mut upper) = counted_bounds(game);
    if !game.is_over() && !game.swap_pending() {
        let board = Board::<R>::of(game.position());
        let known = tables.known(&board, tables.variant.numbering.number(&board.own, &board.other));
        (lower, upper) = (board.lead + known.0, board.lead + known.1);
    }
    if root_move.again { lower } else { -upper }
}

/// Stores bounds on a game's value, for searches from the positions before it.
pub(super) fn store<R: Row>(
    tables: &Tables<'_, R>,
    game: &Game,
    (lower, upper): (i32, i32),
    best: Move,
) {
    if let (Move::Pit(pit), false) = (best, game.swap_pending()) {
        let board = Board::<R>::of(game.position());
        let key =
            tables.variant.key(&board, tables.variant.numbering.number(&board.own, &board.other));
        let bounds = (lower - board.lead, upper - board.lead);
        tables.proven.record(key, bounds, usize::from(pit - 1), u32::MAX.into());
    }
}

/// As [`Prover::test`], for the best of these moves, whose place it also gives.
pub(super) fn test<R: Row>(
    prover: &mut Prover<'_, R>,
    moves: &[RootMove],
    target: i32,
) -> Result<(i32, usize), Halted> {
    let mut best = (i32::MIN, 0);
    for (place, RootMove { after, again, .. }) in moves.iter().enumerate() {
        prover.meter.count_node()?;
        let (sign, goal) = if *again { (1, target) } else { (-1, 1 - target) };
        let value = if after.is_over() {
            lead(after)
        } else if after.swap_pending() {
            test(prover, &root_moves(after), goal)?.0
        } else {
            lead(after) + prover.test(&Board::of(after.position()), goal - lead(after))?
        };
        best = best.max((sign * value, place));
        if best.0 >= target {
            break;
        }
    }
    Ok(best)
}

/// As [`Lookahead::value`], for one move, with the stores included.
pub(super) fn search<R: Row>(
    lookahead: &mut Lookahead<'_, R>,
    RootMove { after, again, .. }: &RootMove,
    (alpha, beta): (i32, i32),
    depth: i32,
) -> Result<i32, Halted> {
    lookahead.meter.count_node()?;
    let (sign, alpha, beta) = if *again { (1, alpha, beta) } else { (-1, -beta, -alpha) };
    let lead = lead(after) * STONE;
    let value = if after.is_over() {
        lead
    } else if after.swap_pending() {
        let mut best = -INFINITY;
        for root_move in root_moves(after) {
            best = best.max(search(lookahead, &root_move, (alpha.max(best), beta), depth - 1)?);
            if best >= beta {
                break;
            }
        }
        best
    } else {
        let board = Board::of(after.position());
        lead + lookahead.value(&board, (alpha - lead, beta - lead), depth)?
    };
    Ok(sign * value)
}
