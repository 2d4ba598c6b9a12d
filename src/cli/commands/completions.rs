//! `kalah completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::support::error::{Exit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> Result<Exit> {
    // The generator panics when a write fails, so it never writes to a pipe itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::cli::Cli::command(), "kalah", &mut script);
    outln!("{}", String::from_utf8_lossy(&script).trim_end());
    Ok(Exit::Done)
}
