//! What an import did, for the table at its end.

use serde::Serialize;

use super::layouts::Layout;

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// None for a single submission.
    pub layout: Option<Layout>,
    pub submissions: Vec<Row>,
    /// Files in the download that belong to no student.
    pub skipped: Vec<String>,
    /// Bots from earlier imports that this download does not hold.
    pub kept: Vec<String>,
    /// Bots that were set aside, because their students now belong to others.
    pub retired: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub bot: String,
    pub students: Vec<Person>,
    pub status: Status,
    pub change: Change,
    /// What would be built and run.
    pub program: Option<String>,
    pub days_late: f64,
    pub repairs: Vec<String>,
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Person {
    pub student: String,
    pub id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ready,
    Repaired,
    NeedsAPerson,
}

/// What became of the bot's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Added,
    Updated,
    Unchanged,
    /// The teacher changed it, and the student has not resubmitted.
    KeptFix,
    /// It holds a submission that came by mail, or in a later download.
    KeptLater,
}
