//! Reviewing the games of a run that have no verdicts yet, on several threads.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::judge::judge;
use super::stored::{FILE, GameValues, Method, Stored};
use super::{Reviews, sheet};
use crate::engine::endgame_cache;
use crate::sandbox::Interrupts;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::Progress;
use crate::support::text::counted;
use crate::tournament::store::run::Run;

const LOCK: &str = ".review.lock";

/// The nodes allowed for one position, or none for no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort(pub Option<u64>);

impl Effort {
    pub const DEFAULT: Effort = Effort(Some(2_000_000));

    /// Reads `5000000`, `5M`, `200k` or `none`.
    pub fn parse(text: &str) -> Result<Effort, String> {
        let text = text.trim().to_lowercase().replace('_', "");
        let (digits, scale) = [('k', 1_000), ('m', 1_000_000), ('g', 1_000_000_000)]
            .into_iter()
            .find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))
            .unwrap_or((&text, 1));
        match digits.parse::<u64>().ok().and_then(|count| count.checked_mul(scale)) {
            _ if text == "none" => Ok(Effort(None)),
            Some(nodes @ 1..) => Ok(Effort(Some(nodes))),
            _ => Err("write a whole number above 0, such as 500000, 500k or 20M, or none".into()),
        }
    }
}

/// Completes a run's review, and writes its files. With no effort given, it keeps that of the
/// review that is there.
pub fn conduct(
    run: &Run,
    effort: Option<Effort>,
    jobs: usize,
    interrupts: Interrupts,
) -> Result<Reviews> {
    let _lock = lock(run)?;
    let earlier = Stored::read(run.folder(), |_| false)?.map(|stored| stored.method);
    let Effort(nodes) =
        effort.or(earlier.map(|method| Effort(method.nodes))).unwrap_or(Effort::DEFAULT);
    let method = Method::new(&run.manifest().settings.rules, nodes);
    if earlier.is_some_and(|earlier| earlier != method) {
        noteln!(
            "The earlier review had another effort or release, so every game is reviewed anew."
        );
    }
    let pending = tidy(run, &method)?;
    if !pending.is_empty() {
        // Its figures no longer describe the run.
        let _ = std::fs::remove_file(run.folder().join(sheet::FILE));
        judge_all(run, &method, &pending, jobs, interrupts).inspect_err(|error| {
            if matches!(error, Error::Interrupted) {
                noteln!("The finished games are saved; the same command goes on from here.");
            }
        })?;
        tidy(run, &method)?;
    }
    let reviews =
        Reviews::load(run)?.ok_or_else(|| Error::Host(format!("{FILE} was removed meanwhile")))?;
    sheet::write(run.folder(), &reviews)?;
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
fn tidy(run: &Run, method: &Method) -> Result<Vec<Vec<u64>>> {
    let stored = Stored::read(run.folder(), |_| true)?.filter(|stored| stored.method == *method);
    let path = run.folder().join(FILE);
    let (mut pending, mut places) = (Vec::<Vec<u64>>::new(), HashMap::new());
    atomic::write_with(&path, |file| {
        file.write_all(&line(method)?).writing(&path)?;
        run.for_each_record(|_, record| {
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

fn judge_all(
    run: &Run,
    method: &Method,
    pending: &[Vec<u64>],
    jobs: usize,
    interrupts: Interrupts,
) -> Result<()> {
    let table = (method.endgame_stones > 0)
        .then(|| {
            endgame_cache::obtain(
                &run.manifest().settings.rules,
                method.endgame_stones,
                jobs,
                &|| interrupts.count() > 0,
                &crate::cli::progress::show,
            )
        })
        .transpose()?;
    let path = run.folder().join(FILE);
    let file = Mutex::new(File::options().append(true).open(&path).writing(&path)?);
    let games = counted(pending.iter().map(Vec::len).sum::<usize>(), "game");
    let (task, total) = (&format!("Reviewing {games}"), pending.len() as u64);
    let (taken, done, failed) = (AtomicUsize::new(0), AtomicU64::new(0), AtomicBool::new(false));
    let stop = |_| interrupts.count() > 0 || failed.load(Relaxed);
    let work = || {
        let mut reader = run.reader()?;
        while let Some(repeats) = pending.get(taken.fetch_add(1, Relaxed)) {
            let mut last: Option<GameValues> = None;
            for &offset in repeats {
                let record = reader.record_at(offset)?;
                let values = match last.filter(|last| last.check == last.check_for(&record)) {
                    Some(same) => GameValues { id: record.id, attempt: record.attempt, ..same },
                    None => judge(&record, method, table.as_ref(), &stop)?,
                };
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.write_all(&line(&values)?).writing(&path)?;
                last = Some(values);
            }
            crate::cli::progress::show(Progress {
                task,
                done: done.fetch_add(1, Relaxed) + 1,
                total,
            });
        }
        Ok(())
    };
    let mut errors: Vec<Error> = std::thread::scope(|scope| {
        let job = || work().inspect_err(|_| failed.store(true, Relaxed));
        let jobs: Vec<_> = (0..jobs.min(pending.len())).map(|_| scope.spawn(job)).collect();
        let ends = jobs
            .into_iter()
            .map(|job| job.join().unwrap_or_else(|_| Err(Error::host("a review job failed"))));
        ends.filter_map(Result::err).collect()
    });
    // The jobs that a failure stopped say only that they were interrupted.
    errors.sort_by_key(|error| matches!(error, Error::Interrupted));
    errors.into_iter().next().map_or(Ok(()), Err)
}

fn line(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value).map_err(Error::host)?;
    line.push(b'\n');
    Ok(line)
}
