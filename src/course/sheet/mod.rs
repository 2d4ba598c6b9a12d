//! A sheet as people save it: CSV with any usual separator, `.xlsx` or `.ods`.

mod delimited;
mod numbers;
mod ods;
mod table;
mod workbook;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use delimited::BadLine;
pub use numbers::{format_number, parse_number, round_cents};
pub use table::Row;
use table::Table;

use super::names::{listed, squashed};
use crate::support::error::{Error, Result};
use crate::support::text;
pub use crate::support::text::to_csv;

pub const MAX_BYTES: u64 = 16 << 20;
const MAX_COLUMNS: usize = 16_384;
/// Of a sheet whose rows are each held on their own.
const MAX_HELD_ROWS: usize = 50_000;
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// How many rows of title may stand above the header.
const MAX_TITLE_ROWS: usize = 30;

pub struct Sheet {
    path: PathBuf,
    table: Table,
    header_at: usize,
    /// None for a workbook.
    pub delimiter: Option<u8>,
    /// Whether it was UTF-8 with no byte order mark.
    pub is_plain_utf8: bool,
}

impl Sheet {
    pub fn read(
        path: &Path,
        expected: &str,
        is_header: impl Fn(Row, Option<Row>) -> bool,
    ) -> Result<Sheet> {
        Sheet::parse(path, text::read_start(path, MAX_BYTES + 1)?, expected, is_header)
    }

    /// `is_header` sees a row and the one below it. `expected` says what it looks for.
    pub fn parse(
        path: &Path,
        bytes: Vec<u8>,
        expected: &str,
        is_header: impl Fn(Row, Option<Row>) -> bool,
    ) -> Result<Sheet> {
        let refusal = |why: &str| Error::input(format!("{} {why}", path.display()));
        if bytes.len() as u64 > MAX_BYTES {
            let limit = text::format_size(MAX_BYTES);
            return Err(refusal(&format!("is larger than {limit}, the limit for a sheet")));
        }
        if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(refusal(
                "is an old .xls workbook, or has a password; save the sheet as CSV or .xlsx, with no password",
            ));
        }
        let sheet = match bytes.starts_with(b"PK\x03\x04") {
            true => Sheet::from_workbook(path, &bytes, is_header)?,
            false => Sheet::from_csv(path, bytes, is_header)?,
        };
        sheet.ok_or_else(|| refusal(&format!("has no header row: {expected}")))
    }

    fn from_workbook(
        path: &Path,
        bytes: &[u8],
        is_header: impl Fn(Row, Option<Row>) -> bool,
    ) -> Result<Option<Sheet>> {
        let shown = path.display();
        let mut sheets = workbook::read(bytes).map_err(|why| {
            Error::input(format!(
                "{shown} cannot be read as a workbook: {why}; save the sheet as CSV"
            ))
        })?;
        sheets.retain(|(_, table)| find_header(table, &is_header).is_some());
        if sheets.len() > 1 {
            let names: Vec<&String> = sheets.iter().map(|(name, _)| name).collect();
            return Err(Error::input(format!(
                "{shown} has several sheets that could be meant: {}. Hide the others, or save the right one as CSV.",
                listed(&names, 5)
            )));
        }
        Ok(sheets.pop().and_then(|(_, table)| {
            let (_, header_at) = find_header(&table, &is_header)?;
            Some(Sheet {
                path: path.into(),
                table,
                header_at,
                delimiter: None,
                is_plain_utf8: false,
            })
        }))
    }

    fn from_csv(
        path: &Path,
        bytes: Vec<u8>,
        is_header: impl Fn(Row, Option<Row>) -> bool,
    ) -> Result<Option<Sheet>> {
        let (text, _) = text::decode_text(path.display(), &bytes);
        let is_plain_utf8 = text.as_bytes() == bytes;
        drop(bytes);
        if let Some((before, _)) = text.split_once('\0') {
            let why = "this is not plain text, since it has a zero byte. Save the sheet as CSV in UTF-8, or as .xlsx";
            return Err(error_at_line(path, before.split('\n').count(), why));
        }
        let header_under = |delimiter| {
            // A bad line only ends this trial. It is reported if this delimiter is the one.
            let mut top = Table::default();
            let _ = delimited::read(&text, delimiter, MAX_TITLE_ROWS + 2, &mut top);
            find_header(&top, &is_header).map(|(width, at)| (width, at, delimiter))
        };
        let found = DELIMITERS.into_iter().rev().filter_map(header_under).max_by_key(|it| it.0);
        let Some((_, header_at, delimiter)) = found else { return Ok(None) };
        let mut table = Table::default();
        delimited::read(&text, delimiter, usize::MAX, &mut table)
            .map_err(|BadLine(line, why)| error_at_line(path, line, why))?;
        let delimiter = Some(delimiter);
        let sheet = Sheet { path: path.into(), table, header_at, delimiter, is_plain_utf8 };
        sheet.check_widths().map(|()| Some(sheet))
    }

    /// A separator in a name or a decimal comma moves all later cells into the wrong columns.
    /// A separator at the end of every row moves none.
    fn check_widths(&self) -> Result<()> {
        let width = self.header().width();
        let first_width = self.rows().next().map(Row::width);
        let is_uniform = self.rows().all(|row| Some(row.width()) == first_width);
        let is_shifted = |row: &Row| {
            let is_split = |column| {
                row.saved(column).starts_with(' ') && !self.header().saved(1).starts_with(' ')
            };
            !is_uniform
                || row.cells().skip(width).any(|it| !it.is_empty())
                || (1..width).any(is_split)
        };
        match self.rows().filter(|row| row.width() > width).find(is_shifted) {
            Some(row) => Err(self.error_at(row, format!(
                "this row has {} cells, and the header {width}. If a name or a number holds the separator, put it in quotation marks, as in \"Doe, Jo\" or \"0,5\".",
                row.width()
            ))),
            None => Ok(()),
        }
    }

    /// Refuses more rows than any class has, for a caller that keeps something of each.
    pub fn of_one_class(self) -> Result<Sheet> {
        let why =
            format!("this sheet may have {MAX_HELD_ROWS} rows; check that it is the right file");
        let refusal = self.rows().nth(MAX_HELD_ROWS).map(|row| self.error_at(row, why));
        refusal.map_or(Ok(self), Err)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The rows above the header.
    pub fn titles(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.header_at).map(|at| self.table.row(at))
    }

    pub fn header(&self) -> Row<'_> {
        self.table.row(self.header_at)
    }

    /// The rows below the header that are not empty.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        (self.header_at + 1..self.table.row_count()).map(|at| self.table.row(at))
    }

    /// The row at this place among [`Sheet::rows`].
    pub fn row(&self, at: usize) -> Row<'_> {
        self.table.row(self.header_at + 1 + at)
    }

    /// As [`Row::column`] of the header, but two columns that differ under that heading are refused.
    pub fn column(&self, headings: &[&str]) -> Result<Option<usize>> {
        let header = self.header();
        let Some(first) = header.column(headings) else { return Ok(None) };
        let heading = header.text(first);
        let is_rival = |other: usize| {
            squashed(header.text(other)) == squashed(heading)
                && self.rows().any(|row| row.text(other) != row.text(first))
        };
        match (first + 1..header.width()).any(is_rival) {
            true => {
                Err(self
                    .error_at(header, format!("two columns are headed `{heading}`; rename one")))
            }
            false => Ok(Some(first)),
        }
    }

    pub fn error_at(&self, row: Row, why: impl Display) -> Error {
        error_at_line(&self.path, row.line, why)
    }

    /// Whether the sheet writes decimals with a comma, as these cells show or else its delimiter.
    pub fn has_decimal_commas<'a>(&self, cells: impl IntoIterator<Item = &'a str>) -> bool {
        let numbers = cells.into_iter().filter(|cell| parse_number(cell).is_some());
        let mut marks = numbers.filter_map(|number| number.chars().rfind(|c| ",.".contains(*c)));
        marks.next().map_or(self.delimiter == Some(b';'), |mark| mark == ',')
    }
}

