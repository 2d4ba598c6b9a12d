//! Reviewing the games of a run that have no verdicts yet, on several threads.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use mancala_referee::record::Digest;
use rayon::prelude::*;

use super::evaluate::evaluate_game;
use super::stored::{FILE, GameValues, Method, StoredReview};
use super::{CSV_FILES, Reviews, csv_file};
use crate::engine::endgame_cache;
use crate::sandbox::Interrupts;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::counted;
use crate::tournament::store::run::Run;

const LOCK: &str = ".review.lock";

/// The nodes allowed for one position, or none for no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeLimit(pub Option<u64>);

impl NodeLimit {
    pub const DEFAULT: NodeLimit = NodeLimit(Some(2_000_000));

    /// Reads `5000000`, `5M`, `200k` or `none`.
    pub fn parse(text: &str) -> Result<NodeLimit, String> {
        let text = text.trim().to_lowercase().replace('_', "");
        let (digits, scale) = [('k', 1_000), ('m', 1_000_000), ('g', 1_000_000_000)]
            .into_iter()
            .find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))
            .unwrap_or((&text, 1));
        match digits.parse::<u64>().ok().and_then(|count| count.checked_mul(scale)) {
            _ if text == "none" => Ok(NodeLimit(None)),
            Some(nodes @ 1..) => Ok(NodeLimit(Some(nodes))),
            _ => Err("write a whole number above 0, such as 500000, 500k or 20M, or none".into()),
        }
    }
}

/// Completes a run's review, and writes its files. With no node limit given, it keeps that of the
/// review that is there.
pub fn review_run(
    run: &Run,
    node_limit: Option<NodeLimit>,
    jobs: usize,
    interrupts: Interrupts,
    on_progress: OnProgress<'_>,
) -> Result<Reviews> {
    review(run, None, node_limit, jobs, interrupts, on_progress)
}

/// Adds one game to a run's review.
pub fn review_game(
    run: &Run,
    game: Digest,
    jobs: usize,
    interrupts: Interrupts,
    on_progress: OnProgress<'_>,
) -> Result<Reviews> {
    review(run, Some(game), None, jobs, interrupts, on_progress)
}

fn review(
    run: &Run,
    only: Option<Digest>,
    node_limit: Option<NodeLimit>,
    jobs: usize,
    interrupts: Interrupts,
    on_progress: OnProgress<'_>,
) -> Result<Reviews> {
    let _lock = lock(run)?;
    let earlier = StoredReview::read(run.folder(), |_| false)?.map(|stored| stored.method);
    let NodeLimit(nodes) =
        node_limit.or(earlier.map(|method| NodeLimit(method.nodes))).unwrap_or(NodeLimit::DEFAULT);
    let method = Method::new(&run.manifest().settings.rules, nodes);
    if earlier.is_some_and(|earlier| earlier != method) {
        log::info!(
            "The earlier review had another effort or release, so every game is reviewed anew."
        );
    }
    let mut pending = compact(run, &method)?;
    if let Some(game) = only {
        let wanted = run.index_of(game).and_then(|index| run.outcome(index));
        pending.retain(|repeats| wanted.is_some_and(|it| repeats.contains(&it.offset)));
    }
    if !pending.is_empty() {
        // Their figures no longer describe the run.
        CSV_FILES.iter().for_each(|name| drop(std::fs::remove_file(run.folder().join(name))));
        evaluate_games(run, &method, &pending, jobs, interrupts, on_progress)?;
        compact(run, &method)?;
    }
    let reviews =
        Reviews::load(run)?.ok_or_else(|| Error::Host(format!("{FILE} was removed meanwhile")))?;
    if only.is_none() || reviews.unreviewed() == 0 {
        csv_file::write(run, &reviews)?;
    }
    Ok(reviews)
}

/// The review has a lock of its own, so that the run may go on playing.
fn lock(run: &Run) -> Result<File> {
    let path = run.folder().join(LOCK);
    let file = File::create(&path).writing(&path)?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let folder = run.folder().display();
        return Err(Error::input(format!(
            "another kalah is reviewing {folder}; wait for it to finish"
        )));
    }
    Ok(file)
}

/// Rewrites the file with the lines that still hold, in plan order. It gives the offsets of the other
/// games, with the repeats of one game together.
fn compact(run: &Run, method: &Method) -> Result<Vec<Vec<u64>>> {
    let stored =
        StoredReview::read(run.folder(), |_| true)?.filter(|stored| stored.method == *method);
    let path = run.folder().join(FILE);
    let (mut pending, mut places) = (Vec::<Vec<u64>>::new(), HashMap::new());
    atomic::write_with(&path, |file| {
        file.write_all(&line(method)?).writing(&path)?;
        run.for_each_record(|record| {
            if let Some(values) = stored.as_ref().and_then(|stored| stored.of(&record)) {
                return file.write_all(&line(values)?).writing(&path);
            }
            if let Some(outcome) = run.index_of(record.id).and_then(|index| run.outcome(index)) {
                let place = *places.entry(outcome.fingerprint).or_insert(pending.len());
                pending.resize_with(pending.len().max(place + 1), Vec::new);
                pending[place].push(outcome.offset);
            }
            Ok(())
        })
    })?;
    Ok(pending)
}

fn evaluate_games(
    run: &Run,
    method: &Method,
    pending: &[Vec<u64>],
    jobs: usize,
    interrupts: Interrupts,
    on_progress: OnProgress<'_>,
) -> Result<()> {
    let table = (method.endgame_stones > 0)
        .then(|| {
            endgame_cache::obtain(
                &run.manifest().settings.rules,
                method.endgame_stones,
                jobs,
                &|| interrupts.count() > 0,
                on_progress,
            )
        })
        .transpose()?;
    let path = run.folder().join(FILE);
    let file = Mutex::new(File::options().append(true).open(&path).writing(&path)?);
    let games = counted(pending.iter().map(Vec::len).sum::<usize>(), "game");
    let (task, total) = (&format!("Reviewing {games}"), pending.len() as u64);
    let (done, first_error) = (AtomicU64::new(0), OnceLock::new());
    let stop = |_| interrupts.count() > 0 || first_error.get().is_some();
    let evaluate = |repeats: &[u64]| -> Result<()> {
        let mut reader = run.reader()?;
        let mut last: Option<GameValues> = None;
        for &offset in repeats {
            let record = reader.record_at(offset)?;
            let values = match last.filter(|last| last.check == last.check_for(&record)) {
                Some(same) => GameValues { id: record.id, attempt: record.attempt, ..same },
                None => evaluate_game(&record, method, table.as_ref(), &stop)?,
            };
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            file.write_all(&line(&values)?).writing(&path)?;
            last = Some(values);
        }
        on_progress(Progress { task, done: done.fetch_add(1, Relaxed) + 1, total });
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.min(pending.len())).build();
    pool.map_err(Error::host)?.install(|| {
        // The other jobs stop too, and say only that they were interrupted.
        let fail = |error| drop(first_error.set(error));
        let _ = pending.iter().par_bridge().try_for_each(|repeats| evaluate(repeats).map_err(fail));
    });
    first_error.into_inner().map_or(Ok(()), Err)
}

fn line(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value).map_err(Error::host)?;
    line.push(b'\n');
    Ok(line)
}
