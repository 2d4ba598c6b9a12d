//! One of the folders that `forget` is given, and what it says of who is who.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::course::grade::{EARLIER, GRADES, kept};
use crate::course::roster::{Roster, Student};
use crate::course::versioned;
use crate::engine::bots;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout::{IMPORT_HISTORY, MANIFEST, ROSTER};
use crate::tournament::manifest::{Entrant, Manifest};
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::run::read_plan;

/// Another kind of folder needs a variant here, its students in `Place::read`, and its sources in
/// `Place::submissions`. Its runs, sheets, JSON files and pages are then edited like any other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Class,
    /// A run, or a folder with only the scores of an exam or a check.
    Results,
}

pub struct Place {
    pub folder: PathBuf,
    pub kind: Kind,
    /// The folder itself if it is a run, and the runs inside it, such as shards and published copies.
    pub runs: Vec<(PathBuf, Manifest)>,
    /// The rows that say whose each bot is now.
    pub current: Vec<Student>,
    /// Those of earlier imports and gradings.
    pub past: Vec<Student>,
    /// In a class: the folder or file of each bot, by the bot's name.
    pub submissions: Vec<(String, PathBuf)>,
    /// The bots that only a log or a file of scores still names.
    other_bots: Vec<String>,
}

impl Place {
    /// Anything else is refused, since every file in the folder may be edited.
    pub fn kind_of(folder: &Path, typed: &str, classes: &[PathBuf]) -> Result<Kind> {
        let holds = |name: &str| folder.join(name).exists();
        let entries = entries(folder)?;
        let is_called = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem == typed);
        let is_played = |class: &PathBuf| same_file::is_same_file(class, folder).unwrap_or(false);
        if holds(MANIFEST) && !holds(IMPORT_HISTORY) && !classes.iter().any(is_played) {
            Ok(Kind::Results)
        } else if entries
            .iter()
            .any(|it| it.join(IMPORT_HISTORY).exists() || it.join(ROSTER).exists())
            && !holds(IMPORT_HISTORY)
        {
            Err(neither(folder))
        } else if [ROSTER, IMPORT_HISTORY].into_iter().any(holds)
            || classes.iter().any(is_played)
            || entries.iter().any(is_called)
        {
            Ok(Kind::Class)
        } else if entries.iter().any(|it| !scored_bots(it).is_empty()) {
            Ok(Kind::Results)
        } else {
            Err(neither(folder))
        }
    }

    pub fn read(folder: &Path, kind: Kind) -> Result<Place> {
        let (runs, current, past, submissions, other_bots) = Default::default();
        let mut place =
            Place { folder: folder.into(), kind, runs, current, past, submissions, other_bots };
        if kind == Kind::Class {
            place.submissions = submissions_in(folder);
            place.past = imported_students(folder)?;
        }
        let mut walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(std::io::Error::from).reading(folder)?;
            if entry.file_type().is_dir() && place.is_source(entry.path()) {
                walk.skip_current_dir();
            } else if entry.file_type().is_dir() && entry.path().join(MANIFEST).is_file() {
                place.read_run(entry.path())?;
            }
        }

        let own = [folder.join(ROSTER), folder.join(GRADES), kept::roster_path(folder)];
        let of_classes = classes_of(folder).into_iter().map(|class| class.join(ROSTER));
        for sheet in own.into_iter().chain(of_classes).filter(|sheet| sheet.exists()) {
            place.current.extend(Roster::read(&sheet)?.students);
        }
        let earlier = entries(&folder.join(EARLIER)).unwrap_or_default();
        let earlier = earlier.iter().filter_map(|sheet| Roster::read(sheet).ok());
        place.past.extend(earlier.flat_map(|roster| roster.students));
        for rows in [&mut place.current, &mut place.past] {
            rows.retain(|row| !(row.id.is_empty() && row.name.is_empty() && row.email.is_empty()));
        }
        if kind == Kind::Results && place.runs.is_empty() {
            place.other_bots = entries(folder)?.iter().flat_map(|it| scored_bots(it)).collect();
        }
        Ok(place)
    }

    /// A damaged log is refused here, since writing it anew would hide the damage.
    fn read_run(&mut self, folder: &Path) -> Result<()> {
        self.runs.push((folder.into(), read_plan(folder)?.manifest().clone()));
        let mut log = LogReader::of_run(folder, Bookmark::default())?;
        let mut names = std::collections::BTreeSet::new();
        while let Some((_, record)) = log.next_record()? {
            names.extend([record.south, record.north]);
        }
        self.other_bots.extend(names);
        Ok(())
    }

    /// Whether this is in a student's own files. Those are removed whole or left as they are, since
    /// any edit would make a bot another one.
    pub fn is_source(&self, path: &Path) -> bool {
        let in_class = || {
            let mut folders = self.submissions.iter().map(|(_, it)| it);
            path.starts_with(self.folder.join(crate::course::import::REPLACED))
                || folders.any(|it| path.starts_with(it))
        };
        let is_snapshot = |it: &Path| {
            let bots = it.parent().filter(|it| it.ends_with(crate::support::layout::BOTS));
            it.extension().is_none()
                && bots.and_then(Path::parent).is_some_and(|it| self.is_run(it))
        };
        self.kind == Kind::Class && in_class() || path.ancestors().any(is_snapshot)
    }

    pub fn is_run(&self, folder: &Path) -> bool {
        self.runs.iter().any(|(run, _)| run == folder)
    }

    pub fn all_rows(&self) -> impl Iterator<Item = &Student> {
        self.current.iter().chain(&self.past)
    }

    /// Whether this is an earlier row of a student whose name the teacher has since corrected.
    pub fn renamed(&self, row: &Student) -> bool {
        self.past.contains(row) && self.current.iter().any(|it| it.id == row.id)
    }

    pub fn entrants(&self) -> impl Iterator<Item = &Entrant> {
        self.runs.iter().flat_map(|(_, manifest)| &manifest.entrants)
    }

    pub fn bot_names(&self) -> impl Iterator<Item = &str> {
        let entered = self.entrants().map(|entrant| &entrant.name);
        let submitted = self.submissions.iter().map(|(name, _)| name);
        entered.chain(submitted).chain(&self.other_bots).map(String::as_str)
    }
}

