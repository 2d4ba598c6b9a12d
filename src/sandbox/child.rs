//! A running bot: its three pipes, and the tree of processes behind them.

use std::io;
use std::path::{Path, PathBuf};
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use super::Ending;
use super::connection::Connection;
use super::system::{Pipes, Tree};

/// For a bot with a connection, that takes the place of stdin and stdout, and all that it prints
/// counts as stderr.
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
    tree: Tree,
    pipes: Pipes,
    connection: Option<Connection>,
    /// With a connection, the pipes that have not ended.
    printing: Vec<Stream>,
    host_copy: Option<PathBuf>,
}

impl Child {
    pub(super) fn new(tree: Tree, pipes: Pipes, host_copy: Option<PathBuf>) -> Child {
        Child { tree, pipes, connection: None, printing: Vec::new(), host_copy }
    }

    pub(super) fn connected_by(self, connection: Connection) -> Child {
        let printing = vec![Stream::Stdout, Stream::Stderr];
        Child { connection: Some(connection), printing, ..self }
    }

    /// Where it finds its own folder, if that is not at the usual path.
    pub fn host_copy(&self) -> Option<&Path> {
        self.host_copy.as_deref()
    }

    /// Never blocks: a full pipe gives `WouldBlock`, and a closed one `BrokenPipe`.
    pub fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.connection {
            Some(connection) => connection.try_write(bytes),
            None => self.pipes.try_write(bytes),
        }
    }

    pub fn close_stdin(&mut self) {
        self.pipes.close_stdin();
        self.connection.iter_mut().for_each(Connection::stop_writing);
    }

    /// `Ok(0)` is the end of the stream.
    pub fn poll_read(
        &mut self,
        stream: Stream,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        match (&self.connection, stream) {
            (None, _) => self.pipes.poll_read(stream, cx, buffer),
            (Some(connection), Stream::Stdout) => connection.poll_read(cx, buffer),
            (Some(_), Stream::Stderr) => {
                self.read_printed(|pipes, pipe| pipes.poll_read(pipe, cx, buffer))
            }
        }
    }

    /// Asks the system now, whatever the runtime has heard. An empty pipe gives `WouldBlock`.
    pub fn try_read(&mut self, stream: Stream, buffer: &mut [u8]) -> io::Result<usize> {
        match (&mut self.connection, stream) {
            (None, _) => self.pipes.try_read(stream, buffer),
            (Some(connection), Stream::Stdout) => connection.try_read(buffer),
            (Some(_), Stream::Stderr) => {
                let read = self.read_printed(|pipes, pipe| match pipes.try_read(pipe, buffer) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => Poll::Pending,
                    read => Poll::Ready(read),
                });
                let Poll::Ready(read) = read else { return Err(io::ErrorKind::WouldBlock.into()) };
                read
            }
        }
    }

    /// Reads both pipes as one stream, which ends when both have.
    fn read_printed(
        &mut self,
        mut read: impl FnMut(&mut Pipes, Stream) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        for pipe in self.printing.clone() {
            match read(&mut self.pipes, pipe) {
                Poll::Pending => {}
                Poll::Ready(Ok(0) | Err(_)) => self.printing.retain(|&open| open != pipe),
                bytes => return bytes,
            }
        }
        if self.printing.is_empty() { Poll::Ready(Ok(0)) } else { Poll::Pending }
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
        self.connection.is_none().then(|| self.pipes.last_output_at())?
    }

    /// Also ends a bot that is over a quota which the system cannot enforce by itself.
    pub fn usage(&mut self) -> Usage {
        self.tree.usage()
    }

    pub fn pause(&mut self) {
        self.tree.pause();
        self.connection.iter_mut().for_each(Connection::stop_listening);
    }

    pub fn resume(&mut self) {
        self.tree.resume();
    }
}
