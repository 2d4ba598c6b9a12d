//! What a bot was sent in a logged game, worked out from the record alone.

use std::time::Duration;

use mancala_referee::record::{GameRecord, Reason};
use mancala_referee::rules::Side;

use super::Referee;
use crate::engine::dialect::Protocol;
use crate::support::error::{Error, Result};

/// The player's input, up to and including the request on `up_to_turn`. Turn 0 gives only the
/// start, and a turn past the last request gives the end too.
pub fn sent_to(record: &GameRecord, player: Side, up_to_turn: u32) -> Result<Vec<u8>> {
    let unsound = |why: &dyn std::fmt::Display| {
        Error::input(format!("game {:.8} cannot be replayed: {why}", record.id))
    };
    let protocol = match &record.protocols {
        None => Protocol::Json,
        Some(names) => Protocol::named(&names[player])
            .ok_or_else(|| unsound(&"its protocol needs a newer kalah"))?,
    };
    let mut lines = Vec::new();
    if record.forfeits().any(|fault| fault.player == player && fault.reason == Reason::BuildFailed)
    {
        return Ok(lines);
    }
    let mut referee = Referee::new(record.clone()).map_err(|why| unsound(&why))?;
    let mut translator = protocol.translator(*referee.game(), player);
    translator.start(record.seeds[player], &mut lines);

    let last_request =
        record.forfeits().next().map_or(record.moves.len() as u32, |fault| fault.turn);
    let mut moves = record.moves.iter().zip(&record.times_us);
    for _ in 1..=last_request.min(up_to_turn) {
        if referee.to_move() == Some(player) {
            translator.turn(&referee.prompt(), &mut lines);
        }
        let Some((&played, &micros)) = moves.next() else { break };
        if referee.turn() < up_to_turn {
            translator.end_turn(&mut lines);
        }
        referee.play(played, Duration::from_micros(micros), None).map_err(|why| unsound(&why))?;
    }
    if up_to_turn > last_request {
        record.forfeits().for_each(|fault| referee.forfeit(fault.clone()));
        translator.end(&referee.record().moves, referee.end_for(player), &mut lines);
    }
    Ok(lines)
}
