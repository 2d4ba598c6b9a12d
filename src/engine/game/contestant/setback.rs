//! Putting what went wrong into a ruling.

use std::time::Duration;

use mancala_referee::record::{Clock, Fault, Reason, Stall};

use super::{Answer, Contestant};
use crate::engine::bots::JVM_RESERVE_MIB;
use crate::engine::game::watch::{OUTPUT_LIMIT, Surroundings, Waited};
use crate::engine::referee::advice::{self, Evidence};
use crate::engine::referee::stopwatch::{Reading, Stopwatch, Timing};
use crate::engine::referee::{TimeLeft, judge};
use crate::sandbox::{Ending, Launcher, Stream};
use crate::support::error::Error;
use crate::support::text::{format_duration, format_size};

/// The grace of a bot that did not answer: enough to see what it had left unflushed.
const GRACE_AFTER_SILENCE: Duration = Duration::from_millis(250);

/// Why a request got no good answer.
pub enum Setback {
    Fault(Box<Lapse>),
    /// The host made the bot late. Its move is here if it came and was legal.
    Stalled(Stall, Option<Answer>),
    Interrupted,
}

/// A fault, and what was seen at that moment.
pub struct Lapse {
    pub fault: Fault,
    /// The time charged, if the bot did reply and so can play on.
    pub replied_after: Option<Duration>,
    ending: Option<Ending>,
    lines: String,
    unfinished_line: String,
}

impl Contestant {
    /// The fault with its evidence and advice. For a forfeit, dismiss the bot first: what it
    /// prints on leaving often shows the mistake.
    pub fn ruling(&mut self, launcher: &Launcher, lapse: Lapse) -> Fault {
        let Lapse { mut fault, replied_after, ending, lines, unfinished_line } = lapse;
        self.link.drain(Stream::Stderr);
        let stderr = self.link.last_stderr().replace(&self.folder, "");
        let evidence = Evidence {
            reason: fault.reason,
            traits: self.traits,
            pits: self.pits,
            turn: fault.turn,
            moves_made: self.moves_made,
            replied_late: replied_after.is_some()
                && matches!(fault.reason, Reason::Timeout | Reason::NoStart),
            exited: ending.is_some(),
            clean_exit: ending.as_ref().is_some_and(Ending::success),
            lines: &lines,
            unfinished_line: &unfinished_line,
            after_close: &self.link.recent_lines.text(),
            stderr: &stderr,
        };
        let denial = ending.and_then(|ending| launcher.likely_denial(&ending, &stderr));
        for line in denial.into_iter().chain(advice::explain(&evidence)) {
            fault.detail.push('\n');
            fault.detail.push_str(&line);
        }
        fault
    }

    pub(super) fn stall(&self, reading: &Reading) -> Stall {
        let micros = |time: Duration| time.as_micros() as u64;
        Stall::new(self.player, self.turn, micros(reading.elapsed), micros(reading.stalled))
    }

    /// The setbacks that are the same at start-up and on a move.
    pub(super) async fn mishap<T>(
        &mut self,
        waited: Waited<T>,
        surroundings: &Surroundings,
    ) -> Setback {
        let memory = format_size(self.limits.memory_bytes.unwrap_or_default());
        let (reason, sentence) = match waited {
            Waited::Ended(ending) => {
                // A shutdown or a cancelled cluster job may reach the bot just before it reaches us.
                if ending.is_termination_request() {
                    tokio::time::sleep(Duration::from_millis(300)).await;
                }
                let out_of_memory = self.limits.memory_bytes.is_some()
                    && judge::died_for_memory(&self.link.last_stderr());
                match self.turn {
                    _ if out_of_memory && self.traits.language == Some("java") => (
                        Reason::Memory,
                        format!(
                            "it ran out of memory; the limit is {memory}, of which the JVM keeps up to {JVM_RESERVE_MIB} MiB for itself."
                        ),
                    ),
                    _ if out_of_memory => {
                        (Reason::Memory, format!("it ran out of memory; the limit is {memory}."))
                    }
                    _ if matches!(ending, Ending::TooManyProcesses(_)) => {
                        (Reason::Memory, format!("it ended with {ending}."))
                    }
                    0 => (
                        Reason::NoStart,
                        format!("it ended with {ending} before it said \"ready\"."),
                    ),
                    _ => (Reason::Crash, format!("it ended with {ending} instead of moving.")),
                }
            }
            Waited::OverMemory => {
                (Reason::Memory, format!("it used more than its {memory} of memory."))
            }
            Waited::Flooded => {
                let limit = format_size(OUTPUT_LIMIT);
                (
                    Reason::OutputLimit,
                    format!(
                        "it printed more than {limit} without replying; look for a print in a loop."
                    ),
                )
            }
            _ => return Setback::Interrupted,
        };
        if surroundings.must_stop() {
            Setback::Interrupted
        } else {
            self.lapse(reason, sentence, None)
        }
    }

    pub(super) fn lapse(
        &mut self,
        reason: Reason,
        sentence: String,
        replied_after: Option<Duration>,
    ) -> Setback {
        self.reusable = false;
        let lines = self.link.recent_lines.text();
        // A doubled reply with no `turn_id` must not count for the next turn as well.
        self.link.log_lines();
        let mut unfinished_line = String::new();
        if replied_after.is_none() {
            unfinished_line = self.link.take_unfinished_line();
            self.grace = match reason {
                Reason::Memory | Reason::OutputLimit => Duration::ZERO,
                _ => GRACE_AFTER_SILENCE,
            };
        }
        self.link.recent_lines.clear();
        let fault = Fault::new(self.player, self.turn, reason, sentence);
        Setback::Fault(Box::new(Lapse {
            fault,
            replied_after,
            ending: self.link.ending,
            lines,
            unfinished_line,
        }))
    }
}

pub(super) fn lateness(
    stopwatch: &Stopwatch,
    time_left: TimeLeft,
    timing: Timing,
    replied: bool,
) -> String {
    let limit = stopwatch.limit.unwrap_or_default();
    let unit = if stopwatch.clock == Clock::Cpu { " of CPU time" } else { "" };
    let source = if time_left.bank == time_left.limit {
        ", all that was left on its game clock"
    } else {
        ""
    };
    let allowed = format_duration(limit);
    match timing {
        Timing::Asleep(_) => format!(
            "no reply within {}, the wall-clock backstop for a CPU limit of {allowed}; it was asleep or waiting for input.",
            format_duration(Stopwatch::backstop(limit))
        ),
        Timing::Late(time) if replied => {
            format!(
                "it replied after {}{unit}, and the limit was {allowed}{source}.",
                format_duration(time)
            )
        }
        _ => format!("no reply within {allowed}{unit}{source}."),
    }
}

/// The error for a stall that a single game cannot play around.
pub fn overloaded(bot: &str, stall: &Stall) -> Error {
    Error::host(format!(
        "this machine held {bot} up for {} on turn {}, so it cannot be timed fairly. Close other programs, or use --clock cpu.",
        format_duration(Duration::from_micros(stall.stalled_us)),
        stall.turn
    ))
}
