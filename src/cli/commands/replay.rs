//! `kalah replay`.

use std::path::PathBuf;

use crate::cli::open::open;
use crate::cli::output;
use crate::cli::terminal::listing::{self, Filter};
use crate::cli::terminal::replay::Replay;
use crate::cli::terminal::stepper;
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{counted, shell_word};

#[derive(clap::Args)]
pub struct Args {
    /// A run folder, or a file of logged games
    run: PathBuf,
    /// The game to show: the first digits of its id [default: list the games]
    game: Option<String>,
    /// List only this bot's games; give it twice for the games between two bots
    #[arg(long, value_name = "NAME", conflicts_with = "game")]
    bot: Vec<String>,
    /// List only the games that were forfeited; with --bot, by that bot
    #[arg(long, alias = "forfeit", conflicts_with = "game")]
    forfeits: bool,
    /// List only the games that --bot lost [default: the first bot of a match]
    #[arg(long, conflicts_with = "game")]
    lost: bool,
    /// Find the losing move of GAME, or of the first game listed, and show it in a browser
    #[arg(long, conflicts_with_all = ["json", "step", "attempt"])]
    open: bool,
    /// Show only the board after this move; 0 is the start
    #[arg(long = "move", aliases = ["turn", "at"], value_name = "N")]
    at_move: Option<usize>,
    /// Step through the game with the arrow keys
    #[arg(long, conflicts_with = "json")]
    step: bool,
    /// Show this attempt at a game that was played again [default: the one that counts]
    #[arg(long, value_name = "N")]
    attempt: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    if args.game.is_none() && args.at_move.is_none() && args.attempt.is_none() && !args.step {
        let filter = Filter { bots: args.bot, forfeits: args.forfeits, lost: args.lost };
        let is_narrowed = filter.lost || filter.forfeits || !filter.bots.is_empty();
        if is_narrowed || !args.open {
            listing::print(&args.run, filter.clone(), args.json)?;
        }
        if args.open {
            let game = is_narrowed.then(|| listing::first(&args.run, filter)).transpose()?;
            open(&args.run, game.flatten(), None)?;
        }
        return Ok(Exit::Done);
    }
    // With no GAME, the empty prefix finds the game of a file that holds only one.
    let replay = Replay::open(&args.run, args.game.as_deref().unwrap_or(""), args.attempt)?;
    let last = replay.move_count();
    if args.at_move.is_some_and(|wanted| wanted > last) {
        let moves = counted(last, "move");
        return Err(Error::input(format!("the game has {moves}; give --move from 0 to {last}")));
    }
    if args.open {
        open(&args.run, Some(replay.record().id), args.at_move)?;
    } else if args.json {
        output::json(&replay.to_json(args.at_move))?;
    } else if args.step {
        stepper::step_through(&replay, args.at_move.unwrap_or(0))?;
    } else if let Some(moves) = args.at_move {
        outln!("{}\n\n{}", replay.heading(), replay.frame(moves));
        outln!("\nPosition: {}", replay.position_after(moves).position());
    } else {
        outln!("{}", replay.heading());
        (0..=last).for_each(|moves| outln!("\n{}", replay.frame(moves)));
        replay.printed().for_each(|printed| outln!("\n{printed}"));
        let record = replay.record();
        if let Some(cause) = replay.cause() {
            outln!("\n{cause}");
        } else if args.run.is_dir() && record.result.winner().is_some() && record.faults.is_empty()
        {
            let run = shell_word(&args.run.to_string_lossy());
            noteln!("To find the losing move: kalah replay {run} {:.12} --open", record.id);
        }
    }
    Ok(Exit::Done)
}
