//! The exam: one bot at a time on a seeded set of solved positions.

mod paper;
mod sitting;

pub use paper::set_paper;
pub use sitting::{Marks, sit};
