//! A file in a run folder that gives each bot a score from 0 to 100, as `exam.csv` does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::sheet::{Row, Sheet, parse_number, text_cell};
use crate::support::error::Result;

/// The columns that a grade reads. Only the first two are required.
pub const BOT: &str = "bot";
pub const SCORE: &str = "score";
pub const BOT_HASH: &str = "bot_hash";
pub const NOTE: &str = "note";

/// One kind of such file.
pub struct ScoreFile {
    pub name: &'static str,
    /// The command that writes it, without its `--out`.
    pub command: &'static str,
    /// What the score is for, as in "scored 80 of 100 in the exam".
    pub test: &'static str,
    /// Tells a student how the score comes about.
    pub explanation: &'static str,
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
