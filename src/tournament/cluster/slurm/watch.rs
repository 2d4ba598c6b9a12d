//! Waiting for tasks.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::batch::Batch;
use super::commands::{self, Queued};
use crate::sandbox::Interrupts;
use crate::support::error::{Error, Result};
use crate::support::text::printable;
use crate::tournament::store::reader::{Bookmark, LogReader};
use crate::tournament::store::run::Run;
use crate::tournament::workers::{Event, OnEvent};

/// The controller serves a whole university, so a long run asks it this seldom.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// The run's own log is brought up to date this often, for `standings` and `serve`.
const BETWEEN_COLLECTIONS: Duration = Duration::from_secs(120);
/// A controller that restarts is silent for a while.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
/// Slurm gives a cancelled task 30 seconds by default.
const LONGEST_ENDING: Duration = Duration::from_secs(60);
/// Waiting for one of these is normal, and ends by itself.
const USUAL_REASONS: [&str; 5] = ["None", "Priority", "Resources", "BeginTime", "Cleaning"];

/// The queue, once the tasks that are just ending have left it.
pub fn settled_queue(batches: &[Batch], interrupts: Interrupts) -> Result<Vec<Queued>> {
    let began = Instant::now();
    loop {
        let queue = ask_queue(batches)?;
        if queue.iter().all(|line| line.state != "COMPLETING") || began.elapsed() > LONGEST_ENDING {
            return Ok(queue);
        }
        pause(SHORTEST_PAUSE, interrupts)?;
    }
}

/// Waits until no task is alive, and leaves in `queue` what Slurm last said.
pub fn until_ended(
    run: &mut Run,
    batches: &[Batch],
    interrupts: Interrupts,
    queue: &mut Vec<Queued>,
    on_event: OnEvent<'_>,
) -> Result<()> {
    let total = run.manifest().total_games();
    let wanted = run.games_to_play().count();
    let done_before = (run.plan().game_count() - wanted) as u64;
    let mut read_to = HashMap::new();
    let lines_before = count_lines(batches, &mut read_to)?;
    let began = Instant::now();
    let (mut answered, mut collected, mut told) = (began, (began, 0), HashSet::new());
    loop {
        pause((began.elapsed() / 20).clamp(SHORTEST_PAUSE, LONGEST_PAUSE), interrupts)?;
        let mut say_once = |news: String| {
            if told.insert(news.clone()) {
                log::info!("{news}");
            }
        };
        match ask_queue(batches) {
            _ if interrupts.count() > 0 => return Err(Error::Interrupted),
            Ok(answer) if !answer.iter().any(Queued::is_alive) => {
                *queue = answer;
                return Ok(());
            }
            Ok(answer) => (*queue, answered) = (answer, Instant::now()),
            Err(error) if answered.elapsed() > LONGEST_SILENCE => return Err(error),
            Err(error) => say_once(format!("{error}\nTrying again.")),
        }
        for line in queue.iter().filter(|line| line.state == "PENDING") {
            if !USUAL_REASONS.contains(&line.reason.as_str()) {
                say_once(format!("Slurm is holding tasks back: {}", printable(&line.reason)));
            }
        }
        let played = (count_lines(batches, &mut read_to)? - lines_before).min(wanted as u64);
        on_event(Event::Progress { done: done_before + played, total });
        if played > collected.1 && collected.0.elapsed() > BETWEEN_COLLECTIONS {
            super::collect(run, batches)?;
            collected = (Instant::now(), played);
        }
    }
}

fn ask_queue(batches: &[Batch]) -> Result<Vec<Queued>> {
    let mut job_names = BTreeMap::<_, Vec<&str>>::new();
    for batch in batches {
        job_names.entry(batch.clusters.as_deref()).or_default().push(&batch.job_name);
    }
    let queues = job_names.iter().map(|(&clusters, names)| commands::queue(names, clusters));
    Ok(queues.collect::<Result<Vec<_>>>()?.concat())
}

fn pause(length: Duration, interrupts: Interrupts) -> Result<()> {
    let began = Instant::now();
    while interrupts.count() == 0 {
        if began.elapsed() >= length {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Err(Error::Interrupted)
}

/// Counts the lines of the tasks' logs, reading each once.
fn count_lines(batches: &[Batch], read_to: &mut HashMap<PathBuf, Bookmark>) -> Result<u64> {
    for attempt in super::attempts(batches)? {
        let from = read_to.get(&attempt).copied().unwrap_or_default();
        // The count is only for show, so a log that cannot be read yet is passed over.
        if let Ok(mut log) = LogReader::of_run(&attempt, from) {
            while let Ok(Some(_)) = log.next_line() {}
            read_to.insert(attempt, log.bookmark());
        }
    }
    Ok(read_to.values().map(|end| end.lines).sum())
}
