//! The teacher's side: submissions in, grades out, and an answer for every appeal.

pub mod aliases;
pub mod audit;
pub mod autograder;
pub mod check;
pub mod exam;
pub mod forget;
pub mod grade;
pub mod import;
pub mod kits;
mod matching;
pub mod names;
pub mod publish;
pub mod rerun;
pub mod roster;
pub mod scores;
mod sheet;
mod student_sheet;
mod versioned;
mod worksheet;

pub use names::listed;
pub use sheet::{format_number, parse_number};

use crate::tournament::formats::Format;
use crate::tournament::manifest::{Entrant, Manifest, Role};

/// A bot of the staff's: one given with `--against`, or a house bot that plays among students
/// under its own name. It is not graded, and its name is no secret.
fn is_staff(manifest: &Manifest, entrant: &Entrant) -> bool {
    let is_house = |it: &Entrant| it.source["kind"] == "house" && it.name.starts_with("house:");
    entrant.role == Role::Opponent
        || is_house(entrant)
            && manifest.format != Format::Gauntlet
            && !manifest.entrants.iter().all(is_house)
}
