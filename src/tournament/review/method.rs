//! How hard a review tries: exactly where the board allows it, and otherwise within a number of nodes.

use mancala_referee::rules::{Capture, Position, Rules};
use serde::{Deserialize, Serialize};

use crate::engine::endgame_cache;

pub const FORMAT_VERSION: u32 = 1;
const SEARCH_VERSION: u32 = 2;
/// The nodes for one position on a board that is too large to solve.
const BUDGET: NodeLimit = NodeLimit(Some(2_000_000));
/// The table of a review with a budget has at most this size: 20 stones on 6 pits.
const MOST_TABLE_BYTES: u64 = 256 << 20;
/// By the pits a side, from 1: the most stones with which a game is solved in seconds.
const SOLVABLE: [u16; 11] = [128, 256, 96, 64, 50, 48, 42, 32, 22, 22, 22];
/// Without captures, the stones leave the board more slowly.
const SOLVABLE_WITHOUT_CAPTURES: [u16; 9] = [128, 256, 72, 48, 40, 36, 28, 16, 18];

/// The nodes allowed for one position, or none for no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeLimit(pub Option<u64>);

/// All that a review's result depends on, besides the games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Method {
    pub format_version: u32,
    /// Raised when the search changes, since it then gets further or less far on its nodes.
    pub search_version: u32,
    /// The nodes allowed for one position, or none for no limit.
    pub nodes: Option<u64>,
    /// It is 0 for an exact review, whose result is the same with any table.
    pub endgame_stones: u16,
}

impl NodeLimit {
    /// Reads `5000000`, `5M`, `200k` or `none`.
    pub fn parse(text: &str) -> Result<NodeLimit, String> {
        let text = text.trim().to_lowercase().replace('_', "");
        let (digits, scale) = [('k', 1_000), ('m', 1_000_000), ('g', 1_000_000_000)]
            .into_iter()
            .find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))
            .unwrap_or((&text, 1));
        match digits.parse::<u64>().ok().and_then(|count| count.checked_mul(scale)) {
            _ if text == "none" => Ok(NodeLimit(None)),
            Some(nodes @ 1..) => Ok(NodeLimit(Some(nodes))),
            _ => Err("write a whole number above 0, such as 500000, 500k or 20M, or none".into()),
        }
    }

    /// It depends on the run alone, and never on the machine.
    pub fn default_for(rules: &Rules, openings: &[Position]) -> NodeLimit {
        let start = Position::start(rules).stones_in_play();
        let stones = openings.iter().map(Position::stones_in_play).fold(start, u16::max);
        let solvable: &[u16] =
            if rules.capture == Capture::Never { &SOLVABLE_WITHOUT_CAPTURES } else { &SOLVABLE };
        let most = solvable.get(usize::from(rules.pits()) - 1);
        if most.is_some_and(|&most| stones <= most) { NodeLimit(None) } else { BUDGET }
    }
}

impl Method {
    pub fn new(rules: &Rules, NodeLimit(nodes): NodeLimit) -> Method {
        let total = 2 * u16::from(rules.pits()) * u16::from(rules.stones());
        let by_effort = nodes.map_or(0, |nodes| nodes.saturating_mul(256));
        let useful = (endgame_cache::positions(rules, total) >> 12).max(1 << 19);
        let stones =
            endgame_cache::stones_within(rules, MOST_TABLE_BYTES.min(by_effort).min(useful), total);
        Method {
            format_version: FORMAT_VERSION,
            search_version: SEARCH_VERSION,
            nodes,
            endgame_stones: stones.unwrap_or(0),
        }
    }

    /// Whether this release can add games to such a review.
    pub fn is_current(&self) -> bool {
        self.search_version == SEARCH_VERSION
    }

    /// The effort that a later review of the same run keeps. The budget was release 1's default on
    /// every board, so it was no choice there.
    pub fn chosen_effort(&self) -> Option<NodeLimit> {
        Some(NodeLimit(self.nodes)).filter(|&effort| self.is_current() || effort != BUDGET)
    }
}
