//! The files that a built bot needs, as they were when it was built. If one is deleted or changed
//! during a run, what the bot then does is not its own doing.

use std::fs::{File, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Instant, SystemTime};

/// Looking at a bot that has made no fault takes at most one part in this many of a run's time.
const REST_PER_LOOK: u32 = 200;

/// How Unix words a failing disk.
const DISK_ERROR: &str = "Input/output error";

#[derive(Debug)]
pub struct Footprint {
    /// Its copy in the cache.
    copy: Vec<(PathBuf, Option<State>)>,
    /// Its interpreter and the like.
    tools: Vec<(PathBuf, Option<State>)>,
    next_look: Mutex<Option<Instant>>,
}

#[derive(Debug, PartialEq, Eq)]
enum State {
    Folder,
    File(u64, Option<SystemTime>, Permissions),
}

impl State {
    fn of(path: &Path) -> Option<State> {
        path.metadata().ok().map(|found| match found.is_dir() {
            true => State::Folder,
            false => State::File(found.len(), found.modified().ok(), found.permissions()),
        })
    }
}

impl Footprint {
    /// Each of `tools` must exist.
    pub fn take(copy: Option<&Path>, tools: impl IntoIterator<Item = PathBuf>) -> Footprint {
        let entries = copy.into_iter().flat_map(|it| walkdir::WalkDir::new(it).min_depth(1));
        // A link that a build has made may lead to anything, such as a file that always changes.
        let files = entries.flatten().filter(|entry| entry.file_type().is_file());
        let files = files.map(walkdir::DirEntry::into_path).chain(copy.map(Path::to_owned));
        let with_state = |path: PathBuf| {
            let state = State::of(&path);
            (path, state)
        };
        Footprint {
            copy: files.map(with_state).collect(),
            tools: tools.into_iter().map(with_state).collect(),
            next_look: Mutex::default(),
        }
    }

    /// The size of its copy, with all that its build has made.
    pub fn bytes(&self) -> u64 {
        let size = |state: &State| if let State::File(bytes, ..) = state { *bytes } else { 0 };
        self.copy.iter().filter_map(|(_, state)| state.as_ref()).map(size).sum()
    }

    /// A file that is gone or has changed, given the details of the bot's latest faults. A bot that
    /// can write to its copy may have changed that itself, so there only a file that is gone
    /// counts, and only after a fault.
    pub fn damage(&self, faults: &[&str], is_read_only: bool) -> Option<&Path> {
        if faults.is_empty() {
            return is_read_only.then(|| self.damage_if_due()).flatten();
        }
        let blames_disk = faults.iter().any(|detail| detail.contains(DISK_ERROR));
        first_damaged(&self.copy, is_read_only)
            .or_else(|| first_damaged(&self.tools, true))
            .or_else(|| blames_disk.then(|| self.unreadable()).flatten())
    }

    /// A file of its copy that the disk cannot deliver.
    fn unreadable(&self) -> Option<&Path> {
        let read = |path| io::copy(&mut File::open(path)?, &mut io::sink());
        let mut files = self.copy.iter().map(|(path, _)| path.as_path());
        files.find(|&path| read(path).is_err_and(|error| error.to_string().contains(DISK_ERROR)))
    }

    fn damage_if_due(&self) -> Option<&Path> {
        let next_look = &mut *self.next_look.lock().unwrap_or_else(PoisonError::into_inner);
        let began = Instant::now();
        if next_look.is_some_and(|due| began < due) {
            return None;
        }
        let damaged = first_damaged(&self.copy, true);
        *next_look = damaged.is_none().then(|| began + began.elapsed() * REST_PER_LOOK);
        damaged
    }
}

fn first_damaged(files: &[(PathBuf, Option<State>)], must_be_same: bool) -> Option<&Path> {
    let is_damaged = |(path, then): &&(PathBuf, Option<State>)| {
        let now = State::of(path);
        now.is_none() || must_be_same && now != *then
    };
    files.iter().find(is_damaged).map(|(path, _)| path.as_path())
}
