//! What one thread needs to run bots and wait for them. It lasts from game to game.

use std::cell::{Cell, RefCell};
use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio::time::Sleep;

use super::meter::Sample;
use crate::sandbox::{self, Child, Core, Interrupts, Launcher, Program, ThreadWait, Usage};
use crate::support::error::{IoContext, Result};

pub struct Monitor {
    timer: RefCell<Pin<Box<Sleep>>>,
    own_thread: ThreadWait,
    /// The idle time of our core, when it was last read.
    idle: Cell<Option<Duration>>,
    cores: u32,
    pub(super) runtime: Runtime,
    pub launcher: Launcher,
    core: Option<Core>,
    pub(super) options: MonitorOptions,
}

#[derive(Clone, Default)]
pub struct MonitorOptions {
    /// Whether every line to and from a bot is shown.
    pub trace: bool,
    /// Whether a bot that asks for it keeps its process from game to game.
    pub reuse_processes: bool,
    /// A second interrupt drops the running game.
    pub interrupts: Option<Interrupts>,
    /// Another thread sets it to drop the running game.
    pub cancelled: Arc<AtomicBool>,
}

impl Monitor {
    /// With a core, the bots keep to that core.
    pub fn new(
        launcher: &Launcher,
        core: Option<Core>,
        options: MonitorOptions,
    ) -> Result<Rc<Monitor>> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.trying_to("start a game")?;
        let timer = {
            let _context = runtime.enter();
            Box::pin(tokio::time::sleep(Duration::ZERO))
        };
        Ok(Rc::new(Monitor {
            timer: timer.into(),
            own_thread: ThreadWait::open(),
            idle: sandbox::idle_time(core.as_ref()).into(),
            cores: if core.is_some() { 1 } else { num_cpus::get() as u32 },
            runtime,
            launcher: launcher.clone(),
            core,
            options,
        }))
    }

    /// For games outside a run. It claims a core, so that a bot with threads is no faster here
    /// than in a tournament.
    pub fn alone(launcher: &Launcher, options: MonitorOptions) -> Result<Rc<Monitor>> {
        Monitor::new(launcher, sandbox::claim_cores(1).pop().flatten(), options)
    }

    /// The child's pipes belong to this monitor, so drop the child first.
    pub fn spawn(&self, program: &Program, memory: Option<u64>) -> Result<Child> {
        let _context = self.runtime.enter();
        self.launcher.spawn(program, memory, self.core.as_ref())
    }

    /// Whether running games are to be dropped.
    pub(super) fn must_stop(&self) -> bool {
        self.options.interrupts.is_some_and(|interrupts| interrupts.count() >= 2)
            || self.options.cancelled.load(Ordering::Relaxed)
    }

    /// Adds our own thread's counters to a bot's.
    pub(super) fn sample(&self, usage: Usage) -> Sample {
        let own = &self.own_thread;
        Sample { usage, own_cpu: own.cpu(), own_wait: own.total(), at: Instant::now() }
    }

    /// How many cores a bot can use at once.
    pub(super) fn cores(&self) -> u32 {
        self.cores
    }

    /// The most that the bots' core can have been idle since this was last called.
    pub(super) fn take_idle_time(&self) -> Duration {
        let now = sandbox::idle_time(self.core.as_ref());
        now.zip(self.idle.replace(now))
            .map_or(Duration::MAX, |(now, then)| now.saturating_sub(then))
    }

    /// Waits until `poll` is ready, and at most until `due`. It may return early.
    pub(super) async fn wait(
        &self,
        due: Instant,
        mut poll: impl FnMut(&mut Context<'_>) -> Poll<()>,
    ) {
        {
            let timer = &mut *self.timer.borrow_mut();
            // Moving the timer on every move costs more than waking early once in a while.
            if timer.is_elapsed() || timer.deadline() > due.into() {
                timer.as_mut().reset(due.into());
            }
        }
        poll_fn(|context| match poll(context) {
            Poll::Ready(()) => Poll::Ready(()),
            Poll::Pending => self.timer.borrow_mut().as_mut().poll(context),
        })
        .await;
    }
}
