//! `report.html`.

use std::path::PathBuf;

use mancala_referee::rules::Side;
use maud::{Markup, html};
use serde::Serialize;

use super::data::{self, BotProfile, GameRow, Lessons, RunSummary};
use super::embedded_games::{EmbeddedGames, ReplayIndex};
use super::page::{DataPart, Page, PageKind, heading, table};
use super::selection::GameSelection;
use crate::course::grade::page::Cell;
use crate::support::atomic;
use crate::support::error::Result;
use crate::support::text::{counted, with_commas};
use crate::tournament::review::Reviews;
use crate::tournament::scoring::Standings;
use crate::tournament::store::run::Run;

/// Just under the 10 MB that mail systems commonly allow.
pub const DEFAULT_REPORT_BYTES: u64 = 9_900_000;

const FILE_NAME: &str = "report.html";
/// A listed game takes some 20 bytes, so this leaves most of the page to replays.
const PAGE_BYTES_PER_LISTED_GAME: u64 = 160;
const MOST_LISTED_GAMES: u64 = 1_000_000;
const QUICK_GAMES_PER_PAIRING: usize = 200;

#[derive(Serialize)]
pub struct WrittenReport {
    #[serde(serialize_with = "crate::support::text::serialize_path")]
    pub report: PathBuf,
    pub bytes: u64,
    pub games: usize,
    pub replays: usize,
    /// Which replays it holds, if not all.
    pub notice: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    /// The work is bounded, however large the run.
    Quick,
    /// Every game is read.
    Full,
}

/// The report that ends a tournament. It reads only the first games of a long pairing.
pub fn write_report(run: &Run) -> Result<PathBuf> {
    write_report_with(run, None)
}

/// The same, but sure to hold the game with this number.
pub fn write_report_with(run: &Run, wanted: Option<usize>) -> Result<PathBuf> {
    write(run, DEFAULT_REPORT_BYTES, Effort::Quick, wanted).map(|written| written.report)
}

/// A report with every replay that fits in the usual size.
pub fn write_full_report(run: &Run) -> Result<PathBuf> {
    write_report_within(run, DEFAULT_REPORT_BYTES).map(|written| written.report)
}

/// A report with every replay that fits. The tables are written even if they alone are larger.
pub fn write_report_within(run: &Run, max_bytes: u64) -> Result<WrittenReport> {
    write(run, max_bytes, Effort::Full, None)
}

fn write(
    run: &Run,
    max_bytes: u64,
    effort: Effort,
    wanted: Option<usize>,
) -> Result<WrittenReport> {
    super::bracket::write_bracket(run)?;
    let standings = Standings::of(run);
    let summary = RunSummary::of(run, &standings);
    let body = plain_standings(&standings, &summary);
    let mut page = Page::new(PageKind::Report, &data::title_of(run.folder()), body);
    page.add(DataPart::new("run", &summary)?);
    page.add(DataPart::new("meetings", &data::pairing_scores(run))?);
    page.add(DataPart::new("lessons", &Lessons::new(run.manifest().settings.rules)?)?);

    let selection = GameSelection::new(run, &standings, wanted);
    let most_listed = (max_bytes / PAGE_BYTES_PER_LISTED_GAME).min(MOST_LISTED_GAMES) as usize;
    let rows: Vec<GameRow> =
        selection.games().take(most_listed).filter_map(|game| GameRow::of(run, game)).collect();
    let mut embedded = EmbeddedGames::new(&mut page, &rows, max_bytes)?;

    let reviews = Reviews::load(run)?;
    let mut profiles: Vec<BotProfile> =
        (0..standings.rows.len()).map(|bot| BotProfile::new(run, bot, reviews.as_ref())).collect();
    let to_read = selection.games().enumerate().take_while(|&(place, game)| {
        effort == Effort::Full
            || place < rows.len() && selection.is_early(game, QUICK_GAMES_PER_PAIRING)
    });
    let mut read_record = data::record_reader(run);
    for (place, game) in to_read {
        let (record, steps) = read_record(game)?;
        let players = run.plan().slot(game).players;
        for player in Side::BOTH {
            profiles[players[player]].add(&record, &steps, player);
        }
        if place < rows.len() && !embedded.is_full() {
            embedded.add(&record, &steps, reviews.as_ref())?;
        }
    }
    page.add(DataPart::new("profiles", &profiles)?);

    let advice = match effort {
        Effort::Quick if !embedded.is_full() => {
            "“kalah report” makes a page with more, and “kalah serve” shows"
        }
        _ => "“kalah serve” shows",
    };
    let ReplayIndex { held: replays, notice, .. } = embedded.finish(&mut page, max_bytes, |held| {
        let which = selection.describe(held)?;
        let lists = match rows.len() {
            all if all == run.played() => "Lists mark the others with “no replay”".into(),
            some => format!("It lists {} of the games", with_commas(some as u64)),
        };
        Some(format!(
            "This page holds {} of the {}: {which}. {lists}. With the run folder, {advice} them all.",
            with_commas(held as u64),
            counted(run.played(), "replay")
        ))
    })?;
    page.body = html! { (page.body) @if let Some(notice) = &notice { p.remarks { (notice) } } };

    let report = run.folder().join(FILE_NAME);
    let text = page.render();
    atomic::write(&report, text.as_bytes())?;
    let bytes = text.len() as u64;
    Ok(WrittenReport { report, bytes, games: run.played(), replays, notice })
}

/// What shows where scripts do not run, as in a mail program's preview.
fn plain_standings(standings: &Standings, summary: &RunSummary) -> Markup {
    let rows: Vec<Vec<Cell>> = (standings.rows.iter())
        .map(|row| {
            let counts = [row.games, row.wins, row.draws, row.losses, row.forfeits];
            [Cell::Text(row.rank.to_string()), Cell::Text(row.bot.clone())]
                .into_iter()
                .chain([Cell::Number(row.points.to_string())])
                .chain(counts.map(|count| Cell::Number(count.to_string())))
                .collect()
        })
        .collect();
    let columns = ["Rank", "Bot", "Points", "Games", "Won", "Drawn", "Lost", "Forfeits"];
    html! {
        (heading("Standings", &summary.remarks.join(" ")))
        (table(&columns, &rows))
        p.remarks {
            "For the cross-table and the replays, open this file in a browser that runs its script."
        }
    }
}
