//! Finding the value of every position of one game, from its end backward.
//!
//! Nothing here reads a clock or uses a second thread, and each game gets a new solver. So the result
//! depends on the game and the method alone.

use mancala_referee::record::{Digest, GameRecord};
use mancala_referee::rules::Rules;
use mancala_referee::solver::{Budget, Endgame, Solver};

use super::stored::{FORMAT_VERSION, GameValues, Method};
use super::verdict::seen_from;
use crate::engine::endgame_cache;
use crate::support::error::{Error, Result};

const SEARCH_VERSION: u32 = 1;
/// 20 stones on 6 pits.
const MOST_TABLE_BYTES: u64 = 256 << 20;

impl Method {
    pub fn new(rules: &Rules, nodes: Option<u64>) -> Method {
        let total = 2 * u16::from(rules.pits()) * u16::from(rules.stones());
        let by_effort = nodes.map_or(u64::MAX, |nodes| nodes.saturating_mul(256));
        let useful = (endgame_cache::positions(rules, total) >> 12).max(1 << 19);
        let stones =
            endgame_cache::stones_within(rules, MOST_TABLE_BYTES.min(by_effort).min(useful), total);
        Method {
            format_version: FORMAT_VERSION,
            search_version: SEARCH_VERSION,
            nodes,
            endgame_stones: stones.unwrap_or(0),
        }
    }

    /// The most that one job's search tables take.
    pub fn memory(&self) -> usize {
        if self.nodes.is_some_and(|nodes| nodes <= 16_000_000) { 96 << 20 } else { 384 << 20 }
    }
}

pub fn evaluate_game(
    record: &GameRecord,
    method: &Method,
    table: Option<&Endgame>,
    stop: &(dyn Fn(u64) -> bool + Sync),
) -> Result<GameValues> {
    let steps = record.steps().map_err(|why| {
        Error::input(format!("game {:.12}: {why}. `kalah verify` lists such faults.", record.id))
    })?;
    let mut solver = Solver::new(method.memory());
    solver.set_endgame(table.cloned());
    let nodes = method.nodes.unwrap_or(u64::MAX);
    let proof = Budget::default().nodes(nodes).until(stop);
    let quick = Budget::default().nodes((nodes / 200).clamp(500, 20_000));

    let mut exact_from_turn = steps.len() as u32 + 2;
    let (mut values, mut best) = (Vec::new(), Vec::new());
    if let Some(last) = steps.last() {
        let value = solver.solve(&last.after, &proof).value();
        exact_from_turn -= u32::from(value.is_some());
        values.push(value.unwrap_or_else(|| solver.estimate(&last.after, &quick).value));
    }
    for step in steps.iter().rev() {
        let as_played = seen_from(&step.before, &step.after, values[values.len() - 1]);
        let proven = (exact_from_turn == step.turn + 1)
            .then(|| solver.solve_near(&step.before, as_played, &proof))
            .filter(|solution| solution.value().is_some());
        let (value, found) = if let Some(solution) = proven {
            exact_from_turn = step.turn;
            (solution.lower, solution.best)
        } else {
            let estimate = solver.estimate(&step.before, &quick);
            (estimate.value, estimate.best)
        };
        let better = found.filter(|&found| found != step.played && value > as_played);
        values.push(if better.is_some() { value } else { as_played });
        best.push(better.unwrap_or(step.played));
    }
    if stop(0) {
        return Err(Error::Interrupted);
    }
    values.reverse();
    best.reverse();
    let (id, attempt, check) = (record.id, record.attempt, Digest::default());
    let game = GameValues { id, attempt, exact_from_turn, values, best, check };
    Ok(GameValues { check: game.check_for(record), ..game })
}
