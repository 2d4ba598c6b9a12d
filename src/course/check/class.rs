//! Checking many bots at once.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use super::{Report, Setup, check_bot};
use crate::engine::bots::Bot;
use crate::support::error::{Error, IoContext, Result};

/// One report per bot, in their order. After a failure of ours, no further bot is begun.
pub fn check_class(bots: &[Bot], setup: &Setup, jobs: usize) -> Result<Vec<Report>> {
    let style = ProgressStyle::with_template("Checking {wide_bar} {pos}/{len} bots, {eta} left");
    let bar = if setup.trace { ProgressBar::hidden() } else { ProgressBar::new(bots.len() as u64) };
    bar.set_style(style.map_err(Error::host)?);
    bar.tick();
    let waiting = Mutex::new(bots.iter().enumerate());
    let queue = || waiting.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let work = || {
        let next = || queue().next();
        let checked = std::iter::from_fn(next).map(|(index, bot)| {
            let report =
                check_bot(bot, setup, &mut |_| {}).inspect_err(|_| _ = queue().by_ref().count());
            bar.inc(1);
            Ok((index, report?))
        });
        checked.collect::<Result<Vec<_>>>()
    };
    let reports = std::thread::scope(|scope| {
        let workers = (0..jobs.min(bots.len()))
            .map(|_| {
                std::thread::Builder::new().spawn_scoped(scope, work).trying_to("start a thread")
            })
            .collect::<Result<Vec<_>>>()?;
        let join = |worker: std::thread::ScopedJoinHandle<'_, _>| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        workers.into_iter().map(join).collect::<Result<Vec<_>>>()
    });
    bar.finish_and_clear();
    let mut reports: Vec<(usize, Report)> = reports?.into_iter().flatten().collect();
    reports.sort_by_key(|(index, _)| *index);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}
