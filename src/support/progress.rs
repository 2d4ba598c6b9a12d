//! How long work tells its caller how far it is.

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// What is being done, such as "Building 3 bots".
    pub task: &'a str,
    pub done: u64,
    pub total: u64,
}

/// Takes reports from any thread. A task is over once `done` reaches `total`.
pub type OnProgress<'a> = &'a (dyn Fn(Progress<'_>) + Sync);
