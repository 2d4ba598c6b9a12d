//! The run folder on disk. `run.json` and `games.jsonl` are the truth; all else derives from them.

pub mod artifacts;
pub mod folder;
pub mod games;
pub mod read_ahead;
pub mod reader;
pub mod run;
pub mod writer;
