//! A CSV file as a spreadsheet saved it. Each cell knows its bytes, so that one can be replaced
//! and the rest left exactly as they were.

mod cells;
mod numbers;

use std::ops::Range;
use std::path::{Path, PathBuf};

use cells::Units;
pub use numbers::{format_number, parse_number, round_cents};

use crate::support::error::{Error, Result};
use crate::support::text;
pub use crate::support::text::to_csv;

const MAX_BYTES: u64 = 16 << 20;
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// How many rows of title may stand above the header.
const MAX_TITLE_ROWS: usize = 30;

pub struct Sheet {
    path: PathBuf,
    units: Units,
    delimiter: u8,
    pub header: Row,
    /// The rows below the header that are not empty.
    pub rows: Vec<Row>,
}

pub struct Row {
    /// Counts from 1.
    pub line: usize,
    pub cells: Vec<Field>,
}

pub struct Field {
    /// Trimmed, and without what a spreadsheet adds to keep it text.
    pub text: String,
    span: Range<usize>,
}

impl Row {
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    /// The column of the first of these headings that the row has. Each is written in lower
    /// case, with letters and digits only.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        let own: Vec<String> =
            self.cells.iter().map(|cell| super::names::squashed(&cell.text)).collect();
        headings.iter().find_map(|heading| own.iter().position(|text| text == heading))
    }
}

impl Sheet {
    pub fn read(
        path: &Path,
        expected: &str,
        is_header: impl Fn(&Row, Option<&Row>) -> bool,
    ) -> Result<Sheet> {
        Sheet::parse(path, text::read_start(path, MAX_BYTES + 1)?, expected, is_header)
    }

    /// `is_header` sees a row and the one below it. `expected` says what it looks for.
    pub fn parse(
        path: &Path,
        bytes: Vec<u8>,
        expected: &str,
        is_header: impl Fn(&Row, Option<&Row>) -> bool,
    ) -> Result<Sheet> {
        let refusal = |why: &str| Error::input(format!("{} {why}", path.display()));
        if bytes.len() as u64 > MAX_BYTES {
            let limit = text::format_size(MAX_BYTES);
            return Err(refusal(&format!("is larger than {limit}, the limit for a sheet")));
        }
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(refusal("is a workbook or an archive; save the sheet as CSV"));
        }
        let units = Units::new(path, bytes);
        let header_under = |delimiter| {
            let top: Vec<Row> =
                units.rows(delimiter).take(MAX_TITLE_ROWS + 2).map_while(Result::ok).collect();
            let at = (0..top.len()).rev().filter(|&at| is_header(&top[at], top.get(at + 1)));
            // A title may happen to hold a heading; the real header holds more cells.
            at.map(|at| (top[at].cells.iter().filter(|cell| !cell.text.is_empty()).count(), at))
                .max_by_key(|&(width, _)| width)
                .map(|(width, at)| (width, at, delimiter))
        };
        let found = DELIMITERS.into_iter().rev().filter_map(header_under).max_by_key(|it| it.0);
        let no_header = || refusal(&format!("has no header row: {expected}"));
        let (_, at, delimiter) = found.ok_or_else(no_header)?;
        let rows: Result<Vec<Row>, usize> = units.rows(delimiter).skip(at).collect();
        let mut rows = rows.map_err(|line| {
            Error::input(format!(
                "{}, line {line}: a quotation mark is never closed; close it, or remove it",
                path.display()
            ))
        })?;
        let header = rows.remove(0);
        Ok(Sheet { path: path.to_owned(), units, delimiter, header, rows })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn error_at(&self, row: &Row, why: impl std::fmt::Display) -> Error {
        Error::input(format!("{}, line {}: {why}", self.path.display(), row.line))
    }

    /// Whether the sheet writes decimals with a comma, as these cells show or else its delimiter.
    pub fn has_decimal_commas<'a>(&self, cells: impl IntoIterator<Item = &'a str>) -> bool {
        let numbers = cells.into_iter().filter(|cell| parse_number(cell).is_some());
        let mut marks = numbers.filter_map(|number| number.chars().rfind(|c| ",.".contains(*c)));
        marks.next().map_or(self.delimiter == b';', |mark| mark == ',')
    }

    /// The file with these numbers, in order of their rows, put into one column.
    pub fn with_numbers(&self, column: usize, numbers: &[(&Row, String)]) -> Vec<u8> {
        let delimiter = char::from(self.delimiter);
        let edits = numbers.iter().map(|(row, number)| {
            let end = row.cells.last().map_or(0, |cell| cell.span.end);
            let span = row.cells.get(column).map_or(end..end, |cell| cell.span.clone());
            let padding =
                String::from(delimiter).repeat((column + 1).saturating_sub(row.cells.len()));
            let quoted = number.contains(delimiter) || self.units.is_quoted(&span);
            let quote = if quoted { "\"" } else { "" };
            (span, format!("{padding}{quote}{number}{quote}"))
        });
        self.units.replaced(edits)
    }
}

/// A cell for text, which no spreadsheet takes for a formula.
pub fn text_cell(text: &str) -> String {
    text::spreadsheet_cell(text).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(bytes: impl AsRef<[u8]>) -> Result<Sheet> {
        let is_header = |row: &Row, _: Option<&Row>| row.column(&["id"]).is_some();
        Sheet::parse(Path::new("f.csv"), bytes.as_ref().to_vec(), "it needs an id", is_header)
    }

    #[test]
    fn cells_are_read_under_any_delimiter_and_below_a_title() {
        for text in [
            "name,id\n\"Doe, \"\"J\"\"\",7\n",
            "sep=;\r\nClass list;\r\n;\r\nName;ID\r\nDoe, \"J\";=\"7\"\r\n\r\n",
            "\u{feff}name\tid\r Doe, \"J\" \t'7",
        ] {
            let sheet = sheet(text).unwrap();
            let [row] = &sheet.rows[..] else { panic!("{text}") };
            assert_eq!((row.text(0), row.text(1)), ("Doe, \"J\"", "7"), "{text}");
        }
    }

    #[test]
    fn a_number_keeps_the_quoting_of_its_cell_and_fills_a_short_row() {
        let sheet = sheet("id,a,b\n1,x,\"\"\n2,x,9\r\n3\n4,x,").unwrap();
        let numbers = ["1.5", "2,5", "3", "4"].map(String::from);
        let edits: Vec<_> = sheet.rows.iter().zip(numbers).collect();
        assert_eq!(
            sheet.with_numbers(2, &edits),
            b"id,a,b\n1,x,\"1.5\"\n2,x,\"2,5\"\r\n3,,3\n4,x,4"
        );
    }

    #[test]
    fn an_open_quote_is_named_by_its_line() {
        let error = sheet("id\n\"a\nb\"\n\"c\n").err().unwrap().to_string();
        assert!(error.starts_with("f.csv, line 4: a quotation mark"), "{error}");
    }
}
