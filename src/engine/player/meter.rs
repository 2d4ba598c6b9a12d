//! Telling a bot's own time from the host's stalls, from samples of its counters.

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
/// The steps in which the system counts a core's idle time.
const IDLE_GRAIN: Duration = Duration::from_millis(10);
/// What we use beyond this between two looks goes to reading the bot's output.
const DEAREST_LOOK: Duration = Duration::from_millis(5);
const MILLISECOND: Duration = Duration::from_millis(1);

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
    limit.map_or(FIRST_LOOK, |limit| (limit / 100).clamp(MILLISECOND, FIRST_LOOK))
}

/// Turns samples into readings for one request.
pub struct Meter {
    started: Instant,
    baseline: Sample,
    limit: Option<Duration>,
    /// The bot's CPU time up to which it has paid, and what it owes from before this request.
    paid: Duration,
    ahead: Duration,
    /// When to look at the bot next.
    pub due: Instant,
    has_looked: bool,
    /// When we last saw that there was no reply, and the counters then.
    silent_at: Instant,
    previous: Sample,
    suspended: Duration,
    doubt: Duration,
    /// How long the bot may have been in a wait for the core that has not ended yet.
    pending: Duration,
    /// The time in which it was seen to want the core and did not get it, and the part of that in
    /// which the core may have been idle.
    denied: Duration,
    idle: Duration,
}

impl Meter {
    pub fn new(
        started: Instant,
        baseline: Sample,
        limit: Option<Duration>,
        (paid, ahead): (Duration, Duration),
    ) -> Meter {
        Meter {
            started,
            baseline,
            limit,
            paid,
            ahead,
            due: started + limit.map_or(FIRST_LOOK, |limit| (limit / 5).min(FIRST_LOOK)),
            has_looked: false,
            silent_at: started,
            previous: baseline,
            suspended: Duration::ZERO,
            doubt: started - baseline.at,
            pending: Duration::ZERO,
            denied: Duration::ZERO,
            idle: Duration::ZERO,
        }
    }

    /// `idle` gives how long the core has been idle since it was last called.
    pub fn at_silence(
        &mut self,
        now: Instant,
        sample: &Sample,
        idle: impl FnOnce() -> Duration,
    ) -> Reading {
        self.note_suspension(sample);
        let without_core = self.note_denial(now, sample, idle);
        self.pending = match sample.usage {
            Usage { runnable: false, .. } => Duration::ZERO,
            Usage { cpu, .. } if cpu > self.previous.usage.cpu => without_core,
            _ => self.pending + without_core,
        };
        (self.has_looked, self.silent_at, self.previous) = (true, now, *sample);
        let deadline = self
            .limit
            .and_then(|limit| self.started.checked_add(limit))
            .filter(|&deadline| deadline > now);
        self.due = deadline.into_iter().fold(now + BETWEEN_LOOKS, Instant::min);
        self.reading(now, sample)
    }

    /// The reading for a reply that came before the first look, and so needs no sample.
    pub fn at_quick_reply(&self, now: Instant) -> Option<Reading> {
        let (elapsed, ahead) = (now - self.started, self.ahead);
        (now < self.due && !self.has_looked).then(|| Reading {
            elapsed,
            ahead,
            ..Reading::default()
        })
    }

    pub fn at_reply(
        &mut self,
        now: Instant,
        sample: &Sample,
        stamp: Option<SystemTime>,
        idle: impl FnOnce() -> Duration,
    ) -> Reading {
        let was_suspended = self.note_suspension(sample);
        let own_wait = sample.own_wait.saturating_sub(self.previous.own_wait);
        // If we were held up, the reply may have lain in the pipe. Without the pipe's own time
        // stamp, the bot gets the benefit of the doubt.
        let age =
            stamp.map(|stamp| stamp.elapsed().unwrap_or_default().saturating_sub(now.elapsed()));
        let held_up = match own_wait {
            _ if was_suspended => Duration::MAX,
            wait if wait < MILLISECOND => Duration::ZERO,
            wait => wait,
        };
        let lay = (age.filter(|_| !held_up.is_zero()))
            .map_or(held_up, |age| age.saturating_sub(STAMP_GRAIN))
            .min(now - self.silent_at);
        // Whatever runs now did so after the reply, so only the last look tells what it wanted.
        let replied = Sample { usage: Usage { runnable: false, ..sample.usage }, ..*sample };
        self.note_denial(now - lay, &replied, idle);
        self.pending = Duration::ZERO;
        let mut reading = self.reading(now, sample);
        let least = if stamp.is_some() { Duration::ZERO } else { reading.cpu.min(reading.elapsed) };
        reading.elapsed = (reading.elapsed - lay).max(least);
        if was_suspended {
            // Only the part before the arrival can have delayed the bot, and it may not have.
            reading.stalled = reading.stalled.saturating_sub(lay);
            reading.suspended = reading.suspended.saturating_sub(lay);
            reading.doubt = reading.doubt.max(reading.stalled);
        } else {
            let unseen = held_up.saturating_sub(lay).min(STAMP_GRAIN);
            (reading.stalled, reading.doubt) = (reading.stalled + unseen, reading.doubt + unseen);
        }
        reading
    }

