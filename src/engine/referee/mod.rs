//! Ruling on a game. Nothing here does I/O or reads a clock, so `verify` can feed it from a log.

pub mod advice;
pub mod audit;
pub mod judge;
mod state;
pub mod stopwatch;
pub mod transcript;

pub use state::{Referee, TimeLeft};
