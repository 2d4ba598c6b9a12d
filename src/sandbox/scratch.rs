//! A scratch folder on the host's disk, for where no private file system can be mounted.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::settings::Quota;
use super::{Ending, OwnFolder, own_folder};

const PREFIX: &str = "kalah-scratch-";
/// The copy of a program's own folder is named like its scratch folder, with this at the end.
pub const COPY_SUFFIX: &str = "-bot";
const MEASURE_EVERY: Duration = Duration::from_millis(100);
/// What an entry is taken to cost at least, so that empty files fill the folder too.
pub const BLOCK: u64 = 4096;

/// Removed when dropped, and so is the copy beside it.
pub struct Scratch {
    path: PathBuf,
    copy: Option<PathBuf>,
}

impl Scratch {
    pub fn create_in(parent: &Path) -> io::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // A program spells its paths without links, and we look for them in its messages.
        let path = builder.prefix(PREFIX).tempdir_in(dunce::canonicalize(parent)?)?.keep();
        Ok(Scratch { path, copy: None })
    }

    /// Copies a program's own folder, if it has one. Files above `largest` are only linked.
    pub fn with_copy(mut self, own: Option<&OwnFolder>, largest: u64) -> io::Result<Scratch> {
        let Some(own) = own else { return Ok(self) };
        let copy = copy_beside(&self.path);
        let builder = &mut std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&copy)?;
        own.copy_into(self.copy.insert(copy), largest, own_folder::link)?;
        Ok(self)
    }

    #[cfg(target_os = "linux")]
    pub fn copy(&self) -> Option<&Path> {
        self.copy.as_deref()
    }

    /// Takes over a folder that another process made, if it is named like one of ours.
    #[cfg(target_os = "macos")]
    pub fn adopt(path: PathBuf) -> Option<Scratch> {
        path.file_name()?.to_str()?.starts_with(PREFIX).then(|| Scratch { path, copy: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

pub fn copy_beside(scratch: &Path) -> PathBuf {
    let mut path = scratch.as_os_str().to_owned();
    path.push(COPY_SUFFIX);
    path.into()
}

impl Drop for Scratch {
    fn drop(&mut self) {
        for folder in self.copy.iter().chain([&self.path]) {
            if std::fs::remove_dir_all(folder).is_err() {
                #[cfg(unix)]
                make_removable(folder);
                let _ = std::fs::remove_dir_all(folder);
            }
        }
    }
}

/// Go, for one, leaves folders that not even their owner may change.
#[cfg(unix)]
fn make_removable(root: &Path) {
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        if folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            let _ = rustix::fs::chmod(&folder, rustix::fs::Mode::RWXU);
            pending.extend(folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
        }
    }
}

/// Enforces a quota by looking now and then.
pub struct QuotaWatch {
    quota: Quota,
    /// The folders on the host's disk that the program writes to.
    folders: Vec<PathBuf>,
    /// What they held before it began.
    allowance: u64,
    next_measure: Instant,
}

impl QuotaWatch {
    pub fn new(quota: Quota, folders: Vec<PathBuf>, allowance: u64) -> QuotaWatch {
        QuotaWatch { quota, folders, allowance, next_measure: Instant::now() + MEASURE_EVERY }
    }

    /// Why a bot with this many threads in all must be ended, if it must.
    pub fn over_quota(&mut self, threads: usize) -> Option<Ending> {
        let Quota { scratch_bytes, max_processes } = self.quota;
        if threads > max_processes as usize {
            return Some(Ending::TooManyProcesses(max_processes));
        }
        let began = Instant::now();
        if began < self.next_measure {
            return None;
        }
        let entries = self.folders.iter().flat_map(|it| walkdir::WalkDir::new(it).min_depth(1));
        let mut bytes = 0;
        let full = entries.flatten().any(|entry| {
            bytes += entry.metadata().map_or(0, |found| found.len()).max(BLOCK);
            bytes > scratch_bytes.saturating_add(self.allowance)
        });
        self.next_measure = began + MEASURE_EVERY.max(began.elapsed() * 20);
        full.then_some(Ending::ScratchFull(scratch_bytes))
    }
}
