//! Games as lists and the cross-table show them. None of this reads the log.

use mancala_referee::record::{GameResult, Reason};
use mancala_referee::rules::{BySide, Side};
use serde::Serialize;

use crate::tournament::store::run::{Outcome, Run};

/// A game's id, its number in the plan, its bots, and how it ended.
#[derive(Serialize)]
pub struct Row(String, usize, BySide<usize>, GameResult, BySide<u16>, Reason);

impl Row {
    pub fn new(number: usize, bots: BySide<usize>, outcome: &Outcome) -> Row {
        Row(
            super::short_id(outcome.id),
            number,
            bots,
            outcome.result,
            outcome.scores,
            outcome.reason,
        )
    }

    pub fn of(run: &Run, game: usize) -> Option<Row> {
        run.outcome(game).map(|outcome| Row::new(game, run.plan().slot(game).players, outcome))
    }
}

/// For each pairing that has played: both bots, the first one's wins, the draws, the second
/// one's wins, and the number of games.
pub fn meetings(run: &Run) -> Vec<[u32; 6]> {
    let mut meetings: Vec<[u32; 6]> = Vec::new();
    for (slot, outcome) in run.games() {
        let first = if slot.players.south < slot.players.north { Side::South } else { Side::North };
        let bots = [first, first.other()].map(|player| slot.players[player] as u32);
        if meetings.last().is_none_or(|last| last[..2] != bots) {
            meetings.push([bots[0], bots[1], 0, 0, 0, 0]);
        }
        if let Some([_, _, wins, draws, losses, games]) = meetings.last_mut() {
            *wins += u32::from(outcome.result.winner() == Some(first));
            *draws += u32::from(outcome.result == GameResult::Draw);
            *losses += u32::from(outcome.result.winner() == Some(first.other()));
            *games += 1;
        }
    }
    meetings
}
