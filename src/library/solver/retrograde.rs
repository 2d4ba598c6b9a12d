//! Filling the endgame table, from no stones upward.
//!
//! The positions whose two rows have given totals form a *block*: a matrix with a line for each row
//! of the mover, and a column for each row of the opponent. A move either banks a stone, which leads
//! to a finished block, or is *quiet*, which leads to the block with the totals exchanged and brings
//! the mover's stones nearer the store. So each block takes one pass for each of these two.
//!
//! A move changes the mover's row in the same way whatever the opponent's row is. Both passes
//! therefore make it against sixteen of the opponent's rows at once.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::budget::on_threads;
use super::lanes::{CACHE_LINE, LANES, Lanes, columns, load, store, transpose};
use super::memory::{self, prefetch};
use super::numbering::{Numbering, positions_up_to, ways};
use super::row::Row;
use super::row_group::{Banking, Pits, QuietStep, RowGroup, Step};
use super::sowing::Sowings;
use super::variant::captures;
use super::{Budget, EndgameError};
use crate::rules::{Leftovers, Rules};

/// A block is written in strips of this many vectors, which make a cache line.
const STRIP: usize = CACHE_LINE / LANES;
/// Stands for the opponent's share after a move that does not exist. It is more than any real one.
const NO_MOVE: u8 = u8::MAX;

/// What the threads share while they fill the blocks with one number of stones.
struct Level<'a> {
    rules: &'a Rules,
    numbering: &'a Numbering,
    stones: usize,
    /// The cells with fewer stones.
    finished: &'a [u8],
}

/// Two blocks with their totals exchanged. If the totals are equal, there is only one.
struct Split<'a> {
    more: &'a RowGroup,
    fewer: &'a RowGroup,
    more_moves: &'a mut [u8],
    fewer_moves: Option<&'a mut [u8]>,
}

/// Sets each cell to the stones that its position's mover gets.
pub(super) fn fill(
    rules: &Rules,
    max_stones: usize,
    cells: &mut [u8],
    budget: &Budget<'_>,
) -> Result<(), EndgameError> {
    let pits = usize::from(rules.pits());
    let (numbering, sowings) = (Numbering::new(pits), Sowings::new(pits));
    let mut groups = vec![RowGroup::new(rules, &numbering, &sowings, 0)];
    let (done, stopped, refused) =
        (AtomicU64::new(0), AtomicBool::new(false), AtomicBool::new(false));
    for stones in 1..=max_stones {
        groups.push(RowGroup::new(rules, &numbering, &sowings, stones));
        let (finished, rest) = cells.split_at_mut(positions_up_to(pits, stones - 1) as usize);
        let level = Level { rules, numbering: &numbering, stones, finished };
        let splits = Mutex::new(splits(&groups, rest));
        let threads = if ways(2 * pits, stones) < 1 << 18 { 1 } else { budget.threads };
        on_threads(threads, || {
            let mut spare = None;
            let next = || splits.lock().ok()?.pop().filter(|_| !stopped.load(Relaxed));
            while let Some(split) = next() {
                let size = split.more_moves.len();
                let filled = (size + split.fewer_moves.as_ref().map_or(0, |it| it.len())) as u64;
                // Each split is no larger than the last, so the first one's memory serves them all.
                spare = spare.or_else(|| memory::zeroed(size));
                match &mut spare {
                    Some(spare) => level.fill(split, &mut spare[..size]),
                    None => refused.store(true, Relaxed),
                }
                if budget.should_stop(done.fetch_add(filled, Relaxed) + filled) {
                    stopped.store(true, Relaxed);
                }
            }
        });
        if refused.load(Relaxed) {
            return Err(EndgameError::TooLarge);
        } else if stopped.load(Relaxed) {
            return Err(EndgameError::Stopped);
        }
    }
    Ok(())
}

/// Cuts the cells with as many stones as the last group has into splits, the largest last.
fn splits<'a>(groups: &'a [RowGroup], mut cells: &'a mut [u8]) -> Vec<Split<'a>> {
    let mut blocks = Vec::new();
    for (own, other) in groups.iter().zip(groups.iter().rev()) {
        blocks.extend(cells.split_off_mut(..own.rows.len() * other.rows.len()));
    }
    let (mut blocks, mut splits) = (blocks.into_iter(), Vec::new());
    for (fewer, more) in groups.iter().zip(groups.iter().rev()) {
        let Some(more_moves) = blocks.next_back() else { break };
        splits.push(Split { more, fewer, more_moves, fewer_moves: blocks.next() });
    }
    splits
}

