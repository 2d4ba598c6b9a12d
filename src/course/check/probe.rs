//! A process of the bot to experiment on. Nothing here is a ruling.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use mancala_referee::protocol::{BadReply, Reply};
use mancala_referee::rules::{Game, Side};
use tokio::runtime::Runtime;

use super::subject::{Request, Subject};
use crate::sandbox::{Child, Ending, Stream, Usage};
use crate::support::error::{IoContext, Result};
use crate::support::text::printable;

const BETWEEN_LOOKS: Duration = Duration::from_millis(4);
/// A bot that prints more than this between two requests loses the start of it.
const KEPT_BYTES: usize = 256 << 10;
/// How long the least patient experiment waits.
pub const LEAST_PATIENCE: Duration = Duration::from_secs(3);

pub type Heard = Result<Reply, BadReply>;

pub struct Probe<'a> {
    // The pipes belong to the runtime, so they are dropped first.
    child: Child,
    runtime: Runtime,
    subject: Subject<'a>,
    traced: bool,
    outbox: Vec<u8>,
    closing: bool,
    /// The turn of the open request, when it was sent, and the bot's counters then.
    turn: u32,
    asked: (Instant, Usage),
    stdout: Vec<u8>,
    /// Where the line begins that has no newline yet.
    line_start: usize,
    stderr: Vec<u8>,
    /// The replies since the request.
    pub heard: Vec<Heard>,
    pub ending: Option<Ending>,
}

/// How long to wait for a reply that has this limit, before calling the bot silent.
pub fn patience(limit: Option<Duration>) -> Duration {
    limit.map_or(Duration::from_secs(60), |limit| longer(limit).max(LEAST_PATIENCE))
}

/// Twice as long, within what a person will sit through.
pub fn longer(time: Duration) -> Duration {
    time + time.min(Duration::from_secs(10))
}

impl<'a> Probe<'a> {
    /// A fresh process that has answered these requests, or `None` if this time it did not.
    pub fn after(subject: Subject<'a>, requests: &[Request], traced: bool) -> Result<Option<Self>> {
        let limits = &subject.setup.settings.limits;
        let Ok(program) = subject.bot.program(limits) else { return Ok(None) };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .trying_to("start a bot")?;
        let spawning = async { subject.setup.launcher.spawn(&program, limits.memory_bytes, None) };
        let mut probe = Probe {
            child: runtime.block_on(spawning)?,
            runtime,
            subject,
            traced,
            outbox: Vec::new(),
            closing: false,
            turn: 0,
            asked: (Instant::now(), Default::default()),
            stdout: Vec::new(),
            line_start: 0,
            stderr: Vec::new(),
            heard: Vec::new(),
            ending: None,
        };
        Ok(requests.iter().all(|request| probe.ask(request).is_some()).then_some(probe))
    }

    /// Sends a request and waits, patiently, for its answer.
    pub fn ask(&mut self, request: &Request) -> Option<Heard> {
        let start_up = request.turn == 0 || !self.subject.bot.protocol.has_handshake();
        let extra = if start_up { patience(self.subject.start_limit()) } else { Duration::ZERO };
        self.open(request);
        self.wait(patience(self.subject.time_left().limit) + extra, Probe::has_answered);
        self.answer().cloned()
    }

    /// Sends a request, and forgets what came before it.
    pub fn open(&mut self, request: &Request) {
        self.stdout.drain(..std::mem::take(&mut self.line_start));
        self.heard.clear();
        (self.turn, self.asked) = (request.turn, (Instant::now(), self.child.usage()));
        self.send(&request.text);
    }

