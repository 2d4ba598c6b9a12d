//! From settings to a finished run folder, and from that to its results.

pub mod cluster;
mod forgotten;
pub mod formats;
pub mod manifest;
pub mod openings;
pub mod plan;
mod protocols;
pub mod results;
mod resume;
pub mod review;
mod runner;
pub mod scoring;
pub mod seed;
pub mod seeding;
mod settings;
mod starts;
pub mod store;
pub mod verify;
mod workers;

pub use runner::{Runner, preview};
pub use settings::{Bots, Settings, Shard, Split};
pub use starts::Starts;
pub use workers::{Event, PlayOptions, Workers};
