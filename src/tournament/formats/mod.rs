//! Who meets whom. Each format is a scheduler: it gives the pairings that are known so far, and
//! may add to them, or stop early, as results come in.

mod sprt;
pub mod swiss;

use serde::{Deserialize, Serialize};
pub use sprt::Sprt;
use swiss::Swiss;

use super::manifest::{Entrant, Manifest, Role};
use super::store::run::Run;
use super::workers::StopRule;
use crate::support::error::Result;
use crate::support::text::counted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "format", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// Two entrants; the first is South in the first game.
    Match {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sprt: Option<Sprt>,
    },
    RoundRobin,
    /// Every player against every opponent.
    Gauntlet,
    Swiss {
        swiss: Swiss,
    },
}

/// Entrants are given by their place in `entrants`, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    pub pairs: Vec<[usize; 2]>,
    /// The entrant who sits out, and scores as if it had won every game of a pairing.
    pub bye: Option<usize>,
}

impl Round {
    /// Moves each entrant to `places[entrant]`.
    pub fn renumber(&mut self, places: &[usize]) {
        for entrant in self.pairs.iter_mut().flatten().chain(&mut self.bye) {
            *entrant = places[*entrant];
        }
    }
}

impl Format {
    /// The name that `run.json` and `--json` have.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    pub fn is_match(&self) -> bool {
        matches!(self, Format::Match { .. })
    }

    pub fn uses_buchholz(&self) -> bool {
        matches!(self, Format::Swiss { .. })
    }

    pub fn sprt(&self) -> Option<Sprt> {
        if let Format::Match { sprt } = self { *sprt } else { None }
    }

    /// The rounds paired so far, in a format that has rounds.
    pub fn rounds(&self) -> &[Round] {
        if let Format::Swiss { swiss } = self { &swiss.paired } else { &[] }
    }

    pub fn rounds_mut(&mut self) -> &mut [Round] {
        if let Format::Swiss { swiss } = self { &mut swiss.paired } else { &mut [] }
    }

    /// Who meets whom, by place in `entrants`. The first of a pair is South in their first game.
    pub fn pairings(&self, entrants: &[Entrant]) -> Vec<[usize; 2]> {
        let count = entrants.len();
        let with_role = |role| (0..count).filter(move |&index| entrants[index].role == role);
        match self {
            Format::Match { .. } | Format::RoundRobin => (0..count)
                .flat_map(|first| (first + 1..count).map(move |second| [first, second]))
                .collect(),
            Format::Gauntlet => with_role(Role::Player)
                .flat_map(|player| with_role(Role::Opponent).map(move |other| [player, other]))
                .collect(),
            Format::Swiss { .. } => {
                self.rounds().iter().flat_map(|round| round.pairs.iter().copied()).collect()
            }
        }
    }

    /// How many more pairings the results are still to decide.
    pub fn unpaired(&self, bots: usize) -> u64 {
        match self {
            Format::Swiss { swiss } => swiss::pairings(bots, swiss.rounds_left()),
            _ => 0,
        }
    }

    /// For a format that may need fewer games than it has planned.
    pub fn stop_rule(&self) -> Option<StopRule> {
        self.sprt().map(Sprt::stop_rule)
    }

    /// How the plan changes once its games are played, if it does.
    pub fn next_plan(&self, run: &Run) -> Result<Option<Manifest>> {
        match self {
            Format::Match { sprt: Some(test) } => Ok(test.cut_plan(run)),
            Format::Swiss { swiss } if !run.is_finished() => swiss.add_round(run).map(Some),
            _ => Ok(None),
        }
    }

    /// Takes over what a stored run of this format has decided, or says what stands in the way.
    pub fn resume(&mut self, stored: &Manifest, entrants: &[Entrant]) -> Result<(), String> {
        match self {
            Format::Swiss { swiss } => swiss.resume(stored, entrants),
            _ => Ok(()),
        }
    }

    /// Why a new run of this format cannot be played by so many bots, or in shards or on Slurm.
    pub fn refusal(&self, bots: usize, in_shards: bool, on_slurm: bool) -> Option<String> {
        Some(match self {
            Format::Match { sprt: Some(_) } if in_shards || on_slurm => {
                "--sprt decides from each result whether to go on, so it cannot be split with --shard or --slurm".into()
            }
            Format::Swiss { .. } if in_shards => {
                "a Swiss tournament pairs each round from the last one's results, so it cannot be split with --shard".into()
            }
            Format::Swiss { swiss } if swiss.rounds > swiss::max_rounds(bots) => format!(
                "{bots} bots can play at most {} without a repeat; lower --rounds, or play a round robin",
                counted(swiss::max_rounds(bots), "Swiss round")
            ),
            _ => return None,
        })
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Format::RoundRobin => "round robin",
            Format::Swiss { .. } => "Swiss tournament",
            _ => self.name(),
        })
    }
}
