//! Ruling on one request, from what its player observed.

use std::time::Duration;

use mancala_referee::protocol::Reply;
use mancala_referee::record::{Clock, FaultPolicy, Limits, Reason, Stall};
use mancala_referee::rules::{Game, Side};

use super::judge::{self, Answer, Choice, Violation};
use super::stopwatch::{Reading, Stopwatch, Timing};
use super::{Referee, TimeLeft};
use crate::engine::dialect::Protocol;
use crate::sandbox::Ending;
use crate::support::text::{format_duration, format_size};

/// The most that a bot may print between a request and its reply.
pub const OUTPUT_LIMIT: u64 = 64 << 20;
/// How long we listen past the limit, to be able to say how late a reply was.
const OVERTIME: Duration = Duration::from_millis(300);
/// A bot that thinks until it is stopped gets this part of its game clock for a move, and with no
/// limit at all, the time that its course allows.
const MOVES_TO_GO: u32 = 15;
const USUAL_THINKING: Duration = Duration::from_secs(5);

/// What has come of a request so far.
pub enum Observation {
    Reply(Answer, Reading),
    /// There is no reply yet.
    Silence(Reading),
    /// Its process has ended. A JVM keeps part of the memory limit for itself.
    Ended {
        ending: Ending,
        stderr: String,
        jvm_reserve_mib: Option<u64>,
    },
    OverMemory,
    /// It printed more than [`OUTPUT_LIMIT`].
    Flooded,
    /// It was not launched, and forfeits for this reason.
    NotLaunched(Reason, String),
}

pub enum Ruling {
    Ready,
    /// With the time that is charged.
    Move(Choice, Duration),
    /// With the time that is charged, if the bot did reply and so can play on.
    Fault(Violation, Option<Duration>),
    /// The host stood still, or is overloaded.
    Stalled(Stall),
}

/// A request that awaits its ruling.
pub struct OpenRequest {
    pub player: Side,
    /// 0 asks for `ready`.
    pub turn: u32,
    pub stopwatch: Stopwatch,
    /// Whether a good move counts even if the host made it late.
    pub accepts_delay: bool,
    /// The move that counts at the deadline, for a bot that thinks until it is stopped.
    pub standing: Option<Answer>,
    protocol: Protocol,
    substitutes: bool,
    game: Game,
    limits: Limits,
    time_left: TimeLeft,
    /// The part of the limit that is for starting up, and is not charged. `None` is no limit.
    start_up: Option<Duration>,
    /// How much longer we listen once the bot is late.
    overtime: Duration,
    /// The first reading that showed it to be late.
    late: Option<Reading>,
}

impl OpenRequest {
    pub fn for_start(referee: &Referee, player: Side, protocol: Protocol) -> OpenRequest {
        let limits = referee.record().limits;
        let limit = limits.start_time_ms.map(Duration::from_millis);
        OpenRequest {
            player,
            turn: 0,
            stopwatch: Stopwatch { clock: Clock::Wall, limit },
            accepts_delay: false,
            standing: None,
            protocol,
            substitutes: referee.record().on_fault == FaultPolicy::RandomMove,
            game: *referee.game(),
            limits,
            time_left: referee.time_left(),
            start_up: Some(Duration::ZERO),
            overtime: Duration::ZERO,
            late: None,
        }
    }

    /// `is_first` is for the first move of a process.
    pub fn for_move(referee: &Referee, protocol: Protocol, is_first: bool) -> OpenRequest {
        let start = OpenRequest::for_start(referee, referee.game().player_to_move(), protocol);
        let OpenRequest { limits, time_left, substitutes, .. } = start;
        let is_starting = is_first && !protocol.has_handshake();
        let start_up = if is_starting { start.stopwatch.limit } else { Some(Duration::ZERO) };
        let limit = time_left.limit.zip(start_up).map(|(limit, start_up)| limit + start_up);
        // A random move can stand in only for a reply that has come, so that is worth a wait.
        let one_more_move = limits.move_time_ms.map(Duration::from_millis).or(time_left.limit);
        let is_worth_a_wait = substitutes && !protocol.thinks_until_stopped();
        OpenRequest {
            turn: referee.turn(),
            stopwatch: Stopwatch { clock: limits.clock, limit },
            start_up,
            overtime: one_more_move.filter(|_| is_worth_a_wait).unwrap_or(OVERTIME),
            ..start
        }
    }

