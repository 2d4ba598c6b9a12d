//! The stored game: one line of a run's `games.jsonl`.

mod digest;
mod game_record;
mod limits;
mod line;
mod verdict;

pub use digest::Digest;
pub use game_record::{GameRecord, Note, ReplayError, SeedStream, Stall, Step};
pub use limits::{Clock, FaultPolicy, Limits};
pub use line::LineError;
pub use verdict::{Fault, GameResult, Reason};
