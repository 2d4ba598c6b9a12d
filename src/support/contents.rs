//! Reading every byte of a file, and of the archives within it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use crate::support::error::{IoContext, Result};

const PIECE_BYTES: u64 = 16 << 20;
/// The end of one piece begins the next, so that no short text is cut in two.
const OVERLAP_BYTES: usize = 1024;
const MAX_NESTING: usize = 4;
/// Of one file, with all the archives in it.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const MAX_INNER_ZIP_BYTES: u64 = 256 << 20;

pub const ZIP_MARK: &[u8] = b"PK\x03\x04";
const GZIP_MARK: &[u8] = b"\x1f\x8b\x08";

/// Calls `visit` with a name inside the archives, which is empty for the file itself, and with its
/// bytes. A large file comes in pieces. Gives false if an archive is damaged, encrypted or too large
/// to be read to its end.
pub fn for_each_piece(path: &Path, visit: &mut dyn FnMut(&str, &[u8])) -> Result<bool> {
    let mut file = BufReader::new(File::open(path).reading(path)?);
    let head = file.fill_buf().reading(path)?;
    let mut reader = Reader { visit, bytes_left: MAX_UNPACKED_BYTES };
    if head.starts_with(ZIP_MARK) {
        Ok(reader.zip("", file, 0).is_ok())
    } else if head.starts_with(GZIP_MARK) {
        Ok(reader.stream("", &mut file, 0).is_ok())
    } else {
        reader.stream("", &mut file, 0).reading(path).map(|()| true)
    }
}

struct Reader<'a> {
    visit: &'a mut dyn FnMut(&str, &[u8]),
    bytes_left: u64,
}

impl Reader<'_> {
    fn stream(&mut self, name: &str, source: &mut dyn Read, depth: usize) -> io::Result<()> {
        if depth > MAX_NESTING {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut piece = Vec::new();
        let mut count = self.read(source, PIECE_BYTES, &mut piece, depth)?;
        if piece.starts_with(ZIP_MARK) {
            self.read(source, MAX_INNER_ZIP_BYTES, &mut piece, depth)?;
            return self.zip(name, Cursor::new(piece), depth);
        }
        if piece.starts_with(GZIP_MARK) {
            let mut unpacked = flate2::read::MultiGzDecoder::new(piece.chain(source));
            return self.stream(name, &mut unpacked, depth + 1);
        }
        loop {
            (self.visit)(name, &piece);
            if count < PIECE_BYTES {
                return Ok(());
            }
            piece.drain(..piece.len() - OVERLAP_BYTES);
            count = self.read(source, PIECE_BYTES, &mut piece, depth)?;
        }
    }

    fn read(
        &mut self,
        source: &mut dyn Read,
        most: u64,
        into: &mut Vec<u8>,
        depth: usize,
    ) -> io::Result<u64> {
        let count = source.take(most).read_to_end(into)? as u64;
        let unpacked = if depth > 0 { count } else { 0 };
        self.bytes_left =
            self.bytes_left.checked_sub(unpacked).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(count)
    }

    /// One entry that cannot be read does not hide the others.
    fn zip(&mut self, name: &str, source: impl Read + Seek, depth: usize) -> io::Result<()> {
        let mut zip = zip::ZipArchive::new(source)?;
        let mut outcome = Ok(());
        for index in 0..zip.len() {
            let read = zip.by_index(index).map_err(io::Error::from).and_then(|mut entry| {
                let inner = format!("{name}/{}", String::from_utf8_lossy(entry.name_raw()));
                self.stream(&inner, &mut entry, depth + 1)
            });
            if read.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::FileTooLarge) {
                return read;
            }
            outcome = outcome.and(read);
        }
        outcome
    }
}
