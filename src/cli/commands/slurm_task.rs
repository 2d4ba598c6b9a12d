//! `kalah slurm-task`, which each task of a job array runs.

use std::path::PathBuf;

use super::tournament::messages;
use crate::cli::flags::SandboxArgs;
use crate::engine::bots;
use crate::sandbox::{self, Interrupts, Launcher};
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, printable};
use crate::tournament::cluster::Task;
use crate::tournament::{PlayOptions, Starts, Workers};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of the submission, below RUN/slurm
    batch: PathBuf,
    /// Start every bot anew for each game
    #[arg(long)]
    fresh_processes: bool,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut task = Task::start(&args.batch)?;
    noteln!(
        "Playing {} on {}, {} at a time.",
        counted(task.games.len(), "game"),
        printable(&sandbox::host_name()),
        task.jobs
    );
    let manifest = task.part.manifest();
    let launcher = Launcher::new(&args.sandbox.resolve())?;
    launcher.hide(&task.whole_run);
    for class in &manifest.bot_folders {
        launcher.require_isolation()?;
        launcher.hide(&task.whole_run.join(class));
    }
    let on_progress = &crate::cli::progress::show;
    // Forgotten bots come last, and have no game to play.
    let entrants = manifest.entrants.iter().filter(|entrant| !entrant.is_forgotten());
    let bots = bots::restore(&task.whole_run, entrants, &launcher, on_progress)?;
    task.check_builds(&bots)?;
    let options =
        PlayOptions { jobs: task.jobs, fresh_processes: args.fresh_processes, trace: false };
    let interrupts = Interrupts::install();
    let (launcher, starts) = (&launcher, Starts::default());
    let workers = Workers { bots: &bots, launcher, options, interrupts, on_progress, starts };
    let mut print = messages::event_printer(task.part.folder(), false);
    workers.play(&mut task.part, task.games, None, &mut print)?;
    Ok(Exit::Done)
}
