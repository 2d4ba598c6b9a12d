//! The processes of one running program, reached through its warden.

use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::task::{Context, Poll, ready};

use rustix::net::RecvFlags;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::cell::Cell;
use super::channel::{self, Exit, Order, Report};
use super::meter::Meter;
use super::procfs;
use super::spawner::Afterwards;
use crate::sandbox::scratch::QuotaWatch;
use crate::sandbox::{Ending, Usage};

pub struct Tree {
    /// Gone once the tree has been dropped.
    cell: Option<AsyncFd<Cell>>,
    meter: Meter,
    watch: QuotaWatch,
    afterwards: Afterwards,
    ending: Option<Ending>,
    /// The quota that we are killing it for.
    breach: Option<Ending>,
    paused: bool,
    cleared: bool,
}

impl AsRawFd for Cell {
    fn as_raw_fd(&self) -> RawFd {
        self.socket.as_raw_fd()
    }
}

impl Tree {
    pub(super) fn new(
        cell: Cell,
        meter: Meter,
        watch: QuotaWatch,
        afterwards: Afterwards,
    ) -> io::Result<Tree> {
        // SAFETY: the cell owns its socket, and never replaces it.
        let cell = Some(unsafe { AsyncFd::register_with_interest(cell, Interest::READABLE) }?);
        Ok(Tree {
            cell,
            meter,
            watch,
            afterwards,
            ending: None,
            breach: None,
            paused: false,
            cleared: false,
        })
    }

    pub fn poll_exit(&mut self, cx: &mut Context<'_>) -> Poll<Ending> {
        loop {
            if let Some(ending) = self.ending {
                return Poll::Ready(ending);
            }
            match self.cell.as_ref().map(|cell| cell.poll_read_ready(cx)) {
                Some(readiness) => match ready!(readiness) {
                    Ok(mut guard) => guard.clear_ready(),
                    Err(_) => self.ending = Some(Ending::Signal(libc::SIGKILL)),
                },
                None => return Poll::Pending,
            }
            self.try_exit();
        }
    }

    pub fn try_exit(&mut self) -> Option<Ending> {
        if self.ending.is_none() {
            match channel::receive(&self.cell.as_ref()?.get_ref().socket, RecvFlags::DONTWAIT) {
                Ok((Report::Exited(exit), _)) => self.note_exit(exit),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                _ => self.note_lost_warden(),
            }
        }
        self.ending
    }

    pub fn usage(&mut self) -> Usage {
        let (usage, threads) = self.meter.usage();
        if let Some(breach) = self.watch.breach(threads) {
            self.breach = Some(breach);
            self.tell(&Order::Kill);
        }
        usage
    }

    pub fn pause(&mut self) {
        if !std::mem::replace(&mut self.paused, true) {
            self.tell(&Order::Pause);
        }
    }

    pub fn resume(&mut self) {
        if std::mem::take(&mut self.paused) {
            self.ask(&Order::Resume);
        }
    }

    /// If the warden is gone, `try_exit` finds that out.
    fn tell(&self, order: &Order) {
        let _ = self.cell.as_ref().map(|cell| cell.get_ref().send(order, &[]));
    }

    /// Returns whether the order was carried out.
    fn ask(&mut self, order: &Order) -> bool {
        let Some(cell) = self.cell.as_ref().map(AsyncFd::get_ref) else { return false };
        let mut exit = None;
        let done = cell.send(order, &[]).and_then(|()| cell.await_done(&mut exit)).is_ok();
        exit.into_iter().for_each(|exit| self.note_exit(exit));
        if !done {
            self.note_lost_warden();
        }
        done
    }

    fn note_exit(&mut self, Exit { wait_status, cleared }: Exit) {
        self.cleared = cleared;
        self.ending = self.breach.or(Some(ExitStatus::from_raw(wait_status).into()));
    }

    /// The main process dies with its warden. Outside a namespace, the rest are left to us.
    fn note_lost_warden(&mut self) {
        self.meter.known_processes().for_each(|pid| procfs::signal(pid, libc::SIGKILL));
        self.ending.get_or_insert(Ending::Signal(libc::SIGKILL));
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if (self.cleared || self.ask(&Order::Clear))
            && let Some(cell) = self.cell.take()
        {
            self.afterwards.dispose_of(cell.into_inner());
        }
    }
}
