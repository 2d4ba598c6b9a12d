//! A bot's stdin, stdout and stderr, at one system call for each write and each read.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::task::{Context, Poll, ready};
use std::time::{Duration, SystemTime};

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::sandbox::Stream;

pub struct Pipes {
    stdin: Option<File>,
    outputs: [AsyncFd<File>; 2],
    stdout_is_stamped: bool,
}

/// The bot's stdin, stdout and stderr.
pub type BotEnds = [OwnedFd; 3];

impl Pipes {
    /// `stamped` is the reading and the writing end of a stdout that keeps the time of each write.
    pub fn open(stamped: Option<(OwnedFd, OwnedFd)>) -> io::Result<(Pipes, BotEnds)> {
        let pipe = || io::pipe().map(|(from, to)| (OwnedFd::from(from), OwnedFd::from(to)));
        let ours = |end: OwnedFd| rustix::io::ioctl_fionbio(&end, true).map(|()| File::from(end));
        let watched = |end| -> io::Result<_> {
            let file = ours(end)?;
            // SAFETY: the file owns its descriptor, and is never replaced.
            Ok(unsafe { AsyncFd::register_with_interest(file, Interest::READABLE) }?)
        };
        let stdout_is_stamped = stamped.is_some();
        let (bot_stdin, stdin) = pipe()?;
        let (stdout, bot_stdout) = stamped.map_or_else(pipe, Ok)?;
        let (stderr, bot_stderr) = pipe()?;
        let outputs = [watched(stdout)?, watched(stderr)?];
        let pipes = Pipes { stdin: Some(ours(stdin)?), outputs, stdout_is_stamped };
        Ok((pipes, [bot_stdin, bot_stdout, bot_stderr]))
    }

    pub fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?.write(bytes)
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
        loop {
            let mut guard = ready!(self.outputs[stream as usize].poll_read_ready(cx))?;
            match guard.get_inner().read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => guard.clear_ready(),
                // A short read has emptied the pipe, which saves asking again.
                Ok(length) if (1..buffer.len()).contains(&length) => {
                    guard.clear_ready();
                    return Poll::Ready(Ok(length));
                }
                other => return Poll::Ready(other),
            }
        }
    }

    pub fn try_read(&mut self, stream: Stream, buffer: &mut [u8]) -> io::Result<usize> {
        self.outputs[stream as usize].get_ref().read(buffer)
    }

    pub fn last_output_at(&self) -> Option<SystemTime> {
        let stdout = self.outputs[Stream::Stdout as usize].get_ref();
        let found = self.stdout_is_stamped.then(|| stdout.metadata().ok())??;
        // A bot can set the modification time back, but not the change time.
        let since_epoch =
            Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?);
        Some(SystemTime::UNIX_EPOCH + since_epoch)
    }
}
