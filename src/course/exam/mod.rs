//! The exam: every bot gets the same seeded set of solved positions.

mod attempt;
mod class;
mod questions;

pub use attempt::ExamResult;
pub use class::{Exam, ExamFile, SCORES};
pub use questions::choose_questions;
