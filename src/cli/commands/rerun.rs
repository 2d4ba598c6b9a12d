//! `kalah rerun`.

use std::path::PathBuf;

use crate::cli::flags::SandboxArgs;
use crate::cli::output;
use crate::course::rerun::{self, Difference, Rerun};
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, printable};

const MAX_REASON_CHARACTERS: usize = 1_000;

#[derive(clap::Args)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// The game's id, or its first digits; the id on a student's page works too
    game: String,
    /// Make the new game count; the logged one stays on record
    #[arg(long, requires = "reason")]
    replace: bool,
    /// Why it is replaced, for the record
    #[arg(long, value_name = "TEXT", requires = "replace", value_parser = reason)]
    reason: Option<String>,
    /// Show every line to (>) and from (<) the bots, and their stderr (!)
    #[arg(long)]
    trace: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

fn reason(text: &str) -> Result<String, String> {
    match text.trim().chars().count() {
        1..=MAX_REASON_CHARACTERS => Ok(text.trim().to_owned()),
        _ => Err(format!("give a reason of at most {MAX_REASON_CHARACTERS} characters")),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let options = rerun::RerunOptions {
        replace_because: args.reason.as_deref(),
        trace: args.trace,
        sandbox: &args.sandbox.resolve(),
        on_progress: &crate::cli::progress::show,
        write_report: crate::web::write_report,
    };
    let outcome = rerun::rerun(&args.run, &args.game, &options)?;
    if args.json {
        output::json(&outcome)?;
    } else {
        describe(&outcome).iter().for_each(|line| outln!("{}", printable(line)));
    }
    Ok(Exit::Done)
}

fn describe(outcome: &Rerun) -> Vec<String> {
    let Rerun { game, south, north, logged, rerun, .. } = outcome;
    let mut lines = vec![format!("Game {game:.8}: {south} (South) against {north} (North)")];
    match &outcome.first_difference {
        None => lines.push(format!(
            "It went the same way, in all {}: {}",
            counted(logged.moves, "move"),
            logged.words
        )),
        Some(Difference { turn, position, logged: then, rerun: now }) => lines.extend([
            match turn {
                0 => "It first differs at start-up:".into(),
                _ => format!("It first differs on turn {turn}, at {position}:"),
            },
            format!("  logged: {then}"),
            format!("  now:    {now}"),
            "How it ends:".into(),
            format!("  logged: {}", logged.words),
            format!("  now:    {}", rerun.words),
        ]),
    }
    if outcome.replaced {
        lines.push(format!(
            "The new game counts, as attempt {}, and the standings are rewritten. Review and grade again to see what moves.",
            rerun.attempt
        ));
    } else if !outcome.same {
        lines.push("The logged game still counts. With --replace --reason TEXT it is played once more, and that game counts.".into());
    }
    lines
}
