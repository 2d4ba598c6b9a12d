//! Getting an exact review ready: tables of the size that its games need, and an order for them.

use std::collections::HashSet;

use mancala_referee::record::{Digest, GameRecord};
use mancala_referee::rules::{Game, Move};
use mancala_referee::solver::{Endgame, Solver};

use super::evaluate::Judge;
use super::resources::Resources;
use crate::engine::endgame_cache;
use crate::engine::solved_cache::{self, SolvedCache};
use crate::support::error::Result;
use crate::tournament::store::run::Run;

/// Twice the cells halve the search. The two cost the same, and their sum is least, when the square
/// of the cells is this many times the games' difficulty.
const CELLS_SQUARED_PER_DIFFICULTY: f64 = 8_000.0;
/// Building this much takes no time that anyone could notice.
const LEAST_TABLE_BYTES: u64 = 1 << 19;
/// The search has a table of at least this size, if the memory allows.
const LEAST_SEARCH_BYTES: u64 = 8 << 20;
/// No more positions than this are told apart when the work is added up.
const MOST_COUNTED: usize = 1 << 18;

/// Puts the games with the same beginning next to each other, and makes the tables for them all.
pub fn prepare(run: &Run, pending: &mut Vec<Vec<u64>>, resources: &Resources<'_>) -> Result<Judge> {
    let &Resources { jobs, memory, interrupts, on_progress } = resources;
    let rules = &run.manifest().settings.rules;
    let solved = SolvedCache::open(rules);
    let (mut reader, mut sorted) = (run.reader()?, Vec::new());
    let (mut counted, mut work, mut most_stones) = (HashSet::new(), 0.0, 0);
    for repeats in pending.drain(..) {
        let record = reader.record_at(repeats[0])?;
        let steps = record.steps().unwrap_or_default();
        // A game that was forfeited ends in a position that is as hard as any other.
        for game in steps.iter().map(|step| &step.before).chain(steps.last().map(|it| &it.after)) {
            let stones = game.position().stones_in_play();
            most_stones = stones.max(most_stones);
            let key = solved_cache::key(game);
            if solved.get(game).is_none() && key.is_none_or(|key| !counted.contains(&key)) {
                counted.extend(key.filter(|_| counted.len() < MOST_COUNTED));
                work += endgame_cache::difficulty(rules, stones);
            }
        }
        sorted.push((beginning(&record), repeats));
    }
    sorted.sort_unstable();
    pending.extend(sorted.into_iter().map(|(_, repeats)| repeats));

    let wanted = ((work * CELLS_SQUARED_PER_DIFFICULTY).sqrt() as u64).max(LEAST_TABLE_BYTES);
    // Building a table takes up to a fifth more, and the search needs its share afterwards.
    let table = endgame_cache::stones_within(rules, wanted.min(memory / 3 * 2), most_stones)
        .map(|stones| {
            endgame_cache::obtain(rules, stones, jobs, &|| interrupts.count() > 0, on_progress)
        })
        .transpose()?;
    let table_bytes = table.as_ref().map(Endgame::as_bytes).map_or(0, |it| it.len() as u64);
    let search_bytes = (wanted / 8).max(LEAST_SEARCH_BYTES).min((memory - table_bytes) / 8 * 7);
    let search_bytes = usize::try_from(search_bytes).unwrap_or(usize::MAX);

    let mut solver = Solver::new(search_bytes / jobs);
    solver.set_endgame(table);
    solver.reserve(&Game::new(*rules), search_bytes);
    Ok(Judge::Exact { solver, solved, threads: (jobs / pending.len().max(1)).max(1) })
}

fn beginning(record: &GameRecord) -> (Digest, [u8; 8]) {
    let pit = |turn| if let Some(&Move::Pit(pit)) = record.moves.get(turn) { pit } else { 0 };
    (Digest::of(&[record.start.to_string().as_bytes()]), std::array::from_fn(pit))
}
