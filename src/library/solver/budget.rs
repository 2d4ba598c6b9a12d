//! How much a search may spend.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// A thread looks at the budget once in this many nodes.
const STRIDE: u64 = 128;

/// The limits on one call. The default is one thread, for as long as it takes.
///
/// With one thread and no stop signal, the same calls give the same answers on every machine.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    pub(super) threads: usize,
    pub(super) nodes: u64,
    stop: Option<&'a (dyn Fn(u64) -> bool + Sync)>,
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Budget { threads: 1, nodes: u64::MAX, stop: None }
    }
}

impl<'a> Budget<'a> {
    /// Works on this many threads.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Budget { threads: threads.max(1), ..self }
    }

    /// Stops after about this many positions.
    #[must_use]
    pub fn nodes(self, nodes: u64) -> Self {
        Budget { nodes, ..self }
    }

    /// Stops once `stop` returns true. It is called often, from any thread, with the work so far.
    #[must_use]
    pub fn until(self, stop: &'a (dyn Fn(u64) -> bool + Sync)) -> Self {
        Budget { stop: Some(stop), ..self }
    }

    pub(super) fn should_stop(&self, work: u64) -> bool {
        self.stop.is_some_and(|stop| stop(work))
    }
}

impl fmt::Debug for Budget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget")
            .field("threads", &self.threads)
            .field("nodes", &self.nodes)
            .finish_non_exhaustive()
    }
}

/// The search must unwind, and nothing that it was working on is known.
pub(super) struct Halted;

/// What the threads of one call have spent.
pub(super) struct SharedMeter<'a> {
    pub budget: Budget<'a>,
    nodes: AtomicU64,
    exhausted: AtomicBool,
    /// The threads return when this many nodes are spent, so that the caller can grow its tables.
    pause_at: AtomicU64,
}

/// One thread's count of nodes.
pub(super) struct Meter<'a> {
    shared: &'a SharedMeter<'a>,
    pub nodes: u64,
}

impl<'a> SharedMeter<'a> {
    pub fn new(budget: Budget<'a>) -> Self {
        let (nodes, exhausted) = (AtomicU64::new(0), AtomicBool::new(false));
        SharedMeter { budget, nodes, exhausted, pause_at: AtomicU64::new(u64::MAX) }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub fn is_exhausted(&self) -> bool {
        self.exhausted.load(Relaxed)
    }

    pub fn exhaust(&self) {
        self.exhausted.store(true, Relaxed);
    }

    pub fn pause_after(&self, nodes: u64) {
        self.pause_at.store(self.nodes().saturating_add(nodes), Relaxed);
    }

    #[cold]
    fn charge(&self, nodes: u64) -> Result<(), Halted> {
        let spent = self.nodes.fetch_add(nodes, Relaxed) + nodes;
        if spent >= self.budget.nodes || self.budget.should_stop(spent) {
            self.exhaust();
        }
        if self.is_exhausted() || spent >= self.pause_at.load(Relaxed) {
            Err(Halted)
        } else {
            Ok(())
        }
    }
}

impl<'a> Meter<'a> {
    pub fn new(shared: &'a SharedMeter<'a>) -> Self {
        Meter { shared, nodes: 0 }
    }

    #[inline(always)]
    pub fn count_node(&mut self) -> Result<(), Halted> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(STRIDE) { self.shared.charge(STRIDE) } else { Ok(()) }
    }

    /// Ends the whole call, since this thread cannot go on.
    pub fn give_up(&self) -> Halted {
        self.shared.exhaust();
        Halted
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.shared.nodes.fetch_add(self.nodes % STRIDE, Relaxed);
    }
}

/// Runs `work` on this thread and on as many more as the system gives.
pub(super) fn on_threads(threads: usize, work: impl Fn() + Sync) {
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // The work is shared, not divided, so a thread that is refused only costs time.
            let _ = std::thread::Builder::new().spawn_scoped(scope, &work);
        }
        work();
    });
}
