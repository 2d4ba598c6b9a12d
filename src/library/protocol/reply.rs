//! What a bot says to the referee, and how it is found among debug output.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// A longer note is cut to this many characters.
const NOTE_CHARACTERS: usize = 200;

/// A reply: a JSON object at the end of a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reply {
    /// The answer to `start`.
    Ready {
        /// A promise that play does not depend on earlier games, so the process may be kept.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        reuse: bool,
    },
    /// Sow a pit.
    Move {
        /// The `turn_id` of the turn that this answers.
        turn_id: i64,
        /// One of the turn's `legal` pits.
        pit: i64,
        /// A short remark, which replays show.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    /// Change seats, when the turn's `can_swap` is true.
    Swap {
        /// The `turn_id` of the turn that this answers.
        turn_id: i64,
        /// A short remark, which replays show.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
}

/// A move or a swap with a missing or mistyped field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct BadReply {
    /// The turn that it answers, if that much could be read.
    pub turn_id: Option<i64>,
    /// What is wrong, naming the field.
    pub problem: String,
}

/// A reply that was found in a line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parsed {
    /// Where it begins. The bytes before it are debug output.
    pub start: usize,
    /// The reply, or what is wrong with it.
    pub reply: Result<Reply, BadReply>,
}

impl BadReply {
    /// A reply to this turn with this problem.
    pub fn new(turn_id: Option<i64>, problem: String) -> BadReply {
        BadReply { turn_id, problem }
    }
}

impl Parsed {
    /// A reply that begins at this byte of its line.
    pub fn new(start: usize, reply: Result<Reply, BadReply>) -> Parsed {
        Parsed { start, reply }
    }
}

impl Reply {
    /// Finds the reply at the end of a line of a bot's output. `None` means debug output.
    ///
    /// ```
    /// use mancala_referee::protocol::Reply;
    ///
    /// let found = Reply::find(br#"thinking... {"type":"move","turn_id":1,"pit":3}"#).unwrap();
    /// assert_eq!(found.reply, Ok(Reply::Move { turn_id: 1, pit: 3, note: None }));
    /// assert_eq!(Reply::find(b"{'type': 'ready'}"), None);
    /// ```
    pub fn find(line: &[u8]) -> Option<Parsed> {
        let line = line.trim_ascii_end();
        if let Some(reply) = plain_move(line) {
            return Some(Parsed { start: 0, reply: Ok(reply) });
        }
        let start = last_object_start(line)?;
        let text = String::from_utf8_lossy(&line[start..]);
        let fields: Map<String, Value> = serde_json::from_str(&text)
            .ok()
            .or_else(|| serde_json::from_str(&without_note(&text)?).ok())?;
        let reply = match fields.get("type")?.as_str()? {
            "ready" => Ok(Reply::Ready { reuse: fields.get("reuse") == Some(&Value::Bool(true)) }),
            "move" => choice(&fields, true),
            "swap" => choice(&fields, false),
            _ => return None,
        };
        Some(Parsed { start, reply })
    }
}

/// The usual reply, read without building a JSON tree.
fn plain_move(line: &[u8]) -> Option<Reply> {
    let (turn_id, rest) = small_number(line.strip_prefix(br#"{"type":"move","turn_id":"#)?)?;
    let (pit, rest) = small_number(rest.strip_prefix(br#","pit":"#)?)?;
    (rest == b"}").then_some(Reply::Move { turn_id, pit, note: None })
}

fn small_number(text: &[u8]) -> Option<(i64, &[u8])> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, rest) = text.split_at(length);
    ((1..10).contains(&length) && digits[0] != b'0')
        .then(|| (digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')), rest))
}

/// Where the object that ends the line opens. One pass backward keeps a line of braces cheap.
fn last_object_start(line: &[u8]) -> Option<usize> {
    if line.last() != Some(&b'}') {
        return None;
    }
    let (mut depth, mut in_string) = (0_usize, false);
    for (index, &byte) in line.iter().enumerate().rev() {
        match byte {
            b'"' => {
                let backslashes = line[..index].iter().rev().take_while(|&&before| before == b'\\');
                in_string ^= backslashes.count() % 2 == 0;
            }
            b'}' if !in_string => depth += 1,
            b'{' if !in_string && depth == 1 => return Some(index),
            b'{' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    // A stray quote in a note unbalances the strings; the note's own object may still be sound.
    let note = memchr::memmem::rfind(line, NOTE_KEY.as_bytes())?;
    memchr::memrchr(b'{', &line[..note])
}

const NOTE_KEY: &str = r#""note""#;

/// The object up to its note, since a note that is not valid JSON is never a fault.
fn without_note(object: &str) -> Option<String> {
    let (before, note) = object.split_once(NOTE_KEY)?;
    let later_fields =
        [r#""type""#, r#""turn_id""#, r#""pit""#].iter().filter(|key| !before.contains(**key));
    let rest = later_fields.filter_map(|key| note.rfind(key)).min().map_or("}", |at| &note[at..]);
    Some(format!(r#"{before}"note":null{}{rest}"#, if rest == "}" { "" } else { "," }))
}

fn choice(fields: &Map<String, Value>, sows: bool) -> Result<Reply, BadReply> {
    let turn_id =
        whole_number(fields, "turn_id").map_err(|problem| BadReply { turn_id: None, problem })?;
    let note = fields
        .get("note")
        .and_then(Value::as_str)
        .filter(|note| !note.is_empty())
        .map(|note| note.chars().take(NOTE_CHARACTERS).collect());
    if !sows {
        return Ok(Reply::Swap { turn_id, note });
    }
    match whole_number(fields, "pit") {
        Ok(pit) => Ok(Reply::Move { turn_id, pit, note }),
        Err(problem) => Err(BadReply { turn_id: Some(turn_id), problem }),
    }
}

fn whole_number(fields: &Map<String, Value>, name: &str) -> Result<i64, String> {
    let value = fields.get(name).ok_or_else(|| format!("the reply has no \"{name}\""))?;
    // JSON has one number type, so 3.0 is the whole number 3. A huge one saturates.
    let whole_float =
        || value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
    value.as_i64().or_else(whole_float).ok_or_else(|| {
        let shown: String = value.to_string().chars().take(40).collect();
        let hint = if value.is_string() { ", without quotes" } else { "" };
        format!("\"{name}\" is {shown}, but it must be a whole number{hint}")
    })
}
