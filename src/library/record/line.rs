//! A record as one line of JSON, which ends in its `check` field.

use serde::Deserialize;

use super::{Digest, GameRecord};

const CHECK_KEY: &[u8] = br#","check":""#;
const CHECK_END: &[u8] = br#""}"#;
const CHECK_LENGTH: usize = CHECK_KEY.len() + 32 + CHECK_END.len();

/// Why a line is not a sound record.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    /// The line is not a record at all.
    #[error("it is not a game record ({0})")]
    Unreadable(String),
    /// The line reads as this record, but its `check` does not match.
    #[error("game {:.8} was edited: its check does not match its fields", .0.id)]
    Edited(Box<GameRecord>),
}

impl GameRecord {
    /// The record as a line of `games.jsonl`, with its `check` and the newline.
    pub fn to_line(&self) -> Vec<u8> {
        let mut line = self.without_check();
        let check = Digest::of(&[&line]);
        line.pop();
        line.extend_from_slice(CHECK_KEY);
        line.extend_from_slice(&check.hex());
        line.extend_from_slice(CHECK_END);
        line.push(b'\n');
        line
    }

    /// Reads a line of `games.jsonl` and tests its `check`.
    ///
    /// A line that a tool has only laid out anew, with other spacing or key order, still passes.
    pub fn from_line(line: &[u8]) -> Result<GameRecord, LineError> {
        #[derive(Deserialize)]
        struct Checked {
            check: Digest,
        }

        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        let text =
            std::str::from_utf8(line).map_err(|_| LineError::Unreadable("not UTF-8".into()))?;
        let record: GameRecord = serde_json::from_str(text).map_err(|error| {
            LineError::Unreadable(error.to_string().replace(" at line 1 column", " at column"))
        })?;
        let intact = check_matches_as_written(line)
            || serde_json::from_str::<Checked>(text)
                .is_ok_and(|found| found.check == Digest::of(&[&record.without_check()]));
        if intact { Ok(record) } else { Err(LineError::Edited(Box::new(record))) }
    }

    fn without_check(&self) -> Vec<u8> {
        let mut json = Vec::with_capacity(1024);
        serde_json::to_writer(&mut json, self)
            .expect("a record holds only strings, numbers and lists");
        json
    }
}

fn check_matches_as_written(line: &[u8]) -> bool {
    let Some(split) = line.len().checked_sub(CHECK_LENGTH) else {
        return false;
    };
    let (fields, check) = line.split_at(split);
    let digits = check.strip_prefix(CHECK_KEY).and_then(|rest| rest.strip_suffix(CHECK_END));
    digits == Some(&Digest::of(&[fields, b"}"]).hex()[..])
}
