//! The teacher's gradebook, and a copy of it with the grades filled in, for upload.

mod column;
mod copy;
mod lateness;
mod moodle;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use copy::Edits;
use serde::Serialize;

use super::points::Grade;
use super::rubric::Rubric;
use super::waiting::Waiting;
use crate::course::matching::Mismatches;
use crate::course::names::{listed, squashed};
use crate::course::roster::Student;
use crate::course::sheet::{Row, Sheet, format_number, parse_number};
use crate::course::student_sheet::{StudentSheet, heads_ids, is_points_possible};
use crate::support::atomic;
use crate::support::error::{Error, Result};
use crate::support::text::counted;

pub const FILLED: &str = "gradebook.csv";
const EXPECTED: &str =
    "give Canvas's gradebook export, Moodle's grading worksheet, or a sheet with an id column";
/// Excused, and not assigned to this student.
const NOT_GRADED: [&str; 3] = ["ex", "n/a", "exempt"];
/// What the systems write where there is no grade yet.
const PLACEHOLDERS: [&str; 3] = ["", "needsgrading", "inprogress"];
/// Of the students who are only in the gradebook.
const MOST_LISTED: usize = 10_000;

pub struct GradebookOptions<'a> {
    pub path: &'a Path,
    pub column: Option<&'a str>,
    pub out: Option<&'a Path>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Canvas,
    Moodle,
    #[default]
    Other,
}

pub struct Gradebook<'a> {
    list: StudentSheet,
    column: usize,
    system: System,
    options: &'a GradebookOptions<'a>,
}

#[derive(Debug, Default, Serialize)]
pub struct FillSummary {
    #[serde(serialize_with = "crate::support::text::serialize_path")]
    pub path: PathBuf,
    pub system: System,
    pub column: String,
    pub filled: usize,
    /// Their cells read `EX` or `N/A`, and still do.
    pub excused: Vec<String>,
    /// Moodle lets nobody change their grades.
    pub locked: Vec<String>,
    pub only_in_gradebook: Vec<String>,
    pub only_in_run: Vec<String>,
}

pub struct FilledCopy {
    summary: FillSummary,
    bytes: Vec<u8>,
    /// Each graded row's student, with the place of their grade.
    pub participants: Vec<(usize, Student)>,
}

impl FilledCopy {
    pub fn system(&self) -> System {
        self.summary.system
    }

    pub fn write(self) -> Result<FillSummary> {
        atomic::write(&self.summary.path, &self.bytes).map(|()| self.summary)
    }
}

