//! A bot as a player: its process, and the measuring of each request.
//!
//! A quick reply costs two looks at the clock. Only once a reply has taken a while do we ask the
//! system what the bot has used.

use std::rc::Rc;
use std::time::{Duration, Instant};

use mancala_referee::protocol::{End, Reply};
use mancala_referee::record::{Clock, Limits, Reason};
use mancala_referee::rules::{Game, Move, Side};

use super::meter::{BETWEEN_LOOKS, Meter, Sample, freshness};
use super::{Monitor, Player, Transport};
use crate::engine::bots::{Bot, JVM_RESERVE_MIB, Language};
use crate::engine::dialect::{Prompt, Translator};
use crate::engine::referee::advice::{BotTraits, last_error};
use crate::engine::referee::judge::Answer;
use crate::engine::referee::stopwatch::Reading;
use crate::engine::referee::{OUTPUT_LIMIT, Observation, OpenRequest, Output, judge};
use crate::sandbox::{Ending, OwnFolder, Stream, Usage};
use crate::support::error::{Error, Result};

/// How long a bot has to exit after `end`.
const GRACE: Duration = Duration::from_secs(1);
/// The grace of a bot that did not answer: enough to see what it had left unflushed.
const GRACE_AFTER_SILENCE: Duration = Duration::from_millis(250);
/// The grace of a bot that has been told to stop. The stock clients never exit.
const GRACE_AFTER_STOP: Duration = Duration::from_millis(10);
/// The least and the most CPU time that a bot gets to wind up a turn, which its next move pays for.
const WINDING_UP: (Duration, Duration) = (Duration::from_millis(5), Duration::from_millis(50));
/// How closely we watch a bot that has nearly had its time.
const SHORTEST_LOOK: Duration = Duration::from_millis(1);
/// A bot that only reads and writes uses up to this much between its quick replies.
const AHEAD_NOISE: Duration = Duration::from_millis(3);
/// Windows counts CPU time in steps, so a smaller amount may be no work at all.
const CPU_GRAIN: Duration = Duration::from_millis(if cfg!(windows) { 32 } else { 0 });

pub struct BotPlayer {
    process: Option<Process>,
    /// What processes that have been stopped printed.
    log: String,
    bot: Bot,
    limits: Limits,
    monitor: Rc<Monitor>,
}

struct Process {
    transport: Transport,
    translator: Box<dyn Translator>,
    /// The copy that it runs in, as its error messages would spell it.
    folder: String,
    /// The latest sample from outside a request.
    baseline: Sample,
    /// The CPU time of the process up to which it has been charged.
    paid: Duration,
    /// Whether it has been found working outside its turn.
    works_ahead: bool,
    /// Measures the open request, once that has been sent.
    meter: Option<Meter>,
    /// Whether the open request has had its reply.
    has_replied: bool,
    at_fault: Output,
    reusable: bool,
    grace: Duration,
    /// When its grace runs out, once its input has been closed.
    exit_by: Option<Instant>,
}

impl BotPlayer {
    /// No process is launched until the game starts.
    pub fn new(bot: &Bot, limits: &Limits, monitor: &Rc<Monitor>) -> BotPlayer {
        let (bot, monitor) = (bot.clone(), Rc::clone(monitor));
        BotPlayer { process: None, log: String::new(), bot, limits: *limits, monitor }
    }

    pub fn is(&self, bot: &Bot, limits: &Limits) -> bool {
        (&self.bot.name, self.bot.hash, &self.limits) == (&bot.name, bot.hash, limits)
    }

    /// Closes its input. It then has its grace in which to exit.
    pub fn dismiss(&mut self) {
        let Some(process) = &mut self.process else { return };
        process.transport.resume();
        process.transport.child.close_stdin();
        process.transport.printed = 0;
        process.exit_by = Some(Instant::now() + process.grace);
    }

    /// Everything that the bot printed since this was last called.
    pub fn take_log(&mut self) -> String {
        match &mut self.process {
            Some(process) => process.transport.take_log(),
            None => std::mem::take(&mut self.log),
        }
    }

