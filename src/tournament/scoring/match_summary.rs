//! Is the first bot of a match better than the second?

use serde::Serialize;

use super::samples::{self, histogram};
use super::tally::Tally;
use super::{Decision, EloEstimate, Points, SprtState};
use crate::tournament::formats::Sprt;
use crate::tournament::store::run::Run;

/// Every figure is from the first bot's side.
#[derive(Clone, Debug, Serialize)]
pub struct MatchSummary {
    pub bots: [String; 2],
    pub points: [Points; 2],
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub forfeits: [u32; 2],
    /// Pairs of games that are not repeats. The estimate rests on these.
    pub samples: u32,
    /// How many of them gave 0, 0.5, 1, 1.5 and 2 points.
    pub pair_counts: [f64; 5],
    /// Nothing without a sample.
    pub elo: Option<EloEstimate>,
    pub verdict: Verdict,
    pub sprt: Option<SprtSummary>,
}

/// Where the 95% interval lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Stronger,
    Weaker,
    CannotTell,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SprtSummary {
    #[serde(flatten)]
    pub test: Sprt,
    pub llr: f64,
    pub llr_bounds: [f64; 2],
    pub pairs: u32,
    pub decision: Option<Decision>,
}

impl MatchSummary {
    /// The run must have two entrants.
    pub fn of(run: &Run) -> MatchSummary {
        let manifest = run.manifest();
        let totals = Tally::of(manifest, run.games()).totals;
        let mut pair_counts = [0.0; 5];
        samples::for_each_pairing(run.games(), |_, _| [0, 1], |all| pair_counts = all.pair_counts);
        let elo = EloEstimate::of(&histogram(pair_counts));
        MatchSummary {
            bots: [0, 1].map(|bot| manifest.entrants[bot].name.clone()),
            points: [0, 1].map(|bot| totals[bot].points),
            wins: totals[0].wins,
            draws: totals[0].draws,
            losses: totals[0].losses,
            forfeits: [0, 1].map(|bot| totals[bot].forfeits),
            samples: pair_counts.iter().sum::<f64>().round() as u32,
            pair_counts,
            elo,
            verdict: Verdict::of(elo),
            sprt: manifest.format.sprt().map(|test| SprtSummary::of(run, test)),
        }
    }
}

impl Verdict {
    pub(super) fn of(elo: Option<EloEstimate>) -> Verdict {
        match elo {
            Some(EloEstimate { low: Some(low), .. }) if low > 0.0 => Verdict::Stronger,
            Some(EloEstimate { high: Some(high), .. }) if high < 0.0 => Verdict::Weaker,
            _ => Verdict::CannotTell,
        }
    }
}

impl SprtSummary {
    fn of(run: &Run, test: Sprt) -> SprtSummary {
        let mut state = SprtState::new(test);
        state.catch_up(run);
        SprtSummary {
            test,
            llr: state.llr,
            llr_bounds: state.bounds(),
            pairs: state.pairs(),
            decision: state.decision(),
        }
    }
}
