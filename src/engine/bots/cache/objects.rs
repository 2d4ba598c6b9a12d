//! Each distinct file, stored once under its hash and linked into every copy that holds it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Cache, entries};
use crate::engine::bots::content::{File, Sha};
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};

/// A file of at least this size is shared with the cache, where a smaller one is copied.
pub const LARGE: u64 = 256 << 10;
const DRAFT: &str = ".draft-";
const COMPILED_STAMP: Duration = Duration::from_secs(900_000_000);
const SOURCE_STAMP: Duration = Duration::from_secs(1_000_000_000);

/// The time of last change that every stored file is given; a write would replace it. Compiled
/// files get an earlier one, so that `make` finds a stale product older than its source.
pub fn stamp(file: &File) -> SystemTime {
    SystemTime::UNIX_EPOCH + if file.format().is_compiled() { COMPILED_STAMP } else { SOURCE_STAMP }
}

/// Whether a stored or copied file is still as we left it.
pub fn is_untouched(path: &Path, file: &File) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| {
        metadata.is_file()
            && metadata.len() == file.size
            && metadata.modified().ok() == Some(stamp(file))
    }) && fs::File::open(path).is_ok()
}

impl Cache {
    /// The stored copy of a file, made now if there is none.
    pub fn store(&self, file: &File, sha: &Sha) -> Result<PathBuf> {
        let name: String = sha.iter().map(|byte| format!("{byte:02x}")).collect();
        let folder = self.objects();
        let object = folder.join(name);
        if is_untouched(&object, file) {
            return Ok(object);
        }
        if file.size >= LARGE {
            remove_abandoned_drafts(&folder);
        }
        let mut draft =
            tempfile::Builder::new().prefix(DRAFT).tempfile_in(&folder).writing(&folder)?;
        if file.copy_to(&mut draft, &object)? != *sha {
            return Err(Error::input(format!(
                "{} changed while it was being read; run the command again",
                file.name
            )));
        }
        draft.as_file().set_modified(stamp(file)).writing(&object)?;
        #[cfg(unix)]
        set_mode(draft.as_file(), 0o555).writing(&object)?;
        // If another process was quicker, its copy stays, since builds may already link to it.
        if !is_untouched(&object, file) {
            // Windows replaces no read-only file.
            if cfg!(windows) {
                let _ = fs::remove_file(&object);
            }
            match atomic::persist(draft, &object) {
                Ok(stored) => set_mode(&stored, 0o555).writing(&object)?,
                Err(_) if is_untouched(&object, file) => {}
                Err(error) => return Err(error).writing(&object),
            }
        }
        Ok(object)
    }
}

/// A referee that was killed may have left half of a large file.
fn remove_abandoned_drafts(folder: &Path) {
    let is_draft =
        |it: &&PathBuf| it.file_name().unwrap_or_default().to_string_lossy().starts_with(DRAFT);
    for draft in entries(folder).iter().filter(is_draft) {
        let written = draft.metadata().and_then(|metadata| metadata.modified()).ok();
        // A finished draft has its stamp for a moment, so that time says nothing of its age.
        let written = written.filter(|&it| it > SystemTime::UNIX_EPOCH + SOURCE_STAMP);
        if written.and_then(|it| it.elapsed().ok()) > Some(Duration::from_secs(24 * 3600)) {
            let _ = fs::remove_file(draft);
        }
    }
}

/// Gives a stored file a second name, or copies it where the file system cannot.
pub fn link(object: &Path, place: &Path) -> std::io::Result<()> {
    fs::hard_link(object, place).or_else(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => Err(error),
        _ => reflink_copy::reflink_or_copy(object, place).map(drop),
    })
}

/// A copy that can be changed without harm to the stored file.
pub fn copy(object: &Path, place: &Path, mode: u32) -> std::io::Result<fs::File> {
    let mut copy = fs::File::create_new(place)?;
    std::io::copy(&mut fs::File::open(object)?, &mut copy)?;
    set_mode(&copy, mode)?;
    Ok(copy)
}

/// Every file may be run, so that a bot behaves alike with and without its run bits.
#[cfg(unix)]
fn set_mode(file: &fs::File, mode: u32) -> std::io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(windows)]
fn set_mode(file: &fs::File, mode: u32) -> std::io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}
