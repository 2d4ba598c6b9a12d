//! The positions that games start from: the usual start, generated ones, or those in a file.

mod balanced;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mancala_referee::rules::{Game, Pie, Position, Rules};

use crate::support::error::{Error, Result};
use crate::support::text::{counted, did_you_mean, missing_path, read_text};
pub use balanced::MAX_OPENINGS;
use balanced::balanced;

const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Openings {
    Start,
    Balanced,
    File(PathBuf),
}

impl Openings {
    /// The flag's value, or its default: the pie rule applies only from the start position.
    pub fn chosen(flag: Option<&Path>, rules: &Rules) -> Openings {
        match flag {
            None if rules.pie == Pie::Off => Openings::Balanced,
            None => Openings::Start,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("start") => Openings::Start,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("balanced") => Openings::Balanced,
            Some(path) => Openings::File(path.to_owned()),
        }
    }

    /// The first `count` openings, or all that there are.
    pub fn positions(&self, rules: &Rules, seed: u64, count: usize) -> Result<Vec<Position>> {
        match self {
            Openings::Start => Ok(vec![Position::start(rules)]),
            Openings::Balanced => Ok(balanced(rules, seed, count)),
            Openings::File(path) => Ok(read(path, rules)?.into_iter().take(count).collect()),
        }
    }
}

fn read(path: &Path, rules: &Rules) -> Result<Vec<Position>> {
    if !path.exists() {
        let word = did_you_mean(&path.to_string_lossy(), ["start", "balanced"]);
        let problem = if word.is_empty() {
            missing_path(path)
        } else {
            format!("{} does not exist.{word}", path.display())
        };
        return Err(Error::input(format!(
            "--openings takes start, balanced or a file, and {problem}"
        )));
    }
    read_positions(path, rules)
}

/// A file with a position on each line.
pub fn read_positions(path: &Path, rules: &Rules) -> Result<Vec<Position>> {
    let mut lines_of = HashMap::new();
    let mut positions = Vec::new();
    for (number, line) in (1..).zip(read_text(path, MAX_FILE_BYTES)?.lines()) {
        let refusal = |why: &dyn std::fmt::Display| {
            Error::input(format!("{}, line {number}: {why}", path.display()))
        };
        // A spreadsheet saves a position in quotes, and may leave separators after it.
        let text = line.split('#').next().unwrap_or_default();
        let text =
            text.trim_matches(|edge: char| edge.is_whitespace() || "\"',;\u{feff}".contains(edge));
        let is_title = positions.is_empty()
            && text.starts_with(char::is_alphabetic)
            && text.matches('/').count() < 3;
        if text.is_empty() || is_title {
            continue;
        }
        let position: Position =
            text.replace([';', '\t'], ",").replace('"', "").parse().map_err(|why| refusal(&why))?;
        let game = Game::from_position(*rules, position)
            .map_err(|why| refusal(&format!("{why}; set --pits to match")))?;
        if game.is_over() {
            return Err(refusal(&"that game is over already; remove the line"));
        }
        match lines_of.get(&position) {
            Some(first) => log::warn!(
                "{}, line {number} repeats line {first}, so it is used once",
                path.display()
            ),
            None if positions.len() == MAX_OPENINGS => {
                return Err(refusal(&format!(
                    "the limit is {}",
                    counted(MAX_OPENINGS, "position")
                )));
            }
            None => {
                lines_of.insert(position, number);
                positions.push(position);
            }
        }
    }
    if positions.is_empty() {
        return Err(Error::input(format!(
            "{} has no positions; write one on each line, such as {}",
            path.display(),
            Position::start(rules)
        )));
    }
    Ok(positions)
}
