//! From settings and bots to the plan that they ask for.

use std::path::PathBuf;

use super::RunArgs;
use crate::engine::bots::{BotSpec, Identified};
use crate::support::error::{Error, Result};
use crate::support::text::counted;
use crate::tournament::openings::Openings;
use crate::tournament::schedule::manifest::{
    BuildStatus, Entrant, FORMAT_VERSION, Format, MAX_ENTRANTS, Manifest, Role, Swiss,
};
use crate::tournament::schedule::swiss;

const DEFAULT_GAMES: u32 = 10;
const DEFAULT_SPRT_CAP: u32 = 2_000;

/// Who plays, and in what format.
pub struct Field {
    pub format: Format,
    pub rounds: Option<u32>,
    pub players: Vec<BotSpec>,
    pub opponents: Vec<BotSpec>,
    /// The folders given with `--bots`.
    pub folders: Vec<PathBuf>,
    /// The bots as they were named, which tells one default run folder from another.
    pub as_typed: Vec<String>,
}

impl Field {
    /// Refuses what cannot work, before any bot is read.
    pub(super) fn check(&self, args: &RunArgs) -> Result<()> {
        let (count, sprt) =
            (self.players.len() + self.opponents.len(), args.sprt.resolve()?.is_some());
        let odd_games = args.games.filter(|games| games % 2 == 1);
        Err(Error::input(match odd_games {
            _ if count < 2 => "a tournament needs at least two bots; add one, such as house:random, or enter a \
                 folder of bots with --bots FOLDER".into(),
            _ if count > MAX_ENTRANTS => format!("{count} bots are entered, and a run holds at most {MAX_ENTRANTS}"),
            _ if sprt && self.format != Format::Match => "--sprt compares two bots; use it with `kalah match`".into(),
            Some(games) if self.format != Format::Match || sprt => format!(
                "--games must be even here, so that each opening is played from both seats; use {}",
                games + 1
            ),
            _ if self.rounds.is_some() && self.format != Format::Swiss => "--rounds needs --format swiss".into(),
            _ if sprt && (args.shard.is_some() || args.slurm.slurm) => {
                "--sprt decides from each result whether to go on, so it cannot be split with --shard or --slurm".into()
            }
            _ if args.shard.is_some() && self.format == Format::Swiss => {
                "a Swiss tournament pairs each round from the last one's results, so it cannot be split with --shard".into()
            }
            _ if args.shard.is_some() && args.slurm.slurm => "--slurm splits the plan itself; leave out --shard".into(),
            _ if args.budget.is_some() && !args.dry_run => "--budget only proposes settings; add --dry-run".into(),
            _ => return Ok(()),
        }))
    }

    /// The manifest of a new run. Builds and isolation are filled in once they are known.
    pub(super) fn manifest(&self, args: &RunArgs, bots: &[Identified]) -> Result<Manifest> {
        let (settings, sprt) = (args.settings()?, args.sprt.resolve()?);
        let games =
            args.games.unwrap_or(if sprt.is_some() { DEFAULT_SPRT_CAP } else { DEFAULT_GAMES });
        let source = Openings::chosen(args.openings.as_deref(), &settings.rules);
        let pairs = games.div_ceil(2) as usize;
        let openings = source.positions(&settings.rules, settings.seed, pairs)?;
        for bot in bots {
            if let Some(refusal) = bot.protocol.refusal(&settings.rules, &openings) {
                return Err(Error::input(format!("{} {refusal}", bot.name)));
            }
        }
        if openings.len() < pairs && source != Openings::Start {
            log::warn!(
                "only {} for {} per pairing, so the openings repeat, and deterministic bots will repeat their games",
                counted(openings.len(), "opening"),
                counted(games, "game")
            );
        }
        let entrants = bots.iter().enumerate().map(|(index, bot)| Entrant {
            name: bot.name.clone(),
            hash: bot.hash,
            role: if index < self.players.len() { Role::Player } else { Role::Opponent },
            build: BuildStatus::Ok,
            build_detail: None,
            source: bot.source(),
        });
        Ok(Manifest {
            format_version: FORMAT_VERSION,
            settings,
            format: self.format,
            games,
            game_count: 0,
            opening_source: source.source().into(),
            openings,
            entrants: entrants.collect(),
            bot_folders: Vec::new(),
            swiss: (self.format == Format::Swiss).then(|| self.swiss(bots.len())).transpose()?,
            sprt,
            isolation: serde_json::Value::Null,
        })
    }

    fn swiss(&self, bots: usize) -> Result<Swiss> {
        let (rounds, most) =
            (self.rounds.unwrap_or_else(|| swiss::default_rounds(bots)), swiss::max_rounds(bots));
        if rounds > most {
            return Err(Error::input(format!(
                "{bots} bots can play at most {} without a repeat; lower --rounds, or play a round robin",
                counted(most, "Swiss round")
            )));
        }
        Ok(Swiss { rounds, paired: Vec::new() })
    }
}
