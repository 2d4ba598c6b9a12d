//! The parts of the `kalah` referee that other Rust programs may build on: the rules, the
//! protocol's messages, stored games and the solver.
//!
//! Depend on it with `default-features = false`. That keeps all of the library, and leaves out
//! the `kalah` program and the crates that only it needs.
//!
//! ```
//! use mancala_referee::rules::{Game, Move, Rules};
//!
//! let mut game = Game::new(Rules::default());
//! let effect = game.play(Move::Pit(3))?;
//! assert!(effect.extra_turn);
//! assert_eq!(game.position().to_string(), "4,4,0,5,5,5/1/4,4,4,4,4,4/0/s");
//! # Ok::<(), mancala_referee::rules::IllegalMove>(())
//! ```

#![warn(missing_docs)]

#[macro_use]
mod named;

pub mod protocol;
pub mod record;
pub mod rules;
pub mod solver;
