//! `kalah autograder`: a Gradescope bundle, and the scorer that runs inside it.

mod binary;
mod bundle;
mod results;
mod score;

pub use bundle::{BundleOptions, write_bundle};
pub use score::{score, try_kit};
use serde::{Deserialize, Serialize};

use crate::tournament::manifest::Manifest;

const SETTINGS: &str = "autograder.json";
const RUBRIC: &str = "rubric.toml";
/// The first entrant. No bot of the staff's can be entered under it by accident.
const STUDENT: &str = "your bot";

#[derive(Serialize, Deserialize)]
struct BundleSettings {
    /// A gauntlet, with a placeholder for the student's bot.
    plan: Manifest,
    time_limit_ms: u64,
}
