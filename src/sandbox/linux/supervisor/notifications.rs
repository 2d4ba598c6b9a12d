//! Deciding the system calls that a seccomp filter passes to the supervisor. Where neither
//! namespaces nor Landlock can do it, this keeps a program's signals and Unix sockets to itself.
//! It also gives a program its connection to the referee.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use libc::{seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::super::procfs::{self, Pid, Stat};
use super::super::usage::descendant_ids;
use super::checked;
use super::tcp::OwnConnection;
use crate::sandbox::unix::kill;

enum Verdict {
    /// The kernel carries the call out. That is safe only if it has no pointer that we checked.
    Allow,
    /// We have carried it out, with this result.
    Done(i64),
}

/// Answers one call. A caller that has gone meanwhile is no error.
pub fn answer(listener: &OwnedFd, scratch: &Path, connection: Option<&mut OwnConnection>) {
    // SAFETY: the kernel asks for all zeros.
    let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
    if control(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).is_err() {
        return;
    }
    let verdict = match libc::c_long::from(call.data.nr) {
        libc::SYS_socket => socket(listener, &call, connection),
        libc::SYS_connect => address(&call).and_then(|address| match connection {
            Some(own) if address.starts_with(&(libc::AF_INET as u16).to_ne_bytes()) => {
                own.connect(&address).map(|()| Verdict::Done(0))
            }
            _ => connect(listener, &call, &address, scratch),
        }),
        _ => signal(&call),
    };
    let mut response = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
    match verdict {
        Ok(Verdict::Allow) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Ok(Verdict::Done(result)) => response.val = result,
        Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
    }
    let _ = control(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
}

/// Each call that sends a signal has its target as the first argument.
fn signal(call: &seccomp_notif) -> io::Result<Verdict> {
    let (supervisor, caller) = (std::process::id().cast_signed(), call.pid.cast_signed());
    let (target, signal) = (call.data.args[0] as Pid, call.data.args[1] as libc::c_int);
    if target > 0 || libc::c_long::from(call.data.nr) != libc::SYS_kill {
        let parent_of = |&id: &Pid| Stat::of(id, id).map(|stat| stat.parent);
        let parent = parent_of(&target).ok_or(Errno::SRCH)?;
        let is_own = std::iter::successors(Some(parent), parent_of).any(|id| id == supervisor);
        return if is_own { Ok(Verdict::Allow) } else { Err(Errno::PERM.into()) };
    }
    // A group may hold other programs' processes, so each of this program's is signalled singly.
    let group_of = |id| Stat::of(id, id).map(|stat| stat.group);
    let mut members = descendant_ids(supervisor);
    members.retain(|&id| match target {
        -1 => !procfs::threads(id).contains(&caller),
        0 => group_of(id) == group_of(caller),
        _ => group_of(id) == target.checked_neg(),
    });
    members.iter().for_each(|&id| kill(id, signal));
    if members.is_empty() { Err(Errno::SRCH.into()) } else { Ok(Verdict::Done(0)) }
}

fn socket(
    listener: &OwnedFd,
    call: &seccomp_notif,
    connection: Option<&mut OwnConnection>,
) -> io::Result<Verdict> {
    let [_, kind, protocol, ..] = call.data.args.map(|argument| argument as libc::c_int);
    let socket = connection.ok_or(Errno::PERM)?.socket(kind, protocol)?;
    let mut added = seccomp_notif_addfd {
        id: call.id,
        flags: 0,
        srcfd: socket.as_raw_fd().cast_unsigned(),
        newfd: 0,
        newfd_flags: (kind & libc::SOCK_CLOEXEC).cast_unsigned(),
    };
    control(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut added).map(Verdict::Done)
}

/// The address that a call of `connect` names.
fn address(call: &seccomp_notif) -> io::Result<Vec<u8>> {
    let [_, pointer, length, ..] = call.data.args;
    let mut address = vec![0; (length as usize).min(size_of::<libc::sockaddr_un>())];
    File::open(format!("/proc/{}/mem", call.pid))?.read_exact_at(&mut address, pointer)?;
    Ok(address)
}

/// Connects to a socket in the scratch folder, and puts the connection in place of the caller's
/// socket. The caller could change the address after our check, so it must not connect itself.
fn connect(
    listener: &OwnedFd,
    call: &seccomp_notif,
    address: &[u8],
    scratch: &Path,
) -> io::Result<Verdict> {
    let descriptor = call.data.args[0];
    let name = address.get(size_of::<libc::sa_family_t>()..).unwrap_or_default();
    let path = Path::new(OsStr::from_bytes(name.split(|&byte| byte == 0).next().unwrap_or(name)));
    let path = match path.as_os_str().is_empty() {
        true => return Err(Errno::PERM.into()),
        false => Path::new(&format!("/proc/{}/cwd", call.pid)).join(path),
    };
    // Once it is open, no link or rename can lead us to another socket.
    let opened = rustix::fs::open(&path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let pinned = format!("/proc/self/fd/{}", opened.as_raw_fd());
    if !std::fs::read_link(&pinned)?.starts_with(scratch.canonicalize()?) {
        return Err(Errno::PERM.into());
    }
    let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    let socket = rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    rustix::net::connect(&socket, &SocketAddrUnix::new(pinned)?)?;

    let theirs = procfs::descriptor_flags(call.pid.cast_signed(), descriptor).ok_or(Errno::BADF)?;
    rustix::fs::fcntl_setfl(&socket, theirs & OFlags::NONBLOCK)?;
    let mut replacement = seccomp_notif_addfd {
        id: call.id,
        flags: libc::SECCOMP_ADDFD_FLAG_SETFD as u32,
        srcfd: socket.as_raw_fd().cast_unsigned(),
        newfd: descriptor as u32,
        newfd_flags: (theirs & OFlags::CLOEXEC).bits(),
    };
    control(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut replacement).map(|_| Verdict::Done(0))
}

fn control<T>(listener: &OwnedFd, request: libc::Ioctl, argument: &mut T) -> io::Result<i64> {
    // SAFETY: each caller passes the structure that belongs to its request.
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(argument)) })
}