    fn is_over_memory(limits: &Limits, usage: Usage) -> bool {
        limits.memory_bytes.is_some_and(|limit| usage.memory > limit)
    }
}

impl Player for BotPlayer {
    fn traits(&self) -> BotTraits {
        self.bot.traits()
    }

    fn start(&mut self, first: Game, side: Side, seed: u32) -> Result<()> {
        let protocol = self.bot.protocol;
        let translator = protocol.translator(first, side);
        let process = match &mut self.process {
            Some(kept) => {
                (kept.translator, kept.works_ahead) = (translator, false);
                kept.transport.stderr_tail.clear();
                kept
            }
            None => {
                // `observe` reports a failed build.
                let Ok(program) = self.bot.program(&self.limits) else { return Ok(()) };
                let child = self.monitor.spawn(&program, self.limits.memory_bytes)?;
                let trace = self.monitor.options.trace.then(|| self.bot.name.clone());
                let own_folder = program.own_folder.as_deref().map(OwnFolder::root);
                let folder = child.host_copy().or(own_folder).unwrap_or(&program.folder).join("");
                let mut transport = Transport::new(child, protocol, trace);
                transport.log.push(std::mem::take(&mut self.log).as_bytes());
                self.process.insert(Process {
                    transport,
                    translator,
                    folder: folder.to_string_lossy().into_owned(),
                    baseline: self.monitor.sample(Usage::default()),
                    paid: Duration::ZERO,
                    works_ahead: false,
                    meter: None,
                    has_replied: false,
                    at_fault: Output::default(),
                    reusable: false,
                    grace: if protocol.thinks_until_stopped() { GRACE_AFTER_STOP } else { GRACE },
                    exit_by: None,
                })
            }
        };
        process.meter = None;
        process.translator.start(seed, &mut process.transport.outbox);
        Ok(())
    }

    fn ask(&mut self, prompt: &Prompt<'_>) {
        let Some(process) = &mut self.process else { return };
        process.meter = None;
        process.translator.turn(prompt, &mut process.transport.outbox);
    }

    fn observe(&mut self, request: &OpenRequest) -> Result<Observation> {
        let BotPlayer { bot, limits, monitor, .. } = self;
        let Some(process) = &mut self.process else {
            let why = bot.failure().map(|it| Observation::NotLaunched(it.reason, it.why.clone()));
            return why.ok_or_else(|| Error::host("a game went on without its bot"));
        };
        if request.turn == 0 && !bot.protocol.has_handshake() {
            return Ok(Observation::Reply(Ok(Reply::Ready { reuse: false }), Reading::default()));
        }
        // One call for the whole wait, so that a flood on one pipe cannot hide the other.
        let mut observation = monitor.runtime.block_on(process.observe(request, limits, monitor));
        process.has_replied = matches!(observation, Observation::Reply(..));
        match &mut observation {
            Observation::Reply(Ok(Reply::Ready { reuse }), _) => {
                process.reusable = *reuse && monitor.options.reuse_processes;
                if limits.clock == Clock::Cpu {
                    process.baseline = monitor.sample(process.transport.child.usage());
                    process.paid = process.baseline.usage.cpu;
                }
                return Ok(observation);
            }
            Observation::Reply(..) => return Ok(observation),
            Observation::Ended { ending, jvm_reserve_mib, .. } => {
                *jvm_reserve_mib =
                    (bot.language == Some(Language::Java)).then_some(JVM_RESERVE_MIB);
                // A shutdown or a cancelled cluster job may reach the bot just before it reaches us.
                if ending.is_termination_request() {
                    std::thread::sleep(Duration::from_millis(300));
                }
                if *ending == Ending::SupervisorLost && !monitor.must_stop() {
                    return Err(Error::host(format!(
                        "the process that supervised {} was killed, perhaps for lack of memory. No bot is blamed; repeat the command.",
                        bot.name
                    )));
                }
            }
            _ => {}
        }
        if monitor.must_stop() { Err(Error::Interrupted) } else { Ok(observation) }
    }

