//! Doing one thing to many items, on every core.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::support::error::{Error, Result};

/// The results in order, or the error of the earliest item that fails. No later item is begun then.
pub fn try_map<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    try_map_on(std::thread::available_parallelism().map_or(1, usize::from), items, work)
}

pub fn try_map_on<T: Sync, U: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    // Rayon's own pool would start a thread for each core, and panic if the system refused one.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(items.len()).max(1)).build();
    let pool = pool.map_err(|why| Error::host(format!("cannot start a thread: {why}")))?;
    let failed_at = AtomicUsize::new(usize::MAX);
    let wanted = items.par_iter().with_max_len(1).enumerate();
    let results = wanted.filter(|(at, _)| *at < failed_at.load(Relaxed)).map(|(at, item)| {
        work(item).inspect_err(|_| {
            failed_at.fetch_min(at, Relaxed);
        })
    });
    pool.install(|| results.collect::<Vec<_>>()).into_iter().collect()
}
