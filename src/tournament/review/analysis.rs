//! The value of a position and of each move, within a budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mancala_referee::rules::{Game, Move};
use mancala_referee::solver::{Budget, Endgame, Solution, Solver};

use super::verdict::seen_from;
use crate::engine::endgame_cache;
use crate::sandbox::Interrupts;
use crate::support::error::{Error, Result};
use crate::support::progress::OnProgress;

/// The part of the budget that goes to the proof. If that fails, the rest goes to bounds and estimates.
const PROOF_SHARE: f64 = 0.85;
/// A position gets this many nodes before an endgame table is loaded or built.
const FIRST_NODES: u64 = 20_000;
/// The first table has one cell for this many of the positions that the search could reach.
const POSITIONS_PER_CELL: u64 = 1 << 13;
/// A table four times as large is built once the search has taken a node for this many cells. By
/// then it has cost nearly as much as that table will.
const CELLS_PER_NODE: u64 = 32;
/// A table is built in a small part of the time, at about this rate.
const CELLS_PER_SECOND_ALLOWED: f64 = 60e6;
/// Reading a table is this much faster than building it.
const READING_SPEEDUP: u64 = 3;

/// What may be spent on each position.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    pub time: Option<Duration>,
    pub nodes: Option<u64>,
    pub memory: u64,
    pub threads: usize,
}

/// The proven range of a value, and an estimate within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Bounds {
    pub lower: i32,
    pub upper: i32,
    pub estimate: i32,
}

pub struct Analysis {
    pub bounds: Bounds,
    /// It is proven best if the value is proven.
    pub best: Option<Move>,
    pub moves: Vec<(Move, Bounds)>,
    pub nodes: u64,
}

pub struct Analyser<'a> {
    limits: SearchLimits,
    stop: Stop,
    on_progress: OnProgress<'a>,
    solver: Solver,
    table: Option<Endgame>,
    /// The size that the table was last chosen by, and the nodes searched since.
    table_target: u64,
    table_nodes: u64,
    began: Instant,
    nodes: u64,
}

/// What ends a search early.
#[derive(Clone)]
struct Stop {
    interrupts: Interrupts,
    cancelled: Arc<AtomicBool>,
}

impl SearchLimits {
    /// The endgame table's part of the memory. Of 1 GiB, it holds 22 stones on 6 pits.
    fn table_memory(&self) -> u64 {
        self.memory / 16 * 9
    }
}

impl Stop {
    fn is_due(&self) -> bool {
        self.interrupts.count() > 0 || self.cancelled.load(Ordering::Relaxed)
    }
}

impl Bounds {
    pub fn value(&self) -> Option<i32> {
        (self.lower == self.upper).then_some(self.lower)
    }

    fn new(lower: i32, upper: i32, estimate: i32) -> Bounds {
        Bounds { lower, upper, estimate: estimate.min(upper).max(lower) }
    }
}

impl<'a> Analyser<'a> {
    pub fn new(limits: SearchLimits, interrupts: Interrupts, on_progress: OnProgress<'a>) -> Self {
        let solver = Solver::new(
            usize::try_from(limits.memory - limits.table_memory()).unwrap_or(usize::MAX),
        );
        let began = Instant::now();
        Analyser {
            limits,
            stop: Stop { interrupts, cancelled: Arc::default() },
            on_progress,
            solver,
            table: None,
            table_target: 0,
            table_nodes: 0,
            began,
            nodes: 0,
        }
    }

    /// Values each move within this time, or until `cancelled` is set.
    pub fn analyse_until(
        &mut self,
        game: &Game,
        time: Duration,
        cancelled: &Arc<AtomicBool>,
    ) -> Result<Analysis> {
        (self.limits.time, self.stop.cancelled) = (Some(time), Arc::clone(cancelled));
        self.analyse(game, true)
    }

