//! Appending games to `games.jsonl` so that they survive a crash.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::reader::Bookmark;
use crate::support::error::{IoContext, Result};
use crate::support::{atomic, layout};

/// The writing end of a run's log. Its user holds the run's lock.
pub struct LogWriter {
    path: PathBuf,
    file: File,
    length: u64,
}

impl LogWriter {
    /// Opens the log, given where its whole lines end. A torn line after that is dropped.
    pub fn open(folder: &Path, end: Bookmark) -> Result<LogWriter> {
        let (path, logs) = (folder.join(layout::GAMES), folder.join(layout::LOGS));
        std::fs::create_dir_all(&logs).writing(&logs)?;
        let mut file = File::options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .open(&path)
            .writing(&path)?;
        atomic::sync_folder(folder);
        file.set_len(end.offset).writing(&path)?;
        let mut last_byte = *b"\n";
        if end.offset > 0 {
            file.seek(SeekFrom::End(-1))
                .and_then(|_| file.read_exact(&mut last_byte))
                .reading(&path)?;
        }
        let mut writer = LogWriter { path, file, length: end.offset };
        if last_byte != *b"\n" {
            writer.append(b"\n")?;
        }
        Ok(writer)
    }

    /// Appends whole lines and returns their offset. They survive our death at once, and the
    /// machine's after a sync.
    pub fn append(&mut self, lines: &[u8]) -> Result<u64> {
        let offset = self.length;
        if let Err(error) = self.file.write_all(lines) {
            // Half a line must not end up in the middle of the log.
            let _ =
                self.file.set_len(offset).and_then(|()| self.file.seek(SeekFrom::Start(offset)));
            return Err(error).writing(&self.path);
        }
        self.length += lines.len() as u64;
        Ok(offset)
    }

    /// A second handle, so that one thread may sync while others append.
    pub fn syncer(&self) -> Result<impl Fn() -> Result<()> + use<>> {
        let (file, path) = (self.file.try_clone().writing(&self.path)?, self.path.clone());
        Ok(move || file.sync_data().writing(&path))
    }
}
