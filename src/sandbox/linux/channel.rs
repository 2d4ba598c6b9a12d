//! The messages between the referee and a supervisor, on a socket that also carries descriptors.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::access::Access;
use super::procfs::Pid;
use crate::sandbox::program::Invocation;
use crate::sandbox::settings::Quota;

/// The argument that makes `kalah` a supervisor. It keeps its first name, because a run that
/// outlasts an upgrade starts the new binary with it.
pub const SUPERVISOR_ARGUMENT: &str = "__warden";
/// The user and the group that a program started by root runs as.
pub const NOBODY: u32 = 65_534;
/// From this version on, Landlock confines signals and abstract sockets.
const LANDLOCK_WITH_SCOPES: i32 = 6;
const LANDLOCK_WITH_UNIX_SOCKETS: i32 = 9;

/// The isolation mechanisms in use.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Mechanisms {
    /// False under `--sandbox off`.
    pub enabled: bool,
    pub namespaces: bool,
    /// Whether the namespaces include one for the network.
    pub own_network: bool,
    /// The version of Landlock, or 0.
    pub landlock: i32,
    pub seccomp: bool,
    /// Root is exempt from the process limit, so its programs run as [`NOBODY`].
    pub as_nobody: bool,
    pub ptrace: bool,
    /// Whether a seccomp filter can pass calls to the supervisor.
    pub notifications: bool,
    /// Whether to try an overlay for a program's own folder, where there are namespaces.
    pub overlay: bool,
}

impl Mechanisms {
    /// Whether the kernel itself keeps a program's signals from other programs.
    pub fn confines_signals(self) -> bool {
        self.namespaces || self.landlock >= LANDLOCK_WITH_SCOPES
    }

    /// Whether the kernel itself keeps a program from other programs' Unix sockets.
    pub fn confines_unix_sockets(self) -> bool {
        self.namespaces && (self.own_network || self.landlock >= LANDLOCK_WITH_SCOPES)
            || self.landlock >= LANDLOCK_WITH_UNIX_SOCKETS
    }
}

/// The first message to a supervisor, which holds for its whole life.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    pub mechanisms: Mechanisms,
    pub quota: Quota,
    pub for_builds: bool,
    /// The port at which its programs are given their connection to the referee, if they have one.
    pub port: Option<u16>,
    pub temp_folder: OsString,
}

impl Config {
    pub fn with_connection(&self, port: u16) -> Config {
        let mechanisms = Mechanisms { notifications: true, ..self.mechanisms };
        Config { mechanisms, port: Some(port), ..self.clone() }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub invocation: Invocation,
    pub access: Access,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Comes with the three pipes, and any connection. `None` repeats the last job.
    Start(Option<Job>),
    /// Sets up an empty sandbox and starts a process in it, to learn whether that works here.
    Probe,
    /// Neither of these gets an answer.
    Pause,
    Resume,
    /// Gets no answer but the main process's end.
    Kill,
    /// Kills everything and empties the scratch folder.
    Clear,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    /// The supervisor's own process id.
    Forked(Pid),
    /// With the CPU time of all earlier programs, and the scratch folder if it is a new one on the
    /// host.
    Started {
        reaped_cpu: Duration,
        scratch: Option<OsString>,
    },
    /// The one report that comes unasked.
    Exited(Exit),
    Done,
    /// The supervisor's last message. An exhausted host may do better another time.
    Failed {
        why: String,
        exhausted: bool,
    },
}

/// The end of a program's main process.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Exit {
    pub wait_status: i32,
    /// It was the last process, and the supervisor has cleared up unasked.
    pub cleared: bool,
}

/// Shorter messages are padded to this, so that one call reads all of one and none of the next.
const MIN_FRAME: usize = 160;
const HEADER: usize = size_of::<u32>();

type Control = [MaybeUninit<u8>; rustix::cmsg_space!(ScmRights(4))];

pub fn send(
    mut socket: &UnixStream,
    message: &impl Serialize,
    descriptors: &[BorrowedFd<'_>],
) -> io::Result<()> {
    let mut frame = Vec::with_capacity(MIN_FRAME);
    frame.resize(HEADER, 0);
    serde_json::to_writer(&mut frame, message)?;
    let length = u32::try_from(frame.len()).map_err(io::Error::other)?;
    frame[..HEADER].copy_from_slice(&length.to_ne_bytes());
    frame.resize(frame.len().max(MIN_FRAME), 0);
    let mut space: Control = [MaybeUninit::uninit(); _];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let sent = rustix::io::retry_on_intr(|| {
        sendmsg(socket, &[IoSlice::new(&frame)], &mut control, SendFlags::NOSIGNAL)
    })?;
    socket.write_all(&frame[sent..])
}

/// With `DONTWAIT`, or after the socket's timeout, no message gives `WouldBlock`.
pub fn receive<T: DeserializeOwned>(
    mut socket: &UnixStream,
    flags: RecvFlags,
) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut frame = vec![0; MIN_FRAME];
    let mut space: Control = [MaybeUninit::uninit(); _];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = flags | RecvFlags::CMSG_CLOEXEC;
    let received = rustix::io::retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut frame)], &mut control, flags)
    })?;
    socket.read_exact(&mut frame[received.bytes..])?;
    let length = u32::from_ne_bytes(std::array::from_fn(|at| frame[at])) as usize;
    frame.resize(length.max(HEADER), 0);
    socket.read_exact(frame.get_mut(MIN_FRAME..).unwrap_or_default())?;
    let descriptors = match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    Ok((serde_json::from_slice(&frame[HEADER..])?, descriptors))
}
