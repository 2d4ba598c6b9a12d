//! Reviewing the games of a run that have no verdicts yet, on several threads.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use mancala_referee::record::Digest;
use mancala_referee::solver::Endgame;

use super::evaluate::{Judge, budgeted_memory};
use super::method::{Method, NodeLimit};
use super::resources::Resources;
use super::stored::{FILE, GameValues, StoredReview};
use super::{CSV_FILES, Reviews, csv_file, exact};
use crate::engine::endgame_cache;
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::Progress;
use crate::support::text::{counted, format_size};
use crate::support::{atomic, parallel};
use crate::tournament::store::run::Run;

const LOCK: &str = ".review.lock";

/// What a caller wants of a run's review.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// Every game. With no effort given, that of the review that is there is kept.
    Complete(Option<NodeLimit>),
    /// Every game, whatever review is there.
    Anew(Option<NodeLimit>),
    /// One game or all, to be looked at. A review by another release is left as it is.
    ToShow(Option<Digest>),
}

/// Adds what is wanted to a run's review, and writes its files.
pub fn review(run: &Run, wanted: Wanted, resources: &Resources<'_>) -> Result<Reviews> {
    let _lock = lock(run)?;
    let load =
        || Reviews::load(run)?.ok_or_else(|| Error::host(format!("{FILE} was removed meanwhile")));
    let stored = StoredReview::read(run.folder(), |_| false)?.map(|stored| stored.method);
    let (earlier, effort, only) = match wanted {
        Wanted::Complete(effort) => (stored, effort, None),
        Wanted::Anew(effort) => (None, effort, None),
        Wanted::ToShow(only) => (stored, None, only),
    };
    if let Some(earlier) = earlier.filter(|earlier| !earlier.is_current()) {
        // Grades may rest on it, so it stands for as long as it answers the question.
        let reviews = load()?;
        if matches!(wanted, Wanted::ToShow(_)) {
            return Ok(reviews);
        } else if reviews.unreviewed() == 0 && effort.is_none_or(|it| it.0 == earlier.nodes) {
            return csv_file::write(run, &reviews).map(|()| reviews);
        }
    }
    let (rules, openings) = (&run.manifest().settings.rules, &run.manifest().openings);
    let effort = effort.or_else(|| earlier?.chosen_effort());
    let method =
        Method::new(rules, effort.unwrap_or_else(|| NodeLimit::default_for(rules, openings)));
    let jobs = jobs_that_fit(run, &method, resources)?;
    if earlier.is_some_and(|earlier| earlier != method) {
        log::info!(
            "The earlier review had another effort or release, so every game is reviewed anew."
        );
    }
    let mut pending = compact(run, &method, earlier.is_some())?;
    if let Some(game) = only {
        let wanted = run.index_of(game).and_then(|index| run.outcome(index));
        pending.retain(|repeats| wanted.is_some_and(|it| repeats.contains(&it.offset)));
    }
    if !pending.is_empty() {
        // Their figures no longer describe the run.
        CSV_FILES.iter().for_each(|name| drop(std::fs::remove_file(run.folder().join(name))));
        let judge = match method.nodes {
            Some(nodes) => Judge::Budgeted { nodes, table: fixed_table(run, &method, resources)? },
            None => exact::prepare(run, &mut pending, resources)?,
        };
        let evaluated = evaluate_games(run, &judge, &pending, &Resources { jobs, ..*resources });
        if let Judge::Exact { solved, .. } = judge {
            solved.save();
        }
        evaluated?;
        compact(run, &method, true)?;
    }
    let reviews = load()?;
    if only.is_none() || reviews.unreviewed() == 0 {
        csv_file::write(run, &reviews)?;
    }
    Ok(reviews)
}

/// Under a budget the tables' sizes are part of the method, so less memory means fewer jobs.
fn jobs_that_fit(run: &Run, method: &Method, resources: &Resources<'_>) -> Result<usize> {
    let Some(each) = method.nodes.map(budgeted_memory) else { return Ok(resources.jobs) };
    let table = Endgame::size(&run.manifest().settings.rules, method.endgame_stones).unwrap_or(0);
    match resources.memory.saturating_sub(table as u64) / each {
        0 => Err(Error::input(format!(
            "a review with a limit on nodes has tables of fixed sizes, and this one needs --memory {} or more",
            format_size((table as u64 + each).next_multiple_of(1 << 20))
        ))),
        fit => Ok(resources.jobs.min(usize::try_from(fit).unwrap_or(usize::MAX))),
    }
}

fn fixed_table(run: &Run, method: &Method, resources: &Resources<'_>) -> Result<Option<Endgame>> {
    let (rules, stop) = (&run.manifest().settings.rules, || resources.interrupts.count() > 0);
    let obtain =
        |stones| endgame_cache::obtain(rules, stones, resources.jobs, &stop, resources.on_progress);
    Some(method.endgame_stones).filter(|&stones| stones > 0).map(obtain).transpose()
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

/// Rewrites the file in plan order, and may keep the lines that still hold. It gives the offsets of
/// the other games, with the repeats of one game together.
fn compact(run: &Run, method: &Method, keep: bool) -> Result<Vec<Vec<u64>>> {
    let stored =
        StoredReview::read(run.folder(), |_| keep)?.filter(|stored| stored.method == *method);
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
    judge: &Judge,
    pending: &[Vec<u64>],
    &Resources { jobs, interrupts, on_progress, .. }: &Resources<'_>,
) -> Result<()> {
    let path = run.folder().join(FILE);
    let file = Mutex::new(File::options().append(true).open(&path).writing(&path)?);
    let games = counted(pending.iter().map(Vec::len).sum::<usize>(), "game");
    let (task, total) = (&format!("Reviewing {games}"), pending.len() as u64);
    let (done, stop) = (AtomicU64::new(0), |_| interrupts.count() > 0);
    let evaluated = parallel::try_map_on(jobs, pending, |repeats| {
        let mut reader = run.reader()?;
        let mut last: Option<GameValues> = None;
        for &offset in repeats {
            let record = reader.record_at(offset)?;
            let values = match last.filter(|last| last.check == last.check_for(&record)) {
                Some(same) => GameValues { id: record.id, attempt: record.attempt, ..same },
                None => judge.evaluate(&record, &stop)?,
            };
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            file.write_all(&line(&values)?).writing(&path)?;
            last = Some(values);
        }
        on_progress(Progress { task, done: done.fetch_add(1, Relaxed) + 1, total });
        Ok(())
    });
    evaluated.map(drop)
}

fn line(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value).map_err(Error::host)?;
    line.push(b'\n');
    Ok(line)
}
