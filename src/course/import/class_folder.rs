//! The class folder: one folder per bot, the roster, and the history of imports.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;

use super::archive::{Archive, Kind};
use super::draft::Draft;
use super::files::{self, Unpacked};
use super::history::{History, Imported};
use super::layouts::{Layout, Submission};
use super::limits::{DEFAULT_SUBMISSION_BYTES, UnpackLimits};
use super::paths::{is_bot_folder_name, junk_in};
use super::summary::Change;
use crate::course::names::{id_key, listed};
use crate::course::roster::{Roster, Student};
use crate::course::sheet::format_number;
use crate::course::worksheet::is_anonymous;
use crate::support::error::{IoContext, Result};
use crate::support::layout::{LOCK, NOT_IMPORTED, ROSTER};
use crate::tournament::store::folder::RunLock;

/// Nothing on disk changes until [`ClassFolder::commit`].
pub struct ClassFolder {
    folder: PathBuf,
    pub roster: Roster,
    pub history: History,
    as_read: (Roster, History),
    rows_by_id: HashMap<String, usize>,
    /// How many rows were there before this import.
    old_rows: usize,
    /// The edited `days_late` cells for which this import has another number than the last.
    outdated: Vec<String>,
    draft: Draft,
    _lock: RunLock,
    _removal: Option<RemovalIfEmpty>,
}

/// A refused first import leaves no folder behind.
struct RemovalIfEmpty(PathBuf);

impl Drop for RemovalIfEmpty {
    fn drop(&mut self) {
        if !self.0.join(ROSTER).exists() {
            let _ = fs::remove_file(self.0.join(LOCK));
            let _ = fs::remove_dir(&self.0);
        }
    }
}

impl ClassFolder {
    pub fn open(folder: &Path) -> Result<ClassFolder> {
        let is_new = !folder.exists();
        fs::create_dir_all(folder).writing(folder)?;
        let lock = RunLock::acquire(folder)?;
        let draft = Draft::begin(folder)?;
        let path = folder.join(ROSTER);
        let roster = if path.exists() { Roster::read(&path)? } else { Roster::default() };
        let history = History::read(folder)?;
        let mut class = ClassFolder {
            folder: folder.to_owned(),
            rows_by_id: HashMap::new(),
            old_rows: 0,
            as_read: (roster.clone(), history.clone()),
            roster,
            history,
            outdated: Vec::new(),
            draft,
            _lock: lock,
            _removal: is_new.then(|| RemovalIfEmpty(folder.to_owned())),
        };
        class.index_rows();
        Ok(class)
    }

    fn index_rows(&mut self) {
        let ids = self.roster.students.iter().map(|row| row.id.clone());
        self.rows_by_id = ids.zip(0..).filter(|(id, _)| !id.is_empty()).collect();
        self.old_rows = self.roster.students.len();
    }

    pub fn bot_folder(&self, bot: &str) -> PathBuf {
        self.folder.join(bot)
    }

    /// Whether no import and no teacher has given this student anything to play.
    pub fn is_empty_handed(&self, student: &Student) -> bool {
        let row = student.ids().find_map(|id| self.rows_by_id.get(id));
        let imported = self.history.of(student);
        let bot = row.map(|&at| &self.roster.students[at].bot).or(imported.map(|it| &it.bot));
        imported.is_none_or(|it| it.downloaded.is_none())
            && bot.filter(|bot| !bot.is_empty()).is_none_or(|bot| {
                !self.bot_folder(bot).is_dir() || self.bot_folder(bot).join(NOT_IMPORTED).exists()
            })
    }

    /// An import with no class list took each team for a student. Its members now take its place.
    pub fn dissolve_teams(&mut self, submissions: &mut [Submission]) {
        let mut heirs = Vec::new();
        for submission in submissions.iter_mut().filter(|it| it.is_by_team && it.own_name.is_none())
        {
            let Some(team) = &submission.sender else { continue };
            if self.history.students.get(&team.id).is_some_and(|it| it.name == team.name)
                && let Some(&row) = self.rows_by_id.get(&team.id)
                && let Some(imported) = self.history.students.remove(&team.id)
            {
                let row = self.roster.students[row].clone();
                heirs.extend(
                    submission
                        .students
                        .iter()
                        .map(|it| (it.clone(), row.clone(), imported.clone())),
                );
            }
        }
        let teams: BTreeSet<&String> = heirs.iter().map(|(_, row, _)| &row.id).collect();
        self.roster.students.retain(|row| !teams.contains(&row.id));
        self.index_rows();
        heirs.retain(|(member, ..)| !self.rows_by_id.contains_key(&member.id));
        for (Student { name, id, email, .. }, row, imported) in heirs {
            self.history.students.insert(id.clone(), Imported { name: name.clone(), ..imported });
            self.roster.students.push(Student { name, id, email, ..row });
        }
        self.index_rows();
    }