/// The class folders that a run was played from, if this is a run and they are still there.
pub fn classes_of(folder: &Path) -> Vec<PathBuf> {
    let plan = read_plan(folder).ok();
    let classes = plan.iter().flat_map(|plan| &plan.manifest().bot_folders);
    classes.map(|class| folder.join(class)).filter(|class| class.is_dir()).collect()
}

/// What a folder holds, in order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().reading(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<std::io::Result<Vec<_>>>().reading(folder)?;
    paths.sort();
    Ok(paths)
}

fn neither(folder: &Path) -> Error {
    Error::input(format!(
        "{} is neither a class folder nor a run folder, so nothing was removed. Give the folders that `kalah import` and `kalah tournament` wrote.",
        folder.display()
    ))
}

/// Where there is no roster, a `bot.toml` may give a bot another name than its folder's.
fn submissions_in(class: &Path) -> Vec<(String, PathBuf)> {
    let mut paths = entries(class).unwrap_or_default();
    paths.retain(|path| bots::is_submission(path));
    let specs: Vec<_> = paths.iter().map(|path| bots::BotSpec::submission(path)).collect();
    let named = (!class.join(ROSTER).exists()).then(|| bots::identify(&specs).ok()).flatten();
    let name_of = |(at, path): (usize, PathBuf)| {
        let own = if path.is_dir() { path.file_name() } else { path.file_stem() };
        let own = own.unwrap_or_default().to_string_lossy().into_owned();
        (named.as_ref().map_or(own, |bots| bots[at].name.clone()), path)
    };
    paths.into_iter().enumerate().map(name_of).collect()
}

fn imported_students(class: &Path) -> Result<Vec<Student>> {
    let history =
        versioned::read::<Value>(&class.join(IMPORT_HISTORY), "Restore it, or delete it")?;
    let students = history.iter().filter_map(|it| it["students"].as_object()).flatten();
    let row = |(id, imported): (&String, &Value)| {
        let [bot, name] =
            ["bot", "name"].map(|key| imported[key].as_str().unwrap_or_default().into());
        Student { bot, name, id: id.clone(), ..Student::default() }
    };
    Ok(students.map(row).collect())
}

/// The bots of a file such as `exam.csv`, whose first column is `bot`.
fn scored_bots(path: &Path) -> Vec<String> {
    let is_sheet = path.extension().is_some_and(|it| it == "csv");
    let Some(mut sheet) = is_sheet.then(|| csv::Reader::from_path(path).ok()).flatten() else {
        return Vec::new();
    };
    let has_bots = sheet.headers().is_ok_and(|header| header.get(0) == Some("bot"));
    let rows = sheet.into_records().flatten().filter(|_| has_bots);
    rows.filter_map(|row| row.get(0).map(str::to_owned)).collect()
}
