//! Why a request got no reply.
//!
//! A bot that is slow, one that does not flush and one that reads to the end of its input all look
//! alike to the referee. They differ in what makes the reply appear: time, more input, or the end
//! of the input.

use std::time::Duration;

use mancala_referee::record::Reason;
use mancala_referee::rules::Side;

use super::checked::{CheckedBot, Request};
use super::probe::{Probe, SHORTEST_WAIT, longer, time_to_wait};
use super::scenarios::single_move;
use crate::engine::referee::advice::{self, Evidence, Mistake};
use crate::engine::referee::judge::Answer;
use crate::support::error::Result;

/// The replies to this many turns overflow a 64 KiB buffer.
const FLOOD_TURNS: u32 = 2_000;
/// These turns, padded, fill a 16 KiB block of input, while their replies fill no buffer.
const PADDED_TURNS: u32 = 20;
const PADDING: usize = 700;
const SMALLEST_BUFFER: usize = 1_024;
const MOMENT: Duration = Duration::from_millis(400);

pub enum Finding {
    /// The reply came by itself, after this long.
    Late(Duration, Answer),
    /// The reply came by itself, while we were not timing it.
    OnlySlow,
    /// No reply had come after this long, and nothing that we did brought one.
    Stuck(Duration),
    /// It read the request and went on to the end of its input, without a word.
    Mute,
    Cause(Mistake),
    /// A fresh process did not fail in the same way.
    Unclear,
}

pub struct Silence<'a> {
    pub checked: CheckedBot<'a>,
    pub answered: &'a [Request],
    pub unanswered: &'a Request,
    pub limit: Option<Duration>,
}

impl<'a> Silence<'a> {
    pub fn investigate(&self) -> Result<Finding> {
        let Some(mut control) = self.reopen()? else { return Ok(Finding::Unclear) };
        let mut waited = time_to_wait(self.limit);
        match self.limit {
            // The referee has waited long enough at start-up to stand in for the first experiment.
            Some(limit) if self.unanswered.turn == 0 && limit >= SHORTEST_WAIT => waited = limit,
            _ => {
                if let Some(finding) = self.leave_alone(&mut control, waited) {
                    return Ok(finding);
                }
            }
        }
        // The control has had more time than any other process, on a machine just as busy. If it
        // replied untouched, then time alone brought the others' replies too.
        Ok(match self.experiment(waited)? {
            late @ Finding::Late(..) => late,
            _ if control.wait(MOMENT, Probe::has_answered) => Finding::OnlySlow,
            finding => finding,
        })
    }

    fn experiment(&self, waited: Duration) -> Result<Finding> {
        let Some(mut probe) = self.reopen()? else { return Ok(Finding::Unclear) };
        probe.close_input();
        let released = probe.wait(longer(waited), Probe::has_answered);
        let (took, hung) = (probe.own_time(), probe.ending().is_none());
        if let Some(reply) = probe.answer().filter(|_| took > waited.mul_f32(0.8)) {
            return Ok(Finding::Late(took, reply.clone()));
        }
        let flaw = self.flaw_in_output(&probe).filter(|_| !released);
        drop(probe);
        if let Some(mistake) = flaw {
            return Ok(Finding::Cause(mistake));
        }
        let pace = if released || !hung { took } else { Duration::ZERO };
        Ok(match self.feed(pace, longer(waited))? {
            Some(mistake) => Finding::Cause(mistake),
            None if released => Finding::Cause(Mistake::ReadsToEnd),
            None if hung => Finding::Stuck(took),
            None => Finding::Mute,
        })
    }

