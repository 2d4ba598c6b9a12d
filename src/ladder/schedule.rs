//! What the workers share: the field, the jobs that are under way, and those that must wait.

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::challenges::Challenge;
use super::database::Id;
use super::field::{Field, PairResult};
use super::locked;
use super::versions::Version;

/// After a failure of the machine's, a version waits this long, and twice as long each further time.
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
/// While games are played, fitting the ratings takes no more than one part in so many of a core.
const FIT_SHARE: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    Check(Id),
    Challenge(Challenge),
    /// The versions, the lower id first.
    Rated([Id; 2]),
}

#[derive(Default)]
pub struct Schedule {
    state: Mutex<State>,
    news: Condvar,
}

#[derive(Default)]
pub struct State {
    pub field: Field,
    pub running: HashSet<Job>,
    /// Until when each version waits, and for how long it has had to.
    waits: HashMap<Id, (Instant, Duration)>,
    /// Counts the wake-up calls, so that none is missed.
    calls: u64,
    /// Whether the ratings have taken in every result.
    is_fitted: bool,
    is_fitting: bool,
    next_fit: Option<Instant>,
    last_was_challenge: bool,
}

impl State {
    fn is_waiting(&self, version: Id) -> bool {
        self.waits.get(&version).is_some_and(|&(until, _)| until > Instant::now())
    }

    /// Checks come first. Challenges and rated games take turns, so neither can crowd out the other.
    pub fn take_job(&mut self, queued: &[Version], challenges: &[Challenge]) -> Option<Job> {
        let is_free = |job: &Job| {
            !self.running.contains(job) && !job.versions().into_iter().any(|it| self.is_waiting(it))
        };
        let is_checked = |it: &Version| self.running.contains(&Job::Check(it.id));
        let busy: Vec<Id> = queued.iter().filter(|it| is_checked(it)).map(|it| it.team).collect();
        let mut checks =
            queued.iter().filter(|it| !busy.contains(&it.team)).map(|it| Job::Check(it.id));
        let challenge = || challenges.iter().copied().map(Job::Challenge).find(is_free);
        let rated = || {
            let may_meet =
                |one: Id, other: Id| is_free(&Job::Rated([one.min(other), one.max(other)]));
            self.field.next_pair(may_meet).map(Job::Rated)
        };
        let job = checks.find(is_free).or_else(|| match self.last_was_challenge {
            true => rated().or_else(challenge),
            false => challenge().or_else(rated),
        })?;
        self.last_was_challenge = matches!(job, Job::Challenge(_));
        self.running.insert(job);
        Some(job)
    }
}

impl Job {
    pub fn versions(self) -> [Id; 2] {
        match self {
            Job::Check(version) => [version; 2],
            Job::Challenge(challenge) => [challenge.version, challenge.opponent],
            Job::Rated(versions) => versions,
        }
    }
}

impl Schedule {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    /// Tells resting workers that there may be work.
    pub fn wake(&self) {
        self.lock().calls += 1;
        self.news.notify_all();
    }

    pub fn calls(&self) -> u64 {
        self.lock().calls
    }

    /// Rests until there are more calls than `seen`, or until a version's wait is over.
    pub fn rest(&self, seen: u64) {
        let (state, now) = (self.lock(), Instant::now());
        let ends = state.waits.values().map(|&(until, _)| until.saturating_duration_since(now));
        // A wait that is over may have ended only just now.
        let longest = ends.map(|left| left.max(FIRST_WAIT)).min().unwrap_or(LONGEST_WAIT);
        drop(self.news.wait_timeout_while(state, longest, |state| state.calls == seen));
    }

    /// Puts a version's jobs off after a failure that is not its own.
    pub fn put_off(&self, version: Id) {
        let waits = &mut self.lock().waits;
        let wait = waits.get(&version).map_or(FIRST_WAIT, |&(_, last)| LONGEST_WAIT.min(2 * last));
        waits.insert(version, (Instant::now() + wait, wait));
    }

    pub fn end_wait(&self, version: Id) {
        self.lock().waits.remove(&version);
    }

    pub fn add(&self, results: Vec<PairResult>) {
        let mut state = self.lock();
        state.is_fitted &= results.is_empty();
        results.into_iter().for_each(|result| state.field.add(result));
    }

    pub fn refit_if_due(&self, anchor: Id) {
        if self.lock().next_fit.is_none_or(|due| due <= Instant::now()) {
            self.refit(anchor);
        }
    }

    /// Fits the ratings, if there are new results and no other thread is at it.
    pub fn refit(&self, anchor: Id) {
        let (began, mut state) = (Instant::now(), self.lock());
        if state.is_fitted || state.is_fitting {
            return;
        }
        (state.is_fitted, state.is_fitting) = (true, true);
        let fit = state.field.fit();
        drop(state);
        let ratings = fit.ratings(anchor);
        let mut state = self.lock();
        state.field.set_ratings(&ratings);
        (state.is_fitting, state.next_fit) = (false, Some(began + began.elapsed() * FIT_SHARE));
        // Results that came meanwhile may be the last before a long rest.
        if !state.is_fitted {
            drop(state);
            self.wake();
        }
    }
}
