//! Replays in a form that a page can draw without knowing the rules.
//!
//! A move is an *action*: where each stone falls, and which holes are then emptied into which
//! store. Games share few distinct actions, so a pack lists them once and a move is a number.

use std::collections::HashMap;

use mancala_referee::record::{Fault, GameRecord, Reason, Step};
use mancala_referee::rules::{Effect, Game, Move, Place, Position, Side};
use serde::Serialize;

use super::review::ReplayReview;
use super::shown;
use crate::support::error::{Error, Result};
use crate::tournament::review::Reviews;

/// Some replays, and the actions that they share.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pack {
    actions: Vec<Action>,
    games: Vec<Replay>,
    #[serde(skip)]
    action_numbers: HashMap<ActionKey, u32>,
    /// Roughly the pack's size, counted in moves.
    #[serde(skip)]
    pub size_in_moves: usize,
}

/// All that an action depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ActionKey {
    pits: u8,
    player: Side,
    seat: Side,
    /// 0 for a swap.
    pit: u8,
    stones: u16,
    capture_pit: Option<u8>,
    swept_to: Option<Side>,
    again: bool,
}

/// Everything that one move does.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
struct Action {
    player: u8,
    /// 0 for a swap.
    pit: u8,
    from: u8,
    path: Vec<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    capture: Option<Transfer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sweep: Option<Transfer>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    again: bool,
}

/// Whole holes that are emptied into a store.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Transfer {
    from: Vec<u8>,
    to: u8,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
