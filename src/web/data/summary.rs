//! A run at a glance: its standings, its progress and its rules.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::games::GameRow;
use super::rules_text::{self, RulesSection};
use super::shown;
use crate::tournament::formats::Format;
use crate::tournament::manifest::{BuildStatus, Role};
use crate::tournament::results;
use crate::tournament::scoring::{self, Rating, Standings};
use crate::tournament::store::run::Run;

const LATEST_GAMES: usize = 8;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RunSummary {
    format: &'static str,
    gauntlet: bool,
    games_per_pairing: u32,
    played: usize,
    planned: u64,
    finished: bool,
    /// In the manifest's order, by which everything else refers to them.
    bots: Vec<BotRow>,
    /// The bots, best first.
    order: Vec<usize>,
    pub remarks: Vec<String>,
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
}

impl RunSummary {
    pub fn of(run: &Run, standings: &Standings) -> RunSummary {
        let manifest = run.manifest();
        let mut rows: Vec<&scoring::Row> = standings.rows.iter().collect();
        rows.sort_by_key(|row| row.entrant);
        RunSummary {
            format: rules_text::format_name(&manifest.format),
            gauntlet: manifest.format == Format::Gauntlet,
            games_per_pairing: manifest.games,
            played: run.played(),
            planned: manifest.total_games(),
            finished: run.is_finished(),
            bots: rows.into_iter().map(BotRow::of).collect(),
            order: standings.rows.iter().map(|row| row.entrant).collect(),
            remarks: results::remarks(run, standings).iter().map(|remark| shown(remark)).collect(),
            terms: rules_text::describe(manifest),
            latest: latest(run),
        }
    }
}

impl BotRow {
    fn of(row: &scoring::Row) -> BotRow {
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
            rating,
            byes: row.byes,
            buchholz: row.buchholz.map(|points| points.as_f64()),
            substituted: row.substituted_moves,
        }
    }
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
