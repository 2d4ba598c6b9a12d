//! Filling the endgame table, from no stones upward.
//!
//! A move either banks a stone, which leads to a finished part of the table, or only carries stones
//! along the mover's row, which lowers that row's rank. So one pass in order of rank is enough.
//! Each row is taken against all the rows of a smaller total at once, one kind of move at a time,
//! so that the inner loops are a look-up and a maximum.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::budget::on_threads;
use super::numbering::{Numbering, ways};
use super::row::{Packed, Row};
use super::sowing::{Landing, Sowings};
use super::variant::captures;
use super::{Budget, EndgameError};
use crate::rules::{Capture, Leftovers, Rules};

type Pits = Packed<8>;

#[derive(Clone, Copy, Default)]
struct RowId {
    total: u32,
    rank: u32,
}

/// What a move does besides changing the mover's row.
#[derive(Clone, Copy, PartialEq, Eq)]
struct MoveKind {
    /// The stones sown into the opponent's row.
    spill: Pits,
    /// The opponent's pit that faces the last stone, if that may capture.
    facing: Option<usize>,
    again: bool,
}

/// A move, as far as the mover's row decides it.
#[derive(Clone, Copy)]
struct RowMove {
    from_rank: u32,
    after: RowId,
    after_capture: RowId,
}

/// All the rows with one total, by rank.
struct RowGroup {
    total: usize,
    rows: Vec<Pits>,
    moves: Vec<(MoveKind, Vec<RowMove>)>,
    /// By the size of a spill, each row's rank after it.
    spilled: Vec<Vec<u32>>,
    /// By pit, each row with that pit emptied.
    captured: Vec<Vec<RowId>>,
}

struct Builder<'a> {
    pits: usize,
    rules: &'a Rules,
    numbering: Numbering,
    sowings: Sowings<Pits>,
    cells: &'a [AtomicU8],
}

/// The cells of the positions that differ in the rank of one row.
struct Line {
    first: usize,
    stride: usize,
}

/// Sets each cell to the stones that its position's mover gets.
pub(super) fn fill(
    rules: &Rules,
    max_stones: usize,
    cells: &[AtomicU8],
    budget: &Budget<'_>,
) -> Result<(), EndgameError> {
    let pits = usize::from(rules.pits());
    let builder = Builder {
        pits,
        rules,
        numbering: Numbering::new(pits),
        sowings: Sowings::new(pits),
        cells,
    };
    let groups: Vec<RowGroup> =
        (0..=max_stones / 2).map(|total| builder.group(total, max_stones)).collect();
    let (done, stopped) = (AtomicU64::new(0), AtomicBool::new(false));
    for stones in 1..=max_stones {
        let taken = AtomicUsize::new(0);
        on_threads(if ways(2 * pits, stones) < 1 << 16 { 1 } else { budget.threads }, || {
            // The even splits are the largest, so they go first.
            while let Some(fewer) = (stones / 2).checked_sub(taken.fetch_add(1, Relaxed))
                && !stopped.load(Relaxed)
            {
                let filled = builder.fill_split(&groups[fewer], stones - fewer);
                if budget.should_stop(done.fetch_add(filled, Relaxed) + filled) {
                    stopped.store(true, Relaxed);
                }
            }
        });
    }
    if stopped.into_inner() { Err(EndgameError::Stopped) } else { Ok(()) }
}

