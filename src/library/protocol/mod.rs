//! Protocol version 1: the lines that pass between the referee and a bot. `protocol.md` is its
//! manual.

mod reply;
mod request;

pub use reply::{BadReply, Parsed, Reply};
pub use request::{End, Outcome, Request, Start, Turn};

/// The version that [`Start`] announces.
pub const VERSION: u32 = 1;

/// The `time_ms` of a move that has no time limit.
pub const NO_TIME_LIMIT_MS: u32 = i32::MAX as u32;
