//! What a run's games add up to: standings, ratings, and whether one bot is better than another.
//!
//! Equal games give equal figures on every machine. So sums go through the bots in order of name,
//! and `exp`, `log` and `erf` come from `libm`, since the system's may differ in their last digit.

mod elo;
mod linear;
mod match_summary;
mod points;
mod ratings;
mod samples;
mod sprt;
mod standings;
mod tally;
#[cfg(test)]
mod tests;

pub use elo::EloEstimate;
pub use match_summary::{MatchSummary, SprtSummary, Verdict};
pub use points::Points;
pub use ratings::{Meeting, Rating, likeliest_ratings};
pub use sprt::{Decision, SprtState};
pub use standings::{Row, Standings};
pub use tally::{Tally, TieBreak, placings};
