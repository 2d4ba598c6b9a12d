//! Starting programs in cells, and keeping idle cells for the next game.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::access::Policy;
use super::cell::{Cell, unexpected};
use super::channel::{Charter, Job, Means, NOBODY, Order, Report};
use super::meter::Meter;
use super::{Core, Pipes, Tree, cores, probe};
use crate::sandbox::isolation::Offer;
use crate::sandbox::launcher::Launch;
use crate::sandbox::settings::Quota;
use crate::sandbox::{Child, Program};
use crate::support::error::Result;

pub struct Spawner {
    charter: Charter,
    /// With its revision, which tells a cell that was set up under an older one.
    policy: Mutex<(Policy, usize)>,
    idle: Arc<Mutex<Vec<Cell>>>,
}

/// What becomes of a cell after its program.
pub enum Afterwards {
    Reuse(Arc<Mutex<Vec<Cell>>>),
    /// Close it, and give what `nobody` made in these folders to root.
    Close(Vec<PathBuf>),
}

impl Spawner {
    pub fn probe(sandbox: bool, quota: Quota, shared: Vec<PathBuf>) -> Result<(Spawner, Offer)> {
        cores::allowed();
        let temp_folder = std::path::absolute(std::env::temp_dir()).unwrap_or("/tmp".into()).into();
        let mut charter =
            Charter { means: Means::default(), quota, for_builds: false, temp_folder };
        let (idle, offer, policy) = if sandbox {
            let (cell, offer) = probe::best_means(&mut charter)?;
            (vec![cell], offer, Policy::new(&shared))
        } else {
            Default::default()
        };
        let spawner =
            Spawner { charter, policy: Mutex::new((policy, 0)), idle: Arc::new(idle.into()) };
        Ok((spawner, offer))
    }

    pub fn hide(&self, path: &Path) {
        let (policy, revision) = &mut *locked(&self.policy);
        *revision += usize::from(policy.hide(path));
    }

    pub fn spawn_bot(&self, launch: &Launch<'_>) -> io::Result<Child> {
        let Means { namespaces, seccomp, .. } = self.charter.means;
        // Only the filter keeps a bot from leaving things in its cell's namespaces.
        let afterwards = || match namespaces && !seccomp {
            true => Afterwards::Close(Vec::new()),
            false => Afterwards::Reuse(Arc::clone(&self.idle)),
        };
        // An idle warden may have been killed, so a failure counts only with a new one.
        match self.take_idle(launch.program).map(|cell| self.start(cell, launch, afterwards())) {
            Some(Ok(child)) => Ok(child),
            _ => self.start(Cell::open(&self.charter)?, launch, afterwards()),
        }
    }

    pub fn spawn_build(&self, launch: &Launch<'_>) -> io::Result<Child> {
        let charter = Charter { quota: launch.quota, for_builds: true, ..self.charter.clone() };
        let lent =
            if charter.means.as_nobody { launch.program.writable.clone() } else { Vec::new() };
        self.start(Cell::open(&charter)?, launch, Afterwards::Close(lent))
    }

    /// The cell that ran this program last, or else the one that has been idle longest.
    fn take_idle(&self, program: &Program) -> Option<Cell> {
        let mut idle = locked(&self.idle);
        let ran_it = |cell: &Cell| cell.last_job.as_ref().is_some_and(|(last, _)| last == program);
        let index = idle.iter().rposition(ran_it).unwrap_or(0);
        (index < idle.len()).then(|| idle.remove(index))
    }

    fn start(
        &self,
        mut cell: Cell,
        launch: &Launch<'_>,
        afterwards: Afterwards,
    ) -> io::Result<Child> {
        cell.keep_to(launch.core.map_or(*cores::allowed(), Core::as_set));
        let (pipes, ends) = Pipes::open(cell.stamped_pipe())?;
        let order = Order::Start(self.job_if_new(&mut cell, launch));
        cell.send(&order, &ends.each_ref().map(AsFd::as_fd))?;
        drop(ends);
        let (reaped_cpu, scratch) = match cell.await_report()? {
            Report::Started { reaped_cpu, scratch } => (reaped_cpu, scratch),
            other => return Err(unexpected(other)),
        };
        cell.scratch = scratch.map(PathBuf::from).or(cell.scratch.take());
        let watch = launch.quota_watch(self.charter.means.enabled, cell.scratch.as_deref());
        let meter = Meter::new(cell.warden, reaped_cpu, launch.memory);
        Ok(Child { tree: Tree::new(cell, meter, watch, afterwards)?, pipes })
    }

    fn job_if_new(&self, cell: &mut Cell, launch: &Launch<'_>) -> Option<Job> {
        let (policy, revision) = &*locked(&self.policy);
        let program = launch.program;
        if cell.last_job.as_ref().is_some_and(|(last, then)| last == program && then == revision) {
            return None;
        }
        cell.last_job = Some((program.clone(), *revision));
        let access = self.charter.means.enabled.then(|| policy.access_for(program));
        Some(Job { invocation: launch.invocation(), access: access.unwrap_or_default() })
    }
}

impl Afterwards {
    /// Takes a cell that has been cleared.
    pub fn dispose_of(&self, cell: Cell) {
        match self {
            Afterwards::Reuse(idle) => locked(idle).push(cell),
            Afterwards::Close(lent) => lent.iter().for_each(|folder| give_to_root(folder)),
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
