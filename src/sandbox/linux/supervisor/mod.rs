//! The supervisor: a single-threaded process that runs one program at a time for the referee.

mod exec;
mod init;
mod mounts;
mod notifications;
mod overlay;
mod prepare;
mod ruleset;
mod seccomp;
mod tcp;
mod tracer;

use std::fmt::Display;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::RecvFlags;

use super::channel::{self, Config, Exit, Job, Report, Request, SUPERVISOR_ARGUMENT};
use super::procfs::Pid;
use super::usage::{signal_descendants, stop_descendants};
use crate::sandbox::Ending;
use crate::sandbox::unix::{is_host_failure, kill};
use exec::{LaunchError, Launched};
use init::Resources;
use prepare::Prepared;
use tcp::OwnConnection;
use tracer::{Change, Tracer};

const MOST_CHANGES_AT_ONCE: usize = 64;

/// Becomes a supervisor and never returns, if this process was started as one.
pub fn run_if_helper() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != SUPERVISOR_ARGUMENT) {
        return;
    }
    // SAFETY: nothing else in this process uses stdin.
    let socket = unsafe { UnixStream::from_raw_fd(0) };
    let outcome = channel::receive(&socket, RecvFlags::empty()).and_then(|(config, _)| {
        let resources = init::become_supervisor(&socket, &config)?;
        let mut supervisor = Supervisor {
            config,
            resources,
            job: None,
            prepared: None,
            main: None,
            listener: None,
            connection: None,
            tracer: Tracer::default(),
        };
        let served = supervisor.serve(&socket);
        supervisor.kill_all();
        served
    });
    if let Err(error) = outcome {
        let exhausted = error.kind() == io::ErrorKind::ResourceBusy || is_host_failure(&error);
        let _ = channel::send(&socket, &Report::Failed { why: error.to_string(), exhausted }, &[]);
    }
    std::process::exit(0);
}

struct Supervisor {
    config: Config,
    resources: Resources,
    job: Option<Job>,
    prepared: Option<Prepared>,
    /// The program's first process, until it has been waited for.
    main: Option<Pid>,
    listener: Option<OwnedFd>,
    connection: Option<OwnConnection>,
    tracer: Tracer,
}

