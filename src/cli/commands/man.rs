//! `kalah man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;

use crate::support::error::{Error, Exit, IoContext, Result};
use crate::support::text::did_you_mean;

#[derive(clap::Args)]
pub struct Args {
    /// The command whose page to print [default: kalah itself]
    command: Option<String>,
    /// Write every page into this folder, as kalah.1, kalah-check.1 and so on
    #[arg(long, value_name = "FOLDER", conflicts_with = "command")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut kalah = crate::cli::Cli::command().disable_help_subcommand(true);
    if let Some(folder) = &args.out {
        std::fs::create_dir_all(folder).writing(folder)?;
        clap_mangen::generate_to(kalah, folder).writing(folder)?;
        noteln!("Wrote the manual pages to {}.", folder.display());
        return Ok(Exit::Done);
    }
    kalah.build();
    let command = match &args.command {
        None => &kalah,
        Some(name) => kalah.find_subcommand(name).ok_or_else(|| {
            let names = kalah.get_subcommands().map(clap::Command::get_name);
            Error::input(format!("kalah has no command `{name}`.{}", did_you_mean(name, names)))
        })?,
    };
    let mut page = Vec::new();
    Man::new(command.clone()).render(&mut page).trying_to("lay out the page")?;
    outln!("{}", String::from_utf8_lossy(&page).trim_end());
    Ok(Exit::Done)
}
