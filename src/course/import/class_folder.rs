//! The class folder: one folder per bot, the roster, and the history of imports.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;

use super::archive::{Archive, Kind};
use super::files::{self, Unpacked};
use super::history::{History, Imported};
use super::layouts::Submission;
use super::limits::{DEFAULT_SUBMISSION_BYTES, UnpackLimits};
use super::paths::{is_bot_folder_name, junk_in};
use super::summary::Change;
use crate::course::names::id_key;
use crate::course::roster::{Roster, Student};
use crate::support::error::{IoContext, Result};
use crate::support::layout::{NOT_IMPORTED, ROSTER};
use crate::tournament::store::folder::RunLock;

pub const REPLACED: &str = ".replaced";

pub struct ClassFolder {
    folder: PathBuf,
    pub roster: Roster,
    pub history: History,
    as_read: (Roster, History),
    rows_by_id: HashMap<String, usize>,
    _lock: RunLock,
}

impl ClassFolder {
    pub fn open(folder: &Path) -> Result<ClassFolder> {
        fs::create_dir_all(folder).writing(folder)?;
        let lock = RunLock::acquire(folder)?;
        let path = folder.join(ROSTER);
        let roster = if path.exists() { Roster::read(&path)? } else { Roster::default() };
        let history = History::read(folder)?;
        let ids = roster.students.iter().map(|row| row.id.clone());
        Ok(ClassFolder {
            folder: folder.to_owned(),
            rows_by_id: ids.zip(0..).filter(|(id, _)| !id.is_empty()).collect(),
            as_read: (roster.clone(), history.clone()),
            roster,
            history,
            _lock: lock,
        })
    }

    pub fn bot_folder(&self, bot: &str) -> PathBuf {
        self.folder.join(bot)
    }

    /// Puts a submission into its bot's folder if it is new, and its students into the roster.
    pub fn store(
        &mut self,
        bot: &str,
        submission: &Submission,
        unpacked: &mut Unpacked,
        days_late: f64,
        by_mail: bool,
    ) -> Result<Change> {
        let (digest, folder) = (unpacked.digest(), self.bot_folder(bot));
        let known = submission.students.iter().filter_map(|student| self.history.of(student));
        // A group that gained a member is known by those who already had this bot.
        let before = known.min_by_key(|imported| imported.bot != bot).cloned();
        let has_work = !folder.join(NOT_IMPORTED).exists();
        let is_known = |it: &&Imported| match by_mail {
            true => it.written == digest,
            false => {
                it.downloaded == Some(digest)
                    || it.written == digest
                    || it.is_later_than(submission)
                    || submission.is_absent()
                    // What came late by mail is newer than the first download's work on time.
                    || it.downloaded.is_none() && it.days_late > days_late && has_work
            }
        };
        let on_disk = folder.exists().then(|| digest_on_disk(&folder));
        let still_current = before.as_ref().filter(is_known).filter(|_| on_disk.is_some());
        let change = match (still_current, on_disk) {
            (_, None) => Change::Added,
            (_, Some(found)) if found == Some(digest) => Change::Unchanged,
            (Some(imported), Some(found)) if found == Some(imported.written) => Change::KeptLater,
            (Some(_), _) => Change::KeptFix,
            (None, _) if submission.is_absent() => Change::KeptFix,
            (None, _) => Change::Updated,
        };
        if matches!(change, Change::Added | Change::Updated) {
            self.replace(bot, unpacked)?;
        }

        let written = still_current.map_or(digest, |imported| imported.written);
        let earlier = before.unwrap_or_default();
        let is_current = !by_mail && !earlier.is_later_than(submission) && !submission.is_absent();
        let imported = Imported {
            bot: bot.to_owned(),
            name: String::new(),
            written,
            downloaded: if is_current { Some(digest) } else { earlier.downloaded },
            attempt: earlier.attempt.max(submission.attempt),
            days_late: if written == digest { days_late } else { earlier.days_late },
        };
        for student in &submission.students {
            self.enter(student, imported.clone());
        }
        Ok(change)
    }

