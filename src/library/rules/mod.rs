//! The game of Kalah: settings, positions, sowing and the pie rule. Nothing here does I/O.

mod game;
mod moves;
mod notation;
mod perft;
mod position;
mod settings;
mod side;

pub use game::Game;
pub use moves::{Effect, IllegalMove, Move, Place};
pub use perft::perft;
pub use position::{Position, PositionError};
pub use settings::{Capture, Leftovers, MAX_PITS, MAX_STONES, Pie, Rules, RulesError};
pub use side::{BySide, Side};