impl<'a> Gradebook<'a> {
    pub fn read(options: &'a GradebookOptions<'a>, rubric: &Rubric) -> Result<Gradebook<'a>> {
        let list = StudentSheet::new(Sheet::read(options.path, EXPECTED, heads_ids)?)?;
        let header = list.sheet.header();
        if list.rows().next().is_none() {
            return Err(list.sheet.error_at(header, "no student follows the header"));
        }
        let column = column::choose(&list, options.column, rubric.title.as_deref())?;
        let is_canvas = header.column(&["student", "lastname"]).is_some()
            && header.column(&["id"]).is_some()
            && column::assignment(header.text(column)).is_some();
        let system = match list.worksheet {
            Some(_) => System::Moodle,
            None if is_canvas => System::Canvas,
            None => System::Other,
        };
        let book = Gradebook { list, column, system, options };
        book.refuse_scale().map(|()| book)
    }

    fn maximum_cell(&self) -> Option<&str> {
        let sheet = &self.list.sheet;
        match self.system {
            System::Moodle => self.list.rows().next().map(|row| row.text(self.column + 1)),
            _ => {
                (sheet.rows().find(|&row| is_points_possible(row)).map(|row| row.text(self.column)))
                    .or_else(|| column::maximum_in(sheet.header().text(self.column)))
            }
        }
    }

    fn has_grade(&self, row: Row) -> bool {
        !PLACEHOLDERS.contains(&&*squashed(row.text(self.column)))
    }

    /// Each graded row, in the sheet's order, with the place of its grade. No row is matched by a
    /// student's name. Those who are on one side only go into the summary. The rows of those who
    /// wait are accounted for, and left out.
    fn match_rows(
        &self,
        grades: &[Grade],
        waiting: &[Waiting],
        summary: &mut FillSummary,
        allow_unmatched: bool,
    ) -> Result<Vec<(Row<'_>, usize)>> {
        let graded = grades.iter().map(|it| student_of(it.identity(), &it.email));
        let waiting = waiting.iter().map(|it| student_of(it.identity(), &it.email));
        let students: Vec<Student> = graded.chain(waiting).collect();
        let (mut rows, mut mismatches) = (BTreeMap::new(), Mismatches::default());
        for (at, found) in self.list.find(&students)?.into_iter().enumerate() {
            let places =
                if found.group.is_empty() { Vec::from_iter(found.place) } else { found.group };
            if places.is_empty() && at < grades.len() {
                summary.only_in_run.push(grades[at].label());
                mismatches
                    .left_over
                    .extend(grades[at].problem.is_none().then(|| grades[at].label()));
            }
            for row in places.into_iter().map(|place| self.list.sheet.row(place)) {
                mismatches.compare(&students[at], &self.list.student(row).name, found.fit);
                if let Some((_, other)) = rows.insert(row.line, (row, at)) {
                    let [one, other] = [at, other].map(|at| students[at].label());
                    let why = format!(
                        "this row could take the grade of {one} or of {other}; keep one of them in the roster"
                    );
                    return Err(self.list.sheet.error_at(row, why));
                }
            }
        }
        for row in self.list.rows().filter(|row| !rows.contains_key(&row.line)).take(MOST_LISTED) {
            let student = self.list.student(row);
            let may_have_work = student
                .status
                .as_ref()
                .is_none_or(|status| status.is_submitted || !self.is_english());
            mismatches
                .empty_handed
                .extend((may_have_work && !self.has_grade(row)).then(|| student.label()));
            summary.only_in_gradebook.push(student.label());
        }
        let book = self.list.sheet.path().display();
        if rows.is_empty() {
            return Err(Error::input(format!(
                "no id in {book} is in the roster: it has {}, and the roster has {}. Put the gradebook's ids into roster.csv, or check that it is this class's.",
                listed(&summary.only_in_gradebook, 2),
                listed(&summary.only_in_run, 2)
            )));
        }
        let remedy = "Check that it is this assignment's gradebook, and correct the ids or names in roster.csv. If the work was done in groups, import again with the group list as --roster.";
        mismatches.settle(&book.to_string(), remedy, allow_unmatched)?;
        Ok(rows.into_values().filter(|&(_, at)| at < grades.len()).collect())
    }

    fn is_english(&self) -> bool {
        self.list.worksheet.as_ref().is_some_and(|worksheet| worksheet.is_english)
    }

    pub fn fill(
        &self,
        grades: &[Grade],
        waiting: &[Waiting],
        out_of: f64,
        run_folder: &Path,
        allow_unmatched: bool,
    ) -> Result<FilledCopy> {
        let (sheet, worksheet) = (&self.list.sheet, self.list.worksheet.as_ref());
        let mut summary = FillSummary {
            path: self.destination(run_folder)?,
            system: self.system,
            column: sheet.header().text(self.column).to_owned(),
            ..FillSummary::default()
        };
        let matched = self.match_rows(grades, waiting, &mut summary, allow_unmatched)?;
        let own_cells = self.list.rows().map(|row| row.text(self.column));
        // An English Moodle reads 53,75 as 53, whatever the spreadsheet that saved the file.
        let has_commas = !self.is_english()
            && sheet.has_decimal_commas(self.maximum_cell().into_iter().chain(own_cells));
        let maximum = self.maximum_cell().and_then(parse_number);
        let comments = worksheet.and_then(|it| it.last_columns(sheet.header(), self.list.rows()).1);
        let (mut edits, mut replaced, mut too_high) = (Edits::new(), Vec::new(), Vec::new());
        for &(row, at) in &matched {
            let (cell, grade) = (row.text(self.column), &grades[at]);
            let (label, edit) =
                (self.list.student(row).label(), edits.entry(row.line).or_default());
            if NOT_GRADED.contains(&cell.to_lowercase().as_str()) {
                summary.excused.push(label);
                continue;
            }
            if worksheet.is_some_and(|worksheet| worksheet.is_locked(row)) {
                summary.locked.push(label);
                continue;
            }
            if worksheet.is_some() && maximum.is_some_and(|most| grade.grade > most) {
                too_high.push(label);
            } else {
                summary.filled += 1;
            }
            let number = format!("{:.2}", grade.grade);
            let number = if has_commas { number.replace('.', ",") } else { number };
            if parse_number(cell) != Some(grade.grade) {
                let label = || self.list.student(row).label();
                replaced
                    .extend(self.has_grade(row).then(|| format!("{} {cell} to {number}", label())));
                edit.push((self.column, number));
            }
            edit.extend(
                comments.and_then(|it| Some((it, moodle::comment(row.text(it), grade, out_of)?))),
            );
        }

        if let Some(maximum) = maximum.filter(|maximum| (maximum - out_of).abs() > 0.005) {
            let [maximum, out_of] = [maximum, out_of].map(format_number);
            log::warn!(
                "the gradebook's column is out of {maximum}, and the rubric out of {out_of}; no grade was scaled"
            );
        }
        if !replaced.is_empty() {
            log::warn!(
                "`{}` held {} already, which the filled copy replaces: {}",
                summary.column,
                counted(replaced.len(), "other grade"),
                listed(&replaced, 10)
            );
        }
        if !too_high.is_empty() {
            log::warn!(
                "Moodle skips a grade above the maximum, as it will for {}",
                listed(&too_high, 20)
            );
        }
        if !summary.locked.is_empty() {
            log::warn!(
                "Moodle skips a grade that is locked or overridden, so none is filled in for {}. Lift that in Moodle's gradebook, and download the worksheet again.",
                listed(&summary.locked, 20)
            );
        }
        match worksheet {
            Some(worksheet) => self.warn_of_stale_rows(worksheet, &edits, &summary.path),
            None if self.system == System::Canvas => warn_of_canvas_rules(grades),
            None => {}
        }
        let participants = matched.iter().map(|&(row, at)| (at, self.list.student(row))).collect();
        Ok(FilledCopy { bytes: self.filled_copy(&edits)?, summary, participants })
    }
}

