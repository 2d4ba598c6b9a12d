//! A run at a glance: its standings, its progress and its rules.

use std::collections::BTreeMap;
use std::path::Path;

use mancala_referee::record::FaultPolicy;
use mancala_referee::rules::Rules;
use serde::Serialize;

use super::games::GameRow;
use super::rules_text::{self, RulesSection};
use super::shown;
use crate::course::publish::is_published;
use crate::tournament::formats::Format;
use crate::tournament::manifest::{BuildStatus, Role};
use crate::tournament::results;
use crate::tournament::scoring::{self, Rating, Standings, TieBreak};
use crate::tournament::store::run::Run;

const LATEST_GAMES: usize = 8;
const RANDOM_MOVES_WITHHELD: &str = "This published copy does not say where a random move stood in \
    for a late or wrong one. Such faults, and the time that they took, are in none of its counts.";

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RunSummary {
    format: &'static str,
    gauntlet: bool,
    #[cfg_attr(test, ts(type = "Rules"))]
    rules: Rules,
    games_per_pairing: u32,
    played: usize,
    planned: u64,
    finished: bool,
    /// Who won, once the run is finished.
    ending: Option<String>,
    /// In the manifest's order, by which everything else refers to them.
    bots: Vec<BotRow>,
    /// The bots, best first.
    order: Vec<usize>,
    pub remarks: Vec<String>,
    /// What the counts of faults leave out, if anything.
    withheld: Option<&'static str>,
    terms: Vec<RulesSection>,
    latest: Vec<GameRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct BotRow {
    name: String,
    opponent: bool,
    built: bool,
    rank: u32,
    games: u32,
    wins: u32,
    draws: u32,
    losses: u32,
    forfeits: u32,
    points: f64,
    rating: Option<Rating>,
    byes: u32,
    buchholz: Option<f64>,
    substituted: u64,
    /// Why it is above the next rank, if that has the same points.
    tie_break: Option<&'static str>,
}

impl RunSummary {
    pub fn of(run: &Run, standings: &Standings) -> RunSummary {
        let manifest = run.manifest();
        let mut rows: Vec<&scoring::Row> = standings.rows.iter().collect();
        rows.sort_by_key(|row| row.entrant);
        let is_match = manifest.format.is_match();
        let substitutes = manifest.settings.on_fault == FaultPolicy::RandomMove;
        let withheld = (substitutes && is_published(manifest)).then_some(RANDOM_MOVES_WITHHELD);
        let is_ladder = matches!(manifest.format, Format::Ladder { .. });
        let is_by_points = !matches!(manifest.format, Format::Knockout { .. });
        let tie_breaks = standings.tie_breaks();
        let bot_row = |row: &scoring::Row| {
            BotRow::of(row, is_match, tie_breaks[row.entrant].filter(|_| is_by_points))
        };
        let remarks = results::remarks(run, standings);
        RunSummary {
            format: rules_text::format_name(&manifest.format),
            gauntlet: manifest.format == Format::Gauntlet,
            rules: manifest.settings.rules,
            games_per_pairing: manifest.games,
            played: run.played(),
            planned: manifest.total_games(),
            finished: run.is_finished(),
            ending: (run.is_finished() && !is_ladder)
                .then(|| ending(&standings.rows, is_match))
                .flatten(),
            bots: rows.into_iter().map(bot_row).collect(),
            order: standings.rows.iter().map(|row| row.entrant).collect(),
            remarks: remarks.iter().map(String::as_str).chain(withheld).map(shown).collect(),
            withheld,
            terms: rules_text::describe(manifest),
            latest: latest(run),
        }
    }
}

impl BotRow {
    fn of(row: &scoring::Row, is_match: bool, tie_break: Option<TieBreak>) -> BotRow {
        let scoring::Row { rank, games, wins, draws, losses, forfeits, rating, .. } = *row;
        BotRow {
            name: shown(&row.bot),
            opponent: row.role == Role::Opponent,
            built: row.build == BuildStatus::Ok,
            rank,
            games,
            wins,
            draws,
            losses,
            forfeits,
            points: row.points.as_f64(),
            // A match has its own test of strength, whose verdict is among the remarks.
            rating: rating.filter(|_| !is_match),
            byes: row.byes,
            buchholz: row.buchholz.map(|points| points.as_f64()),
            substituted: row.substituted_moves,
            tie_break: tie_break.map(|rule| match rule {
                TieBreak::Buchholz => "its opponents scored more",
                TieBreak::HeadToHead => "better against the tied bots",
                TieBreak::SonnebornBerger => "points against stronger bots",
                TieBreak::Wins => "more wins",
            }),
        }
    }
}

/// A gauntlet's opponents cannot win it.
fn ending(rows: &[scoring::Row], is_match: bool) -> Option<String> {
    let players = || rows.iter().filter(|row| row.role == Role::Player);
    let best = players().next().filter(|_| players().count() > 1)?;
    let first: Vec<_> = players().filter(|row| row.rank == best.rank).collect();
    let winner = shown(&best.bot);
    Some(match (&first[..], is_match) {
        ([_], true) => format!("{winner} wins the match, {} to {}.", best.points, rows[1].points),
        (_, true) => format!("The match ends level, {0} to {0}.", best.points),
        ([_], false) => format!("{winner} wins the tournament."),
        ([_, other], false) => format!("{winner} and {} share first place.", shown(&other.bot)),
        (all, false) => format!("{} bots share first place.", all.len()),
    })
}

fn latest(run: &Run) -> Vec<GameRow> {
    let mut newest = BTreeMap::new();
    for (slot, outcome) in run.games() {
        newest.insert(outcome.offset, slot.index);
        if newest.len() > LATEST_GAMES {
            newest.pop_first();
        }
    }
    newest.into_values().rev().filter_map(|game| GameRow::of(run, game)).collect()
}

/// The folder's own name. The path above it may name a person, so it stays out of the page.
pub fn title_of(folder: &Path) -> String {
    let resolved = folder.file_name().is_none().then(|| folder.canonicalize().ok()).flatten();
    let name = resolved.as_deref().unwrap_or(folder).file_name();
    name.map_or_else(|| "Kalah".into(), |name| name.to_string_lossy().into_owned())
}
