//! The Elo difference between two bots, with a 95% interval.

use std::f64::consts::{LN_10, SQRT_2};

use serde::Serialize;

use super::samples::Histogram;

/// Elo points in one unit of log-odds.
pub const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
/// A 95% interval reaches this many standard errors each way.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// The normal interval needs this many samples, with [`NORMAL_FROM_EACH_SIDE`] of them on either
/// side of an even score.
const NORMAL_FROM_SAMPLES: f64 = 200.0;
const NORMAL_FROM_EACH_SIDE: f64 = 30.0;
/// How many samples of the widest possible spread are mixed into a measured one.
const CAUTIOUS_SAMPLES: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct EloEstimate {
    /// After a clean sweep, the figure for a quarter of a sample less.
    pub difference: f64,
    /// There is no lower end if every game was lost, and no upper one if every game was won.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Half the width of the interval.
    pub margin: Option<f64>,
    /// The likelihood of superiority, from 0 to 1.
    pub superiority: f64,
}

impl EloEstimate {
    /// Nothing if there are no samples.
    pub fn of<const N: usize>(samples: &Histogram<N>) -> Option<EloEstimate> {
        let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
            samples.iter().map(|&(score, count)| count * term(score)).sum()
        };
        let count = sum(&|_| 1.0);
        if count == 0.0 {
            return None;
        }
        let mean = sum(&|score| score) / count;
        let squares = sum(&|score| (score - mean) * (score - mean));
        let rarer_side =
            sum(&|score| f64::from(score < 0.5)).min(sum(&|score| f64::from(score > 0.5)));

        let (low, high, error) =
            if count >= NORMAL_FROM_SAMPLES && rarer_side >= NORMAL_FROM_EACH_SIDE {
                let error = squares.sqrt() / count;
                (mean - Z_95 * error, mean + Z_95 * error, error)
            } else {
                // So few samples give so few outcomes that the plain interval can fall short.
                let caution = count / (count + 1.0);
                let trials = caution * count / spread(squares, count * mean * (1.0 - mean));
                let (low, high) = wilson(mean, trials);
                (low, high, 0.5 / trials.sqrt())
            };
        let (low, high) = ((mean > 0.0).then(|| elo(low)), (mean < 1.0).then(|| elo(high)));
        let sweep_margin = if low.and(high).is_some() { 0.0 } else { 0.25 / count.max(1.0) };
        Some(EloEstimate {
            difference: elo(mean.clamp(sweep_margin, 1.0 - sweep_margin)),
            low,
            high,
            margin: low.zip(high).map(|(low, high)| (high - low) / 2.0),
            superiority: 0.5 + libm::erf((mean - 0.5) / error / SQRT_2) / 2.0,
        })
    }
}

/// The samples' variance as a share of that of coin tosses, which is the most that it can be.
/// It is near 1 while there are few samples, and never 0.
pub fn spread(squares: f64, squares_of_tosses: f64) -> f64 {
    let caution = CAUTIOUS_SAMPLES / 4.0;
    ((squares + caution) / (squares_of_tosses + caution)).min(1.0)
}

/// Wilson's score interval.
fn wilson(mean: f64, trials: f64) -> (f64, f64) {
    let pull = Z_95 * Z_95 / trials;
    let reach = (pull * mean * (1.0 - mean) + pull * pull / 4.0).sqrt();
    ((mean + pull / 2.0 - reach) / (1.0 + pull), (mean + pull / 2.0 + reach) / (1.0 + pull))
}

fn elo(score: f64) -> f64 {
    ELO_PER_LOGIT * libm::log(score / (1.0 - score))
}

/// The share of the points that this advantage earns.
pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / ELO_PER_LOGIT))
}

/// Where a function that is true at `yes` and false at `no` changes over.
pub fn bisect(mut yes: f64, mut no: f64, steps: u32, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..steps {
        let middle = (yes + no) / 2.0;
        if holds(middle) { yes = middle } else { no = middle }
    }
    (yes + no) / 2.0
}
