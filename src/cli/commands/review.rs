//! `kalah review`.

use std::path::PathBuf;

use crate::cli::{output, progress, terminal};
use crate::sandbox::{Interrupts, KeepAwake, physical_cores};
use crate::support::error::{Error, Exit, Result};
use crate::tournament::review::{NodeLimit, review_run};
use crate::tournament::store::run::Run;
use crate::web;

#[derive(clap::Args)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// Nodes to search for one position: 500k, 20M or none [default: as before, or 2M]
    #[arg(long, value_name = "N", value_parser = NodeLimit::parse)]
    nodes: Option<NodeLimit>,
    /// Games to review at once; the result is the same [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let run = Run::open_any(&args.run)?;
    if !run.is_finished() {
        log::warn!("the run is unfinished; review it again when the rest of its games are played");
    }
    let _awake = KeepAwake::start();
    let jobs = args.jobs.map_or_else(physical_cores, usize::from);
    let reviews = review_run(&run, args.nodes, jobs, Interrupts::install(), &progress::show);
    if let Err(Error::Interrupted) = reviews {
        noteln!("The finished games are saved; the same command goes on from here.");
    }
    let reviews = reviews?;
    if run.folder().join("report.html").exists() {
        web::write_report(&run)?;
    }
    if args.json {
        output::json(&serde_json::json!({
            "games": run.played(),
            "method": reviews.method(),
            "bots": reviews.bots(),
        }))?;
    } else {
        outln!("{}", terminal::review::review(&reviews));
    }
    Ok(Exit::Done)
}
