//! Finding the value of every position of one game, from its end backward.
//!
//! Nothing here reads a clock. An exact value is the same however it is found, and with a budget
//! each game gets one thread and a new solver. So the result depends on the game and the method alone.

use mancala_referee::record::{Digest, GameRecord};
use mancala_referee::rules::{Game, Move};
use mancala_referee::solver::{Budget, Endgame, Solver};

use super::stored::GameValues;
use super::verdict::seen_from;
use crate::engine::solved_cache::{Solved, SolvedCache};
use crate::support::error::{Error, Result};

/// What proves the values of a review's games.
pub enum Judge {
    /// Gives up on a position after this many nodes.
    Budgeted { nodes: u64, table: Option<Endgame> },
    /// Shares its tables among all games, and gives each game this many threads.
    Exact { solver: Solver, solved: SolvedCache, threads: usize },
}

/// The most that the search tables of one game take under a budget.
pub fn budgeted_memory(nodes: u64) -> u64 {
    if nodes <= 16_000_000 { 96 << 20 } else { 384 << 20 }
}

impl Judge {
    pub fn evaluate(
        &self,
        record: &GameRecord,
        stop: &(dyn Fn(u64) -> bool + Sync),
    ) -> Result<GameValues> {
        let steps = record.steps().map_err(|why| {
            let id = record.id;
            Error::input(format!("game {id:.12}: {why}. `kalah verify` lists such faults."))
        })?;
        let (mut solver, nodes, threads) = match self {
            Judge::Budgeted { nodes, table } => {
                let mut solver = Solver::new(budgeted_memory(*nodes) as usize);
                solver.set_endgame(table.clone());
                (solver, *nodes, 1)
            }
            Judge::Exact { solver, threads, .. } => (solver.share(), u64::MAX, *threads),
        };
        let proof = Budget::default().nodes(nodes).threads(threads).until(stop);
        let quick = Budget::default().nodes((nodes / 200).clamp(500, 20_000)).until(stop);

        let mut exact_from_turn = steps.len() as u32 + 2;
        let (mut values, mut best) = (Vec::new(), Vec::new());
        if let Some(last) = steps.last() {
            let value = self.prove(&mut solver, &last.after, None, &proof).map(|it| it.value);
            exact_from_turn -= u32::from(value.is_some());
            values.push(value.unwrap_or_else(|| solver.estimate(&last.after, &quick).value));
        }
        for step in steps.iter().rev() {
            let as_played = seen_from(&step.before, &step.after, values[values.len() - 1]);
            let proven = (exact_from_turn == step.turn + 1)
                .then(|| self.prove(&mut solver, &step.before, Some(as_played), &proof));
            let (value, found) = if let Some(Solved { value, best }) = proven.flatten() {
                exact_from_turn = step.turn;
                (value, best)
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

    /// A game's value, and a best move if that is more than the move that was played is worth.
    fn prove(
        &self,
        solver: &mut Solver,
        game: &Game,
        as_played: Option<i32>,
        budget: &Budget<'_>,
    ) -> Option<Solved> {
        let mut solve = || {
            let solution = match as_played {
                Some(value) => solver.solve_near(game, value, budget),
                None => solver.solve(game, budget),
            };
            Some(Solved { value: solution.value()?, best: solution.best })
        };
        let Judge::Exact { solved, .. } = self else { return solve() };
        let mut found = solved.get(game).or_else(|| Some(Solved { best: None, ..solve()? }))?;
        if found.best.is_none() && as_played.is_some_and(|it| it < found.value) {
            found.best = Some(first_best_move(solver, game, found.value, budget)?);
        }
        solved.insert(game, found);
        Some(found)
    }
}

/// Which of several best moves a search finds depends on what its tables hold. So a review names the
/// swap if that is one, and otherwise the one nearest the store.
fn first_best_move(
    solver: &mut Solver,
    game: &Game,
    value: i32,
    budget: &Budget<'_>,
) -> Option<Move> {
    for candidate in game.legal_moves().rev() {
        let mut after = *game;
        after.play(candidate).ok()?;
        let again = after.player_to_move() == game.player_to_move();
        let target = if again { value } else { 1 - value };
        let bounds = solver.test(&after, target, budget);
        if bounds.lower < target && target <= bounds.upper {
            return None;
        } else if (bounds.lower >= target) == again {
            return Some(candidate);
        }
    }
    None
}