fn student_of([bot, name, id]: [&str; 3], email: &str) -> Student {
    let [bot, name, id, email] = [bot, name, id, email].map(str::to_owned);
    Student { bot, name, id, email, ..Student::default() }
}

/// Two of a course's settings change uploaded grades, and no export shows them.
fn warn_of_canvas_rules(grades: &[Grade]) {
    let late = grades.iter().filter(|grade| grade.late_penalty > 0.0).count();
    if late > 0 {
        log::warn!(
            "the rubric takes points off {} for being late. If the course has a late policy, Canvas takes its own penalty off as well: switch that off, or remove [late] from the rubric.",
            counted(late, "student")
        );
    }
    let mut first_by_bot = BTreeMap::new();
    let differs = |it: &&Grade| *first_by_bot.entry(it.bot.clone()).or_insert(it.grade) != it.grade;
    let mut groups: Vec<&String> = grades.iter().filter(differs).map(|it| &it.bot).collect();
    groups.retain(|bot| !bot.is_empty());
    groups.dedup();
    if !groups.is_empty() {
        log::warn!(
            "the members of {} have different grades, and Canvas gives a whole group the last one that it reads. Before you upload, tick \"Assign Grades to Each Student Individually\" in the assignment.",
            listed(&groups, 10)
        );
    }
}
