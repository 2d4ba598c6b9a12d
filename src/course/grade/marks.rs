//! The measure `marks`: a column of the teacher's own sheet, matched to the students by id.

use std::collections::HashSet;
use std::path::Path;

use super::measurement::{Measurement, precise};
use super::rubric::Part;
use crate::course::names::{listed, listed_lazily, squashed};
use crate::course::roster::Student;
use crate::course::sheet::{Row, Sheet, parse_number};
use crate::course::student_sheet::{StudentSheet, heads_ids};
use crate::support::error::Result;
use crate::support::text::did_you_mean;

/// One for each student. A mark that is missing or unreadable is a doubt, and never a zero.
pub fn read(part: &Part, path: &Path, students: &[Student]) -> Result<Vec<Measurement>> {
    let (heading, top) = (part.column.as_deref().unwrap_or_default(), part.top_mark.unwrap_or(1.0));
    let list = StudentSheet::new(sheet_with(path, heading)?)?;
    let column = column_headed(&list.sheet, heading)?;
    let rows = list.row_of_each(students)?;
    let taken: HashSet<usize> = rows.iter().flatten().map(|row| row.line).collect();
    let left_over = list.rows().filter(|row| !taken.contains(&row.line));
    let describe = |row: Row| format!("{} on line {}", list.student(row).label(), row.line);
    let left_over = listed_lazily(left_over, describe, 5);
    let path = path.display();
    let mark = |row: &Option<Row>| {
        let Some(row) = row else {
            let hint = match left_over.as_str() {
                "" => String::new(),
                rows => format!(", while {rows} fit nobody"),
            };
            return Measurement::in_doubt(format!(
                "{path} has no row with their id{hint}. Add a row, with 0 for work that was not handed in"
            ));
        };
        let (text, line, most) = (row.text(column), row.line, precise(top));
        match parse_number(text) {
            Some(mark) if (0.0..=top).contains(&mark) => {
                Measurement::of(mark, top, format!("was marked {} out of {most}", precise(mark)))
            }
            _ if text.is_empty() => Measurement::in_doubt(format!(
                "{path}, line {line}, has no mark under `{heading}`. Enter one, with 0 for work that was not handed in"
            )),
            _ => Measurement::in_doubt(format!(
                "{path}, line {line}, has `{text}` under `{heading}`. Enter a number from 0 to {most}"
            )),
        }
    };
    if !left_over.is_empty() && rows.iter().all(Option::is_some) {
        log::warn!("{path} has marks for students who are not in the roster: {left_over}");
    }
    let marks: Vec<Measurement> = rows.iter().map(mark).collect();
    // A sheet may have 0.85 for 85%, or be out of 20 where the rubric says 100.
    let highest = marks.iter().map(|mark| mark.score).fold(0.0, f64::max);
    if highest > 0.0 && highest <= top / 5.0 {
        let [highest, top] = [highest, top].map(precise);
        log::warn!(
            "no mark under `{heading}` in {path} is above {highest}; check that they are out of {top}"
        );
    }
    Ok(marks)
}

/// Of a workbook's sheets, the one that has the column.
fn sheet_with(path: &Path, heading: &str) -> Result<Sheet> {
    let expected = "marks need a column named id or email";
    let has_column = |row: Row| row.cells().any(|cell| is_headed(cell, heading));
    Sheet::read(path, expected, |row, next| heads_ids(row, next) && has_column(row)).or_else(
        |error| match Sheet::read(path, expected, heads_ids) {
            // The message about the missing column says more than one about a missing header.
            Ok(sheet) if !has_column(sheet.header()) => Ok(sheet),
            _ => Err(error),
        },
    )
}

fn is_headed(cell: &str, heading: &str) -> bool {
    squashed(cell) == squashed(heading)
}

fn column_headed(sheet: &Sheet, heading: &str) -> Result<usize> {
    sheet.column(&[&squashed(heading)])?.ok_or_else(|| {
        let headings: Vec<&str> = sheet.header().cells().filter(|it| !it.is_empty()).collect();
        let why = format!(
            "no column is headed `{heading}`.{} There are {}.",
            did_you_mean(heading, &headings),
            listed(&headings, 12)
        );
        sheet.error_at(sheet.header(), why)
    })
}
