//! The values of positions that reviews have solved, in the user's cache: one file for each variant.
//!
//! As with an endgame table, a file is replaced whole and checked whenever it is read.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use mancala_referee::record::Digest;
use mancala_referee::rules::{Game, Move, Rules, Side};

use super::endgame_cache;
use crate::support::error::Result;

pub const FILE_PREFIX: &str = "solved-";
/// A position is kept if it is harder than this, which on six pits means 25 stones in play or more.
/// An easier one is solved again in microseconds.
const LEAST_DIFFICULTY: f64 = 1.6e9;
/// The file then has 21 MB. Past this, the positions with the fewest stones in play make room.
const MOST_KEPT: usize = 1_000_000;
/// A key, the value, the stones in play and the best move. The file ends with a hash of them all.
const ENTRY_BYTES: usize = 21;

/// A game's value, and its best move if that has been sought.
#[derive(Clone, Copy)]
pub struct Solved {
    pub value: i32,
    pub best: Option<Move>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    /// The value without the stores, so that games that differ only in those share an entry.
    rest: i16,
    stones: u16,
    /// A pit, `u8::MAX` for the swap, or 0.
    best: u8,
}

#[derive(Default)]
struct Entries {
    by_key: HashMap<Digest, Entry>,
    changed: bool,
}

pub struct SolvedCache {
    rules: Rules,
    entries: Mutex<Entries>,
}

impl SolvedCache {
    pub fn open(rules: &Rules) -> SolvedCache {
        let entries = Entries { by_key: read(rules).unwrap_or_default(), changed: false };
        SolvedCache { rules: *rules, entries: Mutex::new(entries) }
    }

    pub fn get(&self, game: &Game) -> Option<Solved> {
        let key = key(game)?;
        let Entry { rest, best, .. } = *self.entries().by_key.get(&key)?;
        let best = (best > 0).then_some(if best == u8::MAX { Move::Swap } else { Move::Pit(best) });
        Some(Solved { value: lead(game) + i32::from(rest), best })
    }

    pub fn insert(&self, game: &Game, Solved { value, best }: Solved) {
        let Some(key) = key(game) else { return };
        let best = best.map_or(0, |best| if let Move::Pit(pit) = best { pit } else { u8::MAX });
        let (rest, stones) = ((value - lead(game)) as i16, game.position().stones_in_play());
        self.entries().insert(key, Entry { rest, stones, best });
    }

    /// Adds what is new to the file.
    pub fn save(&self) {
        let mut entries = self.entries();
        if !entries.changed {
            return;
        }
        // Another review may have saved its own meanwhile.
        read(&self.rules).into_iter().flatten().for_each(|(key, it)| entries.insert(key, it));
        let bytes = encode(&self.rules, &entries.by_key);
        endgame_cache::store("the solved positions", path(&self.rules), &bytes);
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn insert(&mut self, key: Digest, entry: Entry) {
        if self.by_key.get(&key).is_some_and(|known| known.best > 0 || *known == entry) {
            return;
        }
        while self.by_key.len() >= MOST_KEPT {
            let fewest = self.by_key.values().map(|entry| entry.stones).min();
            self.by_key.retain(|_, entry| Some(entry.stones) > fewest);
        }
        self.by_key.insert(key, entry);
        self.changed = true;
    }
}

/// All that a game's entry depends on besides the file's variant, if the game is worth keeping.
pub fn key(game: &Game) -> Option<Digest> {
    let (rules, position, mover) = (game.rules(), game.position(), game.position().mover());
    if game.is_over()
        || endgame_cache::difficulty(rules, position.stones_in_play()) < LEAST_DIFFICULTY
    {
        return None;
    }
    let mut facts = [position.row(mover), position.row(mover.other())].concat();
    if rules.end_at_majority || game.swap_pending() {
        facts.extend([position.store(mover), position.store(mover.other())]);
        facts.push(rules.end_at_majority.into());
    }
    let mut bytes: Vec<u8> = facts.into_iter().flat_map(u16::to_le_bytes).collect();
    if game.swap_pending() {
        bytes.extend([u8::from(game.can_swap()), u8::from(mover == Side::South)]);
        bytes.extend(rules.pie.to_string().bytes());
    }
    Some(Digest::of(&[&bytes]))
}

fn lead(game: &Game) -> i32 {
    let (position, mover) = (game.position(), game.position().mover());
    i32::from(position.store(mover)) - i32::from(position.store(mover.other()))
}

fn name(rules: &Rules) -> String {
    format!("{FILE_PREFIX}1-{}-{}-{}.bin", rules.pits(), rules.capture, rules.leftovers)
}

fn path(rules: &Rules) -> Result<PathBuf> {
    Ok(endgame_cache::folder()?.join(name(rules)))
}

/// It covers the name, so that a file that was renamed is not taken for another variant's.
fn check(rules: &Rules, entries: &[u8]) -> [u8; 16] {
    Digest::of(&[name(rules).as_bytes(), entries]).0
}

fn read(rules: &Rules) -> Option<HashMap<Digest, Entry>> {
    let path = path(rules).ok()?;
    let fits = path.metadata().ok()?.len() <= ((MOST_KEPT + 1) * ENTRY_BYTES) as u64;
    let bytes = if fits { std::fs::read(&path).ok()? } else { Vec::new() };
    let Some((entries, _)) = bytes.split_last_chunk().filter(|&(it, sum)| *sum == check(rules, it))
    else {
        log::warn!("{} is damaged, so its positions will be solved again", path.display());
        let _ = std::fs::remove_file(&path);
        return None;
    };
    let entry = |&[key @ .., a, b, c, d, best]: &[u8; ENTRY_BYTES]| {
        let (rest, stones) = (i16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        (Digest(key), Entry { rest, stones, best })
    };
    Some(entries.as_chunks().0.iter().map(entry).collect())
}

fn encode(rules: &Rules, entries: &HashMap<Digest, Entry>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity((entries.len() + 1) * ENTRY_BYTES);
    for (key, Entry { rest, stones, best }) in entries {
        bytes.extend(key.0.into_iter().chain(rest.to_le_bytes()).chain(stones.to_le_bytes()));
        bytes.push(*best);
    }
    bytes.extend(check(rules, &bytes));
    bytes
}
