//! The teacher's own gradebook, with one column filled in and every other byte as it was.

mod column;
mod matching;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::points::Grade;
use super::rubric::Rubric;
use crate::course::names::{listed, squashed};
use crate::course::roster::{heads_ids, is_filler, is_points_possible, is_worksheet};
use crate::course::sheet::{Row, Sheet, format_number, parse_number};
use crate::support::atomic;
use crate::support::error::{Error, Result};
use crate::support::text::counted;

pub const FILLED: &str = "gradebook.csv";
/// For when the teacher's own file has the usual place.
const FILLED_BESIDE: &str = "gradebook-filled.csv";
const EXPECTED: &str =
    "give Canvas's gradebook export, Moodle's grading worksheet, or a sheet with an id column";
/// Excused, and not assigned to this student.
const NOT_GRADED: [&str; 2] = ["ex", "n/a"];
/// What the systems write where there is no grade yet.
const PLACEHOLDERS: [&str; 3] = ["", "needsgrading", "inprogress"];

pub struct GradebookOptions<'a> {
    pub path: &'a Path,
    pub column: Option<&'a str>,
    pub out: Option<&'a Path>,
}

pub struct Gradebook<'a> {
    sheet: Sheet,
    column: usize,
    is_worksheet: bool,
    out: Option<&'a Path>,
}

#[derive(Debug, Default, Serialize)]
pub struct FillSummary {
    #[serde(serialize_with = "crate::support::text::serialize_path")]
    pub path: PathBuf,
    pub column: String,
    pub filled: usize,
    /// Their cells read `EX` or `N/A`, and still do.
    pub excused: Vec<String>,
    pub only_in_gradebook: Vec<String>,
    pub only_in_run: Vec<String>,
}

pub struct FilledCopy {
    summary: FillSummary,
    bytes: Vec<u8>,
}

impl FilledCopy {
    pub fn write(self) -> Result<FillSummary> {
        atomic::write(&self.summary.path, &self.bytes).map(|()| self.summary)
    }
}

impl<'a> Gradebook<'a> {
    pub fn read(options: &GradebookOptions<'a>, rubric: &Rubric) -> Result<Gradebook<'a>> {
        let sheet = Sheet::read(options.path, EXPECTED, heads_ids)?;
        let is_worksheet = is_worksheet(&sheet);
        let mut book = Gradebook { sheet, column: usize::MAX, is_worksheet, out: options.out };
        if book.students().next().is_none() {
            return Err(book.sheet.error_at(&book.sheet.header, "no student follows the header"));
        }
        book.column = book.choose_column(options.column, rubric.title.as_deref())?;
        Ok(book)
    }

    fn students(&self) -> impl Iterator<Item = &Row> {
        let rows = self.sheet.rows.iter().filter(|row| !is_filler(&self.sheet.header, row));
        // Canvas's row of posting policies has nothing in its leading columns.
        rows.filter(|row| {
            (0..3).any(|column| column != self.column && !row.text(column).is_empty())
        })
    }

    fn maximum_cell(&self) -> Option<&str> {
        match self.is_worksheet {
            true => self.students().next().map(|row| row.text(self.column + 1)),
            false => {
                let row = self.sheet.rows.iter().find(|row| is_points_possible(row));
                row.map(|row| row.text(self.column))
            }
        }
    }

    /// Nothing but an earlier copy is overwritten, unless the teacher names the gradebook itself.
    fn destination(&self, run_folder: &Path) -> Result<PathBuf> {
        let Some(out) = self.out else {
            let usual = run_folder.join(FILLED);
            let is_own = same_file::is_same_file(&usual, self.sheet.path()).unwrap_or(false);
            return Ok(if is_own { run_folder.join(FILLED_BESIDE) } else { usual });
        };
        let is_copy = || {
            let begins_alike = |other: Sheet| other.header.text(0) == self.sheet.header.text(0);
            Sheet::read(out, EXPECTED, heads_ids).is_ok_and(begins_alike)
        };
        if out.metadata().is_ok_and(|facts| facts.len() > 0) && !is_copy() {
            return Err(Error::input(format!(
                "{} exists, and is no copy of this gradebook; give --gradebook-out another file",
                out.display()
            )));
        }
        Ok(out.to_owned())
    }

    pub fn fill(&self, grades: &[Grade], out_of: f64, run_folder: &Path) -> Result<FilledCopy> {
        let matched = self.match_rows(grades)?;
        let own_cells = self.students().map(|row| row.text(self.column));
        let has_commas =
            self.sheet.has_decimal_commas(self.maximum_cell().into_iter().chain(own_cells));
        let maximum = self.maximum_cell().and_then(parse_number);
        let mut summary = FillSummary {
            path: self.destination(run_folder)?,
            column: self.sheet.header.text(self.column).to_owned(),
            ..FillSummary::default()
        };
        self.warn_of_other_names(&matched, grades);
        let (mut numbers, mut too_high) = (Vec::new(), Vec::new());
        for (row, at) in self.students().zip(&matched) {
            let cell = row.text(self.column);
            match at.map(|at| grades[at].grade) {
                None => summary.only_in_gradebook.push(self.label(row)),
                Some(_) if NOT_GRADED.contains(&cell.to_lowercase().as_str()) => {
                    summary.excused.push(self.label(row))
                }
                Some(grade) => {
                    summary.filled += 1;
                    too_high.extend(maximum.filter(|&most| grade > most).map(|_| self.label(row)));
                    if parse_number(cell) != Some(grade) {
                        let number = format!("{grade:.2}");
                        numbers.push((
                            row,
                            if has_commas { number.replace('.', ",") } else { number },
                        ));
                    }
                }
            }
        }
        let found: HashSet<usize> = matched.into_iter().flatten().collect();
        summary.only_in_run = (0..grades.len())
            .filter(|at| !found.contains(at))
            .map(|at| grades[at].label())
            .collect();
        if found.is_empty() {
            return Err(Error::input(format!(
                "no id in {} is in the roster: it has {}, and the roster has {}. Put the gradebook's ids into roster.csv, or check that it is this class's.",
                self.sheet.path().display(),
                listed(&summary.only_in_gradebook, 2),
                listed(&summary.only_in_run, 2)
            )));
        }
        if let Some(maximum) = maximum.filter(|maximum| (maximum - out_of).abs() > 0.005) {
            let [maximum, out_of] = [maximum, out_of].map(format_number);
            log::warn!(
                "the gradebook's column is out of {maximum}, and the rubric out of {out_of}; no grade was scaled"
            );
        }
        let had_grade = |row: &Row| !PLACEHOLDERS.contains(&&*squashed(row.text(self.column)));
        let replaced: Vec<String> = (numbers.iter().filter(|(row, _)| had_grade(row)))
            .map(|(row, new)| format!("{} {} to {new}", self.label(row), row.text(self.column)))
            .collect();
        if !replaced.is_empty() {
            log::warn!(
                "`{}` held {} already, which the filled copy replaces: {}",
                summary.column,
                counted(replaced.len(), "other grade"),
                listed(&replaced, 10)
            );
        }
        if self.is_worksheet && !too_high.is_empty() {
            log::warn!(
                "Moodle skips a grade above the maximum, as it will for {}",
                listed(&too_high, 20)
            );
        }
        Ok(FilledCopy { summary, bytes: self.sheet.with_numbers(self.column, &numbers) })
    }
}
