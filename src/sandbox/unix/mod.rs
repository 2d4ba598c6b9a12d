//! What Linux and macOS share.

mod pipes;

use std::io;

pub use pipes::Pipes;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub fn thread_cpu_time() -> std::time::Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.try_into().unwrap_or_default()
}

/// A negative id names a group. A process that is gone already is no error.
pub fn kill(process: libc::pid_t, signal: libc::c_int) {
    // SAFETY: the call takes no memory.
    unsafe { libc::kill(process, signal) };
}

/// Many jobs need more descriptors than the usual soft limit of 256 or 1,024.
pub fn raise_descriptor_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    // macOS refuses more than this, whatever the hard limit says.
    let most = if cfg!(target_os = "macos") { 10_240 } else { 65_536 };
    let wanted = maximum.map_or(most, |maximum| maximum.min(most));
    if current.is_some_and(|current| current < wanted) {
        // At the old limit, a run that needs more still stops with the cause.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}

/// A write past `ulimit -f` then fails like one to a full disk, and does not kill us.
pub fn survive_file_size_limit() {
    // Unlike an ignored signal, a handler is not passed on to the programs that we start.
    extern "C" fn do_nothing(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, do_nothing as *const () as libc::sighandler_t) };
}

/// Whether a failure to execute a file says that the host is exhausted, not that the file is bad.
pub fn is_host_failure(error: &io::Error) -> bool {
    // Not EIO, which the kernel also gives for an executable that is cut short.
    use libc::{EAGAIN, EMFILE, ENFILE, ENOMEM, ETXTBSY};
    matches!(error.raw_os_error(), Some(EAGAIN | EMFILE | ENFILE | ENOMEM | ETXTBSY))
}

/// Keeps the machine awake until dropped. The helper runs `cat` on a pipe, so it ends when we do.
pub struct KeepAwake(Option<std::process::Child>);

impl KeepAwake {
    pub fn start() -> KeepAwake {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut command = super::system::keep_awake_command();
        command.arg("cat").process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        KeepAwake(command.spawn().ok())
    }
}

impl Drop for KeepAwake {
    fn drop(&mut self) {
        if let Some(helper) = &mut self.0 {
            let _ = helper.kill();
            let _ = helper.wait();
        }
    }
}
