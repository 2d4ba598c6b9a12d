//! A process of ours that kills the bots' groups when its stdin closes, however the referee ended.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::libproc::Pid;
use crate::sandbox::scratch::Scratch;
use crate::sandbox::unix::kill;

const ARGUMENT: &str = "__watchdog";

pub struct Watchdog {
    process: Child,
    scratch_parent: Scratch,
}

impl Watchdog {
    pub fn start() -> io::Result<Watchdog> {
        let scratch_parent = Scratch::create_in(&std::env::temp_dir())?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(ARGUMENT).arg(scratch_parent.path()).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Watchdog { process: command.spawn()?, scratch_parent })
    }

    /// The watchdog removes this folder too.
    pub fn scratch_parent(&self) -> &Path {
        self.scratch_parent.path()
    }

    pub fn guard(&self, group: Pid) {
        self.tell(group);
    }

    pub fn release(&self, group: Pid) {
        self.tell(-group);
    }

    fn tell(&self, number: Pid) {
        // One short write is never mixed with another thread's. Games go on without a watchdog.
        let line = format!("{number}\n");
        let _ = self.process.stdin.as_ref().map(|mut stdin| stdin.write_all(line.as_bytes()));
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}

/// Becomes the watchdog and never returns, if this process was started as one.
pub fn run_if_helper() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|argument| argument != ARGUMENT) {
        return;
    }
    let mut groups = BTreeSet::new();
    for number in io::stdin().lines().map_while(|line| line.ok()?.parse::<Pid>().ok()) {
        match number {
            2.. => groups.insert(number),
            _ => groups.remove(&number.saturating_neg()),
        };
    }
    groups.into_iter().for_each(|group| kill(-group, libc::SIGKILL));
    drop(arguments.next().and_then(|path| Scratch::adopt(path.into())));
    std::process::exit(0);
}
