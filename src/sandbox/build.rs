//! Running a build to its end, and keeping what it printed.

use std::future::poll_fn;
use std::io;
use std::task::Poll;
use std::time::{Duration, Instant};

use super::{Child, Ending, Stream};
use crate::support::capped::Capped;

pub const BUILD_MEMORY: u64 = 4 << 30;
const KEPT_AT_EACH_END: usize = 32 << 10;
const WATCH_EVERY: Duration = Duration::from_millis(50);
/// More than a pipe holds, and a bound for when a leftover child keeps writing.
const READS_AT_A_TIME: usize = 128;

#[derive(Clone, Debug)]
pub struct BuildOutcome {
    /// `None` if it ran out of time.
    pub ending: Option<Ending>,
    /// The start and the end of stdout and stderr together.
    pub output: String,
}

pub fn run(
    spawn: impl FnOnce() -> io::Result<Child> + Send,
    time_limit: Duration,
) -> io::Result<BuildOutcome> {
    let work = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        match runtime.block_on(async { io::Result::Ok(watch(spawn()?, time_limit).await) })? {
            BuildOutcome { ending: Some(lost @ Ending::SupervisorLost), .. } => {
                Err(io::Error::other(format!("it ended with {lost}")))
            }
            outcome => Ok(outcome),
        }
    };
    // A thread of its own, because the caller's may be inside a runtime already.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

async fn watch(mut child: Child, time_limit: Duration) -> BuildOutcome {
    child.close_stdin();
    let started = Instant::now();
    let mut output = Capped::new(KEPT_AT_EACH_END, KEPT_AT_EACH_END);
    let (mut open, mut buffer) = (vec![Stream::Stdout, Stream::Stderr], [0; 8192]);
    let mut timer = tokio::time::interval(WATCH_EVERY);
    timer.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let ending = poll_fn(|cx| {
        while timer.poll_tick(cx).is_ready() {
            let usage = child.usage();
            if usage.memory > BUILD_MEMORY {
                return Poll::Ready(Some(Ending::OutOfMemory(BUILD_MEMORY)));
            }
            // A build can give way to other programs for ever, so only so much waiting is excused.
            let most_excused = time_limit.saturating_mul(if usage.uncounted { 0 } else { 20 });
            if started.elapsed().saturating_sub(usage.waited.min(most_excused)) > time_limit {
                return Poll::Ready(child.try_exit());
            }
        }
        let exit = child.poll_exit(cx);
        open.retain(|&stream| match child.poll_read(stream, cx, &mut buffer) {
            Poll::Ready(Ok(length @ 1..)) => {
                output.push(&buffer[..length]);
                cx.waker().wake_by_ref();
                true
            }
            read => read.is_pending(),
        });
        exit.map(Some)
    })
    .await;
    for stream in open {
        for _ in 0..READS_AT_A_TIME {
            let Ok(length @ 1..) = child.try_read(stream, &mut buffer) else { break };
            output.push(&buffer[..length]);
        }
    }
    BuildOutcome { ending, output: output.text() }
}
