//! What is particular to filling Moodle's worksheet: its comments, and the rows that it would skip.

use std::collections::HashMap;
use std::path::Path;

use super::copy::Edits;
use super::{EXPECTED, Gradebook};
use crate::course::grade::points::Grade;
use crate::course::names::listed;
use crate::course::sheet::{Row, Sheet, format_number, parse_number};
use crate::course::student_sheet::heads_ids;
use crate::course::worksheet::Worksheet;
use crate::support::error::Result;

/// By these two, a later grading tells its own summary from the teacher's words.
const SUMMARY: (&str, &str) = ("Your bot earned ", " The feedback file shows how.");
const OVERWRITE: &str = "\"Allow updating records that have been modified more recently in Moodle than in the spreadsheet\"";

/// The comment with this grade's summary in it. None if the teacher has written their own.
pub fn comment(existing: &str, grade: &Grade, out_of: f64) -> Option<String> {
    let (before, after) = match existing.split_once(SUMMARY.0) {
        None if existing.is_empty() => ("", ""),
        found => found.and_then(|(before, rest)| Some((before, rest.split_once(SUMMARY.1)?.1)))?,
    };
    let [points, out_of, penalty] = [grade.grade, out_of, grade.late_penalty].map(format_number);
    let mut summary = format!("{points} of {out_of} points.");
    if grade.problem.is_some() {
        summary += " It does not work.";
    }
    if grade.late_penalty > 0.0 {
        summary += &format!(" That is after {penalty} off for being late.");
    }
    Some(format!("{before}{}{summary}{}{after}", SUMMARY.0, SUMMARY.1))
}

impl Gradebook<'_> {
    pub(super) fn refuse_scale(&self) -> Result<()> {
        let header = self.list.sheet.header();
        let has_scale = header.text(self.column + 1).eq_ignore_ascii_case("scale")
            || self.maximum_cell().is_some_and(|cell| cell.contains('\n'));
        match has_scale && self.list.worksheet.is_some() {
            true => Err(self.list.sheet.error_at(header,
                "this assignment is graded on a scale, so Moodle would skip every number. Set its grade type to Point, and download the worksheet again; or enter the grades by hand.")),
            false => Ok(()),
        }
    }

    /// Moodle skips a row that was graded after the time in its "Last modified (grade)".
    pub(super) fn warn_of_stale_rows(&self, worksheet: &Worksheet, edits: &Edits, earlier: &Path) {
        let (Some(time), _) = worksheet.last_columns(self.list.sheet.header(), self.list.rows())
        else {
            return;
        };
        let copy = Sheet::read(earlier, EXPECTED, heads_ids).ok();
        let earlier_rows: HashMap<&str, Row> =
            copy.iter().flat_map(Sheet::rows).map(|row| (row.text(0), row)).collect();
        let (mut stale, mut has_foreign_times) = (Vec::new(), false);
        for row in self.list.rows() {
            let edit = edits.get(&row.line).and_then(|it| it.iter().find(|it| it.0 == self.column));
            let Some((_, new)) = edit else { continue };
            has_foreign_times |= !worksheet.is_english && row.text(time) != "-";
            let was_filled_otherwise = |earlier: &Row| {
                let grade = parse_number(earlier.text(self.column));
                earlier.text(time) == row.text(time)
                    && grade != parse_number(row.text(self.column))
                    && grade != parse_number(new)
            };
            if earlier_rows.get(row.text(0)).is_some_and(was_filled_otherwise) {
                stale.push(self.list.student(row).label());
            }
        }
        if !stale.is_empty() {
            log::warn!(
                "the last copy was filled from this same worksheet. If you uploaded it, Moodle will skip the new grades of {}: download the worksheet again, and grade with that.",
                listed(&stale, 10)
            );
        } else if has_foreign_times {
            log::warn!(
                "Moodle reads only English dates, so it may skip the rows that were graded before. If its preview says so, tick {OVERWRITE}."
            );
        }
    }
}
