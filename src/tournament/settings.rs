//! The flags that `match` and `tournament` share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use mancala_referee::record::FaultPolicy;

use crate::cli::flags::{ConfigFile, LimitArgs, RulesArgs, SandboxArgs, one_of};
use crate::engine::planned_game::GameSettings;
use crate::sandbox;
use crate::support::error::Result;
use crate::support::text::parse_duration_ms;
use crate::tournament::cluster::SlurmArgs;
use crate::tournament::schedule::manifest::{DEFAULT_SEED, MAX_GAMES_PER_PAIRING};
use crate::tournament::schedule::plan::Plan;
use crate::tournament::scoring::SprtArgs;

const MAX_JOBS: i64 = 1024;

#[derive(Clone, Debug, clap::Args)]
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
    /// The seed for openings and for the bots [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Games to play at once [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    pub jobs: Option<u16>,
    /// Start every bot anew for each game, even one that offers to be reused
    #[arg(long)]
    pub fresh_processes: bool,
    /// Play only part M of N of the plan; `kalah merge` joins the parts
    #[arg(long, value_name = "M/N")]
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
    pub config: ConfigFile,
    #[command(flatten)]
    pub rules: RulesArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub sandbox: SandboxArgs,
    #[command(flatten)]
    pub sprt: SprtArgs,
    #[command(flatten)]
    pub slurm: SlurmArgs,
    /// The flags above that a cluster's tasks need too.
    #[arg(skip)]
    pub task_flags: Vec<OsString>,
}

impl RunArgs {
    pub fn settings(&self) -> Result<GameSettings> {
        let limits = self.limits.resolve()?;
        let (on_fault, seed) =
            (self.on_fault.unwrap_or_default(), self.seed.unwrap_or(DEFAULT_SEED));
        Ok(GameSettings { rules: self.rules.resolve()?, limits, on_fault, seed })
    }

    /// The trace of two games at once would be unreadable.
    pub fn jobs(&self) -> usize {
        self.jobs
            .map_or_else(|| if self.trace { 1 } else { sandbox::physical_cores() }, usize::from)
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

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        match (number.trim().parse(), count.trim().parse()) {
            (Ok(number), Ok(count)) if (1..=count).contains(&number) => Ok(Shard { number, count }),
            _ => Err("write M/N with M from 1 to N, such as 2/3"),
        }
    }
}

fn budget_ms(text: &str) -> Result<u64, String> {
    parse_duration_ms(text)?
        .filter(|&ms| ms > 0)
        .ok_or_else(|| "write the time that you have, such as 8h".into())
}
