//! Giving each game a physical core that no other run on this machine has.

use std::collections::BTreeMap;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Ours until the last clone is dropped.
#[derive(Clone, Debug)]
pub struct Core {
    cpu: usize,
    /// An abstract socket's name is one lock for all users, and no crash can leave it behind.
    _claim: Arc<UnixDatagram>,
}

impl Core {
    pub fn pin_current_thread(&self) {
        // If the CPU has gone offline, the game runs wherever it can.
        let _ = sched_setaffinity(None, &self.as_set());
    }

    pub(super) fn as_set(&self) -> CpuSet {
        let mut set = CpuSet::new();
        set.set(self.cpu);
        set
    }
}

/// The CPUs that we were started with, before any thread was pinned.
pub(super) fn allowed() -> &'static CpuSet {
    static ALLOWED: OnceLock<CpuSet> = OnceLock::new();
    ALLOWED.get_or_init(|| sched_getaffinity(None).unwrap_or_default())
}

/// One allowed CPU of each physical core, by the number of that core's first CPU.
fn cpu_by_core() -> BTreeMap<usize, usize> {
    let first_sibling = |cpu| {
        let path = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
        std::fs::read_to_string(path).ok()?.split([',', '-', '\n']).next()?.parse().ok()
    };
    let cpus = (0..CpuSet::MAX_CPU).rev().filter(|&cpu| allowed().is_set(cpu));
    cpus.map(|cpu| (first_sibling(cpu).unwrap_or(cpu), cpu)).collect()
}

/// The physical cores that we may use, within a container's CPU quota too.
pub fn physical_cores() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        let quota = std::thread::available_parallelism().map_or(1, usize::from);
        cpu_by_core().len().clamp(1, quota)
    })
}

/// How long a core has been idle since the system started. With no core, the mean of ours.
pub fn idle_time(core: Option<&Core>) -> Option<Duration> {
    super::procfs::idle_time(&core.map_or(*allowed(), Core::as_set))
}

/// A core for each job, while free ones last. With more jobs than cores, none is pinned.
pub fn claim_cores(jobs: usize) -> Vec<Option<Core>> {
    let mut cores: Vec<_> = cpu_by_core().into_iter().collect();
    if jobs > physical_cores() {
        cores.clear();
    }
    // Runs in separate containers cannot see each other's claims, but they start on idle CPUs.
    let here = sched_getcpu();
    let first = cores.iter().position(|&(_, cpu)| cpu == here).unwrap_or(0);
    cores.rotate_left(first);
    let mut free = cores.into_iter().filter_map(|(core, cpu)| {
        let name = SocketAddr::from_abstract_name(format!("kalah-core-{core}")).ok()?;
        Some(Core { cpu, _claim: Arc::new(UnixDatagram::bind_addr(&name).ok()?) })
    });
    (0..jobs).map(|_| free.next()).collect()
}
