//! A student's or group's own page: where their bot stands, its versions, and its challenges.

use maud::{Markup, html};

use super::chart::{Point, rating_chart};
use super::games::pair_cells;
use super::{View, lateness, rating, state, table, version_link};
use crate::ladder::accounts::Account;
use crate::ladder::database::{Id, Queries};
use crate::ladder::field::Totals;
use crate::ladder::game_log::Pair;
use crate::ladder::versions::{self, Version};
use crate::ladder::{Ladder, challenges, now, uploads};
use crate::support::error::Result;
use crate::support::text::{counted, format_size, printable};
use crate::web::{Refusal, Reply};

const CHALLENGES_SHOWN: u32 = 20;

pub fn team(ladder: &Ladder, account: &Account, team: Id) -> Reply<View> {
    let database = ladder.database.read();
    let alias: Option<String> =
        database.first("SELECT alias FROM teams WHERE id = ?", [team], |row| row.get(0))?;
    let alias = alias.filter(|_| account.may_see(team));
    let alias = alias.ok_or_else(|| Refusal::not_found("You have no bot at this address."))?;
    let sql = "SELECT name FROM accounts WHERE team = ? AND token NOTNULL ORDER BY id";
    let members: Vec<String> = database.all(sql, [team], |row| row.get(0))?;
    let (versions, uploads) =
        (versions::of_team(&database, team)?, uploads::recent(&database, team)?);
    drop(database);

    let state = ladder.schedule.lock();
    let totals: Vec<Totals> = versions.iter().map(|it| state.field.totals(it.id)).collect();
    let ranks: Vec<_> =
        state.field.leaderboard().into_iter().filter_map(|it| Some((it.0?, it.1.team))).collect();
    drop(state);
    let rank = ranks.iter().find(|&&(_, ranked)| ranked == team).map(|&(rank, _)| rank);
    let chosen = versions.iter().zip(&totals).find(|(version, _)| version.is_chosen);
    let is_open = !ladder.deadline.refuses(now());
    let body = html! {
        div.live #standing {
            @if let Some((version, &totals)) = chosen {
                dl.figures {
                    div { dt { "Counts" } dd { (version_link(version)) } }
                    @if let Some(rank) = rank {
                        div { dt { "Rank" } dd { (rank) small { " of " (ranks.len()) } } }
                        div { dt { "Rating" } dd { (rating(totals)) } }
                    }
                    div { dt { "Games" } dd { (totals.games) } }
                }
            } @else {
                p.notice { "No upload has passed its check yet, so no bot plays." }
            }
        }
        @if let Some(sentence) = ladder.deadline.sentence() { p { (sentence) } }
        @if is_open && !account.is_teacher() { (upload_form(ladder, uploads.len())) }
        div.live #versions {
            @if !versions.is_empty() {
                h2 { "Versions" }
                (chart(ladder, &versions, &totals))
                (version_table(ladder, &versions, &totals, is_open || account.is_teacher()))
            }
        }
        @if chosen.is_some() { (challenge_section(ladder, account, team)?) }
    };
    let subtitle = match members.is_empty() {
        true => String::new(),
        false => format!("The bot of {}. Classmates see only this alias.", members.join(" and ")),
    };
    Ok(View::new(&alias, &subtitle, body))
}

fn upload_form(ladder: &Ladder, recent: usize) -> Markup {
    let allowance = ladder.settings.allowance;
    let left = (allowance.uploads_a_day as usize).saturating_sub(recent);
    html! {
        h2 { "Upload a new version" }
        form.row method="post" action="/uploads" enctype="multipart/form-data" {
            div.field {
                label for="files" { "A zip, or all your bot's files" }
                input #files name="files" type="file" multiple;
            }
            div.field {
                label for="folder" { "Or its whole folder" }
                input #folder name="folder" type="file" webkitdirectory;
            }
            button.primary { "Upload" }
        }
        p.remarks {
            "You have " (counted(left, "upload")) " left today, of up to "
            (format_size(allowance.upload_bytes)) ". One that fails its check changes nothing. "
            "From a terminal: " code { "kalah submit my-bot --to " (ladder.url) }
        }
    }
}

fn chart(ladder: &Ladder, versions: &[Version], totals: &[Totals]) -> Markup {
    let rated = versions.iter().zip(totals).rev().filter_map(|(version, totals)| {
        Some(Point { number: version.number, time: version.uploaded, rating: totals.rating? })
    });
    let points = Vec::from_iter(rated);
    let date = |point: Option<&Point>| point.map(|it| ladder.deadline.shown(it.time));
    rating_chart(&points, [points.first(), points.last()].map(|it| date(it).unwrap_or_default()))
}

fn version_table(
    ladder: &Ladder,
    versions: &[Version],
    totals: &[Totals],
    may_choose: bool,
) -> Markup {
    let rows = html! {
        @for (version, &totals) in versions.iter().zip(totals) {
            tr.own[version.is_chosen] {
                td { (version_link(version)) }
                td { (ladder.deadline.shown(version.uploaded)) }
                td {
                    (state(version, totals))
                    @if !version.is_staff { (lateness(ladder.deadline.days_late(version.uploaded))) }
                }
                td.number { (rating(totals)) }
                td.number { @if version.can_play() { (totals.games) } }
                td {
                    @if version.is_chosen { b { "This one counts" } }
                    @else if may_choose && version.can_play() && !version.is_staff {
                        form method="post" action={ "/versions/" (version.id) "/choose" } {
                            button.link { "Make it count" }
                        }
                    }
                }
            }
        }
    };
    table(&["Version", "Uploaded", "State", "Rating#", "Games#", "Choice"], rows)
}

fn challenge_section(ladder: &Ladder, account: &Account, team: Id) -> Result<Markup> {
    let database = ladder.database.read();
    let opponents = challenges::opponents(&database, team)?;
    let mut asked = Vec::new();
    for challenge in challenges::of_team(&database, team, CHALLENGES_SHOWN)? {
        let [own, other] =
            [challenge.version, challenge.opponent].map(|it| versions::get(&database, it));
        asked.push((own?, other?, Pair::find(&database, false, challenge.id)?));
    }
    drop(database);
    let kind = |it: &Version| match it {
        _ if it.is_staff => "The staff's bots",
        _ if it.team == team => "Your other versions",
        _ => "Classmates",
    };
    let rows = html! {
        @for (own, other, pair) in &asked {
            tr {
                td { (version_link(own)) }
                td { (printable(&other.name)) }
                @match pair {
                    Some(pair) => (pair_cells(ladder, own.id, pair)?),
                    None => td colspan="2" { span.badge { "waits for its turn" } },
                }
            }
        }
    };
    Ok(html! {
        h2 #challenges { "Challenges" }
        @if !account.is_teacher() {
            form.row method="post" action="/challenges" {
                div.field {
                    label for="opponent" { "Play two games, which change no rating, against" }
                    select #opponent name="opponent" {
                        @for group in ["The staff's bots", "Your other versions", "Classmates"] {
                            @let mut members = Vec::from_iter(opponents.iter().filter(|it| kind(it) == group));
                            @let () = members.sort_by_key(|it| &it.alias);
                            @if !members.is_empty() {
                                optgroup label=(group) {
                                    @for it in members { option value=(it.id) { (printable(&it.name)) } }
                                }
                            }
                        }
                    }
                }
                button { "Challenge" }
            }
        }
        div.live #challenged {
            @if !asked.is_empty() { (table(&["Played by", "Against", "As South", "As North"], rows)) }
        }
    })
}
