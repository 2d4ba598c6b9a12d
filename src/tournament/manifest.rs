//! `run.json`: everything that fixes a run's plan.

use mancala_referee::record::{Digest, SeedStream};
use mancala_referee::rules::Position;
use serde::{Deserialize, Serialize};

use crate::engine::bots::StoredBot;
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::GameSettings;
use crate::sandbox::Isolation;
use crate::support::error::Result;
use crate::tournament::formats::Format;
use crate::tournament::openings::Openings;
use crate::tournament::seed;

/// The latest version of the run folder's format.
pub const FORMAT_VERSION: u32 = 2;

pub const MAX_ENTRANTS: usize = 1_000;
pub const MAX_GAMES_PER_PAIRING: u32 = 1_000_000;
pub const MAX_GAMES: u64 = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    #[serde(flatten)]
    pub settings: GameSettings,
    #[serde(flatten)]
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
    /// What every bot was given: each jar with the start of its hash, then each Python package.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<String>,
    /// The protections that were in force, and those that the system lacked. A published
    /// copy has none.
    pub isolation: Option<Isolation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    pub hash: Digest,
    pub role: Role,
    /// No entrant has one in a run that release 1 began, whose seeds follow from the names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed_stream: Option<SeedStream>,
    /// Its protocol, if that is not JSON and its own `bot.toml` does not name it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Protocol>,
    pub build: BuildStatus,
    /// The compiler's words, or why there is nothing to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_detail: Option<String>,
    /// The build failed for something that the machine lacked, so the bot can have no grade yet.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_lacks: bool,
    /// What the bot was made from, for `bots::restore`.
    pub source: serde_json::Value,
}

impl<'a> From<&'a Entrant> for StoredBot<'a> {
    fn from(entrant: &'a Entrant) -> StoredBot<'a> {
        let Entrant { name, hash, protocol, build, build_detail, source, .. } = entrant;
        let why = build_detail.as_deref().unwrap_or_default();
        let build_failure = (*build == BuildStatus::Failed).then_some(why);
        StoredBot { name, hash: *hash, source: Some(source), build_failure, protocol: *protocol }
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

impl Entrant {
    pub fn new(name: &str, hash: Digest, role: Role, source: serde_json::Value) -> Entrant {
        let is_staff = role == Role::Opponent || source["kind"] == "house";
        Entrant {
            name: name.into(),
            hash,
            role,
            seed_stream: Some(if is_staff { SeedStream::Staff } else { SeedStream::Player }),
            protocol: None,
            build: BuildStatus::Ok,
            build_detail: None,
            host_lacks: false,
            source,
        }
    }
}

impl Manifest {
    /// The manifest of a new run. Builds and isolation are filled in once they are known.
    pub fn new(
        settings: GameSettings,
        format: Format,
        games: u32,
        openings: &Openings,
        entrants: Vec<Entrant>,
    ) -> Result<Manifest> {
        let pairs = format.openings_needed(games);
        Ok(Manifest {
            format_version: FORMAT_VERSION,
            settings,
            format,
            games,
            game_count: 0,
            opening_source: openings.to_string(),
            openings: openings.positions(&settings.rules, settings.seed, pairs)?,
            entrants,
            bot_folders: Vec::new(),
            libraries: Vec::new(),
            isolation: None,
        })
    }

    /// The text of `run.json`, which has a format's own data after the long lists.
    pub fn to_json(&self) -> serde_json::Result<String> {
        let mut fields: serde_json::Map<_, _> =
            serde_json::from_value(serde_json::to_value(self)?)?;
        for key in ["swiss", "sprt", "knockout", "isolation"] {
            if let Some(value) = fields.shift_remove(key) {
                fields.insert(key.into(), value);
            }
        }
        Ok(serde_json::to_string_pretty(&fields)? + "\n")
    }

    /// Whether release 1 began this run, so that its seeds follow from the bots' names.
    pub fn has_seeds_from_names(&self) -> bool {
        !self.format.is_ladder() && self.entrants.iter().all(|it| it.seed_stream.is_none())
    }

    /// The earliest version of the format that can say all this. A release that knows only an
    /// earlier one would misread the run, and so must refuse it.
    pub fn needed_version(&self) -> u32 {
        let is_new = |entrant: &Entrant| entrant.host_lacks || entrant.protocol.is_some();
        if self.has_seeds_from_names() && !self.entrants.iter().any(is_new) {
            1
        } else {
            FORMAT_VERSION
        }
    }

    /// The games in the whole run, those of rounds not yet paired included.
    pub fn total_games(&self) -> u64 {
        self.game_count + self.format.unpaired(self.entrants.len()) * u64::from(self.games)
    }

    /// Each setting that stays the same through a run, with its exact value as its flag takes it.
    /// A secret seed is not spelled out.
    pub fn fixed_flags(&self) -> [(&'static str, String); 18] {
        let (rules, limits) = (&self.settings.rules, &self.settings.limits);
        let exact = |amount: Option<u64>, (scale, large, small): (u64, &str, &str)| match amount {
            None => "none".into(),
            Some(amount) if amount % scale == 0 => format!("{}{large}", amount / scale),
            Some(amount) => format!("{amount}{small}"),
        };
        let (time, size) = ((1_000, "s", "ms"), (1 << 20, "MiB", "B"));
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
            ("--seed", seed::shown(self.settings.seed)),
            ("--openings", self.opening_source.clone()),
            ("--sprt", self.format.sprt().map_or("off".into(), |test| test.to_string())),
            ("the list of libraries", format!("[{}]", self.libraries.join(", "))),
            ("the format", self.format.to_string()),
        ]
    }

    /// A sentence for each of those settings that `wanted` has otherwise.
    pub fn changed_flags(&self, wanted: &Manifest) -> Vec<String> {
        let pairs = self.fixed_flags().into_iter().zip(wanted.fixed_flags());
        let changed = pairs.filter(|(before, now)| before != now);
        changed
            .map(|((flag, was), (_, now))| format!("{flag} was {was}, and is now {now}"))
            .collect()
    }

    pub fn entrant_named(&self, name: &str) -> Option<usize> {
        self.entrants.iter().position(|entrant| entrant.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_manifest_is_written_back_byte_for_byte() {
        for run in ["gauntlet", "sprt", "swiss"] {
            let path =
                format!("{}/tests/frozen/v1/runs/{run}/run.json", env!("CARGO_MANIFEST_DIR"));
            let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
            assert_eq!(serde_json::from_str::<Manifest>(&text).unwrap().to_json().unwrap(), text);
        }
    }
}
