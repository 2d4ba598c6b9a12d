//! How a program's main process ended.

use std::fmt;

use crate::support::text::format_size;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Status(i32),
    Signal(i32),
    /// We ended it for having more processes and threads than this.
    TooManyProcesses(u32),
    /// We ended it for keeping more bytes than this in its scratch folder.
    ScratchFull(u64),
    /// We ended a build for using more bytes of memory than this.
    OutOfMemory(u64),
    /// Something other than the program killed its supervisor. That is the host's failure.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has one"))]
    SupervisorLost,
}

impl Ending {
    /// The status that a shell gives a file that it cannot execute.
    pub(super) const CANNOT_RUN_STATUS: i32 = 127;

    pub fn success(&self) -> bool {
        *self == Ending::Status(0)
    }

    /// Whether it died of a signal that a shutdown or a job scheduler sends to every process.
    pub fn is_termination_request(&self) -> bool {
        const HUP_INT_KILL_TERM: [i32; 4] = [1, 2, 9, 15];
        match *self {
            Ending::Signal(number) => HUP_INT_KILL_TERM.contains(&number),
            // The JVM and shells catch the signal, and report it in their status.
            Ending::Status(status) => HUP_INT_KILL_TERM.iter().any(|number| status == 128 + number),
            ending => ending == Ending::SupervisorLost,
        }
    }
}

impl From<std::process::ExitStatus> for Ending {
    fn from(status: std::process::ExitStatus) -> Ending {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&status);
        #[cfg(windows)]
        let signal = None;
        signal.map_or(Ending::Status(status.code().unwrap_or(-1)), Ending::Signal)
    }
}

/// Each reads well after "ended with".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Ending::Status(status) => match windows_exception(status.cast_unsigned()) {
                Some(meaning) => write!(f, "status {status:#X} ({meaning})"),
                None => write!(f, "status {status}"),
            },
            Ending::Signal(number) => match signal_name(number) {
                Some(name) => write!(f, "signal {name}"),
                None => write!(f, "signal {number}"),
            },
            Ending::TooManyProcesses(limit) => {
                write!(f, "a forced stop (more than {limit} processes and threads)")
            }
            Ending::ScratchFull(limit) => {
                write!(f, "a forced stop (more than {} in its scratch folder)", format_size(limit))
            }
            Ending::SupervisorLost => f.write_str("the loss of the process that supervised it"),
            Ending::OutOfMemory(limit) => {
                write!(f, "a forced stop (more than {} of memory)", format_size(limit))
            }
        }
    }
}

fn windows_exception(status: u32) -> Option<&'static str> {
    Some(match status {
        0xC000_0005 => "access violation",
        0xC000_001D => "illegal instruction",
        0xC000_0094 => "division by zero",
        0xC000_00FD => "stack overflow",
        0xC000_0135 => "a DLL was not found",
        0xC000_0374 => "heap corruption",
        0xC000_0409 => "aborted",
        _ => return None,
    })
}

#[cfg(unix)]
fn signal_name(number: i32) -> Option<&'static str> {
    Some(match number {
        libc::SIGABRT => "SIGABRT (aborted)",
        libc::SIGALRM => "SIGALRM (alarm clock)",
        libc::SIGBUS => "SIGBUS (bad memory access)",
        libc::SIGFPE => "SIGFPE (arithmetic error, such as a division by zero)",
        libc::SIGHUP => "SIGHUP (hung up)",
        libc::SIGILL => "SIGILL (illegal instruction)",
        libc::SIGINT => "SIGINT (interrupted)",
        libc::SIGKILL => "SIGKILL (killed)",
        libc::SIGPIPE => "SIGPIPE (write to a closed pipe)",
        libc::SIGSEGV => "SIGSEGV (segmentation fault)",
        libc::SIGSYS => "SIGSYS (forbidden system call)",
        libc::SIGTERM => "SIGTERM (terminated)",
        libc::SIGTRAP => "SIGTRAP (trap)",
        libc::SIGXCPU => "SIGXCPU (CPU time limit)",
        libc::SIGXFSZ => "SIGXFSZ (file too large)",
        _ => return None,
    })
}

#[cfg(windows)]
fn signal_name(_: i32) -> Option<&'static str> {
    None
}
