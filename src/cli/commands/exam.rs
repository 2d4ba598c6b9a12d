//! `kalah exam`.

use std::path::Path;

use crate::cli::flags::Conditions;
use crate::cli::output;
use crate::cli::terminal::review;
use crate::course::exam;
use crate::engine::bots::{self, BotSpec};
use crate::sandbox::{Interrupts, Launcher};
use crate::support::error::{Exit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a file, house:NAME or a quoted command line; several get the same positions
    #[arg(value_name = "BOT", required = true)]
    sitters: Vec<String>,
    /// How many positions to ask
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    positions: u16,
    /// Chooses the positions
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print JSON, one line for each bot
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    conditions: Conditions,
}

pub fn run(args: Args) -> Result<Exit> {
    let rules = args.conditions.rules.resolve()?;
    let settings = args.conditions.settings(rules, args.seed)?;
    let specs = args.sitters.iter().map(|text| BotSpec::parse(text, Path::new("")));
    let specs = specs.collect::<Result<Vec<_>>>()?;
    let launcher = Launcher::new(&args.conditions.sandbox.resolve())?;
    let bots = bots::prepare(&specs, &launcher, &crate::cli::progress::show)?;

    let interrupts = Interrupts::install();
    let paper = exam::set_paper(&rules, args.seed, args.positions.into(), interrupts)?;
    let marks = bots.iter().map(|bot| exam::sit(&launcher, bot, &settings, &paper, interrupts));
    let marks = marks.collect::<Result<Vec<_>>>()?;
    if args.json {
        marks.iter().try_for_each(output::json)?;
    } else {
        outln!("{}", review::exam(&marks));
    }
    Ok(Exit::Done)
}
