//! What one part of a rubric finds for one student, before any points are given for it.

use serde::{Deserialize, Serialize};

use crate::course::sheet::format_number;

/// Its texts go onto the student's page, so they name no classmate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measurement {
    /// What follows "Your bot", such as `won 18 of 20 games against random (90%)`.
    pub measured: String,
    /// The share is `score / possible`. If nothing was possible, the part gives 0 in any tier.
    pub score: f64,
    pub possible: f64,
    /// How many independent trials the share rests on. A repeated game is not another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
    /// Sentences that say how the share was counted, and what was left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// For a part from another run, by that run's roster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<f64>,
    /// For the teacher: why no share can be given, and the fix. Only an override settles it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// Whether the doubt is that this bot could not be tested. That holds up no other grade.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_untested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub rank: u32,
    /// The share of the points that the rank follows from.
    pub point_share: f64,
}

impl Measurement {
    /// `did` is followed by the share as a percentage.
    pub fn of(score: f64, possible: f64, did: String) -> Measurement {
        let counted = Measurement { score, possible, ..Measurement::default() };
        Measurement { measured: format!("{did} ({})", percent(counted.share())), ..counted }
    }

    /// A zero, with its reason.
    pub fn zero(measured: impl Into<String>) -> Measurement {
        Measurement { measured: measured.into(), ..Measurement::default() }
    }

    pub fn in_doubt(doubt: String) -> Measurement {
        Measurement { doubt: Some(doubt), ..Measurement::zero("has no result for this part") }
    }

    pub fn untested(doubt: String) -> Measurement {
        Measurement { is_untested: true, ..Measurement::in_doubt(doubt) }
    }

    /// From 0 to 1.
    pub fn share(&self) -> f64 {
        if self.possible > 0.0 { self.score / self.possible } else { 0.0 }
    }

    /// The share as a student can work it out, such as `16.5/20`.
    pub fn fraction(&self) -> String {
        format!("{}/{}", precise(self.score), precise(self.possible))
    }
}

pub fn percent(share: f64) -> String {
    format!("{}%", format_number(share * 100.0))
}

/// With enough decimals that a sum worked out from it is right to the cent.
pub fn precise(number: f64) -> String {
    ((number * 1e4).round() / 1e4 + 0.0).to_string()
}

/// `1 point` or `2.5 points`.
pub fn amount(number: f64, unit: &str) -> String {
    let number = format_number(number);
    format!("{number} {unit}{}", if number == "1" { "" } else { "s" })
}
