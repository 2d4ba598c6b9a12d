//! Making sure, before a result stands, that the machine gave the bot what it needs.

use std::sync::Mutex;

use super::bots::Bot;
use super::house;
use crate::sandbox::Launcher;
use crate::support::error::{Error, IoContext, Result};
use crate::support::room;

/// How runtimes say that they were refused a process, a thread or a descriptor.
const EXHAUSTION: [&str; 7] = [
    "Resource temporarily unavailable",
    "native thread",
    "start new thread",
    "failed to create new OS thread",
    "pthread_create",
    "annot fork",
    "Too many open files",
];
/// More than any runtime starts for itself.
const THREADS_TO_SPARE: usize = 64;

/// An error if the bot's play may have been the machine's doing. `faults` has the detail of each
/// fault that it has just made.
pub fn check_host(launcher: &Launcher, bot: &Bot, faults: &[&str]) -> Result<()> {
    let is_read_only = launcher.isolation().guards_files();
    let table = || (bot.house() == Some(house::Kind::Perfect)).then(house::perfect::lost_table)?;
    let file = bot.damaged_file(faults, is_read_only).map(Into::into).or_else(table);
    if let Some(file) = file {
        return Err(Error::host(format!(
            "{}, which {} needs, was deleted, changed or damaged while kalah was running. No bot is blamed for that; repeat the command.",
            file.display(),
            bot.name
        )));
    }
    // A bot can print such words too, so we try for ourselves.
    let blameless = |error: Error| {
        error.after(format!("{} is not blamed for failing, since this machine ", bot.name))
    };
    if faults.iter().any(|detail| room::speaks_of_full_disk(detail)) {
        room::check(&std::env::temp_dir(), room::AMPLE).map_err(blameless)?;
    }
    if faults.iter().any(|detail| EXHAUSTION.iter().any(|sign| detail.contains(sign))) {
        hold_threads_and_descriptors().trying_to("start more processes").map_err(blameless)?;
    }
    Ok(())
}

fn hold_threads_and_descriptors() -> std::io::Result<()> {
    let _pipe = std::io::pipe()?;
    let gate = Mutex::new(());
    std::thread::scope(|scope| {
        let _closed = gate.lock();
        (0..THREADS_TO_SPARE).try_for_each(|_| {
            let thread = std::thread::Builder::new().stack_size(64 << 10);
            thread.spawn_scoped(scope, || drop(gate.lock())).map(drop)
        })
    })
}
