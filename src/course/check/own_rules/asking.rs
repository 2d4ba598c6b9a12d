//! Putting the cases to a program, which is started again after a crash or a silence.

use mancala_referee::rules::{Game, Side};

use super::cases::Case;
use super::messages::{Answer, find_answer, sow_line};
use crate::course::check::checked::{CheckedBot, Request};
use crate::course::check::probe::{Probe, time_to_wait};
use crate::engine::referee::advice::{last_words, syntax_error, without_long_traces};
use crate::support::error::Result;
use crate::support::text::format_duration;

/// A program that has given no answer at all in this many tries is not asked further.
const MOST_SILENT: usize = 2;

pub struct Answers {
    /// One for each case.
    pub all: Vec<Answer>,
    /// Whether any of them was a `board` line, right or wrong.
    pub has_spoken: bool,
}

pub fn start_line(checked: CheckedBot<'_>) -> Request {
    checked.transcript(Game::new(checked.setup.settings.rules), Side::South).requests.remove(0)
}

pub fn ask_all(checked: CheckedBot<'_>, cases: &[Case]) -> Result<Answers> {
    let mut answers = Answers { all: Vec::new(), has_spoken: false };
    let (mut running, mut turn) = (None, 0);
    // Each costs a new process or a long wait, so the cases that are like it are not asked.
    let mut unanswered = Vec::<(&Case, String)>::new();
    for case in cases {
        let is_mute = !answers.has_spoken && unanswered.len() >= MOST_SILENT;
        if let Some((_, why)) = unanswered.iter().find(|it| is_mute || case.is_as_hard_as(it.0)) {
            answers.all.push(Err(why.clone()));
            continue;
        }
        turn = if running.is_some() { turn + 1 } else { 1 };
        let why = match running.take().map_or_else(|| start(checked), |probe| Ok(Ok(probe)))? {
            Err(why) => why,
            Ok(mut probe) => match ask(checked, &mut probe, case, turn) {
                None => why_silent(&mut probe, "answered"),
                Some(answer) => {
                    (running, answers.has_spoken) = (Some(probe), true);
                    answers.all.push(answer);
                    continue;
                }
            },
        };
        answers.all.push(Err(why.clone()));
        unanswered.push((case, why));
    }
    Ok(answers)
}

fn start(checked: CheckedBot<'_>) -> Result<Result<Probe<'_>, String>> {
    let Some(mut probe) = Probe::after(checked, &[], checked.setup.trace)? else {
        return Ok(Err("It could not be started.".into()));
    };
    Ok(match probe.ask(&start_line(checked)) {
        Some(_) => Ok(probe),
        None => Err(why_silent(&mut probe, "said \"ready\"")
            + "\nWithout --own-rules, `kalah check` looks for the cause."),
    })
}

fn ask(checked: CheckedBot<'_>, probe: &mut Probe<'_>, case: &Case, turn: u32) -> Option<Answer> {
    let answer = |probe: &Probe<'_>| find_answer(&probe.stdout().0, turn, case.before.pits());
    probe.open(&Request { turn, text: sow_line(case, turn) });
    probe.wait(time_to_wait(checked.time_left().limit), |probe| answer(probe).is_some());
    answer(probe)
}

fn why_silent(probe: &mut Probe<'_>, done: &str) -> String {
    let waited = format_duration(probe.own_time());
    let mut lines = vec![match probe.ending() {
        Some(ending) => syntax_error(&probe.stderr())
            .unwrap_or_else(|| format!("It ended with {ending} before it had {done}.")),
        None if probe.is_busy() => {
            format!(
                "It had not {done} after {waited}, and was still working. Does a loop never end?"
            )
        }
        None => format!("It had not {done} after {waited}."),
    }];
    let (whole, unfinished) = probe.stdout();
    let printed = whole + &unfinished;
    let last = printed.lines().rfind(|line| !line.trim().is_empty());
    lines.extend(last.map(|line| format!("It last printed: {line:.300}")));
    lines.extend(last_words(&without_long_traces(&probe.stderr())));
    lines.join("\n")
}
