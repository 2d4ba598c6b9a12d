//! What a check found. This is also the shape of `--json`.

use std::path::PathBuf;

use serde::Serialize;

use mancala_referee::record::{Limits, Reason};
use mancala_referee::rules::Rules;

use crate::engine::referee::advice::Mistake;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub bot: String,
    pub language: Option<&'static str>,
    pub protocol: &'static str,
    pub rules: Rules,
    pub limits: Limits,
    /// Whether no check found something that loses games.
    pub passed: bool,
    /// It could not be checked, for something that this machine lacks.
    pub host_lacks: bool,
    pub slowest_move: Option<SlowestMove>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    /// One line.
    pub summary: String,
    #[serde(flatten)]
    pub problem: Option<Problem>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Skipped,
    Ok,
    /// Against the protocol, but it costs no game.
    Warning,
    Slow,
    Wrong,
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// The forfeit that a tournament would give.
    pub reason: Option<Reason>,
    /// What happened, and the evidence.
    pub detail: String,
    /// The last line that the bot had been sent.
    pub last_input: Option<String>,
    /// A file of all that it had been sent, for a debugger.
    pub input_file: Option<PathBuf>,
    pub mistake: Option<Mistake>,
    /// The mistake, in a sentence.
    pub cause: Option<&'static str>,
    pub fix: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SlowestMove {
    pub time_us: u64,
    /// False if we stopped waiting, so that the move would have taken longer still.
    pub answered: bool,
    pub limit_us: Option<u64>,
    pub check: &'static str,
    pub turn: u32,
}

impl Status {
    pub fn is_fault(self) -> bool {
        self >= Status::Slow
    }
}

impl Check {
    pub fn new(name: &'static str, status: Status, summary: impl Into<String>) -> Check {
        Check { name, status, summary: summary.into(), problem: None }
    }
}

impl Report {
    /// The first of the checks that came out worst.
    pub fn worst(&self) -> Option<&Check> {
        self.checks.iter().rev().max_by_key(|check| check.status)
    }
}
