//! A mount namespace that holds only what one job may reach, each thing at its usual path.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MountFlags, MoveMountFlags, UnmountFlags, mount,
    mount_bind, mount_bind_recursive, unmount,
};

use super::super::access::{Access, Right, SHARED_MEMORY};
use super::super::channel::Config;
use super::{checked, failed_to, overlay};
use crate::sandbox::OwnFolder;

/// Besides the scratch folder, programs write to these by name. All three share one quota.
const TEMPORARY: [&str; 2] = ["/tmp", SHARED_MEMORY];
const STANDARD_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];
const PLAIN: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

/// The supervisor stays in the namespace until this is dropped, which frees the scratch folder.
pub struct Mounts {
    host_mounts: File,
    pub scratch: PathBuf,
    own_folder: Option<PathBuf>,
    /// A file of a copy can be rewritten in place, which its file system's counters do not show.
    has_copy: bool,
    untouched: Option<Fingerprint>,
    last_inode: Option<u64>,
}

/// The free blocks and files, and the mode and change time of each writable folder.
type Fingerprint = (u64, u64, Vec<(u32, i64, i64)>);

impl Mounts {
    pub fn enter(
        host_mounts: &File,
        access: &Access,
        own: Option<&OwnFolder>,
        config: &Config,
    ) -> io::Result<Mounts> {
        let name = format!("/kalah-scratch-{:08x}", getrandom::u32().unwrap_or_default());
        // All that the program can write lies here, within one quota.
        let store = inside(name.as_ref()).with_extension("store");
        let mut mounts = Mounts {
            host_mounts: host_mounts.try_clone()?,
            scratch: name.into(),
            own_folder: None,
            has_copy: false,
            untouched: None,
            last_inode: None,
        };
        start_empty_root().map_err(failed_to("mount in a user namespace"))?;
        let bytes = config.quota.scratch_bytes;
        mounts.mount_scratch(&store, bytes).map_err(failed_to("mount a scratch folder"))?;
        fs::create_dir("proc")?;
        // The supervisor's counters would tell one game's bot what the last one did.
        mount("proc", "proc", "proc", PLAIN | MountFlags::RDONLY, c"hidepid=ptraceable")
            .map_err(failed_to("mount a private /proc"))?;
        let covers = mount_entries(access, |path| {
            let (own, place) = (own.ok_or(io::ErrorKind::InvalidInput)?, inside(path));
            mounts.own_folder = Some(path.to_owned());
            fs::create_dir_all(place)?;
            if config.mechanisms.overlay && overlay::mount_overlay(own, &store, place).is_ok() {
                return Ok(());
            }
            mounts.has_copy = true;
            let options = size_options(bytes.saturating_add(own.bytes))?;
            rustix::mount::mount_remount(&store, PLAIN | MountFlags::NOATIME, options.as_c_str())?;
            overlay::mount_copy(own, &store, place)
        })?;
        unmount(&store, UnmountFlags::DETACH)?;
        fs::remove_dir(store)?;
        covers.into_iter().try_for_each(|it| set_attributes(it, libc::MOUNT_ATTR_RDONLY, 0))?;
        rustix::process::pivot_root(".", ".")
            .and_then(|()| unmount(".", UnmountFlags::DETACH))
            .map_err(failed_to("change the root folder"))?;
        mounts.untouched = mounts.fingerprint();
        mounts.last_inode = mounts.new_inode();
        Ok(mounts)
    }

    pub fn is_untouched(&mut self) -> bool {
        let expected = self.last_inode.map(|last| last + 1);
        self.last_inode = self.new_inode();
        !self.has_copy
            && self.last_inode == expected
            && self.untouched.is_some()
            && self.untouched == self.fingerprint()
    }

    /// A file without a name leaves no trace but the number that it took.
    fn new_inode(&self) -> Option<u64> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(&self.scratch, flags, Mode::empty()).ok()?;
        Some(rustix::fs::fstat(file).ok()?.st_ino)
    }

    fn writable_folders(&self) -> impl Iterator<Item = &Path> {
        TEMPORARY.iter().map(Path::new).chain([self.scratch.as_path()])
    }

    fn fingerprint(&self) -> Option<Fingerprint> {
        let room = rustix::fs::statvfs(&self.scratch).ok()?;
        let folders = self.writable_folders().chain(self.own_folder.as_deref());
        let folders = folders.filter_map(|folder| folder.metadata().ok());
        let folders = folders.map(|found| (found.mode(), found.ctime(), found.ctime_nsec()));
        Some((room.f_bfree, room.f_ffree, folders.collect()))
    }

    fn mount_scratch(&self, store: &Path, bytes: u64) -> io::Result<()> {
        fs::create_dir(store)?;
        mount(
            "scratch",
            store,
            "tmpfs",
            PLAIN | MountFlags::NOATIME,
            size_options(bytes)?.as_c_str(),
        )?;
        for (number, folder) in self.writable_folders().enumerate() {
            let part = store.join(number.to_string());
            fs::create_dir(&part)?;
            fs::set_permissions(&part, fs::Permissions::from_mode(0o1777))?;
            fs::create_dir_all(inside(folder))?;
            mount_bind(&part, inside(folder))?;
        }
        Ok(())
    }
}

