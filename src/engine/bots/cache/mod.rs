//! The cache of bots' files and builds. Any of it may be deleted between runs, and a lock keeps
//! `kalah cache clear` from doing so during one.

mod builds;
pub mod objects;
pub mod usage;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mancala_referee::record::Digest;

pub use builds::{Attempt, Built};

use crate::support::error::{Error, Result};
use crate::support::{atomic, layout};

/// Our folder inside the user's cache folder.
const FOLDER: &str = "builds";
/// Backup tools pass over a folder with this file: <https://bford.info/cachedir/>.
const TAG: &str = "CACHEDIR.TAG";
const TAG_TEXT: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# Bots built by kalah.\n";
/// Each process that uses the cache holds a shared lock on this file until it ends.
const LOCK: &str = "lock";

pub struct Cache(PathBuf);

impl Cache {
    pub fn open() -> Result<Cache> {
        static IN_USE: OnceLock<Option<File>> = OnceLock::new();
        let folder = layout::cache_folder()?.join(FOLDER);
        let create = || {
            fs::create_dir_all(folder.parent().unwrap_or(&folder))?;
            // Students' source is kept here, and the machine may be shared.
            let mut private = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
            private.recursive(true).create(&folder)?;
            let cache = Cache(dunce::canonicalize(&folder)?);
            // Where the file system has no locks, each bot's footprint still shows what is lost.
            IN_USE.get_or_init(|| cache.lock_file().ok().filter(|file| file.lock_shared().is_ok()));
            if !cache.0.join(TAG).exists() {
                fs::write(cache.0.join(TAG), TAG_TEXT)?;
            }
            cache.folders().iter().try_for_each(fs::create_dir_all)?;
            Ok(cache)
        };
        create().map_err(|error: std::io::Error| {
            Error::host(format!(
                "cannot write the cache in {}: {error}. Set KALAH_CACHE to a folder that you can write.",
                folder.display()
            ))
        })
    }

    /// The cache as it is, without making one.
    fn existing() -> Result<Option<Cache>> {
        let folder = layout::cache_folder()?.join(FOLDER);
        Ok(folder.join(TAG).is_file().then_some(Cache(folder)))
    }

    fn lock_file(&self) -> std::io::Result<File> {
        File::options().create(true).append(true).read(true).open(self.0.join(LOCK))
    }

    /// Its own folders, and nothing else that may lie beside them.
    fn folders(&self) -> [PathBuf; 3] {
        [self.bots(), self.objects(), self.inputs()]
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    fn objects(&self) -> PathBuf {
        self.0.join("objects")
    }

    fn bots(&self) -> PathBuf {
        self.0.join("bots")
    }

    fn inputs(&self) -> PathBuf {
        self.0.join("inputs")
    }
}

/// Saves lines that a bot was sent, for a debugger. Here they cannot litter the bot's own folder.
pub fn keep_input(lines: &str) -> Result<PathBuf> {
    let path = Cache::open()?.inputs().join(format!("{:.8}.txt", Digest::of(&[lines.as_bytes()])));
    atomic::write(&path, lines.as_bytes()).map(|()| path)
}

/// What a folder holds, in order, or nothing if it cannot be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}
