//! The numbered games of a run, worked out from its manifest.

use std::collections::HashSet;

use mancala_referee::rules::{BySide, Game};

use super::formats::{Format, Pairing};
use super::manifest::{FORMAT_VERSION, MAX_ENTRANTS, MAX_GAMES, MAX_GAMES_PER_PAIRING, Manifest};
use crate::engine::planned_game::PlannedGame;
use crate::sandbox::Isolation;
use crate::support::text::counted;

/// Games are numbered pairing by pairing. Within one, each opening is played from both seats.
#[derive(Clone, Debug)]
pub struct Plan {
    manifest: Manifest,
    pairings: Vec<Pairing>,
}

/// A game's place in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub index: usize,
    /// Each player's place in the manifest's entrants.
    pub players: BySide<usize>,
    /// Counts a pairing's games two by two from 0: both games of a pair share their opening.
    pub pair: u32,
    /// The place of the opening in the manifest's openings.
    pub opening: usize,
}

impl Plan {
    /// Checks a manifest, which may come from a damaged file, and sets its `game_count` and its
    /// `format_version`.
    pub fn new(mut manifest: Manifest) -> Result<Plan, String> {
        check(&manifest)?;
        manifest.format_version = manifest.needed_version();
        let pairings = manifest.format.pairings(&manifest.entrants, manifest.games);
        check_rounds(&manifest, &pairings)?;
        manifest.game_count = pairings.len() as u64 * u64::from(manifest.games);
        if manifest.game_count > MAX_GAMES {
            return Err(format!(
                "the plan has {}, and a run holds at most {}; lower --games, or use --format swiss",
                counted(manifest.game_count, "game"),
                counted(MAX_GAMES, "game")
            ));
        }
        Ok(Plan { manifest, pairings })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// No game depends on it, so the plan stays as it is.
    pub fn set_isolation(&mut self, isolation: Option<Isolation>) {
        self.manifest.isolation = isolation;
    }

    pub fn game_count(&self) -> usize {
        self.manifest.game_count as usize
    }

    pub fn pairings(&self) -> &[Pairing] {
        &self.pairings
    }

    pub fn slot(&self, index: usize) -> Slot {
        let games = self.manifest.games as usize;
        let Pairing { bots: [first, second], first_pair, .. } = self.pairings[index / games];
        let game = index % games;
        let pair = first_pair + (game / 2) as u32;
        let players = if game.is_multiple_of(2) {
            BySide::new(first, second)
        } else {
            BySide::new(second, first)
        };
        Slot { index, players, pair, opening: pair as usize % self.manifest.openings.len() }
    }

    pub fn game(&self, index: usize) -> PlannedGame<'_> {
        let Manifest { settings, openings, entrants, .. } = &self.manifest;
        let slot = self.slot(index);
        let streams = slot.players.map(|entrant| entrants[entrant].seed_stream);
        PlannedGame {
            settings,
            start: openings[slot.opening],
            repeat: slot.pair / openings.len() as u32,
            names: slot.players.map(|entrant| entrants[entrant].name.as_str()),
            hashes: slot.players.map(|entrant| entrants[entrant].hash),
            seed_streams: streams.south.zip(streams.north).map(|(s, n)| BySide::new(s, n)),
        }
    }
}

fn check(manifest: &Manifest) -> Result<(), String> {
    let Manifest { entrants, openings, games, .. } = manifest;
    if !(1..=FORMAT_VERSION).contains(&manifest.format_version) {
        return Err(format!("format version {} needs a newer kalah", manifest.format_version));
    }
    if !(2..=MAX_ENTRANTS).contains(&entrants.len()) && !manifest.format.is_ladder()
        || manifest.format.is_match() && entrants.len() != 2
    {
        return Err(format!(
            "a run has from 2 to {MAX_ENTRANTS} bots, and a match 2, not {}",
            entrants.len()
        ));
    }
    if !(1..=MAX_GAMES_PER_PAIRING).contains(games) {
        return Err(format!("a pairing has from 1 to {MAX_GAMES_PER_PAIRING} games, not {games}"));
    }
    if !all_differ(entrants.iter().map(|entrant| &entrant.name)) {
        return Err("two bots have the same name".into());
    }
    if !manifest.has_seeds_from_names() && entrants.iter().any(|it| it.seed_stream.is_none()) {
        return Err("some bots have a seed_stream, and others have none".into());
    }
    if openings.is_empty() || !all_differ(openings) {
        return Err("there must be at least one opening, and none listed twice".into());
    }
    for &opening in openings {
        Game::from_position(manifest.settings.rules, opening)
            .map_err(|why| format!("opening {opening}: {why}"))?;
    }
    match &manifest.format {
        Format::Knockout { knockout } if !knockout.is_sound(entrants.len()) => {
            Err("the knockout's seeds or play-offs do not fit its bots".into())
        }
        _ => Ok(()),
    }
}

fn check_rounds(manifest: &Manifest, pairings: &[Pairing]) -> Result<(), String> {
    let stored = || pairings.iter().filter(|pairing| pairing.round.is_some());
    let byes = manifest.format.rounds().iter().filter_map(|round| round.bye);
    let key = |&Pairing { bots: [a, b], first_pair, .. }| (a.min(b), a.max(b), first_pair);
    if stored().flat_map(|it| it.bots).chain(byes).any(|bot| bot >= manifest.entrants.len())
        || stored().any(|it| it.bots[0] == it.bots[1])
        || !all_differ(stored().map(key))
    {
        return Err("a round names a bot that is not entered, or repeats a pairing".into());
    }
    Ok(())
}

fn all_differ<T: Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}
