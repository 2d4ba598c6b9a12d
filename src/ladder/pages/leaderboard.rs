//! The pages that are the same for the whole class: the leaderboard and the rules.

use maud::html;

use super::{View, table};
use crate::ladder::accounts::Account;
use crate::ladder::field::{ANCHOR_RATING, SETTLED_GAMES};
use crate::ladder::{ANCHOR, Ladder};
use crate::support::text::{format_size, printable};
use crate::web::{self, Reply};

pub fn leaderboard(ladder: &Ladder, account: &Account) -> Reply<View> {
    let field = &ladder.schedule.lock().field;
    let rows = html! {
        @for (rank, entry, rating) in field.leaderboard() {
            @let (totals, is_own) = (field.totals(entry.version), account.team == Some(entry.team));
            tr.own[is_own].quiet[entry.is_staff] {
                td.number { (rank.map(|it| it.to_string()).unwrap_or_default()) }
                td {
                    @if account.may_see(entry.team) {
                        a href={ "/teams/" (entry.team) } { (printable(&entry.alias)) }
                    } @else { (printable(&entry.alias)) }
                    @if is_own { " " span.badge { "you" } }
                    @if entry.is_staff { " " span.badge { "staff" } }
                    @else if field.wants_games(entry) { " " span.badge { "is being rated" } }
                }
                td.number { (rating) }
                td.number { (totals.games) }
            }
        }
    };
    let body = html! {
        div.live.narrow #leaderboard { (table(&["Rank#", "Bot", "Rating#", "Games#"], rows)) }
        p.remarks {
            "A bot that is rated 200 above another takes about three quarters of the points from it. "
            (ANCHOR) " is always " (ANCHOR_RATING) ", so ratings compare across the term. "
            "A new version plays until it has " (SETTLED_GAMES) " games."
        }
    };
    Ok(View::new("Leaderboard", &ladder.deadline.sentence().unwrap_or_default(), body))
}

pub fn rules(ladder: &Ladder) -> View {
    let allowance = ladder.settings.allowance;
    let mut uploads = vec![
        ("Size of an upload", format_size(allowance.upload_bytes)),
        ("Uploads in 24 hours", allowance.uploads_a_day.to_string()),
        ("Challenges in an hour", allowance.challenges_an_hour.to_string()),
        ("Room for all uploads", format_size(allowance.disk_bytes)),
        ("Deadline", ladder.deadline.sentence().unwrap_or("None is set.".into())),
    ];
    let libraries = ladder.manifest.libraries.join(", ");
    uploads.extend((!libraries.is_empty()).then_some(("Libraries for every bot", libraries)));
    let sections = web::rules_in_words(&ladder.manifest.settings);
    let body = html! {
        p {
            "Download " a href="/kalah.toml" { "kalah.toml" } " to test your bot under these rules: "
            code { "kalah check my-bot --config kalah.toml" }
        }
        @for (title, items) in sections.into_iter().chain([("Uploads", uploads)]) {
            h2 { (title) }
            dl.rule-list { @for (name, text) in items { dt { (name) } dd { (text) } } }
        }
    };
    View::new("Rules", "", body)
}
