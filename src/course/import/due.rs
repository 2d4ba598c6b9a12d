//! The deadline, and how many days after it a submission came.

use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;

const DAY_SECONDS: i64 = 86_400;

/// A time on a wall clock, with that clock's distance from UTC where it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    clock: DateTime,
    offset_seconds: Option<i32>,
}

impl Timestamp {
    pub fn on_local_clock(clock: DateTime) -> Timestamp {
        Timestamp { clock, offset_seconds: None }
    }

    /// For putting the attempts of one download in order.
    pub fn seconds(&self) -> i64 {
        let since = self.clock.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
        since.as_secs() - i64::from(self.offset_seconds.unwrap_or(0))
    }

    /// Begun days after the deadline. `None` if only this time has a time zone.
    pub fn days_after(&self, due: &Due) -> Option<u32> {
        let due = due.last_second;
        let late = match (self.offset_seconds, due.offset_seconds) {
            (Some(_), Some(_)) => self.seconds() - due.seconds(),
            (Some(_), None) => return None,
            (None, _) => self.clock.duration_since(due.clock).as_secs(),
        };
        Some(((late.max(0) + DAY_SECONDS - 1) / DAY_SECONDS) as u32)
    }
}

/// ISO 8601, or as Ruby writes it: `2026-03-01 23:59:00.000000000 Z`.
impl FromStr for Timestamp {
    type Err = ();

    fn from_str(text: &str) -> Result<Timestamp, ()> {
        let mut words = text.split_whitespace();
        let date = words.next().unwrap_or_default();
        let rest = words.collect::<String>().replace("UTC", "Z");
        let joint = if rest.is_empty() || date.contains(':') { "" } else { "T" };
        let text = format!("{date}{joint}{rest}");
        let pieces = Pieces::parse(&text).map_err(drop)?;
        Ok(Timestamp {
            clock: pieces
                .date()
                .to_datetime(pieces.time().unwrap_or(Time::constant(23, 59, 59, 0))),
            offset_seconds: pieces.to_numeric_offset().map(|offset| offset.seconds()),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Due {
    last_second: Timestamp,
    /// As it was typed.
    pub text: String,
}

impl FromStr for Due {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Due, Self::Err> {
        let mut last_second: Timestamp = text.parse().map_err(
            |()| "write it as 2026-03-01, \"2026-03-01 23:59\" or \"2026-03-01 23:59 -05:00\"",
        )?;
        // Work that is due at 23:59 is on time throughout that minute.
        if last_second.clock.minute() == 59 && last_second.clock.second() == 0 {
            last_second.clock = last_second.clock.saturating_add(SignedDuration::from_secs(59));
        }
        Ok(Due { last_second, text: text.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_begun_day_counts() {
        for (due, submitted, days) in [
            ("2026-03-01", "2026-03-01 23:59:59", Some(0)),
            ("2026-03-01 23:59", "2026-03-01 23:59:40", Some(0)),
            ("2026-03-01T17:00", "2026-03-01 17:00:01", Some(1)),
            ("2026-03-01 23:59", "2026-03-03 00:00:00", Some(2)),
            ("2026-03-01 23:59 -05:00", "2026-03-02 04:30:00.123456000 Z", Some(0)),
            ("2026-03-01 23:59 -05:00", "2026-03-01T21:30:00-08:00", Some(1)),
            ("2026-03-01 23:59 UTC", "2026-02-01 00:00:00", Some(0)),
            ("2026-03-01 23:59", "2026-03-02 04:30:00 Z", None),
        ] {
            let time: Timestamp = submitted.parse().unwrap();
            assert_eq!(time.days_after(&due.parse().unwrap()), days, "{due} {submitted}");
        }
        assert!("01/03/2026".parse::<Due>().is_err());
    }
}
