//! Positions from stdin, one a line, each passed on as soon as it arrives.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use encoding_rs::{Decoder, UTF_8};

use crate::sandbox::Interrupts;
use crate::support::error::{Error, Result};

const MAX_LINE_BYTES: usize = 8192;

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
            // A guess needs the whole input, so here only a byte order mark counts.
            let (mut input, mut decoder) = (io::stdin().lock(), UTF_8.new_decoder());
            let mut after_cr = false;
            for number in 1.. {
                let item = match next_line(&mut input, &mut decoder, &mut after_cr) {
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

/// A line without its comment or quotes. It may end in LF, CRLF or CR.
fn next_line(
    input: &mut impl BufRead,
    decoder: &mut Decoder,
    after_cr: &mut bool,
) -> io::Result<Option<String>> {
    // The decoder writes only into spare capacity.
    let mut line = String::with_capacity(2 * MAX_LINE_BYTES);
    for byte in input.bytes() {
        let _ = decoder.decode_to_string(&[byte?], &mut line, false);
        if line == "\n" && std::mem::take(after_cr) {
            line.clear();
        } else if line.ends_with(['\n', '\r']) {
            break;
        } else if line.len() >= MAX_LINE_BYTES {
            return Err(io::Error::other(
                "it is too long for a position; give one position a line",
            ));
        }
    }
    if line.is_empty() {
        return Ok(None);
    }
    *after_cr = line.ends_with('\r');
    let text = line.split('#').next().unwrap_or_default();
    Ok(Some(text.trim_matches(|c: char| c.is_whitespace() || "\"',;".contains(c)).to_owned()))
}
