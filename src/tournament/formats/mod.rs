//! Who meets whom. Each format is a scheduler: it gives the pairings that are known so far, and
//! may add to them, or stop early, as results come in.

pub mod knockout;
pub mod ladder;
mod sprt;
pub mod swiss;

use knockout::Knockout;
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
    Knockout {
        knockout: Knockout,
    },
    Ladder {
        #[serde(skip)]
        pairings: Vec<Pairing>,
    },
}

/// Two entrants who play the run's number of games. The first is South in the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pairing {
    pub bots: [usize; 2],
    /// How many openings to skip, for bots that meet more than once.
    pub first_pair: u32,
    pub round: Option<u32>,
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

    pub fn is_ladder(&self) -> bool {
        matches!(self, Format::Ladder { .. })
    }

    /// Whether who meets whom follows from the results.
    pub fn has_rounds(&self) -> bool {
        matches!(self, Format::Swiss { .. } | Format::Knockout { .. })
    }

    /// How many openings two bots may come to need, given the games of a pairing.
    pub fn openings_needed(&self, games: u32) -> usize {
        let sets = if let Format::Knockout { .. } = self { 1 + knockout::PLAY_OFFS } else { 1 };
        (games.div_ceil(2) * sets) as usize
    }

    pub fn uses_buchholz(&self) -> bool {
        matches!(self, Format::Swiss { .. })
    }

    pub fn sprt(&self) -> Option<Sprt> {
        if let Format::Match { sprt } = self { *sprt } else { None }
    }

    /// The rounds of a Swiss that are paired so far.
    pub fn rounds(&self) -> &[Round] {
        if let Format::Swiss { swiss } = self { &swiss.paired } else { &[] }
    }

    /// Moves each entrant to `places[entrant]`, and leaves no trace of their earlier order.
    pub fn renumber(&mut self, places: &[usize]) {
        match self {
            Format::Swiss { swiss } => swiss.paired.iter_mut().for_each(|round| {
                round.renumber(places);
                round.pairs.iter_mut().for_each(|pair| pair.sort_unstable());
                round.pairs.sort_unstable();
            }),
            Format::Knockout { knockout } => knockout.renumber(places),
            _ => {}
        }
    }

    /// Who meets whom, by place in `entrants`, given the games of a pairing.
    pub fn pairings(&self, entrants: &[Entrant], games: u32) -> Vec<Pairing> {
        let count = entrants.len();
        let with_role = |role| (0..count).filter(move |&index| entrants[index].role == role);
        let once = |bots, round| Pairing { bots, first_pair: 0, round };
        match self {
            Format::Match { .. } | Format::RoundRobin => (0..count)
                .flat_map(|first| (first + 1..count).map(move |second| once([first, second], None)))
                .collect(),
            Format::Gauntlet => with_role(Role::Player)
                .flat_map(|bot| with_role(Role::Opponent).map(move |it| once([bot, it], None)))
                .collect(),
            Format::Swiss { swiss } => (swiss.paired.iter().zip(1..))
                .flat_map(|(it, round)| it.pairs.iter().map(move |&bots| once(bots, Some(round))))
                .collect(),
            Format::Knockout { knockout } => knockout.pairings(games),
            Format::Ladder { pairings } => pairings.clone(),
        }
    }

    /// How many more pairings the results are still to decide.
    pub fn unpaired(&self, bots: usize) -> u64 {
        match self {
            Format::Swiss { swiss } => swiss::pairings(bots, swiss.rounds_left()),
            Format::Knockout { knockout } => knockout.matches_left(),
            _ => 0,
        }
    }

    /// Whether the results call for other games than those planned, such as a play-off.
    pub fn is_outdated(&self, run: &Run) -> bool {
        matches!(self, Format::Knockout { knockout } if knockout.next_plan(run).is_some())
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
            Format::Knockout { knockout } => Ok(knockout.next_plan(run)),
            _ => Ok(None),
        }
    }

    /// Takes over what a stored run of this format has decided, or says what stands in the way.
    pub fn resume(&mut self, stored: &Manifest, entrants: &[Entrant]) -> Result<(), String> {
        match self {
            Format::Swiss { swiss } => swiss.resume(stored, entrants),
            Format::Knockout { knockout } => knockout.resume(stored, entrants),
            _ => Ok(()),
        }
    }

    /// Why a new run of this format cannot be played by so many bots, or in shards or on Slurm.
    pub fn refusal(&self, bots: usize, in_shards: bool, on_slurm: bool) -> Option<String> {
        Some(match self {
            Format::Match { sprt: Some(_) } if in_shards || on_slurm => {
                "--sprt decides from each result whether to go on, so it cannot be split with --shard or --slurm".into()
            }
            _ if self.has_rounds() && in_shards => format!(
                "a {self} pairs each round from the last one's results, so it cannot be split with --shard"
            ),
            Format::Swiss { swiss } if swiss.rounds > swiss::max_rounds(bots) => format!(
                "{bots} bots can play at most {} without a repeat; lower --rounds, or play a round robin",
                counted(swiss::max_rounds(bots), "Swiss round")
            ),
            _ => return None,
        })
    }
}

/// Where each bot of a stored run now stands, if the same bots are entered.
fn places_in(stored: &Manifest, now: &[Entrant]) -> Option<Vec<usize>> {
    let place = |bot: &Entrant| now.iter().position(|it| it.name == bot.name);
    stored
        .entrants
        .iter()
        .map(place)
        .collect::<Option<_>>()
        .filter(|_| stored.entrants.len() == now.len())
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
