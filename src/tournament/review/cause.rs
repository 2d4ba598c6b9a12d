//! The move at which a game was lost.

use mancala_referee::record::{GameRecord, Reason};
use mancala_referee::rules::Side;
use serde::Serialize;

use super::verdict::{Blunder, Verdict};

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Cause {
    Forfeit,
    /// The loser's last move from a position that it need not have lost.
    LosingMove(Verdict),
    /// Perfect play would have beaten it from the first position that was solved.
    LostEarly {
        /// That position's turn.
        solved_from: u32,
        /// Its move that gave away most: among the unsolved ones, if there are any.
        costliest: Option<Verdict>,
    },
}

impl Cause {
    /// The loser and why it lost, unless nobody won. Only a forfeit needs no verdicts.
    pub fn of(record: &GameRecord, verdicts: &[Verdict]) -> Option<(Side, Cause)> {
        let loser = record.result.winner()?.other();
        if record.reason != Reason::Finished {
            return Some((loser, Cause::Forfeit));
        }
        let solved_from = verdicts.iter().find(|it| it.exact).or(verdicts.last())?.turn;
        let steps = record.steps().ok()?;
        let own = steps.iter().zip(verdicts).filter(|it| it.0.before.player_to_move() == loser);
        let own = own.map(|(_, &verdict)| verdict).rev();
        let loses = |it: &Verdict| it.blunder.is_some_and(|it| it != Blunder::WinToDraw);
        let costly = own.clone().filter(|it| it.lost > 0 && (solved_from == 1 || !it.exact));
        let early = Cause::LostEarly { solved_from, costliest: costly.max_by_key(|it| it.lost) };
        Some((loser, own.clone().find(loses).map_or(early, Cause::LosingMove)))
    }

    /// The move to look at first.
    pub fn verdict(self) -> Option<Verdict> {
        match self {
            Cause::Forfeit => None,
            Cause::LosingMove(verdict) => Some(verdict),
            Cause::LostEarly { costliest, .. } => costliest,
        }
    }
}
