//! The exam: one bot at a time on a seeded set of solved positions.

mod attempt;
mod questions;

pub use attempt::{ExamResult, attempt};
pub use questions::choose_questions;