    /// Adds a student's row, or updates those of its cells that the teacher has not edited.
    fn enter(&mut self, student: &Student, mut imported: Imported) {
        imported.days_late = student.days_late.unwrap_or(imported.days_late);
        let before = self.history.of(student).cloned();
        let rows = &mut self.roster.students;
        let found = student.ids().find_map(|id| self.rows_by_id.get(id).copied()).or_else(|| {
            // The teacher, or a spreadsheet, has changed the row's id.
            let bot = &before.as_ref().map_or(&imported.bot, |before| &before.bot);
            let is_changed = |at: &usize| {
                rows[*at].bot == **bot && !self.history.students.contains_key(&rows[*at].id)
            };
            let changed: Vec<usize> =
                (0..self.as_read.0.students.len()).filter(is_changed).collect();
            let is_same = |at: &&usize| {
                id_key(&rows[**at].id) == id_key(&student.id) || rows[**at].name == student.name
            };
            changed.iter().find(is_same).or(changed.first().filter(|_| before.is_some())).copied()
        });
        let at = found.unwrap_or_else(|| {
            self.rows_by_id.insert(student.id.clone(), rows.len());
            rows.push(Student { days_late: None, other_ids: Vec::new(), ..student.clone() });
            rows.len() - 1
        });
        let row = &mut rows[at];
        row.bot.clone_from(&imported.bot);
        // A class list knows better than a name that was only read off a file.
        if let [found_id] = &student.other_ids[..] {
            if row.id == *found_id {
                row.id.clone_from(&student.id);
            }
            if row.name.is_empty() || before.as_ref().is_some_and(|it| it.name == row.name) {
                row.name.clone_from(&student.name);
            }
        }
        let is_edited = row
            .days_late
            .is_some_and(|days| days != before.as_ref().map_or(0.0, |it| it.days_late));
        if !is_edited
            || student.days_late.is_some()
                && before.is_none_or(|it| it.days_late != imported.days_late)
        {
            row.days_late = Some(imported.days_late);
        }
        imported.name.clone_from(&student.name);
        for id in student.ids().filter(|id| !id.is_empty()) {
            self.history.students.insert(id.clone(), imported.clone());
        }
    }

    /// Swaps the new files in. The folder that was there is kept under `.replaced`.
    fn replace(&self, bot: &str, unpacked: &mut Unpacked) -> Result<()> {
        let (folder, draft) = (self.bot_folder(bot), self.folder.join(".kalah-draft"));
        if draft.exists() {
            fs::remove_dir_all(&draft).writing(&draft)?;
        }
        fs::create_dir(&draft).writing(&draft)?;
        unpacked.write(&draft)?;
        if folder.symlink_metadata().is_ok() {
            self.set_aside(bot)?;
        }
        fs::rename(&draft, &folder).writing(&folder)
    }

    fn set_aside(&self, bot: &str) -> Result<()> {
        let replaced = self.folder.join(REPLACED);
        fs::create_dir_all(&replaced).writing(&replaced)?;
        let mut places = (1..).map(|number| replaced.join(format!("{bot}.{number}")));
        let place = places.find(|place| place.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(self.bot_folder(bot), &place).writing(&place)
    }

    /// Sets aside the bots whose students have all joined others, since they would still play.
    pub fn set_aside_unused(&self) -> Result<Vec<String>> {
        let bots = |roster: &Roster| -> BTreeSet<String> {
            roster.students.iter().map(|row| row.bot.clone()).collect()
        };
        let (roster, history) = &self.as_read;
        let of_the_listed = roster.students.iter().filter_map(|row| history.of(row));
        let mut before = bots(roster);
        before.extend(of_the_listed.map(|imported| imported.bot.clone()));
        let mut unused = Vec::from_iter(&before - &bots(&self.roster));
        unused.retain(|bot| is_bot_folder_name(bot) && self.bot_folder(bot).is_dir());
        unused.iter().try_for_each(|bot| self.set_aside(bot)).map(|()| unused)
    }

    /// Writes the roster and the history, if they changed.
    pub fn save(&self) -> Result<()> {
        if self.roster != self.as_read.0 {
            self.roster.write(&self.folder.join(ROSTER))?;
        }
        if self.history != self.as_read.1 {
            self.history.write(&self.folder)?;
        }
        Ok(())
    }
}

/// `None` if the folder cannot be read, which then counts as changed.
fn digest_on_disk(folder: &Path) -> Option<Digest> {
    let limits = UnpackLimits::for_download(DEFAULT_SUBMISSION_BYTES);
    let mut archive = Archive::folder(folder, Path::new(""), limits).ok()?;
    let mut contents = Vec::new();
    for at in 0..archive.entries.len() {
        let entry = archive.entries[at].clone();
        if entry.kind != Kind::Folder && junk_in(&entry.path.text).is_none() {
            contents.push((entry.path.text, Digest::of(&[&archive.read(at).ok()?])));
        }
    }
    Some(files::digest(contents.iter().map(|(path, content)| (path.as_str(), *content))))
}
