//! One call of the solver: narrowing a value by null-window tests, and growing the tables meanwhile.

use std::sync::{Arc, OnceLock};

use super::budget::{Meter, SharedMeter, on_threads};
use super::evaluation::STONE;
use super::lookahead::{DepthEntry, INFINITY, Lookahead, MAX_DEPTH};
use super::numbering::positions_up_to;
use super::proof::{BusyNodes, Prover, Tables};
use super::root::{self, RootMove};
use super::row::Row;
use super::transpositions::Transpositions;
use super::variant::Variant;
use super::{Budget, Endgame, Estimate, Solution};
use crate::rules::Game;

const FIRST_TABLE_BYTES: usize = 1 << 16;
/// A search shorter than this is not worth starting threads for.
const SINGLE_THREAD_NODES: u64 = 20_000;

/// What a solver has learnt under one variant. It starts small, and grows as it fills.
pub(super) struct Cache {
    proven: Arc<Transpositions>,
    /// The nodes that have been searched with `proven`.
    nodes: u64,
    depth_table: Vec<DepthEntry>,
    /// The nodes that have been searched with `depth_table`.
    depth_nodes: u64,
}

/// How a call picks its tests.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// The value, which may be near this one.
    Value(Option<i32>),
    /// Whether the value is at least this.
    AtLeast(i32),
}

pub(super) struct Engine<'a, R> {
    pub variant: &'a Variant<R>,
    pub endgame: Option<&'a Endgame>,
    pub cache: &'a mut Cache,
    pub memory: usize,
    pub game: &'a Game,
}

impl Cache {
    pub fn new() -> Cache {
        Cache::around(Arc::new(Transpositions::new(FIRST_TABLE_BYTES)))
    }

    pub fn share(&self) -> Cache {
        Cache::around(Arc::clone(&self.proven))
    }

    fn around(proven: Arc<Transpositions>) -> Cache {
        Cache {
            proven,
            nodes: 0,
            depth_table: vec![DepthEntry::default(); 1 << 10],
            depth_nodes: 0,
        }
    }

    pub fn reserve(&mut self, bytes: usize) {
        Arc::get_mut(&mut self.proven).into_iter().for_each(|table| table.grow(bytes));
    }

    /// Makes room if it is due, and gives the nodes that may be searched until more is.
    fn grow_proven(&mut self, memory: usize) -> u64 {
        // The old table and the depth table need room beside the new one.
        let most = 1 << (memory / 11 * 8).max(1).ilog2();
        // Two nodes for each entry cost fewer nodes than fresh memory costs time.
        let room = |table: &Transpositions| table.bytes() as u64 / 4;
        while self.nodes >= room(&self.proven) {
            let bytes = self.proven.bytes();
            let next =
                (0..16).map(|step| most >> (2 * step)).take_while(|&size| size > bytes).last();
            next.into_iter().for_each(|next| self.reserve(next));
            if self.proven.bytes() == bytes {
                return u64::MAX;
            }
        }
        room(&self.proven) - self.nodes
    }

    fn grow_depth_table(&mut self, memory: usize) {
        let more = 4 * self.depth_table.len();
        if self.depth_nodes > more as u64 / 4 && more * size_of::<DepthEntry>() <= memory / 16 {
            self.depth_table = self.depth_table.repeat(4);
        }
    }
}

