//! `kalah forget`: removing one student from class and run folders, and from the cache.
//!
//! Every step can be repeated, and the log is written last, because the old game ids follow from it.

mod changes;
mod editor;
mod games;
mod mentions;
mod notes;
mod person;
mod place;
mod search;
mod sheets;

use std::fs;
use std::path::{Path, PathBuf};

pub use changes::{Action, Change};
use editor::Editor;
pub use games::remove_words_of;
use notes::Notes;
use person::Person;
use place::{Kind, Place};
pub use search::Leftover;
use serde::Serialize;

use super::aliases::Aliases;
use super::audit::{self, AUDIT};
use crate::engine::bots::cache_usage;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout::{FORGET_NOTES, FORGETTING, LOCK};
use crate::support::{atomic, text};
use crate::tournament::results;
use crate::tournament::scoring::Standings;
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::run::Run;

/// Gives a page with each part as the function returns it: its `owner`, its `markup`, and the JSON
/// of each named part of its data.
pub type EditPage = fn(&str, &mut dyn FnMut(&str, &str) -> String) -> String;

#[derive(Clone, Copy)]
pub struct Pages {
    pub edit: EditPage,
    pub write_report: fn(&Run) -> Result<PathBuf>,
}

/// The folders, locked, and the student as each knows them.
pub struct Removal {
    typed: String,
    places: Vec<(Place, Person)>,
    pages: Pages,
    _locks: Vec<RunLock>,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub student: String,
    /// The names under which their bots' games stay.
    pub aliases: Vec<String>,
    /// Whether one of their bots is a group's, and so keeps its source.
    pub in_group: bool,
    pub changes: Vec<Change>,
}

impl Removal {
    /// Changes nothing. `None` if an earlier command has removed this student already.
    pub fn prepare(typed: &str, folders: &[PathBuf], pages: Pages) -> Result<Option<Removal>> {
        let typed = typed.trim();
        let classes: Vec<PathBuf> = folders.iter().flat_map(|it| place::classes_of(it)).collect();
        let (mut places, mut notes, mut locks) = (Vec::new(), Vec::new(), Vec::new());
        for folder in outermost(folders)? {
            let kind = match Place::kind_of(folder, typed, &classes) {
                Err(_) if folder.join(FORGET_NOTES).exists() => Kind::Class,
                kind => kind?,
            };
            locks.push(RunLock::acquire_for(folder, Some(typed))?);
            let place = Place::read(folder, kind)?;
            for (run, _) in
                place.runs.iter().filter(|(it, _)| it != folder && it.join(LOCK).exists())
            {
                locks.push(RunLock::acquire(run)?);
            }
            notes.push(Notes::read(folder)?);
            places.push(place);
        }
        let begun: Vec<_> = notes.iter().map(|it| it.begun(typed)).collect();
        let Some(people) = person::identify(typed, &places, &begun)? else {
            return match notes.iter().all(|it| it.has_finished(typed)) {
                true => Ok(None),
                false => Err(person::nobody_called(typed, &places)),
            };
        };
        let is_given = |class: &&PathBuf| {
            folders.iter().any(|it| same_file::is_same_file(it, class).unwrap_or(false))
        };
        let mut places: Vec<_> = places.into_iter().zip(people).collect();
        for ((place, person), earlier) in places.iter_mut().zip(&begun) {
            if earlier.is_none() {
                refuse_unfinished_rounds(place, person)?;
                add_published_names(place, person)?;
            }
        }
        for class in classes.iter().filter(|it| !is_given(it)) {
            let class = dunce::canonicalize(class).reading(class)?;
            log::warn!(
                "a run was played from {}, which is left as it is. To remove the student there too, add it to this command.",
                class.display()
            );
        }
        Ok(Some(Removal { typed: typed.into(), places, pages, _locks: locks }))
    }

