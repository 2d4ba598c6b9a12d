//! One bot's answers, scored. Each position is a new game for a new process, so no answer can
//! depend on an earlier one.

use mancala_referee::record::{Fault, Reason};
use mancala_referee::rules::{Game, Move, Position};
use serde::Serialize;

use super::Exam;
use super::questions::Question;
use crate::engine::bots::Bot;
use crate::engine::driver::Event;
use crate::engine::host_check::check_host;
use crate::engine::player::{Monitor, MonitorOptions};
use crate::engine::runner;
use crate::support::error::{Error, Result};
use crate::tournament::review::{BadMove, Blunder, keep_if_worst};

/// A bot that fails to start this many times in a row is not started again.
const FAILED_STARTS: u32 = 3;

#[derive(Debug, Default, Serialize)]
pub struct ExamResult {
    pub bot: String,
    /// From 0 to 100: the share of the stones at stake that the bot kept.
    pub score: f64,
    pub positions: u64,
    pub best_moves: u64,
    pub stones_lost: u64,
    /// What the worst move in every position would lose.
    stones_at_stake: u64,
    pub blunders: u64,
    pub faults: u64,
    pub first_fault: Option<String>,
    pub worst: Vec<BadMove>,
    answers: Vec<ScoredAnswer>,
}

#[derive(Debug, Serialize)]
struct ScoredAnswer {
    position: Position,
    value: i32,
    best: Move,
    played: Option<Move>,
    lost: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<Reason>,
}

pub fn attempt(exam: &Exam, bot: &Bot, on_answer: &dyn Fn()) -> Result<ExamResult> {
    let Exam { launcher, settings, questions, interrupts } = *exam;
    let monitor = Monitor::alone(launcher, MonitorOptions::default())?;
    let mut result = ExamResult { bot: bot.name.clone(), ..ExamResult::default() };
    let (mut failed_starts, mut answer) = (0, Ok(Move::Swap));
    for question in questions {
        if interrupts.count() > 0 {
            return Err(Error::Interrupted);
        }
        if failed_starts < FAILED_STARTS {
            let game =
                Game::from_position(settings.rules, question.position).map_err(Error::host)?;
            let side = game.player_to_move();
            let mut driver =
                runner::against_caller(&monitor, bot, settings, &game, side, question.seed)?;
            if driver.step()? == Event::Ready(side) {
                failed_starts = 0;
                driver.step()?;
            } else {
                failed_starts += 1;
            }
            let (mut record, _) = driver.finish();
            check_host(launcher, bot, &Vec::from_iter(record.faults.iter().map(|it| &*it.detail)))?;
            answer = record.faults.pop().map_or_else(|| Ok(record.moves[0]), Err);
        }
        result.add(question, &answer);
        on_answer();
    }
    let kept = result.stones_at_stake - result.stones_lost;
    result.score = (kept * 1000 / result.stones_at_stake.max(1)) as f64 / 10.0;
    Ok(result)
}

impl ExamResult {
    pub fn first_fault_reason(&self) -> Option<Reason> {
        self.answers.iter().find_map(|answer| answer.fault)
    }

    fn add(
        &mut self,
        &Question { position, ref values, .. }: &Question,
        answer: &Result<Move, Fault>,
    ) {
        let played = answer.as_ref().ok().copied();
        let top = values.iter().max_by_key(|&&(choice, value)| (value, Some(choice) == played));
        let Some(&(best, value)) = top else { return };
        let worst = values.iter().map(|&(_, value)| value).fold(value, i32::min);
        let got = values
            .iter()
            .find(|&&(choice, _)| Some(choice) == played)
            .map_or(worst, |&(_, value)| value);
        let (lost, blunder) = (value.abs_diff(got), Blunder::between(value, got));

        self.positions += 1;
        self.best_moves += u64::from(lost == 0);
        self.stones_lost += u64::from(lost);
        self.stones_at_stake += u64::from(value.abs_diff(worst));
        self.blunders += u64::from(blunder.is_some());
        if let Err(Fault { reason, detail, .. }) = answer {
            self.faults += 1;
            self.first_fault.get_or_insert_with(|| format!("{reason} in {position}: {detail}"));
        }
        let mistake =
            |played| BadMove { game: None, turn: 1, position, played, best, value, lost, blunder };
        keep_if_worst(&mut self.worst, played.filter(|_| lost > 0).map(mistake));
        let fault = answer.as_ref().err().map(|fault| fault.reason);
        self.answers.push(ScoredAnswer { position, value, best, played, lost, fault });
    }
}
