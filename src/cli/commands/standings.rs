//! `kalah standings`.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use crate::support::error::{Exit, Result};
use crate::support::layout;
use crate::tournament::results;
use crate::tournament::scoring::Standings;
use crate::tournament::store::run::Run;

#[derive(clap::Args)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let was_playing = is_being_played(&args.run);
    let run = Run::open(&args.run)?;
    let standings = Standings::of(&run);
    results::print_of(&run, &standings, args.json)?;
    results::write_files_of(&run, &standings)?;
    if is_being_played(&args.run) {
        noteln!("The run is still being played, so these are the standings so far.");
    } else if was_playing {
        // It ended meanwhile, and our files may have replaced its final ones.
        drop(run);
        results::write_files(&Run::open(&args.run)?)?;
    } else if !run.is_finished() {
        noteln!(
            "To play the rest, repeat the command that started the run, or merge its other shards."
        );
    }
    Ok(Exit::Done)
}

fn is_being_played(folder: &Path) -> bool {
    File::open(folder.join(layout::LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
