//! The versions that have played, their ratings, and who plays next. It reads no file and no clock.

use std::collections::BTreeMap;

use super::database::Id;
use crate::tournament::scoring::{Meeting, likeliest_ratings};

/// The rating of the house bot that all others are measured from.
pub const ANCHOR_RATING: f64 = 1000.0;
/// A version asks for games until it has this many. It may play more as others' opponent.
pub const SETTLED_GAMES: u32 = 100;
/// So many of a version's first games come before any other's, and are against the staff's bots.
const FIRST_GAMES: u32 = 4;
/// The staff's bots ask for only enough games to be rated, since every new version plays them.
const STAFF_GAMES: u32 = 10;
/// A version rests once it has forfeited so many games, if that is half of its games or more.
const FORFEITS_TO_REST: u32 = 8;
/// What a game costs besides the bots' thinking.
const SECONDS_PER_GAME: f64 = 0.05;
/// Any bot that takes less for a game is as welcome an opponent as any other.
const QUICK_SECONDS: f64 = 1.0;
/// An opponent that has used this much time is half as welcome as a fresh one.
const SECONDS_TO_HALVE: f64 = 600.0;

/// A version that counts.
#[derive(Clone, Debug)]
pub struct Entry {
    pub version: Id,
    pub team: Id,
    pub alias: String,
    pub is_staff: bool,
}

/// One opening from both seats.
#[derive(Clone, Copy, Debug)]
pub struct PairResult {
    /// The lower id comes first.
    pub versions: [Id; 2],
    /// The first's, unless the pair says nothing of their strength.
    pub half_points: Option<u8>,
    pub forfeits: [u32; 2],
    pub seconds: [f64; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub games: u32,
    pub forfeits: u32,
    pub rating: Option<f64>,
    seconds: f64,
}

#[derive(Clone, Copy, Default)]
struct Met {
    pairs: u32,
    /// How many gave the first version 0 to 4 half points.
    results: [u32; 5],
}

#[derive(Default)]
pub struct Field {
    pub entries: Vec<Entry>,
    /// By a version's id.
    totals: Vec<Totals>,
    met: BTreeMap<[Id; 2], Met>,
}

/// A fit that is still to be computed, so that the field is not locked meanwhile.
pub struct Fit {
    versions: usize,
    meetings: Vec<Meeting>,
}

impl Totals {
    fn seconds_a_game(&self) -> f64 {
        (self.seconds / f64::from(self.games.max(1))).max(QUICK_SECONDS)
    }

    pub fn is_broken(&self) -> bool {
        self.forfeits >= FORFEITS_TO_REST && 2 * self.forfeits >= self.games
    }
}

impl Fit {
    /// By a version's id. Nobody is rated until the anchor is.
    pub fn ratings(&self, anchor: Id) -> Vec<Option<f64>> {
        let ratings = likeliest_ratings(self.versions, &self.meetings);
        let zero = ratings.get(anchor as usize).copied().flatten();
        ratings.into_iter().map(|rating| Some(rating? - zero? + ANCHOR_RATING)).collect()
    }
}

impl Field {
    pub fn add(&mut self, pair: PairResult) {
        let met = self.met.entry(pair.versions).or_default();
        met.pairs += 1;
        pair.half_points.into_iter().for_each(|it| met.results[usize::from(it.min(4))] += 1);
        for (place, version) in pair.versions.into_iter().enumerate() {
            self.charge(version, pair.seconds[place] + 2.0 * SECONDS_PER_GAME);
            let totals = &mut self.totals[version as usize];
            totals.games += 2;
            totals.forfeits += pair.forfeits[place];
        }
    }

    /// Counts time against a version's share of the machine.
    pub fn charge(&mut self, version: Id, seconds: f64) {
        self.totals.resize(self.totals.len().max(version as usize + 1), Totals::default());
        self.totals[version as usize].seconds += seconds;
    }

    pub fn totals(&self, version: Id) -> Totals {
        self.totals.get(version as usize).copied().unwrap_or_default()
    }

