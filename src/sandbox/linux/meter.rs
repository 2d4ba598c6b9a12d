//! What all the processes below one warden have used.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::procfs::{self, Pid, Schedule, Stat};
use super::waits::{ThreadSample, Waits};
use crate::sandbox::Usage;

struct Process {
    pid: Pid,
    stat: Stat,
    threads: Vec<Pid>,
}

impl Process {
    fn read(pid: Pid) -> Option<Process> {
        let stat = Stat::of(pid, pid)?;
        let threads = if stat.threads > 1 { procfs::threads(pid) } else { vec![pid] };
        Some(Process { pid, stat, threads })
    }

    /// The first thread may have ended before the others, and then it reports no memory.
    fn memory(&self, measure: fn(Pid, Pid) -> Option<u64>) -> Option<u64> {
        self.threads.iter().take(2).find_map(|&thread| measure(self.pid, thread))
    }

    /// Between `vfork` and `exec`, a child's memory is its parent's.
    fn borrows_memory(&self) -> bool {
        const KCMP_VM: libc::c_int = 1;
        // SAFETY: the call only compares two processes.
        unsafe { libc::syscall(libc::SYS_kcmp, self.pid, self.stat.parent, KCMP_VM, 0, 0) == 0 }
    }
}

/// Every process below a single-threaded one, parents first.
fn descendants(root: Pid) -> Vec<Process> {
    let mut found: Vec<_> =
        procfs::children(root, &[root]).into_iter().filter_map(Process::read).collect();
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        let children = procfs::children(parent.pid, &parent.threads);
        found.extend(children.into_iter().filter_map(Process::read));
        next += 1;
    }
    found
}

pub fn signal_descendants(root: Pid, signal: libc::c_int) {
    descendants(root).iter().for_each(|process| procfs::signal(process.pid, signal));
}

/// Looks again until nothing is new, since a process may fork while the others are being stopped.
pub fn stop_descendants(root: Pid) {
    const MOST_ROUNDS: usize = 20;
    let mut stopped = HashSet::new();
    for _ in 0..MOST_ROUNDS {
        let before = stopped.len();
        let new = descendants(root).into_iter().filter(|process| stopped.insert(process.pid));
        new.for_each(|process| procfs::signal(process.pid, libc::SIGSTOP));
        if stopped.len() == before {
            return;
        }
    }
}

pub struct Meter {
    warden: Pid,
    /// What the warden's earlier bots used.
    reaped_before: Duration,
    memory_limit: u64,
    /// The living processes, with their CPU time when last seen.
    known: Vec<(Pid, Duration)>,
    /// The CPU time of processes that are gone, as we last saw it and as their parents report it.
    /// Each can miss some, so the larger counts.
    gone_as_seen: Duration,
    gone_as_reported: Duration,
    cpu: Duration,
    waits: Waits,
    /// Bytes that several processes share, which a plain sum repeats, and when to measure again.
    repeated: (u64, Instant),
}

impl Meter {
    pub fn new(warden: Pid, reaped_before: Duration, memory_limit: Option<u64>) -> Meter {
        Meter {
            warden,
            reaped_before,
            memory_limit: memory_limit.unwrap_or(u64::MAX),
            known: Vec::new(),
            gone_as_seen: Duration::ZERO,
            gone_as_reported: Duration::ZERO,
            cpu: Duration::ZERO,
            waits: Waits::default(),
            repeated: (0, Instant::now()),
        }
    }

    pub fn known_processes(&self) -> impl Iterator<Item = Pid> {
        self.known.iter().map(|&(pid, _)| pid)
    }

    /// The usage, and the number of threads in all.
    pub fn usage(&mut self) -> (Usage, usize) {
        let processes = self.survey();
        let samples: Vec<_> = processes.iter().flat_map(thread_samples).collect();
        // Read after the threads, so that no sibling's time is missing from it.
        self.read_clocks();
        let usage = Usage {
            cpu: self.cpu,
            waited: self.waits.update(&samples, self.cpu),
            runnable: samples.iter().any(|sample| sample.runnable),
            memory: self.memory(&processes),
        };
        (usage, processes.iter().map(|process| process.threads.len()).sum())
    }

    /// Parents are read before the clocks, so a child that ends meanwhile never counts twice.
    fn survey(&mut self) -> Vec<Process> {
        let by_warden = Stat::of(self.warden, self.warden).map(|stat| stat.reaped_cpu);
        let processes = descendants(self.warden);
        let reported = by_warden.unwrap_or_default().saturating_sub(self.reaped_before)
            + processes.iter().map(|process| process.stat.reaped_cpu).sum::<Duration>();
        self.gone_as_reported = self.gone_as_reported.max(reported);
        self.known.extend(processes.iter().map(|process| (process.pid, Duration::ZERO)));
        self.known.sort_by_key(|&(pid, _)| pid);
        self.known.dedup_by_key(|&mut (pid, _)| pid);
        self.read_clocks();
        processes
    }

    fn read_clocks(&mut self) {
        self.known.retain_mut(|(pid, seen)| {
            let now = procfs::cpu_time(*pid).filter(|now| now >= seen);
            match now {
                Some(now) => *seen = now,
                None => self.gone_as_seen += *seen,
            }
            now.is_some()
        });
        let living: Duration = self.known.iter().map(|&(_, seen)| seen).sum();
        self.cpu = self.cpu.max(living + self.gone_as_seen.max(self.gone_as_reported));
    }

    fn memory(&mut self, processes: &[Process]) -> u64 {
        let resident = |process: &Process| process.memory(procfs::resident_memory).unwrap_or(0);
        let sum: u64 = processes.iter().map(resident).sum();
        if processes.len() < 2 {
            self.repeated.0 = 0;
            return sum;
        }
        // The exact figure is dear. It gets a twentieth of our time, but every verdict rests on it.
        let began = Instant::now();
        let estimate = sum.saturating_sub(self.repeated.0);
        if began < self.repeated.1 && estimate <= self.memory_limit {
            return estimate;
        }
        let share =
            |it: &Process| it.memory(procfs::proportional_memory).unwrap_or_else(|| resident(it));
        let measure = || processes.iter().filter(|it| !it.borrows_memory()).map(share).sum::<u64>();
        let mut exact = measure();
        if exact > self.memory_limit {
            // Shares shift when a process ends in mid-count.
            exact = exact.min(measure());
        }
        self.repeated = (sum.saturating_sub(exact), began + began.elapsed() * 20);
        exact
    }
}

fn thread_samples(process: &Process) -> impl Iterator<Item = ThreadSample> {
    process.threads.iter().filter_map(|&id| {
        let state = match id == process.pid {
            true => process.stat.state,
            false => Stat::of(process.pid, id)?.state,
        };
        let schedule = Schedule::of(process.pid, id).unwrap_or_default();
        Some(ThreadSample { id, schedule, runnable: state == 'R' })
    })
}
