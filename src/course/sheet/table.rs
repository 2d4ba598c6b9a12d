//! The cells of a sheet. They share one buffer, so that a cell costs four bytes beside its text.

use crate::course::names::squashed;

#[derive(Default)]
pub struct Table {
    text: String,
    /// Where each cell ends in `text`.
    cell_ends: Vec<u32>,
    /// For each row that is not empty: its line, and where it ends in `cell_ends`.
    rows: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// Counts from 1. In a workbook, it is the row's number.
    pub line: usize,
    text: &'a str,
    start: u32,
    cell_ends: &'a [u32],
}

impl Table {
    /// Adds a row, unless it is empty. The readers keep a table far below 4 GiB.
    pub fn push(&mut self, line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let (text_start, first_cell) = (self.text.len(), self.cell_ends.len());
        for cell in cells {
            self.text.push_str(cell.as_ref());
            self.cell_ends.push(self.text.len() as u32);
        }
        if self.text[text_start..].trim().is_empty() {
            self.text.truncate(text_start);
            self.cell_ends.truncate(first_cell);
        } else {
            self.rows.push((line as u32, self.cell_ends.len() as u32));
        }
    }

    /// The bytes that it would take as a CSV file, quotes aside.
    pub fn size(&self) -> u64 {
        (self.text.len() + self.cell_ends.len()) as u64
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, at: usize) -> Row<'_> {
        let first = at.checked_sub(1).map_or(0, |before| self.rows[before].1 as usize);
        let (line, end) = self.rows[at];
        Row {
            line: line as usize,
            text: &self.text,
            start: first.checked_sub(1).map_or(0, |before| self.cell_ends[before]),
            cell_ends: &self.cell_ends[first..end as usize],
        }
    }
}

impl<'a> Row<'a> {
    pub fn width(self) -> usize {
        self.cell_ends.len()
    }

    /// A cell as it was saved.
    pub fn saved(self, column: usize) -> &'a str {
        let Some(&end) = self.cell_ends.get(column) else { return "" };
        let start = column.checked_sub(1).map_or(self.start, |before| self.cell_ends[before]);
        &self.text[start as usize..end as usize]
    }

    /// A cell trimmed, and without what keeps it text: `="007"` and `'007` read as `007`.
    pub fn text(self, column: usize) -> &'a str {
        let saved = self.saved(column);
        let text = saved.trim();
        let needs_guard = |first: char| first.is_ascii_digit() || "=+-@".contains(first);
        // After a space, as in `a, "b"`, CSV takes quotation marks for part of the text.
        let opening = if saved.starts_with(" \"") { "\"" } else { "=\"" };
        (text.strip_prefix(opening).and_then(|rest| rest.strip_suffix('"')))
            .or_else(|| text.strip_prefix('\'').filter(|rest| rest.starts_with(needs_guard)))
            .unwrap_or(text)
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.width()).map(move |column| self.text(column))
    }

    /// The column of the first of these headings that the row has. Each is written in lower
    /// case, with letters and digits only.
    pub fn column(self, headings: &[&str]) -> Option<usize> {
        let own: Vec<String> = self.cells().map(squashed).collect();
        headings.iter().find_map(|heading| own.iter().position(|text| text == heading))
    }
}
