//! One program's job, and the end of its main process.

use std::io;
use std::process::Child;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::job::{Job, Member};
use super::pipes::{Pipes, background};
use crate::sandbox::scratch::{QuotaWatch, Scratch};
use crate::sandbox::{Ending, Usage};

pub struct Tree {
    job: Job,
    exit: oneshot::Receiver<Ending>,
    ending: Option<Ending>,
    watch: QuotaWatch,
    over_quota: Option<Ending>,
    suspended: Vec<Member>,
    _scratch: Scratch,
}

impl Tree {
    /// `main` is `None` if the file could not be executed.
    pub(super) fn new(
        job: Job,
        main: Option<Child>,
        watch: QuotaWatch,
        scratch: Scratch,
        pipes: &Pipes,
    ) -> io::Result<Tree> {
        let (sender, exit) = oneshot::channel();
        let final_output = pipes.final_output();
        background(move || {
            let status = main.and_then(|mut main| main.wait().ok());
            final_output.wait();
            let _ =
                sender.send(status.map_or(Ending::Status(Ending::CANNOT_RUN_STATUS), Ending::from));
        })?;
        Ok(Tree {
            job,
            exit,
            ending: None,
            watch,
            over_quota: None,
            suspended: Vec::new(),
            _scratch: scratch,
        })
    }

    pub fn poll_exit(&mut self, cx: &mut Context<'_>) -> Poll<Ending> {
        if self.ending.is_none() {
            let ending = ready!(std::pin::Pin::new(&mut self.exit).poll(cx));
            self.ending = self.over_quota.or(Some(ending.unwrap_or(Ending::Status(1))));
        }
        self.ending.map_or(Poll::Pending, Poll::Ready)
    }

    pub fn try_exit(&mut self) -> Option<Ending> {
        if self.ending.is_none() {
            self.ending = Some(self.over_quota.unwrap_or(self.exit.try_recv().ok()?));
        }
        self.ending
    }

    pub fn usage(&mut self) -> Usage {
        let members = self.job.members();
        if let Some(ending) = self.watch.over_quota(members.len()) {
            self.over_quota = Some(ending);
            self.job.kill();
        }
        let memory = members.iter().map(Member::memory).sum();
        Usage { cpu: self.job.cpu_time(), memory, ..Usage::default() }
    }

    /// Looks again until nothing is new, since a process may start another meanwhile.
    pub fn pause(&mut self) {
        loop {
            let mut new = self.job.members();
            new.retain(|member| self.suspended.iter().all(|known| known.id != member.id));
            if new.is_empty() {
                return;
            }
            new.iter().for_each(Member::suspend);
            self.suspended.append(&mut new);
        }
    }

    pub fn resume(&mut self) {
        self.suspended.drain(..).for_each(|member| member.resume());
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.job.kill();
        self.suspended.clear();
        // A file that is still open cannot be removed with the scratch folder.
        let deadline = Instant::now() + Duration::from_secs(2);
        while !self.job.is_empty() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
