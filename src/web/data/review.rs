//! A game's review, as the value graph and the list of moves show it.

use mancala_referee::record::Step;
use mancala_referee::rules::{Game, Move, Side};
use serde::Serialize;

use crate::tournament::review::{Choice, Verdict};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ReplayReview {
    /// The first player's final lead under perfect play: at the start, and after each move.
    values: Vec<i32>,
    /// The values before this place are estimates.
    exact_from: usize,
    verdicts: Vec<MoveLoss>,
}

/// A move that gave stones away.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
struct MoveLoss {
    turn: u32,
    lost: u32,
    exact: bool,
    /// What it does to the result, if it changes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    blunder: Option<String>,
    better: u32,
}

impl ReplayReview {
    /// `action` gives a move's place among the pack's actions, if the move is legal.
    pub fn new(
        steps: &[Step],
        verdicts: &[Verdict],
        mut action: impl FnMut(&Game, Move) -> Option<u32>,
    ) -> Option<ReplayReview> {
        let for_first = |step: &Step, value: i32| match step.before.player_to_move() {
            Side::South => value,
            Side::North => value.saturating_neg(),
        };
        let reviewed = || steps.iter().zip(verdicts);
        let (last_step, last) = reviewed().next_back()?;
        let at_end = for_first(last_step, last.value.saturating_sub_unsigned(last.lost));
        let values =
            reviewed().map(|(step, verdict)| for_first(step, verdict.value)).chain([at_end]);
        let losses = reviewed()
            .filter(|(_, it)| it.lost > 0 && it.choice == Choice::Free)
            .filter_map(|(step, verdict)| {
                let Verdict { turn, lost, exact, blunder, best, .. } = *verdict;
                let blunder = blunder.map(|kind| kind.to_string());
                Some(MoveLoss { turn, lost, exact, blunder, better: action(&step.before, best)? })
            });
        let first_exact = verdicts.iter().position(|verdict| verdict.exact);
        Some(ReplayReview {
            values: values.collect(),
            exact_from: first_exact.unwrap_or(verdicts.len() + 1),
            verdicts: losses.collect(),
        })
    }
}
