//! Whole games of a run, in any order.

use mancala_referee::record::{GameRecord, Step};

use crate::support::error::{Error, Result};
use crate::tournament::store::lines::LogReader;
use crate::tournament::store::run::Run;

pub struct Records<'a> {
    run: &'a Run,
    /// Opened at the first game, since a run without games may have no log.
    reader: Option<LogReader>,
}

impl<'a> Records<'a> {
    pub fn of(run: &'a Run) -> Records<'a> {
        Records { run, reader: None }
    }

    /// The game with this number in the plan.
    pub fn read(&mut self, game: usize) -> Result<(GameRecord, Vec<Step>)> {
        let outcome =
            self.run.outcome(game).ok_or_else(|| Error::input("that game has no result yet"))?;
        let reader = match &mut self.reader {
            Some(reader) => reader,
            unopened => unopened.insert(self.run.reader()?),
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
