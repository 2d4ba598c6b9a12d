//! A run's results as people get them: CSV files, and sentences.

mod files;
mod remarks;
mod sheets;

pub use files::{stale_files, write_files};
pub use remarks::remarks;
