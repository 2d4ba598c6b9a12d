//! `kalah perft`.

use mancala_referee::rules::perft;

use crate::cli::flags::RulesArgs;
use crate::cli::output;
use crate::support::error::{Exit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The length of the sequences, up to 1000
    #[arg(value_parser = clap::value_parser!(u32).range(..=1000))]
    depth: u32,
    /// Where they begin, as in 4,4,4,4,4,4/0/4,4,4,4,4,4/0/s [default: the start]
    position: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: RulesArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let game = args.rules.game_from(args.position.as_deref())?;
    let nodes = perft(&game, args.depth);
    if args.json {
        output::json(
            &serde_json::json!({"position": game.position(), "depth": args.depth, "nodes": nodes}),
        )?;
    } else {
        outln!("{nodes}");
    }
    Ok(Exit::Done)
}