impl Level<'_> {
    fn fill(
        &self,
        Split { more, fewer, more_moves, mut fewer_moves }: Split<'_>,
        spare: &mut [u8],
    ) {
        if fewer.total == 0 {
            let swept = if self.rules.leftovers == Leftovers::Owner { 0 } else { self.stones };
            more_moves.fill((self.stones - swept) as u8);
            return fewer_moves.into_iter().for_each(|block| block.fill(swept as u8));
        }
        self.banking_moves(more, fewer, more_moves);
        if let Some(block) = &mut fewer_moves {
            self.banking_moves(fewer, more, block);
        }
        transpose(fewer_moves.as_deref().unwrap_or(more_moves), more.rows.len(), spare);
        self.quiet_moves(more, fewer, more_moves, spare);
        if let Some(block) = fewer_moves {
            transpose(spare, fewer.rows.len(), block);
        }
    }

    /// Sets a block to what its movers get by their best move that banks a stone.
    fn banking_moves(&self, own: &RowGroup, other: &RowGroup, block: &mut [u8]) {
        let (height, width) = (own.rows.len(), other.rows.len());
        let all = Lanes::splat(self.stones as u8);
        let no_moves = vec![NO_MOVE; height + LANES];
        // For each vector of a strip and each mover, the least that the opponent can be left with.
        let mut least = vec![all; STRIP * height];
        for (strip, opponents) in other.rows.chunks(STRIP * LANES).enumerate() {
            for (least, opponents) in least.chunks_mut(height).zip(opponents.chunks(LANES)) {
                least.fill(all);
                for (kind, steps) in own.banking.iter().filter(|(kind, _)| !kind.again) {
                    let mut replies = [&no_moves[..]; LANES];
                    for (line, &row) in replies.iter_mut().zip(opponents) {
                        if let Some(row) = self.opponent_after(row, kind) {
                            *line = self.line(&row, kind.left.into());
                        }
                    }
                    lower(least, steps, &replies, self.numbering.rows(kind.left.into()) as usize);
                }
            }
            for (rank, line) in block.chunks_exact_mut(width).enumerate() {
                let cells = &mut line[strip * CACHE_LINE..];
                prefetch(cells, 16 * width + CACHE_LINE - 1);
                for (vector, cells) in cells.chunks_mut(LANES).take(STRIP).enumerate() {
                    store(cells, all - least[vector * height + rank]);
                }
            }
        }
        for (kind, steps) in own.banking.iter().filter(|(kind, _)| kind.again) {
            self.extra_turns(kind, steps, other, block);
        }
    }

    /// Raises a block to what its movers get by one kind of move that ends in their store.
    fn extra_turns(&self, kind: &Banking, steps: &[Step], other: &RowGroup, block: &mut [u8]) {
        let (width, theirs) = (other.rows.len(), other.total + kind.spill.total());
        let banked = (self.stones - theirs) as u8 - kind.left;
        let after = other.rows.iter().filter_map(|&row| self.opponent_after(row, kind));
        let ranks: Vec<usize> = after.map(|row| self.numbering.rank(&row) as usize).collect();
        for step in steps {
            let next = self.line_at(kind.left.into(), step.to.into(), theirs);
            let line = &mut block[step.from as usize * width..][..width];
            if kind.spill == Pits::EMPTY {
                raise(line, |at| load(&next[at..]) + Lanes::splat(banked));
            } else {
                for (cell, &rank) in line.iter_mut().zip(&ranks) {
                    *cell = (*cell).max(banked + next[rank]);
                }
            }
        }
    }

    /// Raises two blocks to what their movers get by quiet moves. Both have a line for each row of
    /// `own`, which is to move in `moving`, and waits in `waiting`.
    fn quiet_moves(&self, own: &RowGroup, other: &RowGroup, moving: &mut [u8], waiting: &mut [u8]) {
        let (width, all) = (other.rows.len(), Lanes::splat(self.stones as u8));
        let slot = |quiet: &QuietStep| quiet.facing.map_or(Pits::SLOTS, usize::from);
        let blocked =
            |row: &Pits, slot| if slot < Pits::SLOTS && row.get(slot) > 0 { NO_MOVE } else { 0 };
        let blocked_by_others: Vec<Vec<u8>> = (0..=Pits::SLOTS)
            .map(|slot| other.rows.iter().map(|row| blocked(row, slot)).chain([0; LANES]).collect())
            .collect();
        let squares = width.div_ceil(LANES);
        let (mut replies, mut least) = (vec![[all; LANES]; squares], vec![[all; LANES]; squares]);
        for ranks in own.by_distance_from_store().iter().flat_map(|set| set.chunks(LANES)) {
            for &rank in ranks {
                for quiet in own.quiet_from(rank) {
                    let next = &waiting[quiet.step.to as usize * width..];
                    let blocked = &blocked_by_others[slot(quiet)];
                    raise(&mut moving[rank * width..][..width], |at| {
                        all.saturating_sub(load(&next[at..]) | load(&blocked[at..]))
                    });
                }
            }

            // These rows now have all their moves, so the opponent's moves against them can be valued.
            let lanes: [usize; LANES] = std::array::from_fn(|lane| ranks[lane % ranks.len()]);
            let lines = lanes.map(|rank| &moving[rank * width..]);
            for (square, replies) in replies.iter_mut().enumerate() {
                *replies = columns(|lane| load(&lines[lane][square * LANES..]));
            }
            let blocked_by_own: [Lanes; Pits::SLOTS + 1] =
                std::array::from_fn(|slot| lanes.map(|rank| blocked(&own.rows[rank], slot)).into());
            let (replies, least) = (replies.as_flattened(), least.as_flattened_mut());
            least.fill(all);
            for quiet in &other.quiet {
                let (reply, least) =
                    (replies[quiet.step.to as usize], &mut least[quiet.step.from as usize]);
                *least = (*least).min(reply | blocked_by_own[slot(quiet)]);
            }
            for (square, least) in least.chunks_exact(LANES).enumerate() {
                for (&rank, least) in ranks.iter().zip(columns(|column| least[column])) {
                    let at = rank * width + square * LANES;
                    prefetch(waiting, at + 4 * CACHE_LINE);
                    let raised = load(&waiting[at..]).max(all - least);
                    store(&mut waiting[at..(rank + 1) * width], raised);
                }
            }
        }
    }

    /// The opponent's row after a kind of move, if the move is of that kind against this row.
    #[inline(always)]
    fn opponent_after(&self, row: Pits, kind: &Banking) -> Option<Pits> {
        let row = row.plus(&kind.spill);
        let Some(pit) = kind.captured.map(usize::from) else { return Some(row) };
        captures(self.rules.capture, row.get(pit)).then(|| row.with(pit, 0))
    }

    /// The finished cells, from the line in which this row is to move against rows with this total.
    #[inline(always)]
    fn line(&self, row: &Pits, other: usize) -> &[u8] {
        self.line_at(row.total(), self.numbering.rank(row), other)
    }

    #[inline(always)]
    fn line_at(&self, own: usize, rank: u64, other: usize) -> &[u8] {
        let first = self.numbering.first(own, other).unwrap_or(0);
        &self.finished[(first + rank * self.numbering.rows(other)) as usize..]
    }
}

/// Lowers each lane of `least[step.from]` to that lane's `replies[step.to]`.
fn lower(least: &mut [Lanes], steps: &[Step], replies: &[&[u8]; LANES], width: usize) {
    let (mut first, mut square) = (usize::MAX / 2, [Lanes::splat(0); LANES]);
    for step in steps {
        let to = step.to as usize;
        if to.wrapping_sub(first) >= LANES {
            if to / CACHE_LINE != first / CACHE_LINE {
                // The next vector's lines mostly follow these.
                replies.iter().for_each(|line| prefetch(line, to + LANES * width));
            }
            (first, square) = (to, columns(|lane| load(&replies[lane][to..])));
        }
        let least = &mut least[step.from as usize];
        *least = (*least).min(square[(to - first) % LANES]);
    }
}

/// Raises a line to the shares that `from` gives for the cells from each place on.
#[inline(always)]
fn raise(line: &mut [u8], from: impl Fn(usize) -> Lanes) {
    let (whole, rest) = line.as_chunks_mut::<LANES>();
    for (vector, cells) in whole.iter_mut().enumerate() {
        *cells = Lanes::from(*cells).max(from(vector * LANES)).to_array();
    }
    store(rest, load(rest).max(from(whole.len() * LANES)));
}
