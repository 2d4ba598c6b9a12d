//! A run's games: as rows of a list, as scores for the cross-table, and whole from the log.

use mancala_referee::record::{GameRecord, GameResult, Reason, Step};
use mancala_referee::rules::{BySide, Side};
use serde::Serialize;

use crate::support::error::{Error, Result};
use crate::tournament::store::run::{Outcome, Run};

/// A game's id, its number in the plan, its bots, and how it ended.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GameRow(
    String,
    usize,
    #[cfg_attr(test, ts(as = "[usize; 2]"))] BySide<usize>,
    #[cfg_attr(test, ts(as = "String"))] GameResult,
    #[cfg_attr(test, ts(as = "[u16; 2]"))] BySide<u16>,
    #[cfg_attr(test, ts(as = "String"))] Reason,
);

impl GameRow {
    pub fn new(number: usize, bots: BySide<usize>, outcome: &Outcome) -> GameRow {
        let Outcome { id, result, scores, reason, .. } = *outcome;
        GameRow(super::short_id(id), number, bots, result, scores, reason)
    }

    pub fn of(run: &Run, game: usize) -> Option<GameRow> {
        run.outcome(game).map(|outcome| GameRow::new(game, run.plan().slot(game).players, outcome))
    }
}

/// For each pairing that has played: both bots, the first one's wins, the draws, the second one's
/// wins, and the number of games.
pub fn pairing_scores(run: &Run) -> Vec<[u32; 6]> {
    let mut scores: Vec<[u32; 6]> = Vec::new();
    for (slot, outcome) in run.games() {
        let first = if slot.players.south < slot.players.north { Side::South } else { Side::North };
        let bots = [first, first.other()].map(|player| slot.players[player] as u32);
        if scores.last().is_none_or(|last| last[..2] != bots) {
            scores.push([bots[0], bots[1], 0, 0, 0, 0]);
        }
        if let Some([_, _, wins, draws, losses, games]) = scores.last_mut() {
            *wins += u32::from(outcome.result.winner() == Some(first));
            *draws += u32::from(outcome.result == GameResult::Draw);
            *losses += u32::from(outcome.result.winner() == Some(first.other()));
            *games += 1;
        }
    }
    scores
}

/// Reads whole games in any order, by their numbers in the plan.
pub fn record_reader(run: &Run) -> impl FnMut(usize) -> Result<(GameRecord, Vec<Step>)> {
    // Opened at the first game, since a run without games may have no log.
    let mut log = None;
    move |game| {
        let outcome =
            run.outcome(game).ok_or_else(|| Error::input("that game has no result yet"))?;
        let reader = match &mut log {
            Some(reader) => reader,
            unopened @ None => unopened.insert(run.reader()?),
        };
        let record = reader.record_at(outcome.offset)?;
        if record.id != outcome.id {
            return Err(Error::input("the log changed while it was read; try again"));
        }
        let steps = steps_of(&record)?;
        Ok((record, steps))
    }
}

pub fn steps_of(record: &GameRecord) -> Result<Vec<Step>> {
    record.steps().map_err(|why| {
        Error::input(format!("game {:.8}: {why}. `kalah verify` checks the whole log.", record.id))
    })
}
