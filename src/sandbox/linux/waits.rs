//! How long others kept a bot from the CPU, leaving out what its threads did to each other.

use std::collections::HashMap;
use std::time::Duration;

use super::procfs::{Pid, Schedule};

pub struct ThreadSample {
    pub id: Pid,
    pub schedule: Schedule,
    pub runnable: bool,
}

#[derive(Default)]
pub struct Waits {
    total: i128,
    cpu: Duration,
    /// Each thread's last sample, and what the total would be by that thread's account.
    threads: HashMap<Pid, (Schedule, i128)>,
}

impl Waits {
    /// Takes the next sample of all threads, with the CPU time of the whole tree.
    ///
    /// A thread's account gains what it waited and loses what its siblings ran. The total is the
    /// best account, not the sum, as one stall delays all threads at once. The kernel reports a
    /// wait only when it ends, so a thread that is still waiting keeps its debt.
    pub fn update(&mut self, samples: &[ThreadSample], cpu: Duration) -> Duration {
        let growth = |now: Duration, before| now.saturating_sub(before).as_nanos().cast_signed();
        let tree_ran = growth(cpu, self.cpu);
        let accounts: Vec<_> = (samples.iter())
            .map(|ThreadSample { id, schedule, .. }| {
                let new = (Schedule::default(), self.total);
                let (before, account) = self.threads.get(id).copied().unwrap_or(new);
                let siblings_ran = (tree_ran - growth(schedule.ran, before.ran)).max(0);
                account + growth(schedule.waited, before.waited) - siblings_ran
            })
            .collect();
        self.total = accounts.iter().copied().fold(self.total, i128::max);
        self.cpu = cpu;
        self.threads = (samples.iter().zip(accounts))
            .map(|(sample, account)| {
                (sample.id, (sample.schedule, if sample.runnable { account } else { self.total }))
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
                    ThreadSample { id, schedule: Schedule { ran, waited }, runnable: true }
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
