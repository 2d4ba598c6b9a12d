//! The referee's end of one warden.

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

use rustix::fs::{CWD, FileType, Mode, OFlags};
use rustix::net::RecvFlags;
use rustix::path::DecInt;
use rustix::process::WaitOptions;
use rustix::thread::CpuSet;

use super::channel::{self, Charter, Exit, Order, Report, WARDEN_ARGUMENT};
use super::meter::signal_descendants;
use super::procfs::{self, Pid, Stat};
use crate::sandbox::Program;

const PATIENCE_SECONDS: u32 = 60;

pub struct Cell {
    pub socket: UnixStream,
    pub warden: Pid,
    /// What the warden is set up to run, and under which revision of the policy.
    pub last_job: Option<(Program, usize)>,
    /// Its scratch folder, if that is on the host.
    pub scratch: Option<PathBuf>,
    cpus: Option<CpuSet>,
    fifo: Option<OwnedFd>,
}

impl Cell {
    /// An error of kind `Other` is the warden's own word that a means does not work here.
    pub fn open(charter: &Charter) -> io::Result<Cell> {
        let (socket, theirs) = UnixStream::pair()?;
        channel::send(&socket, charter, &[])?;
        // The second name still works after an upgrade has replaced the file.
        let kalah = std::env::current_exe().ok().filter(|path| path.exists());
        let mut midwife = Command::new(kalah.unwrap_or_else(|| "/proc/self/exe".into()))
            .arg0("kalah")
            .arg(WARDEN_ARGUMENT)
            .env_clear()
            .envs(std::env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)))
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let born = channel::receive(&socket, RecvFlags::empty());
        // If our parent left SIGCHLD ignored, there is nothing to wait for.
        let _ = midwife.wait();
        let warden = match born?.0 {
            Report::Born(warden) => warden,
            other => return Err(unexpected(other)),
        };
        let fifo = (!charter.for_builds).then(unlinked_fifo).flatten();
        let cell = Cell { socket, warden, last_job: None, scratch: None, cpus: None, fifo };
        cell.socket.set_read_timeout(Some(Duration::from_secs(1)))?;
        cell.await_done(&mut None)?;
        Ok(cell)
    }

    pub fn rehearsed(self) -> io::Result<Cell> {
        self.send(&Order::Rehearse, &[])?;
        self.await_done(&mut None)?;
        Ok(self)
    }

    /// The warden's next program inherits these.
    pub fn keep_to(&mut self, cpus: CpuSet) {
        if self.cpus.replace(cpus) != Some(cpus) {
            let warden = rustix::process::Pid::from_raw(self.warden);
            let _ = rustix::thread::sched_setaffinity(warden, &cpus);
        }
    }

    /// Both ends of a pipe that keeps the time of each write, which a plain pipe no longer does.
    pub fn stamped_pipe(&self) -> Option<(OwnedFd, OwnedFd)> {
        static OWN_DESCRIPTORS: LazyLock<Option<File>> =
            LazyLock::new(|| File::open("/proc/self/fd").ok());
        let reading = self.fifo.as_ref()?;
        // The last bot may have left output unread.
        while let Ok(1..) = rustix::io::read(reading, &mut [0; 512]) {}
        let (name, flags) = (DecInt::from_fd(reading), OFlags::WRONLY | OFlags::CLOEXEC);
        let writing = rustix::fs::openat(OWN_DESCRIPTORS.as_ref()?, name, flags, Mode::empty());
        Some((reading.try_clone().ok()?, writing.ok()?))
    }

    pub fn send(&self, order: &Order, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        channel::send(&self.socket, order, descriptors)
    }

    pub fn await_report(&self) -> io::Result<Report> {
        for _ in 0..PATIENCE_SECONDS {
            match channel::receive(&self.socket, RecvFlags::empty()) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.rescue(),
                other => return other.map(|(report, _)| report),
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    /// Waits for an order to be carried out, and notes the main process's end if that comes first.
    pub fn await_done(&self, exit: &mut Option<Exit>) -> io::Result<()> {
        loop {
            match self.await_report()? {
                Report::Done => return Ok(()),
                Report::Exited(told) => *exit = Some(told),
                other => return Err(unexpected(other)),
            }
        }
    }

    /// Without a sandbox, a bot can stop its warden.
    fn rescue(&self) {
        if Stat::of(self.warden, self.warden).is_some_and(|stat| stat.state == 'T') {
            signal_descendants(self.warden, libc::SIGKILL);
            procfs::signal(self.warden, libc::SIGCONT);
        }
    }
}

/// The warden cleans up when its socket closes. Waiting for it means that nothing outlasts us.
impl Drop for Cell {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Write);
        let end = std::iter::repeat_with(|| self.await_report()).find_map(Result::err);
        if end.is_some_and(|error| error.kind() == io::ErrorKind::TimedOut) {
            procfs::signal(self.warden, libc::SIGKILL);
        } else {
            let warden = rustix::process::Pid::from_raw(self.warden);
            let _ = rustix::process::waitpid(warden, WaitOptions::empty());
        }
    }
}

pub fn unexpected(report: Report) -> io::Error {
    match report {
        Report::Failed { why, exhausted: false } => io::Error::other(why),
        Report::Failed { why, .. } => io::Error::new(io::ErrorKind::ResourceBusy, why),
        other => io::Error::new(io::ErrorKind::InvalidData, format!("a warden said {other:?}")),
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
