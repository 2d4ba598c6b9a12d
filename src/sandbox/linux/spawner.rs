//! Starting programs below supervisors, and keeping idle supervisors for the next game.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::access::Policy;
use super::channel::{Config, Job, Mechanisms, NOBODY, Report, Request};
use super::handle::{Handle, unexpected};
use super::usage::Meter;
use super::{Core, Pipes, Tree, cores, probe, rlimits};
use crate::sandbox::isolation::Available;
use crate::sandbox::launcher::Launch;
use crate::sandbox::settings::Quota;
use crate::sandbox::{Child, Program, Reach};
use crate::support::error::Result;

pub struct Spawner {
    config: Config,
    /// With its revision, which tells a supervisor that was set up under an older one.
    policy: Mutex<(Policy, usize)>,
    idle: Arc<Mutex<Vec<Handle>>>,
    reach: OnceLock<Reach>,
}

/// What becomes of a supervisor after its program.
pub enum Disposal {
    Reuse(Arc<Mutex<Vec<Handle>>>),
    /// Close it, and give what `nobody` made in these folders to root.
    Close(Vec<PathBuf>),
}

impl Spawner {
    pub fn probe(
        sandbox: bool,
        quota: Quota,
        shared: Vec<PathBuf>,
    ) -> Result<(Spawner, Available)> {
        cores::allowed();
        let temp_folder = std::path::absolute(std::env::temp_dir()).unwrap_or("/tmp".into()).into();
        let mechanisms = Mechanisms::default();
        let mut config = Config { mechanisms, quota, for_builds: false, port: None, temp_folder };
        let (idle, mut available, policy) = if sandbox {
            let (handle, available) = probe::best_mechanisms(&mut config)?;
            (vec![handle], available, Policy::new(&shared))
        } else {
            Default::default()
        };
        available.low_limits = rlimits::too_low(quota.max_processes);
        let (policy, idle) = (Mutex::new((policy, 0)), Arc::new(idle.into()));
        Ok((Spawner { config, policy, idle, reach: OnceLock::new() }, available))
    }

    pub fn reach(&self) -> io::Result<Reach> {
        let reach = self.reach.get().cloned().map_or_else(|| probe::reach(&self.config), Ok)?;
        Ok(self.reach.get_or_init(|| reach).clone())
    }

    pub fn hide(&self, path: &Path) {
        let (policy, revision) = &mut *locked(&self.policy);
        *revision += usize::from(policy.hide(path));
    }

    pub fn spawn(&self, launch: &Launch<'_>) -> io::Result<Child> {
        if launch.is_build {
            return self.spawn_build(launch);
        }
        // A supervisor's filter is fixed, so one that lets a connection through serves no other bot.
        if let Some(address) = launch.program.address.filter(|_| launch.socket.is_some()) {
            let handle = Handle::open(&self.config.with_connection(address.usual_port))?;
            return self.start(handle, launch, Disposal::Close(Vec::new()));
        }
        let Mechanisms { namespaces, seccomp, .. } = self.config.mechanisms;
        // Only the filter keeps a bot from leaving things in its supervisor's namespaces.
        let disposal = || match namespaces && !seccomp {
            true => Disposal::Close(Vec::new()),
            false => Disposal::Reuse(Arc::clone(&self.idle)),
        };
        // An idle supervisor may have been killed, so a failure counts only with a new one.
        match self.take_idle(launch.program).map(|handle| self.start(handle, launch, disposal())) {
            Some(Ok(child)) => Ok(child),
            _ => self.start(Handle::open(&self.config)?, launch, disposal()),
        }
    }

    fn spawn_build(&self, launch: &Launch<'_>) -> io::Result<Child> {
        let config = Config { quota: launch.quota, for_builds: true, ..self.config.clone() };
        let folders =
            if config.mechanisms.as_nobody { launch.program.writable.clone() } else { Vec::new() };
        self.start(Handle::open(&config)?, launch, Disposal::Close(folders))
    }

    /// The supervisor that ran this program last, or else the one that has been idle longest.
    fn take_idle(&self, program: &Program) -> Option<Handle> {
        let mut idle = locked(&self.idle);
        let ran_it =
            |handle: &Handle| handle.last_job.as_ref().is_some_and(|(last, _)| last == program);
        let index = idle.iter().rposition(ran_it).unwrap_or(0);
        (index < idle.len()).then(|| idle.remove(index))
    }

    fn start(
        &self,
        mut handle: Handle,
        launch: &Launch<'_>,
        disposal: Disposal,
    ) -> io::Result<Child> {
        let before = handle.counters();
        handle.set_affinity(launch.core.map_or(*cores::allowed(), Core::as_set));
        let (pipes, ends) = Pipes::open(handle.stamped_pipe())?;
        let request = Request::Start(self.job_if_new(&mut handle, launch));
        let descriptors = ends.iter().map(AsFd::as_fd).chain(launch.socket.map(AsFd::as_fd));
        handle.send(&request, &Vec::from_iter(descriptors))?;
        drop(ends);
        let (reaped_cpu, scratch) = match handle.await_report()? {
            Report::Started { reaped_cpu, scratch } => (reaped_cpu, scratch),
            other => return Err(unexpected(other)),
        };
        handle.scratch = scratch.map(PathBuf::from).or(handle.scratch.take());
        let watch = launch.quota_watch(self.config.mechanisms.enabled, handle.scratch.as_deref());
        let meter = Meter::new(handle.pid, before, reaped_cpu, launch.memory);
        let copy = launch.host_copy(handle.scratch.as_deref());
        let tree = Tree::new(handle, meter, watch, disposal, self.config.mechanisms)?;
        Ok(Child::new(tree, pipes, copy))
    }

    fn job_if_new(&self, handle: &mut Handle, launch: &Launch<'_>) -> Option<Job> {
        let (policy, revision) = &*locked(&self.policy);
        let program = launch.program;
        if handle.last_job.as_ref().is_some_and(|(last, then)| last == program && then == revision)
        {
            return None;
        }
        handle.last_job = Some((program.clone(), *revision));
        let access = self.config.mechanisms.enabled.then(|| policy.access_for(program));
        let invocation = match self.config.mechanisms.namespaces {
            true => launch.invocation(),
            false => launch.invocation().in_host_copy(),
        };
        Some(Job { invocation, access: access.unwrap_or_default() })
    }
}

impl Disposal {
    /// Takes a supervisor that has been cleared.
    pub fn apply(&self, handle: Handle) {
        match self {
            Disposal::Reuse(idle) => locked(idle).push(handle),
            Disposal::Close(folders) => folders.iter().for_each(|folder| give_to_root(folder)),
        }
    }
}

fn give_to_root(folder: &Path) {
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        if entry.path().symlink_metadata().is_ok_and(|found| found.uid() == NOBODY) {
            // Where this fails, root can still use the file.
            let _ = std::os::unix::fs::lchown(entry.path(), Some(0), Some(0));
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
