//! What one reply amounts to.

use mancala_referee::protocol::{BadReply, Reply};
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

/// Why a reply does not answer the question that is open. It is logged, and we go on waiting.
pub type Dropped = &'static str;

/// Judges a reply to `start`, and gives whether the bot may be reused.
pub fn readiness(reply: Result<Reply, BadReply>) -> Result<bool, Dropped> {
    match reply {
        Ok(Reply::Ready { reuse }) => Ok(reuse),
        _ => Err("it came before \"ready\""),
    }
}

/// Judges a reply while `turn` is open.
pub fn choice(
    game: &Game,
    turn: u32,
    reply: Result<Reply, BadReply>,
) -> Result<Result<Choice, Violation>, Dropped> {
    let (turn_id, answer) = match reply {
        Ok(Reply::Move { turn_id, pit, note }) => (Some(turn_id), Ok((Some(pit), note))),
        Ok(Reply::Swap { turn_id, note }) => (Some(turn_id), Ok((None, note))),
        Ok(_) => return Err("the bot had said \"ready\" already"),
        Err(bad) => (bad.turn_id, Err(bad.problem)),
    };
    let bad_message = |sentence| Err(Violation { reason: Reason::BadMessage, sentence });
    Ok(match (turn_id, answer) {
        (Some(earlier), _) if earlier < turn.into() => {
            return Err("its \"turn_id\" is that of an earlier turn");
        }
        (_, Err(problem)) => bad_message(format!("{problem}.")),
        (Some(later), _) if later > turn.into() => bad_message(format!(
            "\"turn_id\" is {later}, but this is turn {turn}; copy it from the turn message."
        )),
        (_, Ok((pit, note))) => legal(game, pit).map(|chosen| Choice { chosen, note }),
    })
}

/// The move for this pit, or for a swap if there is no pit.
fn legal(game: &Game, pit: Option<i64>) -> Result<Move, Violation> {
    let position = game.position();
    let row = position.row(position.mover());
    let deed = match pit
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
        "{deed}; the legal pits were {:?}.\nIts own pits held {row:?}, on the board {position}.",
        position.sowable_pits().collect::<Vec<_>>(),
    );
    Err(Violation { reason: Reason::IllegalMove, sentence })
}

/// Whether a bot's last words are its runtime's way of saying that memory ran out.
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
