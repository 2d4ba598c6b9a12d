//! How often intervals hold a known truth, and how often the sequential test is wrong.

use super::simulation::{Dice, Model, outcome};
use crate::tournament::formats::Sprt;
use crate::tournament::scoring::ratings::{Meeting, Ratings};
use crate::tournament::scoring::samples::histogram;
use crate::tournament::scoring::{Decision, EloEstimate, SprtState};

/// Prints the range of some percentages, and tells whether all are as they should be.
fn acceptable(what: &str, pairs: u32, percentages: &[f64]) -> bool {
    let least = percentages.iter().copied().fold(100.0, f64::min);
    let most = percentages.iter().copied().fold(0.0, f64::max);
    println!("{what}, {pairs} pairs: {least:.1}% to {most:.1}%");
    least >= 93.0 && (pairs < 100 || most <= 97.0)
}

#[test]
fn match_intervals_hold_the_truth() {
    const TRIALS: u32 = 4_000;
    let mut random = Dice(1);
    let mut all_well = true;
    for pairs in [5, 20, 100, 250] {
        for model in Model::ALL {
            let percentages =
                [0.0, 50.0, -100.0, 150.0, 200.0, -250.0, 300.0, 350.0, 400.0].map(|truth| {
                    let source = model.pairs(truth);
                    let held = (0..TRIALS).filter(|_| {
                        let elo =
                            EloEstimate::of(&histogram(source.counts(pairs, &mut random))).unwrap();
                        elo.low.is_none_or(|low| low <= truth)
                            && elo.high.is_none_or(|high| truth <= high)
                    });
                    100.0 * held.count() as f64 / f64::from(TRIALS)
                });
            all_well &= acceptable(&format!("match, {}", model.name), pairs, &percentages);
        }
    }
    assert!(all_well);
}

/// The share of ratings whose interval holds the truth, in round robins of this many bots.
fn rating_coverage(model: Model, bots: usize, pairs: u32, random: &mut Dice) -> f64 {
    let trials = 4_000 / bots;
    let mut held = 0;
    for _ in 0..trials {
        let strengths: Vec<f64> = (0..bots).map(|_| 400.0 * random.uniform()).collect();
        let pairings = (0..bots).flat_map(|a| (a + 1..bots).map(move |b| [a, b]));
        let meetings: Vec<Meeting> = pairings
            .flat_map(|[a, b]| {
                Meeting::new([a, b], model.pairs(strengths[a] - strengths[b]).counts(pairs, random))
            })
            .collect();
        let ratings = Ratings::fit(bots, &meetings);
        let average = strengths.iter().sum::<f64>() / bots as f64;
        let holds = |&bot: &usize| {
            let rating = ratings.of(bot).unwrap();
            (f64::from(rating.low)..=f64::from(rating.high)).contains(&(strengths[bot] - average))
        };
        held += (0..bots).filter(holds).count();
    }
    100.0 * held as f64 / (trials * bots) as f64
}

#[test]
fn rating_intervals_hold_the_truth() {
    let mut random = Dice(2);
    let mut all_well = true;
    for pairs in [5, 100] {
        for model in Model::ALL {
            let percentages =
                [2, 3, 8, 20].map(|bots| rating_coverage(model, bots, pairs, &mut random));
            all_well &= acceptable(&format!("ratings, {}", model.name), pairs, &percentages);
        }
    }
    assert!(all_well);
}

/// The share of tests that end in `wrong`, and their mean length in pairs.
fn sequential_errors(
    model: Model,
    test: Sprt,
    truth: f64,
    wrong: Decision,
    trials: u32,
) -> (f64, u32) {
    let (source, mut random) = (model.pairs(truth), Dice(3));
    let (mut errors, mut pairs) = (0, 0);
    for _ in 0..trials {
        let mut state = SprtState::new(test);
        let decision = (0..).find_map(|line| {
            let [as_south, as_north] = source.draw(&mut random).map(|result| outcome(result, line));
            state.add_pair(&as_south, &as_north)
        });
        errors += u32::from(decision == Some(wrong));
        pairs += state.pairs();
    }
    (f64::from(errors) / f64::from(trials), pairs / trials)
}

fn assert_error_rates(test: Sprt, trials: u32) {
    for model in Model::ALL {
        for (truth, wrong, stated) in
            [(test.elo0, Decision::Gain, test.alpha), (test.elo1, Decision::NoGain, test.beta)]
        {
            let (rate, pairs) = sequential_errors(model, test, truth, wrong, trials);
            println!(
                "{test:?}, {}, truth {truth}: {:.1}% wrong, {pairs} pairs",
                model.name,
                100.0 * rate
            );
            let chance = 2.5 * (stated * (1.0 - stated) / f64::from(trials)).sqrt();
            assert!(rate <= stated + chance && rate > stated / 4.0);
        }
    }
}

#[test]
fn the_sequential_test_keeps_its_error_rates() {
    assert_error_rates(Sprt { elo0: 0.0, elo1: 100.0, alpha: 0.05, beta: 0.1 }, 1_000);
}

#[test]
#[ignore = "takes half a minute"]
fn the_default_sequential_test_keeps_its_error_rates() {
    assert_error_rates(Sprt { elo0: 0.0, elo1: 30.0, alpha: 0.05, beta: 0.05 }, 2_000);
}
