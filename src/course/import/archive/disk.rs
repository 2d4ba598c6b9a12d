//! Files on disk, listed as if they were an archive.

use std::io;
use std::path::{Path, PathBuf};

use super::{Archive, Entry, Failure, Kind, Store};
use crate::course::import::limits::UnpackLimits;
use crate::course::import::paths::{SafePath, decode_name, junk_in};

impl Archive {
    /// One file, as the only entry.
    pub fn single(path: &Path) -> io::Result<Archive> {
        let mut archive = Archive { entries: Vec::new(), store: Store::Files(Vec::new()) };
        let name = Path::new(path.file_name().unwrap_or_default());
        archive.add_from_disk(name, path.canonicalize()?).map(|()| archive)
    }

    /// A folder's contents, without what is inside junk or inside `left_out`. No link is followed.
    pub fn folder(root: &Path, left_out: &Path, limits: UnpackLimits) -> Result<Archive, Failure> {
        let unreadable =
            |error: &dyn std::fmt::Display| Failure::Refused(format!("cannot be read ({error})"));
        let mut archive = Archive { entries: Vec::new(), store: Store::Files(Vec::new()) };
        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            let listing = match root.join(&folder).read_dir() {
                Ok(listing) => listing,
                Err(error) if folder.as_os_str().is_empty() => return Err(unreadable(&error)),
                Err(error) => {
                    log::warn!("cannot read {}: {error}", root.join(folder).display());
                    continue;
                }
            };
            for found in listing {
                let found = found.map_err(|error| unreadable(&error))?;
                let relative = folder.join(found.file_name());
                if found.path() == left_out {
                    continue;
                }
                archive
                    .add_from_disk(&relative, found.path())
                    .map_err(|error| unreadable(&error))?;
                if archive.entries.len() > limits.entries {
                    return Err(Failure::Refused(limits.too_many()));
                }
                let is_folder = found.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && junk_in(&found.file_name().to_string_lossy()).is_none() {
                    pending.push(relative);
                }
            }
        }
        archive.entries.sort_by(|a, b| a.path.text.cmp(&b.path.text));
        Ok(archive)
    }

    fn add_from_disk(&mut self, relative: &Path, path: PathBuf) -> io::Result<()> {
        let metadata = path.symlink_metadata()?;
        let kind = match metadata.file_type() {
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_file() => Kind::File,
            kind if kind.is_symlink() => Kind::Link,
            _ => return Ok(()),
        };
        #[cfg(unix)]
        let executable = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0;
        #[cfg(not(unix))]
        let executable = false;
        if let Store::Files(paths) = &mut self.store {
            self.entries.push(Entry {
                path: SafePath::new(&decode_name(relative.as_os_str().as_encoded_bytes())),
                kind,
                size: if kind == Kind::File { metadata.len() } else { 0 },
                executable,
                place: paths.len() as u64,
            });
            paths.push(path);
        }
        Ok(())
    }
}
