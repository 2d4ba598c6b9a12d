//! The settings that make one variant of the game.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most pits that a side may have.
pub const MAX_PITS: u8 = 16;
/// The most stones that a pit may start with.
pub const MAX_STONES: u8 = 64;

named_enum! {
    /// What happens when the last stone lands in an empty pit on the mover's side.
    #[derive(Default, JsonSchema)]
    #[non_exhaustive]
    pub enum Capture {
        /// It is banked with the facing pit's stones, if that pit has any.
        #[default]
        NeedsOpposite = "needs-opposite",
        /// It is banked even when the facing pit is empty.
        Always = "always",
        /// Nothing is captured.
        Never = "never",
    }
}

named_enum! {
    /// Who banks the stones left on the board when a row is empty.
    #[derive(Default, JsonSchema)]
    #[non_exhaustive]
    pub enum Leftovers {
        /// Each side banks its own row.
        #[default]
        Owner = "owner",
        /// The side whose row is empty banks the other row.
        Finisher = "finisher",
    }
}

named_enum! {
    /// Whether North may swap seats, in games from the start position.
    #[derive(Default, JsonSchema)]
    #[non_exhaustive]
    pub enum Pie {
        /// No swap.
        #[default]
        Off = "off",
        /// North may swap after South's whole first turn.
        AfterTurn = "after-turn",
        /// North may swap after South's first move, which never earns an extra turn.
        AfterMove = "after-move",
    }
}

/// One variant of the game. The default is the standard game, 6 pits of 4 stones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rules {
    #[serde(deserialize_with = "up_to::<MAX_PITS, _>")]
    #[schemars(description = "Pits per side.", range(min = 1, max = 16))]
    pits: u8,
    #[serde(deserialize_with = "up_to::<MAX_STONES, _>")]
    #[schemars(description = "Stones per pit at the start.", range(min = 1, max = 64))]
    stones: u8,
    /// When stones are captured.
    pub capture: Capture,
    /// Who banks what is left at the end.
    pub leftovers: Leftovers,
    /// Whether North may swap seats.
    pub pie: Pie,
    /// Whether the game ends once a store holds more than half of all stones.
    pub end_at_majority: bool,
}

/// A board size outside the supported range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{setting} must be from 1 to {max}, not {value}")]
pub struct RulesError {
    setting: &'static str,
    max: u8,
    value: u8,
}

impl Default for Rules {
    fn default() -> Self {
        Rules {
            pits: 6,
            stones: 4,
            capture: Capture::default(),
            leftovers: Leftovers::default(),
            pie: Pie::default(),
            end_at_majority: false,
        }
    }
}

impl Rules {
    /// The names that [`Rules::preset`] knows.
    pub const PRESETS: &'static [&'static str] =
        &["standard", "empty-capture", "finisher", "manchester"];

    /// The rules with this name, if there are any.
    pub fn preset(name: &str) -> Option<Rules> {
        let standard = Rules::default();
        match name {
            "standard" => Some(standard),
            "empty-capture" => Some(Rules { capture: Capture::Always, ..standard }),
            "finisher" => Some(Rules { leftovers: Leftovers::Finisher, ..standard }),
            "manchester" => Some(Rules { pits: 7, stones: 7, pie: Pie::AfterMove, ..standard }),
            _ => None,
        }
    }

    /// The same rules on another board.
    pub fn with_board(self, pits: u8, stones: u8) -> Result<Rules, RulesError> {
        for (setting, value, max) in [("pits", pits, MAX_PITS), ("stones", stones, MAX_STONES)] {
            if !(1..=max).contains(&value) {
                return Err(RulesError { setting, max, value });
            }
        }
        Ok(Rules { pits, stones, ..self })
    }

    /// Pits per side.
    pub fn pits(&self) -> u8 {
        self.pits
    }

    /// Stones per pit at the start.
    pub fn stones(&self) -> u8 {
        self.stones
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} x {}, capture {}, leftovers {}, pie {}",
            self.pits, self.stones, self.capture, self.leftovers, self.pie
        )?;
        if self.end_at_majority {
            f.write_str(", end at majority")?;
        }
        Ok(())
    }
}

fn up_to<'de, const MAX: u8, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    match u8::deserialize(deserializer)? {
        value if (1..=MAX).contains(&value) => Ok(value),
        value => Err(serde::de::Error::custom(format!("{value} is not from 1 to {MAX}"))),
    }
}
