//! Finds, signals and measures all the processes below one supervisor.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::procfs::{self, Pid, SchedStat, Stat};
use crate::sandbox::Usage;
use crate::sandbox::unix::kill;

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

pub fn descendant_ids(root: Pid) -> Vec<Pid> {
    descendants(root).iter().map(|process| process.pid).collect()
}

pub fn signal_descendants(root: Pid, signal: libc::c_int) {
    descendants(root).iter().for_each(|process| kill(process.pid, signal));
}

/// Looks again until nothing is new, since a process may fork while the others are being stopped.
pub fn stop_descendants(root: Pid) {
    const MAX_ROUNDS: usize = 20;
    let mut stopped = HashSet::new();
    for _ in 0..MAX_ROUNDS {
        let before = stopped.len();
        let new = descendants(root).into_iter().filter(|process| stopped.insert(process.pid));
        new.for_each(|process| kill(process.pid, libc::SIGSTOP));
        if stopped.len() == before {
            return;
        }
    }
}

#[derive(Default)]
pub struct Meter {
    supervisor: Pid,
    /// What the supervisor had used before this program. Its work since then is the program's.
    supervisor_before: SchedStat,
    /// What its earlier programs used.
    reaped_before: Duration,
    memory_limit: u64,
    /// The living processes, with their CPU time when last seen.
    known: Vec<(Pid, Duration)>,
    /// The CPU time of processes that are gone. A tracer reports all of it. Without one, it is
    /// the larger of what we last saw of them and what their parents report, as each can miss some.
    gone_as_seen: Duration,
    gone_as_reported: Duration,
    uncounted: bool,
    cpu: Duration,
    waits: Waits,
    /// Bytes that a plain sum counts too often, because several processes share them.
    overcounted: u64,
    next_exact_measure: Option<Instant>,
}

impl Meter {
    pub fn new(
        supervisor: Pid,
        supervisor_before: SchedStat,
        reaped_before: Duration,
        memory_limit: Option<u64>,
    ) -> Meter {
        let memory_limit = memory_limit.unwrap_or(u64::MAX);
        Meter { supervisor, supervisor_before, reaped_before, memory_limit, ..Meter::default() }
    }

    pub fn known_processes(&self) -> impl Iterator<Item = Pid> {
        self.known.iter().map(|&(pid, _)| pid)
    }

    /// The usage, and the number of threads in all. `ended` is what the tracer has counted since
    /// the last call. It must be taken first, so that a process that ends now never counts twice.
    pub fn usage(&mut self, ended: Option<Duration>) -> (Usage, usize) {
        let by_supervisor = Stat::of(self.supervisor, self.supervisor);
        let processes = descendants(self.supervisor);
        match ended {
            Some(ended) => self.note_traced(&processes, ended),
            None => self.note_untraced(&processes, by_supervisor.as_ref()),
        }
        let mut samples: Vec<_> = processes.iter().flat_map(thread_samples).collect();
        // A traced thread may be stopped until the supervisor gets the core.
        let (now, before) =
            (SchedStat::of(self.supervisor, self.supervisor), self.supervisor_before);
        let schedule = now.map_or_else(SchedStat::default, |now| SchedStat {
            ran: now.ran.saturating_sub(before.ran),
            waited: now.waited.saturating_sub(before.waited),
        });
        let runnable = by_supervisor.is_some_and(|stat| stat.state == 'R');
        samples.push(ThreadSample { id: self.supervisor, schedule, runnable });
        // Read after the threads, so that no sibling's time is missing from it.
        let living = self.read_clocks();
        let gone = match ended {
            Some(_) => self.gone_as_reported,
            None => self.gone_as_reported.max(self.gone_as_seen),
        };
        self.cpu = self.cpu.max(living + gone + schedule.ran);
        let usage = Usage {
            cpu: self.cpu,
            waited: self.waits.update(&samples, self.cpu),
            runnable: samples.iter().any(|sample| sample.runnable),
            memory: self.memory(&processes),
            uncounted: self.uncounted,
        };
        (usage, processes.iter().map(|process| process.threads.len()).sum())
    }

    fn note_traced(&mut self, processes: &[Process], ended: Duration) {
        self.gone_as_reported += ended;
        // A process that the tracer has counted stays in sight until its parent waits for it.
        let is_counted =
            |it: &&Process| matches!(it.stat.state, 'Z' | 'X') && !procfs::is_traced(it.pid);
        let living = processes.iter().filter(|process| !is_counted(process));
        self.known = living.map(|process| (process.pid, Duration::ZERO)).collect();
    }

    /// Parents are read before the clocks, so a child that ends meanwhile never counts twice.
    fn note_untraced(&mut self, processes: &[Process], supervisor: Option<&Stat>) {
        let by_supervisor = supervisor.map_or(Duration::ZERO, |stat| stat.reaped_cpu);
        let reported = by_supervisor.saturating_sub(self.reaped_before)
            + processes.iter().map(|process| process.stat.reaped_cpu).sum::<Duration>();
        self.gone_as_reported = self.gone_as_reported.max(reported);
        self.known.extend(processes.iter().map(|process| (process.pid, Duration::ZERO)));
        self.known.sort_by_key(|&(pid, _)| pid);
        self.known.dedup_by_key(|&mut (pid, _)| pid);
        self.uncounted |= (processes.iter().filter(|parent| parent.stat.ignores_children))
            .any(|parent| processes.iter().any(|child| child.stat.parent == parent.pid));
    }

