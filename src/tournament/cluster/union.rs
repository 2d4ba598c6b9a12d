//! The union of several logs of one run. Only a short entry for each line is held in memory.

use std::path::{Path, PathBuf};

use mancala_referee::record::{Digest, GameRecord};
use serde::Serialize;

use crate::support::error::{IoContext, Result};
use crate::support::text::counted;
use crate::support::{atomic, layout};
use crate::tournament::store::artifacts;
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::run::Outcome;
use crate::tournament::store::writer::LogWriter;

/// Below `logs/`: the lines that gave way to an earlier play of the same game.
const SET_ASIDE: &str = "conflicts.jsonl";
const CONFLICTS_NAMED: usize = 20;
/// Stands for the target in [`Entry::part`].
const TARGET: u32 = 0;

/// Reads the next game of a log, and so decides whether a damaged line is refused or skipped.
type Next = fn(&mut LogReader) -> Result<Option<(u64, GameRecord)>>;

/// In this order, the line that stands comes first among those of its game and attempt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    id: Digest,
    attempt: u32,
    finished_us: i64,
    content: Digest,
    part: u32,
    offset: u64,
    fingerprint: u64,
}

/// A game that was played more than once as the same attempt.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Conflict {
    pub game: Digest,
    pub attempt: u32,
    /// Whether the moves and the result were the same each time.
    pub same_play: bool,
}

pub struct Changes {
    /// Lines that the target did not have before.
    pub added: usize,
    pub conflicts: Vec<Conflict>,
}

pub struct Union {
    /// The target, then the parts.
    folders: Vec<PathBuf>,
    entries: Vec<Entry>,
}

impl Union {
    /// Reads the parts' logs. Nothing is written yet.
    pub fn of(parts: &[PathBuf], next: Next) -> Result<Union> {
        let (mut entries, mut firsts) = (Vec::new(), Vec::new());
        for (index, part) in parts.iter().enumerate() {
            let start = entries.len();
            scan(part, index as u32, next, &mut entries)?;
            firsts
                .push((entries.get(start).map(|first| (first.finished_us, first.content)), index));
        }
        // Parts go in the order in which they began, so the order of the arguments changes nothing.
        firsts.sort_unstable();
        let mut numbers = vec![TARGET; parts.len()];
        (1..).zip(&firsts).for_each(|(number, &(_, index))| numbers[index] = number);
        entries.iter_mut().for_each(|entry| entry.part = numbers[entry.part as usize]);
        let ordered = firsts.iter().map(|&(_, index)| parts[index].clone());
        Ok(Union { folders: std::iter::once(PathBuf::new()).chain(ordered).collect(), entries })
    }

    /// Gives the target the games that it lacks, with their bots' output. The caller holds its lock.
    pub fn write_into(mut self, target: &Path) -> Result<Changes> {
        self.folders[TARGET as usize] = target.to_owned();
        let end = scan(target, TARGET, LogReader::next_record, &mut self.entries)?;
        let (conflicts, set_aside) = self.settle();
        let new = self.entries.partition_point(|entry| entry.part == TARGET);
        let displaced = set_aside.iter().filter(|entry| entry.part == TARGET).count();

        let logs = target.join(layout::LOGS);
        std::fs::create_dir_all(&logs).writing(&logs)?;
        let mut lines = Vec::new();
        self.for_each_line(&set_aside, |_, _, line| {
            lines.extend_from_slice(line);
            Ok(())
        })?;
        artifacts::add_lines(&logs.join(SET_ASIDE), &lines)?;
        artifacts::join_stalls(&self.folders[1..], target)?;
        if displaced > 0 {
            let path = target.join(layout::GAMES);
            atomic::write_with(&path, |file| {
                self.copy(&self.entries, &mut |line| file.write_all(line).writing(&path))
            })?;
        } else {
            let mut writer = LogWriter::open(target, end)?;
            self.copy(&self.entries[new..], &mut |line| writer.append(line).map(drop))?;
            writer.syncer()?()?;
        }
        let added = (self.entries.len() - new).saturating_sub(displaced);
        Ok(Changes { added, conflicts })
    }

