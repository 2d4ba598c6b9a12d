//! Which games a run plays: what `run.json` stores, and the numbered games that follow from it.

pub mod manifest;
pub mod plan;
