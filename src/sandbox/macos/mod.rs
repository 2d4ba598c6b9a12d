//! macOS: each program is a process group, and one watchdog ends them all if the referee dies.

mod libproc;
mod tree;
mod watchdog;

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use tree::Tree;
use watchdog::Watchdog;
pub use watchdog::divert_if_helper;

use super::Child;
use super::isolation::Offer;
use super::launcher::Launch;
use super::scratch::Scratch;
use super::settings::Quota;
use super::unix::{Inhibitor, is_host_failure, thread_cpu_time};
pub use super::unix::{Pipes, host_name, raise_descriptor_limit, survive_file_size_limit};
pub use super::unpinned::{Core, claim_cores, physical_cores};
use crate::support::error::{IoContext, Result};

pub struct Spawner {
    watchdog: Arc<Watchdog>,
    limits_scratch: bool,
}

impl Spawner {
    pub fn probe(sandbox: bool, _: Quota, _shared: Vec<PathBuf>) -> Result<(Spawner, Offer)> {
        let watchdog = Arc::new(Watchdog::start().trying_to("start the watchdog")?);
        Ok((Spawner { watchdog, limits_scratch: sandbox }, Offer::only_on_linux()))
    }

    /// Nothing can be hidden here.
    pub fn hide(&self, _: &Path) {}

    pub fn spawn_bot(&self, launch: &Launch<'_>) -> io::Result<Child> {
        let scratch = Scratch::create_in(self.watchdog.scratch_parent())?;
        let invocation = launch.invocation();
        let (pipes, [stdin, stdout, stderr]) = Pipes::open(None)?;
        let mut command = invocation.command(scratch.path());
        command.process_group(0).stdin(stdin).stdout(stdout).stderr(stderr.try_clone()?);
        let main = match tokio::process::Command::from(command).spawn() {
            Ok(main) => Some(main),
            Err(error) if is_host_failure(&error) => return Err(error),
            Err(error) => {
                std::fs::File::from(stderr).write_all(invocation.cannot_run(&error).as_bytes())?;
                None
            }
        };
        let watch = launch.quota_watch(self.limits_scratch, Some(scratch.path()));
        Ok(Child { tree: Tree::new(main, watch, scratch, Arc::clone(&self.watchdog)), pipes })
    }

    pub fn spawn_build(&self, launch: &Launch<'_>) -> io::Result<Child> {
        self.spawn_bot(launch)
    }
}

/// Keeps the machine from idle sleep until dropped. A closed lid still sends it to sleep.
pub struct KeepAwake {
    _inhibitor: Inhibitor,
}

impl KeepAwake {
    pub fn start() -> KeepAwake {
        KeepAwake { _inhibitor: Inhibitor::start("/usr/bin/caffeinate", &["-i"]) }
    }
}

/// macOS does not tell one thread's wait for a CPU.
pub struct ThreadWait(());

impl ThreadWait {
    pub fn open() -> ThreadWait {
        ThreadWait(())
    }

    pub fn total(&self) -> Duration {
        Duration::ZERO
    }

    pub fn cpu(&self) -> Duration {
        thread_cpu_time()
    }
}