    fn standing_reply(&self) -> Option<Answer> {
        self.process.as_ref()?.translator.standing()
    }

    fn end_turn(&mut self, request: &OpenRequest) {
        let is_thinking = self.bot.protocol.thinks_until_stopped();
        let Some(Process { transport, translator, has_replied, .. }) =
            self.process.as_mut().filter(|_| is_thinking)
        else {
            return;
        };
        let most = (request.deadline() / 20).clamp(WINDING_UP.0, WINDING_UP.1);
        transport.resume();
        // FAU's Python client kills its search on `stop`. A search that has only just sent its
        // `yield` still holds a lock, without which no later one could send a move.
        if *has_replied {
            transport.await_rest(most);
        }
        translator.end_turn(&mut transport.outbox);
        transport.trace_outbox();
        transport.flush();
        transport.await_rest(most);
        transport.pause();
    }

    fn pause(&mut self) {
        if let Some(process) = &mut self.process {
            process.transport.pause();
        }
    }

    fn note_fault(&mut self, reason: Reason, replied: bool) {
        let Some(process) = &mut self.process else { return };
        let transport = &mut process.transport;
        let (lines, printed) = (transport.recent_lines.text(), transport.printed);
        process.at_fault = Output { lines, printed, ending: transport.ending, ..Output::default() };
        process.reusable = false;
        // A doubled reply with no `turn_id` must not count for the next turn as well.
        if self.bot.protocol.is_stateless() {
            transport.log_lines();
        }
        if !replied {
            process.at_fault.unfinished_line = transport.take_unfinished_line();
            process.grace = match reason {
                Reason::Memory | Reason::OutputLimit => Duration::ZERO,
                _ => GRACE_AFTER_SILENCE,
            };
        }
        transport.recent_lines.clear();
    }

    fn output(&mut self) -> Output {
        let Some(process) = &mut self.process else { return Output::default() };
        process.transport.drain(Stream::Stderr);
        let stderr = process.transport.last_stderr().replace(&process.folder, "");
        let ending = process.at_fault.ending;
        let cause = |ending: Ending| {
            let own = self.bot.cause_of(last_error(&stderr));
            own.or_else(|| self.monitor.launcher.likely_denial(&ending, &stderr))
        };
        Output {
            cause: ending.and_then(cause),
            after_close: process.transport.recent_lines.text(),
            stderr,
            ..std::mem::take(&mut process.at_fault)
        }
    }

    fn end(&mut self, moves: &[Move], end: End) {
        let Some(process) = &mut self.process else { return };
        process.translator.end(moves, end, &mut process.transport.outbox);
        process.transport.trace_outbox();
        process.transport.resume();
        process.transport.flush();
        if !process.reusable {
            self.dismiss();
        }
    }

    fn is_exiting(&mut self) -> bool {
        let Some(Process { transport, exit_by, .. }) = &mut self.process else { return false };
        let Some(deadline) = *exit_by else { return false };
        let due = deadline.min(Instant::now() + BETWEEN_LOOKS);
        let runs_on = |it: &Transport| it.ending.is_none() && it.printed < OUTPUT_LIMIT;
        self.monitor.runtime.block_on(async {
            while runs_on(transport) && Instant::now() < due {
                self.monitor.wait(due, |context| transport.poll_change(context)).await;
                transport.log_lines();
            }
        });
        let exiting = runs_on(transport)
            && due < deadline
            && !self.monitor.must_stop()
            && !BotPlayer::is_over_memory(&self.limits, transport.child.usage());
        if !exiting && exit_by.take().is_some() && transport.ending.is_none() {
            // It must not run on while its opponent exits.
            transport.pause();
        }
        exiting
    }

    fn is_reusable(&self) -> bool {
        self.process.as_ref().is_some_and(|process| process.reusable)
    }

    fn stop(&mut self) {
        self.log = self.take_log();
        self.process = None;
    }
}

