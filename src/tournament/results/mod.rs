//! A run's results as people get them: CSV files, a table in the terminal, and JSON.

mod files;
mod match_text;
mod sheets;
mod standings_text;

use serde::Serialize;

pub use files::{stale_files, write_files, write_files_of};

use crate::cli::output;
use crate::support::error::Result;
use crate::support::text::counted;
use crate::tournament::schedule::manifest::Format;
use crate::tournament::scoring::{MatchSummary, Row, Standings};
use crate::tournament::store::run::Run;

/// What `--json` prints.
#[derive(Serialize)]
pub struct Results<'a> {
    run: std::borrow::Cow<'a, str>,
    format: Format,
    finished: bool,
    games_played: usize,
    games_planned: u64,
    distinct_games: u64,
    standings: &'a [Row],
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    summary: Option<MatchSummary>,
}

/// Prints a tournament's table, or a match's summary.
pub fn print_of(run: &Run, standings: &Standings, json: bool) -> Result<()> {
    if json {
        return output::json(&results(run, standings));
    }
    let mut remarks = remarks(run, standings);
    if run.manifest().format == Format::Match {
        let bold = anstyle::Style::new().bold();
        let verdict = remarks.pop().unwrap_or_default();
        outln!("{}\n\n{bold}{verdict}{bold:#}", remarks.join("\n"));
    } else {
        outln!("{}\n\n{}", standings_text::table(standings), remarks.join("\n"));
    }
    Ok(())
}

/// The sentences that go below the table. For a match they are all of it, the verdict last.
pub fn remarks(run: &Run, standings: &Standings) -> Vec<String> {
    let games = games_line(run, standings);
    match run.manifest().format {
        Format::Match => match_text::remarks(&MatchSummary::of(run), games, run.is_finished()),
        _ => std::iter::once(games).chain(standings_text::too_close(&standings.rows)).collect(),
    }
}

pub fn results<'a>(run: &'a Run, standings: &'a Standings) -> Results<'a> {
    let format = run.manifest().format;
    Results {
        run: run.folder().to_string_lossy(),
        format,
        finished: run.is_finished(),
        games_played: run.played(),
        games_planned: run.manifest().total_games(),
        distinct_games: standings.distinct_games,
        standings: &standings.rows,
        summary: (format == Format::Match).then(|| MatchSummary::of(run)),
    }
}

fn games_line(run: &Run, standings: &Standings) -> String {
    let distinct = match standings.distinct_games {
        0 => String::new(),
        all if all == run.played() as u64 => ", all distinct".into(),
        some => format!(", {} distinct (the rest are repeats)", indicatif::HumanCount(some)),
    };
    if run.is_finished() {
        return format!("{}{distinct}.", counted(run.played(), "game"));
    }
    let played = indicatif::HumanCount(run.played() as u64);
    format!(
        "The run is unfinished: {played} of {}{distinct}.",
        counted(run.manifest().total_games(), "game")
    )
}
