//! A bot's pipes. Plain Windows pipes cannot be polled, so a thread serves each.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, SystemTime};

use crate::sandbox::Stream;

const MAX_UNREAD_BYTES: usize = 64 << 10;
const MAX_UNWRITTEN_LINES: usize = 256;
/// How long an exit waits for the ends of pipes that a child of the bot may be holding open.
const FINAL_OUTPUT_WAIT: Duration = Duration::from_millis(50);

pub struct Pipes {
    stdin: Option<SyncSender<Vec<u8>>>,
    outputs: [Arc<Output>; 2],
}

/// Lets an exit be reported only after what was written before it.
pub struct FinalOutput([Arc<Output>; 2]);

#[derive(Default)]
struct Output {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    unread: VecDeque<u8>,
    written_at: Option<SystemTime>,
    closed: bool,
    waker: Option<Waker>,
}

pub fn background(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).map(drop)
}

impl Pipes {
    /// Also returns the bot's stdin, stdout and stderr.
    pub(super) fn open() -> io::Result<(Pipes, (PipeReader, PipeWriter, PipeWriter))> {
        let (bot_stdin, mut to_bot) = io::pipe()?;
        let (stdin, lines) = sync_channel::<Vec<u8>>(MAX_UNWRITTEN_LINES);
        background(move || drop(lines.iter().try_for_each(|line| to_bot.write_all(&line))))?;
        let (stdout, bot_stdout) = Output::open()?;
        let (stderr, bot_stderr) = Output::open()?;
        Ok((
            Pipes { stdin: Some(stdin), outputs: [stdout, stderr] },
            (bot_stdin, bot_stdout, bot_stderr),
        ))
    }

    pub(super) fn final_output(&self) -> FinalOutput {
        FinalOutput(self.outputs.clone())
    }

    pub fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.stdin.as_ref().map(|stdin| stdin.try_send(bytes.to_vec())) {
            Some(Ok(())) => Ok(bytes.len()),
            Some(Err(TrySendError::Full(_))) => Err(io::ErrorKind::WouldBlock.into()),
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn poll_read(
        &mut self,
        stream: Stream,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        self.outputs[stream as usize]
            .take(buffer, Some(cx.waker()))
            .map_or(Poll::Pending, Poll::Ready)
    }

    pub fn try_read(&mut self, stream: Stream, buffer: &mut [u8]) -> io::Result<usize> {
        self.outputs[stream as usize].take(buffer, None).ok_or(io::ErrorKind::WouldBlock)?
    }

    pub fn last_output_at(&self) -> Option<SystemTime> {
        self.outputs[Stream::Stdout as usize].lock().written_at
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        self.outputs.iter().for_each(|output| output.change(|state| state.closed = true));
    }
}

impl FinalOutput {
    pub fn wait(&self) {
        for output in &self.0 {
            let is_open = |state: &mut State| !state.closed;
            drop(output.changed.wait_timeout_while(output.lock(), FINAL_OUTPUT_WAIT, is_open));
        }
    }
}

impl Output {
    fn open() -> io::Result<(Arc<Output>, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        let output = Arc::new(Output::default());
        let filled = Arc::clone(&output);
        background(move || filled.fill_from(reader))?;
        Ok((output, writer))
    }

    fn fill_from(&self, mut pipe: PipeReader) {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            self.change(|state| {
                state.unread.extend(&buffer[..length]);
                state.written_at = Some(SystemTime::now());
            });
            let is_full = |it: &mut State| it.unread.len() >= MAX_UNREAD_BYTES && !it.closed;
            if self.changed.wait_while(self.lock(), is_full).is_ok_and(|state| state.closed) {
                return;
            }
        }
        self.change(|state| state.closed = true);
    }

    /// `None` if there is nothing yet.
    fn take(&self, buffer: &mut [u8], waker: Option<&Waker>) -> Option<io::Result<usize>> {
        let mut state = self.lock();
        if state.unread.is_empty() && !state.closed {
            state.waker = waker.cloned().or(state.waker.take());
            return None;
        }
        self.changed.notify_all();
        state.unread.make_contiguous();
        Some(state.unread.read(buffer))
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        state.waker.take().into_iter().for_each(Waker::wake);
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
