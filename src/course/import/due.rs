//! The deadline, and how many days after it a submission came.

use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone, TimeZoneDatabase};

use crate::support::text::did_you_mean;

const DAY_SECONDS: i64 = 86_400;

/// A time on a wall clock, with that clock's distance from UTC where it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    clock: DateTime,
    offset: Option<Offset>,
}

impl Timestamp {
    pub fn on_local_clock(clock: DateTime) -> Timestamp {
        Timestamp { clock, offset: None }
    }

    /// For putting the attempts of one download in order.
    pub fn seconds(&self) -> i64 {
        let since = self.clock.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
        since.as_secs() - i64::from(self.offset.map_or(0, Offset::seconds))
    }

    /// Begun days after the deadline. Both are read off the deadline's wall clock, so that a day
    /// on which the clocks change is one day too. `None` if only this time has a time zone.
    pub fn days_after(&self, due: &Due) -> Option<u32> {
        let clock = match self.offset {
            Some(offset) => due.zone.as_ref()?.to_datetime(offset.to_timestamp(self.clock).ok()?),
            None => self.clock,
        };
        let late = clock.duration_since(due.last_second).as_secs();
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
            offset: pieces.to_numeric_offset(),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Due {
    last_second: DateTime,
    zone: Option<TimeZone>,
    /// As it was typed.
    pub text: String,
}

impl Due {
    /// A deadline that names no time zone gets this machine's, which its text then says.
    pub fn in_a_zone(self) -> Due {
        let zone = TimeZone::system();
        let offset =
            zone.to_zoned_datetime(self.last_second).map(|it| it.strftime("%:z").to_string());
        let name = zone.iana_name().map(str::to_owned).or(offset.ok()).unwrap_or("UTC".into());
        let text = format!("{} {name}", self.last_second.strftime("%Y-%m-%d %H:%M:%S"));
        if self.zone.is_some() { self } else { Due { zone: Some(zone), text, ..self } }
    }

    pub fn zone(&self) -> Option<TimeZone> {
        self.zone.clone()
    }

    /// For a time in seconds since 1970. Without a time zone, the deadline is in UTC.
    pub fn days_late(&self, at: i64) -> u32 {
        let at = jiff::Timestamp::from_second(at).unwrap_or_default();
        let clock = self.zone().unwrap_or(TimeZone::UTC).to_datetime(at);
        Timestamp::on_local_clock(clock).days_after(self).unwrap_or(0)
    }
}

impl FromStr for Due {
    type Err = String;

    fn from_str(text: &str) -> Result<Due, String> {
        let is_zone = |name: &str| name.starts_with(char::is_alphabetic) && name.len() > 2;
        let parts = text.trim().trim_end_matches(']').rsplit_once([' ', '[']);
        let (time, name) = parts.filter(|(_, name)| is_zone(name)).unzip();
        let Timestamp { clock: mut last_second, offset } = time.unwrap_or(text).parse().map_err(
            |()| "write it as 2026-03-01, \"2026-03-01 17:00\" or \"2026-03-01 17:00 America/New_York\"",
        )?;
        let bundled = TimeZoneDatabase::bundled();
        let named = |name: &str| {
            // The system's rules may be newer than ours, but it need not have any.
            TimeZone::get(name).or_else(|_| bundled.get(name)).map_err(|_| {
                let names = bundled.available().map(|it| it.to_string());
                let nearest = did_you_mean(name, names.filter(|it| it.contains('/')));
                format!("`{name}` is no time zone; give a name such as Europe/Berlin.{nearest}")
            })
        };
        let zone = name.map(named).transpose()?.or(offset.map(TimeZone::fixed));
        // Work that is due at 23:59 is on time throughout that minute.
        if last_second.minute() == 59 && last_second.second() == 0 {
            last_second = last_second.saturating_add(SignedDuration::from_secs(59));
        }
        Ok(Due { last_second, zone, text: text.to_owned() })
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
            ("2026-03-01 Europe/Berlin", "2026-03-01 23:00:00 Z", Some(1)),
            ("2026-03-01T17:00[asia/tokyo]", "2026-03-01 08:00:00 Z", Some(0)),
            // These days have 25 hours and 23.
            ("2026-10-31 20:00 America/Los_Angeles", "2026-11-01 19:30:00 -08:00", Some(1)),
            ("2026-03-07 20:00 America/Los_Angeles", "2026-03-08 20:30:00 -07:00", Some(2)),
        ] {
            let time: Timestamp = submitted.parse().unwrap();
            assert_eq!(time.days_after(&due.parse().unwrap()), days, "{due} {submitted}");
        }
        assert!("01/03/2026".parse::<Due>().is_err());
        let misspelt = "2026-03-01 17:00 Europe/Berln".parse::<Due>().unwrap_err();
        assert!(misspelt.ends_with("Did you mean `Europe/Berlin`?"), "{misspelt}");
    }
}
