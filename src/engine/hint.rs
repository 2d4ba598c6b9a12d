//! The best move that can be found in a given time. It prints nothing and writes no file.

use std::time::{Duration, Instant};

use mancala_referee::rules::{Game, Move};
use mancala_referee::solver::{Budget, Endgame, Solver};

use super::endgame_cache;

const HINT_MEMORY: u64 = 128 << 20;
/// What can be done with a millisecond of thinking time without using more than about a tenth of it.
const CHECKED_BYTES_PER_MS: u64 = 256 << 10;
const BUILT_BYTES_PER_MS: u64 = 24 << 10;
const GROWN_BYTES_PER_MS: u64 = 128 << 10;
/// No proof is tried with more positions than this for each millisecond.
const MAX_POSITIONS_PER_MS: u64 = 1 << 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Hint {
    pub best: Move,
    /// The final lead of the player to move.
    pub value: i32,
    /// Whether both are proven.
    pub exact: bool,
}

/// Gives hints, and keeps what it learns for the next.
pub struct HintSolver {
    solver: Solver,
    memory: u64,
    table: Option<Endgame>,
    /// The longest time for which a table has been sought.
    table_for_ms: u64,
}

/// A finished game has no move, so `best` means nothing for one.
pub fn hint(game: &Game, time: Duration) -> Hint {
    HintSolver::new(HINT_MEMORY).hint(game, time)
}

impl HintSolver {
    pub fn new(memory: u64) -> HintSolver {
        HintSolver { solver: Solver::new(0), memory, table: None, table_for_ms: 0 }
    }

    pub fn hint(&mut self, game: &Game, time: Duration) -> Hint {
        let began = Instant::now();
        let ms = time.as_millis() as u64;
        let (late, over) = (|_| began.elapsed() >= time * 3 / 4, |_| began.elapsed() >= time);
        self.load_table(game, ms, &Budget::default().until(&late));

        let positions = endgame_cache::positions(game.rules(), game.position().stones_in_play());
        let proof = (positions / MAX_POSITIONS_PER_MS <= ms)
            .then(|| self.solver.solve(game, &Budget::default().until(&late)));
        let or_any = |best: Option<Move>| best.unwrap_or(Move::Pit(1));
        if let Some(proof) = proof.filter(|proof| proof.value().is_some()) {
            return Hint { best: or_any(proof.best), value: proof.lower, exact: true };
        }
        let estimate = self.solver.estimate(game, &Budget::default().until(&over));
        let (best, value) = match proof {
            Some(proof) if proof.lower >= estimate.value => (proof.best, proof.lower),
            _ => (estimate.best, estimate.value.min(proof.map_or(i32::MAX, |proof| proof.upper))),
        };
        Hint { best: or_any(best), value, exact: false }
    }

    /// Takes as large a part of the cached table as there is time to check, or builds a small one.
    fn load_table(&mut self, game: &Game, ms: u64, budget: &Budget<'_>) {
        self.solver.set_memory((self.memory / 4 * 3).min(ms * GROWN_BYTES_PER_MS) as usize);
        let rules = game.rules();
        if self.table.take_if(|table| !table.serves(rules)).is_some() {
            self.table_for_ms = 0;
        }
        if ms <= 2 * self.table_for_ms {
            return;
        }
        self.table_for_ms = ms;
        let within =
            |bytes| endgame_cache::stones_within(rules, bytes, game.position().total_stones());
        let cached = within(endgame_cache::cached_bytes(rules).min(ms * CHECKED_BYTES_PER_MS));
        let found = cached.and_then(|stones| endgame_cache::mapped(rules, stones)).or_else(|| {
            let stones = within((self.memory / 8).min(ms * BUILT_BYTES_PER_MS))?;
            Endgame::build(rules, stones, budget).ok()
        });
        self.table = found.or(self.table.take());
        self.solver.set_endgame(self.table.clone());
    }
}
