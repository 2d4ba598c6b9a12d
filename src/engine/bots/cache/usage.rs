//! How much room the user's cache takes, and freeing it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Cache, entries};
use crate::engine::{endgame_cache, solved_cache};
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;

#[derive(Serialize)]
pub struct Usage {
    #[serde(serialize_with = "crate::support::text::serialize_path")]
    pub folder: PathBuf,
    pub builds: usize,
    /// A file that many builds share is counted once.
    pub build_bytes: u64,
    pub tables: usize,
    pub table_bytes: u64,
    /// The values of the positions that reviews have solved.
    pub solved_bytes: u64,
}

impl Usage {
    pub fn measure() -> Result<Usage> {
        let folder = layout::cache_folder()?;
        let (cache, tables) = (Cache::existing()?, solver_files(endgame_cache::FILE_PREFIX)?);
        let bytes_of = |cache: &Cache| bytes_in(&cache.folders());
        Ok(Usage {
            builds: cache.as_ref().map_or(0, Cache::count),
            build_bytes: cache.as_ref().map_or(0, bytes_of),
            tables: tables.len(),
            table_bytes: bytes_in(&tables),
            solved_bytes: bytes_in(&solver_files(solved_cache::FILE_PREFIX)?),
            folder,
        })
    }
}

/// Removes our own files alone, since `KALAH_CACHE` may name a folder that holds others.
pub fn clear() -> Result<()> {
    clear_builds()?;
    let files =
        [solver_files(endgame_cache::FILE_PREFIX)?, solver_files(solved_cache::FILE_PREFIX)?];
    files.iter().flatten().try_for_each(|file| fs::remove_file(file).writing(file))
}

/// Removes all that the cache has of any bot.
pub fn clear_builds() -> Result<()> {
    let cache = Cache::existing()?;
    let lock = cache.as_ref().and_then(|cache| cache.lock_file().ok());
    if let Some(Err(fs::TryLockError::WouldBlock)) = lock.as_ref().map(fs::File::try_lock) {
        return Err(Error::input(
            "another kalah is playing bots from the cache, so nothing was deleted. Try again when it has finished.",
        ));
    }
    for folder in cache.iter().flat_map(Cache::folders).filter(|it| it.exists()) {
        remove(&folder).writing(&folder)?;
    }
    Ok(())
}

fn solver_files(prefix: &str) -> Result<Vec<PathBuf>> {
    let mut files = entries(&endgame_cache::folder()?);
    files.retain(|it| it.file_name().unwrap_or_default().to_string_lossy().starts_with(prefix));
    Ok(files)
}

fn bytes_in(paths: &[PathBuf]) -> u64 {
    let mut seen = HashSet::new();
    let entries = paths.iter().flat_map(walkdir::WalkDir::new).flatten();
    let files = entries
        .filter_map(|entry| entry.path().symlink_metadata().ok())
        .filter(fs::Metadata::is_file);
    files.filter(|metadata| seen.insert(identity(metadata))).map(|metadata| metadata.len()).sum()
}

/// Equal for two names of one file.
#[cfg(unix)]
fn identity(metadata: &fs::Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(windows)]
fn identity(metadata: &fs::Metadata) -> (u64, u64) {
    (std::os::windows::fs::MetadataExt::creation_time(metadata), metadata.len())
}

/// Removes a folder, even if a build has made parts of it read-only.
fn remove(folder: &Path) -> std::io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        #[cfg(unix)]
        for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
            if entry.file_type().is_dir() {
                let _ = fs::set_permissions(
                    entry.path(),
                    std::os::unix::fs::PermissionsExt::from_mode(0o700),
                );
            }
        }
        fs::remove_dir_all(folder)
    })
}
