//! A file in a run folder that gives each bot a score from 0 to 100, as `exam.csv` does.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;

use super::sheet::{Row, Sheet, parse_number, text_cell, to_csv};
use crate::engine::bots::Bot;
use crate::engine::planned_game::GameSettings;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::tournament::seed::{self, SeedChoice};

/// The columns that a grade reads. Only the first two are required.
const BOT: &str = "bot";
const SCORE: &str = "score";
const BOT_HASH: &str = "bot_hash";
const NOTE: &str = "note";

/// One kind of such file.
pub struct ScoreFile {
    pub name: &'static str,
    /// The command that writes it, without its `--out`.
    pub command: &'static str,
    /// What the score is for, as in "scored 80 of 100 in the exam".
    pub test: &'static str,
    /// Tells a student how the score comes about.
    pub explanation: &'static str,
    /// The columns between `score` and `note`.
    pub details: &'static [&'static str],
    /// The last column, which tells one test from another.
    pub id: &'static str,
}

pub struct NewScore {
    /// `None` for a bot that could not be tested, through no fault of its own.
    pub score: Option<f64>,
    pub details: Vec<String>,
    /// A student may read it.
    pub note: String,
}

/// A file of scores that is being written, with the earlier rows that are to stay.
///
/// Its last two columns are the seed and the test's id. They begin with a `#` and a letter, since
/// a spreadsheet would round a long number.
pub struct ScoreWriter {
    kind: &'static ScoreFile,
    pub path: PathBuf,
    rows: Vec<Vec<String>>,
}

pub struct Scores {
    pub path: PathBuf,
    /// By the bot's name.
    pub rows: BTreeMap<String, Score>,
}

pub struct Score {
    pub line: usize,
    /// `None` for a bot that could not be tested, through no fault of its own.
    pub score: Option<f64>,
    /// Which version of the bot was tested, if the file says.
    pub bot_hash: String,
    pub note: String,
}

impl Scores {
    pub fn of(&self, bot: &str) -> Option<&Score> {
        self.rows.get(bot).or_else(|| self.rows.get(&text_cell(bot)))
    }
}

impl ScoreFile {
    pub fn read(&self, folder: &Path) -> Result<Scores> {
        let path = folder.join(self.name);
        let has = |row: Row, heading| row.column(&[heading]).is_some();
        let expected = "it needs the columns bot and score";
        let sheet = Sheet::read(&path, expected, |row, _| has(row, BOT) && has(row, SCORE))?;
        let sheet = sheet.of_one_class()?;
        let columns = [BOT, SCORE, BOT_HASH, NOTE]
            .map(|heading| sheet.header().column(&[&heading.replace('_', "")]));
        let mut rows = BTreeMap::new();
        for row in sheet.rows() {
            let [bot, text, hash, note] = columns.map(|at| at.map_or("", |at| row.text(at)));
            let score = parse_number(text).filter(|score| (0.0..=100.0).contains(score));
            if score.is_none() && !text.is_empty() {
                let why = format!("`{text}` is not a score; write a number from 0 to 100");
                return Err(sheet.error_at(row, why));
            }
            let entry = Score { line: row.line, score, bot_hash: hash.into(), note: note.into() };
            if let Some(Score { line, .. }) = rows.insert(bot.to_owned(), entry) {
                return Err(
                    sheet.error_at(row, format!("{bot} is on line {line} too; keep one row"))
                );
            }
        }
        Ok(Scores { path, rows })
    }
}

impl ScoreWriter {
    pub fn open(kind: &'static ScoreFile, folder: &Path) -> Result<ScoreWriter> {
        fs::create_dir_all(folder).writing(folder)?;
        let mut writer = ScoreWriter { kind, path: folder.join(kind.name), rows: Vec::new() };
        if writer.path.exists() {
            let expected = "it is no file of scores, so move it away or choose another --out";
            let sheet = Sheet::read(&writer.path, expected, |row, _| row.text(0) == BOT)?;
            let width = writer.header().len();
            let cells = |row: Row| (0..width).map(|at| text_cell(row.text(at))).collect();
            writer.rows = sheet.rows().map(cells).collect();
        }
        Ok(writer)
    }

    /// `secret` keeps the secret seed that the file has.
    pub fn seed(file: Option<&ScoreWriter>, choice: SeedChoice) -> Result<u64> {
        let stored = || file?.rows.first()?.iter().nth_back(1)?.strip_prefix('#')?.parse().ok();
        match (choice, stored()) {
            (SeedChoice::Secret, Some(stored)) if seed::is_secret(stored) => Ok(stored),
            _ => choice.draw(),
        }
    }

    /// A whole class replaces every row.
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    /// Drops these bots' rows, and refuses to mix the scores of two different tests. `cases` is
    /// whatever chooses the test's cases, besides the settings.
    pub fn prepare(
        &mut self,
        bots: &[Bot],
        settings: &GameSettings,
        cases: &serde_json::Value,
    ) -> Result<()> {
        self.rows.retain(|row| bots.iter().all(|bot| row[0] != text_cell(&bot.name)));
        let id = self.id(settings, cases);
        if self.rows.iter().all(|row| row.last() == Some(&id)) {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} holds scores from another seed, or other positions, rules or limits. Give the same ones to add a bot to it, or test the whole class again with --bots.",
            self.path.display()
        )))
    }

    pub fn write<'a>(
        &mut self,
        scores: impl IntoIterator<Item = (&'a Bot, NewScore)>,
        settings: &GameSettings,
        cases: &serde_json::Value,
    ) -> Result<()> {
        for (Bot { name, hash, .. }, NewScore { score, mut details, note }) in scores {
            details.resize(self.kind.details.len(), String::new());
            let first = [text_cell(name), score.map(|it| it.to_string()).unwrap_or_default()];
            let (seed, id) = (format!("#{}", settings.seed), self.id(settings, cases));
            let last = [text_cell(&note), hash.to_string(), seed, id];
            self.rows.push([&first[..], &details, &last].concat());
        }
        atomic::write(&self.path, &to_csv(std::iter::once(self.header()).chain(self.rows.clone()))?)
    }

    fn header(&self) -> Vec<String> {
        let last = [NOTE, BOT_HASH, "seed", self.kind.id];
        [&[BOT, SCORE], self.kind.details, &last].concat().into_iter().map(String::from).collect()
    }

    fn id(&self, settings: &GameSettings, cases: &serde_json::Value) -> String {
        let GameSettings { rules, limits, seed, .. } = settings;
        let conditions = serde_json::json!([rules, limits, seed, cases]).to_string();
        format!("{}-{:.8}", self.kind.id, Digest::of(&[conditions.as_bytes()]))
    }
}
