//! A running bot: its three pipes, and the tree of processes behind them.

use std::io;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use super::Ending;
use super::system::{Pipes, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// What a bot's whole tree has used since its launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Only grows.
    pub cpu: Duration,
    /// How long it was ready to run while others had the CPU. Only grows. A wait shows here
    /// once it has ended, so one may be under way while `runnable` holds.
    pub waited: Duration,
    /// Whether some thread is running, or waiting for a CPU.
    pub runnable: bool,
    /// Bytes now, without mapped files, and with shared pages counted once.
    pub memory: u64,
    /// Whether it has had children of a kind that `cpu` may miss.
    pub uncounted: bool,
}

/// Dropping it kills every process of the bot and empties its scratch folder.
pub struct Child {
    // The tree goes first, so that no bot lives to complain of a closed pipe.
    pub(super) tree: Tree,
    pub(super) pipes: Pipes,
}

impl Child {
    /// Never blocks: a full pipe gives `WouldBlock`, and a closed one `BrokenPipe`.
    pub fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pipes.try_write(bytes)
    }

    pub fn close_stdin(&mut self) {
        self.pipes.close_stdin();
    }

    /// `Ok(0)` is the end of the stream.
    pub fn poll_read(
        &mut self,
        stream: Stream,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        self.pipes.poll_read(stream, cx, buffer)
    }

    /// Asks the system now, whatever the runtime has heard. An empty pipe gives `WouldBlock`.
    pub fn try_read(&mut self, stream: Stream, buffer: &mut [u8]) -> io::Result<usize> {
        self.pipes.try_read(stream, buffer)
    }

    /// The end of the main process. Its children may live on.
    pub fn poll_exit(&mut self, cx: &mut Context<'_>) -> Poll<Ending> {
        self.tree.poll_exit(cx)
    }

    pub fn try_exit(&mut self) -> Option<Ending> {
        self.tree.try_exit()
    }

    /// When stdout was last written, where the system can tell. It may be one clock tick early.
    pub fn last_output_at(&self) -> Option<SystemTime> {
        self.pipes.last_output_at()
    }

    /// Also ends a bot that is over a quota which the system cannot enforce by itself.
    pub fn usage(&mut self) -> Usage {
        self.tree.usage()
    }

    pub fn pause(&mut self) {
        self.tree.pause();
    }

    pub fn resume(&mut self) {
        self.tree.resume();
    }
}
