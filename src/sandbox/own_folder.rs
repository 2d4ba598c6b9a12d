//! A bot's own folder, of which each of its processes gets a private copy that is thrown away.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, FileTimes, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::scratch::BLOCK;

/// The smallest files can be changed, up to this much in all. The others are never copied.
const WRITABLE_BYTES: u64 = 32 << 20;
/// A link to a file of this size would save next to nothing.
const ALWAYS_WRITABLE: u64 = 64 << 10;
/// A file system leaves a file's time of last reading alone while that is in the future.
const UNREAD_FOR: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnFolder {
    root: OsString,
    /// The large files, from the root.
    read_only: BTreeSet<OsString>,
    /// The room that a fresh copy takes, which is not counted against the scratch size.
    pub(super) bytes: u64,
}

impl OwnFolder {
    pub fn at(root: &Path) -> OwnFolder {
        let mut own = OwnFolder { root: root.into(), read_only: BTreeSet::new(), bytes: 0 };
        let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter().flatten();
        let mut entries = Vec::from_iter(
            entries.filter_map(|it| Some((it.path().symlink_metadata().ok()?, it.into_path()))),
        );
        entries.sort_by_key(|(found, _)| found.len());
        let mut total = 0;
        for (found, path) in entries {
            total += if found.is_file() { found.len() } else { 0 };
            let is_large =
                found.is_file() && total > WRITABLE_BYTES && found.len() > ALWAYS_WRITABLE;
            // A hard link looks as large as its file.
            own.bytes += if is_large && cfg!(unix) { BLOCK } else { found.len().max(BLOCK) };
            if is_large {
                own.read_only.extend(path.strip_prefix(root).map(Into::into));
            }
        }
        own
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.root)
    }

    /// Takes the right to write from the files that are never copied, since a link would pass it on.
    pub fn protect_large_files(&self) {
        for file in self.read_only() {
            // If we may not change the file, then neither may the bot.
            let _ = file.metadata().and_then(|found| {
                let mut permissions = found.permissions();
                permissions.set_readonly(true);
                fs::set_permissions(&file, permissions)
            });
        }
    }

    pub(super) fn read_only(&self) -> impl Iterator<Item = PathBuf> {
        self.read_only.iter().map(|name| self.root().join(name))
    }

    /// Fills an empty folder. A file that is read-only, or larger than `largest`, is not copied but
    /// given to `share`, with its place in the copy.
    pub(super) fn copy_into(
        &self,
        copy: &Path,
        largest: u64,
        share: impl Fn(&Path, &Path) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut folders = vec![copy.to_owned()];
        let cannot_run = programs_barred_in(copy);
        for entry in WalkDir::new(self.root()).min_depth(1) {
            let entry = entry?;
            let (source, found) = (entry.path(), entry.path().symlink_metadata()?);
            let name = source.strip_prefix(self.root()).map_err(io::Error::other)?;
            let place = copy.join(name);
            let is_large = self.read_only.contains(name.as_os_str()) || found.len() > largest;
            match found.file_type() {
                kind if kind.is_dir() => fs::create_dir(folders.push_mut(place))?,
                kind if kind.is_symlink() => copy_link(source, &place)?,
                // A build may have left a pipe or a socket.
                kind if !kind.is_file() => {}
                _ if is_large || cannot_run(source) => share(source, &place)?,
                _ => copy_file(source, &place, &found)?,
            }
        }
        // Any change to a folder then shows in its date, however coarse the clock is.
        let date = |folder| File::open(folder)?.set_times(dated(SystemTime::UNIX_EPOCH));
        folders.iter().filter(|_| cfg!(target_os = "linux")).try_for_each(date)
    }
}

fn dated(modified: SystemTime) -> FileTimes {
    FileTimes::new().set_modified(modified).set_accessed(SystemTime::now() + UNREAD_FOR)
}

fn copy_file(source: &Path, place: &Path, found: &Metadata) -> io::Result<()> {
    fs::copy(source, place)?;
    fs::set_permissions(place, writable(found.permissions()))?;
    File::options().write(true).open(place)?.set_times(dated(found.modified()?))
}

#[cfg(unix)]
fn writable(permissions: fs::Permissions) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    fs::Permissions::from_mode(permissions.mode() & 0o777 | 0o200)
}

#[cfg(windows)]
#[allow(clippy::permissions_set_readonly_false, reason = "on Windows it is only a flag")]
fn writable(mut permissions: fs::Permissions) -> fs::Permissions {
    permissions.set_readonly(false);
    permissions
}

/// Unlike a hard link, it leaves the file under the rules of the folder that it really lies in.
#[cfg(unix)]
pub fn link(source: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(source, place)
}

/// A symbolic link takes a privilege here, so it serves only between two disks.
#[cfg(windows)]
pub fn link(source: &Path, place: &Path) -> io::Result<()> {
    fs::hard_link(source, place).or_else(|_| std::os::windows::fs::symlink_file(source, place))
}

#[cfg(unix)]
fn copy_link(source: &Path, place: &Path) -> io::Result<()> {
    link(&source.read_link()?, place)
}

#[cfg(windows)]
fn copy_link(source: &Path, place: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let target = source.read_link()?;
    if source.is_dir() { symlink_dir(target, place) } else { symlink_file(target, place) }
}

/// Tells the programs and libraries that would not run from this folder, as under `noexec`.
#[cfg(target_os = "linux")]
fn programs_barred_in(folder: &Path) -> impl Fn(&Path) -> bool {
    use rustix::fs::{StatVfsMountFlags, statvfs};
    let is_barred = statvfs(folder).is_ok_and(|it| it.f_flag.contains(StatVfsMountFlags::NOEXEC));
    let start = |file: &Path| crate::support::text::read_start(file, 4).unwrap_or_default();
    move |file| is_barred && matches!(start(file)[..], [0x7f, b'E', b'L', b'F'] | [b'#', b'!', ..])
}

#[cfg(not(target_os = "linux"))]
fn programs_barred_in(_: &Path) -> impl Fn(&Path) -> bool {
    |_| false
}