    /// After an interrupt, it returns what is known so far.
    pub fn analyse(&mut self, game: &Game, each_move: bool) -> Result<Analysis> {
        (self.began, self.nodes) = (Instant::now(), 0);
        let whole = self.prove(game)?;
        let mut games = vec![(None, *game, whole)];
        for played in game.legal_moves().filter(|_| each_move) {
            let mut after = *game;
            after.play(played).map_err(Error::host)?;
            games.push((Some(played), after, self.prove(&after)?));
        }

        let open = games.iter().filter(|(.., proof)| proof.value().is_none()).count();
        let (slice, mut share) = ((1.0 - PROOF_SHARE) / open.max(1) as f64, PROOF_SHARE);
        let (mut bounds, mut best) = (Bounds::new(whole.lower, whole.upper, 0), whole.best);
        let mut moves = Vec::new();
        for (played, valued, proof) in games {
            let (mut found, mut likely) = (Bounds::new(proof.lower, proof.upper, 0), proof.best);
            if proof.value().is_none() {
                (found, likely) = self.narrow(&valued, found, share, slice);
                share += slice;
            }
            let Some(played) = played else {
                (bounds, best) = (found, likely);
                continue;
            };
            let [one, other, estimate] = [found.lower, found.upper, found.estimate]
                .map(|value| seen_from(game, &valued, value));
            let floor = if whole.best == Some(played) { whole.lower } else { i32::MIN };
            let (lower, upper) = (one.min(other).max(floor), one.max(other).min(bounds.upper));
            moves.push((played, Bounds::new(lower, upper, estimate)));
        }
        if let Some(&(played, top)) = moves.iter().max_by_key(|(_, it)| (it.estimate, it.lower))
            && whole.value().is_none()
        {
            let lower = moves.iter().map(|(_, it)| it.lower).fold(bounds.lower, i32::max);
            let upper = moves.iter().map(|(_, it)| it.upper).fold(lower, i32::max);
            (bounds, best) = (Bounds::new(lower, upper, top.estimate), Some(played));
        }
        // Of equal moves, the search finds any. A review names the last, so this does too.
        let is_best = |(_, found): &&(Move, Bounds)| found.lower == bounds.upper;
        best = moves.iter().rfind(is_best).map(|&(played, _)| played).or(best);
        Ok(Analysis { bounds, best, moves, nodes: self.nodes })
    }

    /// Searches for the value, with a larger endgame table whenever the search drags on.
    fn prove(&mut self, game: &Game) -> Result<Solution> {
        if self.table.take_if(|table| !table.serves(game.rules())).is_some() {
            (self.table_target, self.table_nodes) = (0, 0);
        }
        let mut nodes = FIRST_NODES;
        loop {
            let solution =
                self.search(PROOF_SHARE, nodes, |solver, budget| solver.solve(game, budget));
            self.table_nodes += solution.nodes;
            if solution.value().is_some() || solution.nodes < nodes || self.has_spent(PROOF_SHARE) {
                return Ok(solution);
            }
            nodes = match self.grow_table(game) {
                Err(Error::Interrupted) => {
                    // The table was given up, and the next search must seek one again.
                    self.table_target = 0;
                    return Ok(solution);
                }
                nodes => nodes?,
            };
        }
    }