    pub fn pairs_between(&self, one: Id, other: Id) -> u32 {
        self.met.get(&[one.min(other), one.max(other)]).map_or(0, |met| met.pairs)
    }

    /// Over every version that ever played, since an old one's games still link the others.
    pub fn fit(&self) -> Fit {
        let meeting = |(versions, met): (&[Id; 2], &Met)| {
            Meeting::new(versions.map(|id| id as usize), met.results.map(f64::from))
        };
        Fit { versions: self.totals.len(), meetings: self.met.iter().filter_map(meeting).collect() }
    }

    pub fn set_ratings(&mut self, ratings: &[Option<f64>]) {
        self.totals.iter_mut().zip(ratings).for_each(|(totals, rating)| totals.rating = *rating);
    }

    /// The rated entries with their ranks, the best first. The staff's bots take no rank.
    pub fn leaderboard(&self) -> Vec<(Option<u32>, &Entry, i32)> {
        let rating = |entry: &Entry| Some(self.totals(entry.version).rating?.round() as i32);
        let mut rows: Vec<_> =
            self.entries.iter().filter_map(|entry| Some((None, entry, rating(entry)?))).collect();
        rows.sort_by_key(|&(_, entry, rating)| (-rating, &entry.alias));
        let mut above = None;
        for ((rank, _, rating), place) in rows.iter_mut().filter(|row| !row.1.is_staff).zip(1..) {
            above = above.filter(|(_, level)| level == rating).or(Some((place, *rating)));
            *rank = above.map(|(rank, _)| rank);
        }
        rows
    }

    pub fn wants_games(&self, entry: &Entry) -> bool {
        let totals = self.totals(entry.version);
        let enough = if entry.is_staff { STAFF_GAMES } else { SETTLED_GAMES };
        totals.games < enough && !totals.is_broken()
    }

    /// The two versions that play next, of those that `may_meet`, or none if the ratings are settled.
    ///
    /// After the new ones, the version that has used least time goes first. So a slow bot gets no
    /// more of the machine than a quick one, and only takes longer to settle.
    pub fn next_pair(&self, may_meet: impl Fn(Id, Id) -> bool) -> Option<[Id; 2]> {
        let mut waiting: Vec<&Entry> =
            self.entries.iter().filter(|it| self.wants_games(it)).collect();
        waiting.sort_by_key(|entry| {
            let totals = self.totals(entry.version);
            (totals.games >= FIRST_GAMES, entry.is_staff, (totals.seconds * 1e3) as u64)
        });
        waiting.into_iter().find_map(|entry| {
            let opponent = self.opponent_for(entry.version, &may_meet)?;
            Some([entry.version.min(opponent), entry.version.max(opponent)])
        })
    }

    /// A game tells most when either bot could win it. Of two such games, the quicker is better.
    fn opponent_for(&self, version: Id, may_meet: impl Fn(Id, Id) -> bool) -> Option<Id> {
        let own = self.totals(version);
        let worth = |opponent: Id| {
            let other = self.totals(opponent);
            let lead = own.rating.unwrap_or(ANCHOR_RATING) - other.rating.unwrap_or(ANCHOR_RATING);
            let chance = 1.0 / (1.0 + 10_f64.powf(-lead / 400.0));
            let known = f64::from(other.games + 1) / f64::from(other.games + 1 + FIRST_GAMES);
            chance * (1.0 - chance) * known
                / f64::from(1 + self.pairs_between(version, opponent))
                / (1.0 + other.seconds / SECONDS_TO_HALVE)
                / (own.seconds_a_game() + other.seconds_a_game()).sqrt()
        };
        let opponents = self.entries.iter().filter(|entry| {
            entry.version != version
                && (entry.is_staff || own.games >= FIRST_GAMES)
                && !self.totals(entry.version).is_broken()
                && may_meet(version, entry.version)
        });
        let best = opponents.map(|entry| (worth(entry.version), entry.version));
        best.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, opponent)| opponent)
    }
}

#[cfg(test)]
mod tests;
