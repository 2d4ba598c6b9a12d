//! A game's review, as the value graph and the list of moves show it.

use mancala_referee::record::Step;
use mancala_referee::rules::{Game, Move, Side};
use serde::Serialize;

use crate::tournament::review::{Choice, Verdict};

#[derive(Serialize)]
pub struct Judged {
    /// The first player's final lead under perfect play: at the start, and after each move.
    values: Vec<i32>,
    /// The values before this place are estimates.
    exact_from: usize,
    verdicts: Vec<Loss>,
}

/// A move that gave stones away.
#[derive(Serialize)]
struct Loss {
    turn: u32,
    lost: u32,
    exact: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    blunder: Option<String>,
    better: u32,
}

impl Judged {
    /// `action` gives a move's place among the pack's actions, if the move is legal.
    pub fn new(
        steps: &[Step],
        verdicts: &[Verdict],
        mut action: impl FnMut(&Game, Move) -> Option<u32>,
    ) -> Option<Judged> {
        let for_first = |step: &Step, value: i32| match step.before.player_to_move() {
            Side::South => value,
            Side::North => value.saturating_neg(),
        };
        let judged = || steps.iter().zip(verdicts);
        let (last_step, last) = judged().next_back()?;
        let at_end = for_first(last_step, last.value.saturating_sub_unsigned(last.lost));
        let values = judged().map(|(step, verdict)| for_first(step, verdict.value)).chain([at_end]);
        let losses = judged()
            .filter(|(_, it)| it.lost > 0 && it.choice == Choice::Free)
            .filter_map(|(step, verdict)| {
                let Verdict { turn, lost, exact, blunder, best, .. } = *verdict;
                let blunder = blunder.map(|kind| kind.to_string());
                Some(Loss { turn, lost, exact, blunder, better: action(&step.before, best)? })
            });
        let first_exact = verdicts.iter().position(|verdict| verdict.exact);
        Some(Judged {
            values: values.collect(),
            exact_from: first_exact.unwrap_or(verdicts.len() + 1),
            verdicts: losses.collect(),
        })
    }
}