struct Replay {
    start: Vec<u16>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    north_starts: bool,
    /// Places in the pack's actions.
    moves: Vec<u32>,
    times: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    notes: Vec<(u32, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    faults: Vec<ReplayFault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replaced: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<ReplayReview>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ReplayFault {
    player: u8,
    turn: u32,
    #[cfg_attr(test, ts(as = "String"))]
    reason: Reason,
    detail: String,
    substituted: bool,
}

/// Holes are numbered from 0: South's pits, its store, North's pits, its store.
pub fn hole(pits: u8, place: Place) -> u8 {
    match place {
        Place::Pit(seat, pit) => seat as u8 * (pits + 1) + pit - 1,
        Place::Store(seat) => seat as u8 * (pits + 1) + pits,
    }
}

impl Pack {
    pub fn add(
        &mut self,
        record: &GameRecord,
        steps: &[Step],
        reviews: Option<&Reviews>,
    ) -> Result<()> {
        let verdicts = reviews.and_then(|reviews| reviews.verdicts(record)).unwrap_or_default();
        let first = record.first_position().map_err(Error::input)?;
        let replay = Replay {
            start: counts(first.position()),
            north_starts: first.position().mover() == Side::North,
            moves: steps
                .iter()
                .map(|step| self.action(&step.before, step.played, &step.effect))
                .collect(),
            times: record.times_us.iter().map(|&micros| three_digits(micros)).collect(),
            notes: record.notes.iter().map(|note| (note.turn, shown(&note.text))).collect(),
            faults: record.faults.iter().map(ReplayFault::of).collect(),
            replaced: record.replaced_because.as_deref().map(shown),
            review: ReplayReview::new(steps, &verdicts, |before, best| {
                self.action_of(before, best)
            }),
        };
        let notes = replay.notes.iter().map(|(_, text)| text.len());
        let text_bytes: usize =
            notes.chain(replay.faults.iter().map(|fault| fault.detail.len())).sum();
        self.size_in_moves += 10 + steps.len() + text_bytes / 16;
        self.games.push(replay);
        Ok(())
    }

    pub fn game_count(&self) -> usize {
        self.games.len()
    }

    /// A move's place among the actions, if it is legal.
    pub fn action_of(&mut self, before: &Game, chosen: Move) -> Option<u32> {
        let effect = { *before }.play(chosen).ok()?;
        Some(self.action(before, chosen, &effect))
    }

    fn action(&mut self, before: &Game, played: Move, effect: &Effect) -> u32 {
        let position = before.position();
        let seat = position.mover();
        let (pit, stones) = match played {
            Move::Pit(pit) => (pit, position.row(seat)[usize::from(pit) - 1]),
            Move::Swap => (0, 0),
        };
        let key = ActionKey {
            pits: position.pits(),
            player: before.player_to_move(),
            seat,
            pit,
            stones,
            capture_pit: effect.capture_pit,
            swept_to: Side::BOTH.into_iter().find(|&side| effect.swept[side] > 0),
            again: effect.extra_turn,
        };
        *self.action_numbers.entry(key).or_insert_with(|| {
            self.actions.push(Action::new(key, position));
            self.actions.len() as u32 - 1
        })
    }
}

impl Action {
    fn new(key: ActionKey, before: &Position) -> Action {
        let ActionKey { pits, seat, pit, .. } = key;
        let pit_hole = |seat, pit| hole(pits, Place::Pit(seat, pit));
        let every_pit =
            || Side::BOTH.into_iter().flat_map(|seat| (1..=pits).map(move |pit| (seat, pit)));
        Action {
            player: key.player as u8,
            pit,
            from: pit_hole(seat, pit.max(1)),
            path: before.sowing_path(pit).map(|place| hole(pits, place)).collect(),
            capture: key.capture_pit.map(|own| Transfer {
                from: vec![pit_hole(seat, own), pit_hole(seat.other(), pits + 1 - own)],
                to: hole(pits, Place::Store(seat)),
            }),
            sweep: key.swept_to.map(|taker| Transfer {
                from: every_pit().map(|(seat, pit)| pit_hole(seat, pit)).collect(),
                to: hole(pits, Place::Store(taker)),
            }),
            again: key.again,
        }
    }
}

impl ReplayFault {
    fn of(fault: &Fault) -> ReplayFault {
        let Fault { player, turn, reason, substituted, .. } = *fault;
        ReplayFault {
            player: player as u8,
            turn,
            reason,
            detail: shown(&fault.detail),
            substituted,
        }
    }
}

fn counts(position: &Position) -> Vec<u16> {
    let row_and_store = |seat| position.row(seat).iter().copied().chain([position.store(seat)]);
    Side::BOTH.into_iter().flat_map(row_and_store).collect()
}

/// The page shows three digits, and the rest would be noise that does not compress. Rounding down
/// never makes a move look late.
fn three_digits(micros: u64) -> u64 {
    let step = 10_u64.pow(micros.checked_ilog10().unwrap_or(0).saturating_sub(2));
    micros - micros % step
}

#[cfg(test)]
mod tests {
    use mancala_referee::rules::{BySide, Capture, Leftovers, Pie, Rules};

    use super::*;

    /// What the page does with an action.
    fn apply(holes: &mut [u16], action: &Action) {
        holes[usize::from(action.from)] -= action.path.len() as u16;
        action.path.iter().for_each(|&hole| holes[usize::from(hole)] += 1);
        for Transfer { from, to } in action.capture.iter().chain(&action.sweep) {
            let taken = from.iter().map(|&hole| std::mem::take(&mut holes[usize::from(hole)]));
            let stones: u16 = taken.sum();
            holes[usize::from(*to)] += stones;
        }
    }

    #[test]
    fn actions_lead_to_the_referees_positions_under_every_setting() {
        let mut pack = Pack::default();
        for variant in 0..720_usize {
            let (pits, stones) = [(1, 5), (2, 1), (6, 4), (7, 7), (16, 64)][variant % 5];
            let mut rules = Rules::default().with_board(pits, stones).unwrap();
            rules.capture = Capture::ALL[variant / 5 % 3];
            rules.pie = Pie::ALL[variant / 15 % 3];
            rules.leftovers = Leftovers::ALL[variant / 45 % 2];
            rules.end_at_majority = variant / 90 % 2 == 1;
            let mut game = Game::new(rules);
            let mut record = GameRecord::new(BySide::default(), rules, *game.position());
            while !game.is_over() {
                let legal: Vec<Move> = game.legal_moves().collect();
                let played = legal[(variant / 7 + 5 * record.moves.len().pow(2)) % legal.len()];
                game.play(played).unwrap();
                record.moves.push(played);
            }
            let steps = record.steps().unwrap();
            pack.add(&record, &steps, None).unwrap();

            let replay = pack.games.last().unwrap();
            let mut holes = replay.start.clone();
            for (step, &number) in steps.iter().zip(&replay.moves) {
                let action = &pack.actions[number as usize];
                apply(&mut holes, action);
                assert_eq!(holes, counts(step.after.position()), "{rules}, move {}", step.turn);
                assert_eq!(action.player, step.before.player_to_move() as u8);
            }
        }
        assert!(pack.actions.iter().any(|action| action.pit == 0), "no game had a swap");
    }

    #[test]
    fn times_keep_three_digits_and_never_grow() {
        assert_eq!([0, 7, 999, 1_009, 999_999].map(three_digits), [0, 7, 999, 1_000, 999_000]);
    }
}
