//! The exact search: null-window alpha-beta to the end of the game, on one of many threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::board::{Board, Child};
use super::budget::{Halted, Meter};
use super::memory::prefetch;
use super::network::Need;
use super::row::Row;
use super::transpositions::Buckets;
use super::variant::Variant;

/// Keeps the recursion inside a small stack. No position with such lines can be solved anyway.
const MAX_PLIES: usize = 1_500;
/// Threads tell each other of a search only this many stones above the endgame table.
const SHARED_ABOVE: i32 = 6;
/// Added to the priority of the move that did best in an earlier test.
const HASH_MOVE_BONUS: i32 = 64;
const NO_VALUE: i32 = i32::MIN / 2;

/// The positions that threads are inside, so that the others turn to their siblings first.
pub(super) struct BusyNodes(Vec<AtomicU64>);

/// All that the threads share.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a, R> {
    pub variant: &'a Variant<R>,
    pub endgame: &'a [u8],
    pub endgame_stones: i32,
    pub proven: Buckets<'a>,
    pub busy: Option<&'a BusyNodes>,
}

#[derive(Clone, Copy)]
struct Candidate<R> {
    child: Child<R>,
    number: u64,
    pit: usize,
}

/// The search of one board.
struct Node {
    target: i32,
    ply: usize,
    best: i32,
    best_pit: usize,
    /// For each of the `open` moves that are not settled: its priority, then 4 bits for its index.
    order: [i32; 16],
    open: usize,
    /// A bit for each open move that the endgame table is not sure to settle.
    to_order: u32,
}

impl Node {
    #[inline(always)]
    fn take(&mut self, bound: i32, pit: usize) {
        if bound > self.best || bound == self.best && pit > self.best_pit {
            (self.best, self.best_pit) = (bound, pit);
        }
    }
}

pub(super) struct Prover<'a, R> {
    tables: Tables<'a, R>,
    pub meter: Meter<'a>,
    /// The moves of each node on the current line.
    candidates: Vec<Candidate<R>>,
    /// For training: each board on which a searched move reached the target, and the nodes it took.
    #[cfg(test)]
    pub choices: Option<Vec<(Board<R>, i32, u64)>>,
}

impl BusyNodes {
    const SLOTS: usize = 1 << 12;

    pub fn new() -> BusyNodes {
        BusyNodes((0..BusyNodes::SLOTS).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % BusyNodes::SLOTS]
    }
}

impl<R: Row> Tables<'_, R> {
    /// The bounds that need no search.
    #[inline(always)]
    pub fn known(&self, board: &Board<R>, number: u64) -> (i32, i32) {
        let (mut lower, mut upper) = (-board.stones, board.stones);
        if let Some(value) = self.full_game_value(board, number) {
            (lower, upper) = self.variant.bounds_from_full_game(board, value);
        }
        if lower < upper
            && let Some(entry) = self.proven.find(self.variant.key(board, number))
        {
            let proven = entry.bounds();
            (lower, upper) = (lower.max(proven.0), upper.min(proven.1));
        }
        (lower, upper)
    }

    #[inline(always)]
    pub fn full_game_value(&self, board: &Board<R>, number: u64) -> Option<i32> {
        let share = self.endgame.get(usize::try_from(number).ok()?)?;
        Some(2 * i32::from(*share) - board.stones)
    }

    #[inline(always)]
    fn prefetch(&self, board: &Board<R>, number: u64) {
        if board.stones <= self.endgame_stones {
            prefetch(self.endgame, number as usize);
        } else {
            self.proven.prefetch(self.variant.key(board, number));
        }
    }
}

impl<'a, R: Row> Prover<'a, R> {
    pub fn new(tables: Tables<'a, R>, meter: Meter<'a>) -> Self {
        Prover {
            tables,
            meter,
            candidates: Vec::new(),
            #[cfg(test)]
            choices: None,
        }
    }

    /// Settles whether a board's value is at least `target`. The result is a lower bound if it
    /// reaches the target, and otherwise an upper bound.
    pub fn test(&mut self, board: &Board<R>, target: i32) -> Result<i32, Halted> {
        let number = self.tables.variant.numbering.number(&board.own, &board.other);
        match self.tables.known(board, number) {
            (lower, _) if lower >= target => Ok(lower),
            (_, upper) if upper < target => Ok(upper),
            _ => self.search(board, number, target, 0),
        }
    }