impl Supervisor {
    /// Answers the referee until something fails, or the referee closes the socket.
    fn serve(&mut self, socket: &UnixStream) -> io::Result<()> {
        let report = |report| channel::send(socket, &report, &[]);
        report(Report::Done)?;
        loop {
            // With no listener, the socket is simply watched twice.
            let listener = self.listener.as_ref().map_or(socket.as_fd(), AsFd::as_fd);
            let sources = [socket.as_fd(), self.resources.child_signals.as_fd(), listener];
            let mut events = sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut events, None))?;
            let [message, children, calls] = events.map(|event| event.revents());
            match (&self.listener, &self.prepared) {
                (Some(listener), Some(prepared)) if calls.contains(PollFlags::IN) => {
                    notifications::answer(listener, prepared.scratch(), self.connection.as_mut());
                }
                _ if !calls.is_empty() => self.listener = None,
                _ => {}
            }
            if !children.is_empty()
                && let (Some(status), any_left) = self.reap()
            {
                report(self.exit_report(status, any_left))?;
            }
            if message.is_empty() {
                continue;
            }
            match channel::receive(socket, RecvFlags::empty())? {
                (Request::Start(job), pipes) => {
                    report(self.start(job, pipes)?)?;
                    if self.main.is_none() {
                        report(self.exit_report(Ending::CANNOT_RUN_STATUS << 8, false))?;
                    }
                }
                (Request::Probe, _) => {
                    Prepared::probe(&self.config, &self.resources)?;
                    // The first program should get the same id as all the others.
                    let _ = self.reset_process_ids();
                    report(Report::Done)?;
                }
                (Request::Pause, _) if self.config.mechanisms.ptrace => self.tracer.pause(),
                (Request::Pause, _) => self.signal_all(libc::SIGSTOP),
                (Request::Resume, _) if self.config.mechanisms.ptrace => self.tracer.resume(),
                (Request::Resume, _) => self.signal_all(libc::SIGCONT),
                (Request::Kill, _) => {
                    if let Some(status) = self.kill_all() {
                        report(self.exit_report(status, false))?;
                    }
                }
                (Request::Clear, _) => {
                    self.kill_all();
                    self.discard_if_changed();
                    report(Report::Done)?;
                }
            }
        }
    }

    fn start(&mut self, job: Option<Job>, mut pipes: Vec<OwnedFd>) -> io::Result<Report> {
        self.connection =
            self.config.port.and_then(|port| Some(OwnConnection::new(pipes.pop()?, port)));
        let pipes = <[OwnedFd; 3]>::try_from(pipes)
            .map_err(|_| io::Error::from_raw_os_error(libc::EMFILE))?;
        if self.config.mechanisms.namespaces && self.job.is_some() {
            self.reset_process_ids()?;
        }
        if job.is_some() {
            (self.job, self.prepared) = (job, None);
        }
        let job = self.job.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
        let is_new = self.prepared.is_none();
        let prepared = match &mut self.prepared {
            Some(prepared) => prepared,
            empty => empty.insert(Prepared::new(&self.config, &self.resources, job, &pipes[1])?),
        };
        let reaped_cpu = reaped_cpu();
        match prepared.launch(&self.config, &pipes, &mut self.tracer) {
            Ok(Launched { pid, listener }) => (self.main, self.listener) = (Some(pid), listener),
            Err(LaunchError::Host(error)) => return Err(error),
            Err(LaunchError::CannotRun(error)) => {
                let _ = rustix::io::write(&pipes[2], job.invocation.cannot_run(&error).as_bytes());
            }
        }
        Ok(Report::Started {
            reaped_cpu,
            scratch: prepared.host_scratch().filter(|_| is_new).map(Into::into),
        })
    }

    /// A program's id would tell it how many processes the last one started. If this fails, the
    /// referee starts a new supervisor.
    fn reset_process_ids(&self) -> io::Result<()> {
        self.resources.last_id.as_ref().ok_or(io::ErrorKind::Unsupported)?.write_all_at(b"1", 0)
    }

    fn exit_report(&mut self, wait_status: i32, any_left: bool) -> Report {
        if !any_left {
            self.discard_if_changed();
        }
        Report::Exited(Exit { wait_status, cleared: !any_left })
    }

    fn discard_if_changed(&mut self) {
        self.prepared.take_if(|prepared| !prepared.is_untouched());
    }

    fn signal_all(&self, signal: libc::c_int) {
        let own = std::process::id().cast_signed();
        // The id -1 is every process, which is safe only in a namespace of our own.
        if self.config.mechanisms.namespaces && own == 1 {
            kill(-1, signal);
        } else if signal == libc::SIGSTOP {
            self.main.into_iter().for_each(|group| kill(-group, signal));
            stop_descendants(own);
        } else {
            signal_descendants(own, signal);
        }
    }

    /// Returns when no child is left, with the main process's status if it was among them.
    fn kill_all(&mut self) -> Option<i32> {
        const RETRY_AFTER: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
        let mut main_status = None;
        // Most programs are one process group, which saves the search for others.
        let mut group = self.main;
        loop {
            let (status, any_left) = self.reap();
            main_status = main_status.or(status);
            if !any_left {
                return main_status;
            }
            // A process that is held cannot slip away by forking.
            self.tracer.pause();
            match group.take() {
                Some(group) => kill(-group, libc::SIGKILL),
                None => self.signal_all(libc::SIGKILL),
            }
            let mut exits = [PollFd::new(&self.resources.child_signals, PollFlags::IN)];
            let _ = poll(&mut exits, Some(&RETRY_AFTER));
        }
    }

    /// Collects the children that have ended. Returns the main process's status if it was one of
    /// them, and whether any child is left.
    fn reap(&mut self) -> (Option<i32>, bool) {
        let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
        let _ = rustix::io::read(&self.resources.child_signals, &mut signal);
        let mut main_status = None;
        // A program that never stops starting threads must not keep us from the referee's requests.
        for _ in 0..MOST_CHANGES_AT_ONCE {
            match self.tracer.next_change(libc::WNOHANG) {
                Ok(Some(Change::Ended(pid, status))) if self.main == Some(pid) => {
                    (self.main, main_status) = (None, Some(status));
                }
                Ok(Some(_)) => {}
                none => return (main_status, none.is_ok()),
            }
        }
        kill(std::process::id().cast_signed(), libc::SIGCHLD);
        (main_status, true)
    }
}

fn reaped_cpu() -> Duration {
    let mut usage = libc::rusage::default();
    // SAFETY: `usage` is a valid place for the result.
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage) };
    let times = [usage.ru_utime, usage.ru_stime];
    times.iter().map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)).sum()
}

/// The result of a raw system call.
fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        ..0 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Names the step that failed, and tells an exhausted host (`ResourceBusy`) from a refusal.
fn failed_to<E: Into<io::Error>>(step: impl Display) -> impl FnOnce(E) -> io::Error {
    move |error| {
        let error = error.into();
        let kind = match is_host_failure(&error) {
            true => io::ErrorKind::ResourceBusy,
            false => io::ErrorKind::Other,
        };
        io::Error::new(kind, format!("cannot {step}: {error}"))
    }
}
