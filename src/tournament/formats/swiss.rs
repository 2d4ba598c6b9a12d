//! Pairings for Swiss rounds: bots with like results meet, and no two meet twice.

mod matching;

use std::cmp::Reverse;

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::{Format, Round};
use crate::support::error::{Error, Result};
use crate::tournament::manifest::{Entrant, Manifest};
use crate::tournament::scoring::Tally;
use crate::tournament::store::run::Run;

/// A Swiss run's rounds. Each is stored once it is paired, so the plan needs no results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swiss {
    pub rounds: u32,
    pub paired: Vec<Round>,
}

impl Swiss {
    pub(super) fn rounds_left(&self) -> u32 {
        self.rounds.saturating_sub(self.paired.len() as u32)
    }

    /// The run's manifest with one more round, paired from the results so far.
    pub(super) fn add_round(&self, run: &Run) -> Result<Manifest> {
        let (manifest, mut swiss) = (run.manifest(), self.clone());
        let scores = Tally::of(manifest, run.games()).swiss_scores();
        let played = self.paired.len();
        swiss.paired.push(next_round(manifest, self.rounds, &scores).ok_or_else(|| {
            Error::input(format!(
                "round {} cannot be paired unless two bots meet again. Finish with --rounds \
                 {played}, or give the larger number from the start, in a new folder.",
                played + 1
            ))
        })?);
        Ok(Manifest { format: Format::Swiss { swiss }, ..manifest.clone() })
    }

    /// Keeps the rounds that are paired, wherever their bots now stand in the list.
    pub(super) fn resume(&mut self, stored: &Manifest, now: &[Entrant]) -> Result<(), String> {
        let places = super::places_in(stored, now)
            .ok_or("the bots differ, and a Swiss tournament's pairings depend on who is in it")?;
        self.paired = stored.format.rounds().to_vec();
        self.paired.iter_mut().for_each(|round| round.renumber(&places));
        let (paired, rounds) = (self.paired.len(), self.rounds);
        if paired > rounds as usize {
            return Err(format!("{paired} rounds are paired, and --rounds is now {rounds}"));
        }
        Ok(())
    }
}

pub fn pairings(bots: usize, rounds: u32) -> u64 {
    u64::from(rounds) * (bots / 2) as u64
}

/// Three rounds for each doubling of the field: 19 for 100 bots.
pub fn default_rounds(bots: usize) -> u32 {
    (bots.max(2) as u64).pow(3).ilog2().min(free_rounds(bots))
}

/// After this many rounds every bot has met every other.
pub fn max_rounds(bots: usize) -> u32 {
    bots.next_multiple_of(2).saturating_sub(1) as u32
}

/// This many rounds can be paired however the earlier ones were: until then each bot has half of
/// the field still to meet, and by Dirac's theorem such a graph has a perfect matching.
fn free_rounds(bots: usize) -> u32 {
    bots.div_ceil(2) as u32
}

/// Pairs the round after those in the manifest, from each entrant's points and Buchholz. The order
/// of the entrants makes no difference. Nothing, if some two would have to meet again.
///
/// Among bots with equal points, the one with the hardest opponents so far meets the one with the
/// easiest, so that points come to match strength. Pairing neighbours ranks worse than chance does.
pub fn next_round<Points: Ord>(
    manifest: &Manifest,
    rounds: u32,
    scores: &[(Points, Points)],
) -> Option<Round> {
    let history = History::of(manifest);
    let lots = drawn_order(manifest);
    let mut table = lots.clone();
    table.sort_by_key(|&bot| Reverse(&scores[bot]));

    if rounds > free_rounds(table.len()) {
        // Free pairing could reach a dead end, so the rounds come from one round robin.
        let open: Vec<Round> = round_robin(&lots).filter(|round| history.allows(round)).collect();
        if open.len() + manifest.format.rounds().len() >= rounds as usize {
            return closest_to(&table, open);
        }
    }
    let pair_all_but = |bye: Option<usize>| {
        let playing: Vec<usize> = table.iter().copied().filter(|&bot| Some(bot) != bye).collect();
        let points: Vec<&Points> = playing.iter().map(|&bot| &scores[bot].0).collect();
        let places = matching::perfect(&points, |a, b| !history.met[playing[a]][playing[b]])?;
        let pairs = places.iter().map(|pair| pair.map(|place| playing[place])).collect();
        Some(Round { pairs, bye })
    };
    if table.len().is_multiple_of(2) {
        return pair_all_but(None);
    }
    let mut without_a_bye = table.iter().rev().filter(|&&bot| !history.had_bye[bot]);
    without_a_bye.find_map(|&bot| pair_all_but(Some(bot)))
}

struct History {
    met: Vec<Vec<bool>>,
    had_bye: Vec<bool>,
}

impl History {
    fn of(manifest: &Manifest) -> History {
        let bots = manifest.entrants.len();
        let mut history =
            History { met: vec![vec![false; bots]; bots], had_bye: vec![false; bots] };
        for round in manifest.format.rounds() {
            for &[a, b] in &round.pairs {
                (history.met[a][b], history.met[b][a]) = (true, true);
            }
            round.bye.iter().for_each(|&bot| history.had_bye[bot] = true);
        }
        history
    }

    fn allows(&self, round: &Round) -> bool {
        round.pairs.iter().all(|&[a, b]| !self.met[a][b])
            && round.bye.is_none_or(|bot| !self.had_bye[bot])
    }
}

/// The entrants in an order that the seed and their names fix. It settles equal scores.
fn drawn_order(manifest: &Manifest) -> Vec<usize> {
    let seed = manifest.settings.seed.to_le_bytes();
    let mut order: Vec<usize> = (0..manifest.entrants.len()).collect();
    order.sort_by_cached_key(|&bot| {
        Digest::of(&[b"swiss", &seed, manifest.entrants[bot].name.as_bytes()])
    });
    order
}

/// The rounds of a round robin, by the circle method.
fn round_robin(bots: &[usize]) -> impl Iterator<Item = Round> {
    let circle = max_rounds(bots.len()) as usize;
    (0..circle).map(move |turn| {
        let mut pairs: Vec<[usize; 2]> = (1..=circle / 2)
            .map(|step| [bots[(turn + step) % circle], bots[(turn + circle - step) % circle]])
            .collect();
        let hub = bots.get(circle);
        pairs.extend(hub.map(|&hub| [bots[turn], hub]));
        Round { pairs, bye: hub.is_none().then_some(bots[turn]) }
    })
}

/// The round whose opponents are nearest in the table. A bye is an opponent below the last bot.
fn closest_to(table: &[usize], rounds: Vec<Round>) -> Option<Round> {
    let mut places = vec![0; table.len()];
    table.iter().enumerate().for_each(|(place, &bot)| places[bot] = place);
    rounds.into_iter().min_by_key(|round| {
        let gaps = round.pairs.iter().map(|&[a, b]| places[a].abs_diff(places[b]));
        let bye_gap = round.bye.map(|bot| table.len() - places[bot]);
        gaps.chain(bye_gap).map(|gap| gap * gap).sum::<usize>()
    })
}
