//! The exam: every bot gets the same seeded set of solved positions.

mod attempt;
mod class;
mod questions;

pub use attempt::ExamResult;
pub use class::{Exam, SCORES, score_of};
pub use questions::{choose_questions, questions_for};
