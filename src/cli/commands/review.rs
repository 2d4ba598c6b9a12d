//! `kalah review`.

use std::path::PathBuf;

use mancala_referee::rules::Rules;

use crate::cli::{output, progress, terminal};
use crate::sandbox::{Interrupts, KeepAwake, physical_cores};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{counted, printable, rule_flags, shell_word};
use crate::tournament::review::{NodeLimit, review_run, write_blunders};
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
    /// Write the positions in which a bot blundered, for `kalah exam --positions-file`
    #[arg(long, value_name = "FILE")]
    blunders: Option<PathBuf>,
    /// Whose blunders [default: the first bot of a match]
    #[arg(long, value_name = "NAME", requires = "blunders")]
    bot: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let run = Run::open_any(&args.run)?;
    if !run.is_finished() {
        log::warn!("the run is unfinished; review it again when the rest of its games are played");
    }
    let own_bot = |_| terminal::listing::own_bot(&args.run, args.bot.as_deref());
    let blunderer = args.blunders.as_ref().map(own_bot).transpose()?;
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
    noteln!("review.csv and moves.csv are in {}", shell_word(&args.run.to_string_lossy()));
    if let Some((path, bot)) = args.blunders.zip(blunderer) {
        let count = write_blunders(&run, &reviews, &bot, &path)?;
        let (bot, file) = (printable(&bot), shell_word(&path.to_string_lossy()));
        noteln!("Wrote {} of {bot} to {file}.", counted(count, "blunder"));
        if count > 0 {
            let mut words = vec![format!("kalah exam BOT --positions-file {file}")];
            words.extend(rule_flags(&Rules::default(), &run.manifest().settings.rules));
            noteln!("To try a bot on them: {}", words.join(" "));
        }
    }
    Ok(Exit::Done)
}
