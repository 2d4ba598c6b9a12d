//! Checking many bots at once.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Report, Setup, check_bot};
use crate::engine::bots::Bot;
use crate::support::error::Result;
use crate::support::parallel;
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::counted;

/// One report per bot, in their order. `on_report` gets each as soon as it is made. After a failure
/// of ours, no further bot is begun.
pub fn check_class(
    bots: &[Bot],
    setup: &Setup,
    jobs: usize,
    on_progress: OnProgress<'_>,
    on_report: &(dyn Fn(&Report) + Sync),
) -> Result<Vec<Report>> {
    let (task, total) = (&format!("Checking {}", counted(bots.len(), "bot")), bots.len() as u64);
    let checked = AtomicU64::new(0);
    on_progress(Progress { task, done: 0, total });
    parallel::try_map_on(jobs, bots, |bot| {
        let report = check_bot(bot, setup, &mut |_| {}).inspect(on_report);
        on_progress(Progress { task, done: checked.fetch_add(1, Ordering::Relaxed) + 1, total });
        report
    })
}
