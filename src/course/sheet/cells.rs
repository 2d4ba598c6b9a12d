//! Splitting a file into cells without decoding it first. The `csv` crate cannot do this job: it
//! reads no UTF-16, and does not tell where a cell lies.

use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{Field, Row};
use crate::support::text;

const QUOTE: u8 = b'"';
/// Far above any real sheet. It bounds the memory that a file of bare delimiters can take.
const MAX_COLUMNS: usize = 16_384;

/// A file as code units of one or two bytes. Positions are in bytes.
pub struct Units {
    bytes: Vec<u8>,
    encoding: &'static Encoding,
    start: usize,
    width: usize,
}

impl Units {
    pub fn new(path: &Path, bytes: Vec<u8>) -> Units {
        let (_, encoding) = text::decode_text(path.display(), &bytes);
        let start = Encoding::for_bom(&bytes).map_or(0, |(_, length)| length);
        let width = if encoding == UTF_16LE || encoding == UTF_16BE { 2 } else { 1 };
        Units { bytes, encoding, start, width }
    }

    /// The rows that are not empty. An error is the line of a quote that is never closed.
    pub fn rows(&self, delimiter: u8) -> impl Iterator<Item = Result<Row, usize>> {
        let mut cursor = Cursor { units: self, delimiter, at: self.start, line: 1 };
        std::iter::from_fn(move || cursor.peek().map(|_| cursor.row())).filter(|row| match row {
            Ok(row) => row.cells.iter().any(|cell| !cell.text.is_empty()),
            Err(_) => true,
        })
    }

    pub fn is_quoted(&self, span: &Range<usize>) -> bool {
        !span.is_empty() && self.unit(span.start) == Some(QUOTE)
    }

    /// The file with these spans, which are in order, replaced by ASCII text.
    pub fn replaced(&self, edits: impl Iterator<Item = (Range<usize>, String)>) -> Vec<u8> {
        let (mut output, mut copied) = (Vec::with_capacity(self.bytes.len()), 0);
        for (span, text) in edits {
            output.extend(&self.bytes[copied..span.start]);
            for byte in text.bytes() {
                match self.width {
                    1 => output.push(byte),
                    _ if self.encoding == UTF_16LE => output.extend([byte, 0]),
                    _ => output.extend([0, byte]),
                }
            }
            copied = span.end;
        }
        output.extend(&self.bytes[copied..]);
        output
    }

    /// The unit at this position. Only ASCII has a meaning here, so all else may read as 0xff.
    fn unit(&self, at: usize) -> Option<u8> {
        Some(match *self.bytes.get(at..at + self.width)? {
            [byte] => byte,
            [byte, 0] if self.encoding == UTF_16LE => byte,
            [0, byte] if self.encoding == UTF_16BE => byte,
            _ => 0xff,
        })
    }

    fn text(&self, span: Range<usize>) -> String {
        let raw = self.encoding.decode_without_bom_handling(&self.bytes[span]).0;
        let unquoted = |text: &str| {
            let (inside, after) = text.strip_prefix('"')?.rsplit_once('"')?;
            Some(inside.replace("\"\"", "\"") + after)
        };
        let text = unquoted(raw.trim()).unwrap_or_else(|| raw.into_owned());
        let text = text.trim();
        // Spreadsheets and Canvas keep a cell text by writing ="007" or '007.
        let guarded =
            text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).or_else(|| {
                let needs_guard = |first: char| first.is_ascii_digit() || "=+-@".contains(first);
                text.strip_prefix('\'').filter(|rest| rest.starts_with(needs_guard))
            });
        guarded.unwrap_or(text).to_owned()
    }
}

struct Cursor<'a> {
    units: &'a Units,
    delimiter: u8,
    at: usize,
    line: usize,
}

impl Cursor<'_> {
    fn peek(&self) -> Option<u8> {
        self.units.unit(self.at)
    }

    fn advance(&mut self) -> Option<u8> {
        let unit = self.peek()?;
        self.at += self.units.width;
        self.line += usize::from(unit == b'\n' || unit == b'\r' && self.peek() != Some(b'\n'));
        Some(unit)
    }

    fn row(&mut self) -> Result<Row, usize> {
        let mut row = Row { line: self.line, cells: Vec::new() };
        loop {
            let span = self.cell()?;
            if row.cells.len() < MAX_COLUMNS {
                row.cells.push(Field { text: self.units.text(span.clone()), span });
            }
            if self.advance() != Some(self.delimiter) {
                return Ok(row);
            }
        }
    }

    fn cell(&mut self) -> Result<Range<usize>, usize> {
        let (start, line) = (self.at, self.line);
        while self.peek() == Some(b' ') {
            self.advance();
        }
        // A doubled quote reads as the end of one quoted stretch and the start of the next.
        while self.peek() == Some(QUOTE) {
            self.advance();
            while self.advance().ok_or(line)? != QUOTE {}
        }
        while self.peek().is_some_and(|unit| ![self.delimiter, b'\r', b'\n'].contains(&unit)) {
            self.advance();
        }
        Ok(start..self.at)
    }
}
