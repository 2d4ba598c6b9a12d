//! A board's static evaluation. It orders moves and ends shallow searches; no proof rests on it.

use super::board::{Board, Child};
use super::network::{Need, Network};
use super::row::{PACKED_STONES, Row};
use super::sowing::Landing;
use super::weights::{self, FEATURES, Weights};
use crate::rules::{Capture, Rules};

/// Evaluations are in this fraction of a stone.
pub(super) const STONE: i32 = 32;

/// A pit with some count of stones in it.
#[derive(Clone, Copy)]
struct PitEntry<R> {
    landing: R,
    /// What it adds to a value, in the mover's row and in the other.
    worth: [i32; 2],
    /// What it adds to a move's priority, in the same rows, without and with an extra turn.
    priority: [i32; 4],
}

pub(super) struct Evaluator<R> {
    pits: usize,
    weights: &'static Weights,
    entries: Box<[[PitEntry<R>; PACKED_STONES + 1]]>,
    pub network: Option<Network<R>>,
}

/// What matters of a pit that is `distance` steps from its store, in eighths.
fn features(pits: i32, distance: i32, stones: i32) -> [i32; FEATURES] {
    let [short, exact, long] =
        [stones < distance, stones == distance, stones > distance].map(|is| 8 * i32::from(is));
    let spill = (stones - distance).clamp(0, pits);
    let lapping = (stones - distance - pits).clamp(0, 2 * pits);
    [
        short,
        short * stones,
        exact,
        exact * stones,
        long,
        long * (distance - 1),
        8 * spill,
        8 * spill * spill / pits,
        8 * spill * (distance - 1) / pits,
        8 * lapping,
    ]
}

/// A stone in the own pit where the last of these stones falls, if that could capture.
pub(super) fn landing<R: Row>(rules: &Rules, pit: usize, stones: usize) -> R {
    let pits = usize::from(rules.pits());
    let captures = (1..=2 * pits).contains(&stones) && rules.capture != Capture::Never;
    match Landing::of(pits, pit, stones) {
        Landing::Own(last) if captures => R::EMPTY.with(last.into(), 1),
        _ => R::EMPTY,
    }
}

impl<R: Row> Evaluator<R> {
    pub fn new(rules: &Rules) -> Self {
        let (pits, weights) = (usize::from(rules.pits()), weights::of(rules));
        let empty = PitEntry { landing: R::EMPTY, worth: [0; 2], priority: [0; 4] };
        let mut entries = vec![[empty; PACKED_STONES + 1]; R::SLOTS].into_boxed_slice();
        for pit in 0..pits {
            for (stones, entry) in entries[pit].iter_mut().enumerate().skip(1) {
                let features = features(pits as i32, (pits - pit) as i32, stones as i32);
                let weigh = |by: [i32; FEATURES]| {
                    features.iter().zip(by).map(|(feature, weight)| feature * weight).sum::<i32>()
                        / 8
                };
                let [moving, waiting] = weights.order.pits.map(weigh);
                let ours = weights.own_pit;
                let theirs = weights.reply + weights.reply_stone * stones as i32;
                entry.worth = [weigh(weights.value.pits[0]), -weigh(weights.value.pits[1])];
                entry.priority = [theirs - moving, ours + waiting, ours + moving, theirs - waiting];
                entry.landing = landing(rules, pit, stones);
            }
        }
        Evaluator { pits, weights, entries, network: Network::new(rules) }
    }

    #[inline(always)]
    pub fn value(&self, board: &Board<R>) -> i32 {
        let (own, capture) = self.add_up(&board.own, &board.other, |entry| entry.worth[0]);
        let (other, threat) = self.add_up(&board.other, &board.own, |entry| entry.worth[1]);
        own + other + self.weights.value.tactics(capture, threat)
    }

    /// How early a proof should try a move. One that leaves a small tree beats one that is best.
    #[inline(always)]
    pub fn priority(&self, child: &Child<R>, pit: usize, need: Need) -> i32 {
        match &self.network {
            Some(network) => network.priority(child, pit, need),
            None => self.linear_priority(child, pit),
        }
    }

    #[inline(always)]
    fn linear_priority(&self, Child { board, gain, again }: &Child<R>, pit: usize) -> i32 {
        let role = 2 * usize::from(*again);
        let (own, capture) = self.add_up(&board.own, &board.other, |entry| entry.priority[role]);
        let (other, threat) =
            self.add_up(&board.other, &board.own, |entry| entry.priority[role + 1]);
        let tactics = self.weights.order.tactics(capture, threat);
        let turn = if *again { self.weights.extra_turn + tactics } else { -tactics };
        own + other + turn + gain * self.weights.gain + pit as i32 * self.weights.nearness
    }

    /// The sum over a row's pits, and the stones that it could capture.
    #[inline(always)]
    fn add_up(&self, row: &R, other: &R, worth: impl Fn(&PitEntry<R>) -> i32) -> (i32, i32) {
        let (mut sum, mut landings) = (0, R::EMPTY);
        for (pit, entries) in self.entries[..R::SLOTS].iter().enumerate() {
            let entry = &entries[row.get(pit).min(PACKED_STONES)];
            sum += worth(entry);
            landings = landings.plus(&entry.landing);
        }
        (sum, row.exposes(&landings, other, self.pits) as i32)
    }
}
