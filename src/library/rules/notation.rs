//! Positions as text: `4,4,4,4,4,4/0/4,4,4,4,4,4/0/s`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, de};

use super::position::MAX_TOTAL;
use super::{BySide, Position, PositionError, Side};

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::with_capacity(64);
        let mut digits = itoa::Buffer::new();
        for side in Side::BOTH {
            for (index, &stones) in self.row(side).iter().enumerate() {
                if index > 0 {
                    text.push(',');
                }
                text.push_str(digits.format(stones));
            }
            text.push('/');
            text.push_str(digits.format(self.store(side)));
            text.push('/');
        }
        text.push_str(&self.mover().name()[..1]);
        f.pad(&text)
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Spaces around the numbers and a capital mover are accepted.
impl FromStr for Position {
    type Err = PositionError;

    fn from_str(text: &str) -> Result<Position, PositionError> {
        let parts: Vec<&str> = text.splitn(7, '/').map(str::trim).collect();
        let [south_row, south_store, north_row, north_store, mover] = parts[..] else {
            return Err(PositionError(
                "a position has 5 parts, south pits/south store/north pits/north store/mover, \
                 as in 4,4,4,4,4,4/0/4,4,4,4,4,4/0/s"
                    .into(),
            ));
        };
        let south = row(south_row, Side::South)?;
        let south_store = count(south_store, || "South's store".into())?;
        let north = row(north_row, Side::North)?;
        let north_store = count(north_store, || "North's store".into())?;
        let mover = Side::BOTH
            .into_iter()
            .find(|side| {
                [side.name(), &side.name()[..1]].iter().any(|name| mover.eq_ignore_ascii_case(name))
            })
            .ok_or_else(|| {
                PositionError(format!("the mover is {}; write s or n", quoted(mover)))
            })?;
        Position::new(BySide::new(&south, &north), BySide::new(south_store, north_store), mover)
    }
}

fn row(text: &str, side: Side) -> Result<Vec<u16>, PositionError> {
    (1..)
        .zip(text.split(','))
        .map(|(pit, stones): (usize, _)| count(stones.trim(), || format!("{side}'s pit {pit}")))
        .collect()
}

fn count(text: &str, place: impl Fn() -> String) -> Result<u16, PositionError> {
    text.parse().map_err(|_| {
        PositionError(format!(
            "{} is {}; write a whole number from 0 to {MAX_TOTAL}, with commas between pits",
            place(),
            quoted(text)
        ))
    })
}

fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(20).collect::<String>())
}

impl Serialize for Position {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
