//! From a ruling to its cause, by experiment where one game cannot tell.

use std::time::Duration;

use mancala_referee::protocol::Reply;
use mancala_referee::record::{Fault, Reason};
use mancala_referee::rules::{Game, Side};

use super::checked::{CheckedBot, Request};
use super::numbering::{self, Numbering};
use super::probe::{Probe, time_to_wait};
use super::silence::{Finding, Silence};
use super::trial::Trial;
use crate::engine::dialect::Protocol;
use crate::engine::referee::advice::Mistake;
use crate::engine::referee::judge::Answer;
use crate::support::error::Result;

/// What the bot has shown so far.
#[derive(Clone, Copy, Default)]
pub struct History {
    pub passed_as_south: bool,
    pub passed_as_north: bool,
    /// Each further look at a slow bot would cost seconds, and find the same.
    pub slowness: Option<Mistake>,
}

pub struct Diagnosis {
    pub mistake: Option<Mistake>,
    pub waited: Option<Waited>,
}

/// What came of asking a slow bot again, and waiting past its limit.
#[derive(Clone, Copy)]
pub struct Waited {
    pub time: Duration,
    /// Whether its reply was a good one, if it gave any.
    pub sound: Option<bool>,
}

/// `ruled` is the mistake that the ruling itself named.
pub fn diagnose(
    checked: CheckedBot<'_>,
    (trial, fault): (&Trial, &Fault),
    ruled: Option<Mistake>,
    history: History,
) -> Result<Diagnosis> {
    let named = |mistake| Ok(Diagnosis { mistake, waited: None });
    // The experiments are for bots that print their own lines, one reply to each request.
    if checked.bot.protocol == Protocol::Kgp || ruled == Some(Mistake::ExtraReply) {
        return named(ruled);
    }
    let Some((unanswered, answered)) = trial.requests.split_last() else { return named(ruled) };
    let only_as_north = history.passed_as_south && trial.seat() == Side::North && fault.turn > 0;
    let slow = ruled.is_some_and(Mistake::is_slowness);
    if only_as_north && !slow && history.slowness.is_none() && minds_its_seat(checked, trial)? {
        return named(Some(Mistake::AssumesSouth));
    }
    let silence = Silence { checked, answered, unanswered, limit: trial.limit };
    match (fault.reason, ruled) {
        (Reason::IllegalMove, _) => named(of_illegal_move(checked, trial, ruled, history)?),
        (Reason::Timeout, _) if history.slowness.is_some() => named(history.slowness),
        (Reason::NoStart, Some(mistake)) if mistake.is_vague() => {
            of_silence(&silence, trial, ruled)
        }
        (Reason::NoStart, None | Some(Mistake::QuitsEarly)) if takes_start_for_a_turn(checked)? => {
            named(Some(Mistake::NeverReady))
        }
        (Reason::Crash, None) if !history.passed_as_south && fault.turn == 1 => {
            let first_of_all = trial.scenario.length.is_none() && takes_start_for_a_turn(checked)?;
            named(first_of_all.then_some(Mistake::TakesAllForTurns))
        }
        // Debug output can look like a try at a reply, so a bot that is only slow is ruled out.
        (Reason::Timeout, _) => of_silence(&silence, trial, ruled),
        _ => named(ruled),
    }
}

fn of_silence(silence: &Silence<'_>, trial: &Trial, ruled: Option<Mistake>) -> Result<Diagnosis> {
    let at_start = silence.unanswered.turn == 0;
    let slow = if at_start { Mistake::SlowStart } else { Mistake::TooSlow };
    let seen = ruled.filter(|mistake| !mistake.is_slowness() && !mistake.is_vague());
    let (mistake, waited) = match silence.investigate()? {
        Finding::Late(time, reply) if silence.limit.is_some_and(|limit| time > limit) => {
            (Some(slow), Some(Waited { time, sound: Some(is_sound(&reply, &trial.game)) }))
        }
        Finding::Late(..) => (seen.or(Some(slow)), None),
        Finding::OnlySlow => (Some(slow), None),
        Finding::Cause(held @ (Mistake::NoFlush | Mistake::ReadsToEnd)) => (Some(held), None),
        _ if seen.is_some() => (seen, None),
        Finding::Cause(mistake) => (Some(mistake), None),
        Finding::Unclear => (ruled, None),
        _ if trial.moves.len() == 1 && answers_it_first(silence)? => {
            (Some(Mistake::AnswersOnce), None)
        }
        Finding::Stuck(time) => (Some(Mistake::NeverFinishes), Some(Waited { time, sound: None })),
        Finding::Mute if at_start => (Some(Mistake::NeverReady), None),
        Finding::Mute => (Some(Mistake::SkipsTurn), None),
    };
    Ok(Diagnosis { mistake, waited })
}

