//! What the protocol asks of a bot, though no game is lost over it today.

use std::time::Duration;

use mancala_referee::rules::{Game, Side};

use super::checked::{CheckedBot, Request};
use super::probe::Probe;
use super::report::{Check, Problem, Status};
use crate::engine::dialect::Protocol;
use crate::engine::referee::advice::{self, Mistake};
use crate::support::error::Result;

pub const END: &str = "end of the game";
pub const UNKNOWN: &str = "unknown messages";

const TIME_TO_EXIT: Duration = Duration::from_millis(1_500);
const NOT_AGAIN: &str = "this time it did not get that far";

/// The bot moves once, is told that its opponent has forfeited, and should leave quietly.
pub fn end(checked: CheckedBot<'_>) -> Result<Check> {
    if checked.bot.protocol == Protocol::Kgp {
        return Ok(Check::new(END, Status::Skipped, "a KGP bot need not exit"));
    }
    let Some(mut probe) = Probe::after(checked, &first_move(checked), checked.setup.trace)? else {
        return Ok(Check::new(END, Status::Skipped, NOT_AGAIN));
    };
    let line = checked.early_end();
    probe.send(&line);
    probe.close_input();
    probe.wait(TIME_TO_EXIT, |_| false);
    Ok(match probe.ending() {
        Some(ending) if ending.success() => Check::new(END, Status::Ok, "it exits by itself"),
        Some(ending) => {
            let summary = format!("it ended with {ending} after the game");
            warn(checked, END, Mistake::CrashesOnEnd, summary, (&line, &probe.stderr()))
        }
        None => warn(checked, END, Mistake::NeverExits, "it had to be stopped".into(), (&line, "")),
    })
}

/// A later version may send new types of message, and new fields at the end of old ones.
pub fn unknown(checked: CheckedBot<'_>) -> Result<Check> {
    const NOTICE: &str = "{\"type\":\"notice\",\"text\":\"hello\"}\n";
    if checked.bot.protocol != Protocol::Json {
        return Ok(Check::new(UNKNOWN, Status::Skipped, "its protocol has none"));
    }
    let mut requests = first_move(checked);
    let turn = requests.split_off(1);
    let probe = Probe::after(checked, &requests, checked.setup.trace)?;
    let (Some(mut probe), Some(mut turn)) = (probe, turn.into_iter().next()) else {
        return Ok(Check::new(UNKNOWN, Status::Skipped, NOT_AGAIN));
    };
    turn.text = format!("{NOTICE}{}", turn.text.replace("}\n", ",\"weather\":7}\n"));
    let summary = match (probe.ask(&turn), probe.ending()) {
        (Some(Ok(_)), _) => return Ok(Check::new(UNKNOWN, Status::Ok, "it passes over them")),
        (_, Some(ending)) => format!("it ended with {ending}"),
        (Some(Err(bad)), _) => format!("it answered one: {bad}"),
        (None, None) => "it did not answer the turn after one".into(),
    };
    let stderr = probe.stderr();
    drop(probe);
    if Probe::after(checked, &first_move(checked), false)?.is_none() {
        return Ok(Check::new(UNKNOWN, Status::Skipped, "it fails without them too"));
    }
    Ok(warn(checked, UNKNOWN, Mistake::TripsOnUnknown, summary, (NOTICE, &stderr)))
}

fn first_move(checked: CheckedBot<'_>) -> Vec<Request> {
    let game = Game::new(checked.setup.settings.rules);
    let mut transcript = checked.transcript(game, Side::South);
    transcript.add_turn(&checked.time_left().prompt(&game, &[]));
    transcript.requests
}

fn warn(
    checked: CheckedBot<'_>,
    name: &'static str,
    mistake: Mistake,
    summary: String,
    (input, stderr): (&str, &str),
) -> Check {
    let mut detail = vec![format!("{summary}. That loses no game.")];
    detail.extend(advice::last_words(stderr));
    let problem = Problem {
        reason: None,
        detail: detail.join("\n"),
        last_input: Some(input.trim_end().to_owned()),
        input_file: None,
        mistake: Some(mistake),
        cause: Some(mistake.sentence()),
        fix: checked.fix(mistake),
    };
    Check { name, status: Status::Warning, summary, problem: Some(problem) }
}
