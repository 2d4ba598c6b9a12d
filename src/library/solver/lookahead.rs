//! The inexact search: alpha-beta to a fixed depth, with an evaluation at the end of each line.

use super::board::{Board, Child};
use super::budget::{Halted, Meter};
use super::evaluation::STONE;
use super::proof::Tables;
use super::row::Row;

/// Beyond any value, in the units of an evaluation.
pub(super) const INFINITY: i32 = 1 << 18;
/// Depths are in half moves: a move costs two, or one if it earns another.
pub(super) const MAX_DEPTH: i32 = 120;

/// What a search of one board found. Unlike a proof, it may belong to another board.
#[derive(Clone, Copy, Default)]
pub(super) struct DepthEntry {
    check: u32,
    lower: i32,
    upper: i32,
    depth: u8,
    pit: u8,
}

pub(super) struct Lookahead<'a, R> {
    pub tables: Tables<'a, R>,
    /// Its length is a power of two.
    pub depth_table: &'a mut [DepthEntry],
    pub meter: Meter<'a>,
}

impl<R: Row> Lookahead<'_, R> {
    /// A board's value, if it is inside the window, and otherwise a bound outside it.
    pub fn value(
        &mut self,
        board: &Board<R>,
        (alpha, beta): (i32, i32),
        depth: i32,
    ) -> Result<i32, Halted> {
        if depth <= 0 || board.stones <= self.tables.endgame_stones.max(0) {
            return Ok(self.leaf(board));
        }
        let most = board.stones * STONE;
        if most <= alpha || -most >= beta {
            return Ok(if most <= alpha { most } else { -most });
        }
        self.meter.count_node()?;
        let (slot, check) = self.slot(board);
        let mut hash_move = usize::MAX;
        let found = self.depth_table[slot];
        if found.check == check {
            if i32::from(found.depth) >= depth {
                if found.lower >= beta || found.lower == found.upper {
                    return Ok(found.lower);
                } else if found.upper <= alpha {
                    return Ok(found.upper);
                }
            }
            hash_move = found.pit.into();
        }

        let variant = self.tables.variant;
        let (mut order, mut count) = ([(0, 0); 16], 0);
        for pit in (0..R::SLOTS).filter(|&pit| board.own.get(pit) > 0) {
            let child = variant.play(board, pit);
            let (gain, rest) = (child.gain * STONE, variant.evaluator.value(&child.board));
            let priority =
                Child { gain, ..child }.worth(rest) + INFINITY * i32::from(pit == hash_move);
            order[count] = (-priority, pit);
            count += 1;
        }
        order[..count].sort_unstable();
        let (mut best, mut best_pit) = (-INFINITY, 0);
        for (tried, &(_, pit)) in order[..count].iter().enumerate() {
            let child = variant.play(board, pit);
            let floor = alpha.max(best);
            // A move that is late in the order gets its full depth only if it surprises.
            let late = tried >= 2 && depth >= 6 && !child.again;
            let mut value = INFINITY;
            if tried > 0 {
                value = self.worth(&child, (floor, floor + 1), depth - 2 * i32::from(late))?;
            }
            if value > floor && (value < beta || late || tried == 0) {
                value = self.worth(&child, (floor, beta), depth)?;
            }
            if value > best {
                (best, best_pit) = (value, pit as u8);
            }
            if best >= beta {
                break;
            }
        }
        self.depth_table[slot] = DepthEntry {
            check,
            lower: if best > alpha { best } else { -INFINITY },
            upper: if best < beta { best } else { INFINITY },
            depth: depth as u8,
            pit: best_pit,
        };
        Ok(best)
    }

    fn worth(
        &mut self,
        child: &Child<R>,
        (alpha, beta): (i32, i32),
        depth: i32,
    ) -> Result<i32, Halted> {
        let gain = child.gain * STONE;
        Ok(match child.again {
            true => gain + self.value(&child.board, (alpha - gain, beta - gain), depth - 1)?,
            false => gain - self.value(&child.board, (gain - beta, gain - alpha), depth - 2)?,
        })
    }

    fn leaf(&self, board: &Board<R>) -> i32 {
        let variant = self.tables.variant;
        if board.stones <= self.tables.endgame_stones {
            let number = variant.numbering.number(&board.own, &board.other);
            if let Some(value) = self.tables.full_game_value(board, number) {
                let (lower, upper) = variant.bounds_from_full_game(board, value);
                return value.max(lower).min(upper) * STONE;
            }
        }
        let most = board.stones * STONE;
        variant.evaluator.value(board).clamp(-most, most)
    }

    fn slot(&self, board: &Board<R>) -> (usize, u32) {
        let lead = if self.tables.variant.majority_of.is_some() { board.lead as u64 } else { 0 };
        let hash =
            [board.own.digest(), board.other.digest(), lead].into_iter().fold(0, |hash, part| {
                let product = u128::from(hash ^ part) * 0x9e37_79b9_7f4a_7c15;
                product as u64 ^ (product >> 64) as u64
            });
        (hash as usize & (self.depth_table.len() - 1), (hash >> 32) as u32 | 1)
    }
}
