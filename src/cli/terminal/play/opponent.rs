//! The bot across the table.

use mancala_referee::protocol::End;
use mancala_referee::record::{Fault, Reason};
use mancala_referee::rules::Side;

use crate::engine::bots::Bot;
use crate::engine::game::{Answer, Session};
use crate::engine::planned_game::GameSettings;
use crate::engine::referee::Referee;
use crate::sandbox::Launcher;
use crate::support::error::Result;

pub struct Opponent {
    pub bot: Bot,
    pub launcher: Launcher,
    pub player: Side,
    pub trace: bool,
    pub session: Option<Session>,
}

impl Opponent {
    /// Starts the bot unless it is running. The fault is ready for the record.
    pub fn wake(&mut self, referee: &Referee) -> Result<Result<&mut Session, Fault>> {
        let record = referee.record();
        let session = match self.session.take() {
            Some(session) => Ok(session),
            None => {
                let seed = record.seeds[self.player];
                Session::start(
                    &self.launcher,
                    &self.bot,
                    &GameSettings::of(record),
                    seed,
                    self.trace,
                )?
            }
        };
        Ok(match session {
            Ok(session) => Ok(self.session.insert(session)),
            Err(fault) if record.moves.is_empty() => {
                Err(Fault::new(self.player, 0, fault.reason, fault.detail))
            }
            Err(fault) => Err(Fault::new(self.player, referee.turn(), Reason::Crash, fault.detail)),
        })
    }

    pub fn choose(&mut self, referee: &Referee) -> Result<Result<Answer, Fault>> {
        let record = referee.record();
        match self.wake(referee)? {
            Ok(session) => session.ask(&record.start, &record.moves),
            Err(fault) => Ok(Err(fault)),
        }
    }

    pub fn tell_end(&mut self, end: End) -> Result<()> {
        self.session.take().map_or(Ok(()), |session| session.finish(end).map(drop))
    }
}
