//! Output that was meant as a reply, but is not one.

use mancala_referee::protocol::Reply;
use serde_json::{Map, Value};

use super::{Evidence, Mistake};
use crate::engine::dialect::Protocol;

/// The longest pretty-printed reply that we look for.
const MOST_LINES: usize = 12;

/// The last try at a reply in this output, on one line, and what is wrong with it.
pub fn find(output: &str, evidence: &Evidence<'_>) -> Option<(String, Mistake)> {
    let lines: Vec<&str> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let judged = |end: usize| match evidence.traits.protocol {
        Protocol::Json => spread_out(&lines[..=end])
            .map(|joined| (joined, Mistake::SeveralLines))
            .or_else(|| Some((lines[end].to_owned(), json_flaw(lines[end])?))),
        Protocol::Manchester => {
            looks_manchester(lines[end]).then(|| (lines[end].to_owned(), Mistake::NotManchester))
        }
        Protocol::Kgp => None,
    };
    // A bot that can write a reply is debugging when it prints `move 3`, or anything else that
    // lacks the turn's number.
    let knows_how = evidence.moves_made > 0 || evidence.traits.has_kit;
    let is_meant = |(line, _): &(String, Mistake)| !knows_how || line.contains("turn_id");
    (0..lines.len()).rev().filter_map(judged).find(is_meant).or_else(|| {
        // Among other lines, a number is more likely to be debug output.
        let ([line], false) = (&lines[..], knows_how) else { return None };
        let mistake = match evidence.traits.protocol {
            Protocol::Json => Mistake::BareReply,
            Protocol::Manchester => Mistake::NotManchester,
            Protocol::Kgp => return None,
        };
        is_bare(line, evidence.turn).then(|| (line.to_string(), mistake))
    })
}

/// The reply that these lines end with, if it takes more than one of them.
fn spread_out(lines: &[&str]) -> Option<String> {
    if !lines.last()?.ends_with('}') || Reply::find(lines.last()?.as_bytes()).is_some() {
        return None;
    }
    (2..=MOST_LINES.min(lines.len()))
        .map(|count| lines[lines.len() - count..].join(" "))
        .find(|joined| Reply::find(joined.as_bytes()).is_some())
}

fn json_flaw(line: &str) -> Option<Mistake> {
    if Reply::find(line.as_bytes()).is_some() {
        return None;
    }
    if line.starts_with("MOVE;") {
        return Some(Mistake::SpeaksManchester);
    }
    if line == "[object Object]" {
        return Some(Mistake::MissingQuotes);
    }
    let object = &line[line.find('{').or_else(|| line.find("map["))?..];
    if !means_a_reply(object) {
        return None;
    }
    let is_reply = |text: &str| Reply::find(text.as_bytes()).is_some();
    let closed = object.rfind('}').map_or(object, |brace| &object[..=brace]);
    let quoted =
        line.ends_with(['"', '\'']) && line[..line.len() - object.len()].ends_with(['"', '\'']);
    let in_lower_case =
        closed.replace("True", "true").replace("False", "false").replace("None", "null");
    Some(match () {
        () if quoted && is_reply(&closed.replace("\\\"", "\"").replace("\\n", "")) => {
            Mistake::EncodedTwice
        }
        () if is_reply(closed) => Mistake::TextAfterReply,
        () if is_reply(&in_lower_case) => Mistake::CapitalBoolean,
        () if is_reply(&closed.replace("Infinity", "1").replace("NaN", "1")) => Mistake::NotFinite,
        () if serde_json::from_str::<Map<String, Value>>(closed).is_ok() => Mistake::WrongType,
        () if ["'type'", "'ready'", "'move'", "'pit'"].iter().any(|word| object.contains(word)) => {
            Mistake::SingleQuotes
        }
        () if has_unquoted_word(object) => Mistake::MissingQuotes,
        () => Mistake::InvalidJson,
    })
}

/// Whether an object has a reply's words, and none that would make it an echo of ours or a
/// search's debug output.
fn means_a_reply(object: &str) -> bool {
    let words: Vec<String> = object
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .map(str::to_lowercase)
        .collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let named = has(&["ready"]) || has(&["type"]) && has(&["move", "swap"]);
    let only_a_move = has(&["pit", "move"]) && !has(&["score", "value", "depth", "best"]);
    (named || only_a_move) && !has(&["my_pits", "protocol", "my_score"])
}

fn has_unquoted_word(object: &str) -> bool {
    ["type", "turn_id", "pit", "ready", "move"].iter().any(|word| {
        object.match_indices(word).any(|(at, _)| {
            !object[..at].ends_with('"') && !object[at + word.len()..].starts_with('"')
        })
    })
}

/// `ready` at start-up; later `3`, `move 3` or `pit: 3`.
fn is_bare(line: &str, turn: u32) -> bool {
    let line = line.to_lowercase();
    let mut words = line.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    if turn == 0 {
        return words.eq(["ready"]);
    }
    line.contains(|character: char| character.is_ascii_digit())
        && words.clone().count() <= 3
        && words.all(|word| matches!(word, "move" | "pit") || word.parse::<u32>().is_ok())
}

fn looks_manchester(line: &str) -> bool {
    let upper = line.to_uppercase();
    let misspelt = upper.starts_with("MOVE") && is_bare(line, 1) && !line.starts_with("MOVE;");
    misspelt
        || upper.starts_with("SWAP") && upper.len() <= 5 && line != "SWAP"
        || Reply::find(line.as_bytes()).is_some()
}
