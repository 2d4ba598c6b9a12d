//! A ladder plays for months, so its `run.json` has only the settings and the openings. Who played
//! whom is read from its log, in which each opening is played from both seats.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mancala_referee::record::{GameRecord, SeedStream};
use mancala_referee::rules::{Position, Side};

use super::{Format, Pairing};
use crate::support::error::Result;
use crate::tournament::manifest::{Entrant, Manifest, Role};
use crate::tournament::store::reader::{Bookmark, LogReader};

/// Gives a game's place in the endless list in which a run's openings repeat.
pub fn pair_numbers(manifest: &Manifest) -> impl Fn(&GameRecord) -> Option<u32> + use<> {
    let places: HashMap<Position, u32> = manifest.openings.iter().copied().zip(0..).collect();
    move |record| {
        record.repeat.checked_mul(places.len() as u32)?.checked_add(*places.get(&record.start)?)
    }
}

/// Adds the bots and the pairings of the folder's log. A damaged line is left for its reader to find.
pub fn with_logged_games(folder: &Path, mut manifest: Manifest) -> Result<Manifest> {
    let (pair_of, entrants) = (pair_numbers(&manifest), &mut manifest.entrants);
    let (mut places, mut seen, mut pairings) = (HashMap::new(), HashSet::new(), Vec::new());
    entrants.clear();
    let mut log = LogReader::of_run(folder, Bookmark::default())?;
    while let Some((_, record)) = log.next_sound_record()? {
        let bots = Side::BOTH.map(|side| {
            *places.entry(record.name(side).to_owned()).or_insert_with(|| {
                let is_staff = record.seed_streams.is_some_and(|it| it[side] == SeedStream::Staff);
                let role = if is_staff { Role::Opponent } else { Role::Player };
                let (name, hash) = (record.name(side), record.bot_hashes[side]);
                entrants.push(Entrant::new(name, hash, role, serde_json::Value::Null));
                entrants.len() - 1
            })
        });
        let first_pair = pair_of(&record).unwrap_or_default();
        if seen.insert((bots[0].min(bots[1]), bots[0].max(bots[1]), first_pair)) {
            pairings.push(Pairing { bots, first_pair, round: None });
        }
    }
    Ok(Manifest { format: Format::Ladder { pairings }, games: 2, ..manifest })
}
