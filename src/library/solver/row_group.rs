//! All the ways to fill one row with a number of stones, and their moves, sorted by what else they do.

use std::collections::BTreeMap;

use super::numbering::Numbering;
use super::row::{Packed, Row};
use super::sowing::{Landing, Sowings};
use super::variant::captures;
use crate::rules::{Capture, Rules};

pub(super) type Pits = Packed<8>;

/// A move, as the ranks of the mover's row before and after it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub from: u32,
    pub to: u32,
}

/// What a move that banks stones does besides changing the mover's row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Banking {
    /// The stones that are sown into the opponent's row.
    pub spill: Pits,
    /// The opponent's pit that is captured. This kind of move exists only if the rules allow that.
    pub captured: Option<u8>,
    /// The stones that stay in the mover's row.
    pub left: u8,
    pub again: bool,
}

/// A move that only carries stones along the mover's row.
#[derive(Clone, Copy)]
pub(super) struct QuietStep {
    pub step: Step,
    /// The opponent's pit that must be empty, since the move would otherwise capture it.
    pub facing: Option<u8>,
}

pub(super) struct RowGroup {
    pub total: usize,
    /// By rank.
    pub rows: Vec<Pits>,
    /// Each kind's steps are in the order of `to`.
    pub banking: Vec<(Banking, Vec<Step>)>,
    /// In the order of `from`.
    pub quiet: Vec<QuietStep>,
}

impl RowGroup {
    pub fn new(
        rules: &Rules,
        numbering: &Numbering,
        sowings: &Sowings<Pits>,
        total: usize,
    ) -> Self {
        let pits = usize::from(rules.pits());
        let rows: Vec<Pits> = rows_by_rank(pits, total).collect();
        let (mut banking, mut quiet) = (BTreeMap::<Banking, Vec<Step>>::new(), Vec::new());
        for (from, row) in (0..).zip(&rows) {
            for pit in (0..pits).filter(|&pit| row.get(pit) > 0) {
                let sowing = sowings.get(pit, row.get(pit));
                let after = row.with(pit, 0).plus(&sowing.own);
                let step = |after: Pits| Step { from, to: numbering.rank(&after) as u32 };
                let mut bank = |after: Pits, captured| {
                    let (spill, left) = (sowing.other, after.total() as u8);
                    let again = sowing.landing == Landing::Store;
                    let kind = Banking { spill, captured, left, again };
                    banking.entry(kind).or_default().push(step(after));
                };
                let mut facing = None;
                if let Landing::Own(last) = sowing.landing
                    && after.get(last.into()) == 1
                    && rules.capture != Capture::Never
                {
                    facing = Some(pits as u8 - 1 - last);
                    bank(after.with(last.into(), 0), facing);
                    // A sowing that has gone round has left a stone in every pit of the opponent.
                    if sowing.banked > 0 || captures(rules.capture, 0) {
                        continue;
                    }
                }
                if sowing.banked > 0 {
                    bank(after, None);
                } else {
                    quiet.push(QuietStep { step: step(after), facing });
                }
            }
        }
        banking.values_mut().for_each(|steps| steps.sort_by_key(|step| step.to));
        RowGroup { total, rows, banking: banking.into_iter().collect(), quiet }
    }

    /// The quiet moves of the row with this rank.
    pub fn quiet_from(&self, rank: usize) -> impl Iterator<Item = &QuietStep> {
        let first = self.quiet.partition_point(|quiet| (quiet.step.from as usize) < rank);
        self.quiet[first..].iter().take_while(move |quiet| quiet.step.from as usize == rank)
    }

    /// The ranks, in sets such that a quiet move always leads to an earlier set.
    pub fn by_distance_from_store(&self) -> Vec<Vec<usize>> {
        let mut sets = BTreeMap::<usize, Vec<usize>>::new();
        for (rank, row) in self.rows.iter().enumerate() {
            let distance = (0..Pits::SLOTS).map(|pit| (Pits::SLOTS - pit) * row.get(pit)).sum();
            sets.entry(distance).or_default().push(rank);
        }
        sets.into_values().collect()
    }
}

fn rows_by_rank(pits: usize, total: usize) -> impl Iterator<Item = Pits> {
    std::iter::successors(Some(Pits::EMPTY.with(pits - 1, total)), move |row| {
        // One stone of the first occupied pit past pit 0 goes back a pit, and pit 0's join it.
        let pit = (1..pits).find(|&pit| row.get(pit) > 0)?;
        Some(row.with(0, 0).with(pit, row.get(pit) - 1).with(pit - 1, row.get(0) + 1))
    })
}
