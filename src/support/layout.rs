//! Where things are kept: in a run folder, in a class's folder, and in the user's cache.

use std::path::{Path, PathBuf};

use mancala_referee::record::GameRecord;
use mancala_referee::rules::Side;

use crate::support::error::{Error, Result};

pub const MANIFEST: &str = "run.json";
pub const GAMES: &str = "games.jsonl";
pub const BRACKET: &str = "bracket.html";
pub const BOTS: &str = "bots";
/// In `BOTS`: the jars and the list of packages that every bot was given.
pub const LIBRARIES: &str = "libraries";
pub const LOGS: &str = "logs";
/// In `LOGS`: one line for each try at a game that the host spoiled.
pub const STALLS: &str = "stalls.log";
pub const LOCK: &str = ".lock";
/// In a run or a class: what `forget` needs in order to be repeated.
pub const FORGET_NOTES: &str = ".kalah-forget.json";
/// It is there while `forget` has changed only some of the files, and holds the id that was given.
pub const FORGETTING: &str = ".kalah-forgetting";

pub const ROSTER: &str = "roster.csv";
pub const IMPORT_HISTORY: &str = ".kalah-import.json";
/// The files of an import that are still to be moved into the class folder.
pub const PENDING_IMPORT: &str = ".kalah-pending";
/// `import` leaves this in a folder with nothing to run. Its first line is the standings' reason.
pub const NOT_IMPORTED: &str = "not-imported.txt";

/// Refuses a class folder whose bots and roster may be of different imports.
pub fn check_import_finished(class: &Path) -> Result<()> {
    match class.join(PENDING_IMPORT).exists() {
        true => Err(Error::input(format!(
            "an import into {} was interrupted; repeat that `kalah import` command to finish it",
            class.display()
        ))),
        false => Ok(()),
    }
}

/// The file for what one player printed during a game. It exists only if it printed something.
pub fn bot_log(run_folder: &Path, record: &GameRecord, player: Side) -> PathBuf {
    let attempt = if record.attempt > 1 { format!("-{}", record.attempt) } else { String::new() };
    run_folder.join(LOGS).join(format!("{}{attempt}-{}.log", record.id, player.name()))
}

/// The folder for builds and endgame tables. All of it can be deleted.
pub fn cache_folder() -> Result<PathBuf> {
    let folder = match std::env::var_os("KALAH_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder).ok(),
        None => dirs::cache_dir().map(|caches| caches.join("kalah")),
    };
    folder.ok_or_else(|| {
        Error::host(
            "this account has no cache folder; set KALAH_CACHE to a folder that you can write",
        )
    })
}
