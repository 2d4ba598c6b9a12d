//! Positions from stdin, one a line, each passed on as soon as it arrives.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use crate::sandbox::Interrupts;
use crate::support::error::{Error, Result};
use crate::support::text::decode;

const MAX_LINE_BYTES: usize = 4096;

/// Each line that has a position, with its number. A thread reads them, so that a wait for input
/// can be interrupted.
pub struct StdinPositions {
    lines: Receiver<Result<(u64, String)>>,
    interrupts: Interrupts,
}

impl StdinPositions {
    pub fn new(interrupts: Interrupts) -> StdinPositions {
        let (sender, lines) = sync_channel(64);
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            for number in 1.. {
                let item = match next_line(&mut input) {
                    Ok(None) => break,
                    Ok(Some(line)) if line.is_empty() => continue,
                    Ok(Some(line)) => Ok((number, line)),
                    Err(why) => Err(Error::input(format!("stdin, line {number}: {why}"))),
                };
                if sender.send(item).is_err() {
                    break;
                }
            }
        });
        StdinPositions { lines, interrupts }
    }
}

impl Iterator for StdinPositions {
    type Item = Result<(u64, String)>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.interrupts.count() == 0 {
            match self.lines.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
        Some(Err(Error::Interrupted))
    }
}

/// A line without its comment, quotes or byte order mark. It may end in LF, CRLF or CR.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let mut ended = false;
    // A position is ASCII, so UTF-16 is the same but for its zeros and its mark.
    let noise = |byte: &u8| matches!(byte, 0 | 0xfe | 0xff);
    let mut bytes = input.by_ref().take(2 * MAX_LINE_BYTES as u64).bytes();
    while !ended && let Some(byte) = bytes.next().transpose()? {
        ended = matches!(byte, b'\n' | b'\r');
        line.push(byte);
    }
    if !ended && line.len() > MAX_LINE_BYTES {
        return Err(io::Error::other("it is too long for a position; give one position a line"));
    }
    if line.last() == Some(&b'\r') {
        let rest = input.fill_buf()?;
        let length = [&b"\n"[..], b"\0\n"]
            .iter()
            .find(|end| rest.starts_with(end))
            .map_or(0, |end| end.len());
        input.consume(length);
    }
    if line.is_empty() {
        return Ok(None);
    }
    line.retain(|byte| !noise(byte));
    let text = decode(&line);
    let text = text.split('#').next().unwrap_or_default();
    Ok(Some(text.trim_matches(|c: char| c.is_whitespace() || "\"',;".contains(c)).to_owned()))
}
