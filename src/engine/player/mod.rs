//! The players of a game. A player reports what happened, and leaves every ruling to the referee.

mod bot;
mod meter;
mod monitor;
mod secret;
mod transport;

use mancala_referee::protocol::End;
use mancala_referee::record::Reason;
use mancala_referee::rules::{Game, Move, Side};

pub use bot::BotPlayer;
pub use monitor::{Monitor, MonitorOptions};
pub use transport::Transport;

use super::dialect::Prompt;
use super::referee::advice::BotTraits;
use super::referee::judge::Answer;
use super::referee::{Observation, OpenRequest, Output};
use crate::support::error::Result;

/// An error from any method is the host's failure or an interruption, and never the player's fault.
pub trait Player {
    fn traits(&self) -> BotTraits;

    /// Opens the request to get ready for the game that begins at `first`.
    fn start(&mut self, first: Game, side: Side, seed: u32) -> Result<()>;

    /// Opens the request for a move.
    fn ask(&mut self, prompt: &Prompt<'_>);

    /// Waits a short while for the answer to the open request, and tells what has come of it.
    fn observe(&mut self, request: &OpenRequest) -> Result<Observation>;

    /// The reply that counts if it is stopped now.
    fn standing_reply(&self) -> Option<Answer> {
        None
    }

    /// Closes a request for a move, after which the game goes on.
    fn end_turn(&mut self, _request: &OpenRequest) {}

    /// Keeps the player from working until its next request.
    fn pause(&mut self) {}

    /// Sets aside what the player has printed up to a fault, for [`Player::output`].
    fn note_fault(&mut self, _reason: Reason, _replied: bool) {}

    /// What it printed around its last fault.
    fn output(&mut self) -> Output {
        Output::default()
    }

    /// Tells it the result. Unless it is reusable, it then has a moment to exit.
    fn end(&mut self, moves: &[Move], end: End);

    /// Waits a short while for it to exit, and tells whether that is still worth waiting for.
    fn is_exiting(&mut self) -> bool {
        false
    }

    /// Whether it is running, and has asked to be kept for another game.
    fn is_reusable(&self) -> bool {
        false
    }

    /// Ends it at once. The next [`Player::start`] begins afresh.
    fn stop(&mut self) {}
}