fn size_options(bytes: u64) -> io::Result<CString> {
    Ok(CString::new(format!("size={bytes},nr_inodes={}", (bytes / 4096).max(256)))?)
}

impl Drop for Mounts {
    fn drop(&mut self) {
        // The next namespace would be made from this one, so the supervisor must end.
        if rustix::thread::move_into_link_name_space(self.host_mounts.as_fd(), None).is_err() {
            std::process::exit(1);
        }
    }
}

/// Afterwards absolute paths still lead to the host's files, and relative ones into the new root.
fn start_empty_root() -> io::Result<()> {
    // SAFETY: only the mounts are unshared, and the process has one thread.
    checked(unsafe { libc::unshare(libc::CLONE_NEWNS) })?;
    let tmpfs = rustix::mount::fsopen("tmpfs", FsOpenFlags::FSOPEN_CLOEXEC)?;
    rustix::mount::fsconfig_set_string(&tmpfs, "mode", "755")?;
    rustix::mount::fsconfig_create(&tmpfs)?;
    let root =
        rustix::mount::fsmount(&tmpfs, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::empty())?;
    rustix::mount::move_mount(&root, "", CWD, "/", MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?;
    Ok(rustix::process::fchdir(&root)?)
}

fn inside(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

/// Returns the empty folders that it has laid over hidden ones, which are still writable.
fn mount_entries(
    access: &Access,
    mut mount_own: impl FnMut(&Path) -> io::Result<()>,
) -> io::Result<Vec<&Path>> {
    let mut entries: BTreeMap<_, _> = access.entries().collect();
    // The folders that lead to something below /tmp must not be writable like /tmp itself.
    let needed = access.entries().map(|(path, _)| path).chain(access.links().map(|(link, _)| link));
    let is_temporary = |path: &Path| TEMPORARY.iter().any(|it| path == Path::new(it));
    for path in needed {
        let top = path.ancestors().skip(1).find(|above| above.parent().is_some_and(is_temporary));
        if let Some(top) = top
            && !top.ancestors().any(|above| entries.contains_key(above))
        {
            entries.insert(top, Right::Hidden);
        }
    }
    let mut covers = vec![Path::new(".")];
    for (&path, &right) in &entries {
        let placed = match right {
            Right::Hidden if path.is_dir() => {
                covers.push(inside(path));
                cover(inside(path))
            }
            Right::Hidden if path.exists() => Ok(mount_bind("/dev/null", inside(path))?),
            Right::Hidden => Ok(()),
            Right::Own => mount_own(path),
            _ => bind(path, right),
        };
        placed.map_err(failed_to(format_args!("put {} in the sandbox", path.display())))?;
    }
    let standard = STANDARD_LINKS.iter().map(|(link, target)| (Path::new(link), Path::new(target)));
    for (link, target) in access.links().chain(standard) {
        // Inside a folder of the host's, the link is there already.
        let _ = inside(link).parent().map(fs::create_dir_all);
        let _ = symlink(target, inside(link));
    }
    Ok(covers)
}

fn cover(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    Ok(mount("hidden", folder, "tmpfs", PLAIN, c"mode=755")?)
}

fn bind(source: &Path, right: Right) -> io::Result<()> {
    let place = inside(source);
    if source.is_dir() {
        fs::create_dir_all(place)?;
    } else if !place.exists() {
        place.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(place)?;
    }
    mount_bind_recursive(source, place)?;
    let attributes = match right {
        Right::Write => libc::MOUNT_ATTR_NODEV,
        Right::Device => libc::MOUNT_ATTR_RDONLY,
        Right::Read | Right::Own | Right::Hidden => {
            libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NODEV
        }
    };
    set_attributes(place, attributes, libc::AT_RECURSIVE)
}

fn set_attributes(place: &Path, attributes: u64, flags: libc::c_int) -> io::Result<()> {
    let place = CString::new(place.as_os_str().as_bytes())?;
    let change = libc::mount_attr {
        attr_set: attributes | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        // A disk that is mounted later must not appear here, writable.
        propagation: libc::MS_PRIVATE as _,
        userns_fd: 0,
    };
    let (path, size) = (place.as_ptr(), size_of_val(&change));
    // SAFETY: the path and the attributes outlive the call.
    checked(unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path, flags, &raw const change, size)
    })
    .map(drop)
}