    /// Puts a submission into its bot's folder if it is new, and its students into the roster.
    /// `days_late` is none if nothing at hand tells, and the same work then keeps what it had.
    pub fn store(
        &mut self,
        bot: &str,
        submission: &Submission,
        unpacked: &mut Unpacked,
        days_late: Option<f64>,
        by_mail: bool,
    ) -> Result<Change> {
        let (digest, folder) = (unpacked.digest(), self.bot_folder(bot));
        let known = submission.students.iter().filter_map(|student| self.history.of(student));
        // A group that gained a member is known by those who already had this bot.
        let before = known.min_by_key(|imported| imported.bot != bot).cloned();
        let of_same_work = before.as_ref().filter(|it| it.written == digest).map(|it| it.days_late);
        let days_late =
            days_late.or(of_same_work).unwrap_or(0.0).max(submission.marked_late.into());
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
            unpacked.write(&self.draft.bot_folder(bot)?)?;
        }

        let written = still_current.map_or(digest, |imported| imported.written);
        let earlier = before.unwrap_or_default();
        let is_older = earlier.is_later_than(submission) && change != Change::Added;
        let is_current = !by_mail && !is_older && !submission.is_absent();
        let may_have_gone_back = is_older
            && self.history.layout == Some(Layout::Gradescope)
            && ![Some(written), earlier.downloaded].contains(&Some(digest));
        if may_have_gone_back {
            unpacked.doubts.push(format!(
                "this export has an earlier submission than the one that was imported. If the export is new, the student has gone back to it: delete the folder {bot}, and import again"
            ));
        }
        let imported = Imported {
            bot: bot.to_owned(),
            name: String::new(),
            written,
            downloaded: if is_current { Some(digest) } else { earlier.downloaded },
            attempt: submission.attempt.filter(|_| !is_older).or(earlier.attempt),
            sender: submission.sender.clone().filter(|_| is_current).or(earlier.sender),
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
            let changed: Vec<usize> = (0..self.old_rows).filter(is_changed).collect();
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
        if student.other_ids.contains(&row.id) {
            row.id.clone_from(&student.id);
        }
        let is_unedited =
            row.name.is_empty() || before.as_ref().is_some_and(|it| it.name == row.name);
        if is_unedited && !student.other_ids.is_empty() && !is_anonymous(&student.name)
            || is_anonymous(&row.name)
        {
            row.name.clone_from(&student.name);
        }
        let is_edited = row
            .days_late
            .is_some_and(|days| days != before.as_ref().map_or(0.0, |it| it.days_late));
        if !is_edited
            || student.days_late.is_some()
                && before.as_ref().is_none_or(|it| it.days_late != imported.days_late)
        {
            row.days_late = Some(imported.days_late);
        } else if let Some(days) = row.days_late.filter(|&days| days != imported.days_late)
            && let Some(before) = before.filter(|it| it.days_late != imported.days_late)
        {
            let [days, then, now] = [days, before.days_late, imported.days_late].map(format_number);
            self.outdated.push(format!(
                "{} has {days} (the count was {then}, and is now {now})",
                row.label()
            ));
        }
        imported.name.clone_from(&student.name);
        for id in student.ids().filter(|id| !id.is_empty()) {
            self.history.students.insert(id.clone(), imported.clone());
        }
    }

    /// Sets aside the bots whose students have all joined others, since they would still play.
    pub fn retire_unused(&self) -> Result<Vec<String>> {
        let bots = |roster: &Roster| -> BTreeSet<String> {
            roster.students.iter().map(|row| row.bot.clone()).collect()
        };
        let (roster, history) = &self.as_read;
        let of_the_listed = roster.students.iter().filter_map(|row| history.of(row));
        let mut before = bots(roster);
        before.extend(of_the_listed.map(|imported| imported.bot.clone()));
        let mut unused = Vec::from_iter(&before - &bots(&self.roster));
        unused.retain(|bot| is_bot_folder_name(bot) && self.bot_folder(bot).is_dir());
        unused.iter().try_for_each(|bot| self.draft.retire(bot)).map(|()| unused)
    }

    /// Makes all changes at once.
    pub fn commit(&self) -> Result<()> {
        if self.roster != self.as_read.0 {
            self.roster.write(&self.draft.top()?.join(ROSTER))?;
        }
        if self.history != self.as_read.1 {
            self.history.write(&self.draft.top()?)?;
        }
        self.draft.commit()?;
        if !self.outdated.is_empty() {
            log::warn!(
                "these days_late cells of roster.csv stay as you edited them, and may be out of date: {}",
                listed(&self.outdated, usize::MAX)
            );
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
