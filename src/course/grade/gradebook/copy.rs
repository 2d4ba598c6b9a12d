//! The file to upload: which rows and columns of the gradebook it has, and where it goes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::column::assignment;
use super::{EXPECTED, FILLED, Gradebook, System};
use crate::course::sheet::{Row, Sheet, parse_number};
use crate::course::student_sheet::{heads_ids, is_points_possible};
use crate::support::error::{Error, Result};

/// For when the teacher's own file has the usual place.
const FILLED_BESIDE: &str = "gradebook-filled.csv";
/// The columns by which Canvas knows a student, squashed, in the order that it needs.
const CANVAS_IDENTITY: [&str; 9] = [
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
];

/// The new cells of each graded row, by its line and then by column.
pub type Edits = BTreeMap<usize, Vec<(usize, String)>>;

impl Gradebook<'_> {
    /// Nothing but an earlier copy is overwritten, unless the teacher names the gradebook itself.
    pub(super) fn destination(&self, run_folder: &Path) -> Result<PathBuf> {
        let sheet = &self.list.sheet;
        let is_own = |path: &Path| same_file::is_same_file(path, sheet.path()).unwrap_or(false);
        let Some(out) = self.options.out else {
            let usual = run_folder.join(FILLED);
            return Ok(if is_own(&usual) { run_folder.join(FILLED_BESIDE) } else { usual });
        };
        let refusal = |why: &str| {
            Err(Error::input(format!("{} {why}; give --gradebook-out another file", out.display())))
        };
        let ending = out.extension().unwrap_or_default().to_ascii_lowercase();
        if ending == "xlsx" || ending == "ods" {
            return refusal("is named like a workbook, and the filled copy is a CSV file");
        }
        let is_copy = || {
            let begins_alike = |other: Sheet| other.header().text(0) == sheet.header().text(0);
            Sheet::read(out, EXPECTED, heads_ids).is_ok_and(begins_alike)
        };
        if out.metadata().is_ok_and(|facts| facts.len() > 0) && !is_copy() {
            return refusal("exists, and is no copy of this gradebook");
        }
        Ok(out.to_owned())
    }

    /// A learning system takes every cell that differs from its own for a change, an empty one
    /// too. So the copy leaves out other assignments, and for Canvas the students with no grade.
    pub(super) fn filled_copy(&self, edits: &Edits) -> Result<Vec<u8>> {
        let (sheet, header) = (&self.list.sheet, self.list.sheet.header());
        let widest = sheet.rows().map(Row::width).fold(header.width(), usize::max);
        let is_assignment = |column| assignment(header.text(column)).is_some();
        let is_other_assignment =
            |&it: &usize| it != self.column && is_assignment(it) && is_assignment(self.column);
        let columns: Vec<usize> = match self.system {
            System::Canvas => {
                let identity = CANVAS_IDENTITY.iter().filter_map(|it| header.column(&[it]));
                identity.chain([self.column]).collect()
            }
            _ => (0..widest).filter(|column| !is_other_assignment(column)).collect(),
        };
        let is_uploaded = |row: &Row| {
            self.system != System::Canvas
                || edits.contains_key(&row.line)
                || is_points_possible(*row)
        };
        let titles = sheet.titles().filter(|_| self.system == System::Other);
        let rows = titles.chain([header]).chain(sheet.rows().filter(is_uploaded));

        let is_canvas_with_tabs = |&it: &u8| it == b'\t' && self.system == System::Canvas;
        let delimiter = sheet.delimiter.filter(|it| !is_canvas_with_tabs(it)).unwrap_or(b',');
        // The mark lets Excel show accents. Canvas would take it for part of the first heading.
        let has_mark = !sheet.is_plain_utf8 && self.system != System::Canvas;
        let start = Vec::from(if has_mark { "\u{feff}" } else { "" });
        let mut writer =
            csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(start);
        for row in rows {
            let edited = edits.get(&row.line).map_or(&[][..], Vec::as_slice);
            let width = row.width().max(header.width());
            for &column in columns.iter().take_while(|&&column| column < width) {
                let cell = match edited.iter().find(|edit| edit.0 == column) {
                    Some((_, new)) => new.into(),
                    None => self.kept_cell(row, column),
                };
                writer.write_field(&*cell).map_err(Error::host)?;
            }
            writer.write_record(None::<&[u8]>).map_err(Error::host)?;
        }
        writer.into_inner().map_err(Error::host)
    }

    /// What was text in a workbook must not become a formula in CSV.
    fn kept_cell<'a>(&self, row: Row<'a>, column: usize) -> Cow<'a, str> {
        let cell = row.saved(column);
        let is_formula = cell.len() > 1 && cell.starts_with(['=', '+', '-', '@']);
        match self.list.sheet.delimiter.is_none() && is_formula && parse_number(cell).is_none() {
            true => format!("'{cell}").into(),
            false => cell.into(),
        }
    }
}
