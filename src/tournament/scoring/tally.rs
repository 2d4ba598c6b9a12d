//! Counting a run's results, and ordering the bots by them. Bots go by their place among the
//! entrants.

use std::cmp::Reverse;

use mancala_referee::record::GameResult;
use mancala_referee::rules::Side;

use super::Points;
use crate::tournament::manifest::Manifest;
use crate::tournament::plan::Slot;
use crate::tournament::store::run::Outcome;

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub forfeits: u32,
    pub substituted_moves: u64,
    pub byes: u32,
    pub points: Points,
}

#[derive(Clone, Debug)]
pub struct Tally {
    pub totals: Vec<Totals>,
    /// Each bot's half points against each other, or nothing if they have not met.
    half_points: Vec<Vec<Option<u32>>>,
}

impl Tally {
    pub fn of<'a>(manifest: &Manifest, games: impl Iterator<Item = (Slot, &'a Outcome)>) -> Tally {
        let bots = manifest.entrants.len();
        let mut tally = Tally {
            totals: vec![Totals::default(); bots],
            half_points: vec![vec![None; bots]; bots],
        };
        for (slot, outcome) in games {
            for side in Side::BOTH {
                tally.add(slot.players[side], slot.players[side.other()], side, outcome);
            }
        }
        for bot in manifest.format.rounds().iter().filter_map(|round| round.bye) {
            tally.totals[bot].byes += 1;
            tally.totals[bot].points += Points::from_halves(2 * u64::from(manifest.games));
        }
        tally
    }

    fn add(&mut self, bot: usize, opponent: usize, side: Side, outcome: &Outcome) {
        let totals = &mut self.totals[bot];
        match outcome.result {
            GameResult::Draw => totals.draws += 1,
            result if result.winner() == Some(side) => totals.wins += 1,
            _ => totals.losses += 1,
        }
        totals.forfeits += u32::from(outcome.forfeited[side]);
        totals.substituted_moves += u64::from(outcome.substituted[side]);
        let halves = outcome.result.half_points(side);
        totals.points += Points::from_halves(halves.into());
        *self.half_points[bot][opponent].get_or_insert(0) += halves;
    }

    /// The points that a bot took from an opponent, if they have met.
    pub fn against(&self, bot: usize, opponent: usize) -> Option<Points> {
        self.half_points[bot][opponent].map(|halves| Points::from_halves(halves.into()))
    }

    /// The points that a bot took from these opponents.
    pub fn among(&self, bot: usize, opponents: &[usize]) -> Points {
        opponents.iter().filter_map(|&opponent| self.against(bot, opponent)).sum()
    }

    /// The points taken from each opponent, times that opponent's total.
    pub fn sonneborn_berger(&self, bot: usize) -> Points {
        self.meetings(bot).map(|(taken, total)| taken.times(total)).sum()
    }

    /// The totals of the opponents that a bot has met.
    pub fn buchholz(&self, bot: usize) -> Points {
        self.meetings(bot).map(|(_, total)| total).sum()
    }

    /// What orders each bot for the pairing of a Swiss round.
    pub fn swiss_scores(&self) -> Vec<(Points, Points)> {
        (0..self.totals.len()).map(|bot| (self.totals[bot].points, self.buchholz(bot))).collect()
    }

    fn meetings(&self, bot: usize) -> impl Iterator<Item = (Points, Points)> {
        let opponents = self.totals.iter().enumerate();
        opponents
            .filter_map(move |(other, totals)| Some((self.against(bot, other)?, totals.points)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Placing {
    pub bot: usize,
    pub rank: u32,
    /// Its points against the bots that were level with it before this tie-break.
    pub head_to_head: Points,
}

/// Orders by points; in a Swiss then by Buchholz; then by points among the tied bots, again and
/// again; then by Sonneborn-Berger and by wins. Bots that share a rank keep their given order.
pub fn placings(tally: &Tally, bots: &[usize], swiss: bool) -> Vec<Placing> {
    let mut placings = Vec::with_capacity(bots.len());
    let first_key = |bot: usize| (tally.totals[bot].points, swiss.then(|| tally.buchholz(bot)));
    let last_key = |bot: usize| (tally.sonneborn_berger(bot), tally.totals[bot].wins);
    for level in split(bots, first_key) {
        for tied in split_head_to_head(tally, &level).iter().flat_map(|tied| split(tied, last_key))
        {
            let rank = placings.len() as u32 + 1;
            placings.extend(tied.iter().map(|&bot| Placing {
                bot,
                rank,
                head_to_head: tally.among(bot, &level),
            }));
        }
    }
    placings
}

/// Orders by one key alone, the highest first. Bots that share a rank keep their given order.
pub fn placings_by(bots: &[usize], key: impl Fn(usize) -> usize) -> Vec<Placing> {
    let mut placings = Vec::with_capacity(bots.len());
    for tied in split(bots, key) {
        let (rank, head_to_head) = (placings.len() as u32 + 1, Points::default());
        placings.extend(tied.into_iter().map(|bot| Placing { bot, rank, head_to_head }));
    }
    placings
}

fn split_head_to_head(tally: &Tally, tied: &[usize]) -> Vec<Vec<usize>> {
    match split(tied, |bot| tally.among(bot, tied)) {
        groups if groups.len() == 1 => groups,
        groups => groups.iter().flat_map(|group| split_head_to_head(tally, group)).collect(),
    }
}

/// Groups of bots with an equal key, the highest key first.
fn split<K: Ord>(bots: &[usize], key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut keyed: Vec<_> = bots.iter().map(|&bot| (Reverse(key(bot)), bot)).collect();
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    let groups = keyed.chunk_by(|a, b| a.0 == b.0);
    groups.map(|group| group.iter().map(|&(_, bot)| bot).collect()).collect()
}

/// What puts one bot above another with the same points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TieBreak {
    Buchholz,
    HeadToHead,
    SonnebornBerger,
    Wins,
}

/// For each bot, what puts it above the next lower rank in `order`, which [`placings`] gave.
pub fn tie_breaks(tally: &Tally, order: &[usize], swiss: bool) -> Vec<Option<TieBreak>> {
    let mut found = vec![None; tally.totals.len()];
    let first_key = |bot: usize| (tally.totals[bot].points, swiss.then(|| tally.buchholz(bot)));
    let mut group = vec![0; tally.totals.len()];
    let levels = split(order, first_key);
    for (number, tied) in levels.iter().flat_map(|it| split_head_to_head(tally, it)).enumerate() {
        tied.into_iter().for_each(|bot| group[bot] = number);
    }
    for pair in order.windows(2).rev() {
        let (upper, lower) = (pair[0], pair[1]);
        let differences = [
            (first_key(upper) != first_key(lower), TieBreak::Buchholz),
            (group[upper] != group[lower], TieBreak::HeadToHead),
            (
                tally.sonneborn_berger(upper) != tally.sonneborn_berger(lower),
                TieBreak::SonnebornBerger,
            ),
            (tally.totals[upper].wins != tally.totals[lower].wins, TieBreak::Wins),
        ];
        if tally.totals[upper].points == tally.totals[lower].points {
            found[upper] = differences.into_iter().find(|it| it.0).map(|it| it.1).or(found[lower]);
        }
    }
    found
}
