//! A game that can be played on: its moves so far, and what each legal move would do.

use mancala_referee::record::{GameResult, Reason};
use mancala_referee::rules::{BySide, Move, Place, Position, Rules};
use serde::Serialize;

use super::pack::hole;
use super::{Pack, steps_of};
use crate::engine::referee::Referee;
use crate::support::error::Result;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BoardState {
    #[cfg_attr(test, ts(type = "Rules"))]
    rules: Rules,
    pack: Pack,
    #[cfg_attr(test, ts(type = "Move[]"))]
    moves: Vec<Move>,
    #[cfg_attr(test, ts(as = "String"))]
    position: Position,
    /// Absent once the game has ended.
    turn: Option<Turn>,
    outcome: Option<Outcome>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Turn {
    player: u8,
    holes: Vec<u8>,
    can_swap: bool,
    /// Each legal move's place among the pack's actions.
    actions: Vec<u32>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Outcome {
    #[cfg_attr(test, ts(as = "String"))]
    result: GameResult,
    #[cfg_attr(test, ts(as = "Vec<u16>"))]
    scores: BySide<u16>,
    #[cfg_attr(test, ts(as = "String"))]
    reason: Reason,
}

impl BoardState {
    pub fn of(referee: &Referee) -> Result<BoardState> {
        let (game, record) = (referee.game(), referee.record());
        let mut pack = Pack::default();
        pack.add(record, &steps_of(record)?, None)?;
        let position = *game.position();
        let pits = position.sowable_pits().map(|pit| Place::Pit(position.mover(), pit));
        let turn = referee.to_move().map(|player| Turn {
            player: player as u8,
            holes: pits.map(|pit| hole(position.pits(), pit)).collect(),
            can_swap: game.can_swap(),
            actions: game.legal_moves().filter_map(|it| pack.action_of(game, it)).collect(),
        });
        let (result, reason) = referee.verdict();
        let outcome = turn.is_none().then(|| Outcome { result, scores: game.scores(), reason });
        let (rules, moves) = (record.rules, record.moves.clone());
        Ok(BoardState { rules, pack, moves, position, turn, outcome })
    }
}
