//! The processes of one running program, reached through its supervisor.

use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::task::{Context, Poll, ready};

use rustix::net::RecvFlags;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::channel::{self, Exit, Mechanisms, Report, Request};
use super::handle::Handle;
use super::spawner::Disposal;
use super::usage::Meter;
use crate::sandbox::scratch::QuotaWatch;
use crate::sandbox::unix::kill;
use crate::sandbox::{Ending, Usage};

pub struct Tree {
    /// Gone once the tree has been dropped.
    handle: Option<AsyncFd<Handle>>,
    meter: Meter,
    watch: QuotaWatch,
    disposal: Disposal,
    ending: Option<Ending>,
    /// The quota that we are killing it for.
    over_quota: Option<Ending>,
    /// How it has ended if its supervisor is gone, which a bot may have caused if it can signal that.
    if_lost: Ending,
    paused: bool,
    cleared: bool,
}

impl AsRawFd for Handle {
    fn as_raw_fd(&self) -> RawFd {
        self.socket.as_raw_fd()
    }
}

impl Tree {
    pub(super) fn new(
        handle: Handle,
        meter: Meter,
        watch: QuotaWatch,
        disposal: Disposal,
        mechanisms: Mechanisms,
    ) -> io::Result<Tree> {
        // SAFETY: the handle owns its socket, and never replaces it.
        let handle = Some(unsafe { AsyncFd::register_with_interest(handle, Interest::READABLE) }?);
        Ok(Tree {
            handle,
            meter,
            watch,
            disposal,
            ending: None,
            over_quota: None,
            if_lost: match mechanisms.confines_signals() || mechanisms.notifications {
                true => Ending::SupervisorLost,
                false => Ending::Signal(libc::SIGKILL),
            },
            paused: false,
            cleared: false,
        })
    }

    pub fn poll_exit(&mut self, cx: &mut Context<'_>) -> Poll<Ending> {
        loop {
            if let Some(ending) = self.ending {
                return Poll::Ready(ending);
            }
            match self.handle.as_ref().map(|handle| handle.poll_read_ready(cx)) {
                Some(readiness) => match ready!(readiness) {
                    Ok(mut guard) => guard.clear_ready(),
                    Err(_) => self.ending = Some(self.if_lost),
                },
                None => return Poll::Pending,
            }
            self.try_exit();
        }
    }

    pub fn try_exit(&mut self) -> Option<Ending> {
        if self.ending.is_none() {
            match channel::receive(&self.handle.as_ref()?.get_ref().socket, RecvFlags::DONTWAIT) {
                Ok((Report::Exited(exit), _)) => self.note_exit(exit),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                _ => self.note_lost_supervisor(),
            }
        }
        self.ending
    }

    pub fn usage(&mut self) -> Usage {
        let ended = self.handle.as_ref().and_then(|handle| handle.get_ref().take_ended_cpu());
        let (usage, threads) = self.meter.usage(ended);
        if let Some(ending) = self.watch.over_quota(threads) {
            self.over_quota = Some(ending);
            self.notify(&Request::Kill);
        }
        usage
    }

    pub fn pause(&mut self) {
        if !std::mem::replace(&mut self.paused, true) {
            self.notify(&Request::Pause);
        }
    }

    pub fn resume(&mut self) {
        if std::mem::take(&mut self.paused) {
            self.notify(&Request::Resume);
        }
    }

    /// If the supervisor is gone, `try_exit` finds that out.
    fn notify(&self, request: &Request) {
        let _ = self.handle.as_ref().map(|handle| handle.get_ref().send(request, &[]));
    }

    /// Returns whether the request was carried out.
    fn request(&mut self, request: &Request) -> bool {
        let Some(handle) = self.handle.as_ref().map(AsyncFd::get_ref) else { return false };
        let mut exit = None;
        let done = handle.send(request, &[]).and_then(|()| handle.await_done(&mut exit)).is_ok();
        exit.into_iter().for_each(|exit| self.note_exit(exit));
        if !done {
            self.note_lost_supervisor();
        }
        done
    }

    fn note_exit(&mut self, Exit { wait_status, cleared }: Exit) {
        self.cleared = cleared;
        self.ending = self.over_quota.or(Some(ExitStatus::from_raw(wait_status).into()));
    }

    /// The main process dies with its supervisor. Outside a namespace, the rest are left to us.
    fn note_lost_supervisor(&mut self) {
        self.meter.known_processes().for_each(|pid| kill(pid, libc::SIGKILL));
        self.ending.get_or_insert(self.if_lost);
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if (self.cleared || self.request(&Request::Clear))
            && let Some(handle) = self.handle.take()
        {
            self.disposal.apply(handle.into_inner());
        }
    }
}
