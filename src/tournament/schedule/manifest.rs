//! `run.json`: everything that fixes a run's plan.

use mancala_referee::record::Digest;
use mancala_referee::rules::Position;
use serde::{Deserialize, Serialize};

use crate::engine::bots::StoredBot;
use crate::engine::planned_game::GameSettings;

/// The version of the run folder's format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

pub const DEFAULT_SEED: u64 = 1;

pub const MAX_ENTRANTS: usize = 1_000;
pub const MAX_GAMES_PER_PAIRING: u32 = 1_000_000;
pub const MAX_GAMES: u64 = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    #[serde(flatten)]
    pub settings: GameSettings,
    pub format: Format,
    /// Games per pairing.
    pub games: u32,
    /// Games in the whole plan.
    pub game_count: u64,
    /// `start`, `balanced` or `file`.
    pub opening_source: String,
    /// Distinct positions, in the order of use. They repeat when they run out.
    pub openings: Vec<Position>,
    pub entrants: Vec<Entrant>,
    /// The folders given with `--bots`, from the run folder. `grade` finds the roster there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bot_folders: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub swiss: Option<Swiss>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sprt: Option<Sprt>,
    /// The protections that were in force, and those that the system lacked.
    pub isolation: serde_json::Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Two entrants; the first is South in the first game.
    Match,
    RoundRobin,
    /// Every player against every opponent.
    Gauntlet,
    Swiss,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    pub hash: Digest,
    pub role: Role,
    pub build: BuildStatus,
    /// The compiler's words, or why there is nothing to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_detail: Option<String>,
    /// What the bot was made from, for `bots::restore`.
    pub source: serde_json::Value,
}

impl<'a> From<&'a Entrant> for StoredBot<'a> {
    fn from(entrant: &'a Entrant) -> StoredBot<'a> {
        let Entrant { name, hash, build, build_detail, source, .. } = entrant;
        let why = build_detail.as_deref().unwrap_or_default();
        let build_failure = (*build == BuildStatus::Failed).then_some(why);
        StoredBot { name, hash: *hash, source: Some(source), build_failure }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Player,
    /// A bot given with `--against`. It is not graded.
    Opponent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BuildStatus {
    Ok,
    Failed,
}

/// A Swiss run's rounds. Each is stored once it is paired, so the plan needs no results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swiss {
    pub rounds: u32,
    pub paired: Vec<Round>,
}

/// Entrants are given by their place in `entrants`, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    pub pairs: Vec<[usize; 2]>,
    /// The entrant who sits out, and scores as if it had won every game of a pairing.
    pub bye: Option<usize>,
}

/// A sequential test between two Elo differences. `games` is cut to where it stopped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
}

impl Manifest {
    /// Who meets whom, by place in `entrants`. The first of a pair is South in their first game.
    pub fn pairings(&self) -> Vec<[usize; 2]> {
        let count = self.entrants.len();
        let with_role = |role| (0..count).filter(move |&index| self.entrants[index].role == role);
        match self.format {
            Format::Match | Format::RoundRobin => (0..count)
                .flat_map(|first| (first + 1..count).map(move |second| [first, second]))
                .collect(),
            Format::Gauntlet => with_role(Role::Player)
                .flat_map(|player| {
                    with_role(Role::Opponent).map(move |opponent| [player, opponent])
                })
                .collect(),
            Format::Swiss => {
                self.rounds().iter().flat_map(|round| round.pairs.iter().copied()).collect()
            }
        }
    }

    /// The Swiss rounds paired so far.
    pub fn rounds(&self) -> &[Round] {
        self.swiss.as_ref().map_or(&[], |swiss| &swiss.paired)
    }

    /// The games in the whole run, those of Swiss rounds not yet paired included.
    pub fn total_games(&self) -> u64 {
        self.swiss.as_ref().map_or(self.game_count, |swiss| {
            self.swiss_pairings(swiss.rounds) * u64::from(self.games)
        })
    }

    pub fn swiss_pairings(&self, rounds: u32) -> u64 {
        u64::from(rounds) * (self.entrants.len() / 2) as u64
    }

    /// Each setting that stays the same through a run, with its exact value as its flag takes it.
    pub fn fixed_flags(&self) -> [(&'static str, String); 17] {
        let (rules, limits) = (&self.settings.rules, &self.settings.limits);
        let exact = |amount: Option<u64>, (scale, large, small): (u64, &str, &str)| match amount {
            None => "none".into(),
            Some(amount) if amount % scale == 0 => format!("{}{large}", amount / scale),
            Some(amount) => format!("{amount}{small}"),
        };
        let (time, size) = ((1_000, "s", "ms"), (1 << 20, "MiB", "B"));
        let sprt = |test: Sprt| {
            format!(
                "Elo {} to {} with error rates {} and {}",
                test.elo0, test.elo1, test.alpha, test.beta
            )
        };
        [
            ("--pits", rules.pits().to_string()),
            ("--stones", rules.stones().to_string()),
            ("--capture", rules.capture.to_string()),
            ("--leftovers", rules.leftovers.to_string()),
            ("--pie", rules.pie.to_string()),
            ("--end-at-majority", rules.end_at_majority.to_string()),
            ("--move-time", exact(limits.move_time_ms, time)),
            ("--game-time", exact(limits.game_time_ms, time)),
            ("--increment", exact(Some(limits.increment_ms), time)),
            ("--start-time", exact(limits.start_time_ms, time)),
            ("--clock", limits.clock.to_string()),
            ("--memory", exact(limits.memory_bytes, size)),
            ("--on-fault", self.settings.on_fault.to_string()),
            ("--seed", self.settings.seed.to_string()),
            ("--openings", self.opening_source.clone()),
            ("--sprt", self.sprt.map_or("off".into(), sprt)),
            ("the format", self.format.to_string()),
        ]
    }

    pub fn entrant_named(&self, name: &str) -> Option<usize> {
        self.entrants.iter().position(|entrant| entrant.name == name)
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Format::Match => "match",
            Format::RoundRobin => "round robin",
            Format::Gauntlet => "gauntlet",
            Format::Swiss => "Swiss tournament",
        })
    }
}
