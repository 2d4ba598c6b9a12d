//! Running a build to its end, and keeping what it printed.

use std::future::poll_fn;
use std::io;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use super::{Child, Ending, Stream};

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
        runtime.block_on(async { Ok(watch(spawn()?, time_limit).await) })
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
    let mut output = CappedOutput::default();
    let mut timer = tokio::time::interval(WATCH_EVERY);
    timer.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let ending = poll_fn(|cx| {
        while timer.poll_tick(cx).is_ready() {
            let usage = child.usage();
            if usage.memory > BUILD_MEMORY {
                return Poll::Ready(Some(Ending::OutOfMemory(BUILD_MEMORY)));
            }
            if started.elapsed().saturating_sub(usage.waited) > time_limit {
                return Poll::Ready(child.try_exit());
            }
        }
        let exit = child.poll_exit(cx);
        output.poll_both(&mut child, cx);
        exit.map(Some)
    })
    .await;
    output.drain(&mut child);
    BuildOutcome { ending, output: output.into_text() }
}

#[derive(Default)]
struct CappedOutput {
    kept: Vec<u8>,
    left_out: usize,
    closed: [bool; 2],
}

impl CappedOutput {
    fn poll_both(&mut self, child: &mut Child, cx: &mut Context<'_>) {
        let mut buffer = [0; 8192];
        for stream in [Stream::Stdout, Stream::Stderr] {
            if !self.closed[stream as usize]
                && let Poll::Ready(read) = child.poll_read(stream, cx, &mut buffer)
            {
                match read {
                    Ok(length @ 1..) => self.push(&buffer[..length]),
                    _ => self.closed[stream as usize] = true,
                }
                cx.waker().wake_by_ref();
            }
        }
    }

    fn drain(&mut self, child: &mut Child) {
        let mut buffer = [0; 8192];
        for stream in [Stream::Stdout, Stream::Stderr] {
            for _ in 0..READS_AT_A_TIME {
                let Ok(length @ 1..) = child.try_read(stream, &mut buffer) else { break };
                self.push(&buffer[..length]);
            }
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(bytes);
        let excess = self.kept.len().saturating_sub(2 * KEPT_AT_EACH_END);
        if excess > 0 {
            self.kept.drain(KEPT_AT_EACH_END..KEPT_AT_EACH_END + excess);
            self.left_out += excess;
        }
    }

    fn into_text(mut self) -> String {
        if self.left_out > 0 {
            let gap = format!("\n[{} bytes left out]\n", self.left_out);
            self.kept.splice(KEPT_AT_EACH_END..KEPT_AT_EACH_END, gap.bytes());
        }
        String::from_utf8_lossy(&self.kept).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_its_start_and_its_end() {
        let mut output = CappedOutput::default();
        output.push(b"first");
        (0..100).for_each(|_| output.push(&[b'.'; 8192]));
        output.push(b"last");
        let text = output.into_text();
        assert!(text.starts_with("first") && text.ends_with("last"));
        assert!(text.contains(&format!("[{} bytes left out]", 100 * 8192 + 9 - 65_536)));
    }
}
