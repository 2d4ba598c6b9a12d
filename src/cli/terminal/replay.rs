//! One logged game, shown move by move.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mancala_referee::record::{Clock, Fault, GameRecord, Reason, Stall, Step};
use mancala_referee::rules::{BySide, Game, Side};
use serde_json::{Value, json};

use super::board::{Board, LEGEND};
use super::narration::{self, when};
use super::style::{self, excerpt, indented, paint, wrapped};
use crate::course::aliases::published_game;
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::support::text::{
    counted, format_duration, printable, read_start, rules_sentence, shell_word,
};
use crate::tournament::review::{Cause, Choice, Reviews, Verdict, move_name};
use crate::tournament::store::games::find_attempts;
use crate::tournament::store::run::Run;

/// Far above the cap on a log that the referee wrote.
const MAX_LOG_BYTES: u64 = 16 << 20;
const SHOWN_LOG_LINES: usize = 40;

pub struct Replay {
    run: PathBuf,
    record: GameRecord,
    first: Game,
    steps: Vec<Step>,
    /// One for each step, or none if the game has not been reviewed.
    verdicts: Vec<Verdict>,
    other_attempts: Vec<GameRecord>,
    output: BySide<Option<String>>,
}

impl Replay {
    /// The game whose id begins with `prefix`: this attempt at it, or else the one that counts.
    pub fn open(run: &Path, prefix: &str, attempt: Option<u32>) -> Result<Replay> {
        let (record, other_attempts) = choose_attempt(run, prefix, attempt)?;
        let invalid =
            |why| Error::input(format!("{}, game {:.8}: {why}", run.display(), record.id));
        let log = |player| read_log(&layout::bot_log(run, &record, player));
        Ok(Replay {
            run: run.to_owned(),
            first: record.first_position().map_err(invalid)?,
            steps: record.steps().map_err(invalid)?,
            verdicts: Reviews::of_game(run, &record)?.unwrap_or_default(),
            other_attempts,
            output: BySide::new(log(Side::South)?, log(Side::North)?),
            record,
        })
    }

    pub fn move_count(&self) -> usize {
        self.steps.len()
    }

    pub fn title(&self) -> String {
        let [south, north] = Side::BOTH.map(|player| narration::name(self.names(), player));
        format!("Game {:.8}: {south} (South) against {north} (North)", self.record.id)
    }

    pub fn heading(&self) -> String {
        let GameRecord { rules, limits, .. } = &self.record;
        let mut lines = vec![self.title(), rules_sentence(rules)];
        let times = [
            (limits.move_time_ms, "a move"),
            (limits.game_time_ms, "a game"),
            (Some(limits.increment_ms).filter(|&ms| ms > 0), "added after each move"),
        ];
        let times: Vec<String> = times
            .into_iter()
            .filter_map(|(ms, per)| {
                Some(format!("{} {per}", format_duration(Duration::from_millis(ms?))))
            })
            .collect();
        if !times.is_empty() {
            let clock = if limits.clock == Clock::Cpu { ", counted as CPU time" } else { "" };
            lines.push(format!("Time allowed: {}{clock}.", times.join(", ")));
        }
        lines.extend(self.attempts());
        lines.extend(self.record.stalls.iter().map(|stall| self.stall(stall)));
        lines.push(paint(style::FAINT, LEGEND));
        lines.join("\n")
    }

    /// The board after this many moves, with what led to it. The last one has the ruling.
    pub fn frame(&self, moves: usize) -> String {
        let last = moves.checked_sub(1).map(|index| &self.steps[index]);
        let game = self.position_after(moves);
        let text = match last {
            Some(step) => self.describe(step),
            None => format!("{} {}", paint(style::STRONG, "Start:"), game.position()),
        };
        let board = Board { last, ..Board::of(game, self.names(), Side::South) };
        let ruling = if moves == self.steps.len() { self.ruling() } else { String::new() };
        format!("{text}\n{}{ruling}", board.draw())
    }

    pub fn position_after(&self, moves: usize) -> &Game {
        moves.checked_sub(1).map_or(&self.first, |index| &self.steps[index].after)
    }

