//! `kalah audit`.

use std::path::{Path, PathBuf};

use crate::cli::output;
use crate::course::audit::{self, AUDIT, Finding};
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, printable, shell_word};

#[derive(clap::Args)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// Also write the students' source as JPlag and Dolos take it, with the kits as base code
    #[arg(long, value_name = "FOLDER")]
    export: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let audit = audit::write_audit(&args.run, args.export.as_deref())?;
    if args.json {
        output::json(&audit)?;
        return Ok(Exit::Done);
    }
    for Finding { finding, bot, other, evidence } in &audit.findings {
        let other = other.as_ref().map(|it| format!(", with {}", printable(it)));
        outln!("{}: {finding}{}", printable(bot), other.unwrap_or_default());
        outln!("  {}\n", printable(evidence));
    }
    let bots = counted(audit.bots, "bot");
    match audit.findings.len() {
        0 => outln!("Nothing was found in {bots}."),
        count => outln!(
            "{} in {bots}. A finding is a reason to look, not proof, and it changes no grade.",
            counted(count, "finding")
        ),
    }
    audit.skipped.iter().for_each(|note| noteln!("{}", printable(note)));
    noteln!("Wrote {}", shown(&args.run.join(AUDIT)));
    if let Some(folder) = &args.export {
        match audit.commands.is_empty() {
            true => outln!("\nExported to {}, but no two bots share a language.", shown(folder)),
            false => {
                outln!("\nTo compare the sources more deeply, run these in {}:", shown(folder))
            }
        }
        audit.commands.iter().for_each(|command| outln!("  {command}"));
    }
    Ok(Exit::Done)
}

/// For `grade`, whose grades stand whether or not the run can be audited.
pub fn warn_of_findings(run: &Path) {
    match audit::findings(run).map(|findings| findings.len()) {
        Ok(0) => {}
        Ok(count) => log::warn!(
            "`kalah audit {}` has {} to look at before you release these grades",
            shown(run),
            counted(count, "finding")
        ),
        Err(why) => log::warn!("the run could not be audited: {why}"),
    }
}

fn shown(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}
