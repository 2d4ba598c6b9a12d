//! `kalah match`.

use std::path::Path;

use super::tournament::specs;
use crate::support::error::{Error, Exit, Result};
use crate::tournament::schedule::manifest::Format;
use crate::tournament::{self, Field, RunArgs};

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
        true => (&args.run.listed_bot, args.run.config.folder()),
        false => (&args.bot, Path::new("")),
    };
    if typed.len() != 2 {
        return Err(Error::input(format!(
            "a match needs two bots, not {}, as in: kalah match my-bot house:random\nPut a bot's command line in quotes.",
            typed.len()
        )));
    }
    let (players, as_typed) = (specs(typed, base)?, typed.clone());
    let field = Field {
        format: Format::Match,
        rounds: None,
        players,
        opponents: Vec::new(),
        folders: Vec::new(),
        as_typed,
    };
    tournament::conduct(&args.run, &field, super::tournament::events::printer)?;
    Ok(Exit::Done)
}
