//! The sequential probability ratio test: play until the pairs favour one Elo difference of two.

use serde::Serialize;

use super::elo::{bisect, expected_score};
use super::samples::{Histogram, SeenGames, histogram};
use crate::tournament::formats::Sprt;
use crate::tournament::store::run::{Outcome, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// The pairs favour `elo1`.
    Gain,
    /// The pairs favour `elo0`.
    NoGain,
}

#[derive(Clone, Debug)]
pub struct SprtState {
    test: Sprt,
    seen: SeenGames,
    pair_counts: [f64; 5],
    /// The log-likelihood ratio so far.
    pub llr: f64,
    /// The games of the run that have been taken.
    pub games: usize,
}

impl SprtState {
    pub fn new(test: Sprt) -> SprtState {
        SprtState { test, seen: SeenGames::default(), pair_counts: [0.0; 5], llr: 0.0, games: 0 }
    }

    /// Takes the run's further pairs in plan order, as far as the decision or the first that is
    /// not yet played, and says whether the test is decided.
    pub fn catch_up(&mut self, run: &Run) -> bool {
        while self.decision().is_none()
            && self.games + 1 < run.plan().game_count()
            && let Some((first, second)) = run.outcome(self.games).zip(run.outcome(self.games + 1))
        {
            self.add_pair(first, second);
            self.games += 2;
        }
        self.decision().is_some()
    }

    /// Takes the next pair of the plan: the first bot's game as South, then its game as North.
    /// A pair of repeated games changes nothing, and nor does one after the decision.
    pub fn add_pair(&mut self, as_south: &Outcome, as_north: &Outcome) -> Option<Decision> {
        if self.decision().is_none()
            && let Some(pair) = self.seen.add_pair(as_south, as_north)
            && pair.is_new
        {
            self.pair_counts[pair.half_points] += 1.0;
            let Sprt { elo0, elo1, .. } = self.test;
            self.llr = log_likelihood_ratio(&histogram(self.pair_counts), elo0, elo1);
        }
        self.decision()
    }

    pub fn decision(&self) -> Option<Decision> {
        match self.bounds() {
            [_, upper] if self.llr >= upper => Some(Decision::Gain),
            [lower, _] if self.llr <= lower => Some(Decision::NoGain),
            _ => None,
        }
    }

    /// The ratios at which the test stops.
    pub fn bounds(&self) -> [f64; 2] {
        let Sprt { alpha, beta, .. } = self.test;
        [libm::log(beta / (1.0 - alpha)), libm::log((1.0 - beta) / alpha)]
    }

    /// The pairs that have counted.
    pub fn pairs(&self) -> u32 {
        self.pair_counts.iter().sum::<f64>() as u32
    }
}

pub(super) fn log_likelihood_ratio<const N: usize>(
    samples: &Histogram<N>,
    elo0: f64,
    elo1: f64,
) -> f64 {
    misfit(samples, expected_score(elo0)) - misfit(samples, expected_score(elo1))
}

/// The log-likelihood that the samples lose when their distribution must have this mean.
///
/// The likeliest such distribution divides each frequency by `1 + tilt * (score - mean)`. At
/// either end of the tilt's range, what is left over goes to a score of 0 or 1 that was never seen.
fn misfit<const N: usize>(samples: &Histogram<N>, mean: f64) -> f64 {
    let seen = || {
        let seen = samples.iter().filter(|&&(_, count)| count > 0.0);
        seen.map(|&(score, count)| (score - mean, count))
    };
    let rising = |tilt: f64| seen().map(|(gap, n)| n * gap / (1.0 + tilt * gap)).sum::<f64>() > 0.0;
    let tilt = bisect(-1.0 / (1.0 - mean), 1.0 / mean, 40, rising);
    seen().map(|(gap, count)| count * libm::log1p(tilt * gap)).sum()
}
