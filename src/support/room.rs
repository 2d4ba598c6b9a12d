//! Finding out whether a disk is full by writing to it, which also meets any quota.

use std::io::ErrorKind::{QuotaExceeded, StorageFull};
use std::io::{self, Read};
use std::path::Path;

use super::error::{IoContext, Result};

/// A disk with less room than this is full.
pub const LEAST: u64 = 1 << 20;
/// A program that ran out of room may have deleted this much as it failed.
pub const AMPLE: u64 = 32 << 20;

/// An error only if there is no room. A folder may be closed to us for other reasons.
pub fn check(folder: &Path, bytes: u64) -> Result<()> {
    let fill = |mut probe| io::copy(&mut io::repeat(1).take(bytes), &mut probe);
    match tempfile::tempfile_in(folder).and_then(fill) {
        Err(error) if matches!(error.kind(), StorageFull | QuotaExceeded) => {
            Err(error).writing(folder)
        }
        _ => Ok(()),
    }
}

pub fn speaks_of_full_disk(output: &str) -> bool {
    let output = output.to_lowercase();
    ["no space left", "quota exceeded", "not enough space"].iter().any(|it| output.contains(it))
}
