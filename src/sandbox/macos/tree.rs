//! One program's process group, and the descendants that we have seen leave it.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use super::libproc::{self, Pid, Sample};
use super::watchdog::Watchdog;
use crate::sandbox::scratch::{QuotaWatch, Scratch};
use crate::sandbox::unix::kill;
use crate::sandbox::{Ending, Usage};

pub struct Tree {
    /// `None` if the file could not be executed.
    main: Option<tokio::process::Child>,
    group: Option<Pid>,
    known: BTreeMap<Pid, Sample>,
    /// The CPU time of processes that are gone, as we last saw it.
    gone_cpu: Duration,
    usage: Usage,
    sampled_at: Instant,
    watch: QuotaWatch,
    over_quota: Option<Ending>,
    paused: bool,
    _scratch: Scratch,
    watchdog: Arc<Watchdog>,
}

impl Tree {
    pub(super) fn new(
        main: Option<tokio::process::Child>,
        watch: QuotaWatch,
        scratch: Scratch,
        watchdog: Arc<Watchdog>,
    ) -> Tree {
        let group = main.as_ref().and_then(|main| main.id()).map(u32::cast_signed);
        group.into_iter().for_each(|group| watchdog.guard(group));
        Tree {
            main,
            group,
            known: BTreeMap::new(),
            gone_cpu: Duration::ZERO,
            usage: Usage::default(),
            sampled_at: Instant::now(),
            watch,
            over_quota: None,
            paused: false,
            _scratch: scratch,
            watchdog,
        }
    }

    pub fn poll_exit(&mut self, cx: &mut Context<'_>) -> Poll<Ending> {
        let Some(main) = &mut self.main else {
            return Poll::Ready(Ending::Status(Ending::CANNOT_RUN_STATUS));
        };
        let ending = pin!(main.wait()).poll(cx);
        ending.map(|it| {
            self.over_quota.unwrap_or(it.map_or(Ending::Signal(libc::SIGKILL), Ending::from))
        })
    }

    pub fn try_exit(&mut self) -> Option<Ending> {
        let Some(main) = &mut self.main else {
            return Some(Ending::Status(Ending::CANNOT_RUN_STATUS));
        };
        Some(self.over_quota.unwrap_or(main.try_wait().ok()??.into()))
    }

    pub fn usage(&mut self) -> Usage {
        let queued = self.scan();
        let total = |part: fn(&Sample) -> Duration| self.known.values().map(part).sum::<Duration>();
        let cpu = total(|it| it.cpu) + self.gone_cpu.max(total(|it| it.reaped_cpu));
        let ran = cpu.saturating_sub(self.usage.cpu);
        let passed = std::mem::replace(&mut self.sampled_at, Instant::now()).elapsed();
        self.usage = Usage {
            cpu: self.usage.cpu + ran,
            // While any of its threads ran, the others' wait was its own doing.
            waited: self.usage.waited + queued.min(passed).saturating_sub(ran),
            runnable: self.known.values().any(|it| it.running),
            memory: self.known.values().map(|it| it.memory).sum(),
            uncounted: false,
        };
        if let Some(ending) = self.watch.over_quota(self.known.values().map(|it| it.threads).sum())
        {
            self.over_quota = Some(ending);
            self.signal_all(libc::SIGKILL);
        }
        self.usage
    }

    pub fn pause(&mut self) {
        if !std::mem::replace(&mut self.paused, true) {
            self.signal_all(libc::SIGSTOP);
        }
    }

    pub fn resume(&mut self) {
        if std::mem::take(&mut self.paused) {
            self.signal_all(libc::SIGCONT);
        }
    }

    /// Every living process of the program.
    fn find_all(&self) -> BTreeMap<Pid, Sample> {
        let still_it = |&(&pid, then): &(&Pid, &Sample)| {
            libproc::sample(pid).is_some_and(|now| now.started == then.started)
        };
        let mut pending: Vec<_> = self.known.iter().filter(still_it).map(|(&pid, _)| pid).collect();
        pending.extend(self.group.into_iter().flat_map(libproc::group_members));
        let mut found = BTreeMap::new();
        while let Some(pid) = pending.pop() {
            if !found.contains_key(&pid)
                && let Some(sample) = libproc::sample(pid)
            {
                found.insert(pid, sample);
                pending.extend(libproc::children(pid));
            }
        }
        found
    }

    /// Returns how long its threads were running or queued since the last scan.
    fn scan(&mut self) -> Duration {
        let found = self.find_all();
        let mut queued = Duration::ZERO;
        for (pid, now) in &found {
            let before = self.known.remove(pid).unwrap_or_default();
            queued += now.runnable_time.saturating_sub(before.runnable_time);
        }
        self.gone_cpu += self.known.values().map(|gone| gone.cpu).sum::<Duration>();
        self.known = found;
        queued
    }

    fn signal_all(&self, signal: libc::c_int) {
        // Found first, because a dead parent no longer leads to its children.
        let found = self.find_all();
        let group = self.group.map(|group| -group);
        group.into_iter().chain(found.into_keys()).for_each(|it| kill(it, signal));
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.signal_all(libc::SIGKILL);
        // The scratch folder can go only once nothing writes to it.
        let deadline = Instant::now() + Duration::from_secs(1);
        while self.try_exit().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(200));
        }
        self.group.into_iter().for_each(|group| self.watchdog.release(group));
    }
}
