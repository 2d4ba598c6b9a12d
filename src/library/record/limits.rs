//! What a bot may use, and what happens when it errs.

use serde::{Deserialize, Serialize};

named_enum! {
    /// Which time is charged to a bot.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Clock {
        /// The time from the request to the reply.
        #[default]
        Wall = "wall",
        /// The processor time of the bot and its children.
        Cpu = "cpu",
    }
}

named_enum! {
    /// What follows a late, illegal or malformed move.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum FaultPolicy {
        /// The bot loses the game.
        #[default]
        Forfeit = "forfeit",
        /// A random legal move stands in, and the log marks it.
        RandomMove = "random-move",
    }
}

/// The time and memory that each bot gets. `None` means no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Milliseconds for one move.
    pub move_time_ms: Option<u64>,
    /// Milliseconds for all of one player's moves.
    pub game_time_ms: Option<u64>,
    /// Milliseconds added to the game time after each move.
    pub increment_ms: u64,
    /// Milliseconds from launch to `ready`.
    pub start_time_ms: Option<u64>,
    /// Which time is charged.
    pub clock: Clock,
    /// Bytes of memory, the bot's children included.
    pub memory_bytes: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            move_time_ms: Some(1_000),
            game_time_ms: None,
            increment_ms: 0,
            start_time_ms: Some(10_000),
            clock: Clock::Wall,
            memory_bytes: Some(1 << 30),
        }
    }
}
