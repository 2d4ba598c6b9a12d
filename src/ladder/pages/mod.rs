//! The ladder's pages. They are plain forms and links, and a script keeps the `.live` parts fresh.

mod chart;
mod class;
mod games;
mod leaderboard;
mod team;
mod version;

use std::sync::LazyLock;

use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, html};

pub use class::{class, new_link, roster_read};
pub use games::games;
pub use leaderboard::{leaderboard, rules};
pub use team::team;
pub use version::version;

use super::accounts::Account;
use super::api::Status;
use super::field::{SETTLED_GAMES, Totals};
use super::versions::Version;
use crate::support::text::{counted, printable, printable_lines};
use crate::web::{Page, PageKind, heading};

const SITE: &str = "Kalah ladder";

pub struct View(Page);

impl View {
    fn new(title: &str, subtitle: &str, body: Markup) -> View {
        let body = html! { div.ladder { (heading(title, subtitle)) (body) } };
        View(Page::new(PageKind::Ladder, &format!("{title} · {SITE}"), body))
    }

    pub fn whole(mut self, account: Option<&Account>) -> Response {
        let links = html! {
            @if let Some(account) = account {
                nav aria-label="The ladder" {
                    a href=(home_of(account)) { @if account.is_teacher() { "Class" } @else { "My bot" } }
                    a href="/" { "Leaderboard" }
                    a href="/rules" { "Rules" }
                    form method="post" action="/sign-out" {
                        button.link title={ "You are " (printable(&account.name)) } { "Sign out" }
                    }
                }
            }
        };
        self.0.site = Some((SITE, links));
        Html(self.0.render()).into_response()
    }

    pub fn body_only(self) -> Response {
        Html(self.0.body.into_string()).into_response()
    }
}

pub fn security_policy() -> &'static str {
    static POLICY: LazyLock<String> = LazyLock::new(|| {
        let mut page = Page::new(PageKind::Ladder, "", Markup::default());
        page.site = Some(Default::default());
        page.security_policy()
    });
    &POLICY
}

pub fn home_of(account: &Account) -> String {
    account.team.map_or("/teacher".into(), |team| format!("/teams/{team}"))
}

pub fn sign_in(account: Option<&Account>, problem: Option<&str>) -> View {
    let body = html! {
        @if let Some(problem) = problem { p.notice.bad { (printable_lines(problem)) } }
        @if let Some(account) = account {
            p.notice #signed-in {
                "You are signed in as " (printable(&account.name)) ". "
                a href=(home_of(account)) { "Go on" } ", or sign in with another link."
            }
        }
        form.row #sign-in method="post" action="/sign-in" {
            div.field {
                label for="token" { "Your personal link, or its token" }
                input #token name="token" type="password" autocomplete="off" required;
            }
            button.primary { "Sign in" }
        }
    };
    View::new(
        "Sign in",
        "Your teacher gives you a link, which is your key. Share it with nobody.",
        body,
    )
}

pub fn refusal(why: &str) -> View {
    View::new("That did not work", "", html! { p.notice.bad.lines { (printable_lines(why)) } })
}

/// A table that has its rows drawn by the caller. A heading that ends in `#` is over numbers.
fn table(headings: &[&str], rows: Markup) -> Markup {
    html! {
        div.scroller tabindex="0" { table {
            thead { tr { @for heading in headings {
                th.number[heading.ends_with('#')] scope="col" { (heading.trim_end_matches('#')) }
            } } }
            tbody { (rows) }
        } }
    }
}

fn rating(totals: Totals) -> String {
    totals.rating.map(|rating| format!("{rating:.0}")).unwrap_or_default()
}

fn version_link(version: &Version) -> Markup {
    html! { a href={ "/versions/" (version.id) } { "Version " (version.number) } }
}

/// In a word or two, where a version stands.
fn state(version: &Version, totals: Totals) -> Markup {
    let (text, is_bad) = match version.status {
        _ if version.held.is_some() => ("waits for the machine", true),
        Status::Queued => ("waits for its check", false),
        Status::Failed => ("failed its check", true),
        Status::Passed if version.same_as.is_some() => ("same as an earlier version", false),
        Status::Passed if totals.is_broken() => ("forfeits too often", true),
        Status::Passed if version.is_chosen && totals.games < SETTLED_GAMES => {
            ("is being rated", false)
        }
        Status::Passed => ("passed", false),
    };
    html! { span.badge.bad[is_bad] { (text) } }
}

fn lateness(days: u32) -> Markup {
    html! { @if days > 0 { " " span.badge.bad { (counted(days, "day")) " late" } } }
}
