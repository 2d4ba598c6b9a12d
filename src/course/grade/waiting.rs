//! Students who get no grade yet, because their bot could not be tested through no fault of its own.
//! The rest of the class is graded.

use serde::{Deserialize, Serialize};

use super::measurement::Measurement;
use super::points::Grade;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiting {
    pub bot: String,
    pub student: String,
    pub id: String,
    #[serde(skip)]
    pub email: String,
    /// What is lacking, and the fix.
    pub why: String,
    /// For each part of the rubric, so that the run keeps their marks too.
    pub parts: Vec<Measurement>,
}

impl Waiting {
    pub fn identity(&self) -> [&str; 3] {
        [&self.bot, &self.student, &self.id]
    }
}

/// Takes them out of `grades`, with a warning for each.
pub fn set_aside(grades: &mut Vec<Grade>) -> Vec<Waiting> {
    let waiting = |grade: Grade| {
        let why = grade.waits_for().unwrap_or_default().to_owned();
        log::warn!(
            "{} gets no grade yet: {why}, or set the grade with an [[override]]. Then grade again.",
            grade.label()
        );
        let parts = grade.parts.into_iter().map(|score| score.found).collect();
        let Grade { bot, student, id, email, .. } = grade;
        Waiting { bot, student, id, email, why, parts }
    };
    grades.extract_if(.., |grade| grade.waits_for().is_some()).map(waiting).collect()
}
