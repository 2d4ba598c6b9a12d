//! Finding a `kalah` binary among a bot's files.

use memchr::memmem;

use crate::engine::bots::{Data, File};
use crate::support::contents::for_each_piece;
use crate::support::error::Result;

/// Every release's binary has all of these, on every system, and a bot that uses only the public
/// library has not. The zero bytes tell it from a copy of the manual.
const MARKS: [&[u8]; 4] = [
    b"A referee and tournament harness for Mancala (Kalah) bots",
    b"KALAH_CACHE",
    b"games.jsonl",
    b"\0\0\0\0",
];

/// The name of a file that is the referee, which may lie inside an archive.
pub fn carried_referee(files: &[File]) -> Result<Option<String>> {
    for file in files {
        let Data::Disk(path) = &file.data else { continue };
        let (mut inner, mut seen, mut found) = (String::new(), [false; MARKS.len()], None);
        for_each_piece(path, &mut |name, bytes| {
            if name != inner {
                (inner, seen) = (name.to_owned(), [false; MARKS.len()]);
            }
            for (is_seen, mark) in seen.iter_mut().zip(MARKS) {
                *is_seen = *is_seen || memmem::find(bytes, mark).is_some();
            }
            if !seen.contains(&false) {
                found.get_or_insert_with(|| format!("{}{name}", file.name));
            }
        })?;
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}
