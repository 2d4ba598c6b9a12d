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
mod tie_breaks;

pub use elo::EloEstimate;
pub use match_summary::{MatchSummary, SprtSummary, Verdict};
pub use points::Points;
pub use ratings::Rating;
pub use sprt::{Decision, SprtArgs, SprtState};
pub use standings::{Row, Standings};

use crate::support::error::{Error, Result};
use crate::tournament::schedule::manifest::Round;
use crate::tournament::schedule::swiss;
use crate::tournament::store::run::Run;

/// Pairs the round that follows those in the run's manifest, from their results.
pub fn next_swiss_round(run: &Run) -> Result<Round> {
    let manifest = run.manifest();
    let tally = tally::Tally::of(manifest, run.games());
    swiss::next_round(manifest, &tally.swiss_scores()).ok_or_else(|| {
        let played = manifest.rounds().len();
        Error::input(format!(
            "round {} cannot be paired unless two bots meet again. Finish with --rounds {played}, \
             or give the larger number from the start, in a new folder.",
            played + 1
        ))
    })
}
