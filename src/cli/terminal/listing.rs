//! A run's games, one to a line. Lines are printed as they are read, so any run fits.

use std::collections::BTreeSet;
use std::path::Path;

use mancala_referee::record::{Digest, GameRecord, GameResult};
use mancala_referee::rules::{BySide, Side};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::narration::when;
use super::style::{self, pad, paint};
use crate::cli::output;
use crate::course::listed;
use crate::engine::bots::is_same_name;
use crate::support::error::{Error, Result};
use crate::support::text::{counted, did_you_mean, escape_json, printable, shell_word};
use crate::tournament::review::{Cause, Reviews};
use crate::tournament::store::games::for_each_game;
use crate::tournament::store::run::{read_any_plan, read_plan};

/// Up to this many games, eight digits of an id almost surely name just one.
const SHORT_ID_GAMES: usize = 2_000;

#[derive(Clone)]
pub struct Filter {
    /// A game must have all of these in it.
    pub bots: Vec<String>,
    pub forfeits: bool,
    /// The first of `bots` must have lost it.
    pub lost: bool,
}

impl Filter {
    fn matches(&self, record: &GameRecord) -> bool {
        let by_named_bot =
            |player| self.bots.is_empty() || self.bots.iter().any(|bot| bot == record.name(player));
        self.bots.iter().all(|bot| [&record.south, &record.north].contains(&bot))
            && (!self.forfeits || record.forfeits().any(|fault| by_named_bot(fault.player)))
            && (!self.lost || self.bots.first().is_some_and(|bot| has_lost(record, bot)))
    }

    /// Puts the run's own spelling in place of each name. A match's first bot need not be named.
    fn resolve(&mut self, run: &Path, names: &BTreeSet<String>) -> Result<()> {
        for bot in &mut self.bots {
            *bot = known_name(bot, names, run)?;
        }
        if self.lost && self.bots.is_empty() {
            self.bots.push(own_bot(run, None)?);
        }
        Ok(())
    }
}

pub fn print(run: &Path, mut filter: Filter, as_json: bool) -> Result<()> {
    let (names, game_count) = names_and_game_count(run)?;
    filter.resolve(run, &names)?;
    if as_json { print_json(run, &filter) } else { print_table(run, &filter, &names, game_count) }
}

/// The first game that [`print`] would list.
pub fn first(run: &Path, mut filter: Filter) -> Result<Option<Digest>> {
    filter.resolve(run, &names_and_game_count(run)?.0)?;
    let mut first = None;
    for_each_listed(run, &filter, |record| first = first.or(Some(record.id)))?;
    Ok(first)
}

/// The bot that `--bot` names, or else the first bot of a match.
pub fn own_bot(run: &Path, typed: Option<&str>) -> Result<String> {
    let (names, _) = names_and_game_count(run)?;
    match (typed, read_plan(run)) {
        (Some(typed), _) => known_name(typed, &names, run),
        (None, Ok(plan)) if plan.manifest().format.is_match() => {
            Ok(plan.manifest().entrants[0].name.clone())
        }
        _ => Err(Error::input(format!(
            "say which bot you mean with --bot NAME; there are {}",
            listed(&Vec::from_iter(names), 8)
        ))),
    }
}

/// A game that both bots forfeited is lost for both.
fn has_lost(record: &GameRecord, bot: &str) -> bool {
    let winner = record.result.winner();
    record.result != GameResult::Draw && winner.is_none_or(|it| record.name(it.other()) == bot)
}

/// The bots' names, and the most games that there can be.
fn names_and_game_count(run: &Path) -> Result<(BTreeSet<String>, usize)> {
    if run.is_dir() {
        let plan = read_any_plan(run)?;
        let names = plan.manifest().entrants.iter().map(|entrant| entrant.name.clone());
        return Ok((names.collect(), plan.game_count()));
    }
    let (mut names, mut count) = (BTreeSet::new(), 0);
    for_each_game(run, |record| {
        names.extend([record.south, record.north]);
        count += 1;
        Ok(())
    })?;
    if count == 0 {
        return Err(Error::input(format!(
            "{} holds no game. Give a run folder, or a file of lines from a run's games.jsonl.",
            run.display()
        )));
    }
    Ok((names, count))
}

fn known_name(typed: &str, names: &BTreeSet<String>, run: &Path) -> Result<String> {
    let other_spelling = || names.iter().find(|name| is_same_name(name, typed));
    names.get(typed).or_else(other_spelling).cloned().ok_or_else(|| {
        let nearest = did_you_mean(typed, names);
        Error::input(format!("no bot in {} is named `{typed}`.{nearest}", run.display()))
    })
}

