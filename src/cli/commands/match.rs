//! `kalah match`.

use std::path::Path;

use super::tournament::{play, specs};
use crate::cli::flags::RunArgs;
use crate::support::error::{Error, Exit, Result};
use crate::tournament::Bots;
use crate::tournament::formats::Format;

#[derive(clap::Args)]
pub struct Args {
    /// Two bots: folders, files, house:NAME or quoted command lines. The first is South first
    #[arg(value_name = "BOT")]
    bot: Vec<String>,
    #[command(flatten)]
    pub run: RunArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    // A tournament's settings file may be borrowed for its rules and limits alone.
    let (typed, base) = match args.bot.is_empty() {
        true => (&args.run.listed_bot, args.run.conditions.file.folder()),
        false => (&args.bot, Path::new("")),
    };
    if typed.len() != 2 {
        return Err(Error::input(format!(
            "a match needs two bots, not {}, as in: kalah match my-bot house:random\nPut a bot's command line in quotes.",
            typed.len()
        )));
    }
    let bots = Bots { players: specs(typed, base)?, ..Bots::default() };
    let format = Format::Match { sprt: args.run.sprt.resolve()? };
    play(&args.run.resolve(bots, format, typed)?, &args.run)
}
