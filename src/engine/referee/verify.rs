//! Refereeing a logged game again.

use std::time::Duration;

use mancala_referee::record::{Fault, GameRecord, Reason};

use super::Referee;
use crate::engine::planned_game::{GameSettings, PlannedGame};

/// Everything in a record that its own moves and settings do not bear out.
pub fn findings(record: &GameRecord) -> Vec<String> {
    let settings = GameSettings::of(record);
    let planned = PlannedGame::of(record, &settings);
    let mut findings = Vec::new();
    if planned.id() != record.id {
        findings.push("its id is not that of its bots, opening and settings".into());
    }
    if planned.seeds() != record.seeds {
        findings.push("its seeds are not those that the run's seed gives".into());
    }
    match referee_again(record) {
        Err(finding) => findings.push(finding),
        Ok(again) => {
            let scores = |game: &GameRecord| format!("{}-{}", game.scores.south, game.scores.north);
            if again.scores != record.scores {
                findings.push(format!(
                    "the scores are {}, but its moves give {}",
                    scores(record),
                    scores(&again)
                ));
            }
            if again.result != record.result {
                findings.push(format!(
                    "the result is {}, but its moves give {}",
                    record.result, again.result
                ));
            }
            if again.reason != record.reason {
                findings.push(format!(
                    "the reason is {}, but its faults give {}",
                    record.reason, again.reason
                ));
            }
        }
    }
    findings
}

/// The record that its moves and faults give, or why they give none.
pub fn referee_again(record: &GameRecord) -> Result<GameRecord, String> {
    if record.times_us.len() != record.moves.len() {
        return Err(format!(
            "it has {} moves but {} times",
            record.moves.len(),
            record.times_us.len()
        ));
    }
    let mut referee = Referee::new(record.clone()).map_err(|why| why.to_string())?;
    let mut faults = record.faults.iter().peekable();
    for (&played, &micros) in record.moves.iter().zip(&record.times_us) {
        let (turn, time) = (referee.turn(), Duration::from_micros(micros));
        let outcome = match faults.next_if(|fault| fault.substituted && fault.turn == turn) {
            Some(fault)
                if Some(fault.player) != referee.to_move()
                    || referee
                        .substitute_for(fault.reason)
                        .is_none_or(|expected| expected != played && !record.reseeded) =>
            {
                return Err(format!("move {turn} is not the move that stands in for its fault"));
            }
            None if referee.time_left().limit.is_some_and(|limit| time > limit) => {
                return Err(format!("move {turn} took more than its time, with no fault"));
            }
            _ => referee.play(played, time, None),
        };
        outcome.map_err(|why| format!("move {turn} is illegal: {why}"))?;
    }

    let forfeits: Vec<&Fault> = faults.collect();
    match forfeits[..] {
        [] if referee.game().is_over() => {}
        [] => return Err("it stops before the end of the game, with no forfeit".into()),
        [only] if is_possible(only, &referee) => {}
        [south, north]
            if south.player != north.player
                && forfeits.iter().all(|fault| fault.turn == 0 && is_possible(fault, &referee)) => {
        }
        _ => return Err("its faults do not fit its moves".into()),
    }
    forfeits.into_iter().for_each(|fault| referee.forfeit(fault.clone()));
    Ok(referee.finish())
}

/// Whether this forfeit can end a game at the referee's turn.
fn is_possible(fault: &Fault, referee: &Referee) -> bool {
    let at_start = fault.turn == 0 && referee.turn() == 1;
    let on_its_move = fault.turn == referee.turn() && referee.to_move() == Some(fault.player);
    !fault.substituted
        && match fault.reason {
            Reason::Finished => false,
            Reason::NoStart | Reason::BuildFailed => at_start,
            Reason::Memory | Reason::OutputLimit => at_start || on_its_move,
            _ => on_its_move,
        }
}
