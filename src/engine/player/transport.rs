//! The pipes or the connection to one bot: writes that never block, and output in bounded memory.

use std::io::ErrorKind;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use mancala_referee::protocol::Parsed;

use super::secret::SecretFilter;
use crate::engine::dialect::{Protocol, kgp};
use crate::engine::referee::advice::without_long_traces;
use crate::engine::referee::judge::Answer;
use crate::sandbox::{Child, Ending, Stream};
use crate::support::capped::Capped;
use crate::support::text::printable;

/// Only this much of the end of a line can hold a reply. The rest goes straight to the log.
const LINE_BYTES: usize = 1 << 20;
const LOG_HEAD_BYTES: usize = 32 << 10;
const LOG_TAIL_BYTES: usize = 32 << 10;
const EVIDENCE_BYTES: usize = 4 << 10;
/// Java prints up to 1,024 frames below an error's name.
const TRACE_BYTES: usize = 128 << 10;
/// Input that a bot leaves unread beyond this is dropped.
const UNREAD_BYTES: usize = 1 << 20;
const READ_BYTES: usize = 64 << 10;
/// Enough reads to empty the largest pipe that a bot can ask for.
const DRAIN_READS: usize = 16;
const BETWEEN_SAMPLES: Duration = Duration::from_micros(250);
const LONGEST_REST_WAIT: Duration = Duration::from_secs(1);

pub struct Transport {
    pub child: Child,
    /// Lines to send. What the pipe does not take stays here.
    pub outbox: Vec<u8>,
    /// The name to trace under.
    trace: Option<String>,
    traced_to: usize,
    buffer: Box<[u8]>,
    /// One for each stream. A client may print all that it sends.
    secrets: Option<[SecretFilter; 2]>,
    inbox: Vec<u8>,
    /// Where the next line of `inbox` begins, and how far it is known to have no newline.
    line_start: usize,
    searched_to: usize,
    stdout_open: bool,
    stderr_open: bool,
    pub ending: Option<Ending>,
    paused: bool,
    /// Bytes on both streams since the last request.
    pub printed: u64,
    pub log: Capped,
    /// Lines on stdout since the last request.
    pub recent_lines: Capped,
    pub stderr_tail: Capped,
}

impl Transport {
    pub fn new(child: Child, protocol: Protocol, trace: Option<String>) -> Transport {
        let filters = || [kgp::SECRET; 2].map(SecretFilter::after);
        Transport {
            child,
            outbox: Vec::new(),
            trace,
            traced_to: 0,
            buffer: vec![0; 1024].into(),
            secrets: (protocol == Protocol::Kgp).then(filters),
            inbox: Vec::new(),
            line_start: 0,
            searched_to: 0,
            stdout_open: true,
            stderr_open: true,
            ending: None,
            paused: false,
            printed: 0,
            log: Capped::new(LOG_HEAD_BYTES, LOG_TAIL_BYTES),
            recent_lines: Capped::new(0, EVIDENCE_BYTES),
            stderr_tail: Capped::new(0, TRACE_BYTES),
        }
    }

    /// Keeps more of the lines on stdout than a ruling quotes.
    pub fn keep_recent(&mut self, bytes: usize) {
        self.recent_lines = Capped::new(0, bytes);
    }

    /// Does all that should be off the bot's clock, before the outbox is flushed.
    pub fn begin_request(&mut self) {
        self.printed = 0;
        self.recent_lines.clear();
        self.trace_outbox();
    }

    pub fn pause(&mut self) {
        if !std::mem::replace(&mut self.paused, true) {
            self.child.pause();
        }
    }

    pub fn resume(&mut self) {
        if std::mem::take(&mut self.paused) {
            self.child.resume();
        }
    }

    /// Shows what is about to be sent. It is apart from sending so that it is off the bot's clock.
    pub fn trace_outbox(&mut self) {
        self.show(">", &self.outbox[self.traced_to..]);
        self.traced_to = self.outbox.len();
    }

    /// Sends as much of the outbox as the pipe takes now.
    pub fn flush(&mut self) {
        if self.outbox.is_empty() {
            return;
        }
        let done = match self.child.try_write(&self.outbox) {
            Ok(written) => written,
            Err(error)
                if error.kind() == ErrorKind::WouldBlock && self.outbox.len() < UNREAD_BYTES =>
            {
                0
            }
            // A bot may close its input; only failing to reply is a fault.
            Err(_) => self.outbox.len(),
        };
        self.outbox.drain(..done);
        self.traced_to = self.outbox.len();
    }

    /// Ready once there is new output or the bot has ended.
    pub fn poll_change(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let mut change = Poll::Pending;
        for stream in [Stream::Stderr, Stream::Stdout] {
            if self.is_open(stream)
                && let Poll::Ready(read) = self.child.poll_read(stream, context, &mut self.buffer)
            {
                self.take_in(stream, read.unwrap_or(0));
                change = Poll::Ready(());
            }
        }
        if change.is_pending()
            && self.ending.is_none()
            && let Poll::Ready(ending) = self.child.poll_exit(context)
        {
            self.ending = Some(ending);
            self.drain(Stream::Stderr);
            self.drain(Stream::Stdout);
            self.end_line();
            change = Poll::Ready(());
        }
        change
    }

