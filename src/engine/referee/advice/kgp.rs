//! The mistakes of a KGP bot. A library does its talking, so few of the usual ones apply.

use mancala_referee::protocol::Reply;
use mancala_referee::record::Reason;

use super::stderr::{mistake_in, names_an_error};
use super::{Evidence, Mistake};
use crate::engine::dialect::Translator;
use crate::engine::dialect::kgp::Kgp;

/// How FAU's Java and Python clients fail when they are set to use a WebSocket.
const WEBSOCKET_ERRORS: [&str; 2] =
    ["Don't set port when using WebSocket", "websocket library couldn't be loaded"];

pub fn recognise(evidence: &Evidence<'_>) -> Option<Mistake> {
    let Evidence { stderr, lines, turn, .. } = *evidence;
    let mut heard = Kgp::default();
    lines.lines().for_each(|line| drop(heard.parse(line.as_bytes(), turn)));
    match (evidence.reason, heard.standing()) {
        (Reason::NoStart, _) if WEBSOCKET_ERRORS.iter().any(|error| stderr.contains(error)) => {
            Some(Mistake::UsesWebSocket)
        }
        (Reason::NoStart, _) if evidence.replied_late => Some(Mistake::SlowStart),
        (Reason::NoStart | Reason::Crash, _) => mistake_in(stderr).filter(|_| evidence.exited),
        // Its search may have died, while the part that talks lives on.
        (Reason::Timeout, _) if stderr.lines().any(names_an_error) => None,
        (Reason::Timeout, _) => Some(Mistake::NoMoveInTime),
        (Reason::IllegalMove, Some(Ok(Reply::Move { pit: 0, .. }))) => Some(Mistake::SentZero),
        _ => None,
    }
}

pub fn remedy(mistake: Mistake) -> Option<&'static str> {
    Some(match mistake {
        Mistake::SentZero => "send a pit from 1 up, also when every move looks lost.",
        Mistake::SlowStart => "connect first, and do slow work afterwards.",
        _ => return None,
    })
}
