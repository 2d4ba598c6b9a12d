//! `house:perfect`: exact where its time allows, and otherwise its best search.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use mancala_referee::rules::{Game, Move, Rules};

use crate::engine::endgame_cache;
use crate::engine::hint::HintSolver;
use crate::support::error::Result;
use crate::support::progress::OnProgress;

/// The table that is built for it: 18 stones on 6 pits, which takes about a second.
const TABLE_BYTES: u64 = 96 << 20;
const MOST_MEMORY: u64 = 384 << 20;
/// What the process needs before it searches.
const BASE_MEMORY: u64 = 6 << 20;
/// Its move time when it has no limit, since a large board would take for ever.
const PATIENCE: Duration = Duration::from_secs(30);
/// Left unused, for the reply and for a late start.
const RESERVE: Duration = Duration::from_millis(5);

/// The file of the table that was last prepared, if it has one.
static TABLE: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Gets the endgame table ready, outside the sandbox, before games under these rules. The bot
/// plays without one if it must.
pub fn prepare(rules: &Rules, on_progress: OnProgress<'_>) -> Result<()> {
    static PREPARED: Mutex<Option<Rules>> = Mutex::new(None);
    let mut prepared = PREPARED.lock().unwrap_or_else(PoisonError::into_inner);
    let total = 2 * u16::from(rules.pits()) * u16::from(rules.stones());
    let useful = TABLE_BYTES.min(endgame_cache::positions(rules, total) >> 10);
    if prepared.replace(*rules) != Some(*rules)
        && let Some(stones) = endgame_cache::stones_within(rules, useful, total)
        && endgame_cache::mapped(rules, stones).is_none()
    {
        let threads = crate::sandbox::physical_cores();
        endgame_cache::obtain(rules, stones, threads, &|| false, on_progress)?;
    }
    *TABLE.lock().unwrap_or_else(PoisonError::into_inner) =
        endgame_cache::path(rules).ok().filter(|file| file.exists());
    Ok(())
}

/// The prepared table, if it has been deleted since. The bot would play on, but more weakly.
pub fn lost_table() -> Option<PathBuf> {
    TABLE.lock().unwrap_or_else(PoisonError::into_inner).clone().filter(|file| !file.exists())
}

/// What the bot must be able to read.
pub fn readable() -> Vec<PathBuf> {
    let exists = |folder: &PathBuf| std::fs::create_dir_all(folder).is_ok();
    endgame_cache::folder().ok().filter(exists).into_iter().collect()
}

pub struct Perfect(HintSolver);

impl Perfect {
    /// The referee gives its memory limit in `KALAH_MEMORY`.
    pub fn new() -> Perfect {
        let limit = std::env::var("KALAH_MEMORY").ok().and_then(|bytes| bytes.parse::<u64>().ok());
        let spare = limit.map_or(u64::MAX, |limit| limit.saturating_sub(BASE_MEMORY) / 2);
        Perfect(HintSolver::new(spare.min(MOST_MEMORY)))
    }

    /// A move, and a note on it. `time` is the most that the reply may take.
    pub fn choose(&mut self, game: &Game, time: Option<Duration>) -> (Move, Option<String>) {
        if let [only] = game.legal_moves().collect::<Vec<_>>()[..] {
            return (only, Some("forced".into()));
        }
        let time = time.unwrap_or(PATIENCE);
        let hint = self.0.hint(game, (time * 3 / 4).saturating_sub(RESERVE).max(time / 5));
        let basis = if hint.exact { "exact" } else { "estimate" };
        (hint.best, Some(format!("{basis}: {:+}", hint.value)))
    }
}
