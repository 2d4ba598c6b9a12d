//! Playing a run's games as a Slurm job array.
//!
//! The job does not depend on us. Whoever gives the command again finds it in the queue, collects
//! what it has played, and submits only the games that no living task holds.

mod batch;
mod commands;
mod submit;
mod task;
mod watch;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

pub use submit::SlurmSettings;
pub use task::Task;

use super::union::{Conflict, Union, report_conflicts};
use crate::sandbox::Interrupts;
use crate::support::error::{Error, Result};
use crate::support::text::{counted, printable};
use crate::tournament::store::reader::LogReader;
use crate::tournament::store::run::Run;
use crate::tournament::workers::OnEvent;
use batch::Batch;
use commands::Queued;

/// Plays the games that the run lacks. However it ends, `run` then holds all that were finished.
pub fn play_on_slurm(
    run: &mut Run,
    settings: &SlurmSettings,
    interrupts: Interrupts,
    on_event: OnEvent<'_>,
) -> Result<()> {
    let mut batches = Batch::all_open(run.folder())?;
    if batches.is_empty() && run.games_to_play().next().is_none() {
        return Ok(());
    }
    // The queue comes first: a task that ended in between would seem to have lost its last games.
    let mut queue = watch::settled_queue(&batches, interrupts)?;
    let mut conflicts = collect(run, &batches)?;
    if run.games_to_play().next().is_some() {
        let unclaimed = unclaimed_games(run, &batches, &queue)?;
        if queue.iter().any(Queued::is_alive) {
            log::info!("Slurm job {} is still at work on this run.", living_jobs(&queue));
        }
        if !unclaimed.is_empty() {
            batches.push(submit::submit(run, &unclaimed, settings)?);
        }
        log::info!("The tasks go on if you press Ctrl-C or close the terminal.");
        let watched = watch::until_ended(run, &batches, interrupts, &mut queue, on_event);
        conflicts = collect(run, &batches)?;
        if watched.is_err() {
            let names: Vec<String> = batches.iter().map(cancel_command).collect();
            log::info!(
                "The tasks are still in Slurm's queue. To stop them: {}",
                printable(&names.join("; "))
            );
            return watched;
        }
    }
    report_conflicts(&conflicts, run.folder());
    match run.games_to_play().count() {
        0 if queue.iter().any(Queued::is_alive) => Ok(()),
        0 => batches.iter().try_for_each(Batch::close),
        unplayed => Err(left_unplayed(unplayed, &batches, &queue)),
    }
}

fn cancel_command(batch: &Batch) -> String {
    let clusters = commands::clusters_option(batch.clusters.as_deref());
    let place = clusters.map(|option| format!(" {option}")).unwrap_or_default();
    format!("scancel --name={}{place}", batch.job_name)
}

/// Brings the tasks' finished games into the run.
fn collect(run: &mut Run, batches: &[Batch]) -> Result<Vec<Conflict>> {
    let parts = attempts(batches)?;
    if parts.is_empty() {
        return Ok(Vec::new());
    }
    // A node that went down may have left its log in any state.
    let changes = Union::of(&parts, LogReader::next_sound_record)?.write_into(run.folder())?;
    *run = Run::with_plan(run.folder(), run.plan().clone())?;
    Ok(changes.conflicts)
}

fn attempts(batches: &[Batch]) -> Result<Vec<PathBuf>> {
    let each: Result<Vec<_>> = batches.iter().map(|batch| batch.attempts(None)).collect();
    Ok(each?.concat())
}

fn unclaimed_games(run: &Run, batches: &[Batch], queue: &[Queued]) -> Result<Vec<usize>> {
    let mut claimed = HashSet::new();
    for batch in batches {
        let alive = queue.iter().filter(|line| line.job_name == batch.job_name && line.is_alive());
        let tasks: HashSet<Option<usize>> = alive.map(|line| line.task).collect();
        if !tasks.is_empty() {
            let ids =
                batch.game_ids(|task| tasks.contains(&Some(task)) || tasks.contains(&None))?;
            claimed.extend(ids.into_iter().filter_map(|id| run.index_of(id)));
        }
    }
    Ok(run.games_to_play().filter(|game| !claimed.contains(game)).collect())
}

fn living_jobs(queue: &[Queued]) -> String {
    let alive = queue.iter().filter(|line| line.is_alive());
    let ids: BTreeSet<_> = alive.map(|line| printable(&line.job_id)).collect();
    Vec::from_iter(ids).join(", ")
}

/// Says how the last submission's tasks ended, as far as Slurm and their messages tell.
fn left_unplayed(games: usize, batches: &[Batch], queue: &[Queued]) -> Error {
    let mut message = format!("Slurm's tasks have ended with {} unplayed.", counted(games, "game"));
    let Some(batch) = batches.last() else { return Error::Host(message) };
    let mut endings = BTreeMap::new();
    for line in queue.iter().filter(|line| line.job_name == batch.job_name) {
        *endings.entry(line.state.as_str()).or_insert(0_usize) += 1;
    }
    for (state, tasks) in &endings {
        let advice = if *state == "TIMEOUT" { " (raise --time or --tasks)" } else { "" };
        message += &format!("\n  {}: {state}{advice}", counted(*tasks, "task"));
    }
    let failed =
        queue.iter().filter(|line| line.job_name == batch.job_name && line.state == "FAILED");
    if let Some(task) = failed.filter_map(|line| line.task).min() {
        message += &match batch.last_output(task) {
            Some(words) => {
                format!("\n  Task {task} ended with:\n    {}", words.replace('\n', "\n    "))
            }
            None => format!("\n  Task {task} wrote nothing. Can the nodes reach the run folder?"),
        };
    }
    Error::Host(format!("{message}\nThe tasks' messages are in {}.", batch.folder.display()))
}
