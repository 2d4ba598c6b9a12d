//! What macOS and Windows share: games are not pinned to cores, and no thread's wait is known.
//!
//! macOS cannot pin a thread. Windows can, but it does not say how long a thread has waited, so a
//! bot that was pinned to a busy core would lose on time with nothing to show for it.

use std::time::Duration;

/// It has no values, since no core can be claimed here.
#[derive(Clone, Debug)]
pub enum Core {}

impl Core {
    pub fn pin_current_thread(&self) {
        match *self {}
    }
}

pub fn physical_cores() -> usize {
    num_cpus::get_physical().clamp(1, std::thread::available_parallelism().map_or(1, usize::from))
}

pub fn claim_cores(jobs: usize) -> Vec<Option<Core>> {
    vec![None; jobs]
}

pub fn idle_time(_: Option<&Core>) -> Option<Duration> {
    None
}

/// Neither system tells how long one thread has waited for a CPU.
pub struct ThreadWait(());

impl ThreadWait {
    pub fn open() -> ThreadWait {
        ThreadWait(())
    }

    pub fn total(&self) -> Duration {
        Duration::ZERO
    }

    pub fn cpu(&self) -> Duration {
        super::system::thread_cpu_time()
    }
}