    /// A timer that came late, though we neither ran nor queued, shows a suspension.
    fn note_suspension(&mut self, sample: &Sample) -> bool {
        let explained = (sample.own_wait + sample.own_cpu)
            .saturating_sub(self.previous.own_wait + self.previous.own_cpu);
        // The last look may itself have lasted past the timer, and its waits are already counted.
        let expected = self.due.max(self.previous.at);
        let overdue = sample.at.saturating_duration_since(expected).saturating_sub(explained);
        if overdue > TIMER_SLACK {
            // It may have begun at any time since we last looked.
            let unwatched = self.due.saturating_duration_since(self.silent_at);
            self.suspended += overdue + unwatched;
            self.doubt += unwatched;
        }
        overdue > TIMER_SLACK
    }

    /// A thread takes the record of its waits with it when it ends. So the time between two looks
    /// is a stall as well, if the bot wanted the core at either, and something else kept the core
    /// busy. Returns how much of that time neither we nor the bot ran.
    fn note_denial(
        &mut self,
        now: Instant,
        sample: &Sample,
        idle: impl FnOnce() -> Duration,
    ) -> Duration {
        let ran = |sample: &Sample| sample.usage.cpu + sample.own_cpu;
        let without_core =
            (now - self.silent_at).saturating_sub(ran(sample).saturating_sub(ran(&self.previous)));
        let wanted = sample.usage.runnable || self.has_looked && self.previous.usage.runnable;
        if wanted && without_core > MILLISECOND {
            // The busier the host, the more looks a reply takes, so their cost is the host's too.
            let looking = sample.own_cpu.saturating_sub(self.previous.own_cpu).min(DEAREST_LOOK);
            self.denied += without_core + looking;
            self.idle += idle().min(without_core + IDLE_GRAIN);
        }
        without_core
    }

    fn reading(&self, now: Instant, sample: &Sample) -> Reading {
        let (before, usage, elapsed) = (self.baseline.usage, sample.usage, now - self.started);
        // We share the bot's core, and reading a flood of its output is no fault of the host's.
        let own_cpu = sample.own_cpu.saturating_sub(self.baseline.own_cpu);
        let reported = usage.waited.saturating_sub(before.waited).saturating_sub(own_cpu);
        let queued = reported.max(self.denied.saturating_sub(self.idle + self.suspended));
        let mut reading = Reading {
            elapsed,
            cpu: usage.cpu.saturating_sub(self.paid),
            ahead: self.ahead,
            stalled: queued + self.suspended,
            suspended: self.suspended,
            doubt: self.doubt,
            pending: (reported + self.pending).saturating_sub(queued + self.suspended),
            referee_wait: sample.own_wait.saturating_sub(self.baseline.own_wait),
        };
        if usage.uncounted {
            // What kept it waiting may have been its own children.
            reading.cpu = reading.cpu.max(elapsed.saturating_sub(self.suspended));
        }
        reading
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The stall after ten looks, at each of which the bot had used 2 ms more and wanted the core.
    fn stall_ms(idle_ms: [u64; 2], own_ms: u32) -> u128 {
        let (started, zero) = (Instant::now(), Duration::ZERO);
        let sample = |look: u32| Sample {
            at: started + FIRST_LOOK * look,
            usage: Usage { cpu: MILLISECOND * 2 * look, runnable: true, ..Usage::default() },
            own_cpu: MILLISECOND * own_ms * look,
            own_wait: zero,
        };
        let mut meter = Meter::new(started, sample(0), None, (zero, zero));
        let readings = (1..=10).map(|look| {
            let idle = || Duration::from_millis(idle_ms[look as usize % 2]);
            meter.at_silence(sample(look).at, &sample(look), idle)
        });
        readings.fold(0, |_, reading| reading.stalled.as_millis())
    }

    #[test]
    fn wanting_the_core_is_a_stall_only_while_something_else_keeps_it_busy() {
        assert_eq!(stall_ms([0, 0], 0), 80);
        assert_eq!(stall_ms([0, 16], 0), 0);
    }

    #[test]
    fn a_look_that_lasts_long_is_a_suspension_only_if_we_did_not_wait_for_the_core_in_it() {
        let (started, zero, long) = (Instant::now(), Duration::ZERO, 300 * MILLISECOND);
        let sample = |after, own_wait| Sample {
            at: started + after,
            usage: Usage::default(),
            own_cpu: zero,
            own_wait,
        };
        let suspended = |own_wait| {
            let mut meter = Meter::new(started, sample(zero, zero), None, (zero, zero));
            let slow = sample(FIRST_LOOK + long, own_wait);
            meter.at_silence(started + FIRST_LOOK, &slow, || zero);
            meter.at_silence(slow.at, &slow, || zero).suspended
        };
        assert_eq!(suspended(long), zero);
        assert!(suspended(zero) >= long);
    }

    #[test]
    fn our_looks_at_a_bot_that_waits_are_not_charged_to_it_but_reading_its_flood_is() {
        assert_eq!(stall_ms([0, 0], 1), 80);
        assert_eq!(stall_ms([0, 0], 6), 70);
    }
}
