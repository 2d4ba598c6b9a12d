//! The run's own copy of each bot: `bots/HASH/` has its files, and `bots/HASH.json` its origin.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, objects};
use super::content::{self, Content, Skip};
use super::identify::Identified;
use super::origin::Origin;
use super::plan::{Plan, Reading};
use super::{Bot, build, parallel, problem};
use crate::sandbox::Launcher;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::OnProgress;
use crate::tournament::schedule::manifest::{BuildStatus, Entrant};

/// In a run's folder.
pub const FOLDER: &str = "bots";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u32,
    /// The name under which it first played, for people who look through the folder.
    name: String,
    source: Origin,
    /// Version control and archives drop these, and a Makefile may need them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    empty_folders: Vec<String>,
}

fn places(run_folder: &Path, hash: Digest) -> (PathBuf, PathBuf) {
    let files = run_folder.join(FOLDER).join(hash.to_string());
    (files.with_extension("json"), files)
}

/// Does nothing if the run has this bot already. Large files are linked where that is possible.
pub fn keep_copy(bot: &Bot, run_folder: &Path) -> Result<()> {
    let (description, files) = places(run_folder, bot.hash);
    let parent = run_folder.join(FOLDER);
    fs::create_dir_all(&parent).writing(&parent)?;
    if !files.exists() && !bot.content.tree.files.is_empty() {
        let cache = Cache::open()?;
        let draft =
            tempfile::Builder::new().prefix(".draft-").tempdir_in(&parent).writing(&parent)?;
        for (file, sha) in bot.content.files() {
            let (object, place) = (cache.store(file, sha)?, draft.path().join(&file.path));
            let copied = fs::create_dir_all(place.parent().unwrap_or(&parent)).and_then(|()| {
                match file.size >= objects::LARGE {
                    true => objects::link(&object, &place),
                    false => objects::copy(&object, &place, 0o644).map(drop),
                }
            });
            // A name that cannot be copied has failed the bot's build already.
            if bot.build_failure().is_none() {
                copied.writing(&place)?;
            }
        }
        match fs::rename(draft.path(), &files) {
            Err(_) if files.exists() => {}
            renamed => renamed.writing(&files)?,
        }
    }
    if description.exists() {
        return Ok(());
    }
    let empty_folders =
        bot.content.tree.empty_folders.iter().filter_map(super::paths::inside).collect();
    let (name, source) = (bot.name.clone(), bot.origin.clone());
    let text = serde_json::to_vec_pretty(&Description {
        format_version: FORMAT_VERSION,
        name,
        source,
        empty_folders,
    });
    atomic::write(&description, &text.map_err(Error::host)?)
}

/// The entrants, built from the run's copies. One that failed to build stays failed.
pub fn restore(
    run_folder: &Path,
    entrants: &[Entrant],
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    let bots = parallel::try_map(entrants, |entrant| {
        let source = serde_json::from_value(entrant.source.clone()).ok();
        match (entrant.build, source) {
            (BuildStatus::Failed, Some(origin)) => Ok(Identified {
                name: entrant.name.clone(),
                hash: entrant.hash,
                protocol: Default::default(),
                origin,
                content: Arc::default(),
                place: None,
                plan: Plan::Failed(entrant.build_detail.clone().unwrap_or_default()),
            }),
            (_, source) => recall(run_folder, &entrant.name, entrant.hash, source),
        }
    })?;
    build(bots, launcher, on_progress)
}

/// The bots of a logged game, by name and hash, even if the run has since replaced them.
pub fn restore_played(
    run_folder: &Path,
    played: &[(&str, Digest)],
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    let bots = parallel::try_map(played, |&(name, hash)| recall(run_folder, name, hash, None))?;
    build(bots, launcher, on_progress)
}

fn recall(
    run_folder: &Path,
    name: &str,
    hash: Digest,
    source: Option<Origin>,
) -> Result<Identified> {
    let (description, files) = places(run_folder, hash);
    let lost = |how: &str| {
        Error::input(format!(
            "the run's copy of {name}, {}, {how}; restore it from a backup",
            files.display()
        ))
    };
    let described =
        fs::read(&description).ok().and_then(|it| serde_json::from_slice::<Description>(&it).ok());
    if described.as_ref().is_some_and(|it| it.format_version > FORMAT_VERSION) {
        return Err(Error::input(format!(
            "{} was written by a later kalah",
            description.display()
        )));
    }
    let empty_folders = described
        .iter()
        .flat_map(|it| &it.empty_folders)
        .filter_map(super::paths::inside)
        .map(PathBuf::from)
        .collect();
    let mut origin = source.or(described.map(|it| it.source)).ok_or_else(|| lost("is missing"))?;
    let tree =
        if files.exists() { content::list(&files, Skip::Litter)? } else { Default::default() };
    let content = Content::read(content::Tree { empty_folders, ..tree })?;
    if origin.hash(&content) != hash {
        return Err(lost(if files.exists() { "has been changed" } else { "is missing" }));
    }
    if let Origin::Command(line) = &mut origin {
        *line = line.relocated(&content);
    }
    let reading = Reading::of(&origin, &content.tree);
    let protocol = reading.settings.protocol;
    let plan = problem::separate(reading.plan(&origin, &content)).map_err(|error| match error {
        Error::Input(why) => Error::input(format!("cannot run {name}. {why}")),
        other => other,
    })?;
    let (name, plan, content) =
        (name.to_owned(), plan.unwrap_or_else(Plan::Failed), Arc::new(content));
    Ok(Identified {
        name,
        hash,
        protocol,
        origin,
        content,
        plan,
        place: Some(run_folder.join(FOLDER)),
    })
}
