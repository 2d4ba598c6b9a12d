//! A scratch folder on the host's disk, for where no private file system can be mounted.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Ending;
use super::settings::Quota;

const PREFIX: &str = "kalah-scratch-";
const MEASURE_EVERY: Duration = Duration::from_millis(100);
/// What an entry is taken to cost at least, so that empty files fill the folder too.
const BLOCK: u64 = 4096;

/// Removed when dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn create_in(parent: &Path) -> io::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Scratch(builder.prefix(PREFIX).tempdir_in(parent)?.keep()))
    }

    /// Takes over a folder that another process made, if it is named like one of ours.
    #[cfg(target_os = "macos")]
    pub fn adopt(path: PathBuf) -> Option<Scratch> {
        path.file_name()?.to_str()?.starts_with(PREFIX).then(|| Scratch(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if std::fs::remove_dir_all(&self.0).is_err() {
            #[cfg(unix)]
            make_removable(&self.0);
            let _ = std::fs::remove_dir_all(&self.0);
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
    next_measure: Instant,
}

impl QuotaWatch {
    pub fn new(quota: Quota, folders: Vec<PathBuf>) -> QuotaWatch {
        QuotaWatch { quota, folders, next_measure: Instant::now() + MEASURE_EVERY }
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
            bytes > scratch_bytes
        });
        self.next_measure = began + MEASURE_EVERY.max(began.elapsed() * 20);
        full.then_some(Ending::ScratchFull(scratch_bytes))
    }
}
