//! A run's results as people get them: CSV files, sentences, and JSON.

mod files;
mod remarks;
mod sheets;

use serde::Serialize;

pub use files::{stale_files, write_files, write_files_of};
pub use remarks::remarks;

use crate::tournament::scoring::{MatchSummary, Row, Standings};
use crate::tournament::store::run::Run;

/// What `--json` prints.
#[derive(Serialize)]
pub struct Results<'a> {
    run: std::borrow::Cow<'a, str>,
    format: &'static str,
    finished: bool,
    games_played: usize,
    games_planned: u64,
    distinct_games: u64,
    standings: &'a [Row],
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    summary: Option<MatchSummary>,
}

pub fn results<'a>(run: &'a Run, standings: &'a Standings) -> Results<'a> {
    let format = &run.manifest().format;
    Results {
        run: run.folder().to_string_lossy(),
        format: format.name(),
        finished: run.is_finished(),
        games_played: run.played(),
        games_planned: run.manifest().total_games(),
        distinct_games: standings.distinct_games,
        standings: &standings.rows,
        summary: format.is_match().then(|| MatchSummary::of(run)),
    }
}
