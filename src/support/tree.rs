//! Copying a folder.

use std::fs;
use std::path::Path;

use crate::support::error::{IoContext, Result};

/// Copies a file, or a folder with all that is in it. Links are left out.
pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    let kind = from.symlink_metadata().reading(from)?.file_type();
    if kind.is_dir() {
        fs::create_dir_all(to).writing(to)?;
        for entry in from.read_dir().reading(from)? {
            let name = entry.reading(from)?.file_name();
            copy_tree(&from.join(&name), &to.join(&name))?;
        }
    } else if kind.is_file() {
        reflink_copy::reflink_or_copy(from, to).writing(to)?;
    }
    Ok(())
}
