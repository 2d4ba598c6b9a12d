//! `kalah match`.

use std::path::Path;

use super::tournament::{play, specs};
use crate::cli::flags::RunArgs;
use crate::cli::open::open;
use crate::cli::terminal::listing::{self, Filter};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::shell_word;
use crate::tournament::Bots;
use crate::tournament::formats::Format;
use crate::tournament::scoring::MatchSummary;

#[derive(clap::Args)]
pub struct Args {
    /// Two bots: folders, files, house:NAME or quoted command lines. The first is South first
    #[arg(value_name = "BOT")]
    bot: Vec<String>,
    /// Afterwards, show where the first bot lost a game, here and in a browser
    #[arg(long, conflicts_with_all = ["dry_run", "shard"])]
    open: bool,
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
    let Some(run) = play(&args.run.resolve(bots, format, typed)?, &args.run)? else {
        return Ok(Exit::Done);
    };
    let filter = Filter { bots: Vec::new(), forfeits: false, lost: true };
    if args.open {
        open(run.folder(), listing::first(run.folder(), filter)?, None)?;
    } else if MatchSummary::of(&run).losses > 0 {
        let folder = shell_word(&run.folder().to_string_lossy());
        noteln!("To see where a game was lost: kalah replay {folder} --lost --open");
    }
    Ok(Exit::Done)
}
