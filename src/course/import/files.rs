//! One submission's files, held in memory while they are repaired.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use mancala_referee::record::Digest;

use super::paths::{is_program, split_name};
use crate::course::names::listed;
use crate::support::error::{IoContext, Result};

#[derive(Clone, Debug, Default)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

pub type Files = BTreeMap<String, File>;

#[derive(Debug, Default)]
pub struct Unpacked {
    pub files: Files,
    /// The names of what was dropped as useless to a bot.
    pub dropped: BTreeSet<String>,
    pub repairs: Vec<String>,
    pub problems: Vec<String>,
    /// Problems that stand even if the bot's folder keeps its files.
    pub doubts: Vec<String>,
}

pub fn has_program(files: &Files) -> bool {
    files.iter().any(|(path, file)| is_program(path) || file.is_runnable())
}

/// Whether a file can be added here: no file has its path or that of a folder above it, and no
/// folder has its path.
pub fn is_free(files: &Files, path: &str) -> bool {
    let as_folder = format!("{path}/");
    let first_after = files.range(as_folder.clone()..).next();
    !files.contains_key(path)
        && path.match_indices('/').all(|(slash, _)| !files.contains_key(&path[..slash]))
        && first_after.is_none_or(|(other, _)| !other.starts_with(&as_folder))
}

/// A hash of paths and contents. Run bits stay out of it, since not every disk keeps them.
pub fn digest<'a>(files: impl Iterator<Item = (&'a str, Digest)>) -> Digest {
    files.fold(Digest::default(), |so_far, (path, content)| {
        Digest::of(&[&so_far.0, &content.0, path.as_bytes()])
    })
}

impl File {
    pub fn is_runnable(&self) -> bool {
        self.bytes.starts_with(b"#!") || self.bytes.starts_with(b"\x7fELF")
    }
}

impl Unpacked {
    pub fn digest(&self) -> Digest {
        digest(self.files.iter().map(|(path, file)| (path.as_str(), Digest::of(&[&file.bytes]))))
    }

    /// Moves a file, unless its new path is taken.
    pub fn rename(&mut self, from: &str, to: String) {
        if is_free(&self.files, &to)
            && let Some(file) = self.files.remove(from)
        {
            self.repairs.push(format!("renamed {from} to {}", split_name(&to).1));
            self.files.insert(to, file);
        }
    }

    /// Adds one repair for all the files that it was made to.
    pub fn repaired(&mut self, what: &str, paths: &[String]) {
        if !paths.is_empty() {
            self.repairs.push(format!("{what} {}", listed(paths, 3)));
        }
    }

    /// Writes the files into an empty folder.
    pub fn write(&mut self, folder: &Path) -> Result<()> {
        for (relative, file) in &self.files {
            let path = folder.join(relative);
            let mut options = fs::File::options();
            options.write(true).create_new(true);
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(
                &mut options,
                if file.executable { 0o777 } else { 0o666 },
            );
            let created = fs::create_dir_all(folder.join(split_name(relative).0))
                .and_then(|()| options.open(&path));
            use std::io::ErrorKind::{AlreadyExists, InvalidFilename, NotADirectory};
            match created {
                // Two names that differ only in case, on a disk that ignores it.
                Err(error)
                    if matches!(error.kind(), AlreadyExists | InvalidFilename | NotADirectory) =>
                {
                    self.problems.push(format!("this disk cannot hold {relative} ({error})"));
                }
                created => created.and_then(|mut it| it.write_all(&file.bytes)).writing(&path)?,
            }
        }
        Ok(())
    }
}
