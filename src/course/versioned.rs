//! JSON files that a later release must still read.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::support::error::{Error, Result};
use crate::support::{atomic, text};

const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    content: T,
}

/// `None` if there is no such file. `remedy` says what to do about a damaged one.
pub fn read<T: DeserializeOwned>(path: &Path, remedy: &str) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Version {
        format_version: u32,
    }

    if !path.exists() {
        return Ok(None);
    }
    let json = text::read_text(path, MAX_BYTES)?;
    let damaged = |error| Error::input(format!("{}: {error}. {remedy}.", path.display()));
    let Version { format_version } = serde_json::from_str(&json).map_err(damaged)?;
    if format_version > FORMAT_VERSION {
        return Err(Error::input(format!(
            "{}: format version {format_version} needs a newer kalah; please upgrade",
            path.display()
        )));
    }
    serde_json::from_str(&json).map(Some).map_err(damaged)
}

pub fn write(path: &Path, content: &impl Serialize) -> Result<()> {
    let versioned = Versioned { format_version: FORMAT_VERSION, content };
    let mut json = serde_json::to_vec_pretty(&versioned).map_err(Error::host)?;
    json.push(b'\n');
    atomic::write(path, &json)
}
