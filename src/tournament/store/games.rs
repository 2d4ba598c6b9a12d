//! The games of a RUN argument that may be a run folder or just a file of logged lines.

use std::collections::BTreeSet;
use std::path::Path;

use mancala_referee::record::GameRecord;

use super::reader::{Bookmark, LogReader};
use super::run::{Run, read_stored_plan};
use crate::support::error::{Error, Result};
use crate::support::text::shell_word;

/// Visits a run's games that count, in plan order, or every game of a file.
pub fn for_each_game(path: &Path, mut visit: impl FnMut(GameRecord) -> Result<()>) -> Result<()> {
    if path.is_dir() {
        return Run::open_any(path)?.for_each_record(visit);
    }
    let mut reader = LogReader::open_excerpt(path)?;
    while let Some((_, record)) = reader.next_record()? {
        visit(record)?;
    }
    Ok(())
}

/// Every logged attempt at the game whose id begins with `prefix`, superseded ones included,
/// lowest attempt first. There is at least one.
pub fn find_attempts(path: &Path, prefix: &str) -> Result<Vec<GameRecord>> {
    let wanted = prefix.trim().to_ascii_lowercase();
    let mut reader = match path.is_dir() {
        true => {
            read_stored_plan(path).and_then(|_| LogReader::of_run(path, Bookmark::default()))?
        }
        false => LogReader::open_excerpt(path)?,
    };
    let (mut ids, mut attempts) = (BTreeSet::new(), Vec::<GameRecord>::new());
    while let Some((_, record)) = reader.next_record()? {
        if record.id.to_string().starts_with(&wanted) {
            ids.insert(record.id);
            if ids.len() == 1 && attempts.iter().all(|earlier| earlier.attempt != record.attempt) {
                attempts.push(record);
            }
        }
    }
    attempts.sort_by_key(|record| record.attempt);
    let list = format!("`kalah replay {}` lists the games", shell_word(&path.to_string_lossy()));
    match ids.len() {
        0 => Err(Error::input(format!(
            "no game in {} has an id that begins with `{prefix}`; {list}",
            path.display()
        ))),
        1 => Ok(attempts),
        _ if wanted.is_empty() => {
            Err(Error::input(format!("name a game after the run, by the start of its id; {list}")))
        }
        count => {
            let some: Vec<String> = ids.iter().take(3).map(|id| format!("{id:.12}")).collect();
            Err(Error::input(format!(
                "{count} games begin with `{prefix}`, such as {}; give more digits",
                some.join(", ")
            )))
        }
    }
}

/// The attempt that stands of the game whose id begins with `prefix`.
pub fn find_game(path: &Path, prefix: &str) -> Result<GameRecord> {
    find_attempts(path, prefix)?
        .pop()
        .ok_or_else(|| Error::input(format!("no game begins with `{prefix}`")))
}
