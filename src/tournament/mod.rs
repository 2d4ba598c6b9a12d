//! Running a plan: from settings to a finished run folder.

pub mod cluster;
mod conduct;
mod entry;
mod estimate;
mod folder;
pub mod openings;
mod preview;
mod queue;
pub mod results;
mod resume;
pub mod review;
pub mod schedule;
pub mod scoring;
mod settings;
pub mod store;
pub mod verify;
mod workers;

pub use conduct::conduct;
pub use entry::Field;
pub use settings::RunArgs;
pub use workers::{Event, PlayOptions, Workers};
