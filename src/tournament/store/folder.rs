//! Taking a folder for a run, so that only one referee writes in it.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;
use crate::support::text::shell_word;

/// Held while a run folder is written. The system releases it if the process dies.
#[derive(Debug)]
pub struct RunLock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl RunLock {
    pub fn acquire(folder: &Path) -> Result<RunLock> {
        RunLock::acquire_for(folder, None)
    }

    /// A folder that `forget` has left half done is given only to a `forget` with the same id.
    pub fn acquire_for(folder: &Path, forgetting: Option<&str>) -> Result<RunLock> {
        let lock = RunLock::take(folder)?;
        match fs::read_to_string(folder.join(layout::FORGETTING)) {
            Ok(id) if Some(&*id) != forgetting => Err(Error::input(format!(
                "`kalah forget {}` was interrupted in {}; repeat that command first",
                shell_word(&id),
                folder.display()
            ))),
            _ => Ok(lock),
        }
    }

    fn take(folder: &Path) -> Result<RunLock> {
        let path = folder.join(layout::LOCK);
        let file =
            File::options().create(true).append(true).read(true).open(&path).writing(&path)?;
        // `is_held` takes the lock for an instant, as `kalah serve` does every second.
        let attempt = file.try_lock().or_else(|_| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            file.try_lock()
        });
        match attempt {
            Err(TryLockError::WouldBlock) => Err(Error::input(format!(
                "another kalah is using {}. Wait for it to finish, or choose another folder with --out.",
                folder.display()
            ))),
            Err(TryLockError::Error(error)) => {
                log::warn!(
                    "{} cannot be locked ({error}); start only one kalah in it at a time",
                    folder.display()
                );
                Ok(RunLock(file))
            }
            Ok(()) => Ok(RunLock(file)),
        }
    }

    pub fn is_held(folder: &Path) -> bool {
        File::open(folder.join(layout::LOCK))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Creates this folder, or else the first of `folder-2`, `folder-3` and so on that is free.
pub fn create_new(folder: &Path) -> Result<PathBuf> {
    create_numbered(|number| {
        let mut name = folder.as_os_str().to_owned();
        name.extend((number > 1).then(|| OsString::from(format!("-{number}"))));
        name.into()
    })
}

/// Making a folder is atomic, on a network file system too, so the first free number is ours alone.
pub fn create_numbered(named: impl Fn(u32) -> PathBuf) -> Result<PathBuf> {
    named(1).parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).writing(parent))?;
    let mut number = 1;
    loop {
        let folder = named(number);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return created.writing(&folder).map(|()| folder),
        }
    }
}

/// Creates and locks the folder, unless it holds files of ours that belong to no run.
pub fn claim(folder: &Path) -> Result<RunLock> {
    let ours = [layout::GAMES, "standings.csv", "games.csv", "crosstable.csv", "report.html"];
    if folder.is_file() {
        return Err(Error::input(format!("{} is a file; --out names a folder", folder.display())));
    }
    if !folder.join(layout::MANIFEST).exists()
        && let Some(file) = ours.iter().find(|file| folder.join(file).exists())
    {
        return Err(Error::input(format!(
            "{} holds a {file} but no {}, so it is not a run that can be resumed. Choose another folder with --out.",
            folder.display(),
            layout::MANIFEST
        )));
    }
    fs::create_dir_all(folder).writing(folder)?;
    RunLock::acquire(folder)
}

/// The way from the run folder to another, so that the two can be moved together.
pub fn path_from(run_folder: &Path, other: &Path) -> Result<String> {
    let (from, to) = (
        dunce::canonicalize(run_folder).reading(run_folder)?,
        dunce::canonicalize(other).reading(other)?,
    );
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return Ok(to.to_string_lossy().into_owned());
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let steps: Vec<_> = up
        .chain(to.components().skip(shared))
        .map(|step| step.as_os_str().to_string_lossy())
        .collect();
    Ok(if steps.is_empty() { ".".into() } else { steps.join("/") })
}
