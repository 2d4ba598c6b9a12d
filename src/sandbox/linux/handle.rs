//! The referee's end of one supervisor.

use std::fs::File;
use std::io;
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rustix::event::{EventfdFlags, eventfd};
use rustix::fs::{CWD, FileType, Mode, OFlags, Timestamps};
use rustix::net::RecvFlags;
use rustix::path::DecInt;
use rustix::process::WaitOptions;
use rustix::thread::CpuSet;

use super::channel::{self, Config, Exit, Report, Request, SUPERVISOR_ARGUMENT};
use super::procfs::{Pid, SchedStat, Stat};
use super::usage::signal_descendants;
use crate::sandbox::Program;
use crate::sandbox::unix::kill;

const TIMEOUT_SECONDS: u32 = 60;
const PIPE_BYTES: usize = 64 << 10;

pub struct Handle {
    pub socket: UnixStream,
    pub pid: Pid,
    /// What the supervisor is set up to run, and under which revision of the policy.
    pub last_job: Option<(Program, usize)>,
    /// Its scratch folder, if that is on the host.
    pub scratch: Option<PathBuf>,
    cpus: Option<CpuSet>,
    /// If the supervisor traces, it adds the CPU time of each process that ends to this counter.
    ended_cpu: Option<OwnedFd>,
    schedule: Option<File>,
    fifo: Option<OwnedFd>,
}

