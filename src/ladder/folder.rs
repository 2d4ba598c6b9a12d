//! A ladder's folder, and the `run.json` that fixes its rules, limits, seed and openings.

use std::fs;
use std::path::{Path, PathBuf};

use super::database::{self, Database, Id};
use super::settings::Settings;
use crate::engine::bots::Libraries;
use crate::engine::planned_game::GameSettings;
use crate::sandbox::Isolation;
use crate::support::error::{Error, IoContext, Result};
use crate::support::{atomic, layout};
use crate::tournament::formats::Format;
use crate::tournament::manifest::Manifest;
use crate::tournament::plan::Plan;
use crate::tournament::seed::{self, SeedChoice};
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::run::{read_stored_plan, write_plan};

const UPLOADS: &str = "uploads";
/// Uploads on their way in, and uploads unpacked for their check.
const UNFINISHED: &str = ".unfinished";
/// So many that no bot gains by learning the ones that it has seen.
const OPENINGS: u32 = 500;

pub fn upload(folder: &Path, version: Id) -> PathBuf {
    folder.join(UPLOADS).join(format!("{version}.zip"))
}

pub fn unfinished(folder: &Path) -> PathBuf {
    folder.join(UNFINISHED)
}

/// The manifest that these settings ask for, if the folder is new or holds a ladder that has them.
/// Nothing is written.
pub fn manifest(settings: &Settings, isolation: &Isolation) -> Result<Manifest> {
    let folder = &settings.folder;
    let stored = folder.join(layout::MANIFEST).exists().then(|| read_stored_plan(folder));
    let stored = stored.transpose()?.map(|plan| plan.manifest().clone());
    let is_other = match &stored {
        Some(stored) => !stored.format.is_ladder(),
        None => [layout::GAMES, layout::IMPORT_HISTORY].iter().any(|it| folder.join(it).exists()),
    };
    if is_other || folder.is_file() {
        return Err(Error::input(format!(
            "{} holds something other than a ladder; give the ladder a new folder",
            folder.display()
        )));
    }
    let seed = match (settings.seed, stored.as_ref().map(|it| it.settings.seed)) {
        (None, Some(stored)) => stored,
        (Some(SeedChoice::Secret), Some(stored)) if seed::is_secret(stored) => stored,
        (choice, _) => choice.unwrap_or(SeedChoice::Secret).draw()?,
    };
    let (game, format) =
        (GameSettings { seed, ..settings.game }, Format::Ladder { pairings: vec![] });
    let mut wanted = Manifest::new(game, format, 2 * OPENINGS, &settings.openings, Vec::new())?;
    (wanted.games, wanted.isolation) = (2, Some(isolation.clone()));
    wanted.libraries = Libraries::read(&settings.sandbox.libraries)?.listed();
    let Some(mut stored) = stored else { return Ok(wanted) };

    // A further library changes no bot that plays already.
    if stored.libraries.iter().all(|library| wanted.libraries.contains(library)) {
        stored.libraries.clone_from(&wanted.libraries);
    }
    let mut differences = stored.changed_flags(&wanted);
    if differences.is_empty() && stored.openings != wanted.openings {
        differences.push("--openings has other positions".into());
    }
    if !differences.is_empty() {
        return Err(Error::input(format!(
            "{} holds a ladder with other settings:\n  {}\nRatings would not compare across a change. Give the earlier settings, or start a ladder in another folder.",
            folder.display(),
            differences.join("\n  ")
        )));
    }
    database::require(folder).map(|()| wanted)
}

/// Creates the folder or takes it again. Only its owner may enter a new one.
pub fn claim(folder: &Path, manifest: &Manifest) -> Result<(RunLock, Database)> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).writing(folder)?;
    let lock = lock(folder)?;
    let database = Database::open(folder)?;
    let plan = Plan::new(manifest.clone()).map_err(Error::input)?;
    if !read_stored_plan(folder).is_ok_and(|stored| stored.manifest() == plan.manifest()) {
        write_plan(folder, &plan)?;
    }
    clear_unfinished(folder)?;
    for path in [unfinished(folder), folder.join(UPLOADS)] {
        builder.create(&path).writing(&path)?;
    }
    Ok((lock, database))
}

pub fn lock(folder: &Path) -> Result<RunLock> {
    if RunLock::is_held(folder) {
        let folder = folder.display();
        return Err(Error::input(format!("the ladder in {folder} is running; stop it first")));
    }
    RunLock::acquire(folder)
}

/// Deletes what a killed ladder was writing. None of it had been acknowledged.
pub fn clear_unfinished(folder: &Path) -> Result<()> {
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let copies = entries(folder.join(layout::BOTS));
    let drafts = copies.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"."));
    let files = entries(folder.to_owned()).filter(|it| atomic::is_draft(&it.path()));
    drafts.chain(files).chain(entries(unfinished(folder))).try_for_each(|it| remove(&it.path()))
}

/// Deletes a file or a folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).writing(path),
        Ok(_) => fs::remove_file(path).writing(path),
        Err(_) => Ok(()),
    }
}
