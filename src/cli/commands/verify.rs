//! `kalah verify`.

use std::path::PathBuf;

use crate::cli::output;
use crate::ladder;
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, printable};
use crate::tournament::store::run::is_ladder;
use crate::tournament::verify::verify;

#[derive(clap::Args)]
pub struct Args {
    /// A run folder, a ladder's folder, or a file of logged games
    run: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let is_ladder = is_ladder(&args.run);
    let verification = if is_ladder { ladder::verify(&args.run) } else { verify(&args.run) }?;
    let exit = if verification.ok { Exit::Done } else { Exit::FaultFound };
    if args.json {
        return output::json(&verification).map(|()| exit);
    }
    for finding in &verification.findings {
        outln!("{}", printable(&finding.to_string()));
    }
    if verification.finding_count > verification.findings.len() {
        outln!("... and {} more", verification.finding_count - verification.findings.len());
    }
    let games = counted(verification.games, "game");
    match (verification.ok, verification.completeness_checked) {
        (false, _) => {
            outln!("Not verified: {} in {games}.", counted(verification.finding_count, "problem"))
        }
        (true, true) if is_ladder => outln!(
            "Verified {games}: each follows the rules, none is doubled, and no game or upload is lost."
        ),
        (true, true) => outln!(
            "Verified {games}: each follows the rules, none is missing, and the CSV files match the log."
        ),
        (true, false) => outln!("Verified {games}: each follows the rules."),
    }
    if verification.superseded > 0 {
        outln!(
            "Superseded, and kept only for the record: {}.",
            counted(verification.superseded, "game")
        );
    }
    if !verification.completeness_checked {
        outln!("This is a file of games with no plan, so completeness was not checked.");
    }
    Ok(exit)
}
