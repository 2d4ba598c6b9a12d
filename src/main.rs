//! The `kalah` command. `docs/architecture.md` maps these modules.

#[macro_use]
mod cli;
mod course;
mod engine;
mod ladder;
mod sandbox;
mod support;
mod tournament;
mod web;

use std::process::ExitCode;

use crate::cli::output;
use crate::support::{error, text};

fn main() -> ExitCode {
    sandbox::run_if_helper();
    sandbox::survive_file_size_limit();
    output::install_logger();
    let result = cli::run().and_then(|exit| output::finish().map(|()| exit));
    cli::progress::clear();
    match &result {
        Ok(_) => {}
        Err(error::Error::Interrupted) => noteln!("Interrupted."),
        Err(error) => {
            let style = anstyle::AnsiColor::Red.on_default().bold();
            noteln!("{style}error:{style:#} {}", text::printable_lines(&error.to_string()));
        }
    }
    ExitCode::from(error::exit_status(&result))
}
