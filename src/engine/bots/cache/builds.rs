//! Finished builds. Each attempt has a folder of its own, and counts only once its record is in
//! place, so processes that race or are killed need no lock, even on a shared file system.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::{Cache, entries};
use crate::engine::bots::Language;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};

const RECORD: &str = "build.json";
/// An attempt with no record may still be building, or playing in a run that began long ago.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

/// How to run what a build made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Built {
    pub language: Option<Language>,
    pub run: Vec<String>,
    pub env: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    built: Built,
    /// Of the copy's names, sizes, times and permissions. Without a sandbox, a bot can change its copy.
    fingerprint: Digest,
}

/// A build under way. Its folder is removed unless it is finished.
pub struct Attempt {
    folder: tempfile::TempDir,
}

impl Cache {
    /// The bot's copy and how to run it, if it was built before and has not been touched since.
    pub fn find(&self, key: Digest) -> Option<(PathBuf, Built)> {
        entries(&self.bots().join(key.to_string())).into_iter().find_map(|attempt| {
            let record = fs::read(attempt.join(RECORD)).ok()?;
            let copy = copy_in(&attempt);
            let record = serde_json::from_slice::<Record>(&record)
                .ok()
                .filter(|it| it.fingerprint == fingerprint(&copy));
            if record.is_none() {
                let _ = fs::remove_file(attempt.join(RECORD));
            }
            Some((copy, record?.built))
        })
    }

    pub fn begin(&self, key: Digest) -> Result<Attempt> {
        let parent = self.bots().join(key.to_string());
        fs::create_dir_all(&parent).writing(&parent)?;
        for earlier in entries(&parent) {
            let written = earlier.symlink_metadata().and_then(|it| it.modified());
            let age = written.ok().and_then(|it| it.elapsed().ok());
            if age > Some(ABANDONED_AFTER) && !earlier.join(RECORD).exists() {
                let _ = fs::remove_dir_all(earlier);
            }
        }
        let folder = tempfile::Builder::new().prefix("").tempdir_in(&parent).writing(&parent)?;
        let attempt = Attempt { folder };
        for folder in [attempt.copy(), attempt.temporary()] {
            fs::create_dir(&folder).writing(&folder)?;
        }
        Ok(attempt)
    }

    /// How many finished builds there are.
    pub fn count(&self) -> usize {
        let attempts = entries(&self.bots()).into_iter().flat_map(|key| entries(&key));
        attempts.filter(|attempt| attempt.join(RECORD).exists()).count()
    }
}

impl Attempt {
    /// The folder in which the bot is built and run.
    pub fn copy(&self) -> PathBuf {
        copy_in(self.folder.path())
    }

    pub fn exists(&self) -> bool {
        self.folder.path().exists()
    }

    /// For what a toolchain needs only while it builds.
    pub fn temporary(&self) -> PathBuf {
        self.folder.path().join("temporary")
    }

    pub fn finish(self, built: Built) -> Result<(PathBuf, Built)> {
        let _ = fs::remove_dir_all(self.temporary());
        let copy = self.copy();
        let record = Record { built, fingerprint: fingerprint(&copy) };
        let bytes = serde_json::to_vec(&record).map_err(Error::host)?;
        atomic::write(&self.folder.path().join(RECORD), &bytes)?;
        let _ = self.folder.keep();
        Ok((copy, record.built))
    }
}

fn copy_in(attempt: &Path) -> PathBuf {
    attempt.join("bot")
}

fn fingerprint(copy: &Path) -> Digest {
    let entries = walkdir::WalkDir::new(copy).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).fold(Digest::default(), |so_far, entry| {
        let metadata =
            entry.metadata().ok().map(|it| (it.len(), it.modified().ok(), it.permissions()));
        let name = entry.path().strip_prefix(copy).unwrap_or(entry.path());
        Digest::of(&[&so_far.0, format!("{name:?} {metadata:?}").as_bytes()])
    })
}
