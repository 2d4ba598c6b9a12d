//! The rows of a run's three CSV files.
//!
//! A later release may add columns at the right. It may not change what these hold, since
//! `verify` compares them with the files that users have kept.

use std::borrow::Cow;

use mancala_referee::record::{Fault, GameRecord};
use mancala_referee::rules::BySide;

use crate::support::error::Result;
use crate::support::text::spreadsheet_cell;
use crate::tournament::formats::Format;
use crate::tournament::manifest::{BuildStatus, Role};
use crate::tournament::plan::Plan;
use crate::tournament::scoring::{Rating, Row, Standings};
use crate::tournament::store::run::Run;

/// In characters. A compiler's words may fill pages, in each of its bot's games.
const LONGEST_DETAIL: usize = 1_000;

#[derive(Clone, Copy, Debug)]
pub enum Sheet {
    Standings,
    Games,
    Crosstable,
}

/// Takes a sheet's rows one at a time, the header first.
pub type Sink<'a> = &'a mut dyn FnMut(&[&str]) -> Result<()>;

impl Sheet {
    pub const ALL: [Sheet; 3] = [Sheet::Standings, Sheet::Games, Sheet::Crosstable];

    pub fn file_name(self) -> &'static str {
        match self {
            Sheet::Standings => "standings.csv",
            Sheet::Games => "games.csv",
            Sheet::Crosstable => "crosstable.csv",
        }
    }

    /// How many columns the first release wrote. A file needs no more than these to be valid.
    pub fn required_columns(self, bots: usize) -> usize {
        match self {
            Sheet::Standings => 19,
            Sheet::Games => 13,
            Sheet::Crosstable => 1 + bots,
        }
    }

    pub fn rows(self, run: &Run, standings: &Standings, sink: Sink) -> Result<()> {
        match self {
            Sheet::Standings => standings_rows(standings, sink),
            Sheet::Games => game_rows(run, sink),
            Sheet::Crosstable => crosstable_rows(standings, sink),
        }
    }
}

type ToText = fn(&Row) -> String;

const STANDINGS_COLUMNS: &[(&str, ToText)] = &[
    ("rank", |row| row.rank.to_string()),
    ("bot", |row| spreadsheet_cell(&row.bot).into_owned()),
    ("games", |row| row.games.to_string()),
    ("wins", |row| row.wins.to_string()),
    ("draws", |row| row.draws.to_string()),
    ("losses", |row| row.losses.to_string()),
    ("forfeits", |row| row.forfeits.to_string()),
    ("points", |row| row.points.to_string()),
    ("head_to_head", |row| row.head_to_head.to_string()),
    ("sonneborn_berger", |row| row.sonneborn_berger.to_string()),
    ("buchholz", |row| or_empty(row.buchholz)),
    ("rating", |row| or_empty(row.rating.map(|Rating { elo, .. }| elo))),
    ("rating_low", |row| or_empty(row.rating.map(|Rating { low, .. }| low))),
    ("rating_high", |row| or_empty(row.rating.map(|Rating { high, .. }| high))),
    ("distinct_games", |row| row.distinct_games.to_string()),
    ("byes", |row| row.byes.to_string()),
    ("substituted_moves", |row| row.substituted_moves.to_string()),
    ("role", |row| if row.role == Role::Player { "player" } else { "opponent" }.into()),
    ("build", |row| match row.build {
        BuildStatus::Ok => "ok".into(),
        _ if row.host_lacks => "host-lacks".into(),
        BuildStatus::Failed => "failed".into(),
    }),
];