    /// When a bot that thinks until it is stopped has had its time. It is not told the clock, so
    /// we share that out for it.
    pub fn deadline(&self) -> Duration {
        let increment = Duration::from_millis(self.limits.increment_ms);
        let share = self.time_left.bank.map(|bank| (bank / MOVES_TO_GO).saturating_add(increment));
        self.time_left.limit.into_iter().chain(share).min().unwrap_or(USUAL_THINKING)
    }

    /// `None` means that the request stays open.
    pub fn rule(&mut self, observation: Observation) -> Option<Ruling> {
        let (reason, sentence) = match observation {
            Observation::Reply(answer, reading) => return self.rule_reply(answer, &reading),
            Observation::Silence(reading) => return self.rule_silence(reading),
            Observation::Ended { ending, stderr, jvm_reserve_mib } => {
                self.cause_of_end(ending, &stderr, jvm_reserve_mib)
            }
            Observation::OverMemory => {
                (Reason::Memory, format!("it used more than its {} of memory.", self.memory()))
            }
            Observation::Flooded => (
                Reason::OutputLimit,
                format!(
                    "it printed more than {} without replying; look for a print in a loop.",
                    format_size(OUTPUT_LIMIT)
                ),
            ),
            Observation::NotLaunched(reason, why) => (reason, why),
        };
        Some(Ruling::Fault(Violation { reason, sentence }, None))
    }

    fn rule_reply(&self, answer: Answer, reading: &Reading) -> Option<Ruling> {
        let timing = match self.stopwatch.replied(reading) {
            // We had not stopped it yet, so it was right to think on.
            Timing::Late(_) | Timing::Asleep(_) if self.awaits_stop() && self.late.is_none() => {
                let limit = self.stopwatch.limit.unwrap_or(Duration::MAX);
                Timing::InTime(self.stopwatch.charge(reading).min(limit))
            }
            timing => timing,
        };
        let own_time = reading.elapsed.saturating_sub(reading.stalled);
        let time = match timing {
            Timing::InTime(time) => time,
            Timing::Stalled => own_time,
            Timing::Late(time) | Timing::Asleep(time) => {
                return Some(Ruling::Fault(
                    self.lateness(timing, reading, true),
                    Some(self.charged(time)),
                ));
            }
        };
        if self.turn == 0 {
            // A start that the host delayed gives the bot no advantage, so it counts.
            return matches!(answer, Ok(Reply::Ready { .. })).then_some(Ruling::Ready);
        }
        Some(match judge::choice(&self.game, self.turn, answer) {
            // The move is wrong whenever it came, and a stall does not excuse that.
            Err(violation) => Ruling::Fault(violation, Some(self.charged(time))),
            Ok(choice) if timing != Timing::Stalled => Ruling::Move(choice, self.charged(time)),
            Ok(choice) if self.accepts_delay => {
                let most = self.time_left.limit.unwrap_or(Duration::MAX);
                Ruling::Move(choice, self.charged(time.max(reading.cpu)).min(most))
            }
            Ok(_) => self.stalled(reading),
        })
    }

    fn awaits_stop(&self) -> bool {
        self.turn > 0 && self.protocol.thinks_until_stopped()
    }

    fn rule_silence(&mut self, reading: Reading) -> Option<Ruling> {
        let until_deadline = Stopwatch { limit: Some(self.deadline()), ..self.stopwatch };
        if let Some(answer) = &self.standing
            && until_deadline.silent(&reading).is_some_and(|timing| timing != Timing::Stalled)
        {
            return self.rule_reply(answer.clone(), &reading);
        }
        // A wait that the system reports only now may show that it is not late after all.
        let was_late = self.late.take();
        let timing = self.stopwatch.silent(&reading)?;
        if timing == Timing::Stalled {
            return Some(self.stalled(&reading));
        }
        self.late = was_late.or(Some(reading));
        let since = reading.elapsed.saturating_sub(was_late?.elapsed);
        let stalled_since = reading.stalled.saturating_sub(was_late?.stalled);
        // A bot that only gives way to other programs must not be waited for without end.
        let is_over = since.saturating_sub(stalled_since).max(since / 50) >= self.overtime;
        // One that is told to stop can play on without having replied.
        let charged = self.stopwatch.limit.filter(|_| self.awaits_stop() && self.substitutes);
        is_over.then(|| Ruling::Fault(self.lateness(timing, &reading, false), charged))
    }

