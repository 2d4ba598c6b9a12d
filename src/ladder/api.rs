//! What `/api/v1` answers, as the server writes it and `kalah submit` reads it. Fields may be
//! added, and never changed.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::course::check::suite::against;
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::GameSettings;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Queued,
    Passed,
    Failed,
}

#[derive(Serialize, Deserialize)]
pub struct Submission {
    pub id: u32,
    pub status: Status,
    /// What `kalah check --json` prints, once there is a verdict.
    pub report: Option<serde_json::Value>,
    /// Counts the team's uploads from 1.
    pub version: u32,
    pub days_late: u32,
    /// Whether these files are the ones that play and are graded.
    pub counts: bool,
    /// Why the ladder's machine cannot check it at present.
    pub held: Option<String>,
}

#[derive(Serialize)]
pub struct Standing {
    pub rank: u32,
    pub alias: String,
    pub rating: i32,
    pub games: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Course {
    /// Its seed is always 0.
    #[serde(flatten)]
    pub settings: GameSettings,
    pub protocol: Option<Protocol>,
    /// The jars and Python packages that every bot gets.
    pub libraries: Vec<String>,
    /// Whether games may begin elsewhere than at the start.
    pub has_openings: bool,
    pub max_upload_bytes: u64,
}

/// The parts of a stored report that are shown.
#[derive(Default, Deserialize)]
pub struct Report {
    pub checks: Vec<Check>,
    pub slowest_move: Option<SlowestMove>,
}

#[derive(Deserialize)]
pub struct Check {
    pub name: String,
    pub status: String,
    pub summary: String,
    pub detail: Option<String>,
    pub last_input: Option<String>,
    pub cause: Option<String>,
    #[serde(default)]
    pub fix: Vec<String>,
}

#[derive(Deserialize)]
pub struct SlowestMove {
    pub time_us: u64,
    pub answered: bool,
    pub limit_us: Option<u64>,
}

impl Check {
    pub fn is_fault(&self) -> bool {
        matches!(&*self.status, "wrong" | "slow")
    }
}

impl Report {
    pub fn of(json: Option<serde_json::Value>) -> Report {
        json.and_then(|json| serde_json::from_value(json).ok()).unwrap_or_default()
    }

    /// The checks that found something, but only the first with each cause.
    pub fn problems(&self) -> Vec<&Check> {
        let mut problems: Vec<&Check> = Vec::new();
        for check in self.checks.iter().filter(|check| check.detail.is_some()) {
            if check.cause.is_none() || problems.iter().all(|told| told.cause != check.cause) {
                problems.push(check);
            }
        }
        problems
    }

    pub fn timing(&self) -> Option<String> {
        let SlowestMove { time_us, answered, limit_us } = self.slowest_move.as_ref()?;
        let [time, limit] = [Some(*time_us), *limit_us].map(|it| it.map(Duration::from_micros));
        let over = if *answered { "" } else { "over " };
        Some(format!(
            "Its slowest move on the ladder's machine took {over}{}.",
            against(time?, limit)
        ))
    }
}
