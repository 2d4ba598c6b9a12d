//! The files beside a run's log: what the bots printed, the host's stalls, and the bots themselves.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use mancala_referee::record::{GameRecord, Stall};
use mancala_referee::rules::Side;

use crate::engine::runner::Played;
use crate::support::error::{IoContext, Result};
use crate::support::tree::copy_tree;
use crate::support::{atomic, layout};

/// Saves what the bots printed. It comes before the record, so no record points to a lost file.
pub fn save_output(run_folder: &Path, played: &Played) -> Result<()> {
    for player in Side::BOTH.into_iter().filter(|&player| !played.output[player].is_empty()) {
        let path = layout::bot_log(run_folder, &played.record, player);
        fs::write(&path, &played.output[player]).writing(&path)?;
    }
    Ok(())
}

/// Notes a try that the host spoiled, since the game may never get a record.
pub fn save_stall(run_folder: &Path, game: &GameRecord, stall: &Stall) -> Result<()> {
    let path = stalls_of(run_folder);
    let at = format!("{:.3}", jiff::Timestamp::now());
    let line = serde_json::json!({"game": game.id, "bot": game.name(stall.player), "stall": stall, "at": at});
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())).writing(&path)
}

fn stalls_of(folder: &Path) -> PathBuf {
    folder.join(layout::LOGS).join(layout::STALLS)
}

/// Makes the target's output of this game the same as the part's, which may be none.
pub fn copy_output(record: &GameRecord, part: &Path, target: &Path) -> Result<()> {
    Side::BOTH.into_iter().try_for_each(|player| {
        let [from, to] = [part, target].map(|folder| layout::bot_log(folder, record, player));
        match unless_absent(fs::read(&from)).reading(&from)? {
            Some(output) => fs::write(&to, output).writing(&to),
            None => unless_absent(fs::remove_file(&to)).map(drop).writing(&to),
        }
    })
}

pub fn join_stalls(parts: &[PathBuf], target: &Path) -> Result<()> {
    let mut lines = Vec::new();
    for path in parts.iter().map(|part| stalls_of(part)) {
        lines.extend(unless_absent(fs::read(&path)).reading(&path)?.unwrap_or_default());
        lines.push(b'\n');
    }
    add_lines(&stalls_of(target), &lines)
}

/// Adds to a file those of the lines that it lacks.
pub fn add_lines(path: &Path, lines: &[u8]) -> Result<()> {
    if lines.trim_ascii().is_empty() {
        return Ok(());
    }
    let stored = unless_absent(fs::read(path)).reading(path)?.unwrap_or_default();
    let mut seen = HashSet::new();
    let all = [&stored[..], lines].into_iter().flat_map(|text| text.split(|&byte| byte == b'\n'));
    let distinct = all.filter(|line| !line.is_empty() && seen.insert(*line));
    atomic::write(path, &distinct.flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat())
}

/// Copies the kept bots that the target lacks. Each arrives whole or not at all.
pub fn copy_bots(part: &Path, target: &Path) -> Result<()> {
    let (from, to) = (part.join(layout::BOTS), target.join(layout::BOTS));
    let Some(bots) = unless_absent(from.read_dir()).reading(&from)? else { return Ok(()) };
    fs::create_dir_all(&to).writing(&to)?;
    for bot in bots {
        let name = bot.reading(&from)?.file_name();
        let place = to.join(&name);
        if !place.exists() && !name.as_encoded_bytes().starts_with(b".") {
            let draft = tempfile::Builder::new().prefix(".kalah-").tempdir_in(&to).writing(&to)?;
            copy_tree(&from.join(&name), &draft.path().join(&name))?;
            atomic::rename(&draft.path().join(&name), &place).writing(&place)?;
        }
    }
    Ok(())
}

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
