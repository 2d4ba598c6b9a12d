//! What a review says of one move.

use std::fmt;

use mancala_referee::record::{GameRecord, Step};
use mancala_referee::rules::{Game, Move};
use serde::Serialize;

use super::stored::GameValues;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// Counts both players' moves from 1.
    pub turn: u32,
    pub choice: Choice,
    /// Whether the rest is proven. If not, it is an estimate, and counts towards nothing.
    pub exact: bool,
    /// The mover's final lead under perfect play, before the move.
    pub value: i32,
    /// The stones of that lead which the move gave away.
    pub lost: u32,
    /// A move that gives nothing away: the one played, if that is one.
    pub best: Move,
    /// Only an exact verdict has one.
    pub blunder: Option<Blunder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Choice {
    /// The bot chose among several moves. No other kind earns credit or blame.
    Free,
    Forced,
    /// The referee played a random move after a fault.
    Substituted,
}

/// A move that changed the result under perfect play, the least costly first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Blunder {
    #[strum(to_string = "turns a win into a draw")]
    WinToDraw,
    #[strum(to_string = "turns a draw into a loss")]
    DrawToLoss,
    #[strum(to_string = "turns a win into a loss")]
    WinToLoss,
}

impl Blunder {
    /// The blunder, if any, in a move that takes the mover's value from `before` to `after`.
    pub fn between(before: i32, after: i32) -> Option<Blunder> {
        match (before.signum(), after.signum()) {
            (1, 0) => Some(Blunder::WinToDraw),
            (0, -1) => Some(Blunder::DrawToLoss),
            (1, -1) => Some(Blunder::WinToLoss),
            _ => None,
        }
    }
}

/// A few words for a replay, such as `loses 6 stones and turns a win into a loss; pit 3 was best`.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stones, best) =
            (crate::support::text::counted(self.lost, "stone"), move_name(self.best));
        match (self.choice, self.exact, self.lost, self.blunder) {
            (Choice::Forced, ..) => f.write_str("forced"),
            (Choice::Substituted, ..) => f.write_str("not counted, as the bot did not choose it"),
            (_, false, 0, _) => f.write_str("looks best (an estimate)"),
            (_, false, ..) => write!(f, "may lose {stones}; {best} looks best (an estimate)"),
            (_, true, 0, _) => f.write_str("best"),
            (.., Some(blunder)) => write!(f, "loses {stones} and {blunder}; {best} was best"),
            (.., None) => write!(f, "loses {stones}; {best} was best"),
        }
    }
}

/// `pit 3` or `the swap`.
pub fn move_name(played: Move) -> String {
    match played {
        Move::Pit(pit) => format!("pit {pit}"),
        Move::Swap => "the swap".into(),
    }
}

/// Converts `value`, which is for the player to move in `valued`, to that for the player to move
/// in `viewer`.
pub fn seen_from(viewer: &Game, valued: &Game, value: i32) -> i32 {
    if viewer.player_to_move() == valued.player_to_move() { value } else { -value }
}

/// The verdict on each step of a game.
pub(super) fn verdicts(record: &GameRecord, steps: &[Step], values: &GameValues) -> Vec<Verdict> {
    let each = steps.iter().zip(values.values.windows(2)).zip(&values.best);
    each.map(|((step, pair), &best)| {
        let exact = step.turn >= values.exact_from_turn;
        let (value, after) = (pair[0], seen_from(&step.before, &step.after, pair[1]));
        let choice = if record.substitution(step.turn).is_some() {
            Choice::Substituted
        } else if step.before.legal_moves().count() == 1 {
            Choice::Forced
        } else {
            Choice::Free
        };
        let lost = if best == step.played { 0 } else { value.saturating_sub(after).max(0) as u32 };
        let blunder = Blunder::between(value, after).filter(|_| exact);
        Verdict { turn: step.turn, choice, exact, value, lost, best, blunder }
    })
    .collect()
}