fn error_at_line(path: &Path, line: usize, why: impl Display) -> Error {
    Error::input(format!("{}, line {line}: {why}", path.display()))
}

/// The number of headings, and the header's place. A title may happen to hold a heading; the real
/// header holds more cells.
fn find_header(
    table: &Table,
    is_header: impl Fn(Row, Option<Row>) -> bool,
) -> Option<(usize, usize)> {
    let row = |at: usize| (at < table.row_count()).then(|| table.row(at));
    let top = (0..table.row_count().min(MAX_TITLE_ROWS + 1)).rev();
    top.filter(|&at| is_header(table.row(at), row(at + 1)))
        .map(|at| (table.row(at).cells().filter(|cell| !cell.is_empty()).count(), at))
        .max_by_key(|&(width, _)| width)
}

/// A cell for text, which no spreadsheet takes for a formula.
pub fn text_cell(text: &str) -> String {
    text::spreadsheet_cell(text).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(bytes: impl AsRef<[u8]>) -> Result<Sheet> {
        let is_header = |row: Row, _: Option<Row>| row.column(&["id"]).is_some();
        Sheet::parse(Path::new("f.csv"), bytes.as_ref().to_vec(), "it needs an id", is_header)
    }

    #[test]
    fn cells_are_read_under_any_delimiter_and_below_a_title() {
        for text in [
            "name,id\n\"Doe, \"\"J\"\"\",7\n",
            "name,id\n\"Doe, \"\"J\"\"\", \"7\"\n",
            "name,id\n\"Doe, \"\"J\"\"\",7,\n",
            "sep=;\r\nClass list;\r\n;\r\nName;ID\r\nDoe, \"J\";=\"7\"\r\n\r\n",
            "\u{feff}name\tid\r Doe, \"J\" \t'7",
        ] {
            let sheet = sheet(text).unwrap();
            let rows: Vec<_> = sheet.rows().map(|row| (row.text(0), row.text(1))).collect();
            assert_eq!(rows, [("Doe, \"J\"", "7")], "{text}");
        }
    }

    #[test]
    fn a_bad_row_is_named_by_its_line_whatever_ends_the_lines() {
        for (text, message) in [
            ("id\n\"a\nb\"\n\n\"c\n", "f.csv, line 5: a quotation mark"),
            ("id,name\n\n1,A\n2,Doe, Jo\n", "f.csv, line 4: this row has 3 cells"),
            ("name,id,days\nDoe, Jo,7,\n", "f.csv, line 2: this row has 4 cells"),
            ("id,days,note\n1,0,\n2,0,5,\n", "f.csv, line 3: this row has 4 cells"),
        ] {
            for end in ["\n", "\r\n", "\r"] {
                let error = sheet(text.replace('\n', end)).err().unwrap().to_string();
                assert!(error.starts_with(message), "{end:?}: {error}");
            }
        }
    }

    #[test]
    fn a_heading_that_stands_twice_is_refused_if_its_columns_differ() {
        assert_eq!(sheet("id,ID\n1,1\n").unwrap().column(&["id"]).unwrap(), Some(0));
        assert!(sheet("id,ID\n1,2\n").unwrap().column(&["id"]).is_err());
    }
}
