//! Telling a bot's own time from the host's stalls, from samples taken during one request.

use std::time::{Duration, Instant, SystemTime};

use crate::engine::referee::stopwatch::Reading;
use crate::sandbox::Usage;

/// When the opponent is paused.
const FIRST_LOOK: Duration = Duration::from_millis(10);
pub const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// A timer that is later than this means that we were suspended.
const TIMER_SLACK: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 5 } else { 25 });
/// The system stamps a pipe with the time of its last tick.
const STAMP_GRAIN: Duration = Duration::from_millis(4);

/// The counters of a bot and of our own thread at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub at: Instant,
    pub usage: Usage,
    pub own_cpu: Duration,
    pub own_wait: Duration,
}

/// How old a baseline may be. It bounds the error of a stall to a hundredth of the limit.
pub fn freshness(limit: Option<Duration>) -> Duration {
    limit.map_or(FIRST_LOOK, |limit| (limit / 100).clamp(Duration::from_millis(1), FIRST_LOOK))
}

/// Turns samples into readings for one request.
pub struct Meter {
    started: Instant,
    baseline: Sample,
    limit: Option<Duration>,
    /// When to look at the bot next.
    pub due: Instant,
    has_looked: bool,
    /// When we last saw that there was no reply, and the counters then.
    silent_at: Instant,
    previous: Sample,
    suspended: Duration,
    doubt: Duration,
}

impl Meter {
    pub fn new(started: Instant, baseline: Sample, limit: Option<Duration>) -> Meter {
        let first_look = limit.map_or(FIRST_LOOK, |limit| (limit / 5).min(FIRST_LOOK));
        Meter {
            started,
            baseline,
            limit,
            due: started + first_look,
            has_looked: false,
            silent_at: started,
            previous: baseline,
            suspended: Duration::ZERO,
            doubt: started - baseline.at,
        }
    }

    pub fn at_silence(&mut self, now: Instant, sample: &Sample) -> Reading {
        self.note_suspension(now, sample);
        let reading = self.reading(now, sample);
        (self.has_looked, self.silent_at, self.previous) = (true, now, *sample);
        let deadline = self
            .limit
            .and_then(|limit| self.started.checked_add(limit))
            .filter(|&deadline| deadline > now);
        self.due = deadline.into_iter().fold(now + BETWEEN_LOOKS, Instant::min);
        reading
    }

    /// The reading for a reply that came before the first look, and so needs no sample.
    pub fn at_quick_reply(&self, now: Instant) -> Option<Reading> {
        (now < self.due && !self.has_looked)
            .then(|| Reading { elapsed: now - self.started, ..Reading::default() })
    }

    pub fn at_reply(
        &mut self,
        now: Instant,
        sample: &Sample,
        stamp: Option<SystemTime>,
    ) -> Reading {
        let was_suspended = self.note_suspension(now, sample);
        let own_wait = sample.own_wait.saturating_sub(self.previous.own_wait);
        if !was_suspended && own_wait < Duration::from_millis(1) {
            return self.reading(now, sample);
        }
        // We were held up, so the reply may have lain in the pipe. Without the pipe's own time
        // stamp, the bot gets the benefit of the doubt.
        let age =
            stamp.map(|stamp| stamp.elapsed().unwrap_or_default().saturating_sub(now.elapsed()));
        let held_up = if was_suspended { Duration::MAX } else { own_wait };
        let lay =
            age.map_or(held_up, |age| age.saturating_sub(STAMP_GRAIN)).min(now - self.silent_at);
        let mut reading = self.reading(now, sample);
        reading.elapsed = (reading.elapsed - lay).max(if stamp.is_some() {
            Duration::ZERO
        } else {
            reading.cpu.min(reading.elapsed)
        });
        if was_suspended {
            // Only the part before the arrival can have delayed the bot, and it may not have.
            reading.stalled = reading.stalled.saturating_sub(lay);
            reading.doubt = reading.doubt.max(reading.stalled);
        } else {
            let unseen = own_wait.saturating_sub(lay).min(STAMP_GRAIN);
            (reading.stalled, reading.doubt) = (reading.stalled + unseen, reading.doubt + unseen);
        }
        reading
    }

    /// A timer that came late, though we neither ran nor queued, shows a suspension.
    fn note_suspension(&mut self, now: Instant, sample: &Sample) -> bool {
        let explained = (sample.own_wait + sample.own_cpu)
            .saturating_sub(self.previous.own_wait + self.previous.own_cpu);
        let overdue = now.saturating_duration_since(self.due).saturating_sub(explained);
        if overdue > TIMER_SLACK {
            // It may have begun at any time since we last looked.
            let unwatched = self.due.saturating_duration_since(self.silent_at);
            self.suspended += overdue + unwatched;
            self.doubt += unwatched;
        }
        overdue > TIMER_SLACK
    }

    fn reading(&self, now: Instant, sample: &Sample) -> Reading {
        let (before, usage) = (self.baseline.usage, sample.usage);
        // We share the bot's core, and reading a flood of its output is no fault of the host's.
        let own_cpu = sample.own_cpu.saturating_sub(self.baseline.own_cpu);
        let queued = usage.waited.saturating_sub(before.waited).saturating_sub(own_cpu);
        Reading {
            elapsed: now - self.started,
            cpu: usage.cpu.saturating_sub(before.cpu),
            stalled: queued + self.suspended,
            doubt: self.doubt,
            runnable: usage.runnable,
        }
    }
}
