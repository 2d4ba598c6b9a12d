//! One referee per run folder.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;

/// Held while a run folder is written. The system releases it if the process dies.
#[derive(Debug)]
pub struct RunLock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl RunLock {
    pub fn acquire(folder: &Path) -> Result<RunLock> {
        let path = folder.join(layout::LOCK);
        let file =
            File::options().create(true).append(true).read(true).open(&path).writing(&path)?;
        match file.try_lock() {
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
}
