//! The student's commands: check, play, replay and input, and the guide that teaches them.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod generated;
mod guide;
mod input;
mod mistakes;
mod mistakes_by_language;
mod mistakes_with_kits;
mod own_rules;
mod play;
mod replay;
mod sample_bots;
mod words;
