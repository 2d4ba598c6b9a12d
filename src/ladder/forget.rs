//! `kalah forget` for a ladder. Its logs have only aliases, so the games keep their ids.
//!
//! Every step can be repeated, and the account goes last.

use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
use mancala_referee::rules::{BySide, Side};

use super::database::{self, Database, Id, Queries};
use super::versions::{self, Version};
use super::{folder, game_log, invitations};
use crate::course::forget::{Action, Change, Summary, remove_words_of};
use crate::course::listed;
use crate::course::roster::{Student, students_called};
use crate::engine::bots::cache_usage;
use crate::support::error::{Error, IoContext, Result};
use crate::support::{atomic, layout};
use crate::tournament::review::MOVES_FILE;
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::run::read_stored_plan;

pub enum Found {
    Student(Box<Removal>),
    /// An earlier command has removed them.
    Forgotten,
    Nobody,
}

pub struct Removal {
    folder: PathBuf,
    database: Database,
    student: Student,
    account: Id,
    team: Id,
    /// None for a member of a group, whose partners' grades rest on them.
    versions: Vec<Version>,
    in_group: bool,
    /// Stands for what was typed, so that the command can be repeated.
    mark: String,
    _lock: RunLock,
}

/// Changes nothing.
pub fn find(typed: &str, ladder: &Path) -> Result<Found> {
    database::require(ladder)?;
    let (_lock, database) = (folder::lock(ladder)?, Database::open(ladder)?);
    let seed = read_stored_plan(ladder)?.manifest().settings.seed.to_le_bytes();
    let mark = format!("forgotten {:.6}", Digest::of(&[&seed, typed.trim().as_bytes()]));
    let sql = "SELECT accounts.id, team, name, student_id, email, alias
               FROM accounts JOIN teams ON teams.id = team";
    let rows = database.read().all(sql, [], |row| {
        let (name, id, email, bot) = (row.get(2)?, row.get(3)?, row.get(4)?, row.get(5)?);
        Ok(((row.get(0)?, row.get(1)?), Student { name, id, email, bot, ..Student::default() }))
    })?;
    let (ids, students): (Vec<(Id, Id)>, Vec<Student>) = rows.into_iter().unzip();
    let at = match students_called(&students, typed.trim())[..] {
        [] if database.read().setting(&mark)?.is_none() => return Ok(Found::Nobody),
        [] => return database.erase_deleted().map(|()| Found::Forgotten),
        [only] => only,
        ref several => {
            let labels: Vec<String> = several.iter().map(|&at| students[at].label()).collect();
            return Err(Error::input(format!(
                "`{typed}` could be any of these: {}. Give one student's id.",
                listed(&labels, 10)
            )));
        }
    };
    let (account, team) = ids[at];
    let in_group = ids.iter().any(|&(other, theirs)| theirs == team && other != account);
    let versions = own_versions(&database.read(), account)?;
    let (folder, student) = (ladder.to_owned(), students[at].clone());
    let removal =
        Removal { folder, database, student, account, team, versions, in_group, mark, _lock };
    Ok(Found::Student(removal.into()))
}

/// Those of each team, present or past, that has no other member.
fn own_versions(database: &rusqlite::Connection, account: Id) -> Result<Vec<Version>> {
    let sql =
        "SELECT team FROM accounts WHERE id = ?1 UNION SELECT team FROM versions WHERE account = ?1
               EXCEPT SELECT team FROM accounts WHERE id != ?1";
    let teams = database.all(sql, [account], |row| row.get(0))?.into_iter();
    let versions: Vec<_> =
        teams.map(|team| versions::of_team(database, team)).collect::<Result<_>>()?;
    Ok(versions.concat())
}

impl Removal {
    pub fn add_to(&self, summary: &mut Summary) -> Result<()> {
        let mut edited = vec![database::FILE.into(), invitations::INVITATIONS.into()];
        if !self.versions.is_empty() {
            edited.extend(
                [false, true].map(|it| game_log::folder_of("".as_ref(), it).join(layout::GAMES)),
            );
        }
        let edited =
            edited.iter().map(|name: &PathBuf| self.folder.join(name)).filter(|it| it.exists());
        let deleted = self.own_files()?.into_iter().map(|path| Change::new(&path, Action::Delete));
        summary.student = self.student.label();
        summary.aliases.push(self.student.bot.clone());
        summary.in_group |= self.in_group;
        summary.changes.extend(deleted.chain(edited.map(|path| Change::new(&path, Action::Edit))));
        Ok(())
    }

