//! What must change in one folder, file by file. The same list is shown, and then carried out.

use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
use mancala_referee::rules::Side;
use serde::Serialize;
use serde_json::Value;

use super::editor::{Edit, Editor};
use super::place::entries;
use crate::course::audit::{AUDIT, is_export};
use crate::course::import::{DRAFT, REPLACED};
use crate::engine::bots::paths;
use crate::support::atomic;
use crate::support::error::{IoContext, Result};
use crate::support::layout::{self, BOTS};
use crate::support::text::serialize_path;

/// A larger file is searched, but not edited.
const MAX_EDITED_BYTES: u64 = 1 << 30;
/// The files of a run that are written anew from its log and plan.
pub const FROM_THE_LOG: [&str; 8] = [
    layout::GAMES,
    layout::MANIFEST,
    "standings.csv",
    "games.csv",
    "crosstable.csv",
    "report.html",
    layout::BRACKET,
    AUDIT,
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    #[serde(serialize_with = "serialize_path")]
    pub path: PathBuf,
    pub action: Action,
    /// The file's new name.
    #[serde(skip)]
    to: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Delete,
    Edit,
    Rename,
}

/// Every change but those to the files in [`FROM_THE_LOG`].
pub fn changes(editor: &Editor) -> Result<Vec<Change>> {
    let mut found = Changes { editor, list: Vec::new() };
    found.folder(&editor.place.folder)?;
    Ok(found.list)
}

impl Change {
    pub fn new(path: &Path, action: Action) -> Change {
        Change { path: path.into(), action, to: None }
    }

    pub fn make(&self, editor: &Editor) -> Result<()> {
        let path = &self.path;
        match self.action {
            Action::Delete if path.is_dir() && !path.is_symlink() => {
                // An export is known by one of its files, which must not be the first to go.
                let mut inside = entries(path)?;
                inside.retain(|it| it.is_dir() && !it.is_symlink());
                inside.iter().try_for_each(|it| fs::remove_dir_all(it).writing(it))?;
                fs::remove_dir_all(path).writing(path)
            }
            Action::Delete => fs::remove_file(path).writing(path),
            Action::Rename => {
                let to = path.with_file_name(self.to.as_deref().unwrap_or_default());
                atomic::rename(path, &to).writing(&to)
            }
            Action::Edit => match edit_of(path, editor)? {
                Edit::Write(bytes) => atomic::write(path, &bytes),
                _ => Ok(()),
            },
        }
    }
}

struct Changes<'a> {
    editor: &'a Editor<'a>,
    list: Vec<Change>,
}

impl Changes<'_> {
    fn add(&mut self, path: &Path, action: Action) {
        self.list.push(Change::new(path, action));
    }

    fn rename(&mut self, path: &Path, to: String) {
        self.list.push(Change { to: Some(to), ..Change::new(path, Action::Rename) });
    }

    fn folder(&mut self, folder: &Path) -> Result<()> {
        let place = self.editor.place;
        let in_run = folder.parent().is_some_and(|it| place.is_run(it));
        for path in entries(folder)? {
            let name = name_of(&path);
            if name == layout::FORGET_NOTES || name == layout::FORGETTING {
                continue;
            } else if atomic::is_draft(&path) || name == DRAFT || is_export(&path) {
                self.add(&path, Action::Delete);
            } else if in_run && folder.ends_with(BOTS) {
                self.snapshot(&path, &name)?;
            } else if folder == place.folder && name == REPLACED {
                for old in entries(&path)? {
                    self.submission(&old, paths::stem(&name_of(&old)));
                }
            } else if let Some((bot, _)) = place.submissions.iter().find(|(_, it)| *it == path) {
                self.submission(&path, bot);
            } else if path.is_symlink() || place.is_run(folder) && FROM_THE_LOG.contains(&&*name) {
                continue;
            } else if path.is_dir() {
                self.folder(&path)?;
            } else if self.is_own_output(&name) {
                self.add(&path, Action::Delete);
            } else if path.is_file() {
                self.file(&path, &name)?;
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, name: &str) -> Result<()> {
        match edit_of(path, self.editor)? {
            Edit::Delete => {
                self.add(path, Action::Delete);
                return Ok(());
            }
            Edit::Write(_) => self.add(path, Action::Edit),
            Edit::Keep => {}
        }
        let new_name = self.editor.games.with_new_ids(name);
        if new_name != name {
            self.rename(path, new_name);
        }
        Ok(())
    }

    fn submission(&mut self, path: &Path, bot: &str) {
        match self.editor.person.bots.get(bot) {
            Some(own) if own.is_shared => {
                self.rename(path, name_of(path).replacen(bot, &own.alias, 1));
            }
            Some(_) => self.add(path, Action::Delete),
            None => {}
        }
    }

    /// `bots/HASH/` has a bot's files, and `bots/HASH.json` the name under which it first played.
    fn snapshot(&mut self, path: &Path, name: &str) -> Result<()> {
        let Ok(hash) = paths::stem(name).parse::<Digest>() else {
            self.list.extend(name.starts_with('.').then(|| Change::new(path, Action::Delete)));
            return Ok(());
        };
        let description = fs::read(path.with_extension("json")).unwrap_or_default();
        let description: Value = serde_json::from_slice(&description).unwrap_or_default();
        let first_name = description["name"].as_str().unwrap_or_default();
        let games = &self.editor.games;
        let is_own = games.own_hashes.contains(&hash) || self.editor.is_own_bot(first_name);
        if is_own && !games.other_hashes.contains(&hash) {
            self.add(path, Action::Delete);
        } else if path.is_file() && self.editor.person.bots.contains_key(first_name) {
            self.add(path, Action::Edit);
        }
        Ok(())
    }

    /// A game's log is `ID-south.log` or `ID-2-south.log`.
    fn is_own_output(&self, name: &str) -> bool {
        let stem = paths::stem(name);
        let game = stem.split('-').next().and_then(|id| id.parse().ok());
        let seats = game.and_then(|id| self.editor.games.seats.get(&id));
        seats.is_some_and(|own| {
            Side::BOTH.into_iter().any(|it| own[it] && stem.ends_with(it.name()))
        })
    }
}

fn edit_of(path: &Path, editor: &Editor) -> Result<Edit> {
    if path.metadata().reading(path)?.len() > MAX_EDITED_BYTES {
        return Ok(Edit::Keep);
    }
    Ok(editor.file(&name_of(path), &fs::read(path).reading(path)?))
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
