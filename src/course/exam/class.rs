//! An exam for many bots, and the `exam.csv` that a rubric reads.

use std::sync::atomic::{AtomicU64, Ordering};

use super::ExamResult;
use super::attempt::attempt;
use super::questions::Question;
use crate::course::scores::{NewScore, ScoreFile};
use crate::engine::bots::Bot;
use crate::engine::planned_game::GameSettings;
use crate::engine::runner;
use crate::sandbox::{Interrupts, Launcher};
use crate::support::error::Result;
use crate::support::parallel;
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::counted;

pub const SCORES: ScoreFile = ScoreFile {
    name: "exam.csv",
    command: "kalah exam --bots FOLDER",
    test: "in the exam",
    explanation: "Every bot was given the same positions. The score is 100 for a best move in each of them, and 0 for the worst. \
        Other moves count by the stones that they lose, and a fault counts as the worst move.",
    details: &["positions", "best_moves", "stones_lost", "blunders", "faults"],
    id: "exam",
};

/// A bot's result, or why it could not sit the exam.
pub type Attempt = std::result::Result<ExamResult, String>;

pub struct Exam<'a> {
    pub launcher: &'a Launcher,
    pub settings: &'a GameSettings,
    pub questions: &'a [Question],
    pub interrupts: Interrupts,
}

impl Exam<'_> {
    /// One for each bot, in their order. A bot that cannot sit the exam does not stop the others.
    pub fn sit(
        &self,
        bots: &[Bot],
        jobs: usize,
        on_progress: OnProgress<'_>,
    ) -> Result<Vec<Attempt>> {
        let task = &match bots {
            [bot] => format!("Examining {}", bot.name),
            _ => format!("Examining {}", counted(bots.len(), "bot")),
        };
        let (answered, total) = (AtomicU64::new(0), (bots.len() * self.questions.len()) as u64);
        let advance = |answers| {
            let done = answered.fetch_add(answers, Ordering::Relaxed) + answers;
            on_progress(Progress { task, done, total });
        };
        let able = bots.iter().filter(|bot| self.refusal(bot).is_none());
        runner::admit(able, &self.settings.rules, &[], on_progress)?;
        parallel::try_map_on(jobs, bots, |bot| match self.refusal(bot) {
            Some(why) => {
                advance(self.questions.len() as u64);
                Ok(Err(why))
            }
            None => attempt(self, bot, &|| advance(1)).map(Ok),
        })
    }

    /// Why a bot can have no score, although it has done nothing wrong.
    fn refusal(&self, bot: &Bot) -> Option<String> {
        if bot.host_lacks() {
            let why = bot.build_failure().and_then(|why| why.lines().next()).unwrap_or_default();
            Some(format!("this machine cannot run it: {}", why.trim_end_matches('.')))
        } else if bot.protocol.is_stateless() {
            bot.protocol.refusal(&self.settings.rules, &[]).map(|why| format!("it {why}"))
        } else {
            Some("its protocol cannot be given a position, so it cannot sit an exam. Play a match, and run `kalah review` on that".into())
        }
    }
}

pub fn score_of(bot: &Bot, attempt: &Attempt) -> NewScore {
    match attempt {
        Ok(it) => {
            let counts = [it.positions, it.best_moves, it.stones_lost, it.blunders, it.faults];
            let details = counts.map(|count| count.to_string()).into();
            NewScore { score: Some(it.score), details, note: fault_note(bot, it) }
        }
        Err(why) => NewScore { score: None, details: Vec::new(), note: why.clone() },
    }
}

/// A student reads this, so it gives away no position of the exam.
fn fault_note(bot: &Bot, result: &ExamResult) -> String {
    match (bot.build_failure(), result.first_fault_reason()) {
        (Some(_), _) => "it did not build".into(),
        (None, None) => String::new(),
        (None, Some(reason)) => format!(
            "it had a fault in {} of {} (the first: {reason})",
            result.faults,
            counted(result.positions, "position")
        ),
    }
}
