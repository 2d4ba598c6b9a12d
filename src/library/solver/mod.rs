//! Perfect play under every rule setting. Nothing here does I/O or reads a clock.
//!
//! A game's *value* is the final score of the player to move, less the opponent's, when both play
//! perfectly. It includes the stores.
//!
//! ```
//! use mancala_referee::rules::{Game, Move, Rules};
//! use mancala_referee::solver::{Budget, Solver};
//!
//! let game = Game::new(Rules::default().with_board(4, 3)?);
//! let solution = Solver::new(64 << 20).solve(&game, &Budget::default());
//! assert_eq!(solution.value(), Some(6));
//! assert_eq!(solution.best, Some(Move::Pit(2)));
//! # Ok::<(), mancala_referee::rules::RulesError>(())
//! ```

mod board;
mod budget;
mod endgame;
mod engine;
mod evaluation;
mod lanes;
mod lookahead;
mod memory;
mod network;
mod numbering;
mod proof;
mod retrograde;
mod root;
mod row;
mod row_group;
mod sowing;
mod transpositions;
mod variant;
mod weights;

use std::fmt;
use std::sync::Arc;

pub use budget::Budget;
pub use endgame::{Endgame, EndgameError};
use engine::{Cache, Engine, Goal};
use row::{PACKED_STONES, Packed, Wide};
use variant::Variant;

use crate::rules::{Capture, Game, Leftovers, Move};

/// Finds the values of games. What it learns in one call speeds up the next under the same rules.
pub struct Solver {
    memory: usize,
    endgame: Option<Endgame>,
    state: Option<State>,
}

/// What a search has proven of a game's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The value is at least this.
    pub lower: i32,
    /// The value is at most this.
    pub upper: i32,
    /// A move that is worth at least `lower`. A finished game has none.
    pub best: Option<Move>,
    /// The positions that were searched.
    pub nodes: u64,
}

/// The opinion of a search that stops short of the end of the game. It proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The likely value.
    pub value: i32,
    /// The move that looks best. A finished game has none.
    pub best: Option<Move>,
    /// About how many moves ahead it looked.
    pub depth: u32,
    /// The positions that were searched.
    pub nodes: u64,
}

struct State {
    /// All that the stored values depend on.
    scope: (u8, Capture, Leftovers, Option<i32>),
    variant: Arc<AnyVariant>,
    cache: Cache,
}

enum AnyVariant {
    Six(Variant<Packed<6>>),
    Eight(Variant<Packed<8>>),
    Wide(Variant<Wide>),
}

/// Evaluates `$call` with the engine for this game's form of rows.
macro_rules! with_engine {
    ($solver:ident, $game:ident, |$engine:ident| $call:expr) => {
        with_engine!($solver, $game, $engine, $call, Six Eight Wide)
    };
    ($solver:ident, $game:ident, $engine:ident, $call:expr, $($form:ident)*) => {{
        let State { variant, cache, .. } = State::renew(&mut $solver.state, $game);
        let endgame = $solver.endgame.as_ref().filter(|table| table.serves($game.rules()));
        match &**variant {$(
            AnyVariant::$form(variant) => {
                let $engine = Engine { variant, endgame, cache, memory: $solver.memory, game: $game };
                $call
            }
        )*}
    }};
}

impl Solver {
    /// A solver whose tables grow, as needed, to at most this many bytes. It needs about 1 MiB
    /// besides, and an endgame table is extra.
    pub fn new(memory: usize) -> Solver {
        Solver { memory, endgame: None, state: None }
    }

    /// Changes how far the tables may grow from now on. They never shrink.
    pub fn set_memory(&mut self, memory: usize) {
        self.memory = memory;
    }

    /// Uses this table in the games that it serves, or none. Large games need one to be quick.
    pub fn set_endgame(&mut self, endgame: Option<Endgame>) {
        self.endgame = endgame;
    }