    /// Keeps one entry for each attempt at each game, and returns the others that differ from it.
    fn settle(&mut self) -> (Vec<Conflict>, Vec<Entry>) {
        self.entries.sort_unstable();
        self.entries.dedup_by_key(|entry| entry.content);
        let (mut conflicts, mut set_aside) = (Vec::new(), Vec::new());
        let same_attempt = |a: &Entry, b: &Entry| (a.id, a.attempt) == (b.id, b.attempt);
        for plays in self.entries.chunk_by(same_attempt).filter(|plays| plays.len() > 1) {
            let same_play = plays.iter().all(|play| play.fingerprint == plays[0].fingerprint);
            conflicts.push(Conflict { game: plays[0].id, attempt: plays[0].attempt, same_play });
            set_aside.extend(&plays[1..]);
        }
        self.entries.dedup_by(|a, b| same_attempt(a, b));
        for entries in [&mut self.entries, &mut set_aside] {
            entries.sort_unstable_by_key(|entry| (entry.part, entry.offset));
        }
        (conflicts, set_aside)
    }

    fn copy(&self, entries: &[Entry], write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.for_each_line(entries, |part, record, line| {
            if part != TARGET {
                let [from, to] = [part, TARGET].map(|part| &self.folders[part as usize]);
                artifacts::copy_output(record, from, to)?;
            }
            write(line)
        })
    }

    fn for_each_line(
        &self,
        entries: &[Entry],
        mut visit: impl FnMut(u32, &GameRecord, &[u8]) -> Result<()>,
    ) -> Result<()> {
        for of_one_part in entries.chunk_by(|a, b| a.part == b.part) {
            let part = of_one_part[0].part;
            let mut reader = LogReader::of_run(&self.folders[part as usize], Bookmark::default())?;
            for entry in of_one_part {
                let record = reader.record_at(entry.offset)?;
                let bytes = reader.last_bytes();
                let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
                visit(part, &record, &[bytes.trim_ascii(), b"\n"].concat())?;
            }
        }
        Ok(())
    }
}

/// Adds an entry for each line of a folder's log, and returns where its whole lines end.
fn scan(folder: &Path, part: u32, next: Next, entries: &mut Vec<Entry>) -> Result<Bookmark> {
    let mut reader = LogReader::of_run(folder, Bookmark::default())?;
    while let Some((offset, record)) = next(&mut reader)? {
        let finished = record.finished_at.parse::<jiff::Timestamp>();
        entries.push(Entry {
            id: record.id,
            attempt: record.attempt,
            finished_us: finished.map_or(i64::MAX, |time| time.as_microsecond()),
            content: Digest::of(&[&record.to_line()]),
            part,
            offset,
            fingerprint: Outcome::of(&record, offset).fingerprint,
        });
    }
    Ok(reader.bookmark())
}

pub fn report_conflicts(conflicts: &[Conflict], target: &Path) {
    if conflicts.is_empty() {
        return;
    }
    let mut conflicts = conflicts.to_vec();
    conflicts.sort_by_key(|conflict| conflict.same_play);
    let named = conflicts.iter().take(CONFLICTS_NAMED).map(|conflict| {
        let how =
            if conflict.same_play { "the same moves" } else { "other moves or another result" };
        format!("\n  {:.8}, with {how}", conflict.game)
    });
    log::warn!(
        "conflict: {} played twice. The earlier play stands, and the later is kept in {}.{}{}",
        counted(conflicts.len(), "game"),
        target.join(layout::LOGS).join(SET_ASIDE).display(),
        named.collect::<String>(),
        if conflicts.len() > CONFLICTS_NAMED { "\n  ..." } else { "" }
    );
}
