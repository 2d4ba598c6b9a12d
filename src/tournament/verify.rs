//! Checking a run: every game against the rules, the log against the plan, and the CSV files
//! against the log.

use std::path::Path;

use mancala_referee::record::{Digest, LineError};
use serde::Serialize;

use crate::engine::referee;
use crate::support::error::{Error, Result};
use crate::tournament::results;
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::run::{Outcome, Run, read_any_plan};

/// Findings beyond this many are counted, but not kept.
const MOST_FINDINGS: usize = 1_000;

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub ok: bool,
    /// The games that count. Superseded ones are refereed again too.
    pub games: usize,
    /// Whether there was a plan to hold the log against. A bare file of games has none.
    pub completeness_checked: bool,
    pub missing: usize,
    pub superseded: usize,
    /// All findings, the missing games included.
    pub finding_count: usize,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub game: Option<Digest>,
    /// The line of the log.
    pub line: Option<u64>,
    pub problem: String,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.game, self.line) {
            (Some(game), Some(line)) => write!(f, "game {game} (line {line}): ")?,
            (Some(game), None) => write!(f, "game {game}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.problem)
    }
}

/// Verifies a run folder, or a file of logged games.
pub fn verify(path: &Path) -> Result<Verification> {
    let mut verification = Verification::default();
    if path.is_dir() {
        verification.check_run(&mut Run::unplayed(path, read_any_plan(path)?))?;
    } else {
        verification.check_log(LogReader::open_excerpt(path)?, None)?;
        if verification.games == 0
            && verification.findings.iter().all(|finding| finding.game.is_none())
        {
            return Err(Error::input(format!(
                "{} holds no game; give a run folder, or lines of a games.jsonl",
                path.display()
            )));
        }
    }
    verification.ok = verification.finding_count == 0;
    Ok(verification)
}

impl Verification {
    fn check_run(&mut self, run: &mut Run) -> Result<()> {
        self.check_log(LogReader::of_run(run.folder(), Bookmark::default())?, Some(run))?;
        let log_is_sound = self.finding_count == 0;
        for game in run.missing() {
            let planned = run.plan().game(game);
            self.missing += 1;
            self.find(
                Some(planned.id()),
                None,
                format!(
                    "missing: {} against {} is planned, but not in the log",
                    planned.names.south, planned.names.north
                ),
            );
        }
        if self.missing == 0 && !run.is_finished() {
            self.find(None, None, "the run is unfinished: not every round has been played");
        }
        // With a damaged log there is nothing sound to hold the files against.
        if log_is_sound && !run.manifest().format.is_ladder() {
            for difference in results::stale_files(run)? {
                self.find(
                    None,
                    None,
                    format!("{difference} (`kalah standings` writes the file anew from the log)"),
                );
            }
        }
        (self.completeness_checked, self.superseded) = (true, run.superseded());
        self.games = run.played();
        Ok(())
    }

    fn check_log(&mut self, mut reader: LogReader, mut run: Option<&mut Run>) -> Result<()> {
        while let Some(line) = reader.next_line()? {
            let number = Some(line.number);
            let record = match line.record {
                Ok(record) => record,
                Err(LineError::Edited(record)) => {
                    self.find(
                        Some(record.id),
                        number,
                        "it was edited: its check does not match its fields",
                    );
                    *record
                }
                Err(why) => {
                    self.find(id_in(reader.last_bytes()), number, why);
                    continue;
                }
            };
            self.games += 1;
            for problem in referee::verify::findings(&record) {
                self.find(Some(record.id), number, problem);
            }
            let Some(run) = &mut run else { continue };
            let counted = run.index_of(record.id).and_then(|game| run.outcome(game));
            if counted.is_some_and(|earlier| earlier.attempt == record.attempt) {
                self.find(
                    Some(record.id),
                    number,
                    format!("attempt {} is in the log twice", record.attempt),
                );
            }
            run.count(Outcome::of(&record, line.offset));
        }
        if reader.ended_torn() {
            let number = Some(reader.bookmark().lines + 1);
            self.find(
                id_in(reader.last_bytes()),
                number,
                "the last line is cut short; resuming the run drops it",
            );
        }
        Ok(())
    }

    pub fn find(&mut self, game: Option<Digest>, line: Option<u64>, problem: impl ToString) {
        self.finding_count += 1;
        if self.findings.len() < MOST_FINDINGS {
            self.findings.push(Finding { game, line, problem: problem.to_string() });
        }
    }
}

/// The id in a line that is not a whole record.
fn id_in(line: &[u8]) -> Option<Digest> {
    let after_key = &line[memchr::memmem::find(line, br#""id""#)? + 4..];
    std::str::from_utf8(after_key.split(|&byte| byte == b'"').nth(1)?).ok()?.parse().ok()
}
