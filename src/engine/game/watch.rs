//! Waiting for one reply, while measuring the bot and the host.
//!
//! A quick reply costs two looks at the clock. Only once a reply has taken a while do we pause the
//! opponent and ask the system what the bot has used.

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::{Duration, Instant};

use mancala_referee::record::Clock;
use tokio::time::Sleep;

use super::link::Link;
use super::meter::{Meter, Sample, freshness};
use crate::engine::referee::stopwatch::{Reading, Stopwatch, Timing};
use crate::sandbox::{Ending, Interrupts, Stream, ThreadWait, Usage};

/// The most that a bot may print between a request and its reply.
pub const OUTPUT_LIMIT: u64 = 64 << 20;

/// What one referee thread keeps from game to game.
pub struct Surroundings {
    timer: Pin<Box<Sleep>>,
    own: ThreadWait,
    interrupts: Option<Interrupts>,
    /// Once another thread sets it, no wait goes on.
    pub called_off: Arc<AtomicBool>,
    pub trace: bool,
}

/// The rules for one wait.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    pub stopwatch: Stopwatch,
    /// How much longer we listen once the bot is late.
    pub overtime: Duration,
    pub memory: Option<u64>,
}

pub enum Waited<T> {
    Replied(T, Timing, Reading),
    /// Never `Timing::InTime`.
    Silent(Timing, Reading),
    Ended(Ending),
    OverMemory,
    Flooded,
    Interrupted,
}

impl Surroundings {
    /// Needs the thread's runtime.
    pub fn new(interrupts: Option<Interrupts>, trace: bool) -> Surroundings {
        let timer = Box::pin(tokio::time::sleep(Duration::ZERO));
        Surroundings {
            timer,
            own: ThreadWait::open(),
            interrupts,
            called_off: Arc::default(),
            trace,
        }
    }

    /// Whether running games are to be dropped.
    pub fn must_stop(&self) -> bool {
        self.interrupts.is_some_and(|interrupts| interrupts.count() >= 2)
            || self.called_off.load(Ordering::Relaxed)
    }

    /// The counters of a bot that has only just been launched.
    pub fn sample_at_launch(&mut self) -> Sample {
        self.sample_with(Usage::default())
    }

    pub fn sample(&mut self, link: &mut Link) -> Sample {
        self.sample_with(link.child.usage())
    }

    fn sample_with(&mut self, usage: Usage) -> Sample {
        Sample { usage, own_cpu: self.own.cpu(), own_wait: self.own.total(), at: Instant::now() }
    }

    /// Waits until there is news from a bot, and at most until `due`.
    pub async fn news_or(
        &mut self,
        due: Instant,
        mut news: impl FnMut(&mut std::task::Context<'_>) -> Poll<()>,
    ) {
        // Moving the timer on every move costs more than waking early once in a while.
        if self.timer.is_elapsed() || self.timer.deadline() > due.into() {
            self.timer.as_mut().reset(due.into());
        }
        poll_fn(|context| match news(context) {
            Poll::Ready(()) => Poll::Ready(()),
            Poll::Pending => self.timer.as_mut().poll(context),
        })
        .await;
    }

    /// Sends the link's outbox, and waits until `take_reply` finds the answer in its output.
    ///
    /// `baseline` is the bot's latest sample, which this keeps up to date.
    pub async fn request<T>(
        &mut self,
        link: &mut Link,
        baseline: &mut Sample,
        mut opponent: Option<&mut Link>,
        deadline: &Deadline,
        mut take_reply: impl FnMut(&mut Link) -> Option<T>,
    ) -> Waited<T> {
        let Deadline { stopwatch, overtime, memory } = *deadline;
        let over_memory = |sample: &Sample| memory.is_some_and(|limit| sample.usage.memory > limit);
        link.printed = 0;
        link.recent_lines.clear();
        link.trace_outbox();
        link.resume();
        let mut started = Instant::now();
        // On the CPU clock the baseline stays at the last reply, so that thinking ahead is charged.
        if stopwatch.clock == Clock::Wall && started - baseline.at > freshness(stopwatch.limit) {
            *baseline = self.sample(link);
            started = baseline.at;
            if over_memory(baseline) {
                return Waited::OverMemory;
            }
        }
        link.flush();

        let mut meter = Meter::new(started, *baseline, stopwatch);
        let mut late: Option<(Timing, Instant)> = None;
        let (mut now, mut looked_at) = (started, None);
        loop {
            if let Some(answer) = take_reply(link) {
                if stopwatch.clock == Clock::Wall && now < meter.due && !meter.has_looked {
                    let reading = Reading { elapsed: now - started, ..Reading::default() };
                    return Waited::Replied(answer, stopwatch.replied(&reading), reading);
                }
                *baseline = self.sample(link);
                let reading = meter.at_reply(now, baseline, link.child.last_output_at());
                let timing = match (stopwatch.replied(&reading), late) {
                    (Timing::InTime(_) | Timing::Stalled, Some((ruled, _))) => ruled,
                    (timing, _) => timing,
                };
                return if over_memory(baseline) {
                    Waited::OverMemory
                } else {
                    Waited::Replied(answer, timing, reading)
                };
            }
            if let Some(now) = looked_at.take() {
                if let Some(opponent) = &mut opponent {
                    opponent.pause();
                }
                link.flush();
                let sample = self.sample(link);
                let reading = meter.at_silence(now, &sample);
                match (late, stopwatch.silent(&reading)) {
                    _ if self.must_stop() => return Waited::Interrupted,
                    _ if over_memory(&sample) => return Waited::OverMemory,
                    (Some((timing, since)), _) if meter.own_time_since(since, now) >= overtime => {
                        return Waited::Silent(timing, reading);
                    }
                    (None, Some(Timing::Stalled)) if link.ending.is_none() => {
                        return Waited::Silent(Timing::Stalled, reading);
                    }
                    (None, Some(timing)) => late = Some((timing, meter.mark_late(now))),
                    _ => {}
                }
            }
            if let Some(ending) = link.ending {
                return Waited::Ended(ending);
            }
            if link.printed > OUTPUT_LIMIT {
                return Waited::Flooded;
            }

            self.news_or(meter.due, |context| link.poll_news(context)).await;
            now = Instant::now();
            if now >= meter.due {
                // Whatever is in the pipe arrived before we looked, however late we are.
                link.drain(Stream::Stdout);
                looked_at = Some(std::mem::replace(&mut now, Instant::now()));
            }
        }
    }
}
