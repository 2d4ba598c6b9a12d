//! A run's seed, which is either a number that anyone may know, or a secret.

use std::str::FromStr;

use mancala_referee::record::Digest;

use crate::support::error::{Error, Result};

pub const DEFAULT_SEED: u64 = 1;

/// A seed of 15 digits or more counts as a secret, whether it was drawn or typed.
const LEAST_SECRET: u64 = 10_u64.pow(14);

/// The value of `--seed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeedChoice {
    Number(u64),
    Secret,
}

impl SeedChoice {
    /// The number, or a new secret.
    pub fn draw(self) -> Result<u64> {
        match self {
            SeedChoice::Number(seed) => Ok(seed),
            // 62 random bits, since a settings file holds no number from 2^63 on.
            SeedChoice::Secret => getrandom::u64()
                .map(|random| random >> 2 | 1 << 62)
                .map_err(|error| Error::host(format!("cannot draw a secret seed: {error}"))),
        }
    }
}

impl Default for SeedChoice {
    fn default() -> SeedChoice {
        SeedChoice::Number(DEFAULT_SEED)
    }
}

impl FromStr for SeedChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<SeedChoice, Self::Err> {
        match text.trim() {
            word if word.eq_ignore_ascii_case("secret") => Ok(SeedChoice::Secret),
            number => number.parse().map(SeedChoice::Number).map_err(|_| {
                "write a whole number of up to 19 digits, or `secret` for one that nobody can guess"
            }),
        }
    }
}

pub fn is_secret(seed: u64) -> bool {
    seed >= LEAST_SECRET
}

/// A seed for a page or a message. A secret appears as a short hash, which tells two apart.
pub fn shown(seed: u64) -> String {
    match is_secret(seed) {
        true => format!("secret ({:.8})", Digest::of(&[b"shown", &seed.to_le_bytes()])),
        false => seed.to_string(),
    }
}

/// `remedy` is the command's own way to a secret seed.
pub fn warn_of_default(seed: u64, remedy: &str) {
    if seed == DEFAULT_SEED {
        log::warn!(
            "these grades rest on the default seed, so any student can see the openings and the house bots' random moves beforehand, and prepare for them. To rule that out, {remedy}."
        );
    }
}
