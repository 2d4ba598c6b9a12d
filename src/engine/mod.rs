//! From a bot's files to one refereed game.

pub mod bots;
pub mod dialect;
pub mod driver;
pub mod endgame_cache;
mod handshake;
pub mod hint;
pub mod host_check;
pub mod house;
pub mod lookahead;
pub mod planned_game;
pub mod player;
pub mod prepare;
pub mod referee;
pub mod runner;
pub mod seeded;
pub mod solved_cache;
