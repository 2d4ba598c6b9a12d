//! The solver, and the commands and the bot that rest on it.

#[path = "../support/mod.rs"]
mod support;

mod exact_review;
mod exam;
mod known_values;
mod losses;
mod minimax;
mod perfect;
mod review;
mod solve;
mod tables;
