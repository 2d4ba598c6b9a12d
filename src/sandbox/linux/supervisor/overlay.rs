//! Mounting a program's own folder so that its changes go to its scratch space.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::mount::{MountFlags, mount, mount_bind};
use rustix::process::{getegid, geteuid};

use crate::sandbox::OwnFolder;

/// Shows the folder at `place`, and keeps all changes in `store`. Nothing is copied beforehand.
pub fn mount_overlay(own: &OwnFolder, store: &Path, place: &Path) -> io::Result<()> {
    let lower = File::open(own.root())?;
    let found = lower.metadata()?;
    // The kernel copies no file whose owner or group is unknown in our user namespace.
    let owner = (found.uid(), found.gid());
    if !geteuid().is_root() && owner != (geteuid().as_raw(), getegid().as_raw()) {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let (upper, work) = (store.join("upper"), store.join("work"));
    fs::create_dir(&upper).and(fs::create_dir(&work))?;
    // A descriptor spares us the quoting of commas and colons.
    let (lower, upper, work) = (lower.as_raw_fd(), upper.display(), work.display());
    // Without `xino`, a folder is numbered when it is first looked at, which the next game can see.
    let options =
        format!("lowerdir=/proc/self/fd/{lower},upperdir={upper},workdir={work},userxattr,xino=on");
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOATIME;
    Ok(mount("own", place, "overlay", flags, CString::new(options)?.as_c_str())?)
}

/// For where there is no overlay. The read-only files are left empty, to be mounted over.
pub fn mount_copy(own: &OwnFolder, store: &Path, place: &Path) -> io::Result<()> {
    let copy = store.join("copy");
    fs::create_dir(&copy)?;
    own.copy_into(&copy, u64::MAX, |_, place| File::create_new(place).map(drop))?;
    Ok(mount_bind(&copy, place)?)
}