    fn reopen(&self) -> Result<Option<Probe<'a>>> {
        let mut probe = Probe::after(self.checked, self.answered, false)?;
        if let Some(probe) = &mut probe {
            probe.open(self.unanswered);
        }
        Ok(probe)
    }

    fn leave_alone(&self, probe: &mut Probe<'_>, time_to_wait: Duration) -> Option<Finding> {
        let answered = probe.wait(time_to_wait, Probe::has_answered);
        match self.flaw_in_output(probe) {
            Some(Mistake::PrintsTooMuch) => Some(Finding::Cause(Mistake::PrintsTooMuch)),
            _ if answered => probe.answer().cloned().map(|it| Finding::Late(probe.own_time(), it)),
            _ if probe.ending().is_some() => Some(Finding::Unclear),
            None if probe.is_busy() => Some(Finding::Stuck(probe.own_time())),
            _ => None,
        }
    }

    /// A mistake that shows in what the bot has printed.
    fn flaw_in_output(&self, probe: &Probe<'_>) -> Option<Mistake> {
        let ((lines, unfinished_line), stderr) = (probe.stdout(), probe.stderr());
        let evidence = Evidence {
            reason: Reason::Timeout,
            moves_made: self.answered.iter().filter(|request| request.turn > 0).count() as u32,
            lines: &lines,
            unfinished_line: &unfinished_line,
            stderr: &stderr,
            printed: probe.printed(),
            ..self.checked.evidence(self.unanswered.turn)
        };
        // A loop that ignores the end of its input repeats itself for that reason alone.
        advice::recognise(&evidence)
            .filter(|it| !matches!(it, Mistake::SilentStart | Mistake::AnswersOnce))
    }

    /// Sends more and more input without closing it. A reply later than `deadline` proves nothing,
    /// since time alone may have brought it.
    fn feed(&self, pace: Duration, deadline: Duration) -> Result<Option<Mistake>> {
        let a_move = self.checked.time_left().limit.unwrap_or(MOMENT).min(Duration::from_secs(1));
        let spoke = |probe: &Probe<'_>| !probe.answers.is_empty();
        if !self.checked.bot.protocol.is_stateless() {
            // The only other line that fits any game is the last one.
            return Ok(self.replies_on_end(pace + a_move)?.then_some(Mistake::NoFlush));
        }
        let Some(mut probe) = self.reopen()? else { return Ok(None) };
        let mut last_turn = self.unanswered.turn;
        for (turns, padding, wait) in
            [(1, 0, pace + a_move), (PADDED_TURNS, PADDING, Duration::ZERO), (FLOOD_TURNS, 0, pace)]
        {
            for _ in 0..turns {
                last_turn += 1;
                probe.send(&self.easy_turn(last_turn, padding));
            }
            if turns == FLOOD_TURNS {
                probe
                    .wait(time_to_wait(Some(a_move)), |probe| spoke(probe) || probe.has_read_all());
            }
            if probe.wait(wait + MOMENT, spoke) {
                let in_time = probe.own_time() < deadline;
                probe.wait(a_move + MOMENT, |probe| probe.answer_to(last_turn).is_some());
                // A bot that leaves amid good turns has filled the one buffer that it reads into.
                let had_enough = turns > 1 && probe.ending().is_some() && probe.has_answered();
                if in_time && had_enough && !self.replies_on_end(pace + a_move)? {
                    return Ok(Some(Mistake::ReadsToEnd));
                }
                return Ok(in_time.then(|| self.judge_replies(&probe, turns, last_turn)));
            }
        }
        // Only a bot that works line by line leaves input waiting in the pipe.
        let works_as_it_reads = !probe.has_read_all();
        if works_as_it_reads && pace > Duration::ZERO {
            return Ok(Some(Mistake::NoFlush));
        }
        probe.close_input();
        probe.wait(pace + MOMENT, spoke);
        Ok((spoke(&probe) && !probe.has_answered())
            .then(|| self.judge_replies(&probe, 0, last_turn)))
    }

    /// Whether `end` brings the reply out, as it does when a bot reads on, exits, and so flushes.
    fn replies_on_end(&self, pace: Duration) -> Result<bool> {
        let Some(mut probe) = self.reopen()? else { return Ok(false) };
        probe.send(&self.checked.early_end());
        Ok(probe.wait(pace + MOMENT, Probe::has_answered))
    }

    fn judge_replies(&self, probe: &Probe<'_>, batch: u32, last_turn: u32) -> Mistake {
        let filled_a_buffer = batch == FLOOD_TURNS || probe.stdout().0.len() >= SMALLEST_BUFFER;
        match probe.has_answered() {
            false if self.unanswered.turn == 0 => Mistake::NeverReady,
            false => Mistake::SkipsTurn,
            // A later reply, or its exit, pushed this one out.
            true if probe.answer_to(last_turn).is_some() || probe.ending().is_some() => {
                Mistake::NoFlush
            }
            true if filled_a_buffer => Mistake::NoFlush,
            true => Mistake::ReadsAhead,
        }
    }

    /// A turn that no search can spend time on: one stone to play, and the game is over.
    fn easy_turn(&self, turn: u32, padding: usize) -> String {
        let rules = self.checked.setup.settings.rules;
        let game = single_move(rules, Side::South, (rules.pits(), 1), Some(1));
        let line = game.map(|game| self.checked.lone_turn(&game, turn).text).unwrap_or_default();
        format!("{}{}\n", line.trim_end(), " ".repeat(padding))
    }
}
