//! A ladder's two logs, of rated games and of challenges, and their index in the database.
//!
//! The log decides. A pair of games is appended in one write and indexed afterwards, so after a
//! crash or a full disk the index only has to catch up, and no game is played twice.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::{Digest, GameRecord, GameResult};
use mancala_referee::rules::Side;
use rusqlite::{Connection, Row};

use super::database::{Database, Id, Queries};
use super::field::PairResult;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;
use crate::tournament::formats::ladder::pair_numbers;
use crate::tournament::manifest::Manifest;
use crate::tournament::store::read_ahead::read_ahead;
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::writer::LogWriter;

const CHALLENGES: &str = "challenges";

/// The folder with `games.jsonl` and `logs/` for one kind of game.
pub fn folder_of(ladder: &Path, is_rated: bool) -> PathBuf {
    if is_rated { ladder.to_owned() } else { ladder.join(CHALLENGES) }
}

/// The writing end of one log.
pub struct GameLog {
    folder: PathBuf,
    is_rated: bool,
    /// How far the index has come.
    indexed: Bookmark,
}

/// What the index needs of one line.
struct Line {
    offset: u64,
    /// Only for a challenge, which is known by its opening.
    record: Option<Box<GameRecord>>,
    names: [String; 2],
    result: GameResult,
    forfeits: [u32; 2],
    micros: [u64; 2],
    fingerprint: Digest,
}

/// A pair's place in its log.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub is_rated: bool,
    pub number: u32,
    /// The first is South in the first game.
    pub versions: [Id; 2],
    offsets: [u64; 2],
}

impl Line {
    fn of(record: &GameRecord, offset: u64) -> Line {
        let mut micros = [0; 2];
        for (step, time) in record.steps().iter().flatten().zip(&record.times_us) {
            micros[step.before.player_to_move() as usize] += time;
        }
        let play = serde_json::json!([record.start, record.moves, record.result]).to_string();
        Line {
            offset,
            record: None,
            names: [record.south.clone(), record.north.clone()],
            result: record.result,
            forfeits: Side::BOTH.map(|side| record.forfeits().any(|it| it.player == side).into()),
            micros,
            fingerprint: Digest::of(&[play.as_bytes()]),
        }
    }

    fn whole(record: &GameRecord, offset: u64) -> Line {
        Line { record: Some(record.clone().into()), ..Line::of(record, offset) }
    }
}

impl GameLog {
    pub fn open(ladder: &Path, is_rated: bool, database: &Database) -> Result<GameLog> {
        let folder = folder_of(ladder, is_rated);
        fs::create_dir_all(folder.join(layout::LOGS)).writing(&folder)?;
        let mut indexed = indexed_part(&database.read(), is_rated)?;
        let path = folder.join(layout::GAMES);
        if path.metadata().map_or(0, |file| file.len()) < indexed.offset {
            log::warn!(
                "{} has lost games since the ladder last ran. The ratings are made from those that it still has.",
                path.display()
            );
            database.change(|it| it.run("DELETE FROM pairs WHERE is_rated = ?", [is_rated]))?;
            indexed = Bookmark::default();
        }
        Ok(GameLog { folder, is_rated, indexed })
    }

    /// Adds both games of a pair, over whatever an unfinished write has left. The index must have
    /// caught up before, and must catch up again before the next pair is chosen.
    pub fn append(&self, games: [&GameRecord; 2]) -> Result<()> {
        let mut writer = LogWriter::open(&self.folder, self.indexed)?;
        writer.append(&games.map(GameRecord::to_line).concat())?;
        writer.syncer()?()
    }

    /// Cuts off half a pair, which a crash may have left.
    pub fn trim(&self) -> Result<()> {
        LogWriter::open(&self.folder, self.indexed).map(drop)
    }

    /// Indexes the whole pairs that the log has gained, and gives their results.
    pub fn catch_up(
        &mut self,
        database: &Database,
        manifest: &Manifest,
    ) -> Result<Vec<PairResult>> {
        let path = self.folder.join(layout::GAMES);
        if path.metadata().map_or(0, |file| file.len()) <= self.indexed.offset {
            return Ok(Vec::new());
        }
        let (results, indexed) = database.change(|database| {
            let mut indexer = Indexer::new(self, database, manifest);
            let summarise = if self.is_rated { Line::of } else { Line::whole };
            let mut outcome = Ok(());
            let read_to = read_ahead(&path, self.indexed, summarise, |line| {
                if outcome.is_ok() {
                    outcome = indexer.take(line);
                }
            });
            outcome?;
            let mut reader = LogReader::open(&path, read_to)?;
            while let Some((offset, record)) = reader.next_record()? {
                indexer.take(summarise(&record, offset))?;
            }
            indexer.save_pair(reader.bookmark().offset)?;
            Ok::<_, Error>((indexer.results, indexer.indexed))
        })?;
        self.indexed = indexed;
        Ok(results)
    }
}

struct Indexer<'a> {
    log: &'a GameLog,
    database: &'a Connection,
    manifest: &'a Manifest,
    ids: HashMap<String, Id>,
    lines: Vec<Line>,
    results: Vec<PairResult>,
    indexed: Bookmark,
}

