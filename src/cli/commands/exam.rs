//! `kalah exam`.

use std::path::Path;

use crate::cli::flags::Conditions;
use crate::cli::terminal::review;
use crate::cli::{output, progress};
use crate::course::exam;
use crate::engine::bots::{self, BotSpec};
use crate::sandbox::{Interrupts, Launcher};
use crate::support::error::{Exit, Result};
use crate::tournament::seed::SeedChoice;

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a file, house:NAME or a quoted command line; several get the same positions
    #[arg(value_name = "BOT", required = true)]
    examined: Vec<String>,
    /// How many positions to ask
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    positions: u16,
    /// Chooses the positions; `secret` draws a new seed
    #[arg(long, value_name = "N|secret", default_value = "1")]
    seed: SeedChoice,
    /// Print JSON, one line for each bot
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    conditions: Conditions,
}

pub fn run(args: Args) -> Result<Exit> {
    let rules = args.conditions.rules.resolve()?;
    let settings = args.conditions.settings(rules, args.seed.draw()?)?;
    let specs = args.examined.iter().map(|text| BotSpec::parse(text, Path::new("")));
    let specs = specs.collect::<Result<Vec<_>>>()?;
    let launcher = Launcher::new(&args.conditions.sandbox.resolve())?;
    let bots = bots::prepare(&specs, &launcher, &progress::show)?;

    let interrupts = Interrupts::install();
    let count = args.positions.into();
    let questions =
        exam::choose_questions(&rules, settings.seed, count, interrupts, &progress::show)?;
    let attempt =
        |bot| exam::attempt(&launcher, bot, &settings, &questions, interrupts, &progress::show);
    let results = bots.iter().map(attempt).collect::<Result<Vec<_>>>()?;
    if args.json {
        results.iter().try_for_each(output::json)?;
    } else {
        outln!("{}", review::exam(&results));
    }
    Ok(Exit::Done)
}
