//! macOS: each program is a process group, and one watchdog ends them all if the referee dies.

mod libproc;
mod tree;
mod watchdog;

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use tree::Tree;
use watchdog::Watchdog;
pub use watchdog::run_if_helper;

use super::isolation::Available;
use super::launcher::Launch;
pub use super::not_linux::{Core, ThreadWait, claim_cores, idle_time, physical_cores};
use super::scratch::Scratch;
use super::settings::Quota;
use super::unix::is_host_failure;
pub use super::unix::{
    KeepAwake, Pipes, host_name, raise_descriptor_limit, survive_file_size_limit, thread_cpu_time,
};
use super::{Child, Reach};
use crate::support::error::{IoContext, Result};

pub struct Spawner {
    watchdog: Arc<Watchdog>,
    limits_scratch: bool,
}

impl Spawner {
    pub fn probe(sandbox: bool, _: Quota, _shared: Vec<PathBuf>) -> Result<(Spawner, Available)> {
        let watchdog = Arc::new(Watchdog::start().trying_to("start the watchdog")?);
        Ok((Spawner { watchdog, limits_scratch: sandbox }, Available::only_on_linux()))
    }

    /// Nothing can be hidden here.
    pub fn hide(&self, _: &Path) {}

    pub fn reach(&self) -> io::Result<Reach> {
        Ok(Reach::Loopback)
    }

    pub fn spawn(&self, launch: &Launch<'_>) -> io::Result<Child> {
        let scratch = Scratch::create_in(self.watchdog.scratch_parent())?;
        let invocation = launch.invocation().in_host_copy();
        let scratch = scratch.with_copy(invocation.own_folder(), u64::MAX)?;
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
        let copy = launch.host_copy(Some(scratch.path()));
        Ok(Child::new(Tree::new(main, watch, scratch, Arc::clone(&self.watchdog)), pipes, copy))
    }
}

/// The command that keeps the machine from idle sleep. A closed lid still sends it to sleep.
pub(super) fn keep_awake_command() -> std::process::Command {
    let mut command = std::process::Command::new("/usr/bin/caffeinate");
    command.arg("-i");
    command
}