fn or_empty(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

fn send(sink: Sink, cells: impl Iterator<Item = impl AsRef<str>>) -> Result<()> {
    let cells: Vec<_> = cells.collect();
    sink(&cells.iter().map(AsRef::as_ref).collect::<Vec<&str>>())
}

fn standings_rows(standings: &Standings, sink: Sink) -> Result<()> {
    send(sink, STANDINGS_COLUMNS.iter().map(|(heading, _)| heading))?;
    let mut rows = standings.rows.iter();
    rows.try_for_each(|row| send(sink, STANDINGS_COLUMNS.iter().map(|(_, cell)| cell(row))))
}

fn crosstable_rows(standings: &Standings, sink: Sink) -> Result<()> {
    let names = standings.rows.iter().map(|row| spreadsheet_cell(&row.bot));
    send(sink, std::iter::once("bot".into()).chain(names))?;
    standings.rows.iter().try_for_each(|row| {
        let points = standings.rows.iter().map(|other| standings.points_against(row, other));
        let points = points.map(|points| Cow::Owned(or_empty(points)));
        send(sink, std::iter::once(spreadsheet_cell(&row.bot)).chain(points))
    })
}

const GAMES_HEADER: [&str; 13] = [
    "game",
    "south",
    "north",
    "result",
    "south_score",
    "north_score",
    "reason",
    "detail",
    "start",
    "round",
    "attempt",
    "south_substituted",
    "north_substituted",
];

fn game_rows(run: &Run, sink: Sink) -> Result<()> {
    sink(&GAMES_HEADER)?;
    let manifest = run.manifest();
    let names: Vec<_> = manifest.entrants.iter().map(|bot| spreadsheet_cell(&bot.name)).collect();
    let starts: Vec<String> = manifest.openings.iter().map(ToString::to_string).collect();
    let mut reader = run.reader()?;
    for index in listing_order(run.plan()) {
        let Some(outcome) = run.outcome(index) else { continue };
        let slot = run.plan().slot(index);
        let faultless =
            outcome.forfeited == BySide::default() && outcome.substituted == BySide::default();
        let detail =
            if faultless { String::new() } else { detail(&reader.record_at(outcome.offset)?) };
        sink(&[
            &outcome.id.to_string(),
            &names[slot.players.south],
            &names[slot.players.north],
            outcome.result.name(),
            itoa::Buffer::new().format(outcome.scores.south),
            itoa::Buffer::new().format(outcome.scores.north),
            outcome.reason.name(),
            &spreadsheet_cell(&detail),
            &starts[slot.opening],
            &or_empty(run.plan().pairings()[index / manifest.games as usize].round),
            itoa::Buffer::new().format(outcome.attempt),
            itoa::Buffer::new().format(outcome.substituted.south),
            itoa::Buffer::new().format(outcome.substituted.north),
        ])?;
    }
    Ok(())
}

/// The order that the plan would have if the bots had been entered in order of name.
fn listing_order(plan: &Plan) -> impl Iterator<Item = usize> {
    let manifest = plan.manifest();
    let games = manifest.games as usize;
    let mut pairings: Vec<_> = (plan.pairings().iter().enumerate())
        .map(|(number, pairing)| {
            let [first, second] = pairing.bots.map(|bot| &manifest.entrants[bot].name);
            let flip = manifest.format == Format::RoundRobin && first > second;
            (if flip { [second, first] } else { [first, second] }, number, flip)
        })
        .collect();
    if !manifest.format.has_rounds() {
        pairings.sort_unstable();
    }
    pairings.into_iter().flat_map(move |(_, number, flip)| {
        (0..games).map(move |game| number * games + (game ^ usize::from(flip)).min(games - 1))
    })
}

/// One line on why a game was forfeited, or else on its first random move.
fn detail(record: &GameRecord) -> String {
    let sentence = |fault: &Fault| {
        let mut line = fault.detail.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(LONGEST_DETAIL) {
            line.replace_range(end.., "...");
        }
        line
    };
    match (&record.forfeits().collect::<Vec<_>>()[..], record.faults.first()) {
        ([forfeit], _) => sentence(forfeit),
        ([], Some(fault)) => format!(
            "A random move stood in for {} on turn {}: {}",
            fault.player,
            fault.turn,
            sentence(fault)
        ),
        (forfeits, _) => {
            let each =
                forfeits.iter().map(|fault| format!("{}: {}", fault.player, sentence(fault)));
            each.collect::<Vec<_>>().join(" ")
        }
    }
}