    pub fn send(&mut self, text: &str) {
        self.show(">", text.as_bytes());
        self.outbox.extend_from_slice(text.as_bytes());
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
            let usage = self.child.usage();
            let memory = self.subject.setup.settings.limits.memory_bytes;
            if memory.is_some_and(|limit| usage.memory > limit) {
                self.child.pause();
                return false;
            }
            let own_time = self.own_time_at(usage).max(usage.cpu.saturating_sub(self.asked.1.cpu));
            if self.ending.is_some()
                || own_time.saturating_sub(spent) > most
                || began.elapsed() > backstop
            {
                return false;
            }
            self.runtime.block_on(async { tokio::time::sleep(BETWEEN_LOOKS).await });
        }
    }

    /// The time since the request, less what the bot spent waiting for a core.
    pub fn own_time(&mut self) -> Duration {
        let usage = self.child.usage();
        self.own_time_at(usage)
    }

    /// Whether the bot has been computing for most of the time since the request.
    pub fn is_busy(&mut self) -> bool {
        let usage = self.child.usage();
        usage.runnable && usage.cpu.saturating_sub(self.asked.1.cpu) > self.own_time_at(usage) / 2
    }

    pub fn answer(&self) -> Option<&Heard> {
        self.answer_to(self.turn)
    }

    pub fn has_answered(&self) -> bool {
        self.answer().is_some()
    }

    pub fn answer_to(&self, turn: u32) -> Option<&Heard> {
        self.heard.iter().find(|heard| match heard {
            Ok(Reply::Move { turn_id, .. } | Reply::Swap { turn_id, .. }) => {
                *turn_id == i64::from(turn)
            }
            Ok(_) => turn == 0,
            Err(bad) => turn > 0 && bad.turn_id.is_none_or(|id| id == i64::from(turn)),
        })
    }

    pub fn has_moved(&self) -> bool {
        self.heard.iter().any(|heard| !matches!(heard, Ok(Reply::Ready { .. })))
    }

    /// Whether the pipe has taken all that was sent.
    pub fn has_read_all(&self) -> bool {
        self.outbox.is_empty()
    }

    /// The whole lines on stdout since the request, and the text after them.
    pub fn stdout(&self) -> (String, String) {
        let (lines, rest) = self.stdout.split_at(self.line_start);
        (String::from_utf8_lossy(lines).into_owned(), String::from_utf8_lossy(rest).into_owned())
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.stderr).into_owned()
    }

    fn own_time_at(&self, usage: Usage) -> Duration {
        let (sent, before) = self.asked;
        sent.elapsed().saturating_sub(usage.waited.saturating_sub(before.waited))
    }

    fn exchange(&mut self) {
        while !self.outbox.is_empty() {
            match self.child.try_write(&self.outbox) {
                Ok(0) => break,
                Ok(written) => drop(self.outbox.drain(..written)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(_) => self.outbox.clear(),
            }
        }
        if self.closing && self.outbox.is_empty() {
            self.closing = false;
            self.child.close_stdin();
        }
        // The ending is noted first, so that all which was printed before it gets read.
        self.ending = self.ending.or_else(|| self.child.try_exit());
        let mut buffer = [0; 16 << 10];
        for stream in [Stream::Stdout, Stream::Stderr] {
            for _ in 0..KEPT_BYTES / buffer.len() {
                let Ok(length @ 1..) = self.child.try_read(stream, &mut buffer) else { break };
                match stream {
                    Stream::Stdout => self.take_stdout(&buffer[..length]),
                    Stream::Stderr => {
                        self.show("!", &buffer[..length]);
                        self.stderr.extend_from_slice(&buffer[..length]);
                        trim(&mut self.stderr);
                    }
                }
            }
        }
    }

    fn take_stdout(&mut self, bytes: &[u8]) {
        const MOST_REPLIES: usize = 10_000;
        let game = Game::new(self.subject.setup.settings.rules);
        let translator = self.subject.bot.protocol.translator(game, Side::South);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.stdout.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let line = &self.stdout[self.line_start..];
                self.show("<", line);
                let parsed =
                    translator.hear(line, self.turn).filter(|_| self.heard.len() < MOST_REPLIES);
                self.heard.extend(parsed.map(|parsed| parsed.reply));
                self.line_start = self.stdout.len();
            }
        }
        self.line_start = self.line_start.saturating_sub(trim(&mut self.stdout));
    }

    fn show(&self, direction: &str, bytes: &[u8]) {
        for line in String::from_utf8_lossy(bytes).lines().filter(|_| self.traced) {
            noteln!("{} {direction} {}", printable(&self.subject.bot.name), printable(line));
        }
    }
}

/// Drops the start of overlong output, and says how much.
fn trim(output: &mut Vec<u8>) -> usize {
    let excess = if output.len() > 2 * KEPT_BYTES { output.len() - KEPT_BYTES } else { 0 };
    output.drain(..excess);
    excess
}
