//! Turns a fresh `kalah` process into a supervisor, and sets up what its programs will inherit.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::mount::MountPropagationFlags;
use rustix::process::Resource;
use rustix::thread::CapabilitiesSecureBits;

use super::super::channel::{self, Config, Mechanisms, Report};
use super::super::procfs::{self, Pid};
use super::super::rlimits;
use super::{checked, failed_to, seccomp};

const NAMESPACES: libc::c_int =
    libc::CLONE_NEWUSER | libc::CLONE_NEWPID | libc::CLONE_NEWNS | libc::CLONE_NEWIPC;

pub struct Resources {
    /// Readable when a child has ended.
    pub child_signals: OwnedFd,
    /// The mount namespace that still shows the host's files, from which each program's is made.
    pub host_mounts: Option<File>,
    /// Sets the last process id of the namespace, where the system has that file.
    pub last_id: Option<File>,
}

/// Returns in a new process, a child of the referee. The calling process ends, or returns an error.
pub fn become_supervisor(socket: &UnixStream, config: &Config) -> io::Result<Resources> {
    for leaked in procfs::own_descriptors().into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: this process has opened none of them.
        unsafe { libc::close(leaked) };
    }
    let child_signals = block_signals()?;
    // Root can raise a hard limit only before it enters a user namespace.
    rlimits::fix();
    fork_sibling(socket, config.mechanisms)?;
    // Its process group keeps the terminal's signals away. A session of its own would also be a
    // scheduling group, which makes every move slower.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    rustix::thread::set_name(c"kalah-sandbox")?;
    std::env::set_current_dir("/")?;
    let host_mounts = config.mechanisms.namespaces.then(open_host_mounts).transpose()?;
    let open_last_id = || File::options().write(true).open("/proc/sys/kernel/ns_last_pid").ok();
    let last_id = config.mechanisms.namespaces.then(open_last_id).flatten();
    if config.mechanisms.enabled {
        restrict(config)?;
    }
    Ok(Resources { child_signals, host_mounts, last_id })
}

fn fork_sibling(socket: &UnixStream, mechanisms: Mechanisms) -> io::Result<()> {
    let (mut ready_reader, mut ready_writer) = io::pipe()?;
    let mut flags = libc::CLONE_PARENT | libc::SIGCHLD;
    flags |= if mechanisms.namespaces { NAMESPACES } else { 0 };
    flags |= if mechanisms.own_network { libc::CLONE_NEWNET } else { 0 };
    // SAFETY: with no new stack this is a fork, and the process has one thread.
    let forked =
        checked(unsafe { libc::syscall(libc::SYS_clone, flags as libc::c_ulong, 0, 0, 0, 0) });
    let step = if mechanisms.namespaces { "create user namespaces" } else { "start a process" };
    let pid = forked.map_err(failed_to(step))? as Pid;
    if pid == 0 {
        drop(ready_writer);
        return ready_reader.read_exact(&mut [0]).map_err(|_| std::process::exit(0));
    }
    channel::send(socket, &Report::Forked(pid), &[])?;
    if mechanisms.namespaces {
        map_users(pid, mechanisms.as_nobody).map_err(failed_to("use user namespaces"))?;
    }
    ready_writer.write_all(&[1])?;
    std::process::exit(0)
}

/// Maps each user and group id to itself. Only root may map ids other than its own.
fn map_users(pid: Pid, all_users: bool) -> io::Result<()> {
    let own = [rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw()];
    if !all_users {
        std::fs::write(format!("/proc/{pid}/setgroups"), "deny")?;
    }
    for (map, own) in ["uid_map", "gid_map"].into_iter().zip(own) {
        let ranges = if all_users { procfs::own_id_ranges(map) } else { vec![(own, 1)] };
        let lines = ranges.iter().map(|(first, count)| format!("{first} {first} {count}\n"));
        std::fs::write(format!("/proc/{pid}/{map}"), lines.collect::<String>())?;
    }
    Ok(())
}

/// Programs start with every signal at its default. The supervisor ends only with its socket.
fn block_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before use, and no handler of ours is needed any more.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&raw mut set);
        libc::sigaddset(&raw mut set, libc::SIGCHLD);
        let flags = libc::SFD_CLOEXEC | libc::SFD_NONBLOCK;
        let descriptor = checked(libc::signalfd(-1, &raw const set, flags))?;
        for signal in 1..libc::SIGSYS {
            libc::sigaddset(&raw mut set, signal);
            libc::signal(signal, libc::SIG_DFL);
        }
        for signal in libc::SIGSYS..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &raw const set, std::ptr::null_mut());
        Ok(OwnedFd::from_raw_fd(descriptor as libc::c_int))
    }
}

fn open_host_mounts() -> io::Result<File> {
    let one_way = MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC;
    rustix::mount::mount_change("/", one_way).map_err(failed_to("mount in a user namespace"))?;
    File::open("/proc/self/ns/mnt")
}

fn restrict(config: &Config) -> io::Result<()> {
    // One byte, unlike none, also stops a core dump that would be piped to a crash reporter.
    rlimits::lower(Resource::Core, 1)?;
    if config.for_builds || !config.mechanisms.namespaces {
        rlimits::lower(Resource::Fsize, config.quota.scratch_bytes)?;
    }
    // If memory runs out all the same, the kernel should take a bot and not the referee.
    let _ = std::fs::write("/proc/self/oom_score_adj", "800");
    if config.mechanisms.as_nobody {
        let _ = rustix::thread::set_thread_groups(&[]);
    }
    // A program keeps a capability as another user, and when it only asks whether it may write.
    if config.mechanisms.as_nobody || config.mechanisms.namespaces {
        rustix::thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)
            .map_err(failed_to("prepare to leave root"))?;
    }
    rustix::thread::set_no_new_privs(true)?;
    if config.mechanisms.seccomp {
        seccomp::install(config).map_err(failed_to("install a seccomp filter"))?;
    }
    Ok(())
}
