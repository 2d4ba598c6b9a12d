//! `kalah report`.

use std::path::PathBuf;

use crate::cli::output;
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, format_size, parse_size, printable};
use crate::tournament::store::run::Run;
use crate::web;

const LEAST_SIZE: u64 = 250_000;

#[derive(clap::Args)]
pub struct Args {
    /// The run folder, in which report.html is written
    run: PathBuf,
    /// Leave out replays to stay within this size: 2MB, 25MB or none [default: 9.9MB]
    #[arg(long, value_name = "SIZE", value_parser = page_size)]
    max_size: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let max_bytes = args.max_size.unwrap_or(web::DEFAULT_REPORT_BYTES);
    let written = web::write_report_within(&Run::open(&args.run)?, max_bytes)?;
    if args.json {
        output::json(&written)?;
    } else {
        let path = written.report.to_string_lossy();
        let (size, replays) = (format_size(written.bytes), counted(written.replays, "replay"));
        outln!("Wrote {} ({size}, {replays}). Open it in a browser.", printable(&path));
        if let Some(notice) = &written.notice {
            noteln!("{notice} A larger --max-size holds more.");
        }
    }
    Ok(Exit::Done)
}

fn page_size(text: &str) -> Result<u64, String> {
    match parse_size(text)? {
        Some(..LEAST_SIZE) => Err("a report needs at least 250KB".into()),
        size => Ok(size.unwrap_or(u64::MAX)),
    }
}
