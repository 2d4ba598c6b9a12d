//! Changing a class folder wholly or not at all.
//!
//! All new files are first written to a draft. One rename then makes the draft a pending import,
//! whose files are moved into place. If that is cut short, the next import finishes it, and until
//! then no command reads the class.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::atomic::{self, sync_folder};
use crate::support::error::{IoContext, Result};
use crate::support::layout::{IMPORT_HISTORY, PENDING_IMPORT, ROSTER};

pub const REPLACED: &str = ".replaced";
pub const DRAFT: &str = ".kalah-draft";
/// In a draft: the new folder of each bot, and an empty one for each bot that is to go.
const NEW: &str = "new";
const RETIRED: &str = "retired";

/// Dropped without [`Draft::commit`], it leaves the class as it was.
pub struct Draft {
    class: PathBuf,
}

impl Draft {
    /// The caller holds the class folder's lock.
    pub fn begin(class: &Path) -> Result<Draft> {
        if class.join(PENDING_IMPORT).exists() {
            finish(class)?;
            log::info!("Finished the last import, which was interrupted.");
        }
        let draft = Draft { class: class.to_owned() };
        if draft.folder().exists() {
            fs::remove_dir_all(draft.folder()).writing(&draft.folder())?;
        }
        Ok(draft)
    }

    fn folder(&self) -> PathBuf {
        self.class.join(DRAFT)
    }

    fn make(&self, relative: &Path) -> Result<PathBuf> {
        let path = self.folder().join(relative);
        fs::create_dir_all(&path).writing(&path).map(|()| path)
    }

    /// Where a new roster and history go.
    pub fn top(&self) -> Result<PathBuf> {
        self.make(Path::new(""))
    }

    /// An empty folder, which will take the place of the bot's.
    pub fn bot_folder(&self, bot: &str) -> Result<PathBuf> {
        self.make(&Path::new(NEW).join(bot))
    }

    pub fn retire(&self, bot: &str) -> Result<()> {
        self.make(&Path::new(RETIRED).join(bot)).map(drop)
    }

    pub fn commit(&self) -> Result<()> {
        if !self.folder().exists() {
            return Ok(());
        }
        let pending = self.class.join(PENDING_IMPORT);
        atomic::rename(&self.folder(), &pending).writing(&pending)?;
        sync_folder(&self.class);
        // The roster is the file that a spreadsheet may hold open, and nothing has changed yet.
        move_file(&self.class, ROSTER)
            .inspect_err(|_| drop(atomic::rename(&pending, &self.folder())))?;
        finish(&self.class)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.folder());
    }
}

/// Each step can be repeated.
fn finish(class: &Path) -> Result<()> {
    let pending = class.join(PENDING_IMPORT);
    move_file(class, ROSTER)?;
    move_file(class, IMPORT_HISTORY)?;
    for kind in [NEW, RETIRED].into_iter().filter(|kind| pending.join(kind).exists()) {
        let folder = pending.join(kind);
        let entries: std::io::Result<Vec<_>> = folder.read_dir().reading(&folder)?.collect();
        for entry in entries.reading(&folder)? {
            let place = class.join(entry.file_name());
            if place.symlink_metadata().is_ok() {
                set_aside(class, &entry.file_name().to_string_lossy())?;
            }
            if kind == NEW {
                atomic::rename(&entry.path(), &place).writing(&place)?;
            }
        }
    }
    sync_folder(class);
    fs::remove_dir_all(&pending).writing(&pending)
}

fn move_file(class: &Path, name: &str) -> Result<()> {
    let (new, place) = (class.join(PENDING_IMPORT).join(name), class.join(name));
    if new.exists() { atomic::rename(&new, &place).writing(&place) } else { Ok(()) }
}

fn set_aside(class: &Path, bot: &str) -> Result<()> {
    let replaced = class.join(REPLACED);
    fs::create_dir_all(&replaced).writing(&replaced)?;
    let mut places = (1..).map(|number| replaced.join(format!("{bot}.{number}")));
    let place = places.find(|place| place.symlink_metadata().is_err()).unwrap_or_default();
    atomic::rename(&class.join(bot), &place).writing(&place)
}