fn is_sound(reply: &Answer, game: &Game) -> bool {
    match reply {
        Ok(Reply::Move { pit, .. }) => {
            game.position().sowable_pits().any(|it| i64::from(it) == *pit)
        }
        Ok(Reply::Swap { .. }) => game.can_swap(),
        other => other.is_ok(),
    }
}

/// Whether the turn that went unanswered as the bot's second gets an answer as its first.
fn answers_it_first(silence: &Silence<'_>) -> Result<bool> {
    if !silence.checked.bot.protocol.is_stateless() {
        return Ok(false);
    }
    let requests = [silence.answered[0].clone(), silence.unanswered.clone()];
    Ok(Probe::after(silence.checked, &requests, false)?.is_some())
}

/// Whether a bot that dies on `start` moves when its first line is a turn.
fn takes_start_for_a_turn(checked: CheckedBot<'_>) -> Result<bool> {
    if !checked.bot.protocol.has_handshake() {
        return Ok(false);
    }
    let Some(mut probe) = Probe::after(checked, &[], false)? else { return Ok(false) };
    probe.open(&checked.lone_turn(&Game::new(checked.setup.settings.rules), 1));
    probe.close_input();
    Ok(probe.wait(time_to_wait(checked.start_limit()), Probe::has_moved))
}

fn of_illegal_move(
    checked: CheckedBot<'_>,
    trial: &Trial,
    ruled: Option<Mistake>,
    history: History,
) -> Result<Option<Mistake>> {
    if ruled == Some(Mistake::UnofferedSwap) {
        return Ok(ruled);
    }
    let sent_zero = ruled == Some(Mistake::SentZero);
    let from_the_start = trial.scenario.first == Game::new(checked.setup.settings.rules);
    Ok(match numbering::find(checked, trial.seat())? {
        Numbering::Wrong(mistake) => Some(mistake),
        Numbering::Right | Numbering::GivesUp if sent_zero => Some(Mistake::NoMoveChosen),
        Numbering::NoPit if sent_zero && history.passed_as_south => Some(Mistake::NoMoveChosen),
        // It plays whole games without looking at the board that it is sent, so it keeps its own.
        Numbering::Blind
            if history.passed_as_south && !from_the_start && history.passed_as_north =>
        {
            Some(Mistake::AssumesStart)
        }
        Numbering::Blind if history.passed_as_south => Some(Mistake::IgnoresBoard),
        _ => ruled,
    })
}

/// Whether the same game fails again as North, and goes well when only the seat's name is changed.
fn minds_its_seat(checked: CheckedBot<'_>, trial: &Trial) -> Result<bool> {
    let rename = |request: &Request| Request {
        text: request.text.replace(r#""side":"north""#, r#""side":"south""#),
        ..*request
    };
    let as_south: Vec<Request> = trial.requests.iter().map(rename).collect();
    let goes_well = |requests: &[Request]| -> Result<bool> {
        let Some((last, earlier)) = requests.split_last() else { return Ok(false) };
        let reply = Probe::after(checked, earlier, false)?.and_then(|mut probe| probe.ask(last));
        Ok(reply.is_some_and(|reply| is_sound(&reply, &trial.game)))
    };
    if !checked.bot.protocol.is_stateless() {
        return Ok(false);
    }
    // A bot that errs at random fits a round one time in four at most. A silence costs seconds.
    let is_silence = trial.fault.as_ref().is_some_and(|fault| fault.reason == Reason::Timeout);
    for _ in 0..if is_silence { 2 } else { 5 } {
        if !goes_well(&as_south)? || goes_well(&trial.requests)? {
            return Ok(false);
        }
    }
    Ok(true)
}