    fn search(
        &mut self,
        board: &Board<R>,
        number: u64,
        target: i32,
        ply: usize,
    ) -> Result<i32, Halted> {
        let (key, proven) = (self.tables.variant.key(board, number), self.tables.proven);
        let mut hash_move = usize::MAX;
        if let Some(entry) = proven.find(key) {
            match entry.bounds() {
                (lower, _) if lower >= target => return Ok(lower),
                (_, upper) if upper < target => return Ok(upper),
                _ => hash_move = entry.pit(),
            }
        }
        let nodes_before = self.meter.nodes;
        self.meter.count_node()?;
        if self.candidates.len() <= ply * R::SLOTS {
            self.grow_candidates(ply)?;
        }

        let mut node =
            Node { target, ply, best: NO_VALUE, best_pit: 0, order: [0; 16], open: 0, to_order: 0 };
        self.expand(board, &mut node);
        if node.best >= target {
            return Ok(node.best);
        }
        let above_table = board.stones - self.tables.endgame_stones;
        self.order_moves(&mut node, Need { target, above_table }, hash_move);
        let mut work = 0;
        if node.best < target {
            self.search_moves(&mut node, self.tables.busy.filter(|_| above_table >= SHARED_ABOVE))?;
            work = self.meter.nodes - nodes_before;
            #[cfg(test)]
            if let Some(choices) = self.choices.as_mut().filter(|_| node.best >= target) {
                choices.push((*board, target, work));
            }
        }
        let Node { best, best_pit, .. } = node;
        let bounds = if best >= target { (best, board.stones) } else { (-board.stones, best) };
        proven.record(key, bounds, best_pit, work);
        Ok(best)
    }

    /// Makes every move, and settles those that a count of the stones can.
    #[inline(always)]
    fn expand(&mut self, board: &Board<R>, node: &mut Node) {
        let variant = self.tables.variant;
        let candidates = &mut self.candidates[node.ply * R::SLOTS..][..R::SLOTS];
        for pit in (0..R::SLOTS).rev() {
            if board.own.get(pit) == 0 {
                continue;
            }
            let child = variant.play(board, pit);
            let left = child.board.stones;
            if child.gain - left >= node.target {
                return node.take(child.gain - left, pit);
            } else if child.gain + left < node.target {
                node.take(child.gain + left, pit);
            } else {
                let number = variant.numbering.number(&child.board.own, &child.board.other);
                self.tables.prefetch(&child.board, number);
                candidates[node.open] = Candidate { child, number, pit };
                let settled = left <= self.tables.endgame_stones && variant.majority_of.is_none();
                node.to_order |= u32::from(!settled) << node.open;
                node.open += 1;
            }
        }
    }

    /// Scores the open moves while the tables' cells load, then settles those that the tables can.
    #[inline(always)]
    fn order_moves(&self, node: &mut Node, need: Need, hash_move: usize) {
        let candidates = &self.candidates[node.ply * R::SLOTS..][..node.open];
        if node.to_order.count_ones() > 1 {
            let mut left = node.to_order;
            while left != 0 {
                let index = left.trailing_zeros() as usize;
                left &= left - 1;
                let Candidate { child, pit, .. } = &candidates[index];
                let bonus = if *pit == hash_move { HASH_MOVE_BONUS } else { 0 };
                let score = self.tables.variant.evaluator.priority(child, *pit, need) + bonus;
                node.order[index] = score;
            }
        }
        node.open = 0;
        for (index, Candidate { child, number, pit }) in candidates.iter().enumerate() {
            let (lower, upper) = child.worth_between(self.tables.known(&child.board, *number));
            if lower >= node.target {
                return node.take(lower, *pit);
            } else if upper < node.target {
                node.take(upper, *pit);
            } else {
                node.order[node.open] = node.order[index] << 4 | index as i32;
                node.open += 1;
            }
        }
    }

    /// Searches the open moves, the most promising first, until one reaches the target.
    #[inline(always)]
    fn search_moves(&mut self, node: &mut Node, busy: Option<&BusyNodes>) -> Result<(), Halted> {
        // The first move often settles the node, so every thread helps with that one.
        let (moves, mut deferred) = (node.open, 0_u32);
        while node.open > 0 && node.best < node.target {
            let mut place = 0;
            for other in 1..node.open {
                place = if node.order[other] > node.order[place] { other } else { place };
            }
            let index = (node.order[place] & 15) as usize;
            let Candidate { child, number, pit } = self.candidates[node.ply * R::SLOTS + index];
            let slot = busy.map(|busy| busy.slot(number));
            if let Some(slot) = slot {
                if node.open < moves && deferred & 1 << index == 0 && slot.load(Relaxed) == number {
                    deferred |= 1 << index;
                    node.order[place] -= 1 << 28;
                    continue;
                }
                slot.store(number, Relaxed);
            }
            node.open -= 1;
            node.order[place] = node.order[node.open];
            let needed = node.target - child.gain;
            let target = if child.again { needed } else { 1 - needed };
            let value = self.search(&child.board, number, target, node.ply + 1);
            if let Some(slot) = slot {
                slot.store(0, Relaxed);
            }
            node.take(child.worth(value?), pit);
        }
        Ok(())
    }

    #[cold]
    fn grow_candidates(&mut self, ply: usize) -> Result<(), Halted> {
        if ply >= MAX_PLIES {
            return Err(self.meter.give_up());
        }
        let child = Child { board: Board::FINISHED, gain: 0, again: false };
        self.candidates.resize((ply + 16) * R::SLOTS, Candidate { child, number: 0, pit: 0 });
        Ok(())
    }
}
