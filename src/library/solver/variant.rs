//! The rules as the search plays them.

use super::board::{Board, Child};
use super::evaluation::Evaluator;
use super::numbering::Numbering;
use super::row::Row;
use super::sowing::{Landing, Sowings};
use crate::rules::{Capture, Leftovers, Rules};

/// The rules, and the tables that depend on them alone.
pub(super) struct Variant<R> {
    pub pits: usize,
    capture: Capture,
    leftovers: Leftovers,
    /// All the stones, if a majority of them ends the game.
    pub majority_of: Option<i32>,
    sowings: Sowings<R>,
    pub numbering: Numbering,
    pub evaluator: Evaluator<R>,
}

impl<R: Row> Variant<R> {
    pub fn new(rules: &Rules, majority_of: Option<i32>) -> Self {
        let pits = usize::from(rules.pits());
        Variant {
            pits,
            capture: rules.capture,
            leftovers: rules.leftovers,
            majority_of,
            sowings: Sowings::new(pits),
            numbering: Numbering::new(pits),
            evaluator: Evaluator::new(rules),
        }
    }

    /// Sows a pit that holds stones.
    #[inline(always)]
    pub fn play(&self, board: &Board<R>, pit: usize) -> Child<R> {
        let sowing = self.sowings.get(pit, board.own.get(pit));
        let mut own = board.own.with(pit, 0).plus(&sowing.own);
        let mut other = board.other.plus(&sowing.other);
        let mut gain = sowing.banked;
        if let Landing::Own(landing) = sowing.landing
            && own.get(landing.into()) == 1
        {
            let facing = self.pits - 1 - usize::from(landing);
            let taken = other.get(facing);
            if captures(self.capture, taken) {
                gain += 1 + taken as i32;
                (own, other) = (own.with(landing.into(), 0), other.with(facing, 0));
            }
        }
        let (stones, lead) = (board.stones - gain, board.lead + gain);
        if own == R::EMPTY || other == R::EMPTY {
            let ours = (other == R::EMPTY) == (self.leftovers == Leftovers::Owner);
            gain += if ours { stones } else { -stones };
            return Child { board: Board::FINISHED, gain, again: false };
        }
        // Twice the mover's store is `total - stones + lead`.
        if self.majority_of.is_some() && lead > stones {
            return Child { board: Board::FINISHED, gain, again: false };
        }
        let again = sowing.landing == Landing::Store;
        let (own, other, lead) = if again { (own, other, lead) } else { (other, own, -lead) };
        Child { board: Board { own, other, stones, lead }, gain, again }
    }

    /// All that a board's value depends on, given the number of its pits.
    #[inline(always)]
    pub fn key(&self, board: &Board<R>, number: u64) -> u64 {
        let Some(total) = self.majority_of else { return number };
        let store = (total - board.stones + board.lead) / 2;
        let stores = total as u64 / 2 + 1;
        number.saturating_mul(stores).saturating_add(store as u64)
    }

    /// Bounds on a board's value, given its value in a game that is played out to the last stone.
    #[inline(always)]
    pub fn bounds_from_full_game(&self, board: &Board<R>, value: i32) -> (i32, i32) {
        let Some(total) = self.majority_of else { return (value, value) };
        // The winner is the same, and has a majority before the loser has more than its full share.
        let margin = board.lead + value;
        let least = total / 2 + 1 - (total - margin.abs()) / 2;
        match margin {
            0 => (value, value),
            1.. => (least - board.lead, board.stones),
            _ => (-board.stones, -least - board.lead),
        }
    }
}

/// Whether a last stone in an empty pit is banked, with this many stones facing it.
#[inline(always)]
pub(super) fn captures(rule: Capture, facing: usize) -> bool {
    match rule {
        Capture::NeedsOpposite => facing > 0,
        Capture::Always => true,
        Capture::Never => false,
    }
}
