//! What one reply amounts to.

use mancala_referee::protocol::Reply;
use mancala_referee::record::Reason;
use mancala_referee::rules::{Game, Move};

/// A fault, before it is put to a player and a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub reason: Reason,
    pub sentence: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub chosen: Move,
    pub note: Option<String>,
}

pub use crate::engine::dialect::Answer;

/// Why a reply does not answer the request on this turn, which is 0 at start-up. Such a reply is
/// logged, and we go on waiting.
pub fn why_ignored(turn: u32, answer: &Answer) -> Option<&'static str> {
    let turn_id = match answer {
        Ok(Reply::Ready { .. }) if turn == 0 => return None,
        _ if turn == 0 => return Some("it came before \"ready\""),
        Ok(Reply::Move { turn_id, .. } | Reply::Swap { turn_id, .. }) => *turn_id,
        Ok(_) => return Some("the bot had said \"ready\" already"),
        Err(bad) => bad.turn_id?,
    };
    (turn_id < turn.into()).then_some("its \"turn_id\" is that of an earlier turn")
}

/// Judges the reply to the request on this turn.
pub fn choice(game: &Game, turn: u32, answer: Answer) -> Result<Choice, Violation> {
    let bad_message = |sentence| Err(Violation { reason: Reason::BadMessage, sentence });
    let (turn_id, pit, note) = match answer {
        Ok(Reply::Move { turn_id, pit, note }) => (turn_id, Some(pit), note),
        Ok(Reply::Swap { turn_id, note }) => (turn_id, None, note),
        Ok(_) => return bad_message("its reply was no move.".into()),
        Err(bad) => return bad_message(format!("{}.", bad.problem)),
    };
    if turn_id != i64::from(turn) {
        return bad_message(format!(
            "\"turn_id\" is {turn_id}, but this is turn {turn}; copy it from the turn message."
        ));
    }
    legal(game, pit).map(|chosen| Choice { chosen, note })
}

/// The move for this pit, or for a swap if there is no pit.
fn legal(game: &Game, pit: Option<i64>) -> Result<Move, Violation> {
    let position = game.position();
    let row = position.row(position.mover());
    let problem = match pit
        .map(|pit| (pit, usize::try_from(pit).ok().and_then(|pit| row.get(pit.checked_sub(1)?))))
    {
        None if game.can_swap() => return Ok(Move::Swap),
        None => "it swapped, but no swap is on offer".into(),
        Some((0, _)) => "it played pit 0, but pits count from 1".into(),
        Some((pit, None)) => format!("it played pit {pit}, but its pits are 1 to {}", row.len()),
        Some((pit, Some(0))) => format!("it played pit {pit}, which is empty"),
        Some((pit, Some(_))) => return Ok(Move::Pit(pit as u8)),
    };
    let sentence = format!(
        "{problem}; the legal pits were {:?}.\nIts own pits held {row:?}, on the board {position}.",
        position.sowable_pits().collect::<Vec<_>>(),
    );
    Err(Violation { reason: Reason::IllegalMove, sentence })
}

/// Whether the end of a bot's stderr is its runtime's way of saying that memory ran out.
pub fn died_for_memory(stderr_tail: &str) -> bool {
    const SIGNS: [&str; 6] = [
        "java.lang.OutOfMemoryError",
        "\nMemoryError",
        "std::bad_alloc",
        "JavaScript heap out of memory",
        "memory allocation of ",
        "runtime: out of memory",
    ];
    SIGNS.iter().any(|sign| stderr_tail.contains(sign))
}
