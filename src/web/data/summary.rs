//! A run at a glance: its standings, its progress and its terms.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use serde::Serialize;

use super::listing::Row;
use super::shown;
use super::terms::{self, Topic};
use crate::tournament::results;
use crate::tournament::schedule::manifest::{BuildStatus, Format, Role};
use crate::tournament::scoring::{self, Rating, Standings};
use crate::tournament::store::run::Run;

const LATEST_GAMES: usize = 8;

#[derive(Serialize)]
pub struct Summary {
    format: &'static str,
    gauntlet: bool,
    games_per_pairing: u32,
    played: usize,
    planned: u64,
    finished: bool,
    /// In the manifest's order, by which everything else refers to them.
    bots: Vec<Bot>,
    order: Vec<usize>,
    pub remarks: Vec<String>,
    terms: Vec<Topic>,
    latest: Vec<Row>,
}

#[derive(Serialize)]
struct Bot {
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

impl Summary {
    pub fn of(run: &Run, standings: &Standings) -> Summary {
        let manifest = run.manifest();
        let mut rows: Vec<&scoring::Row> = standings.rows.iter().collect();
        rows.sort_by_key(|row| row.entrant);
        Summary {
            format: terms::format_name(manifest.format),
            gauntlet: manifest.format == Format::Gauntlet,
            games_per_pairing: manifest.games,
            played: run.played(),
            planned: manifest.total_games(),
            finished: run.is_finished(),
            bots: rows.into_iter().map(Bot::of).collect(),
            order: standings.rows.iter().map(|row| row.entrant).collect(),
            remarks: results::remarks(run, standings).iter().map(|remark| shown(remark)).collect(),
            terms: terms::describe(manifest),
            latest: latest(run),
        }
    }
}

impl Bot {
    fn of(row: &scoring::Row) -> Bot {
        let scoring::Row { rank, games, wins, draws, losses, forfeits, rating, .. } = *row;
        Bot {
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

fn latest(run: &Run) -> Vec<Row> {
    let mut newest = BinaryHeap::new();
    for (slot, outcome) in run.games() {
        newest.push(Reverse((outcome.offset, slot.index)));
        if newest.len() > LATEST_GAMES {
            newest.pop();
        }
    }
    newest
        .into_sorted_vec()
        .into_iter()
        .filter_map(|Reverse((_, game))| Row::of(run, game))
        .collect()
}

/// The folder's own name. The path above it may name a person, so it stays out of the page.
pub fn title_of(folder: &Path) -> String {
    let resolved = folder.file_name().is_none().then(|| folder.canonicalize().ok()).flatten();
    let name = resolved.as_deref().unwrap_or(folder).file_name();
    name.map_or_else(|| "Kalah".into(), |name| name.to_string_lossy().into_owned())
}
