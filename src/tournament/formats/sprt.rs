//! A match that stops once a sequential test has decided.

use serde::{Deserialize, Serialize};

use crate::tournament::manifest::Manifest;
use crate::tournament::scoring::SprtState;
use crate::tournament::store::run::Run;
use crate::tournament::workers::StopRule;

/// A sequential test between two Elo differences. `games` is cut to where it stopped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
}

impl Sprt {
    pub(super) fn stop_rule(self) -> StopRule {
        let mut state = SprtState::new(self);
        Box::new(move |run| state.catch_up(run))
    }

    /// The plan without the pairs that follow the decision, if it has any.
    pub(super) fn cut_plan(self, run: &Run) -> Option<Manifest> {
        let (mut state, mut manifest) = (SprtState::new(self), run.manifest().clone());
        state.catch_up(run);
        manifest.games = state.games as u32;
        manifest.openings.truncate(state.games / 2);
        (manifest != *run.manifest()).then_some(manifest)
    }
}

impl std::fmt::Display for Sprt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Sprt { elo0, elo1, alpha, beta } = self;
        write!(f, "Elo {elo0} to {elo1} with error rates {alpha} and {beta}")
    }
}
