//! Telling when a Makefile or a script has failed for a compiler or an interpreter that this host
//! lacks. Only running it shows that, since it may have a second choice.

use std::time::Duration;

use mancala_referee::record::Limits;

use crate::engine::bots::job::{BuildError, BuildJob};
use crate::engine::bots::launch::Launch;
use crate::engine::bots::{paths, toolchain};
use crate::sandbox::{Ending, Launcher};

/// A script comes to its interpreter well within this.
const TRIAL: Duration = Duration::from_secs(5);
/// The status of a shell whose last command does not exist.
const NOT_FOUND: i32 = 127;

/// A tool that this output says was not found, and that is indeed missing.
pub fn named_in(output: &str) -> Option<&str> {
    let complaints = ["not found", "command not found", "No such file or directory"];
    output.lines().find_map(|line| {
        let mut parts = line.rsplit(": ");
        let (complaint, quoted) = (parts.next()?, parts.next()?);
        let name = paths::file_name(quoted.trim_matches(['\'', '‘', '’']));
        (complaints.contains(&complaint.trim()) && toolchain::is_missing(name)).then_some(name)
    })
}

/// Starts a bot once, with no input, if a script of its mentions a missing tool.
pub fn try_start(launch: &Launch, job: &BuildJob, launcher: &Launcher) -> Result<(), BuildError> {
    if !job.mentions_missing_tool {
        return Ok(());
    }
    let outcome = launcher.run(&launch.program(&Limits::default()), TRIAL)?;
    let has_failed = outcome.ending == Some(Ending::Status(NOT_FOUND));
    match named_in(&outcome.output).filter(|_| has_failed) {
        Some(name) => Err(BuildError::Lack(toolchain::not_found(name))),
        None => Ok(()),
    }
}
