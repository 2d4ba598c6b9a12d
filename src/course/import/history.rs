//! What earlier imports brought, so that the next can tell a resubmission from a teacher's fix.

use std::collections::BTreeMap;
use std::path::Path;

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::layouts::{Layout, Submission};
use crate::course::roster::Student;
use crate::course::versioned;
use crate::support::error::Result;
use crate::support::layout::IMPORT_HISTORY;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The last `--due`, as it was typed.
    pub due: Option<String>,
    /// Where the last download came from. Release 1 did not record it.
    pub layout: Option<Layout>,
    /// Whether Moodle's worksheet has said who is who, and how late.
    #[serde(default)]
    pub had_worksheet: bool,
    /// By the id in the download, which stays when the roster's is edited.
    pub students: BTreeMap<String, Imported>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub bot: String,
    /// The files that were last written to the bot's folder.
    pub written: Digest,
    /// The files of the last download. They differ from `written` after one that came by mail.
    pub downloaded: Option<Digest>,
    pub attempt: Option<i64>,
    /// These two were last written to the roster, so another value there is the teacher's.
    pub name: String,
    pub days_late: f64,
    pub sender: Option<Sender>,
}

/// A student or a team, as a download names them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    pub name: String,
    pub id: String,
}

impl Imported {
    pub fn is_later_than(&self, submission: &Submission) -> bool {
        submission.attempt.is_some() && self.attempt > submission.attempt
    }
}

impl History {
    pub fn of(&self, student: &Student) -> Option<&Imported> {
        student.ids().find_map(|id| self.students.get(id))
    }

    pub fn read(class: &Path) -> Result<History> {
        let remedy = "Delete it to import afresh; folders that differ are then moved to .replaced";
        versioned::read(&class.join(IMPORT_HISTORY), remedy).map(Option::unwrap_or_default)
    }

    pub fn write(&self, class: &Path) -> Result<()> {
        versioned::write(&class.join(IMPORT_HISTORY), self)
    }
}
