//! What the network learns from: choices that real proofs met, with the cost of each move.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::super::board::Board;
use super::super::budget::{Meter, SharedMeter};
use super::super::numbering::positions_up_to;
use super::super::proof::{Prover, Tables};
use super::super::row::{Packed, Row};
use super::super::transpositions::Transpositions;
use super::super::variant::Variant;
use super::super::{Budget, Endgame};
use super::{INPUTS, Need, Network, PITS};
use crate::rules::{Game, Rules};

type Pits = Packed<PITS>;

/// The share of a proof's choices that become examples.
const SAMPLED: f32 = 0.12;
/// Choices that took fewer nodes than this are so many that fewer of them are taken.
const SMALL_CHOICE: f32 = 200.0;
const LARGEST_CHOICE: u64 = 100_000;
const PROOF_NODES: u64 = 300_000;

/// A board on which some move reaches the target, and the search must choose which to try.
pub struct Example {
    /// For each move: its inputs, and the logarithm of how much dearer it is to try it first than
    /// to try the cheapest.
    pub moves: Vec<(Vec<u16>, f32)>,
    /// The nodes that the cheapest proof takes.
    pub nodes: f32,
}

pub struct Teacher<'a> {
    rules: Rules,
    variant: Variant<Pits>,
    network: Network<Pits>,
    endgame: &'a Endgame,
    /// One of each size, since it is quicker to empty a table than to get a new one.
    proven: Vec<Transpositions>,
}

pub fn uniform(random: &mut ChaCha8Rng) -> f32 {
    (random.next_u32() >> 8) as f32 / (1 << 24) as f32
}

impl<'a> Teacher<'a> {
    pub fn new(rules: Rules, endgame: &'a Endgame) -> Self {
        let (variant, network) = (Variant::new(&rules, None), Network::new(&rules).unwrap());
        let proven = (0..25).map(|bits| Transpositions::new(1 << bits)).collect();
        Teacher { rules, variant, network, endgame, proven }
    }

    /// Solves a position from a random game, with a random part of the endgame table.
    pub fn examples(&self, seed: u64) -> Vec<Example> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let less = [0, 0, 0, 2, 2, 4, 6, 8][random.next_u32() as usize % 8];
        let tabled = self.endgame.stones() - less;
        let board = self.random_board(tabled + 15 + (random.next_u32() % 10) as u16, &mut random);
        let shared = SharedMeter::new(Budget::default().nodes(PROOF_NODES));
        let mut prover = self.prover(tabled, &shared);
        prover.choices = Some(Vec::new());
        let (mut lower, mut upper, mut guess) = (-board.stones, board.stones, 0);
        while lower < upper {
            let target = guess.clamp(lower + 1, upper);
            let Ok(bound) = prover.test(&board, target) else { break };
            *(if bound >= target { &mut lower } else { &mut upper }) = bound;
            guess = bound;
        }
        let mut choices = prover.choices.take().unwrap();
        choices.retain(|&(.., nodes)| {
            let share = SAMPLED * (nodes as f32 / SMALL_CHOICE).min(1.0);
            nodes < LARGEST_CHOICE && uniform(&mut random) < share
        });
        let example = |(board, target, nodes)| self.example(&board, target, nodes, tabled);
        choices.into_iter().filter_map(example).collect()
    }

    fn random_board(&self, stones: u16, random: &mut ChaCha8Rng) -> Board<Pits> {
        let each = if stones > 46 || random.next_u32().is_multiple_of(4) { 5 } else { 4 };
        loop {
            let mut game = Game::new(self.rules.with_board(PITS as u8, each).unwrap());
            while !game.is_over() && game.position().stones_in_play() > stones {
                let moves: Vec<_> = game.legal_moves().collect();
                game.play(moves[random.next_u32() as usize % moves.len()]).unwrap();
            }
            if !game.is_over() && game.position().stones_in_play() + 2 >= stones {
                return Board::of(game.position());
            }
        }
    }

    /// Tests each move from empty tables, and gives up on one that is far dearer than another.
    fn example(
        &self,
        board: &Board<Pits>,
        target: i32,
        nodes: u64,
        tabled: u16,
    ) -> Option<Example> {
        let need = Need { target, above_table: board.stones - i32::from(tabled) };
        let mut children: Vec<_> = (0..PITS)
            .filter(|&pit| board.own.get(pit) > 0)
            .map(|pit| (pit, self.variant.play(board, pit)))
            .collect();
        children.sort_by_key(|(pit, child)| -self.variant.evaluator.priority(child, *pit, need));
        let (mut cheapest, mut tests) = (None::<u64>, Vec::new());
        for (pit, child) in children {
            let most = 4 * cheapest.map_or(nodes, |cheapest| cheapest.min(nodes)) + 20;
            let shared = SharedMeter::new(Budget::default().nodes(most));
            let (mut prover, needed) = (self.prover(tabled, &shared), target - child.gain);
            let bound = prover.test(&child.board, if child.again { needed } else { 1 - needed });
            let reached = bound.ok().map(|bound| child.worth(bound) >= target);
            if reached == Some(true) {
                cheapest = cheapest.into_iter().chain([prover.meter.nodes]).min();
            }
            // A move that the tables settle is never ordered.
            if prover.meter.nodes > 0 {
                let (mut inputs, first) = (Vec::new(), usize::from(child.again) * INPUTS);
                self.network
                    .for_each_input(&child, pit, need, |it| inputs.push((first + it) as u16));
                tests.push((inputs, prover.meter.nodes as f32, reached));
            }
        }
        let cheapest = cheapest.filter(|&nodes| nodes > 0 && tests.len() > 1)? as f32;
        let moves = tests.into_iter().map(|(inputs, nodes, reached)| {
            // After a move that fails, another must be found and proven.
            let then = reached.map_or(1.0, |reached| if reached { 0.0 } else { 1.3 }) * cheapest;
            (inputs, ((nodes + then + 1.0) / (cheapest + 1.0)).ln().min(2.0))
        });
        Some(Example { moves: moves.collect(), nodes: cheapest })
    }

    fn prover<'b>(&'b self, tabled: u16, shared: &'b SharedMeter<'b>) -> Prover<'b, Pits> {
        let proven = &self.proven[(16 * shared.budget.nodes).ilog2() as usize];
        proven.clear();
        let tables = Tables {
            variant: &self.variant,
            endgame: &self.endgame.cells()[..positions_up_to(PITS, tabled.into()) as usize],
            endgame_stones: tabled.into(),
            proven: proven.buckets(),
            busy: None,
        };
        Prover::new(tables, Meter::new(shared))
    }
}
