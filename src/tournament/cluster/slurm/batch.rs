//! One submission of a job array, as its folder below `RUN/slurm/` holds it.
//!
//! The submitter writes `batch.json` and a copy of the plan before the job exists. After that,
//! each start of each task writes only into a folder of its own, so nothing needs a lock.

use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use crate::support::error::{Error, IoContext, Result};
use crate::support::{atomic, layout};
use crate::tournament::store::folder::create_numbered;
use crate::tournament::store::run::{Run, read_plan, write_plan};

const SLURM: &str = "slurm";
const SHARES: &str = "batch.json";
const VERSION: u32 = 1;
/// Everything comes as an argument, so no path is ever quoted.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";

#[derive(Serialize, Deserialize)]
pub struct Batch {
    #[serde(skip)]
    pub folder: PathBuf,
    version: u32,
    /// No other job has this name, so the queue can be asked even if the job's id was never seen.
    pub job_name: String,
    /// Where the job went, unless that is the local cluster. Until `sbatch` has said, it is each
    /// cluster that it may choose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clusters: Option<String>,
    /// Each task's games, by their numbers in the batch's own copy of the plan.
    pub shares: Vec<Vec<usize>>,
}

impl Batch {
    pub fn create(
        run: &Run,
        games: &[usize],
        tasks: usize,
        clusters: Option<String>,
    ) -> Result<Batch> {
        let parent = run.folder().join(SLURM);
        let batch = Batch {
            folder: create_numbered(|number| parent.join(number.to_string()))?,
            version: VERSION,
            job_name: format!("kalah-{:012x}", getrandom::u64().map_err(Error::host)? >> 16),
            clusters,
            shares: deal(games, tasks),
        };
        write_plan(&batch.folder, run.plan())?;
        // A game that is to be played again needs its earlier record, for the number of the attempt.
        let (mut replaced, mut reader) = (Vec::new(), run.reader()?);
        for outcome in games.iter().filter_map(|&game| run.outcome(game)) {
            replaced.extend(reader.record_at(outcome.offset)?.to_line());
        }
        atomic::write(&batch.folder.join(layout::GAMES), &replaced)?;
        atomic::write(&batch.script(), SCRIPT.as_bytes())?;
        batch.save().map(|()| batch)
    }

    pub fn save(&self) -> Result<()> {
        atomic::write(&self.folder.join(SHARES), &serde_json::to_vec(self).map_err(Error::host)?)
    }

    pub fn open(folder: &Path) -> Result<Batch> {
        let path = folder.join(SHARES);
        match serde_json::from_slice::<Batch>(&fs::read(&path).reading(&path)?) {
            Ok(batch) if batch.version == VERSION => {
                Ok(Batch { folder: folder.to_owned(), ..batch })
            }
            Ok(_) => Err(Error::input(format!("{} needs a newer kalah", path.display()))),
            Err(error) => Err(Error::input(format!(
                "{} is damaged ({error}). Delete it to submit its games again.",
                path.display()
            ))),
        }
    }

    /// The run's batches whose tasks may still hold games.
    pub fn all_open(run_folder: &Path) -> Result<Vec<Batch>> {
        let folders = folders_in(&run_folder.join(SLURM), "")?;
        let open = folders.iter().filter(|folder| folder.join(SHARES).exists());
        open.map(|folder| Batch::open(folder)).collect()
    }

    pub fn script(&self) -> PathBuf {
        self.folder.join("task.sh")
    }

    /// The ids of the games of the tasks that `is_wanted` picks.
    pub fn game_ids(&self, is_wanted: impl Fn(usize) -> bool) -> Result<Vec<Digest>> {
        let plan = read_plan(&self.folder)?;
        let shares = self.shares.iter().enumerate().filter(|&(task, _)| is_wanted(task));
        let games = shares.flat_map(|(_, games)| games).filter(|&&game| game < plan.game_count());
        Ok(games.map(|&game| plan.game(game).id()).collect())
    }

    /// The folder of every start of this task, or of every task.
    pub fn attempts(&self, task: Option<usize>) -> Result<Vec<PathBuf>> {
        folders_in(&self.folder, &task.map_or("task-".into(), |task| format!("task-{task}-")))
    }

    pub fn create_attempt(&self, task: usize) -> Result<PathBuf> {
        create_numbered(|number| self.folder.join(format!("task-{task}-{number}")))
    }

    /// The end of what a task printed, if it printed anything.
    pub fn last_output(&self, task: usize) -> Option<String> {
        let bytes = fs::read(self.folder.join(format!("task-{task}.out"))).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> = text.lines().collect();
        (!lines.is_empty()).then(|| lines[lines.len().saturating_sub(10)..].join("\n"))
    }

    /// Removes all but the tasks' messages, once the run holds every game.
    pub fn close(&self) -> Result<()> {
        let files = [SHARES, layout::MANIFEST, layout::GAMES].map(|name| self.folder.join(name));
        for file in files.into_iter().chain([self.script()]) {
            let _ = fs::remove_file(file);
        }
        for attempt in self.attempts(None)? {
            // A network file system may hold on to a file a little longer; what stays is harmless.
            let _ = fs::remove_dir_all(attempt);
        }
        Ok(())
    }
}

/// Deals the games round in short blocks: a slow bot's games fall on many tasks, and a bot
/// that may be reused still plays several in a row. No share is empty.
fn deal(games: &[usize], tasks: usize) -> Vec<Vec<usize>> {
    let block = 2 * (games.len() / tasks / 32).clamp(1, 10);
    let mut shares = vec![Vec::new(); tasks.min(games.len().div_ceil(block))];
    for (number, games) in games.chunks(block).enumerate() {
        shares[number % tasks].extend(games);
    }
    shares
}

fn folders_in(parent: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    if !parent.exists() {
        return Ok(Vec::new());
    }
    let mut folders = Vec::new();
    for entry in parent.read_dir().reading(parent)? {
        let entry = entry.reading(parent)?;
        if entry.file_name().to_string_lossy().starts_with(prefix)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
        {
            folders.push(entry.path());
        }
    }
    folders.sort_by_key(|folder| (folder.as_os_str().len(), folder.clone()));
    Ok(folders)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_game_is_dealt_once_and_shares_are_even() {
        for (games, tasks, shares) in [(1, 4, 1), (5, 100, 3), (60, 6, 6), (39_800, 100, 100)] {
            let games: Vec<usize> = (0..games).collect();
            let dealt = deal(&games, tasks);
            assert_eq!(dealt.len(), shares);
            assert!(dealt.iter().all(|share| share.len().abs_diff(games.len() / shares) <= 20));
            let mut all = dealt.concat();
            all.sort_unstable();
            assert_eq!(all, games);
        }
    }
}