    /// Gives the table of proofs up to this many bytes at once, for games under these rules. A table
    /// cannot grow while it is [shared](Self::share).
    pub fn reserve(&mut self, game: &Game, bytes: usize) {
        State::renew(&mut self.state, game).cache.reserve(bytes);
    }

    /// A solver for another thread, with the same endgame table and the same table of proofs. What
    /// either proves speeds up both, so their nodes, and their choice among equally good moves, depend
    /// on timing. Their values do not.
    ///
    /// ```
    /// use mancala_referee::rules::{Game, Rules};
    /// use mancala_referee::solver::{Budget, Solver};
    ///
    /// let game = Game::new(Rules::default().with_board(4, 3)?);
    /// let mut solver = Solver::new(0);
    /// solver.reserve(&game, 16 << 20);
    /// let first = solver.share().solve(&game, &Budget::default());
    /// let second = solver.share().solve(&game, &Budget::default());
    /// assert!(second.value() == first.value() && second.nodes < first.nodes / 10);
    /// # Ok::<(), mancala_referee::rules::RulesError>(())
    /// ```
    #[must_use]
    pub fn share(&self) -> Solver {
        let state = self.state.as_ref().map(|State { scope, variant, cache }| State {
            scope: *scope,
            variant: Arc::clone(variant),
            cache: cache.share(),
        });
        Solver { memory: self.memory, endgame: self.endgame.clone(), state }
    }

    /// Finds the value, or what bounds it can within the budget.
    pub fn solve(&mut self, game: &Game, budget: &Budget<'_>) -> Solution {
        with_engine!(self, game, |engine| engine.solve(Goal::Value(None), budget))
    }

    /// As [`solve`](Self::solve), but quicker if the value is near `guess`.
    pub fn solve_near(&mut self, game: &Game, guess: i32, budget: &Budget<'_>) -> Solution {
        with_engine!(self, game, |engine| engine.solve(Goal::Value(Some(guess)), budget))
    }

    /// Searches only until the bounds tell whether the value is at least `target`. That is quick
    /// for a target far from the value.
    pub fn test(&mut self, game: &Game, target: i32, budget: &Budget<'_>) -> Solution {
        with_engine!(self, game, |engine| engine.solve(Goal::AtLeast(target), budget))
    }

    /// Looks as far ahead as the budget allows, on one thread. Give it a limit: on a large board
    /// it does not end by itself.
    pub fn estimate(&mut self, game: &Game, budget: &Budget<'_>) -> Estimate {
        with_engine!(self, game, |engine| engine.estimate(budget))
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("memory", &self.memory)
            .field("endgame", &self.endgame)
            .finish_non_exhaustive()
    }
}

impl Solution {
    /// The value, if it is proven.
    pub fn value(&self) -> Option<i32> {
        (self.lower == self.upper).then_some(self.lower)
    }
}

impl State {
    /// Keeps what holds for this game, and replaces the rest.
    fn renew<'a>(state: &'a mut Option<State>, game: &Game) -> &'a mut State {
        let (rules, position) = (game.rules(), game.position());
        let majority_of = rules.end_at_majority.then(|| position.total_stones().into());
        let scope = (rules.pits(), rules.capture, rules.leftovers, majority_of);
        let packs = rules.pits() <= 8 && usize::from(position.stones_in_play()) <= PACKED_STONES;
        let variant = || match rules.pits() {
            ..=6 if packs => AnyVariant::Six(Variant::new(rules, majority_of)),
            _ if packs => AnyVariant::Eight(Variant::new(rules, majority_of)),
            _ => AnyVariant::Wide(Variant::new(rules, majority_of)),
        };
        state.take_if(|state| state.scope != scope);
        let state = state.get_or_insert_with(|| State {
            scope,
            variant: variant().into(),
            cache: Cache::new(),
        });
        if matches!(*state.variant, AnyVariant::Wide(_)) == packs {
            state.variant = variant().into();
        }
        state
    }
}
