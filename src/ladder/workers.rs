//! The threads that check uploads and play games. A failure of the machine's only puts a job off.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::database::Id;
use super::schedule::Job;
use super::{Ladder, challenges, games, verdict, versions};
use crate::sandbox::Interrupts;
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::printable_lines;

const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);

/// Why a job could not be done.
pub struct JobError {
    /// The version that the machine could not serve, if it was one alone.
    pub version: Option<Id>,
    pub error: Error,
}

impl From<Error> for JobError {
    fn from(error: Error) -> JobError {
        JobError { version: None, error }
    }
}

pub struct Worker {
    pub ladder: Arc<Ladder>,
    pub number: usize,
    interrupts: Interrupts,
    last_warning: String,
}

pub fn start(ladder: &Arc<Ladder>, interrupts: Interrupts) -> Result<()> {
    for number in 0..ladder.settings.jobs {
        let worker =
            Worker { ladder: Arc::clone(ladder), number, interrupts, last_warning: String::new() };
        std::thread::Builder::new().spawn(|| worker.work()).trying_to("start a worker")?;
    }
    Ok(())
}

impl Worker {
    /// Whatever stops the ladder may have stopped a bot too, so no result stands after that.
    pub fn check_still_running(&self) -> Result<()> {
        if self.interrupts.count() > 0 { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn work(mut self) {
        let ladder = Arc::clone(&self.ladder);
        while self.check_still_running().is_ok() {
            let calls = ladder.schedule.calls();
            match self.take_job() {
                Ok(Some(job)) => {
                    self.carry_out(job);
                    ladder.schedule.refit_if_due(ladder.anchor);
                    ladder.schedule.lock().running.remove(&job);
                    ladder.schedule.wake();
                }
                Ok(None) => {
                    ladder.schedule.refit(ladder.anchor);
                    ladder.schedule.rest(calls);
                }
                Err(error) => self.pause(&error),
            }
        }
    }

    fn take_job(&self) -> Result<Option<Job>> {
        let ladder = &self.ladder;
        // With these locks held, no job can end between reading the queues and choosing from them.
        let (_logs, database) = (ladder.catch_up()?, ladder.database.read());
        let mut state = ladder.schedule.lock();
        let (queued, challenges) = (versions::queued(&database)?, challenges::waiting(&database)?);
        Ok(state.take_job(&queued, &challenges))
    }

    fn carry_out(&mut self, job: Job) {
        let attempt = catch_unwind(AssertUnwindSafe(|| match job {
            Job::Check(version) => verdict::judge(self, version)
                .map_err(|error| JobError { version: Some(version), error }),
            Job::Challenge(challenge) => games::play(self, job.versions(), Some(challenge.id)),
            Job::Rated(versions) => games::play(self, versions, None),
        }));
        let ladder = Arc::clone(&self.ladder);
        match attempt.unwrap_or_else(|_| Err(Error::host("kalah has met a bug of its own").into()))
        {
            Ok(()) => job.versions().into_iter().for_each(|it| ladder.schedule.end_wait(it)),
            Err(JobError { error: Error::Interrupted, .. }) => {}
            Err(JobError { version: Some(version), error }) => {
                ladder.schedule.put_off(version);
                // The disk may be too full even for this note.
                let why = error.to_string();
                let _ = ladder.database.change(|it| versions::hold(it, version, Some(&why)));
                self.warn(&error.after(format!("upload {version} must wait: ")));
            }
            Err(JobError { version: None, error }) => {
                let entries = ladder.schedule.lock().field.entries.clone();
                let is_staff = |id: &Id| entries.iter().any(|it| it.version == *id && it.is_staff);
                // Every new version needs the staff's bots.
                let students = job.versions().into_iter().filter(|it| !is_staff(it));
                students.for_each(|version| ladder.schedule.put_off(version));
                self.pause(&error);
            }
        }
    }

    fn pause(&mut self, error: &Error) {
        self.warn(error);
        std::thread::sleep(PAUSE_AFTER_FAILURE);
    }

    fn warn(&mut self, error: &Error) {
        let warning = error.to_string();
        if warning != self.last_warning {
            log::warn!(
                "{}\n  No bot is blamed, and the ladder will try again.",
                printable_lines(&warning)
            );
            self.last_warning = warning;
        }
    }
}