    /// The CPU time of the living processes.
    fn read_clocks(&mut self) -> Duration {
        self.known.retain_mut(|(pid, seen)| {
            let now = procfs::cpu_time(*pid).filter(|now| now >= seen);
            match now {
                Some(now) => *seen = now,
                None => self.gone_as_seen += *seen,
            }
            now.is_some()
        });
        self.known.iter().map(|&(_, seen)| seen).sum()
    }

    fn memory(&mut self, processes: &[Process]) -> u64 {
        let resident = |process: &Process| process.memory(procfs::resident_memory).unwrap_or(0);
        let sum: u64 = processes.iter().map(resident).sum();
        // The exact figure is never larger, and reading it can block both us and the bot.
        if processes.len() < 2 || sum <= self.memory_limit {
            self.overcounted = 0;
            return sum;
        }
        // The exact figure is slow to get, so it may take only a twentieth of our time. An estimate
        // that is over the limit is always checked against it.
        let began = Instant::now();
        let estimate = sum.saturating_sub(self.overcounted);
        if self.next_exact_measure.is_some_and(|next| began < next) && estimate <= self.memory_limit
        {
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
        self.overcounted = sum.saturating_sub(exact);
        self.next_exact_measure = Some(began + began.elapsed() * 20);
        exact
    }
}

fn thread_samples(process: &Process) -> impl Iterator<Item = ThreadSample> {
    process.threads.iter().filter_map(|&id| {
        let state = match id == process.pid {
            true => process.stat.state,
            false => Stat::of(process.pid, id)?.state,
        };
        let schedule = SchedStat::of(process.pid, id).unwrap_or_default();
        Some(ThreadSample { id, schedule, runnable: state == 'R' })
    })
}

struct ThreadSample {
    id: Pid,
    schedule: SchedStat,
    runnable: bool,
}

/// How long others kept a bot from the CPU, leaving out what its threads did to each other.
#[derive(Default)]
struct Waits {
    total: i128,
    cpu: Duration,
    /// Each thread's last sample, and its estimate of the total in nanoseconds.
    threads: HashMap<Pid, (SchedStat, i128)>,
}

impl Waits {
    /// Takes the next sample of all threads, with the CPU time of the whole tree.
    ///
    /// Each thread gives an estimate: its own wait, less the time that the bot's other threads
    /// ran. The total is the largest estimate, not the sum, as one stall delays all threads at
    /// once. The kernel reports a wait only when it ends, so a runnable thread keeps its own
    /// estimate, and the others start again from the total.
    fn update(&mut self, samples: &[ThreadSample], cpu: Duration) -> Duration {
        let growth = |now: Duration, before| now.saturating_sub(before).as_nanos().cast_signed();
        let tree_ran = growth(cpu, self.cpu);
        let estimates: Vec<_> = (samples.iter())
            .map(|ThreadSample { id, schedule, .. }| {
                let new = (SchedStat::default(), self.total);
                let (before, estimate) = self.threads.get(id).copied().unwrap_or(new);
                let siblings_ran = (tree_ran - growth(schedule.ran, before.ran)).max(0);
                estimate + growth(schedule.waited, before.waited) - siblings_ran
            })
            .collect();
        self.total = estimates.iter().copied().fold(self.total, i128::max);
        self.cpu = cpu;
        self.threads = (samples.iter().zip(estimates))
            .map(|(sample, estimate)| {
                (sample.id, (sample.schedule, if sample.runnable { estimate } else { self.total }))
            })
            .collect();
        Duration::from_nanos(self.total.try_into().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sample lists every thread's milliseconds run and waited so far.
    fn waited_ms(samples: &[&[(u64, u64)]]) -> u128 {
        let mut waits = Waits::default();
        let mut total = Duration::ZERO;
        for threads in samples {
            let threads: Vec<_> = (1..)
                .zip(*threads)
                .map(|(id, &(ran, waited))| {
                    let [ran, waited] = [ran, waited].map(Duration::from_millis);
                    ThreadSample { id, schedule: SchedStat { ran, waited }, runnable: true }
                })
                .collect();
            total = waits.update(&threads, threads.iter().map(|it| it.schedule.ran).sum());
        }
        total.as_millis()
    }

    #[test]
    fn a_lone_thread_is_credited_with_all_of_its_wait() {
        assert_eq!(waited_ms(&[&[(10, 40)], &[(20, 80)]]), 80);
    }

    #[test]
    fn threads_that_take_turns_earn_nothing() {
        let turns: [&[_]; 3] = [
            &[(10, 0), (0, 0), (0, 0)],
            &[(10, 0), (10, 10), (0, 0)],
            &[(10, 0), (10, 10), (10, 20)],
        ];
        assert_eq!(waited_ms(&turns), 0);
    }

    #[test]
    fn one_stall_counts_once_however_many_threads_report_it() {
        assert_eq!(waited_ms(&[&[(10, 100), (0, 0)], &[(10, 100), (10, 110)]]), 100);
    }
}