    fn charged(&self, time: Duration) -> Duration {
        self.start_up.map_or(Duration::ZERO, |start_up| time.saturating_sub(start_up))
    }

    fn stalled(&self, reading: &Reading) -> Ruling {
        let [elapsed, stalled] = [reading.elapsed, reading.stalled].map(|it| it.as_micros() as u64);
        Ruling::Stalled(Stall::new(self.player, self.turn, elapsed, stalled))
    }

    fn lateness(&self, timing: Timing, reading: &Reading, replied: bool) -> Violation {
        let limit = self.stopwatch.limit.unwrap_or_default();
        let start_up = self.start_up.unwrap_or_default();
        let allowed = format_duration(limit.saturating_sub(start_up));
        let to_start = match start_up {
            Duration::ZERO => String::new(),
            extra => format!(", plus {} to start", format_duration(extra)),
        };
        let unit = if self.stopwatch.clock == Clock::Cpu { " of CPU time" } else { "" };
        let source = match self.time_left.bank == self.time_left.limit {
            true => ", all that was left on its game clock",
            false => "",
        };
        let ready = self.ready();
        let mut sentence = match (self.turn, timing) {
            (0, Timing::Late(time)) if replied => format!(
                "it said {ready} after {}, and had {allowed} to start.",
                format_duration(time)
            ),
            (0, _) if self.protocol == Protocol::Kgp => {
                format!("it did not connect and say {ready} within {allowed}.")
            }
            (0, _) => format!("it did not print {{\"type\":\"ready\"}} within {allowed}."),
            (_, Timing::Asleep(_)) => format!(
                "no reply within {}, the longest that we wait under a CPU limit of {allowed}{to_start}; it was asleep or waiting for input.",
                format_duration(Stopwatch::backstop(limit))
            ),
            (_, Timing::Late(time)) if replied => format!(
                "it replied after {}{unit}, and the limit was {allowed}{source}{to_start}.",
                format_duration(time)
            ),
            _ => format!("no reply within {allowed}{unit}{source}{to_start}."),
        };
        if reading.ahead > limit / 20 {
            let ahead = format_duration(reading.ahead);
            sentence += &format!(" That counts {ahead} for which it worked outside its own turn.");
        }
        Violation {
            reason: if self.turn == 0 { Reason::NoStart } else { Reason::Timeout },
            sentence,
        }
    }

    fn cause_of_end(&self, ending: Ending, stderr: &str, reserve: Option<u64>) -> (Reason, String) {
        if self.limits.memory_bytes.is_some() && judge::died_for_memory(stderr) {
            let jvm =
                reserve.map(|mib| format!(", of which the JVM keeps up to {mib} MiB for itself"));
            let (memory, jvm) = (self.memory(), jvm.unwrap_or_default());
            (Reason::Memory, format!("it ran out of memory; the limit is {memory}{jvm}."))
        } else if matches!(ending, Ending::TooManyProcesses(_)) {
            (Reason::Memory, format!("it ended with {ending}."))
        } else if self.turn == 0 {
            let ended = || format!("it ended with {ending} before it said {}.", self.ready());
            (Reason::NoStart, super::advice::syntax_error(stderr).unwrap_or_else(ended))
        } else {
            (Reason::Crash, format!("it ended with {ending} instead of moving."))
        }
    }

    /// The words with which the bot ends its start.
    fn ready(&self) -> &'static str {
        if self.protocol == Protocol::Kgp { "\"mode freeplay\"" } else { "\"ready\"" }
    }

    fn memory(&self) -> String {
        format_size(self.limits.memory_bytes.unwrap_or_default())
    }
}
