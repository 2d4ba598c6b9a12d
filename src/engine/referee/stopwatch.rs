//! Timing one reply fairly: what the bot used is charged, and what the host took is not.

use std::time::Duration;

use mancala_referee::record::Clock;

/// What was measured between the request and one moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    pub elapsed: Duration,
    /// The processor time of the bot's whole tree.
    pub cpu: Duration,
    /// On the wall clock, the processor time that it used outside its turn and has not paid for.
    pub ahead: Duration,
    /// The most that the host can have held the bot up: waits for a core, and suspension.
    pub stalled: Duration,
    /// The part of `stalled` in which the referee stood still too.
    pub suspended: Duration,
    /// The part of `stalled` that may not have delayed this reply.
    pub doubt: Duration,
    /// How much more it may have waited by now. The system reports a wait only once it ends.
    pub pending: Duration,
    /// How long the referee itself waited for a core.
    pub referee_wait: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The reply counts, and this much is charged.
    InTime(Duration),
    /// The bot is at fault, having used this much.
    Late(Duration),
    /// On the CPU clock, the bot slept past the wall-clock backstop.
    Asleep(Duration),
    /// The host stood still or is overloaded, so the game is void. No bot can bring this about.
    Stalled,
}

#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    pub clock: Clock,
    pub limit: Option<Duration>,
}

/// A shorter gap may be a hiccup of a virtual machine, which a bot could wait for.
const SHORTEST_SUSPENSION: Duration = Duration::from_millis(100);

impl Stopwatch {
    /// Rules on a reply that has arrived. Waits for a core only make it later, since the bot has
    /// had no more time to think. Were they to void the game, a losing bot could use them.
    pub fn replied(&self, reading: &Reading) -> Timing {
        let Some(limit) = self.limit else { return Timing::InTime(self.charge(reading)) };
        let stood_still = reading.suspended.saturating_sub(reading.cpu);
        let is_void = self.clock == Clock::Wall
            && reading.elapsed > limit
            && stood_still >= SHORTEST_SUSPENSION.max(limit / 2);
        match self.overrun(limit, reading) {
            Some(fault) => fault,
            None if is_void => Timing::Stalled,
            None => Timing::InTime(self.charge(reading).min(limit)),
        }
    }

    /// Rules on a bot that has not replied yet. `None` means that it still may.
    pub fn silent(&self, reading: &Reading) -> Option<Timing> {
        let limit = self.limit?;
        // A bot can give way to other programs for ever, so its own waits prove no overload.
        let is_overloaded = reading.pending > Stopwatch::longest_wait(limit) / 2
            || reading.referee_wait.saturating_sub(reading.cpu) > reading.elapsed / 2;
        match self.overrun(limit, reading) {
            Some(_) if is_overloaded && waits(reading) > Stopwatch::longest_wait(limit) => {
                Some(Timing::Stalled)
            }
            fault => fault,
        }
    }

    /// How long a bot on the CPU clock may take on the wall clock, the host's stalls aside.
    pub fn backstop(limit: Duration) -> Duration {
        limit.saturating_mul(3).saturating_add(Duration::from_secs(1))
    }

    /// The most waiting for a core that one reply is excused.
    fn longest_wait(limit: Duration) -> Duration {
        limit.saturating_mul(50).saturating_add(Duration::from_secs(30))
    }

    fn overrun(&self, limit: Duration, reading: &Reading) -> Option<Timing> {
        let excused = reading.suspended + waits(reading).min(Stopwatch::longest_wait(limit));
        let own_time = reading.elapsed.saturating_sub(excused);
        match self.clock {
            Clock::Cpu if reading.cpu > limit => Some(Timing::Late(reading.cpu)),
            Clock::Cpu => {
                (own_time > Stopwatch::backstop(limit)).then_some(Timing::Asleep(own_time))
            }
            _ => {
                // A runtime's own threads may run on for a moment before the bot is paused.
                let ahead = reading.ahead.saturating_sub(limit / 20);
                let used = own_time.max(reading.cpu.min(reading.elapsed));
                (used + ahead > limit).then(|| Timing::Late(self.charge(reading).max(used)))
            }
        }
    }

    pub fn charge(&self, reading: &Reading) -> Duration {
        match self.clock {
            Clock::Cpu => reading.cpu,
            _ => {
                let sure_stall = reading.stalled.saturating_sub(reading.doubt);
                let own_time = reading.elapsed.saturating_sub(sure_stall);
                own_time.max(reading.cpu.min(reading.elapsed)) + reading.ahead
            }
        }
    }
}

fn waits(reading: &Reading) -> Duration {
    reading.stalled.saturating_sub(reading.suspended) + reading.pending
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
    fn a_reply_that_waits_for_a_core_made_late_counts() {
        assert_eq!(WALL.silent(&reading(200, 40, 160)), None);
        assert_eq!(WALL.replied(&reading(250, 50, 200)), Timing::InTime(ms(50)));
    }

    #[test]
    fn only_a_suspension_that_the_bot_cannot_have_caused_voids_the_game() {
        let suspended =
            |cpu, time| Reading { suspended: ms(time), ..reading(time + 50, cpu, time) };
        assert_eq!(WALL.replied(&suspended(50, 200)), Timing::Stalled);
        assert_eq!(WALL.replied(&suspended(50, 140)), Timing::InTime(ms(50)));
        assert_eq!(WALL.replied(&suspended(0, 90)), Timing::InTime(ms(50)));
    }

    #[test]
    fn a_bot_that_still_waits_for_a_core_is_not_yet_late() {
        let queued = |elapsed| Reading { pending: ms(elapsed - 10), ..reading(elapsed, 10, 0) };
        assert_eq!(WALL.silent(&queued(150)), None);
        assert_eq!(WALL.silent(&queued(60_000)), Some(Timing::Stalled));
    }

    #[test]
    fn endless_waits_are_the_hosts_only_if_the_referee_is_starved_too() {
        let yielding = |own| Reading { referee_wait: ms(own), ..reading(36_000, 10, 35_990) };
        assert_eq!(WALL.silent(&yielding(3_000)), Some(Timing::Late(ms(1_000))));
        assert_eq!(WALL.silent(&yielding(30_000)), Some(Timing::Stalled));
    }

    #[test]
    fn work_on_the_opponents_turn_is_charged_to_the_next_move() {
        let after = |ahead| Reading { ahead: ms(ahead), ..reading(90, 90, 0) };
        assert_eq!(WALL.replied(&after(8)), Timing::InTime(ms(98)));
        assert_eq!(WALL.replied(&after(15)), Timing::InTime(ms(100)));
        assert_eq!(WALL.replied(&after(16)), Timing::Late(ms(106)));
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
