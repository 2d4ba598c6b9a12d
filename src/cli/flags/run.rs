//! The flags that `match` and `tournament` share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use mancala_referee::record::{Digest, FaultPolicy};

use super::slurm::SlurmArgs;
use super::sprt::SprtArgs;
use super::{Conditions, one_of};
use crate::engine::bots::Libraries;
use crate::sandbox;
use crate::support::error::{Error, Result};
use crate::support::text::parse_duration_ms;
use crate::tournament::formats::Format;
use crate::tournament::manifest::MAX_GAMES_PER_PAIRING;
use crate::tournament::openings::Openings;
use crate::tournament::seed::SeedChoice;
use crate::tournament::{Bots, PlayOptions, Settings, Shard, Split};

const DEFAULT_GAMES: u32 = 10;
const DEFAULT_SPRT_CAP: u32 = 2_000;
const MAX_JOBS: i64 = 1024;

#[derive(clap::Args)]
pub struct RunArgs {
    /// The run folder [default: a folder under results/]
    #[arg(long, value_name = "RUN")]
    pub out: Option<PathBuf>,
    /// Games per pairing; each opening is played from both seats [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GAMES_PER_PAIRING)))]
    pub games: Option<u32>,
    /// start, balanced, or a file of positions [default: balanced; start with a pie rule]
    #[arg(long, value_name = "WHICH")]
    pub openings: Option<PathBuf>,
    /// What follows a late, illegal or malformed move [default: forfeit]
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = one_of(FaultPolicy::ALL, FaultPolicy::name))]
    pub on_fault: Option<FaultPolicy>,
    /// The seed for openings and for the bots; for grades, `secret` draws one [default: 1]
    #[arg(long, value_name = "N|secret")]
    pub seed: Option<SeedChoice>,
    /// Games to play at once [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    pub jobs: Option<u16>,
    /// Start every bot anew for each game, even one that offers to be reused
    #[arg(long)]
    pub fresh_processes: bool,
    /// Play only part M of N of the plan; `kalah merge` joins the parts
    #[arg(long, value_name = "M/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Print the plan and its worst-case duration, and play nothing
    #[arg(long)]
    pub dry_run: bool,
    /// With --dry-run, propose settings that fit this time, such as 8h
    #[arg(long, value_name = "TIME", value_parser = budget_ms)]
    pub budget: Option<u64>,
    /// Show every line to (>) and from (<) the bots, and their stderr (!)
    #[arg(long)]
    pub trace: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// A BOT from the settings file's `bots` list
    #[arg(long, hide = true)]
    pub listed_bot: Vec<String>,
    #[command(flatten)]
    pub conditions: Conditions,
    #[command(flatten)]
    pub sprt: SprtArgs,
    #[command(flatten)]
    pub slurm: SlurmArgs,
    /// The flags above that a cluster's tasks need too.
    #[arg(skip)]
    pub task_flags: Vec<OsString>,
}

impl RunArgs {
    /// `as_typed` has the bots as they were named, which tells one default folder from another.
    pub fn resolve(&self, bots: Bots, format: Format, as_typed: &[String]) -> Result<Settings> {
        let slurm = self.slurm.clone().resolve(self.task_flags.clone());
        if self.shard.is_some() && slurm.is_some() {
            return Err(Error::input("--slurm splits the plan itself; leave out --shard"));
        }
        if self.budget.is_some() && !self.dry_run {
            return Err(Error::input("--budget only proposes settings; add --dry-run"));
        }
        let rules = self.conditions.rules.resolve()?;
        let (seed, secret_seed) = match self.seed.unwrap_or_default() {
            SeedChoice::Number(seed) => (seed, false),
            // It stands in the folder's name for whichever secret the run draws.
            SeedChoice::Secret => (u64::MAX, true),
        };
        let mut game = self.conditions.settings(rules, seed)?;
        game.on_fault = self.on_fault.unwrap_or_default();

        // Each match gets a new folder, and a tournament the one that the same command had before.
        let always_new = self.out.is_none() && format.is_match() && slurm.is_none();
        let mut name = if always_new {
            format!("match-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"))
        } else {
            // The number of games and the bots' content are left out: changing those extends the run.
            let openings = self.openings.as_deref().map(Path::to_string_lossy);
            let mut command =
                serde_json::json!([game, format.name(), openings, as_typed]).to_string();
            command.extend(self.conditions.protocol.given.map(|protocol| protocol.name()));
            let libraries = Libraries::read(&self.conditions.sandbox.resolve().libraries)?;
            command.extend(libraries.listed());
            format!("tournament-{:.6}", Digest::of(&[command.as_bytes()]))
        };
        name.extend(self.shard.map(|shard| format!("-part-{}-of-{}", shard.number, shard.count)));

        // The trace of two games at once would be unreadable.
        let default_jobs = if self.trace { 1 } else { sandbox::physical_cores() };
        let jobs = self.jobs.map_or(default_jobs, usize::from);
        Ok(Settings {
            bots,
            games: self.games.unwrap_or(format.sprt().map_or(DEFAULT_GAMES, |_| DEFAULT_SPRT_CAP)),
            format,
            game,
            secret_seed,
            protocol: self.conditions.protocol.given,
            openings: Openings::chosen(self.openings.as_deref(), &rules),
            folder: self.out.clone().unwrap_or_else(|| Path::new("results").join(name)),
            always_new,
            sandbox: self.conditions.sandbox.resolve(),
            options: PlayOptions { jobs, fresh_processes: self.fresh_processes, trace: self.trace },
            split: slurm.map(Split::Slurm).or(self.shard.map(Split::Shard)),
        })
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let (number, count) = text.split_once('/').unwrap_or_default();
    match (number.trim().parse(), count.trim().parse()) {
        (Ok(number), Ok(count)) if (1..=count).contains(&number) => Ok(Shard { number, count }),
        _ => Err("write M/N with M from 1 to N, such as 2/3"),
    }
}

fn budget_ms(text: &str) -> Result<u64, String> {
    parse_duration_ms(text)?
        .filter(|&ms| ms > 0)
        .ok_or_else(|| "write the time that you have, such as 8h".into())
}
