//! Moves, and what they do.

use std::fmt;

use serde::{Deserialize, Serialize, de};

use super::{BySide, Side};

/// One move. It is stored as the pit's number, or as `"swap"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Move {
    /// Sow the mover's pit with this number. Pit 1 is the furthest from the mover's store.
    Pit(u8),
    /// Change seats under the pie rule.
    Swap,
}

/// Somewhere that a stone can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A pit, in its owner's numbering.
    Pit(Side, u8),
    /// A store.
    Store(Side),
}

/// What a move did besides sowing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// The same side moves again.
    pub extra_turn: bool,
    /// The mover's pit in which a capture happened.
    pub capture_pit: Option<u8>,
    /// The stones that the capture banked, the capturing one included.
    pub captured: u16,
    /// The leftovers that each store gained because a row was empty.
    pub swept: BySide<u16>,
}

/// Why a move cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
    /// The board has no pit with this number.
    #[error("there is no pit {0}")]
    NoSuchPit(u8),
    /// The pit holds no stones.
    #[error("pit {0} is empty")]
    EmptyPit(u8),
    /// The pie rule does not offer a swap now.
    #[error("a swap is not allowed now")]
    NoSwap,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Move::Pit(pit) => pit.fmt(f),
            Move::Swap => f.pad("swap"),
        }
    }
}

impl Serialize for Move {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Move::Pit(pit) => serializer.serialize_u8(*pit),
            Move::Swap => serializer.serialize_str("swap"),
        }
    }
}

impl<'de> Deserialize<'de> for Move {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MoveVisitor)
    }
}

struct MoveVisitor;

impl de::Visitor<'_> for MoveVisitor {
    type Value = Move;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a pit number or \"swap\"")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Move, E> {
        u8::try_from(number)
            .map(Move::Pit)
            .map_err(|_| E::invalid_value(de::Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Move, E> {
        match text {
            "swap" => Ok(Move::Swap),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}
