//! A run's copy of a bot as files to read. Nothing is built, so no language need be installed.

use std::path::Path;

use serde::Deserialize;

use super::content::{self, Content, File, Skip};
use super::job::Detection;
use super::origin::Origin;
use super::snapshot::{StoredBot, places};
use super::{detect, paths};
use crate::support::error::Result;

#[derive(Default)]
pub struct StoredFiles {
    pub files: Vec<File>,
    /// The name of the file that the bot starts from, if that is known.
    pub entry: Option<String>,
}

impl StoredFiles {
    /// `None` if the run has lost the copy. A house bot has no files.
    pub fn of(run_folder: &Path, bot: &StoredBot) -> Result<Option<StoredFiles>> {
        let Some(origin) = bot.source.and_then(|it| Origin::deserialize(it).ok()) else {
            return Ok(None);
        };
        let (_, folder) = places(run_folder, bot.hash);
        if !folder.exists() {
            return Ok((origin.hash(&Content::default()) == bot.hash).then(StoredFiles::default));
        }
        let tree = content::list(&folder, Skip::FileManager)?;
        let Detection { folder, recipe, .. } = Detection::of(&origin, &tree);
        let entry = recipe.ok().and_then(|recipe| {
            let script = || paths::inside(detect::script_of(recipe.run.as_ref()?)?);
            recipe.entry.clone().or_else(script)
        });
        let entry = entry.map(|it| paths::join(&folder, &it)).filter(|it| tree.get(it).is_some());
        Ok(Some(StoredFiles { files: tree.files, entry }))
    }
}
