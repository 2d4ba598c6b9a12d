//! Training the network. This replaces `weights.bin`, in about ten minutes on two cores:
//!
//! ```sh
//! cargo test --release --lib -- --ignored train_the_move_order
//! ```
//!
//! The examples come from proofs in the present order, so each run starts from the last one's
//! result. New weights change how far a search gets on its nodes: raise the review's search version.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::super::budget::on_threads;
use super::super::{Budget, Endgame};
use super::examples::{Example, Teacher, uniform};
use super::{INPUTS, UNITS};
use crate::rules::{Capture, Rules};

/// The positions to solve under each rule for captures.
const PROOFS: [(Capture, usize); 2] = [(Capture::NeedsOpposite, 4_000), (Capture::Always, 1_200)];
const TABLE_STONES: u16 = 24;
const EPOCHS: usize = 15;
const BATCH: usize = 512;
const LEARNING_RATE: f32 = 0.004;
const WEIGHT_DECAY: f32 = 0.03;
/// A stored weight is in this fraction of a trained one.
const SCALE: f32 = 128.0;

type Weights = Vec<[f32; UNITS]>;

#[test]
#[ignore = "replaces weights.bin, and takes minutes"]
fn train_the_move_order() {
    let mut examples: Vec<Example> = PROOFS.into_iter().flat_map(examples).collect();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut weights: Weights = (0..2 * INPUTS)
        .map(|_| std::array::from_fn(|_| (uniform(&mut random) - 0.5) / 10.0))
        .collect();
    let unseen = examples.split_off(examples.len() / 50 * 49);
    let before = mean_regret(&weights, &unseen);
    fit(&mut weights, &mut examples, &mut random);
    let after = mean_regret(&weights, &unseen);
    assert!(
        after < before / 2.0,
        "the regret on unseen examples only fell from {before} to {after}"
    );

    let bytes = weights.iter().flatten().flat_map(|it| ((it * SCALE).round() as i16).to_le_bytes());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/library/solver/network/weights.bin");
    std::fs::write(path, bytes.collect::<Vec<_>>()).unwrap();
}

fn examples((capture, proofs): (Capture, usize)) -> Vec<Example> {
    let mut rules = Rules::default();
    rules.capture = capture;
    let threads = std::thread::available_parallelism().unwrap().get();
    let endgame =
        Endgame::build(&rules, TABLE_STONES, &Budget::default().threads(threads)).unwrap();
    let (next, found) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    on_threads(threads, || {
        let teacher = Teacher::new(rules, &endgame);
        while let Some(seed) = Some(next.fetch_add(1, Relaxed)).filter(|&seed| seed < proofs) {
            let examples = teacher.examples(seed as u64);
            found.lock().unwrap().push((seed, examples));
        }
    });
    let mut found = found.into_inner().unwrap();
    found.sort_by_key(|&(seed, _)| seed);
    found.into_iter().flat_map(|(_, examples)| examples).collect()
}

/// Adam, with a rate that falls to nothing.
fn fit(weights: &mut Weights, examples: &mut [Example], random: &mut ChaCha8Rng) {
    let zeros = || vec![[0.0_f32; UNITS]; 2 * INPUTS];
    let (mut means, mut squares) = (zeros(), zeros());
    let (steps, mut step) = (EPOCHS * examples.len().div_ceil(BATCH), 0);
    for _ in 0..EPOCHS {
        for last in 1..examples.len() {
            examples.swap(last, random.next_u32() as usize % (last + 1));
        }
        for batch in examples.chunks(BATCH) {
            let mut slopes = zeros();
            batch.iter().for_each(|example| add_slopes(&mut slopes, weights, example));
            let rate = LEARNING_RATE * (1.0 - step as f32 / steps as f32);
            let moments = means.as_flattened_mut().iter_mut().zip(squares.as_flattened_mut());
            let each = weights.as_flattened_mut().iter_mut().zip(slopes.as_flattened());
            for ((weight, slope), (mean, square)) in each.zip(moments) {
                // The small constants keep the numbers of unused inputs out of the slow, subnormal range.
                *mean = 0.9 * *mean + 0.1 * slope + 1e-12;
                *square = 0.99 * *square + 0.01 * slope * slope + 1e-12;
                *weight -= rate * (*mean / (square.sqrt() + 0.03) + WEIGHT_DECAY * *weight);
            }
            step += 1;
        }
    }
}

/// The loss is the expected regret of a softmax over the scores, with some cross-entropy towards the
/// cheap moves so that its slope never vanishes. Dear choices count for more.
fn add_slopes(slopes: &mut Weights, weights: &Weights, example: &Example) {
    let sums: Vec<_> = example.moves.iter().map(|(inputs, _)| sums(weights, inputs)).collect();
    let regrets = || example.moves.iter().map(|&(_, regret)| regret);
    let (chances, wanted) =
        (softmax(sums.iter().map(score)), softmax(regrets().map(|it| -4.0 * it)));
    let expected: f32 = chances.iter().zip(regrets()).map(|(chance, regret)| chance * regret).sum();
    let importance = example.nodes.min(3_000.0).sqrt() / 10.0;
    for (place, (inputs, regret)) in example.moves.iter().enumerate() {
        let chance = chances[place];
        let slope = importance * (chance * (regret - expected) + 0.2 * (chance - wanted[place]));
        let by_unit: [f32; UNITS] =
            std::array::from_fn(
                |unit| if sums[place][unit] > 0.0 { slope * sign(unit) } else { 0.0 },
            );
        for &input in inputs {
            slopes[usize::from(input)].iter_mut().zip(by_unit).for_each(|(sum, it)| *sum += it);
        }
    }
}

fn mean_regret(weights: &Weights, examples: &[Example]) -> f32 {
    let regret = |example: &Example| {
        let scored = example.moves.iter().map(|(inputs, it)| (score(&sums(weights, inputs)), *it));
        scored.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap().1
    };
    examples.iter().map(regret).sum::<f32>() / examples.len() as f32
}

fn sums(weights: &Weights, inputs: &[u16]) -> [f32; UNITS] {
    let mut sums = [0.0; UNITS];
    for &input in inputs {
        sums.iter_mut().zip(weights[usize::from(input)]).for_each(|(sum, weight)| *sum += weight);
    }
    sums
}

fn score(sums: &[f32; UNITS]) -> f32 {
    sums.iter().enumerate().map(|(unit, sum)| sum.max(0.0) * sign(unit)).sum()
}

fn sign(unit: usize) -> f32 {
    if unit < UNITS / 2 { 0.5 } else { -0.5 }
}

fn softmax(scores: impl Iterator<Item = f32> + Clone) -> Vec<f32> {
    let most = scores.clone().fold(f32::MIN, f32::max);
    let total: f32 = scores.clone().map(|score| (score - most).exp()).sum();
    scores.map(|score| (score - most).exp() / total).collect()
}
