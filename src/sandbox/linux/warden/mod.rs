//! The warden: a single-threaded process that runs one program at a time for the referee.

mod birth;
mod exec;
mod filter;
mod ruleset;
mod stage;
mod view;

use std::fmt::Display;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::RecvFlags;

use super::channel::{self, Charter, Exit, Job, Order, Report, WARDEN_ARGUMENT};
use super::meter::{signal_descendants, stop_descendants};
use super::procfs::{self, Pid};
use crate::sandbox::Ending;
use crate::sandbox::unix::is_host_failure;
use birth::Inheritance;
use stage::Stage;

/// Becomes a warden and never returns, if this process was started as one.
pub fn divert_if_helper() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != WARDEN_ARGUMENT) {
        return;
    }
    // SAFETY: nothing else in this process uses stdin.
    let socket = unsafe { UnixStream::from_raw_fd(0) };
    let outcome = channel::receive(&socket, RecvFlags::empty()).and_then(|(charter, _)| {
        let inheritance = birth::become_warden(&socket, &charter)?;
        let mut warden = Warden { charter, inheritance, job: None, stage: None, main: None };
        let served = warden.serve(&socket);
        warden.kill_all();
        served
    });
    if let Err(error) = outcome {
        let exhausted = error.kind() == io::ErrorKind::ResourceBusy || is_host_failure(&error);
        let _ = channel::send(&socket, &Report::Failed { why: error.to_string(), exhausted }, &[]);
    }
    std::process::exit(0);
}

struct Warden {
    charter: Charter,
    inheritance: Inheritance,
    job: Option<Job>,
    stage: Option<Stage>,
    /// The program's first process, until it has been waited for.
    main: Option<Pid>,
}

impl Warden {
    /// Ends with an error at the latest when the referee is gone.
    fn serve(&mut self, socket: &UnixStream) -> io::Result<()> {
        let report = |report| channel::send(socket, &report, &[]);
        report(Report::Done)?;
        loop {
            let sources = [socket.as_fd(), self.inheritance.child_signals.as_fd()];
            let mut events = sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut events, None))?;
            let [ordered, bereaved] = events.map(|event| !event.revents().is_empty());
            if bereaved && let (Some(status), any_left) = self.reap() {
                report(self.exit_report(status, any_left))?;
            }
            if !ordered {
                continue;
            }
            match channel::receive(socket, RecvFlags::empty())? {
                (Order::Start(job), pipes) => {
                    report(self.start(job, pipes)?)?;
                    if self.main.is_none() {
                        report(self.exit_report(Ending::CANNOT_RUN_STATUS << 8, false))?;
                    }
                }
                (Order::Rehearse, _) => {
                    Stage::rehearse(&self.charter, &self.inheritance)?;
                    report(Report::Done)?;
                }
                (Order::Pause, _) => self.signal_all(libc::SIGSTOP),
                (Order::Resume, _) => {
                    self.signal_all(libc::SIGCONT);
                    report(Report::Done)?;
                }
                (Order::Kill, _) => {
                    if let Some(status) = self.kill_all() {
                        report(self.exit_report(status, false))?;
                    }
                }
                (Order::Clear, _) => {
                    self.kill_all();
                    self.clear_stage();
                    report(Report::Done)?;
                }
            }
        }
    }

    fn start(&mut self, job: Option<Job>, pipes: Vec<OwnedFd>) -> io::Result<Report> {
        let pipes = <[OwnedFd; 3]>::try_from(pipes)
            .map_err(|_| io::Error::from_raw_os_error(libc::EMFILE))?;
        if job.is_some() {
            (self.job, self.stage) = (job, None);
        }
        let job = self.job.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
        let is_new = self.stage.is_none();
        let stage = match &mut self.stage {
            Some(stage) => stage,
            empty => empty.insert(Stage::set(&self.charter, &self.inheritance, job, &pipes[1])?),
        };
        let reaped_cpu = reaped_cpu();
        match stage.launch(&self.charter, &pipes)? {
            Ok(pid) => self.main = Some(pid),
            Err(error) => {
                let _ = rustix::io::write(&pipes[2], job.invocation.cannot_run(&error).as_bytes());
            }
        }
        Ok(Report::Started {
            reaped_cpu,
            scratch: stage.host_scratch().filter(|_| is_new).map(Into::into),
        })
    }

    fn exit_report(&mut self, wait_status: i32, any_left: bool) -> Report {
        if !any_left {
            self.clear_stage();
        }
        Report::Exited(Exit { wait_status, cleared: !any_left })
    }

    fn clear_stage(&mut self) {
        self.stage.take_if(|stage| !stage.is_untouched());
    }

    fn signal_all(&self, signal: libc::c_int) {
        let own = std::process::id().cast_signed();
        // Only the first process of a namespace may say "everyone" and mean just its own.
        if self.charter.means.namespaces && own == 1 {
            procfs::signal(-1, signal);
        } else if signal == libc::SIGSTOP {
            self.main.into_iter().for_each(|group| procfs::signal(-group, signal));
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
            match group.take() {
                Some(group) => procfs::signal(-group, libc::SIGKILL),
                None => self.signal_all(libc::SIGKILL),
            }
            let mut deaths = [PollFd::new(&self.inheritance.child_signals, PollFlags::IN)];
            let _ = poll(&mut deaths, Some(&RETRY_AFTER));
        }
    }

    /// Waits for the dead. Returns the main process's status if it was one, and whether any live.
    fn reap(&mut self) -> (Option<i32>, bool) {
        let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
        let _ = rustix::io::read(&self.inheritance.child_signals, &mut signal);
        let mut main_status = None;
        loop {
            let mut status = 0;
            // SAFETY: `status` is a valid place for the result.
            match unsafe { libc::waitpid(-1, &raw mut status, libc::WNOHANG | libc::__WALL) } {
                pid @ ..=0 => return (main_status, pid == 0),
                pid if self.main == Some(pid) => (self.main, main_status) = (None, Some(status)),
                _ => {}
            }
        }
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

/// Names the step that failed, and keeps apart a host that is exhausted from one that refuses.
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
