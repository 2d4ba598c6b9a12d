//! Reading CSV, with the line of each row.

use std::io::Read;

use super::MAX_COLUMNS;
use super::table::Table;

/// A row that is put after the text. `csv` takes an open quote to run to the end, and so eats it.
const END: &str = "\nend";

/// A line, and what is wrong with it.
pub struct BadLine(pub usize, pub String);

/// Adds the rows of `text` to `table`, until it has `most_rows`.
pub fn read(text: &str, delimiter: u8, most_rows: usize, table: &mut Table) -> Result<(), BadLine> {
    let bytes = text.as_bytes();
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes.chain(END.as_bytes()));
    let (mut record, mut line, mut counted) = (csv::StringRecord::new(), 1, 0);
    while table.row_count() < most_rows {
        // The reader's own count of lines misses those that are empty or end in CR.
        let mut start = (reader.position().byte() as usize).min(bytes.len());
        start += bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
        };
        line += (counted..start).filter(ends_line).count();
        counted = start;
        if start == bytes.len() {
            break;
        }
        reader.read_record(&mut record).map_err(|error| BadLine(line, error.to_string()))?;
        if reader.position().byte() as usize == bytes.len() + END.len() {
            let why = "a quotation mark is never closed; close it, or remove it";
            return Err(BadLine(line, why.into()));
        }
        if record.len() > MAX_COLUMNS {
            return Err(BadLine(line, format!("a row may have at most {MAX_COLUMNS} cells")));
        }
        table.push(line, &record);
    }
    Ok(())
}
