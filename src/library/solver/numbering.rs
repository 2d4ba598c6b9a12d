//! A number for each way to fill the pits, with no gaps and fewer stones first.
//!
//! It is the index into the endgame table and the key of the transposition table, so two positions
//! are never mistaken for each other.

use super::row::{PACKED_STONES, Row};
use crate::rules::MAX_PITS;

/// The number of a position with too many stones to have one.
pub(super) const UNNUMBERED: u64 = u64::MAX;

const COUNTS: usize = PACKED_STONES + 1;

pub(super) struct Numbering {
    /// What a pit adds to its row's rank, by the running total up to it.
    weights: Box<[[u64; COUNTS]; MAX_PITS as usize]>,
    /// The ways to fill one row, by its total.
    rows: [u64; COUNTS],
    /// The first number for each total in play, and each part of it that is the mover's.
    firsts: Vec<u64>,
}

/// The ways to put `stones` in `pits` pits, or `UNNUMBERED` if there are more than that.
pub(super) fn ways(pits: usize, stones: usize) -> u64 {
    let count = (1..pits as u128).try_fold(1_u128, |count, bar| {
        Some(count * (stones as u128 + bar) / bar).filter(|&count| count < UNNUMBERED.into())
    });
    count.map_or(UNNUMBERED, |count| count as u64)
}

/// How many positions have at most this many stones in play.
pub(super) fn positions_up_to(pits: usize, stones: usize) -> u64 {
    ways(2 * pits + 1, stones)
}

impl Numbering {
    pub fn new(pits: usize) -> Numbering {
        let levels = (0..COUNTS).take_while(|&n| positions_up_to(pits, n) < UNNUMBERED).count();
        let mut weights = Box::new([[0; COUNTS]; MAX_PITS as usize]);
        let mut rows = [0; COUNTS];
        for total in 0..levels {
            rows[total] = ways(pits, total);
            for pit in 0..if total > 0 { pits - 1 } else { 0 } {
                weights[pit][total] = ways(pit + 2, total - 1);
            }
        }
        let mut next = 0;
        let splits =
            (0..levels).flat_map(|stones| (0..=stones).map(move |own| (own, stones - own)));
        let firsts = splits
            .map(|(own, other)| {
                let first = next;
                next += rows[own] * rows[other];
                first
            })
            .collect();
        Numbering { weights, rows, firsts }
    }

    /// A row's place among those with its total. Moving stones towards the store lowers it.
    #[inline(always)]
    pub fn rank<R: Row>(&self, row: &R) -> u64 {
        let totals = row.running_totals();
        let mut rank = 0;
        for pit in 0..R::SLOTS - 1 {
            rank += self.weights[pit][totals.get(pit) % COUNTS];
        }
        rank
    }

    /// How many rows have this total.
    #[inline(always)]
    pub fn rows(&self, total: usize) -> u64 {
        self.rows[total % COUNTS]
    }

    /// The first number of the positions whose rows have these totals.
    #[inline(always)]
    pub fn first(&self, own: usize, other: usize) -> Option<u64> {
        let stones = own + other;
        self.firsts.get(stones * (stones + 1) / 2 + own).copied()
    }

    #[inline(always)]
    pub fn number<R: Row>(&self, own: &R, other: &R) -> u64 {
        let other_total = other.total();
        let Some(first) = self.first(own.total(), other_total) else { return UNNUMBERED };
        first + self.rank(own) * self.rows(other_total) + self.rank(other)
    }
}

#[cfg(test)]
mod tests {
    use super::super::row::Wide;
    use super::*;

    #[test]
    fn numbers_have_no_gaps_and_no_repeats() {
        let numbering = Numbering::new(3);
        let mut numbers: Vec<u64> = (0..6_u16.pow(6))
            .map(|code| std::array::from_fn::<u16, 6, _>(|pit| code / 6_u16.pow(pit as u32) % 6))
            .filter(|pits| pits.iter().sum::<u16>() <= 5)
            .map(|pits| numbering.number(&Wide::of(&pits[..3]), &Wide::of(&pits[3..])))
            .collect();
        numbers.sort_unstable();
        assert!(numbers.into_iter().eq(0..positions_up_to(3, 5)));
    }

    #[test]
    fn a_crowded_board_has_no_number() {
        let row = Wide::of(&[64; 16]);
        assert_eq!(Numbering::new(16).number(&row, &row), UNNUMBERED);
    }
}
