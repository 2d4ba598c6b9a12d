//! What `calamine` does not tell of an `.ods` file before it has read it all into memory.

use std::collections::HashSet;
use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};

use super::MAX_BYTES;
use super::workbook::{Outcome, too_large};

/// A few bytes can repeat a cell a hundred million times, and each would take over 100 bytes.
const MAX_CELLS: u64 = 500_000;

/// The sheet, row and column of each cell that shows its value as a percentage.
pub type Percentages = HashSet<(usize, u64, u64)>;

/// Refuses a `content.xml` whose repeats pass the limits, and finds its percentages.
pub fn survey(content: impl BufRead) -> Outcome<Percentages> {
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut percentages) = (Vec::new(), Percentages::new());
    let (mut sheet, mut earlier_cells, mut bytes) = (0, 0, 0_u64);
    // Where the current cell begins, how often it is repeated, and how far filled cells reach.
    let (mut row, mut column, mut rows, mut columns, mut height, mut width) = (0, 0, 1, 1, 0, 0);
    let mut is_filled = false;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer)?;
        let mut size = event.len() as u64;
        match event {
            Event::Eof => return Ok(percentages),
            Event::Start(tag) => match tag.name().as_ref() {
                "table:table-row" => {
                    (rows, column) = (count(&tag, "table:number-rows-repeated")?, 0)
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    columns = count(&tag, "table:number-columns-repeated")?;
                    is_filled = tag.contains("-value")
                        || tag.contains(":value")
                        || tag.contains(":formula");
                    if is_filled {
                        (height, width) = (row + rows, width.max(column + columns));
                    }
                    if earlier_cells + height.saturating_mul(width).min(MAX_CELLS + 1) > MAX_CELLS {
                        return Err(
                            format!("it has more than the limit of {MAX_CELLS} cells").into()
                        );
                    }
                    if tag.contains("value-type=\"percentage\"") {
                        let places = (0..rows * columns)
                            .map(|at| (row + at / columns, column + at % columns));
                        percentages.extend(places.map(|(down, across)| (sheet, down, across)));
                    }
                }
                "text:s" => size += count(&tag, "text:c")?,
                _ => {}
            },
            Event::End(tag) => match tag.name().as_ref() {
                "table:table-cell" | "table:covered-table-cell" => {
                    (column, is_filled) = (column + columns, false);
                }
                "table:table-row" => row += rows,
                "table:table" => {
                    (sheet, earlier_cells) = (sheet + 1, earlier_cells + height * width);
                    (row, height, width) = (0, 0, 0);
                }
                _ => {}
            },
            _ => {}
        }
        if is_filled {
            bytes = bytes.saturating_add(size.saturating_mul(rows * columns));
        }
        if bytes > 2 * MAX_BYTES {
            return Err(too_large("it unpacks to", 2 * MAX_BYTES));
        }
    }
}

/// An attribute that counts something, and is 1 if it is left out.
fn count(tag: &BytesStart, name: &str) -> Outcome<u64> {
    let number = tag.try_get_attribute(name)?.map(|attribute| attribute.value.parse::<u32>());
    Ok(number.transpose()?.unwrap_or(1).max(1).into())
}
