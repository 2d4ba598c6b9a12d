//! `kalah review`.

use std::path::PathBuf;

use mancala_referee::rules::Rules;

use crate::cli::{output, progress, terminal};
use crate::sandbox::{Interrupts, KeepAwake, physical_cores};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{counted, printable, rule_flags, shell_word};
use crate::tournament::review::{NodeLimit, Resources, Wanted, review, write_blunders};
use crate::tournament::store::run::Run;
use crate::web;

#[derive(clap::Args)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// Nodes to search for one position: 500k, 20M or none [default: as in the earlier review, or
    /// none where the board allows it, or 2M]
    #[arg(long, value_name = "N", value_parser = NodeLimit::parse)]
    nodes: Option<NodeLimit>,
    /// Games to review at once; the result is the same [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Memory for the solver's tables; the result is the same [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = super::solve::memory)]
    memory: Option<u64>,
    /// Replace the run's earlier review, instead of keeping its figures
    #[arg(long)]
    anew: bool,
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
    let resources = Resources {
        jobs: args.jobs.map_or_else(physical_cores, usize::from),
        memory: args.memory.unwrap_or(Resources::DEFAULT_MEMORY),
        interrupts: Interrupts::install(),
        on_progress: &progress::show,
    };
    let wanted = if args.anew { Wanted::Anew(args.nodes) } else { Wanted::Complete(args.nodes) };
    let (reviews, folder) = (review(&run, wanted, &resources), args.run.to_string_lossy());
    let folder = shell_word(&folder);
    if let Err(Error::Interrupted) = reviews {
        noteln!("The finished games are saved; `kalah review {folder}` goes on from here.");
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
    if !reviews.method().is_current() {
        noteln!(
            "Another release of kalah made this review, and its figures are kept. For a new one, which may \
             judge more moves and so change grades: kalah review {folder} --anew"
        );
    }
    noteln!("review.csv and moves.csv are in {folder}");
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
