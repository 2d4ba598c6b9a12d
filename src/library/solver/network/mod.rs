//! The order in which a proof tries the moves on six pits: a neural network with one hidden layer.
//!
//! It scores a move by how small a proof it should lead to. That depends on the target as well as on
//! the board: a side with stones to spare should hurry to the endgame table, and one with none must
//! find its best move. The sums are of integers, so the order is the same on every machine. No value
//! rests on it.

#[cfg(test)]
mod examples;
#[cfg(test)]
mod training;

use wide::i16x16;

use super::board::{Board, Child};
use super::evaluation::landing;
use super::row::Row;
use crate::rules::{Capture, Leftovers, Rules};

/// For each input, its weight in each hidden unit, as little-endian `i16`. `training.rs` writes it.
static WEIGHTS: &[u8; 2 * INPUTS * UNITS * size_of::<i16>()] = include_bytes!("weights.bin");

const PITS: usize = 6;
/// The first half of the hidden units adds to a score, and the second half takes from it.
const UNITS: usize = 32;
/// A pit with this many stones or more counts as having one less than this.
const COUNTS: usize = 20;
/// A search that is further than this above the endgame table is ordered as if it were this far.
const MOST_ABOVE: i32 = 20;
/// Each value of each fact in `for_each_input` has an input. The pits' come first, and the other
/// facts' begin at these places.
const FIRSTS: [usize; 7] = [240, 305, 326, 342, 358, 374, INPUTS];
const INPUTS: usize = 386;

/// What the search wants of a move.
#[derive(Clone, Copy)]
pub(super) struct Need {
    /// The value that the move should reach.
    pub target: i32,
    /// The stones that must still be banked, before the move, to reach the endgame table.
    pub above_table: i32,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Units([i16x16; 2]);

pub(super) struct Network<R> {
    /// For a move that ends the turn, and for one that earns another.
    weights: Box<[[Units; INPUTS]; 2]>,
    landings: Box<[[R; COUNTS]; PITS]>,
    captures_always: bool,
}

impl<R: Row> Network<R> {
    /// There is one only for the rules that it was trained on.
    pub fn new(rules: &Rules) -> Option<Self> {
        if usize::from(rules.pits()) != PITS
            || rules.leftovers != Leftovers::Owner
            || rules.capture == Capture::Never
        {
            return None;
        }
        let weights: Vec<i16> =
            WEIGHTS.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes)).collect();
        let units = weights.as_chunks::<{ UNITS / 2 }>().0.as_chunks().0;
        let units: Vec<Units> = units.iter().map(|it| Units(it.map(i16x16::from))).collect();
        Some(Network {
            weights: Box::<[_]>::from(units.as_chunks().0).try_into().ok()?,
            landings: Box::new(std::array::from_fn(|pit| {
                std::array::from_fn(|stones| landing(rules, pit, stones))
            })),
            captures_always: rules.capture == Capture::Always,
        })
    }

    /// How early a proof should try a move.
    #[inline(always)]
    pub fn priority(&self, child: &Child<R>, pit: usize, need: Need) -> i32 {
        let zero = i16x16::splat(0);
        let (mut adding, mut taking) = (zero, zero);
        let weights = &self.weights[usize::from(child.again)];
        self.for_each_input(
            child,
            pit,
            need,
            #[inline(always)]
            |input| {
                let Units([one, other]) = &weights[input];
                (adding, taking) = (adding + *one, taking + *other);
            },
        );
        (adding.max(zero) - taking.max(zero)).reduce_add().into()
    }

    /// Visits the inputs that are on: one for each fact about the move.
    #[inline(always)]
    fn for_each_input(&self, child: &Child<R>, pit: usize, need: Need, mut on: impl FnMut(usize)) {
        let Child { board: Board { own, other, .. }, gain, .. } = child;
        let (mut own_landings, mut other_landings) = (R::EMPTY, R::EMPTY);
        for pit in 0..PITS {
            let (ours, theirs) = (own.get(pit).min(COUNTS - 1), other.get(pit).min(COUNTS - 1));
            on(pit * COUNTS + ours);
            on((PITS + pit) * COUNTS + theirs);
            own_landings = own_landings.plus(&self.landings[pit][ours]);
            other_landings = other_landings.plus(&self.landings[pit][theirs]);
        }
        let facts = [
            (need.target - gain + 32).max(0) as usize,
            (need.above_table.min(MOST_ABOVE) - gain).max(0) as usize,
            *gain as usize,
            own.exposes(&own_landings, other, PITS),
            other.exposes(&other_landings, own, PITS),
            pit + PITS * usize::from(self.captures_always),
        ];
        for fact in 0..facts.len() {
            on(FIRSTS[fact] + facts[fact].min(FIRSTS[fact + 1] - FIRSTS[fact] - 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::budget::{Meter, SharedMeter};
    use super::super::proof::{Prover, Tables};
    use super::super::row::Packed;
    use super::super::transpositions::Transpositions;
    use super::super::variant::Variant;
    use super::super::{Budget, Endgame};
    use super::*;
    use crate::rules::Game;

    #[test]
    fn it_proves_a_start_in_far_fewer_nodes_than_the_linear_order() {
        let rules = Rules::default().with_board(6, 3).unwrap();
        let endgame = Endgame::build(&rules, 14, &Budget::default()).unwrap();
        let [with, without] = [true, false].map(|has_network| {
            let mut variant = Variant::<Packed<PITS>>::new(&rules, None);
            variant.evaluator.network.take_if(|_| !has_network);
            let (table, shared) =
                (Transpositions::new(8 << 20), SharedMeter::new(Budget::default()));
            let tables = Tables {
                variant: &variant,
                endgame: endgame.cells(),
                endgame_stones: endgame.stones().into(),
                proven: table.buckets(),
                busy: None,
            };
            let mut prover = Prover::new(tables, Meter::new(&shared));
            let start = Board::of(Game::new(rules).position());
            assert_eq!([2, 4].map(|target| prover.test(&start, target).ok()), [Some(2); 2]);
            prover.meter.nodes
        });
        assert!(3 * with < 2 * without, "{with} nodes against {without}");
    }
}