    /// Why the game was lost, with the board on which that happened, once it is reviewed.
    pub fn cause(&self) -> Option<String> {
        let (loser, cause) = Cause::of(&self.record, &self.verdicts)?;
        let name = printable(self.record.name(loser));
        let lead = match cause {
            Cause::Forfeit => return None,
            Cause::LosingMove(Verdict { turn, .. }) => {
                format!(
                    "The losing move is move {turn}. Until then, {name} could have avoided the loss."
                )
            }
            Cause::LostEarly { solved_from: 1, .. } => format!(
                "No single move lost this game: against perfect play, {name} was lost from the first position."
            ),
            Cause::LostEarly { solved_from, .. } => format!(
                "{name} was already lost at move {solved_from}, and the positions before that are too hard to solve. `kalah review {} --nodes 100M` gets further.",
                shell_word(&self.run.to_string_lossy())
            ),
        };
        let mut text = wrapped("", &lead);
        if let Some(verdict) = cause.verdict() {
            let Step { before, played, turn, .. } = &self.steps[verdict.turn as usize - 1];
            let board = Board::of(before, self.names(), before.seat_of(loser)).draw();
            let costliest = matches!(cause, Cause::LostEarly { .. });
            let label = if costliest { "Its most costly move was" } else { "The board before" };
            let played = move_name(*played);
            let what = match verdict.choice {
                Choice::Substituted => format!("After its fault, {played} was played at random."),
                _ => format!("It played {played}, which {verdict}."),
            };
            text += &format!("\n\n{label} move {turn} ({}):\n{board}\n\n{what}", before.position());
        }
        Some(text)
    }

    /// The move that lost the game, or else the last one of a forfeit.
    pub fn telling_move(&self) -> usize {
        match Cause::of(&self.record, &self.verdicts) {
            Some((_, Cause::Forfeit)) => self.steps.len(),
            other => other.and_then(|it| it.1.verdict()).map_or(0, |it| it.turn as usize),
        }
    }

    pub fn record(&self) -> &GameRecord {
        &self.record
    }

    /// What each bot printed, for those that printed anything.
    pub fn printed(&self) -> impl Iterator<Item = String> {
        Side::BOTH.into_iter().filter_map(|player| {
            Some(format!(
                "{} printed (kept in {}):\n{}",
                narration::name(self.names(), player),
                printable(&layout::bot_log(&self.run, &self.record, player).to_string_lossy()),
                indented("  | ", &excerpt(self.output[player].as_ref()?, SHOWN_LOG_LINES))
            ))
        })
    }

    /// The record's own fields, and what a replay adds. `only` keeps just that move's step.
    pub fn to_json(&self, only: Option<usize>) -> Value {
        let steps = self.steps.iter().filter(|step| only.is_none_or(|n| n == step.turn as usize));
        let mut game = json!(self.record);
        game["position"] = json!(self.position_after(only.unwrap_or(self.steps.len())).position());
        game["steps"] = steps.map(|step| self.step_json(step)).collect();
        game["cause"] = json!(Cause::of(&self.record, &self.verdicts).map(|(_, cause)| cause));
        game["output"] = json!(self.output);
        game["other_attempts"] = self.other_attempts.iter().map(super::listing::summary).collect();
        game
    }

    fn step_json(&self, step: &Step) -> Value {
        json!({
            "turn": step.turn,
            "player": step.before.player_to_move(),
            "seat": step.before.position().mover(),
            "move": step.played,
            "position": step.after.position(),
            "captured": step.effect.captured,
            "extra_turn": step.effect.extra_turn,
            "time_us": self.time_us(step),
            "note": self.record.note(step.turn),
            "substituted": self.record.substitution(step.turn).is_some(),
            "review": self.verdicts.get(step.turn as usize - 1),
        })
    }

    fn names(&self) -> BySide<&str> {
        BySide::from_fn(|player| self.record.name(player))
    }

    fn time_us(&self, step: &Step) -> u64 {
        self.record.times_us.get(step.turn as usize - 1).copied().unwrap_or(0)
    }