    /// Waits until the bot has nothing left to do, or has used this much CPU time. What it says
    /// meanwhile goes to the log.
    pub fn await_rest(&mut self, most: Duration) {
        let (began, first) = (Instant::now(), self.child.usage());
        let mut last = first;
        while last.cpu < first.cpu + most && began.elapsed() < LONGEST_REST_WAIT {
            std::thread::sleep(BETWEEN_SAMPLES);
            self.drain(Stream::Stderr);
            self.drain(Stream::Stdout);
            self.log_lines();
            // One sample could fall just between one process's end and another's waking.
            let before = std::mem::replace(&mut last, self.child.usage());
            if !before.runnable && !last.runnable && before.cpu == last.cpu {
                return;
            }
        }
    }

    /// Reads what the pipe holds at this moment.
    pub fn drain(&mut self, stream: Stream) {
        let limit = self.printed + (DRAIN_READS * READ_BYTES) as u64;
        while self.printed < limit && self.read_now(stream) {}
    }

    /// One read that does not wait. It tells whether there may be more.
    fn read_now(&mut self, stream: Stream) -> bool {
        if !self.is_open(stream) {
            return false;
        }
        let room = self.buffer.len();
        match self.child.try_read(stream, &mut self.buffer) {
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                false
            }
            read => {
                let length = read.unwrap_or(0);
                self.take_in(stream, length);
                // Two pipes that are read as one are not both emptied by a short read.
                length == room || length > 0 && self.secrets.is_some()
            }
        }
    }

    /// Goes through the whole lines that have been read, up to a reply that is not ignored. All
    /// else goes to the log.
    pub fn next_reply(
        &mut self,
        mut parse: impl FnMut(&[u8]) -> Option<Parsed>,
        why_ignored: impl Fn(&Answer) -> Option<&'static str>,
    ) -> Option<Answer> {
        while let Some(found) = memchr::memchr(b'\n', &self.inbox[self.searched_to..]) {
            let end = self.searched_to + found + 1;
            let line = &self.inbox[self.line_start..end];
            (self.line_start, self.searched_to) = (end, end);
            self.show("<", line);
            self.recent_lines.push(line);
            let Some(parsed) = parse(line) else {
                self.log.push(line);
                continue;
            };
            if let Some(why) = why_ignored(&parsed.reply) {
                self.log.push(line);
                self.log.push(format!("[kalah: that reply was dropped: {why}]\n").as_bytes());
                continue;
            }
            let before = &line[..parsed.start];
            let text = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
            if !text.trim_ascii().is_empty() {
                self.log.push(before);
                self.log.push(b"\n");
            }
            return Some(parsed.reply);
        }
        self.searched_to = self.inbox.len();
        None
    }

    /// Logs the lines that have been read, without looking for a reply.
    pub fn log_lines(&mut self) {
        self.next_reply(|_| None, |_| None);
    }

    /// The end of the text that has not been gone through as lines.
    pub fn unfinished_line(&self) -> String {
        let rest = &self.inbox[self.line_start..];
        String::from_utf8_lossy(&rest[rest.len().saturating_sub(EVIDENCE_BYTES)..]).into_owned()
    }

    /// Logs the text that no newline has followed, and returns its end.
    pub fn take_unfinished_line(&mut self) -> String {
        self.log_lines();
        let text = self.unfinished_line();
        let rest = &self.inbox[self.line_start..];
        self.show("< (no newline)", rest);
        self.log.push(rest);
        (self.line_start, self.searched_to) = (self.inbox.len(), self.inbox.len());
        text
    }

    /// Everything that was printed since this was last called.
    pub fn take_log(&mut self) -> String {
        if self.ending.is_none() {
            self.drain(Stream::Stderr);
        }
        self.take_unfinished_line();
        let text = self.log.text();
        self.log.clear();
        text
    }

    pub fn last_stderr(&self) -> String {
        let mut end = Capped::new(0, EVIDENCE_BYTES);
        end.push(without_long_traces(&self.stderr_tail.text()).as_bytes());
        end.text()
    }

    /// The last text of a bot that has ended counts as a line even without a newline.
    fn end_line(&mut self) {
        if self.inbox.len() > self.line_start && !self.inbox.ends_with(b"\n") {
            self.inbox.push(b'\n');
        }
    }

    fn is_open(&self, stream: Stream) -> bool {
        match stream {
            Stream::Stdout => self.stdout_open,
            Stream::Stderr => self.stderr_open,
        }
    }

    fn take_in(&mut self, stream: Stream, length: usize) {
        self.printed += length as u64;
        if let Some(filters) = &mut self.secrets {
            filters[stream as usize].apply(&mut self.buffer[..length]);
        }
        match stream {
            Stream::Stdout if length == 0 => self.stdout_open = false,
            Stream::Stderr if length == 0 => self.stderr_open = false,
            Stream::Stdout => {
                self.make_room();
                self.inbox.extend_from_slice(&self.buffer[..length]);
            }
            Stream::Stderr => {
                let bytes = &self.buffer[..length];
                self.show("!", bytes);
                self.log.push(bytes);
                self.stderr_tail.push(bytes);
            }
        }
        // Most bots never fill the small buffer, and a fresh process should be cheap.
        if length == self.buffer.len() && length < READ_BYTES {
            self.buffer = vec![0; READ_BYTES].into();
        }
    }

    fn make_room(&mut self) {
        if self.searched_to - self.line_start > 2 * LINE_BYTES {
            let cut = self.searched_to - LINE_BYTES;
            self.log.push(&self.inbox[self.line_start..cut]);
            self.line_start = cut;
        }
        self.inbox.drain(..self.line_start);
        self.searched_to -= std::mem::take(&mut self.line_start);
    }

    fn show(&self, direction: &str, bytes: &[u8]) {
        let Some(name) = &self.trace else { return };
        for line in String::from_utf8_lossy(bytes).lines() {
            log::info!("{} {direction} {}", printable(name), printable(line));
        }
    }
}
