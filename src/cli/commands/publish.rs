//! `kalah publish`.

use std::path::PathBuf;

use crate::cli::output;
use crate::course::publish::{ALIASES, publish};
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, shell_word};
use crate::web;

#[derive(clap::Args)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// The folder to hand out [default: published in the run folder]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let out = args.out.unwrap_or_else(|| args.run.join("published"));
    let published = publish(&args.run, &out, web::write_full_report)?;
    if args.json {
        output::json(&published)?;
        return Ok(Exit::Done);
    }
    outln!(
        "Published the standings, report.html and {} in {}, with {} under an alias.",
        counted(published.games, "game"),
        shell_word(&published.folder),
        counted(published.aliases.len(), "bot")
    );
    let table = shell_word(&args.run.join(ALIASES).to_string_lossy());
    outln!(
        "Hand out that folder only. {table} says who is who; each feedback page gives its student's own alias."
    );
    Ok(Exit::Done)
}
