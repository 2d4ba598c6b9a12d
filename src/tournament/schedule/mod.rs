//! Which games a run plays: pairings, openings, ids and seeds. Nothing here does I/O.

pub mod manifest;
pub mod plan;
pub mod swiss;
