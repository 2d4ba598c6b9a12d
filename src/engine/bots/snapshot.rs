//! The run's own copy of each bot: `bots/HASH/` has its files, and `bots/HASH.json` its origin.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::building::build_with;
use super::cache::{Cache, objects};
use super::content::{self, Content, Skip};
use super::identify::Identified;
use super::job::{BuildError, Detection, Preparation};
use super::origin::Origin;
use super::protocol::Choice;
use super::{Bot, Failure, Protocol, libraries, paths};
use crate::sandbox::Launcher;
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::OnProgress;
use crate::support::{atomic, layout, parallel};

const FORMAT_VERSION: u32 = 1;

/// What a run has on record about one of its bots.
#[derive(Default)]
pub struct StoredBot<'a> {
    pub name: &'a str,
    pub hash: Digest,
    /// From [`Bot::source`]. Without it, the one beside the copy is used.
    pub source: Option<&'a serde_json::Value>,
    pub build_failure: Option<&'a str>,
    /// For a bot whose `bot.toml` names none. Without it, that is JSON.
    pub protocol: Option<Protocol>,
}

#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u32,
    /// The name under which it first played, for people who look through the folder.
    name: String,
    source: Origin,
    /// Version control and archives drop these, and a Makefile may need them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    empty_folders: Vec<String>,
    /// Each link with its target. The folder holds copies in their place, which any system can store.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    links: BTreeMap<String, String>,
}

pub(super) fn places(run_folder: &Path, hash: Digest) -> (PathBuf, PathBuf) {
    let files = run_folder.join(layout::BOTS).join(hash.to_string());
    (files.with_extension("json"), files)
}

/// Does nothing if the run has this bot already. Large files are linked where that is possible.
/// Its class's libraries are kept with it.
pub fn keep_copy(bot: &Bot, run_folder: &Path) -> Result<()> {
    bot.libraries.keep_copy(run_folder)?;
    // What the host lacks may be room for its files. They are then copied when it plays.
    copy_into(bot, run_folder).or_else(|error| if bot.host_lacks() { Ok(()) } else { Err(error) })
}

fn copy_into(bot: &Bot, run_folder: &Path) -> Result<()> {
    let (description, files) = places(run_folder, bot.hash);
    let parent = run_folder.join(layout::BOTS);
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
        match atomic::rename(draft.path(), &files) {
            Err(_) if files.exists() => {}
            renamed => renamed.writing(&files)?,
        }
    }
    if description.exists() {
        return Ok(());
    }
    let empty_folders = bot.content.tree.empty_folders.iter().filter_map(paths::inside).collect();
    let (name, source) = (bot.name.clone(), bot.origin.clone());
    let text = serde_json::to_vec_pretty(&Description {
        format_version: FORMAT_VERSION,
        name,
        source,
        empty_folders,
        links: bot.content.tree.links.clone(),
    });
    atomic::write(&description, &text.map_err(Error::host)?)
}

/// Builds bots from the run's copies, with the run's libraries. One that failed to build stays failed.
pub fn restore<'a>(
    run_folder: &Path,
    bots: impl IntoIterator<Item = impl Into<StoredBot<'a>>>,
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    let stored: Vec<StoredBot> = bots.into_iter().map(Into::into).collect();
    let bots = parallel::try_map(&stored, |bot| load(run_folder, bot))?;
    build_with(&libraries::stored(run_folder)?, bots, launcher, on_progress)
}

fn load(run_folder: &Path, bot: &StoredBot) -> Result<Identified> {
    let StoredBot { name, hash, source, build_failure, protocol: stored } = *bot;
    let source = source.and_then(|source| Origin::deserialize(source).ok());
    if let (Some(why), Some(origin)) = (build_failure, source.clone()) {
        return Ok(Identified {
            name: name.to_owned(),
            hash,
            protocol: Choice::named(None),
            is_submission: false,
            origin,
            content: Arc::default(),
            libraries: Arc::default(),
            preparation: Preparation::Failed(Failure::of_bot(why.to_owned())),
            place: None,
        });
    }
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
        .filter_map(paths::inside)
        .map(PathBuf::from)
        .collect();
    let links = described.as_ref().map(|it| it.links.clone()).unwrap_or_default();
    let mut origin = source.or(described.map(|it| it.source)).ok_or_else(|| lost("is missing"))?;
    let tree =
        if files.exists() { content::list(&files, Skip::FileManager)? } else { Default::default() };
    let content = Content::read(content::Tree { empty_folders, links, ..tree })?;
    if origin.hash(&content) != hash {
        return Err(lost(if files.exists() { "has been changed" } else { "is missing" }));
    }
    if let Origin::Command(line) = &mut origin {
        *line = line.relocated(&content);
    }
    let detection = Detection::of(&origin, &content.tree);
    let mut protocol = detection.protocol(&origin);
    protocol.settle(stored.unwrap_or_default());
    let preparation = match detection.preparation(&origin, &content) {
        Ok(preparation) => preparation,
        Err(BuildError::Bot(why)) => Preparation::Failed(Failure::of_bot(why)),
        Err(BuildError::Lack(why)) => {
            return Err(Error::input(format!("cannot run {name}. {why}")));
        }
        Err(BuildError::Run(error)) => return Err(error.after(format!("cannot run {name}. "))),
    };
    let (name, content) = (name.to_owned(), Arc::new(content));
    let place = Some(run_folder.join(layout::BOTS));
    let is_submission = false;
    Ok(Identified {
        name,
        hash,
        protocol,
        is_submission,
        origin,
        content,
        preparation,
        libraries: Arc::default(),
        place,
    })
}
