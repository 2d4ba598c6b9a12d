//! The few files of `/proc` that tell what a process has used. A process may vanish at any time.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::fs::OFlags;
use rustix::thread::CpuSet;

pub type Pid = libc::pid_t;

fn read(path: &str) -> Option<String> {
    let mut bytes = Vec::with_capacity(4096);
    // `take` hides the file's size, which `/proc` does not know and which costs two calls to ask.
    File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn numbered_entries(folder: &str) -> Vec<Pid> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub fn threads(process: Pid) -> Vec<Pid> {
    numbered_entries(&format!("/proc/{process}/task"))
}

pub fn own_descriptors() -> Vec<libc::c_int> {
    numbered_entries("/proc/self/fd")
}

/// The children that these threads of a process have started or adopted.
pub fn children(process: Pid, threads: &[Pid]) -> Vec<Pid> {
    static LISTED: LazyLock<bool> =
        LazyLock::new(|| std::path::Path::new("/proc/thread-self/children").exists());
    if !*LISTED {
        let is_child = |&pid: &Pid| Stat::of(pid, pid).is_some_and(|stat| stat.parent == process);
        return numbered_entries("/proc").into_iter().filter(is_child).collect();
    }
    let lists =
        threads.iter().filter_map(|id| read(&format!("/proc/{process}/task/{id}/children")));
    lists.collect::<String>().split_whitespace().filter_map(|pid| pid.parse().ok()).collect()
}

pub struct Stat {
    pub state: char,
    pub parent: Pid,
    pub group: Pid,
    /// The CPU time of the children that it has waited for, rounded down to clock ticks.
    pub reaped_cpu: Duration,
    pub threads: usize,
    /// If so, the kernel forgets its children as they end, and their CPU time with them.
    pub ignores_children: bool,
}

impl Stat {
    pub fn of(process: Pid, thread: Pid) -> Option<Stat> {
        Stat::parse(&read(&format!("/proc/{process}/task/{thread}/stat"))?)
    }

    fn parse(text: &str) -> Option<Stat> {
        // The name in brackets is the bot's to choose, and may hold anything.
        let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').take(31).collect();
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Stat {
            state: fields.first()?.chars().next()?,
            parent: number(1)?.try_into().ok()?,
            group: number(2)?.try_into().ok()?,
            reaped_cpu: from_ticks(number(13)? + number(14)?),
            threads: number(17)?.try_into().ok()?,
            ignores_children: number(30).is_some_and(|set| set >> (libc::SIGCHLD - 1) & 1 == 1),
        })
    }
}

fn from_ticks(ticks: u64) -> Duration {
    Duration::from_nanos(ticks * (1_000_000_000 / rustix::param::clock_ticks_per_second()))
}

/// The mean time for which these CPUs have had nothing to run, in whole clock ticks.
pub fn idle_time(cpus: &CpuSet) -> Option<Duration> {
    let idle_ticks = |line: &str| {
        let mut fields = line.strip_prefix("cpu")?.split(' ').map(str::parse::<u64>);
        let cpu = fields.next()?.ok()? as usize;
        let (idle, waiting_for_disk) = (fields.nth(3)?.ok()?, fields.next()?.ok()?);
        (cpu < CpuSet::MAX_CPU && cpus.is_set(cpu)).then_some(idle + waiting_for_disk)
    };
    let ticks: Vec<u64> = read("/proc/stat")?.lines().filter_map(idle_ticks).collect();
    from_ticks(ticks.iter().sum()).checked_div(ticks.len() as u32)
}

pub fn is_traced(process: Pid) -> bool {
    let status = read(&format!("/proc/{process}/status"));
    status.is_some_and(|status| !status.lines().any(|line| line == "TracerPid:\t0"))
}

pub fn descriptor_flags(process: Pid, descriptor: u64) -> Option<OFlags> {
    let text = read(&format!("/proc/{process}/fdinfo/{descriptor}"))?;
    let octal = text.lines().find_map(|line| line.strip_prefix("flags:"))?;
    u32::from_str_radix(octal.trim(), 8).ok().map(OFlags::from_bits_retain)
}

