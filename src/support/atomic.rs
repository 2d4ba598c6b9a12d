//! Replacing a file so that a reader, or a crash, finds the old one or the new one, whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::support::error::{IoContext, Result};

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes).writing(path))
}

/// Replaces `path` with whatever `fill` writes. If `fill` fails, the old file stays.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix(".kalah-");
    // The default of 0600 would hide results from the rest of the teaching staff.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = BufWriter::with_capacity(1 << 16, builder.tempfile_in(folder).writing(path)?);
    fill(&mut draft)?;
    let draft = draft.into_inner().map_err(io::IntoInnerError::into_error).writing(path)?;
    draft.as_file().sync_all().writing(path)?;
    draft.persist(path).map_err(|failure| failure.error).writing(path)?;
    sync_folder(folder);
    Ok(())
}

/// Makes a new name in this folder durable, where the system can. Windows cannot open a folder.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
