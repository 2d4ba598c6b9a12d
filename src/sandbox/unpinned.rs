//! Cores on macOS and Windows, where games run wherever the system puts them.
//!
//! macOS cannot pin a thread. Windows can, but it does not say how long a thread has waited, so a
//! bot that was pinned to a busy core would lose on time with nothing to show for it.

/// There is none to claim.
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