impl Builder<'_> {
    fn group(&self, total: usize, max_stones: usize) -> RowGroup {
        let rows: Vec<Pits> = rows_by_rank(self.pits, total).collect();
        let mut moves: Vec<(MoveKind, Vec<RowMove>)> = Vec::new();
        for (kind, step) in rows.iter().flat_map(|&row| self.moves(row)) {
            match moves.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, steps)) => steps.push(step),
                None => moves.push((kind, vec![step])),
            }
        }
        let spilled = (0..max_stones - total).map(|size| {
            let share = |pit| size / self.pits + usize::from(pit < size % self.pits);
            let spill = (0..self.pits).fold(Pits::EMPTY, |row, pit| row.with(pit, share(pit)));
            rows.iter().map(|row| self.id(row.plus(&spill)).rank).collect()
        });
        let captured =
            (0..self.pits).map(|pit| rows.iter().map(|row| self.id(row.with(pit, 0))).collect());
        RowGroup { total, moves, spilled: spilled.collect(), captured: captured.collect(), rows }
    }

    fn moves(&self, row: Pits) -> impl Iterator<Item = (MoveKind, RowMove)> {
        let from_rank = self.id(row).rank;
        (0..self.pits).filter(move |&pit| row.get(pit) > 0).map(move |pit| {
            let sowing = self.sowings.get(pit, row.get(pit));
            let after = row.with(pit, 0).plus(&sowing.own);
            let alone = match sowing.landing {
                Landing::Own(pit) if self.rules.capture != Capture::Never => Some(usize::from(pit)),
                _ => None,
            };
            let alone = alone.filter(|&pit| after.get(pit) == 1);
            let facing = alone.map(|pit| self.pits - 1 - pit);
            let after_capture = alone.map(|pit| self.id(after.with(pit, 0))).unwrap_or_default();
            let kind =
                MoveKind { spill: sowing.other, facing, again: sowing.landing == Landing::Store };
            (kind, RowMove { from_rank, after: self.id(after), after_capture })
        })
    }

    /// Fills and counts the positions with a row of this group against one with `more` stones.
    fn fill_split(&self, group: &RowGroup, more: usize) -> u64 {
        let mut shares = vec![0; group.rows.len()];
        let swept = if self.rules.leftovers == Leftovers::Owner { 0 } else { more as u8 };
        for row in rows_by_rank(self.pits, more) {
            shares.fill(if group.total == 0 { more as u8 - swept } else { 0 });
            if group.total > 0 {
                self.row_moves(row, group, &mut shares);
            }
            self.store(&self.moving(self.id(row), group.total), &shares);

            shares.fill(if group.total == 0 { swept } else { 0 });
            self.group_moves(group, row, &mut shares);
            self.store(&self.waiting(self.id(row), group.total), &shares);
        }
        ways(self.pits, more) * shares.len() as u64 * if group.total == more { 1 } else { 2 }
    }

    /// Raises `shares` to what this row gets by moving against each of the group.
    fn row_moves(&self, row: Pits, group: &RowGroup, shares: &mut [u8]) {
        let stones = row.total() + group.total;
        for (kind, step) in self.moves(row) {
            let total = group.total + kind.spill.total();
            if let Some(facing) = kind.facing {
                for (rank, share) in shares.iter_mut().enumerate() {
                    let other = match total == group.total {
                        true => group.captured[facing][rank],
                        false => self.id(group.rows[rank].plus(&kind.spill).with(facing, 0)),
                    };
                    let taken = captures(self.rules.capture, total - other.total as usize);
                    let own =
                        std::hint::select_unpredictable(taken, step.after_capture, step.after);
                    let theirs = self.read(&self.waiting(own, other.total as usize), other.rank);
                    *share = (*share).max(stones as u8 - theirs);
                }
                continue;
            }
            let each = shares.iter_mut().zip(&group.spilled[kind.spill.total()]);
            if kind.again {
                let (line, banked) =
                    (self.moving(step.after, total), stones - total - step.after.total as usize);
                each.for_each(|(share, &rank)| {
                    *share = (*share).max(banked as u8 + self.read(&line, rank))
                });
            } else {
                let line = self.waiting(step.after, total);
                each.for_each(|(share, &rank)| {
                    *share = (*share).max(stones as u8 - self.read(&line, rank))
                });
            }
        }
    }

    /// Raises `shares` to what each of the group gets by moving against this row.
    fn group_moves(&self, group: &RowGroup, row: Pits, shares: &mut [u8]) {
        let stones = row.total() + group.total;
        for (kind, steps) in &group.moves {
            let other = row.plus(&kind.spill);
            let captured = kind.facing.filter(|&pit| captures(self.rules.capture, other.get(pit)));
            let other = self.id(captured.map_or(other, |pit| other.with(pit, 0)));
            let after =
                |step: &RowMove| if captured.is_some() { step.after_capture } else { step.after };
            let total = after(&steps[0]).total as usize;
            let mut raise = |step: &RowMove, share: u8| {
                shares[step.from_rank as usize] = shares[step.from_rank as usize].max(share);
            };
            if kind.again {
                let (line, banked) =
                    (self.waiting(other, total), stones - total - other.total as usize);
                steps
                    .iter()
                    .for_each(|step| raise(step, banked as u8 + self.read(&line, step.after.rank)));
            } else {
                let line = self.moving(other, total);
                steps.iter().for_each(|step| {
                    raise(step, stones as u8 - self.read(&line, after(step).rank))
                });
            }
        }
    }

    /// The positions in which this row is to move against one with this total.
    #[inline(always)]
    fn moving(&self, row: RowId, total: usize) -> Line {
        let first = self.numbering.first(row.total as usize, total).unwrap_or(0);
        Line {
            first: (first + u64::from(row.rank) * self.numbering.rows(total)) as usize,
            stride: 1,
        }
    }

    /// The positions in which a row with this total is to move against this one.
    #[inline(always)]
    fn waiting(&self, row: RowId, total: usize) -> Line {
        let first = self.numbering.first(total, row.total as usize).unwrap_or(0);
        let stride = self.numbering.rows(row.total as usize) as usize;
        Line { first: first as usize + row.rank as usize, stride }
    }

    #[inline(always)]
    fn read(&self, line: &Line, rank: u32) -> u8 {
        self.cells[line.first + rank as usize * line.stride].load(Relaxed)
    }

    fn store(&self, line: &Line, shares: &[u8]) {
        let cells = self.cells[line.first..].iter().step_by(line.stride);
        cells.zip(shares).for_each(|(cell, &share)| cell.store(share, Relaxed));
    }

    #[inline(always)]
    fn id(&self, row: Pits) -> RowId {
        RowId { total: row.total() as u32, rank: self.numbering.rank(&row) as u32 }
    }
}

fn rows_by_rank(pits: usize, total: usize) -> impl Iterator<Item = Pits> {
    std::iter::successors(Some(Pits::EMPTY.with(pits - 1, total)), move |row| {
        // One stone of the first occupied pit past pit 0 goes back a pit, and pit 0's join it.
        let pit = (1..pits).find(|&pit| row.get(pit) > 0)?;
        Some(row.with(0, 0).with(pit, row.get(pit) - 1).with(pit - 1, row.get(0) + 1))
    })
}