impl<'a> Indexer<'a> {
    fn new(log: &'a GameLog, database: &'a Connection, manifest: &'a Manifest) -> Indexer<'a> {
        let (ids, lines, results) = Default::default();
        Indexer { log, database, manifest, ids, lines, results, indexed: log.indexed }
    }

    fn take(&mut self, line: Line) -> Result<()> {
        self.save_pair(line.offset)?;
        self.lines.push(line);
        Ok(())
    }

    /// Does nothing until two lines have been taken. `end` is where they end.
    fn save_pair(&mut self, end: u64) -> Result<()> {
        let lines = std::mem::take(&mut self.lines);
        let [first, second] = &lines[..] else {
            self.lines = lines;
            return Ok(());
        };
        if first.names.iter().ne(second.names.iter().rev()) {
            return Err(self.damaged("its game has no partner from the other seat"));
        }
        let versions = [self.id_of(&first.names[0])?, self.id_of(&first.names[1])?];
        let Digest(digest) = Digest::of(&[&first.fingerprint.0, &second.fingerprint.0]);
        let fingerprint = i64::from_le_bytes(std::array::from_fn(|at| digest[at]));
        let sql = "SELECT 1 FROM pairs INDEXED BY pairs_by_first
                   WHERE first = ? AND second = ? AND fingerprint = ? AND is_rated";
        let is_repeat = self.database.number(sql, (versions[0], versions[1], fingerprint))? == 1;
        // Bots that repeat their games move for move have shown nothing new.
        let tells = !is_repeat && [first, second].iter().all(|it| it.result != GameResult::None);
        let halves = first.result.half_points(Side::South) + second.result.half_points(Side::North);
        let forfeits = [0, 1].map(|place| first.forfeits[place] + second.forfeits[1 - place]);
        let millis = [0, 1].map(|place| (first.micros[place] + second.micros[1 - place]) / 1000);

        let challenge = first.record.as_ref().and_then(|it| pair_numbers(self.manifest)(it));
        let half_points = tells.then_some(halves as u8);
        self.database.run(
            "INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rusqlite::params![
                self.log.is_rated,
                challenge.map_or(self.indexed.lines / 2 + 1, u64::from),
                first.offset,
                second.offset,
                end,
                versions[0],
                versions[1],
                half_points,
                forfeits[0],
                forfeits[1],
                millis[0],
                millis[1],
                fingerprint
            ],
        )?;
        self.database.run("UPDATE challenges SET is_done = 1 WHERE id = ?", [challenge])?;
        let seconds = millis.map(|it| it as f64 / 1e3);
        self.results.push(PairResult { versions, half_points, forfeits, seconds });
        self.indexed = Bookmark { offset: end, lines: self.indexed.lines + 2 };
        Ok(())
    }

    fn id_of(&mut self, name: &str) -> Result<Id> {
        if !self.ids.contains_key(name) {
            let sql = "SELECT id FROM versions WHERE name = ?";
            let id = self.database.first(sql, [name], |row| row.get(0))?;
            let id = id.ok_or_else(|| self.damaged(&format!("the database has no bot {name}")))?;
            self.ids.insert(name.to_owned(), id);
        }
        Ok(self.ids[name])
    }

    fn damaged(&self, why: &str) -> Error {
        Error::input(format!(
            "{}, line {}: {why}. Restore the whole folder from one backup.",
            self.log.folder.join(layout::GAMES).display(),
            self.indexed.lines + 1
        ))
    }
}

/// The part of a log that the database has indexed.
pub fn indexed_part(database: &Connection, is_rated: bool) -> Result<Bookmark> {
    let sql = "SELECT coalesce(max(end_offset), 0), 2 * count(*) FROM pairs WHERE is_rated = ?";
    let read = |row: &Row| Ok(Bookmark { offset: row.get(0)?, lines: row.get(1)? });
    Ok(database.first(sql, [is_rated], read)?.unwrap_or_default())
}

/// Visits the result of every rated pair in the index.
pub fn for_each_result(database: &Connection, mut visit: impl FnMut(PairResult)) -> Result<()> {
    let mut query = database.prepare(
        "SELECT first, second, half_points, first_forfeits, second_forfeits, first_ms / 1e3,
                second_ms / 1e3 FROM pairs WHERE is_rated = 1",
    )?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        visit(PairResult {
            versions: [row.get(0)?, row.get(1)?],
            half_points: row.get(2)?,
            forfeits: [row.get(3)?, row.get(4)?],
            seconds: [row.get(5)?, row.get(6)?],
        });
    }
    Ok(())
}

const PAIR: &str = "SELECT is_rated, number, first, second, first_offset, second_offset FROM pairs";

impl Pair {
    fn of(row: &Row) -> rusqlite::Result<Pair> {
        Ok(Pair {
            is_rated: row.get(0)?,
            number: row.get(1)?,
            versions: [row.get(2)?, row.get(3)?],
            offsets: [row.get(4)?, row.get(5)?],
        })
    }

    pub fn find(database: &Connection, is_rated: bool, number: u32) -> Result<Option<Pair>> {
        let sql = format!("{PAIR} WHERE is_rated = ? AND number = ?");
        database.first(&sql, (is_rated, number), Pair::of)
    }

    /// Some of a version's rated pairs, the newest first.
    pub fn rated(database: &Connection, version: Id, skip: u32, count: u32) -> Result<Vec<Pair>> {
        let sql = format!(
            "{PAIR} INDEXED BY pairs_by_first WHERE first = ?1 AND is_rated UNION ALL
             {PAIR} INDEXED BY pairs_by_second WHERE second = ?1 AND is_rated
             ORDER BY number DESC LIMIT ?2 OFFSET ?3"
        );
        database.all(&sql, (version, count, skip), Pair::of)
    }

    /// The game in which a version had this seat.
    pub fn game(&self, ladder: &Path, version: Id, seat: Side) -> Result<GameRecord> {
        let is_first = (self.versions[0] == version) == (seat == Side::South);
        let mut reader = LogReader::of_run(&folder_of(ladder, self.is_rated), Bookmark::default())?;
        reader.record_at(self.offsets[usize::from(!is_first)])
    }

    pub fn opponent_of(&self, version: Id) -> Id {
        self.versions[usize::from(self.versions[0] == version)]
    }
}
