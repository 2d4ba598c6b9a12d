//! One upload: what its check found, and its rated games.

use maud::{Markup, html};

use super::games::pair_cells;
use super::{View, lateness, rating, state, table, version_link};
use crate::ladder::Ladder;
use crate::ladder::api::{Report, Status};
use crate::ladder::game_log::Pair;
use crate::ladder::versions::{self, Version};
use crate::support::text::{counted, printable, printable_lines};
use crate::web::Reply;

const PAIRS_SHOWN: u32 = 15;

pub fn version(ladder: &Ladder, version: &Version, skip: u32) -> Reply<View> {
    let database = ladder.database.read();
    let report = Report::of(versions::report(&database, version.id)?);
    let same = version.same_as.map(|id| versions::get(&database, id)).transpose()?;
    let queue =
        if version.status == Status::Queued { versions::queued(&database)? } else { vec![] };
    let mut pairs = Vec::new();
    for pair in Pair::rated(&database, version.id, skip, PAIRS_SHOWN)? {
        pairs.push((versions::get(&database, pair.opponent_of(version.id))?, pair));
    }
    drop(database);
    let totals = ladder.schedule.lock().field.totals(version.id);
    let ahead =
        queue.iter().filter(|it| it.held.is_none()).take_while(|it| it.id != version.id).count();
    let rows = html! {
        @for (opponent, pair) in &pairs {
            tr { td { (printable(&opponent.name)) } (pair_cells(ladder, version.id, pair)?) }
        }
    };
    let body = html! {
        div.live #verdict {
            p {
                (state(version, totals))
                @if !version.is_staff { (lateness(ladder.deadline.days_late(version.uploaded))) }
                " " a href={ "/teams/" (version.team) } { "All versions" }
            }
            @if let Some(why) = &version.held {
                div.notice.bad {
                    p { "The ladder's machine cannot run this version at present. It will try again, and your teacher can see this too." }
                    pre { (printable_lines(why)) }
                }
            } @else if version.status == Status::Queued {
                p.notice {
                    "The upload is stored, with " (counted(ahead, "other upload")) " ahead of it. "
                    "Its verdict will appear here."
                }
            } @else if version.status == Status::Failed {
                p.notice.bad { "This version does not play. If an earlier one passed, that still counts." }
            } @else if let Some(same) = &same {
                p.notice { "It has the same files as " (version_link(same)) ", which plays in its place." }
            } @else if totals.is_broken() {
                p.notice.bad {
                    "This version has forfeited " (totals.forfeits) " of its " (totals.games)
                    " games, so it is given no more. Open one below to see why, and upload a mended bot."
                }
            }
            (findings(&report))
        }
        div.live #games {
            @if totals.games > 0 {
                h2 { "Rated games" }
                dl.figures {
                    div { dt { "Rating" } dd { (rating(totals)) } }
                    div { dt { "Games" } dd { (totals.games) } }
                    div { dt { "Forfeits" } dd { (totals.forfeits) } }
                }
                (table(&["Against", "As South", "As North"], rows))
                p {
                    @if skip > 0 { a href={ "?skip=" (skip.saturating_sub(PAIRS_SHOWN)) } { "Newer games" } " " }
                    @if skip.saturating_add(PAIRS_SHOWN) < totals.games / 2 {
                        a href={ "?skip=" (skip + PAIRS_SHOWN) } { "Older games" }
                    }
                }
            }
        }
        div.live #check { (checks(&report)) }
    };
    let subtitle =
        format!("{}, uploaded {}", version.alias, ladder.deadline.shown(version.uploaded));
    Ok(View::new(&format!("Version {}", version.number), &subtitle, body))
}

fn findings(report: &Report) -> Markup {
    html! {
        @if let Some(timing) = report.timing() { p { (timing) } }
        @for check in report.problems() {
            h2 { @if check.is_fault() { "What went wrong: " } @else { "A warning: " } (check.name) }
            @if let Some(cause) = &check.cause { p { b { (cause) } } }
            pre.notice { (printable_lines(check.detail.as_deref().unwrap_or_default())) }
            @if !check.fix.is_empty() { pre.notice { (printable_lines(&check.fix.join("\n"))) } }
            @if let Some(input) = &check.last_input {
                p.remarks { "Its last input was " code { (printable(input)) } }
            }
        }
    }
}

fn checks(report: &Report) -> Markup {
    let rows = html! {
        @for check in &report.checks {
            tr {
                td { (check.name) }
                td { span.badge.bad[check.is_fault()] { (check.status) } }
                td { (printable(&check.summary)) }
            }
        }
    };
    html! {
        @if !report.checks.is_empty() { h2 { "The check" } (table(&["Test", "Result", "Summary"], rows)) }
    }
}
