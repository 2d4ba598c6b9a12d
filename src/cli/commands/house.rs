//! `kalah house`, the command that the referee launches for a house bot.

use crate::engine::house::{self, Kind};
use crate::support::error::{Exit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// first, random, greedy, minimax:DEPTH or perfect
    kind: Kind,
}

pub fn run(args: Args) -> Result<Exit> {
    house::play(args.kind, std::io::stdin().lock(), std::io::stdout().lock())?;
    Ok(Exit::Done)
}
