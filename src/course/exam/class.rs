//! An exam for many bots, and the `exam.csv` that a rubric reads.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use mancala_referee::record::Digest;

use super::ExamResult;
use super::attempt::attempt;
use super::questions::Question;
use crate::course::scores::{BOT, BOT_HASH, NOTE, SCORE, ScoreFile};
use crate::course::sheet::{Row, Sheet, text_cell, to_csv};
use crate::engine::bots::Bot;
use crate::engine::planned_game::GameSettings;
use crate::engine::runner;
use crate::sandbox::{Interrupts, Launcher};
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::counted;
use crate::support::{atomic, parallel};

pub const SCORES: ScoreFile = ScoreFile {
    name: "exam.csv",
    command: "kalah exam --bots FOLDER",
    test: "in the exam",
    explanation: "Every bot was given the same positions. The score is 100 for a best move in each of them, and 0 for the worst. \
        Other moves count by the stones that they lose, and a fault counts as the worst move.",
};
const COLUMNS: [&str; 11] = [
    BOT,
    SCORE,
    "positions",
    "best_moves",
    "stones_lost",
    "blunders",
    "faults",
    NOTE,
    BOT_HASH,
    "seed",
    "exam",
];
/// The last two columns say which exam a row is from. Their texts begin with a letter or a `#`,
/// since a spreadsheet would round a long number.
const SEED: usize = 9;
const EXAM: usize = 10;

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

/// `exam.csv`, with the rows of earlier attempts that are to stay.
pub struct ExamFile<'a> {
    folder: &'a Path,
    rows: Vec<Vec<String>>,
}

impl<'a> ExamFile<'a> {
    pub fn open(folder: &'a Path) -> Result<ExamFile<'a>> {
        fs::create_dir_all(folder).writing(folder)?;
        let (path, mut rows) = (folder.join(SCORES.name), Vec::new());
        if path.exists() {
            let expected = "it is no exam's file, so move it away or choose another --out";
            let sheet = Sheet::read(&path, expected, |row, _| row.text(0) == BOT)?;
            let cells = |row: Row| (0..COLUMNS.len()).map(|at| text_cell(row.text(at))).collect();
            rows = sheet.rows().map(cells).collect();
        }
        Ok(ExamFile { folder, rows })
    }

    /// The seed of the exam that the file holds.
    pub fn seed(&self) -> Option<u64> {
        self.rows.first()?[SEED].strip_prefix('#')?.parse().ok()
    }

    /// A whole class replaces every row.
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    /// Refuses to mix the scores of two different exams.
    pub fn check(&self, bots: &[Bot], settings: &GameSettings, positions: usize) -> Result<()> {
        let mut staying = self.rows.iter().filter(|row| !is_row_of(row, bots));
        if staying.all(|row| row[EXAM] == exam_id(settings, positions)) {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} holds an exam with another seed, number of positions, rules or limits. Give the same ones to add a bot to it, or examine the whole class again with --bots.",
            self.folder.join(SCORES.name).display()
        )))
    }

    pub fn write(
        mut self,
        bots: &[Bot],
        attempts: &[Attempt],
        settings: &GameSettings,
        positions: usize,
    ) -> Result<()> {
        self.rows.retain(|row| !is_row_of(row, bots));
        for (bot, attempt) in bots.iter().zip(attempts) {
            let mut row = vec![text_cell(&bot.name)];
            let note = match attempt {
                Ok(it) => {
                    let counts =
                        [it.positions, it.best_moves, it.stones_lost, it.blunders, it.faults];
                    row.push(it.score.to_string());
                    row.extend(counts.map(|count| count.to_string()));
                    fault_note(bot, it)
                }
                Err(why) => why.clone(),
            };
            row.resize(COLUMNS.len() - 4, String::new());
            row.extend([text_cell(&note), bot.hash.to_string(), format!("#{}", settings.seed)]);
            row.push(exam_id(settings, positions));
            self.rows.push(row);
        }
        let header = COLUMNS.map(String::from).to_vec();
        let csv = to_csv(std::iter::once(header).chain(self.rows))?;
        atomic::write(&self.folder.join(SCORES.name), &csv)
    }
}

fn is_row_of(row: &[String], bots: &[Bot]) -> bool {
    bots.iter().any(|bot| row[0] == text_cell(&bot.name))
}

fn exam_id(settings: &GameSettings, positions: usize) -> String {
    let GameSettings { rules, limits, seed, .. } = settings;
    let conditions = serde_json::json!([rules, limits, seed, positions]).to_string();
    format!("exam-{:.8}", Digest::of(&[conditions.as_bytes()]))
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
