//! What a run is asked to play, and where.

use std::path::PathBuf;

use super::cluster::SlurmSettings;
use super::formats::Format;
use super::manifest::{Entrant, MAX_ENTRANTS, Manifest, Role};
use super::openings::Openings;
use super::plan::Plan;
use super::seed::{self, SeedChoice};
use super::store::run::read_plan;
use super::{PlayOptions, protocols};
use crate::engine::bots::{self, BotSpec, Identified, Libraries, ProtocolRule};
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::GameSettings;
use crate::sandbox::SandboxSettings;
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::support::text::counted;

pub struct Settings {
    pub bots: Bots,
    pub format: Format,
    /// Games per pairing.
    pub games: u32,
    pub game: GameSettings,
    /// Whether a secret takes the place of the seed in `game`.
    pub secret_seed: bool,
    /// For the bots whose `bot.toml` names none. Without it, each one's is detected.
    pub protocol: Option<Protocol>,
    pub openings: Openings,
    /// The run that is in it, if any, is resumed.
    pub folder: PathBuf,
    /// Never resume: if the folder exists, add a number to its name.
    pub always_new: bool,
    pub sandbox: SandboxSettings,
    pub options: PlayOptions,
    pub split: Option<Split>,
}

#[derive(Default)]
pub struct Bots {
    pub players: Vec<BotSpec>,
    pub opponents: Vec<BotSpec>,
    /// The folders of other people's bots that players came from. No bot may read them.
    pub folders: Vec<PathBuf>,
}

/// A way to share a run's games among machines.
pub enum Split {
    Shard(Shard),
    Slurm(SlurmSettings),
}

impl Settings {
    pub fn is_on_slurm(&self) -> bool {
        matches!(self.split, Some(Split::Slurm(_)))
    }

    pub fn shard(&self) -> Option<Shard> {
        if let Some(Split::Shard(shard)) = self.split { Some(shard) } else { None }
    }

    /// Refuses what cannot work, before any bot is read.
    fn check(&self) -> Result<()> {
        let count = self.bots.players.len() + self.bots.opponents.len();
        let needs_pairs = self.format != Format::Match { sprt: None };
        let refusal = match count {
            ..2 => Some(
                "a tournament needs at least two bots; add one, such as house:random, or enter a \
                 folder of bots with --bots FOLDER"
                    .into(),
            ),
            _ if count > MAX_ENTRANTS => {
                Some(format!("{count} bots are entered, and a run holds at most {MAX_ENTRANTS}"))
            }
            _ if needs_pairs && self.games % 2 == 1 => Some(format!(
                "--games must be even here, so that each opening is played from both seats; use {}",
                self.games + 1
            )),
            _ => self.format.refusal(count, self.shard().is_some(), self.is_on_slurm()),
        };
        refusal.map_or(Ok(()), |why| Err(Error::input(why)))
    }

    /// A secret is drawn once, and a resumed run keeps it.
    fn seed(&self) -> Result<u64> {
        if !self.secret_seed {
            return Ok(self.game.seed);
        }
        if !self.always_new && self.folder.join(layout::MANIFEST).exists() {
            let stored = read_plan(&self.folder)?.manifest().settings.seed;
            if seed::is_secret(stored) {
                return Ok(stored);
            }
        }
        let drawn = SeedChoice::Secret.draw()?;
        match self.shard() {
            Some(Shard { count: 2.., .. }) => Err(Error::input(format!(
                "with --seed secret each part would draw a seed of its own, and the parts could not be merged. Give all of them the same secret number, such as this new one: --seed {drawn}"
            ))),
            _ => Ok(drawn),
        }
    }

    /// Reads the bots, and gives the manifest that a new run of them would have.
    pub(super) fn read_bots(&self) -> Result<(Vec<Identified>, Manifest)> {
        self.check()?;
        let game = GameSettings { seed: self.seed()?, ..self.game };
        let Bots { players, opponents, .. } = &self.bots;
        let mut bots = bots::identify(&[&players[..], opponents].concat())?;
        if bots.iter().any(|bot| bot.is_read_from(&self.folder)) {
            return Err(Error::input(format!(
                "--out {} is one of the bots; give the run a folder of its own",
                self.folder.display()
            )));
        }
        let entrants = bots.iter().enumerate().map(|(index, bot)| {
            let role = if index < players.len() { Role::Player } else { Role::Opponent };
            Entrant::new(&bot.name, bot.hash, role, bot.source())
        });
        let Settings { games, ref format, ref openings, .. } = *self;
        let mut manifest =
            Manifest::new(game, format.clone(), games, openings, entrants.collect())?;
        manifest.libraries = Libraries::read(&self.sandbox.libraries)?.listed();
        ProtocolRule { given: self.protocol, limits: game.limits }.apply(&mut bots)?;
        // What can be refused without a build is refused now.
        let spoken = bots.iter().map(|bot| {
            let protocol = (!bot.has_failed()).then(|| bot.protocol.known().unwrap_or_default());
            (protocol, bot.is_submission)
        });
        protocols::failures(&Vec::from_iter(spoken), &manifest)?;
        if manifest.openings.len() < games.div_ceil(2) as usize && *openings != Openings::Start {
            log::warn!(
                "only {} for {} per pairing, so the openings repeat, and deterministic bots will repeat their games",
                counted(manifest.openings.len(), "opening"),
                counted(games, "game")
            );
        }
        Plan::new(manifest.clone()).map_err(Error::input)?;
        Ok((bots, manifest))
    }
}

/// One of several equal parts of a plan.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl Shard {
    /// Pairs of games are dealt round, so that a slow bot's games fall evenly on all parts.
    /// The deal depends on neither the order of the bots nor `--games`.
    pub fn share_of(self, plan: &Plan) -> impl Fn(usize) -> bool + use<> {
        let games = plan.manifest().games as usize;
        let mut by_name: Vec<usize> = (0..plan.game_count() / games).collect();
        by_name.sort_by_cached_key(|pairing| {
            let names = plan.game(pairing * games).names;
            (names.south.min(names.north), names.south.max(names.north))
        });
        let mut ranks = vec![0; by_name.len()];
        by_name.into_iter().enumerate().for_each(|(rank, pairing)| ranks[pairing] = rank);
        move |game| {
            (game % games / 2 * ranks.len() + ranks[game / games]) % self.count == self.number - 1
        }
    }
}