    fn is_own(&self, name: &str) -> bool {
        self.versions.iter().any(|version| version.name == name)
    }

    /// The uploads, the copies that no classmate has too, and the output.
    fn own_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for version in &self.versions {
            files.push(folder::upload(&self.folder, version.id));
            let Some(hash) = version.hash.map(|hash| hash.to_string()) else { continue };
            let sql = "SELECT name FROM versions WHERE hash = ?";
            let names: Vec<String> = self.database.read().all(sql, [&hash], |row| row.get(0))?;
            if names.iter().all(|name| self.is_own(name)) {
                let copy = self.folder.join(layout::BOTS).join(hash);
                files.extend([copy.with_extension("json"), copy]);
            }
        }
        for folder in [false, true].map(|is_rated| game_log::folder_of(&self.folder, is_rated)) {
            let mut log = LogReader::of_run(&folder, Bookmark::default())?;
            while let Some((_, record)) = log.next_record()? {
                let own = Side::BOTH.into_iter().filter(|&side| self.is_own(record.name(side)));
                files.extend(own.map(|side| layout::bot_log(&folder, &record, side)));
            }
        }
        // A review's rows quote the bots' notes, and can be made again.
        files.extend((!self.versions.is_empty()).then(|| self.folder.join(MOVES_FILE)));
        files.retain(|path| path.exists());
        files.sort();
        files.dedup();
        Ok(files)
    }

    pub fn carry_out(&self) -> Result<()> {
        cache_usage::clear_builds()?;
        folder::clear_unfinished(&self.folder)?;
        if !self.versions.is_empty() {
            self.remove_versions()?;
        }
        self.database.change(|database| {
            database.run("DELETE FROM accounts WHERE id = ?", [self.account])?;
            // A group may be named after a member. The roster names it again.
            database.run("UPDATE teams SET group_name = '' WHERE id = ?", [self.team])?;
            database.set(&self.mark, "")?;
            invitations::remove_ended(database, &self.folder)
        })?;
        self.database.erase_deleted()
    }

    fn remove_versions(&self) -> Result<()> {
        let files = self.own_files()?;
        // The lines of the logs will move, so the ladder indexes them anew when it next starts.
        self.database.change(|database| {
            for version in &self.versions {
                let sql = "UPDATE teams SET chosen = NULL, group_name = '' WHERE id = ?";
                database.run(sql, [version.team])?;
                database.run("DELETE FROM reports WHERE version = ?", [version.id])?;
                let sql =
                    "UPDATE versions SET status = 'failed', held = NULL, bytes = 0 WHERE id = ?";
                database.run(sql, [version.id])?;
                let sql = "DELETE FROM challenges WHERE ?1 IN (version, opponent) AND NOT is_done";
                database.run(sql, [version.id])?;
            }
            database.run("DELETE FROM pairs", [])
        })?;
        files.iter().try_for_each(|path| folder::remove(path))?;
        for folder in [false, true].map(|is_rated| game_log::folder_of(&self.folder, is_rated)) {
            let (path, mut log) =
                (folder.join(layout::GAMES), LogReader::of_run(&folder, Bookmark::default())?);
            atomic::write_with(&path, |file| {
                while let Some((_, mut record)) = log.next_record()? {
                    let own = BySide::from_fn(|side| self.is_own(record.name(side)));
                    remove_words_of(&mut record, own);
                    file.write_all(&record.to_line()).writing(&path)?;
                }
                Ok(())
            })?;
        }
        let sql = "UPDATE versions SET hash = NULL WHERE id = ?";
        let mut versions = self.versions.iter();
        self.database.change(|it| versions.try_for_each(|of| it.run(sql, [of.id]).map(drop)))
    }
}