    fn editors(&self) -> Result<Vec<Editor<'_>>> {
        self.places.iter().map(|(place, it)| Editor::new(it, place, self.pages.edit)).collect()
    }

    /// What `carry_out` will do.
    pub fn summary(&self) -> Result<Summary> {
        let mut summary = Summary::default();
        for editor in self.editors()? {
            let Editor { person, place, .. } = editor;
            summary.student = Some(person.label())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| self.typed.clone());
            summary.changes.extend(changes::changes(&editor)?);
            for (run, _) in place.runs.iter().filter(|_| editor.games.count() > 0) {
                let files = changes::FROM_THE_LOG.map(|name| run.join(name));
                let present = files.iter().filter(|file| file.exists());
                summary.changes.extend(present.map(|file| Change::new(file, Action::Edit)));
            }
            let entered = place.entrants().filter_map(|it| person.bots.get(&it.name));
            summary.aliases.extend(entered.map(|bot| bot.alias.clone()));
            let own: Vec<_> = place.current.iter().filter(|row| person.is(row)).collect();
            summary.in_group |=
                own.iter().any(|it| !it.bot.is_empty() && !editor.is_own_bot(&it.bot));
        }
        summary.aliases.sort();
        summary.aliases.dedup();
        Ok(summary)
    }

    /// Gives the places where the student can still be found. With none, the removal is complete.
    pub fn carry_out(&self) -> Result<Vec<Leftover>> {
        // A build cannot be traced to its author, least of all one of an earlier version.
        cache_usage::clear_builds()?;
        for (place, person) in &self.places {
            Notes::save(&place.folder, &self.typed, Some(person))?;
            atomic::write(&place.folder.join(FORGETTING), self.typed.as_bytes())?;
        }
        let editors = self.editors()?;
        for editor in &editors {
            changes::changes(editor)?.iter().try_for_each(|change| change.make(editor))?;
            for (run, manifest) in &editor.place.runs {
                games::rewrite_run(run, manifest, editor)?;
                self.write_results(run)?;
            }
        }
        let mut leftovers = Vec::new();
        for (place, person) in &self.places {
            let marker = place.folder.join(FORGETTING);
            fs::remove_file(&marker).writing(&marker)?;
            let place = Place::read(&place.folder, place.kind)?;
            let editor = Editor::new(person, &place, self.pages.edit)?;
            leftovers.extend(search::leftovers(&editor)?);
            // The edits see what a search of bytes cannot: short names, and a page's packed data.
            let undone = changes::changes(&editor)?.into_iter();
            leftovers.extend(
                undone.map(|it| Leftover { path: it.path, found: "could not be edited".into() }),
            );
        }
        if leftovers.is_empty() {
            for (place, _) in &self.places {
                Notes::save(&place.folder, &self.typed, None)?;
            }
        }
        Ok(leftovers)
    }

    /// Only files that the run has already are written.
    fn write_results(&self, folder: &Path) -> Result<()> {
        let run = Run::open(folder)?;
        let has = |name: &str| folder.join(name).exists();
        if ["standings.csv", "games.csv", "crosstable.csv"].into_iter().any(has) {
            results::write_files(&run, &Standings::of(&run))?;
        }
        if has("report.html") {
            (self.pages.write_report)(&run)?;
        }
        if has(AUDIT) {
            audit::write_audit(folder, None)?;
        }
        Ok(())
    }
}

/// Each folder once. One that lies in another is dealt with as a part of that.
fn outermost(folders: &[PathBuf]) -> Result<Vec<&Path>> {
    let real = folders.iter().map(|folder| dunce::canonicalize(folder).reading(folder));
    let real = real.collect::<Result<Vec<_>>>()?;
    let is_covered = |at: usize| {
        let covers = |other: usize| {
            real[at].starts_with(&real[other]) && (real[at] != real[other] || other < at)
        };
        (0..real.len()).any(covers)
    };
    Ok((0..real.len()).filter(|&at| !is_covered(at)).map(|at| &*folders[at]).collect())
}

fn refuse_unfinished_rounds(place: &Place, person: &Person) -> Result<()> {
    for (folder, manifest) in place.runs.iter().filter(|(_, it)| it.format.has_rounds()) {
        let mut own = manifest.entrants.iter().filter_map(|it| person.bots.get(&it.name));
        if own.any(|bot| !bot.is_shared) && !Run::open(folder)?.is_finished() {
            return Err(Error::input(format!(
                "{} is an unfinished {}, which cannot go on without this bot, so nothing was removed. Finish it first, or delete it.",
                text::shell_word(&folder.to_string_lossy()),
                manifest.format
            )));
        }
    }
    Ok(())
}

/// Whoever has the run's secret can work out a published alias from a name, so that changes too.
fn add_published_names(place: &Place, person: &mut Person) -> Result<()> {
    for (folder, manifest) in &place.runs {
        let Some(aliases) = Aliases::existing(&Run::open(folder)?)? else { continue };
        for (at, entrant) in manifest.entrants.iter().enumerate() {
            if let Some(own) = person.bots.get(&entrant.name).cloned() {
                person.bots.insert(aliases.name(at).into(), own);
            }
        }
    }
    Ok(())
}
