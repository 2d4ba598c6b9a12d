//! A process of the bot to experiment on. Nothing here is a ruling.

use std::rc::Rc;
use std::time::{Duration, Instant};

use mancala_referee::protocol::Reply;
use mancala_referee::rules::{Game, Side};

use super::checked::{CheckedBot, Request};
use crate::engine::dialect::Translator;
use crate::engine::player::{Monitor, MonitorOptions, Transport};
use crate::engine::referee::judge::Answer;
use crate::sandbox::{Ending, Stream, Usage};
use crate::support::error::Result;

const BETWEEN_LOOKS: Duration = Duration::from_millis(4);
/// A bot that prints more than this between two requests loses the start of it.
const KEPT_BYTES: usize = 256 << 10;
const MOST_REPLIES: usize = 10_000;
pub const SHORTEST_WAIT: Duration = Duration::from_secs(3);

pub struct Probe<'a> {
    transport: Transport,
    /// The pipes belong to it, so it is dropped after them.
    _monitor: Rc<Monitor>,
    translator: Box<dyn Translator>,
    checked: CheckedBot<'a>,
    closing: bool,
    /// The turn of the open request, when it was sent, and the bot's counters then.
    turn: u32,
    asked: (Instant, Usage),
    /// The replies since the request.
    pub answers: Vec<Answer>,
}

/// How long to wait for a reply that has this limit, before calling the bot silent.
pub fn time_to_wait(limit: Option<Duration>) -> Duration {
    limit.map_or(Duration::from_secs(60), |limit| longer(limit).max(SHORTEST_WAIT))
}

/// Twice as long, within what a person will sit through.
pub fn longer(time: Duration) -> Duration {
    time + time.min(Duration::from_secs(10))
}

impl<'a> Probe<'a> {
    /// A fresh process that has answered these requests, or `None` if this time it did not.
    pub fn after(
        checked: CheckedBot<'a>,
        requests: &[Request],
        traced: bool,
    ) -> Result<Option<Self>> {
        let limits = &checked.setup.settings.limits;
        let Ok(program) = checked.bot.program(limits) else { return Ok(None) };
        let monitor = Monitor::new(&checked.setup.launcher, None, MonitorOptions::default())?;
        let child = monitor.spawn(&program, limits.memory_bytes)?;
        let mut transport =
            Transport::new(child, checked.bot.protocol, traced.then(|| checked.bot.name.clone()));
        transport.keep_recent(KEPT_BYTES);
        let game = Game::new(checked.setup.settings.rules);
        let mut probe = Probe {
            transport,
            _monitor: monitor,
            translator: checked.bot.protocol.translator(game, Side::South),
            checked,
            closing: false,
            turn: 0,
            asked: (Instant::now(), Usage::default()),
            answers: Vec::new(),
        };
        Ok(requests.iter().all(|request| probe.ask(request).is_some()).then_some(probe))
    }

    /// Sends a request and waits, patiently, for its answer.
    pub fn ask(&mut self, request: &Request) -> Option<Answer> {
        let start_up = request.turn == 0 || !self.checked.bot.protocol.has_handshake();
        let extra =
            if start_up { time_to_wait(self.checked.start_limit()) } else { Duration::ZERO };
        self.open(request);
        self.wait(time_to_wait(self.checked.time_left().limit) + extra, Probe::has_answered);
        self.answer().cloned()
    }

    /// Sends a request, and forgets what came before it.
    pub fn open(&mut self, request: &Request) {
        self.transport.recent_lines.clear();
        self.transport.printed = 0;
        self.answers.clear();
        (self.turn, self.asked) = (request.turn, (Instant::now(), self.transport.child.usage()));
        self.send(&request.text);
    }

    pub fn send(&mut self, text: &str) {
        self.transport.outbox.extend_from_slice(text.as_bytes());
        self.transport.trace_outbox();
    }

    /// Closes the bot's input once it has taken all that was sent.
    pub fn close_input(&mut self) {
        self.closing = true;
    }

    /// Waits until `done` holds or the bot ends, for at most this much of the bot's own time.
    pub fn wait(&mut self, most: Duration, done: impl Fn(&Self) -> bool) -> bool {
        let (began, spent) = (Instant::now(), self.own_time());
        // Threads that queue together can make a bot's own time stand still.
        let backstop = most.saturating_mul(20);
        loop {
            self.exchange();
            if done(self) {
                return true;
            }
            let usage = self.transport.child.usage();
            let memory = self.checked.setup.settings.limits.memory_bytes;
            if memory.is_some_and(|limit| usage.memory > limit) {
                self.transport.pause();
                return false;
            }
            let own_time = self.own_time_at(usage).max(usage.cpu.saturating_sub(self.asked.1.cpu));
            if self.ending().is_some()
                || own_time.saturating_sub(spent) > most
                || began.elapsed() > backstop
            {
                return false;
            }
            std::thread::sleep(BETWEEN_LOOKS);
        }
    }

    /// The time since the request, less what the bot spent waiting for a core.
    pub fn own_time(&mut self) -> Duration {
        let usage = self.transport.child.usage();
        self.own_time_at(usage)
    }

    /// Whether the bot has been computing for most of the time since the request.
    pub fn is_busy(&mut self) -> bool {
        let usage = self.transport.child.usage();
        usage.runnable && usage.cpu.saturating_sub(self.asked.1.cpu) > self.own_time_at(usage) / 2
    }

    pub fn answer(&self) -> Option<&Answer> {
        self.answer_to(self.turn)
    }

    pub fn has_answered(&self) -> bool {
        self.answer().is_some()
    }

    pub fn answer_to(&self, turn: u32) -> Option<&Answer> {
        self.answers.iter().find(|answer| match answer {
            Ok(Reply::Move { turn_id, .. } | Reply::Swap { turn_id, .. }) => {
                *turn_id == i64::from(turn)
            }
            Ok(_) => turn == 0,
            Err(bad) => turn > 0 && bad.turn_id.is_none_or(|id| id == i64::from(turn)),
        })
    }

    pub fn has_moved(&self) -> bool {
        self.answers.iter().any(|answer| !matches!(answer, Ok(Reply::Ready { .. })))
    }

    /// Whether the pipe has taken all that was sent.
    pub fn has_read_all(&self) -> bool {
        self.transport.outbox.is_empty()
    }

    /// The whole lines on stdout since the request, and the text after them.
    pub fn stdout(&self) -> (String, String) {
        (self.transport.recent_lines.text(), self.transport.unfinished_line())
    }

    /// The bytes on both streams since the request.
    pub fn printed(&self) -> u64 {
        self.transport.printed
    }

    pub fn stderr(&self) -> String {
        self.transport.stderr_tail.text()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.transport.ending
    }

    fn own_time_at(&self, usage: Usage) -> Duration {
        let (sent, before) = self.asked;
        sent.elapsed().saturating_sub(usage.waited.saturating_sub(before.waited))
    }

    fn exchange(&mut self) {
        let transport = &mut self.transport;
        transport.flush();
        if self.closing && transport.outbox.is_empty() {
            self.closing = false;
            transport.child.close_stdin();
        }
        // The ending is noted first, so that all which was printed before it gets read.
        transport.ending = transport.ending.or_else(|| transport.child.try_exit());
        transport.drain(Stream::Stdout);
        transport.drain(Stream::Stderr);
        let mut parse = |line: &[u8]| self.translator.parse(line, self.turn);
        self.answers.extend(std::iter::from_fn(|| transport.next_reply(&mut parse, |_| None)));
        self.answers.truncate(MOST_REPLIES);
    }
}
