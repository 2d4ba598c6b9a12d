//! The runner, as the tournament and the course still call it.

use mancala_referee::rules::{BySide, Position, Rules};

use super::bots::Bot;
use super::planned_game::PlannedGame;
use super::player::{Monitor, MonitorOptions};
use super::runner::{self, GameRunner};
pub use super::runner::{Played, TRIES, Try};
use crate::sandbox::{Core, Interrupts, Launcher};
use crate::support::error::Result;

pub struct Arena<'a>(GameRunner, std::marker::PhantomData<&'a ()>);

#[derive(Clone, Copy)]
pub struct ArenaOptions {
    pub trace: bool,
    pub fresh_processes: bool,
    pub interrupts: Option<Interrupts>,
}

impl Arena<'_> {
    pub fn new(launcher: &Launcher, core: Option<&Core>, options: ArenaOptions) -> Result<Self> {
        let ArenaOptions { trace, fresh_processes, interrupts } = options;
        let options = MonitorOptions {
            trace,
            reuse_processes: !fresh_processes,
            interrupts,
            ..Default::default()
        };
        Ok(Arena(
            GameRunner::new(Monitor::new(launcher, core.cloned(), options)?),
            Default::default(),
        ))
    }

    pub fn play(&mut self, bots: BySide<&Bot>, planned: &PlannedGame<'_>) -> Result<Try> {
        self.0.play(bots, planned)
    }
}

pub fn play_one(
    launcher: &Launcher,
    bots: BySide<&Bot>,
    planned: &PlannedGame<'_>,
    trace: bool,
) -> Result<Played> {
    runner::play_one(launcher, bots, planned, trace, &|_| {})
}

pub fn admit<'a>(
    bots: impl IntoIterator<Item = &'a Bot>,
    rules: &Rules,
    openings: &[Position],
) -> Result<()> {
    runner::admit(bots, rules, openings, &|_| {})
}
