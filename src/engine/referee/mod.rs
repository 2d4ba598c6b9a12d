//! Ruling on a game. Nothing here does I/O or reads a clock, so `verify` can feed it from a log.

pub mod advice;
pub mod judge;
mod request;
mod state;
pub mod stopwatch;
pub mod transcript;
pub mod verify;

pub use advice::Output;
pub use request::{OUTPUT_LIMIT, Observation, OpenRequest, Ruling};
pub use state::{Referee, TimeLeft};
