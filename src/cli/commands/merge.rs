//! `kalah merge`.

use std::path::PathBuf;

use serde_json::json;

use super::standings;
use crate::cli::output;
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, printable, shell_word};
use crate::tournament::cluster::{self, Merged};
use crate::tournament::store::run::Run;

const MISSING_NAMED: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The run folders that were played with --shard
    #[arg(required = true, value_name = "RUN")]
    parts: Vec<PathBuf>,
    /// The folder for the whole run; it may hold some of the parts already
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let Merged { run, changes, lock: _lock } = cluster::merge(&args.parts, &args.out)?;
    let standings = standings::write_results(&run)?;
    if args.json {
        let mut fields = standings::to_json(&run, &standings);
        fields["added"] = json!(changes.added);
        fields["conflicts"] = json!(changes.conflicts);
        fields["missing"] = run.missing().map(|game| json!(run.plan().game(game).id())).collect();
        output::json(&fields)?;
    } else {
        standings::print(&run, &standings, false)?;
    }
    let out = shell_word(&args.out.to_string_lossy());
    noteln!(
        "Merged {} into {out}: {}.",
        counted(args.parts.len(), "part"),
        counted(changes.added, "new game")
    );
    cluster::report_conflicts(&changes.conflicts, &args.out);
    name_missing_games(&run, &out);
    Ok(Exit::Done)
}

fn name_missing_games(run: &Run, out: &str) {
    let missing = run.missing().count();
    let lost_to_a_build = run.games_to_play().count() - missing;
    if lost_to_a_build > 0 {
        log::warn!(
            "a bot that was built for one part could not be built for another, and forfeited {} \
             there. To play them again, repeat the command with --out {out} and no --shard.",
            counted(lost_to_a_build, "game")
        );
    }
    if missing == 0 {
        return;
    }
    log::warn!("{} missing:", counted(missing, "game"));
    for game in run.missing().take(MISSING_NAMED).map(|game| run.plan().game(game)) {
        let names = game.names.map(printable);
        noteln!("  {:.8}  {} v {}", game.id(), names.south, names.north);
    }
    if missing > MISSING_NAMED {
        noteln!("  ... (--json lists them all)");
    }
    noteln!("Merge the other parts, or repeat the run's command with --out {out} and no --shard.");
}
