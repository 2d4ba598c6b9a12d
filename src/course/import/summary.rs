//! What an import did, for the table at its end.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::files::{Unpacked, has_program};
use super::layouts::{Layout, Submission};
use crate::course::roster::Roster;
use crate::engine::bots;

const MOST_NOTES: usize = 12;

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

impl Row {
    pub(super) fn new(
        folder: &Path,
        bot: String,
        submission: &Submission,
        unpacked: Unpacked,
        change: Change,
    ) -> Row {
        let inspection = bots::inspect(folder);
        let (mut repairs, mut problems) = (Vec::new(), Vec::new());
        if !matches!(change, Change::KeptFix | Change::KeptLater) {
            repairs = [submission.repairs.clone(), unpacked.repairs].concat();
            problems = [submission.problems.clone(), unpacked.problems].concat();
        }
        if let Err(why) = &inspection
            && (problems.is_empty() || has_program(&unpacked.files))
        {
            problems.push(why.to_string());
        }
        for notes in [&mut repairs, &mut problems].into_iter().filter(|it| it.len() > MOST_NOTES) {
            let more = notes.split_off(MOST_NOTES - 1).len();
            notes.push(format!("and {more} more"));
        }
        let status = match (problems.is_empty(), repairs.is_empty()) {
            (false, _) => Status::NeedsAPerson,
            (true, false) => Status::Repaired,
            (true, true) => Status::Ready,
        };
        Row {
            students: Vec::new(),
            days_late: 0.0,
            program: inspection.ok(),
            bot,
            status,
            change,
            repairs,
            problems,
        }
    }
}

/// This comes last, because a later submission may take a student out of a group.
pub fn name_students(rows: &mut [Row], roster: &Roster) {
    let places: HashMap<String, usize> = rows.iter().map(|row| row.bot.clone()).zip(0..).collect();
    for student in &roster.students {
        if let Some(&at) = places.get(&student.bot) {
            let row = &mut rows[at];
            row.students.push(Person { student: student.name.clone(), id: student.id.clone() });
            row.days_late = row.days_late.max(student.days_late.unwrap_or(0.0));
        }
    }
}
