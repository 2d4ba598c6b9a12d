//! Writing a run's CSV files, and checking those that are there.

use std::fs::File;
use std::io;

use csv::ByteRecord;

use super::sheets::Sheet;
use crate::support::atomic;
use crate::support::error::{IoContext, Result};
use crate::support::text::spreadsheet_cell;
use crate::tournament::scoring::Standings;
use crate::tournament::store::run::Run;

pub fn write_files(run: &Run, standings: &Standings) -> Result<()> {
    Sheet::ALL.into_iter().try_for_each(|sheet| {
        let path = run.folder().join(sheet.file_name());
        atomic::write_with(&path, |file| {
            let mut writer = csv::Writer::from_writer(file);
            sheet.rows(run, standings, &mut |cells| {
                writer.write_record(cells).map_err(io::Error::from).writing(&path)
            })?;
            writer.flush().writing(&path)
        })
    })
}

/// One sentence for each CSV file that is missing or does not agree with the log.
///
/// Cells are compared, not bytes, so a file may have other line ends or another release's columns.
pub fn stale_files(run: &Run) -> Result<Vec<String>> {
    let standings = Standings::of(run);
    let mut findings = Vec::new();
    for sheet in Sheet::ALL {
        let path = run.folder().join(sheet.file_name());
        if !path.exists() {
            findings.push(format!("{} is missing", sheet.file_name()));
            continue;
        }
        let mut stored = StoredSheet::new(File::open(&path).reading(&path)?, sheet, &standings);
        sheet.rows(run, &standings, &mut |cells| stored.expect(Some(cells)).reading(&path))?;
        stored.expect(None).reading(&path)?;
        findings.extend(stored.difference.map(|what| format!("{}, {what}", sheet.file_name())));
    }
    Ok(findings)
}

struct StoredSheet {
    reader: csv::Reader<File>,
    row: ByteRecord,
    rows_read: u64,
    required_columns: usize,
    /// The headings of the columns that are compared.
    header: Vec<String>,
    /// The column that tells which bot or game a row is about.
    subject: usize,
    /// The first that was found.
    difference: Option<String>,
}

impl StoredSheet {
    fn new(file: File, sheet: Sheet, standings: &Standings) -> StoredSheet {
        StoredSheet {
            reader: csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(file),
            row: ByteRecord::new(),
            rows_read: 0,
            required_columns: sheet.required_columns(standings.rows.len()),
            header: Vec::new(),
            subject: usize::from(matches!(sheet, Sheet::Standings)),
            difference: None,
        }
    }

    /// Reads the next row, which should hold these cells, or should not be there.
    fn expect(&mut self, cells: Option<&[&str]>) -> io::Result<()> {
        if self.difference.is_some() {
            return Ok(());
        }
        let found = self.reader.read_byte_record(&mut self.row)?;
        self.rows_read += 1;
        let difference = match (cells, found) {
            (None, false) => None,
            (None, true) => Some("the log has no such row".into()),
            (Some(_), false) if self.rows_read == 1 => Some("the file is empty".into()),
            (Some(cells), false) => Some(format!("the row for {} is missing", cells[self.subject])),
            (Some(cells), true) => self.compare(cells),
        };
        self.difference = difference.map(|what| format!("row {}: {what}", self.rows_read));
        Ok(())
    }

    fn compare(&mut self, cells: &[&str]) -> Option<String> {
        if self.rows_read == 1 {
            let shared = cells.iter().take(self.row.len().max(self.required_columns));
            self.header = shared.map(|&heading| heading.to_owned()).collect();
        }
        let stored = |column: usize| self.row.get(column).unwrap_or_default();
        // The first release did not guard against a formula after a semicolon.
        let differs = |&at: &usize| {
            stored(at) != cells[at].as_bytes()
                && !(cells[at].contains(';')
                    && spreadsheet_cell(&String::from_utf8_lossy(stored(at))) == cells[at])
        };
        let column = (0..self.header.len()).find(differs)?;
        let found: String = String::from_utf8_lossy(stored(column)).chars().take(80).collect();
        Some(match self.rows_read {
            1 => format!("column {} is `{found}`, not `{}`", column + 1, cells[column]),
            _ => format!(
                "`{}` is `{found}`, but the log gives `{}` for {}",
                self.header[column], cells[column], cells[self.subject]
            ),
        })
    }
}
