//! `kalah cache`.

use crate::cli::output;
use crate::engine::bots::cache_usage::{self, Usage};
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, format_size, printable};

#[derive(clap::Args)]
pub struct Args {
    /// What to do
    #[arg(value_enum, default_value_t, ignore_case = true)]
    action: Action,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Action {
    /// Say where the cache is and how large
    #[default]
    Show,
    /// Delete its builds, tables and solved positions, unless a run is using them
    #[value(alias = "clean")]
    Clear,
}

pub fn run(args: Args) -> Result<Exit> {
    let usage = Usage::measure()?;
    if args.action == Action::Clear {
        cache_usage::clear()?;
    }
    let folder = usage.folder.to_string_lossy();
    let builds = format!("{} ({})", counted(usage.builds, "build"), format_size(usage.build_bytes));
    let tables =
        format!("{} ({})", counted(usage.tables, "endgame table"), format_size(usage.table_bytes));
    let held = match usage.solved_bytes {
        0 => format!("{builds} and {tables}"),
        bytes => format!("{builds}, {tables} and solved positions ({})", format_size(bytes)),
    };
    match args.action {
        _ if args.json => output::json(&usage)?,
        Action::Show => {
            outln!("{} holds {held}.", printable(&folder));
            noteln!("`kalah cache clear` deletes them, and KALAH_CACHE chooses another folder.");
        }
        Action::Clear => outln!("Deleted {held} from {}.", printable(&folder)),
    }
    Ok(Exit::Done)
}