impl Handle {
    /// An error of kind `Other` means that a mechanism does not work here.
    pub fn open(config: &Config) -> io::Result<Handle> {
        let (socket, theirs) = UnixStream::pair()?;
        channel::send(&socket, config, &[])?;
        let counter = || eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK);
        let ended_cpu = config.mechanisms.ptrace.then(counter).transpose()?;
        let stdout = ended_cpu.as_ref().map(OwnedFd::try_clone).transpose()?;
        // The second name still works after an upgrade has replaced the file.
        let kalah = std::env::current_exe().ok().filter(|path| path.exists());
        let mut starter = Command::new(kalah.unwrap_or_else(|| "/proc/self/exe".into()))
            .arg0("kalah")
            .arg(SUPERVISOR_ARGUMENT)
            .env_clear()
            .envs(std::env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)))
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(stdout.map_or_else(Stdio::null, Stdio::from))
            .stderr(Stdio::null())
            .spawn()?;
        let forked = channel::receive(&socket, RecvFlags::empty());
        // If our parent left SIGCHLD ignored, there is nothing to wait for.
        let _ = starter.wait();
        let pid = match forked?.0 {
            Report::Forked(pid) => pid,
            other => return Err(unexpected(other)),
        };
        let fifo = (!config.for_builds).then(unlinked_fifo).flatten();
        let schedule = File::open(format!("/proc/{pid}/schedstat")).ok();
        let handle = Handle {
            socket,
            pid,
            last_job: None,
            scratch: None,
            cpus: None,
            ended_cpu,
            schedule,
            fifo,
        };
        handle.socket.set_read_timeout(Some(Duration::from_secs(1)))?;
        handle.await_done(&mut None)?;
        Ok(handle)
    }

    pub fn probed(self) -> io::Result<Handle> {
        self.send(&Request::Probe, &[])?;
        self.await_done(&mut None)?;
        Ok(self)
    }

    /// The CPU time of the processes that have ended since this was last called. It is `None` if
    /// the supervisor does not trace them.
    pub fn take_ended_cpu(&self) -> Option<Duration> {
        let mut nanos = [0; 8];
        // An empty counter cannot be read.
        let _ = rustix::io::read(self.ended_cpu.as_ref()?, &mut nanos);
        Some(Duration::from_nanos(u64::from_ne_bytes(nanos)))
    }

    /// Forgets the programs that it has run, and returns what the supervisor itself has used.
    pub fn counters(&self) -> SchedStat {
        self.take_ended_cpu();
        self.schedule.as_ref().and_then(SchedStat::read_from).unwrap_or_default()
    }

    /// The supervisor's next program inherits these.
    pub fn set_affinity(&mut self, cpus: CpuSet) {
        if self.cpus.replace(cpus) != Some(cpus) {
            let pid = rustix::process::Pid::from_raw(self.pid);
            let _ = rustix::thread::sched_setaffinity(pid, &cpus);
        }
    }

    /// Both ends of a pipe that keeps the time of each write, which a plain pipe no longer does.
    pub fn stamped_pipe(&self) -> Option<(OwnedFd, OwnedFd)> {
        static OWN_DESCRIPTORS: LazyLock<Option<File>> =
            LazyLock::new(|| File::open("/proc/self/fd").ok());
        let reading = self.fifo.as_ref()?;
        // The last bot may have left output unread, or a message in the pipe's size, mode or dates.
        while let Ok(1..) = rustix::io::read(reading, &mut [0; 512]) {}
        let epoch =
            Timestamps { last_access: Default::default(), last_modification: Default::default() };
        rustix::pipe::fcntl_setpipe_size(reading, PIPE_BYTES).ok()?;
        rustix::fs::fchmod(reading, Mode::RUSR | Mode::WUSR).ok()?;
        rustix::fs::futimens(reading, &epoch).ok()?;
        let (name, flags) = (DecInt::from_fd(reading), OFlags::WRONLY | OFlags::CLOEXEC);
        let writing = rustix::fs::openat(OWN_DESCRIPTORS.as_ref()?, name, flags, Mode::empty());
        Some((reading.try_clone().ok()?, writing.ok()?))
    }

    pub fn send(&self, request: &Request, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        channel::send(&self.socket, request, descriptors)
    }

    pub fn await_report(&self) -> io::Result<Report> {
        for _ in 0..TIMEOUT_SECONDS {
            match channel::receive(&self.socket, RecvFlags::empty()) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.wake_if_stopped(),
                other => return other.map(|(report, _)| report),
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    /// Waits for a request to be carried out, and notes the main process's end if that comes first.
    pub fn await_done(&self, exit: &mut Option<Exit>) -> io::Result<()> {
        loop {
            match self.await_report()? {
                Report::Done => return Ok(()),
                Report::Exited(ended) => *exit = Some(ended),
                other => return Err(unexpected(other)),
            }
        }
    }

    /// Without a sandbox, a bot can stop its supervisor.
    fn wake_if_stopped(&self) {
        if Stat::of(self.pid, self.pid).is_some_and(|stat| stat.state == 'T') {
            signal_descendants(self.pid, libc::SIGKILL);
            kill(self.pid, libc::SIGCONT);
        }
    }
}

/// The supervisor cleans up when its socket closes. We wait for it, so that nothing outlasts us.
impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Write);
        let end = std::iter::repeat_with(|| self.await_report()).find_map(Result::err);
        if end.is_some_and(|error| error.kind() == io::ErrorKind::TimedOut) {
            kill(self.pid, libc::SIGKILL);
        } else {
            let pid = rustix::process::Pid::from_raw(self.pid);
            let _ = rustix::process::waitpid(pid, WaitOptions::empty());
        }
    }
}

pub fn unexpected(report: Report) -> io::Error {
    match report {
        Report::Failed { why, exhausted: false } => io::Error::other(why),
        Report::Failed { why, .. } => io::Error::new(io::ErrorKind::ResourceBusy, why),
        other => io::Error::new(io::ErrorKind::InvalidData, format!("a supervisor said {other:?}")),
    }
}

/// The reading end. It lives in memory, where keeping its time never waits for a disk.
fn unlinked_fifo() -> Option<OwnedFd> {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    let path = format!("/dev/shm/kalah-{}-{number}", std::process::id());
    rustix::fs::mknodat(CWD, &path, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0).ok()?;
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOATIME | OFlags::CLOEXEC;
    let reading = rustix::fs::open(&path, flags, Mode::empty());
    rustix::fs::unlink(&path).and(reading).ok()
}
