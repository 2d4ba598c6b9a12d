//! One call of the solver: narrowing a value by null-window tests, and growing the tables meanwhile.

use std::sync::OnceLock;

use super::budget::{Account, Meter, on_threads};
use super::guess::STONE;
use super::lookahead::{BEYOND, Finding, Lookahead, MOST_DEPTH};
use super::numbering::positions_up_to;
use super::proof::{Claims, Prover, Tables};
use super::root::{self, Branch};
use super::row::Row;
use super::transpositions::Transpositions;
use super::variant::Variant;
use super::{Budget, Endgame, Estimate, Solution};
use crate::rules::Game;

const FIRST_TABLE_BYTES: usize = 1 << 16;
/// A search shorter than this is not worth starting threads for.
const NODES_ALONE: u64 = 20_000;

/// What a solver has learnt under one variant. It starts small, and grows as it fills.
pub(super) struct Knowledge {
    proven: Transpositions,
    /// The nodes that have been searched with `proven`.
    nodes: u64,
    findings: Vec<Finding>,
    /// The nodes that have been searched with `findings`.
    looks: u64,
}

/// How a call picks its tests.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    /// The value, which may be near this one.
    Value(Option<i32>),
    /// Whether the value is at least this.
    AtLeast(i32),
}

pub(super) struct Engine<'a, R> {
    pub variant: &'a Variant<R>,
    pub endgame: Option<&'a Endgame>,
    pub knowledge: &'a mut Knowledge,
    pub memory: usize,
    pub game: &'a Game,
}

impl Knowledge {
    pub fn new() -> Knowledge {
        let proven = Transpositions::new(FIRST_TABLE_BYTES);
        Knowledge { proven, nodes: 0, findings: vec![Finding::default(); 1 << 10], looks: 0 }
    }

    /// Makes room if it is due, and gives the nodes that may be searched until more is.
    fn grow_proven(&mut self, memory: usize) -> u64 {
        // The old table and the findings need room beside the new one.
        let most = 1 << (memory / 11 * 8).max(1).ilog2();
        let room = |table: &Transpositions| table.bytes() as u64 / 16;
        while self.nodes >= room(&self.proven) {
            let bytes = self.proven.bytes();
            let next =
                (0..16).map(|step| most >> (2 * step)).take_while(|&size| size > bytes).last();
            next.into_iter().for_each(|next| self.proven.grow(next));
            if self.proven.bytes() == bytes {
                return u64::MAX;
            }
        }
        room(&self.proven) - self.nodes
    }

    fn grow_findings(&mut self, memory: usize) {
        let more = 4 * self.findings.len();
        if self.looks > more as u64 / 4 && more * size_of::<Finding>() <= memory / 16 {
            self.findings = self.findings.repeat(4);
        }
    }
}

impl<R: Row> Engine<'_, R> {
    pub fn solve(mut self, aim: Aim, budget: &Budget<'_>) -> Solution {
        let account = Account::new(*budget);
        let (mut lower, mut upper) = root::counted_bounds(self.game);
        let mut moves = root::branches(self.game);
        if moves.is_empty() {
            return Solution { lower, upper, best: None, nodes: 0 };
        }
        // Every stone ends in a store, unless a majority stops the game, so values differ by two.
        let step = if self.variant.majority_of.is_some() { 1 } else { 2 };
        let glance = if matches!(aim, Aim::AtLeast(_)) { 0 } else { self.first_look() };
        let (estimate, _) = self.look(&mut moves, &account, glance.min(budget.nodes / 8));
        let mut best = moves[0].played;
        let tables = tables(self.variant, self.endgame, &self.knowledge.proven);
        for branch in &moves {
            let floor = root::known_floor(&tables, branch);
            if floor > lower {
                (lower, best) = (floor.min(upper), branch.played);
            }
        }

        let mut guess = match aim {
            Aim::Value(near) => near.unwrap_or(estimate),
            Aim::AtLeast(target) => target,
        };
        while lower < upper && !matches!(aim, Aim::AtLeast(at) if at <= lower || at > upper) {
            let target = guess.clamp(lower + 1, upper);
            let target = target + (upper - target) % step;
            let Some((bound, place)) = self.test(&moves, target, &account) else { break };
            if bound >= target {
                moves[..=place].rotate_right(1);
                (lower, best) = (bound.min(upper), moves[0].played);
            } else {
                upper = bound.max(lower);
            }
            guess = bound;
        }
        let tables = self::tables(self.variant, self.endgame, &self.knowledge.proven);
        root::remember(&tables, self.game, (lower, upper), best);
        Solution { lower, upper, best: Some(best), nodes: account.nodes() }
    }

    pub fn estimate(mut self, budget: &Budget<'_>) -> Estimate {
        let account = Account::new(*budget);
        let mut moves = root::branches(self.game);
        let (value, depth) = self.look(&mut moves, &account, u64::MAX);
        let best = moves.first().map(|branch| branch.played);
        Estimate { value, best, depth, nodes: account.nodes() }
    }

    /// The nodes to spend on ordering the first moves: a small part of what the proof may take.
    fn first_look(&self) -> u64 {
        let stones = self.game.position().stones_in_play().into();
        let tabled = self.endgame.map_or(0, |table| table.cells().len() as u64);
        (positions_up_to(self.variant.pits, stones) / tabled.max(1 << 20)).min(1 << 17)
    }

    /// One null-window test on all threads. The first to finish ends it.
    fn test(
        &mut self,
        moves: &[Branch],
        target: i32,
        account: &Account<'_>,
    ) -> Option<(i32, usize)> {
        let result = OnceLock::new();
        while result.get().is_none() && !account.is_exhausted() {
            let (before, room) = (account.nodes(), self.knowledge.grow_proven(self.memory));
            let alone = before < NODES_ALONE;
            account.pause_after(if alone { room.min(NODES_ALONE) } else { room });
            let threads = if alone { 1 } else { account.budget.threads };
            let claims = (threads > 1).then(Claims::new);
            let tables = tables(self.variant, self.endgame, &self.knowledge.proven);
            let tables = Tables { claims: claims.as_ref(), ..tables };
            on_threads(threads, || {
                let mut prover = Prover::new(tables, Meter::new(account));
                if let Ok(found) = root::test(&mut prover, moves, target) {
                    let _ = result.set(found);
                    account.pause_after(0);
                }
            });
            self.knowledge.nodes += account.nodes() - before;
        }
        result.into_inner()
    }

    /// Looks ever deeper for about this many nodes, and puts the best moves first. It gives the
    /// value, and the depth in moves.
    fn look(&mut self, moves: &mut [Branch], account: &Account<'_>, nodes: u64) -> (i32, u32) {
        let (mut value, mut reached) = (root::lead(self.game) * STONE, 0);
        account.pause_after(nodes);
        'deepening: for depth in
            (0..=MOST_DEPTH).step_by(2).filter(|_| !moves.is_empty()).collect::<Vec<_>>()
        {
            self.knowledge.grow_findings(self.memory);
            let Knowledge { proven, findings, looks, .. } = self.knowledge;
            let tables = tables(self.variant, self.endgame, proven);
            let mut lookahead = Lookahead { tables, findings, meter: Meter::new(account) };
            let mut best = -BEYOND;
            for place in 0..moves.len() {
                let mut look = |window| root::look(&mut lookahead, &moves[place], window, depth);
                let found = match if place == 0 { Ok(BEYOND) } else { look((best, best + 1)) } {
                    Ok(found) if found > best => look((best, BEYOND)),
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
            *looks += lookahead.meter.nodes;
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
        claims: None,
    }
}
