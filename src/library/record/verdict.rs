//! How a game ended, and the faults in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rules::Side;

named_enum! {
    /// Who won. Players are named by the seat in which they started.
    #[derive(Default)]
    pub enum GameResult {
        /// The player who started as South won.
        South = "south",
        /// The player who started as North won.
        North = "north",
        /// The scores were equal.
        Draw = "draw",
        /// Both players forfeited, so neither scores.
        #[default]
        None = "none",
    }
}

impl GameResult {
    /// The result in which this player wins.
    pub fn win_for(player: Side) -> GameResult {
        match player {
            Side::South => GameResult::South,
            Side::North => GameResult::North,
        }
    }

    /// The player who won, if one did.
    pub fn winner(self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&player| self == GameResult::win_for(player))
    }

    /// Twice the points that a player earns: 2 for a win and 1 for a draw.
    pub fn half_points(self, player: Side) -> u32 {
        match self {
            GameResult::Draw => 1,
            _ if self.winner() == Some(player) => 2,
            _ => 0,
        }
    }
}

named_enum! {
    /// Why a game ended. All but the first are forfeits.
    #[derive(Default, JsonSchema)]
    #[non_exhaustive]
    pub enum Reason {
        /// The game was played to its end.
        #[default]
        Finished = "finished",
        /// A reply came too late, or never.
        Timeout = "timeout",
        /// A move broke the rules.
        IllegalMove = "illegal-move",
        /// A reply had a missing or mistyped field.
        BadMessage = "bad-message",
        /// The bot stopped during the game.
        Crash = "crash",
        /// The bot did not say `ready` in time, or stopped before it.
        NoStart = "no-start",
        /// The bot could not be built.
        BuildFailed = "build-failed",
        /// The bot used too much memory.
        Memory = "memory",
        /// The bot printed too much.
        OutputLimit = "output-limit",
    }
}

/// Something that a bot did wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// The player at fault, named by the seat in which it started.
    pub player: Side,
    /// The turn, counting both players' moves from 1; 0 before the first move.
    pub turn: u32,
    /// The kind of fault.
    pub reason: Reason,
    /// One plain sentence. Evidence and advice may follow on further lines.
    pub detail: String,
    /// Whether a random move stood in and play went on.
    pub substituted: bool,
}

impl Fault {
    /// A fault that loses the game.
    pub fn new(player: Side, turn: u32, reason: Reason, detail: String) -> Fault {
        Fault { player, turn, reason, detail, substituted: false }
    }
}