    fn describe(&self, step: &Step) -> String {
        let mut text = paint(style::STRONG, format!("Move {} of {}", step.turn, self.steps.len()));
        if let micros @ 1.. = self.time_us(step) {
            let time = format_duration(Duration::from_micros(micros));
            text += &paint(style::FAINT, format!(" ({time})"));
        }
        text += &format!(": {}", narration::of_move(step, self.names()));
        if let Some(fault) = self.record.substitution(step.turn) {
            let label = paint(style::DOUBTFUL, "Substituted:");
            text += &format!("\n  {label} a random move stood in ({}).\n", fault.reason);
            text += &indented("    ", &fault.detail);
        }
        if let Some(note) = self.record.note(step.turn) {
            text += &format!("\n  Note: {}", printable(note));
        }
        if let Some(verdict) = self.verdicts.get(step.turn as usize - 1) {
            let (colour, label) = match verdict {
                Verdict { choice: Choice::Substituted, .. } => (style::FAINT, ""),
                Verdict { blunder: Some(_), .. } => (style::BAD, "a blunder; it "),
                Verdict { exact: true, lost: 1.., .. } => (style::DOUBTFUL, ""),
                _ => (anstyle::Style::new(), ""),
            };
            text += &format!("\n  Review: {}", paint(colour, format!("{label}{verdict}")));
        }
        text
    }

    pub fn ruling(&self) -> String {
        let forfeits: String = self.record.forfeits().map(|fault| self.forfeit(fault)).collect();
        let label = paint(style::STRONG, "Result:");
        format!("\n\n{forfeits}{label} {}", narration::of_result(&self.record))
    }

    fn forfeit(&self, fault: &Fault) -> String {
        let mut text = format!(
            "{} {} {} ({}):\n{}\n",
            narration::name(self.names(), fault.player),
            paint(style::BAD, "forfeits"),
            when(fault.turn),
            fault.reason,
            indented("  ", &fault.detail)
        );
        // A person has no hash, and was sent nothing.
        let is_bot = self.record.bot_hashes[fault.player] != Default::default();
        if is_bot && fault.reason != Reason::BuildFailed {
            let earlier = self.superseded().then(|| format!(" --attempt {}", self.record.attempt));
            text += &format!(
                "  To get its input: kalah input {} {:.12} --player {} --turn {}{} --out input.txt\n",
                shell_word(&self.run.to_string_lossy()),
                self.record.id,
                fault.player.name(),
                fault.turn,
                earlier.unwrap_or_default()
            );
        }
        text
    }

    fn superseded(&self) -> bool {
        self.other_attempts.iter().any(|other| other.attempt > self.record.attempt)
    }

    fn attempts(&self) -> Vec<String> {
        let because = |record: &GameRecord| {
            let reason = record.replaced_because.as_deref().map(printable);
            reason.map_or_else(String::new, |reason| format!(" Played again because: {reason}"))
        };
        let mut lines = Vec::new();
        if self.record.attempt > 1 || self.superseded() {
            let remark = if self.superseded() { ", which no longer counts" } else { "" };
            let attempt = self.record.attempt;
            lines.push(format!("This is attempt {attempt}{remark}.{}", because(&self.record)));
        }
        lines.extend(self.other_attempts.iter().map(|other| {
            let (attempt, result) = (other.attempt, narration::of_result(other));
            format!(
                "Attempt {attempt} (see it with --attempt {attempt}): {result}{}",
                because(other)
            )
        }));
        lines
    }

    fn stall(&self, stall: &Stall) -> String {
        let time = |micros| format_duration(Duration::from_micros(micros));
        format!(
            "An earlier try was dropped, with no blame: the host stalled {} for {} of {} {}.",
            narration::name(self.names(), stall.player),
            time(stall.stalled_us),
            time(stall.elapsed_us),
            when(stall.turn)
        )
    }
}

/// One attempt at a game, by default the one that counts, and all the others.
pub fn choose_attempt(
    run: &Path,
    prefix: &str,
    wanted: Option<u32>,
) -> Result<(GameRecord, Vec<GameRecord>)> {
    let mut attempts = find_attempts(run, prefix).or_else(|why| {
        let published = Run::open(run).and_then(|run| published_game(&run, prefix));
        find_attempts(run, &published.ok().flatten().ok_or(why)?.id.to_string())
    })?;
    match attempts.iter().rposition(|record| wanted.is_none_or(|number| number == record.attempt)) {
        Some(index) => Ok((attempts.remove(index), attempts)),
        None => {
            let numbers: Vec<String> = attempts.iter().map(|it| it.attempt.to_string()).collect();
            Err(Error::input(format!(
                "game {prefix} has {} on record; give --attempt {}",
                counted(attempts.len(), "attempt"),
                numbers.join(" or ")
            )))
        }
    }
}

fn read_log(path: &Path) -> Result<Option<String>> {
    let bytes = path.is_file().then(|| read_start(path, MAX_LOG_BYTES)).transpose()?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
