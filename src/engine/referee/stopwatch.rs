//! Timing one reply fairly: what the bot used is charged, and what the host took is not.

use std::time::Duration;

use mancala_referee::record::Clock;

/// What was measured between the request and one moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    pub elapsed: Duration,
    /// The processor time of the bot's whole tree.
    pub cpu: Duration,
    /// The most that the host can have held the bot up: run-queue wait and suspension.
    pub stalled: Duration,
    /// How much of `stalled` and `cpu` may date from before the request.
    pub doubt: Duration,
    /// Whether the bot is waiting for a core. The system reports such a wait only once it ends.
    pub runnable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The reply counts, and this much is charged.
    InTime(Duration),
    /// The bot is at fault, having used this much.
    Late(Duration),
    /// On the CPU clock, the bot slept past the wall-clock backstop.
    Asleep(Duration),
    /// The reply was late, but the host is to blame.
    Stalled,
}

#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    pub clock: Clock,
    pub limit: Option<Duration>,
}

impl Stopwatch {
    /// Rules on a reply that has arrived.
    pub fn replied(&self, reading: &Reading) -> Timing {
        let charge = self.charge(reading);
        match self.limit {
            None => Timing::InTime(charge),
            Some(limit) => match self.overrun(limit, &Reading { runnable: false, ..*reading }) {
                Some(fault) => fault,
                None if self.clock == Clock::Wall && reading.elapsed > limit => Timing::Stalled,
                None => Timing::InTime(charge),
            },
        }
    }

    /// Rules on a bot that has not replied yet. `None` means that it still may.
    pub fn silent(&self, reading: &Reading) -> Option<Timing> {
        let limit = self.limit?;
        // A host that starves the bot for this long will not get a game finished.
        let patience = limit.saturating_mul(50).saturating_add(Duration::from_secs(30));
        self.overrun(limit, reading)
            .or((reading.runnable && reading.elapsed > patience).then_some(Timing::Stalled))
    }

    /// How long a bot on the CPU clock may take on the wall clock, the host's stalls aside.
    pub fn backstop(limit: Duration) -> Duration {
        limit.saturating_mul(3).saturating_add(Duration::from_secs(1))
    }

    fn overrun(&self, limit: Duration, reading: &Reading) -> Option<Timing> {
        let own_time = reading.elapsed.saturating_sub(reading.stalled);
        let beyond = |bound| !reading.runnable && own_time > bound;
        match self.clock {
            Clock::Cpu if reading.cpu > limit => Some(Timing::Late(reading.cpu)),
            Clock::Cpu => beyond(Stopwatch::backstop(limit)).then_some(Timing::Asleep(own_time)),
            _ => {
                let burned = reading.cpu.saturating_sub(reading.doubt) > limit;
                (reading.elapsed > limit && (burned || beyond(limit)))
                    .then(|| Timing::Late(self.charge(reading)))
            }
        }
    }

    fn charge(&self, reading: &Reading) -> Duration {
        match self.clock {
            Clock::Cpu => reading.cpu,
            _ => {
                let sure_stall = reading.stalled.saturating_sub(reading.doubt);
                reading.elapsed.saturating_sub(sure_stall).max(reading.cpu.min(reading.elapsed))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    const WALL: Stopwatch = Stopwatch { clock: Clock::Wall, limit: Some(ms(100)) };
    const CPU: Stopwatch = Stopwatch { clock: Clock::Cpu, limit: Some(ms(100)) };

    fn reading(elapsed: u64, cpu: u64, stalled: u64) -> Reading {
        Reading { elapsed: ms(elapsed), cpu: ms(cpu), stalled: ms(stalled), ..Reading::default() }
    }

    #[test]
    fn a_stall_is_not_charged_to_a_reply_in_time() {
        assert_eq!(WALL.replied(&reading(90, 30, 60)), Timing::InTime(ms(30)));
    }

    #[test]
    fn a_timeout_stands_if_the_stall_does_not_explain_it() {
        assert_eq!(WALL.replied(&reading(150, 0, 20)), Timing::Late(ms(130)));
        assert_eq!(WALL.silent(&reading(150, 0, 20)), Some(Timing::Late(ms(130))));
    }

    #[test]
    fn a_timeout_stands_if_the_bot_burned_more_than_its_limit() {
        assert_eq!(WALL.replied(&reading(700, 150, 650)), Timing::Late(ms(150)));
    }

    #[test]
    fn a_timeout_that_the_stall_explains_is_the_hosts() {
        assert_eq!(WALL.silent(&reading(200, 40, 160)), None);
        assert_eq!(WALL.replied(&reading(250, 50, 200)), Timing::Stalled);
    }

    #[test]
    fn a_bot_that_still_waits_for_a_core_is_not_yet_late() {
        let queued = |elapsed| Reading { runnable: true, ..reading(elapsed, 10, 0) };
        assert_eq!(WALL.silent(&queued(150)), None);
        assert_eq!(WALL.silent(&queued(60_000)), Some(Timing::Stalled));
    }

    #[test]
    fn threads_on_several_cores_are_in_time_on_the_wall_clock_only() {
        assert_eq!(WALL.replied(&reading(80, 160, 0)), Timing::InTime(ms(80)));
        assert_eq!(CPU.replied(&reading(80, 160, 0)), Timing::Late(ms(160)));
    }

    #[test]
    fn the_cpu_clock_ignores_load_but_not_sleep() {
        assert_eq!(CPU.replied(&reading(5_000, 50, 4_950)), Timing::InTime(ms(50)));
        assert_eq!(CPU.silent(&reading(1_200, 0, 0)), None);
        assert_eq!(CPU.silent(&reading(1_400, 0, 0)), Some(Timing::Asleep(ms(1_400))));
    }
}
