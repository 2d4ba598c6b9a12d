//! Replacing a file so that a reader, or a crash, finds the old one or the new one, whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use crate::support::error::{IoContext, Result};

/// The pauses between tries at a rename double from 10 ms, and come to about 10 s in all.
const RETRIES: u32 = if cfg!(windows) { 10 } else { 0 };

const DRAFT_PREFIX: &str = ".kalah-";
const DRAFT_LETTERS: usize = 6;

/// Whether this is the unfinished file of a write that was killed, or is still under way.
pub fn is_draft(path: &Path) -> bool {
    let letters = path.file_name().and_then(|name| name.to_str()?.strip_prefix(DRAFT_PREFIX));
    letters.is_some_and(|it| it.len() == DRAFT_LETTERS && !it.contains('.')) && path.is_file()
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes).writing(path))
}

/// Replaces `path` with whatever `fill` writes. If `fill` fails, the old file stays.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    // The default of 0600 would hide results from the rest of the teaching staff.
    replace(path, 0o666, true, fill)
}

/// For a file in the cache that is checked whenever it is read, so a crash may as well damage it.
pub fn write_unsynced(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, 0o666, false, |file| file.write_all(bytes).writing(path))
}

/// For secrets, which only their owner may read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, 0o600, true, |file| file.write_all(bytes).writing(path))
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn replace(
    path: &Path,
    mode: u32,
    sync: bool,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX).rand_bytes(DRAFT_LETTERS);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let mut draft = BufWriter::with_capacity(1 << 16, builder.tempfile_in(folder).writing(path)?);
    fill(&mut draft)?;
    let draft = draft.into_inner().map_err(io::IntoInnerError::into_error).writing(path)?;
    if sync {
        draft.as_file().sync_all().writing(path)?;
    }
    persist(draft, path).writing(path)?;
    if sync {
        sync_folder(folder);
    }
    Ok(())
}

/// Gives a finished temporary file its name.
pub fn persist(draft: tempfile::NamedTempFile, path: &Path) -> io::Result<File> {
    let mut draft = Some(draft);
    while_held(RETRIES, || {
        draft.take().ok_or(io::ErrorKind::NotFound)?.persist(path).map_err(|failure| {
            draft = Some(failure.file);
            failure.error
        })
    })
}

/// Use it in place of `fs::rename`.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    while_held(RETRIES, || std::fs::rename(from, to))
}

/// On Windows a virus scanner opens each fresh file, which cannot be renamed until it has done.
fn while_held<T>(retries: u32, mut rename: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const SHARING_VIOLATION: i32 = 32;
    let is_held = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    for retry in 0..retries {
        match rename() {
            Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(10 << retry)),
            outcome => return outcome,
        }
    }
    rename()
}

/// Makes a new name in this folder durable, where the system can. Windows cannot open a folder.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

#[cfg(test)]
mod tests {
    use io::ErrorKind::{NotFound, PermissionDenied};

    use super::*;

    /// Whether a rename that first fails so many times comes off, and how often it is tried.
    fn outcome(kind: io::ErrorKind, failures: u32) -> (bool, u32) {
        let mut tries = 0;
        let renamed = while_held(3, || {
            tries += 1;
            if tries > failures { Ok(()) } else { Err(kind.into()) }
        });
        (renamed.is_ok(), tries)
    }

    #[test]
    fn only_a_rename_that_is_denied_is_tried_again_and_not_for_ever() {
        assert_eq!(outcome(PermissionDenied, 3), (true, 4));
        assert_eq!(outcome(PermissionDenied, 9), (false, 4));
        assert_eq!(outcome(NotFound, 1), (false, 1));
    }
}