impl Process {
    /// Sends the request if it is new, and waits for the reply until the meter's next look.
    async fn observe(
        &mut self,
        request: &OpenRequest,
        limits: &Limits,
        monitor: &Monitor,
    ) -> Observation {
        let Process { transport, translator, baseline, paid, works_ahead, .. } = self;
        let (turn, on_wall_clock) = (request.turn, request.stopwatch.clock == Clock::Wall);
        let over_memory = |sample: &Sample| BotPlayer::is_over_memory(limits, sample.usage);
        let (meter, mut now) = match &mut self.meter {
            Some(meter) => (meter, Instant::now()),
            None => {
                transport.begin_request();
                let (mut started, mut ahead) = (Instant::now(), Duration::ZERO);
                // On the CPU clock the baseline stays at the last reply, so that thinking ahead
                // is charged.
                if on_wall_clock && started - baseline.at > freshness(request.stopwatch.limit) {
                    *baseline = monitor.sample(transport.child.usage());
                    started = baseline.at;
                    let unpaid_from = std::mem::replace(paid, baseline.usage.cpu);
                    ahead = paid.saturating_sub(unpaid_from + CPU_GRAIN);
                    *works_ahead |= ahead > AHEAD_NOISE.max(freshness(request.stopwatch.limit));
                    if over_memory(baseline) {
                        return Observation::OverMemory;
                    }
                }
                let meter = Meter::new(started, *baseline, request.stopwatch.limit, (*paid, ahead));
                (self.meter.insert(meter), started)
            }
        };
        transport.flush();
        // Only now, so that it has no time between the sample and the start of its clock.
        transport.resume();

        let mut looked_at = None;
        loop {
            let parse = |line: &[u8]| translator.parse(line, turn);
            if let Some(reply) = transport.next_reply(parse, |it| judge::why_ignored(turn, it)) {
                let quick = meter.at_quick_reply(now).filter(|_| on_wall_clock);
                // After a quick reply a pause would cost more than most bots could gain.
                if on_wall_clock && (quick.is_none() || *works_ahead) {
                    transport.pause();
                }
                if let Some(reading) = quick {
                    *paid += reading.elapsed * monitor.cores();
                    return Observation::Reply(reply, reading);
                }
                *baseline = monitor.sample(transport.child.usage());
                let stamp = transport.child.last_output_at();
                let reading = meter.at_reply(now, baseline, stamp, || monitor.take_idle_time());
                *paid = baseline.usage.cpu;
                if on_wall_clock {
                    // What it cannot have used within the reply's time is owed on its next move.
                    *paid -= reading.cpu.saturating_sub(reading.elapsed * monitor.cores());
                }
                return match over_memory(baseline) {
                    true => Observation::OverMemory,
                    false => Observation::Reply(reply, reading),
                };
            }
            if let Some(ending) = transport.ending {
                let stderr = transport.last_stderr();
                return Observation::Ended { ending, stderr, jvm_reserve_mib: None };
            }
            if let Some(looked_at) = looked_at {
                let sample = monitor.sample(transport.child.usage());
                if over_memory(&sample) {
                    return Observation::OverMemory;
                }
                let reading = meter.at_silence(looked_at, &sample, || monitor.take_idle_time());
                // A turn can end with a silence, and the next must not pay for it again.
                (*baseline, *paid) = (sample, sample.usage.cpu);
                if translator.standing().is_some() {
                    let left =
                        request.deadline().saturating_sub(request.stopwatch.charge(&reading));
                    meter.due = meter.due.min(sample.at + left.clamp(SHORTEST_LOOK, BETWEEN_LOOKS));
                }
                return Observation::Silence(reading);
            }
            if transport.printed > OUTPUT_LIMIT {
                return Observation::Flooded;
            }
            let unsent = transport.outbox.len();
            translator.follow_up(&mut transport.outbox);
            if transport.outbox.len() > unsent {
                transport.trace_outbox();
                transport.flush();
            }

            monitor.wait(meter.due, |context| transport.poll_change(context)).await;
            now = Instant::now();
            if now >= meter.due {
                // Whatever is in the pipe arrived before we looked, however late we are.
                transport.drain(Stream::Stdout);
                looked_at = Some(std::mem::replace(&mut now, Instant::now()));
            }
        }
    }
}
