//! What a ladder is asked to be.

use std::net::IpAddr;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::Connection;

use super::database::Queries;
use crate::course::import::Due;
use crate::engine::bots::{BotSpec, ProtocolRule};
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::GameSettings;
use crate::sandbox::SandboxSettings;
use crate::support::error::{Error, Result};
use crate::tournament::openings::Openings;
use crate::tournament::seed::SeedChoice;

pub struct Settings {
    pub folder: PathBuf,
    pub roster: PathBuf,
    pub host: IpAddr,
    pub port: u16,
    /// The public address, with no slash at its end.
    pub url: Option<String>,
    /// Without one, the deadline stays as it was. `Some(None)` takes it away.
    pub due: Option<Option<Due>>,
    /// Without one, it stays as it was.
    pub late: Option<Late>,
    /// Its seed is not used.
    pub game: GameSettings,
    /// For the bots whose `bot.toml` names none. Without it, each one's is detected.
    pub protocol: Option<Protocol>,
    /// Without one, the seed stays as it was, and a new ladder draws a secret.
    pub seed: Option<SeedChoice>,
    pub openings: Openings,
    pub staff: Vec<BotSpec>,
    pub sandbox: SandboxSettings,
    pub jobs: usize,
    pub allowance: Allowance,
}

impl Settings {
    pub fn protocol_rule(&self) -> ProtocolRule {
        ProtocolRule { given: self.protocol, limits: self.game.limits }
    }
}

/// What one student or group may use.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub upload_bytes: u64,
    pub uploads_a_day: u32,
    pub challenges_an_hour: u32,
    pub disk_bytes: u64,
}

/// The most that an upload of this limit may unpack to. It is unpacked in memory.
pub fn unpacked_bytes(upload_bytes: u64) -> u64 {
    upload_bytes.saturating_mul(2).max(40 << 20)
}

/// What becomes of an upload after the deadline.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Late {
    #[default]
    Mark,
    Refuse,
}

#[derive(Default)]
pub struct Deadline {
    /// It always has a time zone.
    pub due: Option<Due>,
    pub late: Late,
}

impl Deadline {
    pub fn read(database: &Connection) -> Result<Deadline> {
        let due = database.setting("due")?.filter(|text| !text.is_empty());
        let late = database.setting("late")?.and_then(|text| text.parse().ok());
        let due = due.map(|text| text.parse().map_err(Error::host)).transpose()?;
        Ok(Deadline { due, late: late.unwrap_or_default() })
    }

    /// Stores what the settings say of the deadline, and gives the one that then holds.
    pub fn update(database: &Connection, settings: &Settings) -> Result<Deadline> {
        if let Some(due) = settings.due.clone() {
            database.set("due", &due.map(|due| due.in_a_zone().text).unwrap_or_default())?;
        }
        if let Some(late) = settings.late {
            database.set("late", late.into())?;
        }
        Deadline::read(database)
    }

    pub fn days_late(&self, at: i64) -> u32 {
        self.due.as_ref().map_or(0, |due| due.days_late(at))
    }

    pub fn refuses(&self, at: i64) -> bool {
        self.late == Late::Refuse && self.days_late(at) > 0
    }

    /// A time as the deadline's clock shows it, or else this machine's.
    pub fn shown(&self, at: i64) -> String {
        let zone = self.due.as_ref().and_then(Due::zone).unwrap_or_else(TimeZone::system);
        let at = Timestamp::from_second(at).unwrap_or_default().to_zoned_datetime(zone);
        at.strftime("%Y-%m-%d %H:%M %Z").to_string()
    }

    pub fn sentence(&self) -> Option<String> {
        let after = match self.late {
            Late::Mark => "An upload after that is marked late.",
            Late::Refuse => "After that, no upload is taken, and the version that counts is fixed.",
        };
        self.due.as_ref().map(|due| format!("The deadline is {}. {after}", due.text))
    }
}
