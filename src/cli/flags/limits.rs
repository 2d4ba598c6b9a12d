//! The flags that limit a bot's time and memory.

use mancala_referee::record::{Clock, Limits};

use super::one_of;
use crate::support::error::{Error, Result};
use crate::support::text::{parse_duration_ms, parse_size};

const LEAST_MEMORY: u64 = 8 << 20;

/// A flag's value, where `none` lifts the limit.
#[derive(Clone, Copy, Debug)]
pub struct Limit(pub Option<u64>);

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Time for one move: 250ms, 1.5s, 2m or none [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    pub move_time: Option<Limit>,
    /// Time for all of one bot's moves in a game [default: none]
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    pub game_time: Option<Limit>,
    /// Time added to the game time after each move [default: none]
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_duration_ms(text).map(Limit))]
    pub increment: Option<Limit>,
    /// Time from launch to the bot's "ready" [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    pub start_time: Option<Limit>,
    /// Which time is charged [default: wall]
    #[arg(long, ignore_case = true, value_parser = one_of(Clock::ALL, Clock::name))]
    pub clock: Option<Clock>,
    /// Memory per bot, its children included: 256MiB, 2GiB or none [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = memory_limit)]
    pub memory: Option<Limit>,
}

impl LimitArgs {
    pub fn resolve(&self) -> Result<Limits> {
        let or = |given: Option<Limit>, default| given.map_or(default, |limit| limit.0);
        let mut limits = Limits::default();
        limits.move_time_ms = or(self.move_time, limits.move_time_ms);
        limits.game_time_ms = or(self.game_time, limits.game_time_ms);
        limits.increment_ms = or(self.increment, None).unwrap_or(0);
        limits.start_time_ms = or(self.start_time, limits.start_time_ms);
        limits.clock = self.clock.unwrap_or(limits.clock);
        limits.memory_bytes = or(self.memory, limits.memory_bytes);
        if limits.increment_ms > 0 && limits.game_time_ms.is_none() {
            return Err(Error::input(
                "--increment adds to a game clock; set one with --game-time, such as --game-time 10s",
            ));
        }
        Ok(limits)
    }
}

fn time_limit(text: &str) -> Result<Limit, String> {
    match parse_duration_ms(text)? {
        Some(0) => Err("no bot can answer in no time; for no limit, write none".into()),
        limit => Ok(Limit(limit)),
    }
}

fn memory_limit(text: &str) -> Result<Limit, String> {
    match parse_size(text)? {
        Some(..LEAST_MEMORY) => {
            Err("no bot starts in less than 8MiB; for no limit, write none".into())
        }
        limit => Ok(Limit(limit)),
    }
}
