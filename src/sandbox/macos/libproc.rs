//! What macOS tells about other processes. A process may vanish at any time.

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;
use std::time::Duration;

pub type Pid = libc::pid_t;

const MAX_PROCESSES: usize = 4096;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// Tells this process from a later one with the same id.
    pub started: u64,
    pub cpu: Duration,
    /// The CPU time of the children that it has waited for.
    pub reaped_cpu: Duration,
    /// Its threads' time on a CPU or in the queue for one.
    pub runnable_time: Duration,
    pub memory: u64,
    pub threads: usize,
    pub running: bool,
}

pub fn sample(pid: Pid) -> Option<Sample> {
    // SAFETY: both are plain numbers, and each call is told which of them it fills.
    let (usage, task) = unsafe {
        let mut usage: libc::rusage_info_v4 = std::mem::zeroed();
        if libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V4, (&raw mut usage).cast()) != 0 {
            return None;
        }
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let size = size_of_val(&task) as c_int;
        libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
        (usage, task)
    };
    Some(Sample {
        started: usage.ri_proc_start_abstime,
        cpu: from_ticks(usage.ri_user_time + usage.ri_system_time),
        reaped_cpu: from_ticks(usage.ri_child_user_time + usage.ri_child_system_time),
        runnable_time: from_ticks(usage.ri_runnable_time),
        memory: usage.ri_phys_footprint,
        threads: task.pti_threadnum.try_into().unwrap_or(0),
        running: task.pti_numrunning > 0,
    })
}

pub fn group_members(group: Pid) -> Vec<Pid> {
    list(libc::proc_listpgrppids, group)
}

pub fn children(parent: Pid) -> Vec<Pid> {
    list(libc::proc_listchildpids, parent)
}

fn list(ask: unsafe extern "C" fn(Pid, *mut c_void, c_int) -> c_int, about: Pid) -> Vec<Pid> {
    let mut pids = vec![0; MAX_PROCESSES];
    // SAFETY: the call is told the buffer's size.
    unsafe { ask(about, pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int) };
    pids.retain(|&pid| pid > 0);
    pids
}

/// A tick is a nanosecond on Intel, but not on Apple's own processors.
fn from_ticks(ticks: u64) -> Duration {
    unsafe extern "C" {
        fn mach_timebase_info(numerator_and_denominator: *mut [u32; 2]) -> c_int;
    }
    static SCALE: LazyLock<[u32; 2]> = LazyLock::new(|| {
        let mut scale = [1, 1];
        // SAFETY: the call fills in two numbers.
        unsafe { mach_timebase_info(&raw mut scale) };
        scale
    });
    Duration::from_nanos(ticks) * SCALE[0] / SCALE[1]
}
