//! The game as the search sees it: always from the mover's side, and with no pie rule.

use super::row::Row;
use crate::rules::Position;

/// A position. Its *value* is what the mover will still bank, less what the opponent will.
#[derive(Clone, Copy)]
pub(super) struct Board<R> {
    pub own: R,
    pub other: R,
    /// The stones in play. None are left in a finished game.
    pub stones: i32,
    /// The mover's store less the opponent's.
    pub lead: i32,
}

/// A move, and the board after it.
#[derive(Clone, Copy)]
pub(super) struct Child<R> {
    pub board: Board<R>,
    /// What the move added to the lead of the side that made it.
    pub gain: i32,
    /// Whether that side moves again.
    pub again: bool,
}

impl<R: Row> Board<R> {
    pub const FINISHED: Self = Board { own: R::EMPTY, other: R::EMPTY, stones: 0, lead: 0 };

    pub fn of(position: &Position) -> Self {
        let (mover, opponent) = (position.mover(), position.mover().other());
        Board {
            own: R::of(position.row(mover)),
            other: R::of(position.row(opponent)),
            stones: position.stones_in_play().into(),
            lead: i32::from(position.store(mover)) - i32::from(position.store(opponent)),
        }
    }
}

impl<R> Child<R> {
    /// The move's value, given that of the board after it.
    #[inline(always)]
    pub fn worth(&self, value: i32) -> i32 {
        self.gain + if self.again { value } else { -value }
    }

    /// Bounds on the move's value, given bounds on that of the board after it.
    #[inline(always)]
    pub fn worth_between(&self, (lower, upper): (i32, i32)) -> (i32, i32) {
        let (lower, upper) = if self.again { (lower, upper) } else { (-upper, -lower) };
        (self.gain + lower, self.gain + upper)
    }
}