impl<R: Row> Engine<'_, R> {
    pub fn solve(mut self, goal: Goal, budget: &Budget<'_>) -> Solution {
        let shared = SharedMeter::new(*budget);
        let (mut lower, mut upper) = root::counted_bounds(self.game);
        let mut moves = root::root_moves(self.game);
        if moves.is_empty() {
            return Solution { lower, upper, best: None, nodes: 0 };
        }
        // Every stone ends in a store, unless a majority stops the game, so values differ by two.
        let step = if self.variant.majority_of.is_some() { 1 } else { 2 };
        let ordering_nodes =
            if matches!(goal, Goal::AtLeast(_)) { 0 } else { self.ordering_nodes() };
        let (estimate, _) = self.deepen(&mut moves, &shared, ordering_nodes.min(budget.nodes / 8));
        let mut best = moves[0].played;
        let tables = tables(self.variant, self.endgame, &self.cache.proven);
        for root_move in &moves {
            let floor = root::known_lower_bound(&tables, root_move);
            if floor > lower {
                (lower, best) = (floor.min(upper), root_move.played);
            }
        }

        let mut guess = match goal {
            Goal::Value(near) => near.unwrap_or(estimate),
            Goal::AtLeast(target) => target,
        };
        while lower < upper && !matches!(goal, Goal::AtLeast(at) if at <= lower || at > upper) {
            let target = guess.clamp(lower + 1, upper);
            let target = target + (upper - target) % step;
            let Some((bound, place)) = self.test(&moves, target, &shared) else { break };
            if bound >= target {
                moves[..=place].rotate_right(1);
                (lower, best) = (bound.min(upper), moves[0].played);
            } else {
                upper = bound.max(lower);
            }
            guess = bound;
        }
        let tables = self::tables(self.variant, self.endgame, &self.cache.proven);
        root::store(&tables, self.game, (lower, upper), best);
        Solution { lower, upper, best: Some(best), nodes: shared.nodes() }
    }

    pub fn estimate(mut self, budget: &Budget<'_>) -> Estimate {
        let shared = SharedMeter::new(*budget);
        let mut moves = root::root_moves(self.game);
        let (value, depth) = self.deepen(&mut moves, &shared, u64::MAX);
        let best = moves.first().map(|root_move| root_move.played);
        Estimate { value, best, depth, nodes: shared.nodes() }
    }

    /// The nodes to spend on ordering the first moves: a small part of what the proof may take.
    fn ordering_nodes(&self) -> u64 {
        let stones = self.game.position().stones_in_play().into();
        let tabled = self.endgame.map_or(0, |table| table.cells().len() as u64);
        (positions_up_to(self.variant.pits, stones) / tabled.max(1 << 20)).min(1 << 17)
    }

    /// One null-window test on all threads. The first to finish ends it.
    fn test(
        &mut self,
        moves: &[RootMove],
        target: i32,
        shared: &SharedMeter<'_>,
    ) -> Option<(i32, usize)> {
        let result = OnceLock::new();
        while result.get().is_none() && !shared.is_exhausted() {
            let (before, room) = (shared.nodes(), self.cache.grow_proven(self.memory));
            let alone = before < SINGLE_THREAD_NODES;
            shared.pause_after(if alone { room.min(SINGLE_THREAD_NODES) } else { room });
            let threads = if alone { 1 } else { shared.budget.threads };
            let busy = (threads > 1).then(BusyNodes::new);
            let tables = tables(self.variant, self.endgame, &self.cache.proven);
            let tables = Tables { busy: busy.as_ref(), ..tables };
            on_threads(threads, || {
                let mut prover = Prover::new(tables, Meter::new(shared));
                if let Ok(found) = root::test(&mut prover, moves, target) {
                    let _ = result.set(found);
                    shared.pause_after(0);
                }
            });
            self.cache.nodes += shared.nodes() - before;
        }
        result.into_inner()
    }

    /// Deepens iteratively for about this many nodes, and puts the best moves first. It gives the
    /// value, and the depth in moves.
    fn deepen(
        &mut self,
        moves: &mut [RootMove],
        shared: &SharedMeter<'_>,
        nodes: u64,
    ) -> (i32, u32) {
        let (mut value, mut reached) = (root::lead(self.game) * STONE, 0);
        shared.pause_after(nodes);
        'deepening: for depth in
            (0..=MAX_DEPTH).step_by(2).filter(|_| !moves.is_empty()).collect::<Vec<_>>()
        {
            self.cache.grow_depth_table(self.memory);
            let Cache { proven, depth_table, depth_nodes, .. } = self.cache;
            let tables = tables(self.variant, self.endgame, proven);
            let mut lookahead = Lookahead { tables, depth_table, meter: Meter::new(shared) };
            let mut best = -INFINITY;
            for place in 0..moves.len() {
                let mut search =
                    |window| root::search(&mut lookahead, &moves[place], window, depth);
                let found = match if place == 0 { Ok(INFINITY) } else { search((best, best + 1)) } {
                    Ok(found) if found > best => search((best, INFINITY)),
                    settled => settled,
                };
                match found {
                    Ok(found) if found > best => {
                        (best, value) = (found, found);
                        moves[..=place].rotate_right(1);
                    }
                    Ok(_) => {}
                    Err(_) => break 'deepening,
                }
            }
            *depth_nodes += lookahead.meter.nodes;
            reached = depth as u32 / 2 + 1;
        }
        let (lower, upper) = root::counted_bounds(self.game);
        let step = if self.variant.majority_of.is_some() { 1 } else { 2 };
        let steps = (value - lower * STONE + step * STONE / 2).div_euclid(step * STONE);
        ((lower + steps * step).clamp(lower, upper), reached)
    }
}

fn tables<'a, R>(
    variant: &'a Variant<R>,
    endgame: Option<&'a Endgame>,
    proven: &'a Transpositions,
) -> Tables<'a, R> {
    Tables {
        variant,
        endgame: endgame.map_or(&[], Endgame::cells),
        endgame_stones: endgame.map_or(0, |table| table.stones().into()),
        proven: proven.buckets(),
        busy: None,
    }
}
