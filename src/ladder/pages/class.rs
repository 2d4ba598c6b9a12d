//! The teacher's pages: who is who, what waits, and who has nothing that works.

use std::collections::HashMap;

use maud::{Markup, html};

use super::{View, lateness, rating, state, table, version_link};
use crate::ladder::api::Status;
use crate::ladder::database::{Id, Queries};
use crate::ladder::schedule::Job;
use crate::ladder::versions::{self, Version};
use crate::ladder::{INVITATIONS, Ladder, challenges};
use crate::support::text::{counted, printable, printable_lines};
use crate::web::Reply;

const QUEUE_SHOWN: usize = 50;

/// Their account, name, id, team and alias.
type Student = (Id, String, String, Id, String);

pub fn class(ladder: &Ladder) -> Reply<View> {
    let database = ladder.database.read();
    let sql = "SELECT accounts.id, name, student_id, team, alias FROM accounts
               JOIN teams ON teams.id = team WHERE token NOTNULL ORDER BY name COLLATE NOCASE";
    let students: Vec<Student> = database.all(sql, [], |row| row.try_into())?;
    let by_team = |versions: Vec<Version>| -> HashMap<Id, Version> {
        versions.into_iter().map(|version| (version.team, version)).collect()
    };
    let (chosen, latest) =
        (by_team(versions::in_play(&database)?), by_team(versions::latest(&database)?));
    let (mut queue, challenges) = (versions::queued(&database)?, challenges::waiting(&database)?);
    queue.extend(chosen.values().filter(|version| version.held.is_some()).cloned());
    drop(database);

    let schedule = ladder.schedule.lock();
    let totals = |version: &Version| schedule.field.totals(version.id);
    let works = |team: &Id| chosen.get(team).is_some_and(|it| !totals(it).is_broken());
    let unsettled =
        schedule.field.entries.iter().filter(|it| schedule.field.wants_games(it)).count();
    let rows = |working: bool| {
        html! {
            @for (account, name, id, team, alias) in students.iter().filter(|it| works(&it.3) == working) {
                tr {
                    td { a href={ "/teams/" (team) } { (printable(name)) } }
                    td { (printable(id)) }
                    td { (alias) }
                    td {
                        @if let Some(version) = chosen.get(team).or(latest.get(team)) {
                            (version_link(version)) " " (state(version, totals(version)))
                            (lateness(ladder.deadline.days_late(version.uploaded)))
                        } @else { span.quiet { "no upload" } }
                    }
                    td.number { (chosen.get(team).map(totals).map(rating).unwrap_or_default()) }
                    td { form method="post" action={ "/teacher/links/" (account) } {
                        button.link data-confirm={ "End the link that " (printable(name)) " has, and make a new one?" } { "Replace" }
                    } }
                }
            }
        }
    };
    let columns = ["Student", "Id", "Alias", "Bot", "Rating#", "Link"];
    let working = students.iter().filter(|student| works(&student.3)).count();
    let waiting = html! {
        @for version in queue.iter().take(QUEUE_SHOWN) {
            @let names = students.iter().filter(|it| it.3 == version.team).map(|it| it.1.as_str());
            tr {
                td { (printable(&Vec::from_iter(names).join(", "))) }
                td { (version_link(version)) }
                td { (ladder.deadline.shown(version.uploaded)) }
                td.lines {
                    @if schedule.running.contains(&Job::Check(version.id)) { "is being checked" }
                    @else if let Some(why) = &version.held { (printable_lines(why)) }
                    @else { "waits" }
                }
            }
        }
    };
    let unchecked = queue.iter().filter(|version| version.status == Status::Queued).count();
    let body = html! {
        div.live #queue {
            dl.figures {
                div { dt { "Have a bot that works" } dd { (working) small { " of " (students.len()) } } }
                div { dt { "Uploads to check" } dd { (unchecked) } }
                div { dt { "Challenges to play" } dd { (challenges.len()) } }
                div { dt { "Bots being rated" } dd { (unsettled) } }
            }
            @if !queue.is_empty() {
                h2 { "The queue" }
                (table(&["Student", "Upload", "Since", "State"], waiting))
            }
        }
        div.live #without {
            @if working < students.len() { h2 { "Nothing that works yet" } (table(&columns, rows(false))) }
        }
        div.live #with {
            @if working > 0 { h2 { "With a bot that works" } (table(&columns, rows(true))) }
        }
        h2 { "The roster" }
        form.row method="post" action="/teacher/roster" {
            p { "After you have changed " code { (printable(&ladder.settings.roster.to_string_lossy())) } ":" }
            button { "Read it again" }
        }
    };
    let deadline = ladder.deadline.sentence().unwrap_or_default();
    Ok(View::new("The class", &format!("{}. {deadline}", counted(students.len(), "student")), body))
}

pub fn new_link(name: &str, link: &str) -> View {
    let body = html! {
        p { "The earlier link no longer works, and its sessions have ended. Send them this one:" }
        pre.notice #link { (link) }
        (back())
    };
    View::new(&format!("A new link for {name}"), &format!("It is in {INVITATIONS} too."), body)
}

pub fn roster_read(remarks: &[String]) -> View {
    let body = html! {
        @for remark in remarks { p { (printable(remark)) } }
        @if remarks.is_empty() { p { "Nobody has joined or left." } }
        (back())
    };
    View::new(
        "The roster has been read",
        &format!("New students' links are in {INVITATIONS}."),
        body,
    )
}

fn back() -> Markup {
    html! { p { a href="/teacher" { "Back to the class" } } }
}
