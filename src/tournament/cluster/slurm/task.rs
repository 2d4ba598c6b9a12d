//! What one task of the array has to play.

use std::path::{Path, PathBuf};

use super::batch::Batch;
use crate::engine::bots::Bot;
use crate::sandbox;
use crate::support::error::{Error, IoContext, Result};
use crate::tournament::manifest::BuildStatus;
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::run::{Outcome, Run, read_plan, write_plan};

pub struct Task {
    /// The folder of the whole run, which a task only reads.
    pub whole_run: PathBuf,
    /// A new folder of the task's own.
    pub part: Run,
    /// Its share, less what it finished before it was requeued.
    pub games: Vec<usize>,
    pub jobs: usize,
}

impl Task {
    pub fn start(batch_folder: &Path) -> Result<Task> {
        let number = slurm_number("SLURM_ARRAY_TASK_ID")
            .ok_or_else(|| Error::input("only Slurm starts this command; see --slurm"))?;
        let batch = Batch::open(&dunce::canonicalize(batch_folder).reading(batch_folder)?)?;
        let plan = read_plan(&batch.folder)?;
        let share = batch.shares.get(number);
        let share = share.filter(|games| games.iter().all(|&game| game < plan.game_count()));
        let (Some(share), Some(whole_run)) = (share, batch.folder.ancestors().nth(2)) else {
            return Err(Error::input(format!("{} has no task {number}", batch.folder.display())));
        };

        let earlier_starts = batch.attempts(Some(number))?;
        let mut part = Run::unplayed(&batch.create_attempt(number)?, plan);
        write_plan(part.folder(), part.plan())?;
        count_sound_lines(&mut part, &batch.folder)?;
        let attempt = |part: &Run, game| part.outcome(game).map(|outcome| outcome.attempt);
        let mut games: Vec<_> = share.iter().map(|&game| (game, attempt(&part, game))).collect();
        earlier_starts.iter().try_for_each(|folder| count_sound_lines(&mut part, folder))?;
        games.retain(|&(game, replaced)| attempt(&part, game) == replaced);

        // Where Slurm does not bind a task to its CPUs, all of the node's would look like ours.
        let cpus = slurm_number("SLURM_CPUS_PER_TASK").unwrap_or(1);
        Ok(Task {
            whole_run: whole_run.to_owned(),
            part,
            games: games.into_iter().map(|(game, _)| game).collect(),
            jobs: cpus.clamp(1, sandbox::physical_cores()),
        })
    }

    /// A bot that was built where the run began must not forfeit for what this node lacks.
    pub fn check_builds(&self, bots: &[Bot]) -> Result<()> {
        for (entrant, bot) in self.part.manifest().entrants.iter().zip(bots) {
            if let (BuildStatus::Ok, Some(why)) = (entrant.build, bot.build_failure()) {
                return Err(Error::host(format!(
                    "{} was built where the run was submitted, but cannot be built on {}: {why}",
                    entrant.name,
                    sandbox::host_name()
                )));
            }
        }
        Ok(())
    }
}

fn count_sound_lines(part: &mut Run, folder: &Path) -> Result<()> {
    let mut reader = LogReader::of_run(folder, Bookmark::default())?;
    while let Some((offset, record)) = reader.next_sound_record()? {
        part.count(Outcome::of(&record, offset));
    }
    Ok(())
}

fn slurm_number(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.parse().ok()
}