/// One thread's time on a CPU, and in the queue for one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SchedStat {
    pub ran: Duration,
    pub waited: Duration,
}

impl SchedStat {
    pub fn of(process: Pid, thread: Pid) -> Option<SchedStat> {
        SchedStat::parse(&read(&format!("/proc/{process}/task/{thread}/schedstat"))?)
    }

    /// From a `schedstat` file that is kept open.
    pub fn read_from(file: &File) -> Option<SchedStat> {
        let mut buffer = [0; 80];
        let length = file.read_at(&mut buffer, 0).ok()?;
        SchedStat::parse(std::str::from_utf8(&buffer[..length]).ok()?)
    }

    fn parse(text: &str) -> Option<SchedStat> {
        let mut times = text.split(' ').map(|field| field.parse().ok().map(Duration::from_nanos));
        Some(SchedStat { ran: times.next()??, waited: times.next()?? })
    }
}

/// The run-queue wait of the thread that opened it.
pub struct ThreadWait(Option<File>);

impl ThreadWait {
    pub fn open() -> ThreadWait {
        ThreadWait(File::open("/proc/thread-self/schedstat").ok())
    }

    pub fn total(&self) -> Duration {
        self.0.as_ref().and_then(SchedStat::read_from).unwrap_or_default().waited
    }

    /// The calling thread's own CPU time.
    pub fn cpu(&self) -> Duration {
        crate::sandbox::unix::thread_cpu_time()
    }
}

/// The CPU time of all threads of a process, past and present, to the nanosecond.
pub fn cpu_time(process: Pid) -> Option<Duration> {
    // What `clock_getcpuclockid` computes, without the system call that it adds.
    let clock = (!process << 3) | 2;
    let mut time = libc::timespec::default();
    // SAFETY: `time` is a valid place for the result.
    let found = unsafe { libc::clock_gettime(clock, &raw mut time) } == 0;
    found.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// The first id and the count of each range of users (`uid_map`) or groups (`gid_map`) that exist.
pub fn own_id_ranges(map: &str) -> Vec<(u32, u32)> {
    let range = |line: &str| {
        let mut numbers = line.split_whitespace();
        Some((numbers.next()?.parse().ok()?, numbers.nth(1)?.parse().ok()?))
    };
    let text = read(&format!("/proc/self/{map}"));
    text.map_or(vec![(0, u32::MAX)], |text| text.lines().filter_map(range).collect())
}

/// The processes and threads on the whole machine.
pub fn task_count() -> Option<u64> {
    read("/proc/loadavg")?.split([' ', '/']).nth(4)?.parse().ok()
}

/// A process's own and shared memory in bytes, with each shared page counted in full.
pub fn resident_memory(process: Pid, thread: Pid) -> Option<u64> {
    let text = read(&format!("/proc/{process}/task/{thread}/status"))?;
    sum_of_sizes(&text, &["RssAnon", "RssShmem", "VmSwap"])
}

/// The same with each page divided among its users. The kernel walks every page for this.
pub fn proportional_memory(process: Pid, thread: Pid) -> Option<u64> {
    let text = read(&format!("/proc/{process}/task/{thread}/smaps_rollup"))?;
    sum_of_sizes(&text, &["Pss_Anon", "Pss_Shmem", "SwapPss"])
}

fn sum_of_sizes(text: &str, keys: &[&str]) -> Option<u64> {
    let size = |key: &&str| {
        let line = text.lines().find_map(|line| line.strip_prefix(*key)?.strip_prefix(':'))?;
        Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
    };
    keys.iter().map(size).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_name_cannot_forge_the_fields_after_it() {
        let stat = Stat::parse("7 (x) R 1 (y) S 42 7 7 0 -1 0 0 0 0 0 5 5 30 20 20 0 3 0").unwrap();
        assert_eq!((stat.state, stat.parent, stat.threads), ('S', 42, 3));
        assert_eq!(stat.reaped_cpu, Duration::from_millis(500));
    }
}
