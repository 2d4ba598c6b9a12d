//! Reading a log of games line by line, in constant memory.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mancala_referee::record::{GameRecord, LineError};

use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;
use crate::support::text::read_text;

/// Far above the longest game that the rules allow, with a note on every move.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// A place between two lines of a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub offset: u64,
    /// How many lines come before it.
    pub lines: u64,
}

pub struct Line {
    /// Counts from 1.
    pub number: u64,
    pub offset: u64,
    pub record: Result<GameRecord, LineError>,
}

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

pub struct LogReader {
    path: PathBuf,
    file: BufReader<Box<dyn Source>>,
    next: Bookmark,
    bytes: Vec<u8>,
    torn: bool,
}

impl LogReader {
    pub fn open(path: &Path, from: Bookmark) -> Result<LogReader> {
        let mut file = File::open(path).reading(path)?;
        file.seek(SeekFrom::Start(from.offset)).reading(path)?;
        Ok(LogReader::new(path, Box::new(file), from))
    }

    /// The log of a run folder. One that is not there yet has no lines.
    pub fn of_run(folder: &Path, from: Bookmark) -> Result<LogReader> {
        match folder.join(layout::GAMES) {
            path if path.exists() => LogReader::open(&path, from),
            path => Ok(LogReader::new(&path, Box::new(std::io::empty()), from)),
        }
    }

    /// Opens lines that someone has copied out of a log. PowerShell's `>` saves them as UTF-16.
    pub fn open_excerpt(path: &Path) -> Result<LogReader> {
        // A pipe can be read only once, and a command may go through its games twice.
        static PIPED: OnceLock<String> = OnceLock::new();
        if !path.metadata().reading(path)?.is_file() {
            let unread =
                PIPED.get().is_none().then(|| read_text(path, MAX_LINE_BYTES)).transpose()?;
            let text = Cursor::new(PIPED.get_or_init(|| unread.unwrap_or_default()));
            return Ok(LogReader::new(path, Box::new(text), Bookmark::default()));
        }
        let mut head = Vec::new();
        File::open(path).and_then(|file| file.take(2).read_to_end(&mut head)).reading(path)?;
        if !matches!(head[..], [0xff, 0xfe] | [0xfe, 0xff]) {
            return LogReader::open(path, Bookmark::default());
        }
        let text = Cursor::new(read_text(path, MAX_LINE_BYTES)?);
        Ok(LogReader::new(path, Box::new(text), Bookmark::default()))
    }

    fn new(path: &Path, source: Box<dyn Source>, next: Bookmark) -> LogReader {
        let file = BufReader::with_capacity(1 << 16, source);
        LogReader { path: path.to_owned(), file, next, bytes: Vec::new(), torn: false }
    }

    /// The next line that is not blank. A torn last line, which a crash or a write still under
    /// way leaves, counts as the end.
    pub fn next_line(&mut self) -> Result<Option<Line>> {
        loop {
            self.bytes.clear();
            let length = (&mut self.file)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut self.bytes)
                .reading(&self.path)?;
            if length == 0 {
                return Ok(None);
            }
            if length as u64 == MAX_LINE_BYTES {
                let why = LineError::Unreadable("the line is longer than 64 MiB".into());
                return Err(damaged(&self.path, self.next.lines + 1, &why));
            }
            let record =
                (!self.bytes.trim_ascii().is_empty()).then(|| GameRecord::from_line(&self.bytes));
            let ended = self.bytes.ends_with(b"\n");
            if !ended && matches!(record, Some(Err(LineError::Unreadable(_)))) {
                self.torn = true;
                return Ok(None);
            }
            let (number, offset) = (self.next.lines + 1, self.next.offset);
            self.next = Bookmark {
                offset: offset + length as u64,
                lines: self.next.lines + u64::from(ended),
            };
            if let Some(record) = record {
                return Ok(Some(Line { number, offset, record }));
            }
        }
    }

    /// As [`Self::next_line`], but a damaged line is an error. It gives the line's offset too.
    pub fn next_record(&mut self) -> Result<Option<(u64, GameRecord)>> {
        let Some(Line { number, offset, record }) = self.next_line()? else {
            return Ok(None);
        };
        record.map(|record| Some((offset, record))).map_err(|why| damaged(&self.path, number, &why))
    }

    /// As [`Self::next_record`], but damaged lines are passed over.
    pub fn next_sound_record(&mut self) -> Result<Option<(u64, GameRecord)>> {
        while let Some(line) = self.next_line()? {
            if let Ok(record) = line.record {
                return Ok(Some((line.offset, record)));
            }
        }
        Ok(None)
    }

    /// The record at an offset that an earlier reading gave. Nearby offsets share a read.
    pub fn record_at(&mut self, offset: u64) -> Result<GameRecord> {
        self.file.seek_relative(offset as i64 - self.next.offset as i64).reading(&self.path)?;
        self.next.offset = offset;
        match self.next_line()? {
            Some(Line { record: Ok(record), .. }) => Ok(record),
            _ => Err(Error::input(format!(
                "{} changed while it was read; try again",
                self.path.display()
            ))),
        }
    }

    /// The bytes of the line that was read last.
    pub fn last_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The end of the last whole line that was read.
    pub fn bookmark(&self) -> Bookmark {
        self.next
    }

    pub fn ended_torn(&self) -> bool {
        self.torn
    }
}

fn damaged(path: &Path, number: u64, why: &LineError) -> Error {
    let fix = match path.with_file_name(layout::MANIFEST).exists() && path.ends_with(layout::GAMES)
    {
        true => {
            "Nothing was changed. Restore the line from a backup, or delete it and repeat the \
             run's command to play that game again."
        }
        false => "Give a run folder, or whole lines copied from its games.jsonl.",
    };
    Error::input(format!("{}, line {number}: {why}. {fix}", path.display()))
}