    /// Switches to a larger endgame table if one would pay off. Returns the nodes to search before
    /// asking again.
    fn grow_table(&mut self, game: &Game) -> Result<u64> {
        let (rules, in_play) = (game.rules(), game.position().stones_in_play());
        let SearchLimits { time, nodes, threads, .. } = self.limits;
        let memory = self.limits.table_memory();
        let by_time =
            time.map_or(u64::MAX, |time| (time.as_secs_f64() * CELLS_PER_SECOND_ALLOWED) as u64);
        let most = memory
            .min(by_time)
            .min(nodes.map_or(u64::MAX, |nodes| nodes.saturating_mul(CELLS_PER_NODE)));
        let grown = if self.table_nodes >= self.table_target / CELLS_PER_NODE {
            4 * self.table_target
        } else {
            0
        };
        let target = (endgame_cache::positions(rules, in_play) / POSITIONS_PER_CELL)
            .max(grown)
            .max(1 << 16)
            .min(most);
        if target > self.table_target {
            (self.table_target, self.table_nodes) = (target, 0);
            let cached =
                endgame_cache::cached_bytes(rules).min(target.saturating_mul(READING_SPEEDUP));
            let stones =
                endgame_cache::stones_within(rules, target.max(cached).min(memory), in_play);
            if let Some(stones) =
                stones.filter(|_| stones > self.table.as_ref().map(Endgame::stones))
            {
                // The old table makes room first.
                self.solver.set_endgame(None);
                self.table = None;
                let stop = self.stop.clone();
                self.table = Some(endgame_cache::obtain(
                    rules,
                    stones,
                    threads,
                    &|| stop.is_due(),
                    self.on_progress,
                )?);
                self.solver.set_endgame(self.table.clone());
            }
        }
        Ok(if self.table_target >= most {
            u64::MAX
        } else {
            (self.table_target / CELLS_PER_NODE).max(FIRST_NODES)
        })
    }

    /// Spends a slice of the budget on an estimate, and on bounds that close in on it from outside.
    fn narrow(
        &mut self,
        game: &Game,
        known: Bounds,
        from: f64,
        slice: f64,
    ) -> (Bounds, Option<Move>) {
        let estimate = self.with_budget(from + slice / 2.0, u64::MAX, |solver, budget| {
            solver.estimate(game, budget)
        });
        self.nodes += estimate.nodes;
        let mut found = Bounds::new(known.lower, known.upper, estimate.value);
        while found.value().is_none() && !self.has_spent(from + slice) {
            let (below, above) = (found.estimate - found.lower, found.upper - found.estimate);
            // Each stone costs several times the last, so small steps waste little.
            let target = if below > above { found.lower + 1 } else { found.upper };
            let test = self
                .search(from + slice, u64::MAX, |solver, budget| solver.test(game, target, budget));
            found = Bounds::new(
                found.lower.max(test.lower),
                found.upper.min(test.upper),
                found.estimate,
            );
            if (found.lower + 1..=found.upper).contains(&target) {
                break;
            }
        }
        (found, estimate.best)
    }

    fn search(
        &mut self,
        share: f64,
        nodes: u64,
        call: impl FnOnce(&mut Solver, &Budget<'_>) -> Solution,
    ) -> Solution {
        let solution = self.with_budget(share, nodes, call);
        self.nodes += solution.nodes;
        solution
    }

    /// Makes a call that ends after these nodes, or when this share of the budget is spent.
    fn with_budget<T>(
        &mut self,
        share: f64,
        nodes: u64,
        call: impl FnOnce(&mut Solver, &Budget<'_>) -> T,
    ) -> T {
        let (time, nodes_left) = self.remaining(share);
        let (began, early) = (self.began, self.stop.clone());
        let stop = move |_| began.elapsed() >= time || early.is_due();
        let budget = Budget::default().threads(self.limits.threads).nodes(nodes.min(nodes_left));
        call(&mut self.solver, &budget.until(&stop))
    }

    fn has_spent(&self, share: f64) -> bool {
        let (time, nodes_left) = self.remaining(share);
        self.began.elapsed() >= time || nodes_left == 0 || self.stop.is_due()
    }

    /// The time from the start, and the nodes from now, at which this share is spent.
    fn remaining(&self, share: f64) -> (Duration, u64) {
        let nodes = self.limits.nodes.map_or(u64::MAX, |nodes| (nodes as f64 * share) as u64);
        let time = self.limits.time.map_or(Duration::MAX, |time| time.mul_f64(share));
        (time, nodes.saturating_sub(self.nodes))
    }
}
