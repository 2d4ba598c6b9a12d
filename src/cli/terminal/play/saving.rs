//! Keeping a game as a file of one sealed record.

use std::path::{Path, PathBuf};

use mancala_referee::record::GameRecord;

use crate::engine::referee::Referee;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::{printable, shell_word};

/// Once a game has a file, that file also gets the rest of it.
pub struct Saver {
    file: Option<PathBuf>,
    /// The record that the file holds.
    saved: Option<GameRecord>,
    /// Whether the person has been told of that record.
    told: bool,
}

impl Saver {
    /// Refuses, before the game, a file that could not be written after it.
    pub fn new(file: Option<PathBuf>) -> Result<Saver> {
        file.as_deref().map(check_free).transpose()?;
        Ok(Saver { file, saved: None, told: false })
    }

    pub(super) fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// A failure is only told, so that the game is not lost over a typo.
    pub(super) fn save_on_request(&mut self, file: Option<PathBuf>, referee: &Referee) {
        let saved = match file.filter(|file| Some(file) != self.file.as_ref()) {
            Some(file) => Saver::new(Some(file)).and_then(|mut saver| {
                saver.keep(referee)?;
                *self = saver;
                Ok(())
            }),
            None if self.has_file() => {
                self.saved = None;
                self.keep(referee)
            }
            None => Err(Error::input("name the file, as in: save game.jsonl")),
        };
        if let Err(why) = saved {
            outln!("Not saved: {}", printable(&why.to_string()));
        }
    }

    pub(super) fn keep(&mut self, referee: &Referee) -> Result<()> {
        self.keep_quietly(referee)?;
        if let Some((file, record)) = self.file.as_ref().zip(self.saved.as_ref())
            && !std::mem::replace(&mut self.told, true)
        {
            let file = shell_word(&file.to_string_lossy());
            outln!("Saved. To see it again: kalah replay {file} {:.8}", record.id);
        }
        Ok(())
    }

    /// Brings the file up to date, if there is one.
    pub(super) fn keep_quietly(&mut self, referee: &Referee) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let record = referee.record_if_abandoned();
        if self.saved.as_ref() != Some(&record) {
            let mut stamped = record.clone();
            stamped.finished_at = format!("{:.3}", jiff::Timestamp::now());
            atomic::write(file, &stamped.to_line())?;
            (self.saved, self.told) = (Some(record), false);
        }
        Ok(())
    }
}

fn check_free(file: &Path) -> Result<()> {
    if file.symlink_metadata().is_ok() {
        return Err(Error::input(format!(
            "{} exists already; choose another name",
            file.display()
        )));
    }
    let folder =
        file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.metadata().reading(folder)?;
    tempfile::tempfile_in(folder).writing(file).map(drop)
}
