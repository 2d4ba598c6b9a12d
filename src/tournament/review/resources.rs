//! What a review may use. None of it changes the result.

use crate::sandbox::Interrupts;
use crate::support::progress::OnProgress;

#[derive(Clone, Copy)]
pub struct Resources<'a> {
    pub jobs: usize,
    /// For the solver's tables.
    pub memory: u64,
    pub interrupts: Interrupts,
    pub on_progress: OnProgress<'a>,
}

impl Resources<'_> {
    /// The 2 GiB that hold a table of 24 stones on 6 pits. A small review takes far less.
    pub const DEFAULT_MEMORY: u64 = 2 << 30;
}
