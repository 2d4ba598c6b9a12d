//! Games in a terminal: the board, replays, and play at the keyboard.
//!
//! Colour only repeats what a word or a mark already says.

mod board;
pub mod check_report;
pub mod interrupt;
pub mod listing;
mod narration;
pub mod own_rules;
pub mod play;
pub mod replay;
pub mod review;
pub mod stdin_positions;
pub mod stepper;
pub mod style;
pub mod table;
