//! Windows: each program runs in a job object, which the system ends when the referee dies.

mod job;
mod pipes;
mod tree;

use std::io::{self, Write};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use pipes::Pipes;
pub use tree::Tree;
use windows_sys::Win32::Foundation::{
    ERROR_COMMITMENT_LIMIT, ERROR_NO_SYSTEM_RESOURCES, ERROR_NOT_ENOUGH_MEMORY, ERROR_OUTOFMEMORY,
    ERROR_TOO_MANY_OPEN_FILES, FILETIME,
};
use windows_sys::Win32::System::Power::{
    ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, GetCurrentThread, GetThreadTimes,
};

use super::isolation::Available;
use super::launcher::Launch;
pub use super::not_linux::{Core, ThreadWait, claim_cores, idle_time, physical_cores};
use super::scratch::Scratch;
use super::settings::Quota;
use super::{Child, Reach};
use crate::support::error::Result;
use job::Job;

pub struct Spawner {
    limits_scratch: bool,
}

impl Spawner {
    pub fn probe(sandbox: bool, _: Quota, _shared: Vec<PathBuf>) -> Result<(Spawner, Available)> {
        Ok((Spawner { limits_scratch: sandbox }, Available::only_on_linux()))
    }

    /// Nothing can be hidden here.
    pub fn hide(&self, _: &Path) {}

    pub fn reach(&self) -> io::Result<Reach> {
        Ok(Reach::Loopback)
    }

    pub fn spawn(&self, launch: &Launch<'_>) -> io::Result<Child> {
        let scratch = Scratch::create_in(&std::env::temp_dir())?;
        let invocation = launch.invocation().in_host_copy();
        let scratch = scratch.with_copy(invocation.own_folder(), u64::MAX)?;
        let job = Job::new(launch.quota.max_processes)?;
        let (pipes, (stdin, stdout, mut stderr)) = Pipes::open()?;
        let mut command = invocation.command(scratch.path());
        command.stdin(stdin).stdout(stdout).stderr(stderr.try_clone()?);
        // Suspended, so that it starts nothing outside the job. Its own group ignores our Ctrl-C.
        let main = match command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()
        {
            Ok(main) => Some(job.adopt_suspended(main)?),
            Err(error) if is_host_failure(&error) => return Err(error),
            Err(error) => {
                stderr.write_all(invocation.cannot_run(&error).as_bytes())?;
                None
            }
        };
        let watch = launch.quota_watch(self.limits_scratch, Some(scratch.path()));
        let copy = launch.host_copy(Some(scratch.path()));
        Ok(Child::new(Tree::new(job, main, watch, scratch, &pipes)?, pipes, copy))
    }
}

fn is_host_failure(error: &io::Error) -> bool {
    let exhausted = [
        ERROR_COMMITMENT_LIMIT,
        ERROR_NO_SYSTEM_RESOURCES,
        ERROR_NOT_ENOUGH_MEMORY,
        ERROR_OUTOFMEMORY,
        ERROR_TOO_MANY_OPEN_FILES,
    ];
    error.raw_os_error().is_some_and(|code| exhausted.contains(&code.cast_unsigned()))
}

/// Job objects need no helper.
pub fn run_if_helper() {}

/// Windows has no such limit.
pub fn raise_descriptor_limit() {}

/// Windows has no such limit.
pub fn survive_file_size_limit() {}

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_else(|_| "localhost".into())
}

/// Keeps the machine from idle sleep until dropped. The request is the calling thread's.
pub struct KeepAwake(());

impl KeepAwake {
    pub fn start() -> KeepAwake {
        // SAFETY: the call takes no memory.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) };
        KeepAwake(())
    }
}

impl Drop for KeepAwake {
    fn drop(&mut self) {
        // SAFETY: the call takes no memory.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS) };
    }
}

pub fn thread_cpu_time() -> Duration {
    let mut times = [FILETIME::default(); 4];
    let [created, ended, kernel, user] = &mut times;
    // SAFETY: each pointer is a valid place for one time.
    unsafe { GetThreadTimes(GetCurrentThread(), created, ended, kernel, user) };
    let ticks =
        |time: &FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos((ticks(kernel) + ticks(user)) * 100)
}
