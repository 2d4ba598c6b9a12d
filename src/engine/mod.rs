//! From a bot's files to one refereed game.

pub mod bots;
pub mod dialect;
pub mod endgame_cache;
pub mod game;
pub mod hint;
pub mod house;
pub mod lookahead;
pub mod planned_game;
pub mod referee;
pub mod seeded;
