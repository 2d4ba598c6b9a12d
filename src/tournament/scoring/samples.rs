//! What a pairing's games say about the two bots, once repeats are set aside.
//!
//! The two games on one opening are one sample. A pair that only repeats earlier games is none.

use std::collections::HashSet;

use mancala_referee::record::GameResult;
use mancala_referee::rules::Side;

use crate::tournament::plan::Slot;
use crate::tournament::store::run::Outcome;

/// The share of a pair's two points that each of its five results stands for.
pub const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// How many samples gave each score, from 0 to 1.
pub type Histogram<const N: usize = 5> = [(f64, f64); N];

pub fn histogram(pair_counts: [f64; 5]) -> Histogram {
    std::array::from_fn(|index| (PAIR_SCORES[index], pair_counts[index]))
}

/// The games of one pairing that have been seen, each with the seat of the bot that we follow.
#[derive(Clone, Debug, Default)]
pub struct SeenGames(HashSet<(Side, u64)>);

/// The two games on one opening.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// From 0 to 4.
    pub half_points: usize,
    /// Whether either game differs from all before it.
    pub is_new: bool,
}

impl SeenGames {
    fn add(&mut self, seat: Side, game: &Outcome) -> bool {
        self.0.insert((seat, game.fingerprint))
    }

    /// A pair with a game that both bots forfeited does not compare them, so it gives nothing.
    pub fn add_pair(&mut self, as_south: &Outcome, as_north: &Outcome) -> Option<Pair> {
        let is_new = self.add(Side::South, as_south) | self.add(Side::North, as_north);
        let half_points =
            as_south.result.half_points(Side::South) + as_north.result.half_points(Side::North);
        let both_count = as_south.result != GameResult::None && as_north.result != GameResult::None;
        both_count.then_some(Pair { half_points: half_points as usize, is_new })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Samples {
    /// The two entrants. Scores are the first one's.
    pub bots: [usize; 2],
    pub distinct_games: u32,
    /// Samples with 0, 0.5, 1, 1.5 and 2 points.
    pub pair_counts: [f64; 5],
}

/// Visits each pairing that has a game. `games` come in plan order, and `follow` picks the bot of
/// two whose scores are counted.
pub fn for_each_pairing<'a>(
    games: impl Iterator<Item = (Slot, &'a Outcome)>,
    follow: impl Fn(usize, usize) -> [usize; 2],
    mut visit: impl FnMut(Samples),
) {
    let bots_of = |slot: &Slot| follow(slot.players.south, slot.players.north);
    let mut games = games.peekable();
    let mut pairing = Vec::new();
    while let Some(bots) = games.peek().map(|(slot, _)| bots_of(slot)) {
        pairing.clear();
        pairing.extend(std::iter::from_fn(|| games.next_if(|(slot, _)| bots_of(slot) == bots)));
        visit(samples_of(bots, &pairing));
    }
}

fn samples_of(bots: [usize; 2], games: &[(Slot, &Outcome)]) -> Samples {
    let seat = |slot: &Slot| if slot.players.south == bots[0] { Side::South } else { Side::North };
    let mut seen = SeenGames(HashSet::with_capacity(games.len()));
    let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
    for on_one_opening in games.chunk_by(|a, b| a.0.pair == b.0.pair) {
        if let [(slot, first), (_, second)] = *on_one_opening {
            let pair = match seat(&slot) {
                Side::South => seen.add_pair(first, second),
                Side::North => seen.add_pair(second, first),
            };
            pairs.extend(pair.map(|pair| (slot.opening, pair)));
        } else {
            unpaired.extend(on_one_opening);
        }
    }
    for (slot, game) in unpaired {
        seen.add(seat(&slot), game);
    }
    Samples { bots, distinct_games: seen.0.len() as u32, pair_counts: weigh(pairs) }
}

/// An opening weighs as much as its new pairs, but its repeats keep their say in its score:
/// dropping them would count a rare line of play as much as the usual one.
fn weigh(mut pairs: Vec<(usize, Pair)>) -> [f64; 5] {
    pairs.sort_by_key(|&(opening, _)| opening);
    let mut weighted = [0.0; 5];
    for repeats in pairs.chunk_by(|a, b| a.0 == b.0) {
        let new = repeats.iter().filter(|(_, pair)| pair.is_new).count() as f64;
        let mut counts = [0.0; 5];
        repeats.iter().for_each(|(_, pair)| counts[pair.half_points] += 1.0);
        for (sum, count) in weighted.iter_mut().zip(counts) {
            *sum += count * new / repeats.len() as f64;
        }
    }
    weighted
}
