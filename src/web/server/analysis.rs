//! The solver behind the analysis board. It works on one position at a time, the latest.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::http::StatusCode;
use mancala_referee::rules::{Game, Move};
use serde::Serialize;

use super::refusal::{Refusal, Reply};
use crate::sandbox::{Interrupts, physical_cores};
use crate::support::error::Error;
use crate::tournament::review::{Analyser, Bounds, SearchLimits};

const MEMORY: u64 = 1 << 30;
const LONGEST_SEARCH: Duration = Duration::from_secs(300);

/// The final lead of the player to move.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Values {
    #[cfg_attr(test, ts(type = "Bounds"))]
    position: Bounds,
    #[cfg_attr(test, ts(type = "[Move, Bounds][]"))]
    moves: Vec<(Move, Bounds)>,
}

#[derive(Default)]
pub struct SharedAnalyser {
    /// Kept, since what it learns of one position speeds up the next.
    analyser: Arc<Mutex<Option<Analyser<'static>>>>,
    /// Ends the latest search.
    latest: Mutex<Arc<AtomicBool>>,
}

/// Ends a search if its page no longer waits for it.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl SharedAnalyser {
    pub async fn values(&self, game: Game, time: Duration) -> Reply<Values> {
        let stop = Arc::new(AtomicBool::new(false));
        let _own = StopOnDrop(Arc::clone(&stop));
        let earlier = std::mem::replace(
            &mut *self.latest.lock().unwrap_or_else(PoisonError::into_inner),
            Arc::clone(&stop),
        );
        earlier.store(true, Ordering::Relaxed);
        let analyser = Arc::clone(&self.analyser);
        let work = tokio::task::spawn_blocking(move || {
            let mut analyser = analyser.lock().unwrap_or_else(PoisonError::into_inner);
            let analyser = analyser.get_or_insert_with(new_analyser);
            let found = analyser.analyse_until(&game, time.min(LONGEST_SEARCH), &stop)?;
            if stop.load(Ordering::Relaxed) {
                let why = "The solver has gone on to a position in another tab.";
                return Err(Refusal::new(StatusCode::CONFLICT, why));
            }
            Ok(Values { position: found.bounds, moves: found.moves })
        });
        work.await.map_err(Error::host)?
    }
}

fn new_analyser() -> Analyser<'static> {
    // Bots may be playing against the clock on the other cores.
    let threads = (physical_cores() / 2).max(1);
    let limits = SearchLimits { time: None, nodes: None, memory: MEMORY, threads };
    Analyser::new(limits, Interrupts::install(), &|_| {})
}
