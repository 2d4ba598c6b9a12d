//! What an import did, for the table at its end.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::class_folder::ClassFolder;
use super::files::{Unpacked, has_program};
use super::layouts::{Layout, Submission};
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
    #[serde(skip)]
    has_program: bool,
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
        bot: String,
        submission: &Submission,
        unpacked: Unpacked,
        change: Change,
    ) -> Row {
        let (mut repairs, mut problems) = (Vec::new(), unpacked.doubts);
        if !matches!(change, Change::KeptFix | Change::KeptLater) {
            repairs = [submission.repairs.clone(), unpacked.repairs].concat();
            problems.extend([submission.problems.clone(), unpacked.problems].concat());
        }
        Row {
            students: Vec::new(),
            days_late: 0.0,
            program: None,
            has_program: has_program(&unpacked.files),
            bot,
            status: Status::Ready,
            change,
            repairs,
            problems,
        }
    }

    fn inspect(&mut self, folder: &Path) {
        match bots::inspect(folder) {
            Ok(program) => self.program = Some(program),
            Err(why) if self.problems.is_empty() || self.has_program => {
                self.problems.extend(why.to_string().lines().map(|line| line.trim().to_owned()))
            }
            Err(_) => {}
        }
        for notes in
            [&mut self.repairs, &mut self.problems].into_iter().filter(|it| it.len() > MOST_NOTES)
        {
            let more = notes.split_off(MOST_NOTES - 1).len();
            notes.push(format!("and {more} more"));
        }
        self.status = match (self.problems.is_empty(), self.repairs.is_empty()) {
            (false, _) => Status::NeedsAPerson,
            (true, false) => Status::Repaired,
            (true, true) => Status::Ready,
        };
    }
}

/// Adds what is known only once all is in place: what each folder would run, and who its students
/// are, since a later submission may take one out of a group.
pub fn complete(rows: &mut [Row], class: &ClassFolder) {
    let places: HashMap<String, usize> = rows.iter().map(|row| row.bot.clone()).zip(0..).collect();
    for student in &class.roster.students {
        if let Some(&at) = places.get(&student.bot) {
            let row = &mut rows[at];
            row.students.push(Person { student: student.name.clone(), id: student.id.clone() });
            row.days_late = row.days_late.max(student.days_late.unwrap_or(0.0));
        }
    }
    rows.iter_mut().for_each(|row| row.inspect(&class.bot_folder(&row.bot)));
}
