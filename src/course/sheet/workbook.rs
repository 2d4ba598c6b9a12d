//! Reading `.xlsx` and `.ods` files. A cell becomes the text that a CSV export would give it, so a
//! date or a percentage never passes for a plain number.

use std::error::Error;
use std::io::{self, BufReader, Cursor, Read};

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::table::Table;
use super::{MAX_BYTES, MAX_COLUMNS, ods};
use crate::support::text::format_size;

const MAX_UNPACKED_BYTES: u64 = 32 << 20;
/// A style takes far more room in memory than in the file.
const MAX_STYLE_BYTES: u64 = 2 << 20;
const ODS_CONTENT: &str = "content.xml";

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The sheets that are not hidden, each with its name.
pub fn read(bytes: &[u8]) -> Outcome<Vec<(String, Table)>> {
    let mut zip = ZipArchive::new(Cursor::new(bytes))?;
    check_unpacked_size(&mut zip)?;
    match zip.by_name(ODS_CONTENT) {
        Ok(content) => read_ods(bytes, &ods::survey(BufReader::new(content))?),
        Err(_) => read_xlsx(bytes),
    }
}

/// The sizes that a zip states may be false, so this unpacks it, and keeps nothing.
fn check_unpacked_size(zip: &mut ZipArchive<Cursor<&[u8]>>) -> Outcome<()> {
    let mut left = MAX_UNPACKED_BYTES;
    for at in 0..zip.len() {
        let entry = zip.by_index(at)?;
        let is_styles = entry.name_raw().to_ascii_lowercase().ends_with(b"styles.xml");
        let size = io::copy(&mut entry.take(left + 1), &mut io::sink())?;
        if is_styles && size > MAX_STYLE_BYTES {
            return Err(too_large("its styles take", MAX_STYLE_BYTES));
        }
        left = (left.checked_sub(size))
            .ok_or_else(|| too_large("it unpacks to", MAX_UNPACKED_BYTES))?;
    }
    Ok(())
}

pub fn too_large(what: &str, limit: u64) -> Box<dyn Error> {
    format!("{what} more than the limit of {}", format_size(limit)).into()
}

fn visible_names(sheets: &[calamine::Sheet]) -> Vec<String> {
    let is_shown = |it: &&calamine::Sheet| {
        it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet
    };
    sheets.iter().filter(is_shown).map(|it| it.name.clone()).collect()
}

/// Cell by cell, since a whole range would take room for all that lies between two far cells.
fn read_xlsx(bytes: &[u8]) -> Outcome<Vec<(String, Table)>> {
    let mut book = Xlsx::new(Cursor::new(bytes))?;
    let (mut sheets, mut size) = (Vec::new(), 0);
    for name in visible_names(book.sheets_metadata()) {
        let mut cells = book.worksheet_cells_reader(&name)?;
        let (mut table, mut row, mut line) = (Table::default(), Vec::<String>::new(), 0);
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let format = cells.styles().get(style).and_then(|it| it.number_format.as_ref());
            let is_percentage = format.is_some_and(|it| it.format_code.contains('%'));
            let text = text_of(&cell.get_value().clone().into(), is_percentage);
            let (down, across) = cell.get_position();
            let (own_line, column) = (down as usize + 1, across as usize);
            if text.is_empty() || column >= MAX_COLUMNS {
                continue;
            }
            if own_line != line {
                table.push(std::mem::replace(&mut line, own_line), row.drain(..));
            }
            size += (text.len() + (column + 1).saturating_sub(row.len())) as u64;
            if size > MAX_BYTES {
                return Err(too_large("its cells take", MAX_BYTES));
            }
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text;
        }
        table.push(line, row);
        sheets.push((name, table));
    }
    Ok(sheets)
}

fn read_ods(bytes: &[u8], percentages: &ods::Percentages) -> Outcome<Vec<(String, Table)>> {
    let mut book = Ods::new(Cursor::new(bytes))?;
    let places: Vec<String> = book.sheet_names();
    let mut sheets = Vec::new();
    for name in visible_names(book.sheets_metadata()) {
        let place = places.iter().position(|it| *it == name).unwrap_or_default();
        let (range, mut table) = (book.worksheet_range(&name)?, Table::default());
        let (top, left) = range.start().unwrap_or_default();
        for (down, cells) in (u64::from(top)..).zip(range.rows()) {
            let text = |(across, cell)| text_of(cell, percentages.contains(&(place, down, across)));
            table.push(down as usize + 1, (u64::from(left)..).zip(cells).map(text));
        }
        if table.size() > MAX_BYTES {
            return Err(too_large("its cells take", MAX_BYTES));
        }
        sheets.push((name, table));
    }
    Ok(sheets)
}

fn text_of(cell: &Data, is_percentage: bool) -> String {
    // A spreadsheet shows 15 digits, which hides the noise of binary arithmetic.
    let shown = |number: f64| format!("{number:.14e}").parse().unwrap_or(number);
    match cell {
        Data::Float(number) if is_percentage => format!("{}%", shown(number * 100.0)),
        Data::Float(number) if number.abs() >= 1e15 => format!("{number:E}").replace('E', "E+"),
        Data::Float(number) => shown(*number).to_string(),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, ..) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
        }
        other => other.to_string(),
    }
}
