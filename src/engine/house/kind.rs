//! Which house bots there are.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use mancala_referee::record::Limits;

use crate::support::layout::cache_folder;
use crate::support::text::did_you_mean;

const MAX_DEPTH: u8 = 32;
const NAMES: [&str; 5] = ["first", "random", "greedy", "minimax:DEPTH", "perfect"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    First,
    Random,
    Greedy,
    Minimax(u8),
    Perfect,
}

impl Kind {
    /// What the bot must be able to read inside the sandbox, besides our own executable.
    pub fn readable(self) -> Vec<PathBuf> {
        if self == Kind::Perfect { super::perfect::readable() } else { Vec::new() }
    }

    /// What the bot must be told beyond the protocol: where its table is, and what memory it has.
    pub fn environment(self, limits: &Limits) -> Vec<(OsString, OsString)> {
        if self != Kind::Perfect {
            return Vec::new();
        }
        let cache = cache_folder().ok().map(|folder| ("KALAH_CACHE".into(), folder.into()));
        let memory =
            limits.memory_bytes.map(|bytes| ("KALAH_MEMORY".into(), bytes.to_string().into()));
        cache.into_iter().chain(memory).collect()
    }
}

/// The part after `house:`.
impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Kind, String> {
        let text = text.to_ascii_lowercase();
        match text.split_once(':').unwrap_or((&text, "")) {
            ("first", "") => Ok(Kind::First),
            ("random", "") => Ok(Kind::Random),
            ("greedy", "") => Ok(Kind::Greedy),
            ("perfect", "") => Ok(Kind::Perfect),
            ("minimax", depth) => match depth.parse() {
                Ok(depth @ 1..=MAX_DEPTH) => Ok(Kind::Minimax(depth)),
                _ => Err(format!(
                    "house:minimax needs a depth from 1 to {MAX_DEPTH}, as in house:minimax:4"
                )),
            },
            _ => Err(format!(
                "there is no house bot `{text}`.{} The house bots are house:{}.",
                did_you_mean(&text, NAMES),
                NAMES.join(", house:")
            )),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Kind::First => f.write_str("first"),
            Kind::Random => f.write_str("random"),
            Kind::Greedy => f.write_str("greedy"),
            Kind::Minimax(depth) => write!(f, "minimax:{depth}"),
            Kind::Perfect => f.write_str("perfect"),
        }
    }
}
