//! Moves and results in words.

use mancala_referee::record::{GameRecord, GameResult, Reason, Step};
use mancala_referee::rules::{BySide, Move, Side};

use super::style::{self, paint};
use crate::support::text::{counted, printable};

/// A player's name, escaped and in its colour.
pub fn name(names: BySide<&str>, player: Side) -> String {
    paint(style::of_player(player).bold(), printable(names[player]))
}

/// Who did what: the move, then any capture, extra turn or end of the game.
pub fn of_move(step: &Step, names: BySide<&str>) -> String {
    let mover = name(names, step.before.player_to_move());
    let seat = step.before.position().mover();
    let Move::Pit(pit) = step.played else {
        let other = name(names, step.before.player_to_move().other());
        return format!("{mover} swaps seats and is now South. {other} moves next, as North.");
    };
    let mut text = format!("{mover} ({seat}) plays pit {pit}");
    if let Some(landing) = step.effect.capture_pit {
        let capture = format!("captures {}", counted(step.effect.captured, "stone"));
        text += &format!(" and {} at pit {landing}", paint(style::STRONG, capture));
    }
    if step.effect.extra_turn {
        text += &format!(" and earns an {}", paint(style::STRONG, "extra turn"));
    }
    text.push('.');
    for taker in Side::BOTH.into_iter().filter(|&taker| step.effect.swept[taker] > 0) {
        text += &format!(
            "\n  A row is empty, so {} banks the last {}.",
            name(names, step.after.seat_of(taker)),
            counted(step.effect.swept[taker], "stone")
        );
    }
    if step.after.is_over() && step.after.position().stones_in_play() > 0 {
        text += "\n  A store now holds more than half of all stones.";
    }
    text
}

pub fn of_result(record: &GameRecord) -> String {
    let names = BySide::from_fn(|player| record.name(player));
    let scores = record.scores;
    match record.result.winner() {
        Some(winner) if record.reason == Reason::Finished => {
            format!(
                "{} wins, {} to {}.",
                name(names, winner),
                scores[winner],
                scores[winner.other()]
            )
        }
        Some(winner) => format!("{} wins by forfeit ({}).", name(names, winner), record.reason),
        None if record.result == GameResult::Draw => {
            format!("A draw, {} to {}.", scores.south, scores.north)
        }
        None => "Both players forfeit, so neither scores.".into(),
    }
}

/// Turn 0 is the time before the first move.
pub fn when(turn: u32) -> String {
    if turn == 0 { "before the first move".into() } else { format!("on turn {turn}") }
}