/// Visits the games that pass the filter, for as long as someone is reading.
fn for_each_listed(run: &Path, filter: &Filter, mut visit: impl FnMut(&GameRecord)) -> Result<()> {
    let listed = for_each_game(run, |record| {
        if filter.matches(&record) {
            visit(&record);
        }
        if output::stdout_is_closed() { Err(Error::Interrupted) } else { Ok(()) }
    });
    if output::stdout_is_closed() { Ok(()) } else { listed }
}

fn print_json(run: &Path, filter: &Filter) -> Result<()> {
    let mut before = r#"{"games":["#.to_owned();
    let mut comma = "";
    for_each_listed(run, filter, |record| {
        outln!("{before}{comma}");
        before = escape_json(&summary(record).to_string()).into_owned();
        comma = ",";
    })?;
    outln!("{before}\n]}}");
    Ok(())
}

pub fn summary(record: &GameRecord) -> Value {
    json!({
        "id": record.id,
        "south": record.south,
        "north": record.north,
        "result": record.result,
        "scores": record.scores,
        "reason": record.reason,
        "move_count": record.moves.len(),
        "faults": record.faults,
        "attempt": record.attempt,
    })
}

fn print_table(run: &Path, filter: &Filter, names: &BTreeSet<String>, games: usize) -> Result<()> {
    let digits = if games <= SHORT_ID_GAMES { 8 } else { 12 };
    let width = names.iter().map(|name| printable(name).width()).max().unwrap_or(0).clamp(6, 32);
    let line = |id: &str, names: BySide<&str>, winner: &str, score: &str, moves: &str| {
        let [south, north, winner] =
            [names.south, names.north, winner].map(|name| pad(&printable(name), width));
        format!("{id:digits$.digits$}  {south}  {north}  {winner}  {score:^9}  {moves:>5}")
    };
    let verdicts_of = filter.lost.then(|| Reviews::lookup(run)).transpose()?;
    let losing_move = |record: &GameRecord| {
        let (_, cause) = Cause::of(record, &verdicts_of.as_ref()?(record)?)?;
        match cause {
            Cause::Forfeit => None,
            Cause::LosingMove(verdict) => Some(format!("lost at move {}", verdict.turn)),
            Cause::LostEarly { solved_from: 1, .. } => Some("lost from the start".into()),
            Cause::LostEarly { solved_from, .. } => Some(format!("lost before move {solved_from}")),
        }
    };
    let (mut listed, mut first) = (0, None);
    for_each_listed(run, filter, |record| {
        if listed == 0 {
            let head = line("game", BySide::new("south", "north"), "winner", "score", "moves");
            outln!("{}", paint(style::STRONG, format!("{head}  ending")));
            first = Some(record.id);
        }
        listed += 1;
        let winner = match record.result.winner() {
            Some(player) => record.name(player),
            None if record.result == GameResult::Draw => "(draw)",
            None => "(none)",
        };
        let score = format!("{:>4}-{:<4}", record.scores.south, record.scores.north);
        let names = BySide::from_fn(|player: Side| record.name(player));
        let moves = record.moves.len().to_string();
        outln!(
            "{}  {}",
            line(&record.id.to_string(), names, winner, &score, &moves),
            losing_move(record).unwrap_or_else(|| ending(record))
        );
    })?;
    match first {
        _ if output::stdout_is_closed() => {}
        Some(id) if filter.lost => noteln!(
            "{} lost {}. To see why: kalah replay {} {id:.digits$} --open",
            printable(&filter.bots[0]),
            counted(listed, "game"),
            shell_word(&run.to_string_lossy())
        ),
        None if filter.lost => noteln!("{} has lost no such game.", printable(&filter.bots[0])),
        Some(id) => noteln!(
            "{}. To see one: kalah replay {} {id:.digits$}",
            counted(listed, "game"),
            shell_word(&run.to_string_lossy())
        ),
        None if filter.forfeits => noteln!("No such game ended in a forfeit."),
        None => noteln!("No such game has been played."),
    }
    Ok(())
}

fn ending(record: &GameRecord) -> String {
    let mut parts: Vec<String> = record
        .forfeits()
        .map(|fault| {
            let (name, reason) = (printable(record.name(fault.player)), fault.reason);
            format!("{} by {name} {}", paint(style::BAD, reason), when(fault.turn))
        })
        .collect();
    if parts.is_empty() {
        parts.push(record.reason.to_string());
    }
    match record.faults.iter().filter(|fault| fault.substituted).count() {
        0 => {}
        count => parts.push(counted(count, "substituted move")),
    }
    if record.attempt > 1 {
        parts.push(format!("attempt {}", record.attempt));
    }
    parts.join("; ")
}
