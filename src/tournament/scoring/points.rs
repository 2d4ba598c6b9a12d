//! Exact points, so that ties are ties.

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::Serialize;

/// A whole number of quarter points: a game gives halves, and Sonneborn-Berger multiplies two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Points(u64);

impl Points {
    pub fn from_halves(halves: u64) -> Points {
        Points(2 * halves)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 4.0
    }

    /// The product of two sums of game points.
    pub(super) fn times(self, other: Points) -> Points {
        Points(self.0 * other.0 / 4)
    }
}

impl AddAssign for Points {
    fn add_assign(&mut self, other: Points) {
        self.0 += other.0;
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(points: I) -> Points {
        Points(points.map(|points| points.0).sum())
    }
}

/// `5`, `5.5` or `25.25`.
impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", self.0 / 4, ["", ".25", ".5", ".75"][(self.0 % 4) as usize]))
    }
}

impl Serialize for Points {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.as_f64())
    }
}
