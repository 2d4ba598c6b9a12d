//! `kalah import` for a ladder: each student's chosen version goes into a class folder.

use std::path::Path;

use rusqlite::Connection;

use super::api::Status;
use super::database::{self, Id, Queries};
use super::settings::Deadline;
use super::versions::{self, Version};
use crate::course::import::{self, Options, Summary, Work};
use crate::course::roster::Student;
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::support::text::counted;

pub fn import_ladder(ladder: &Path, out: &Path, options: &Options) -> Result<Summary> {
    if options.class_list.is_some() || options.layout.is_some() {
        return Err(Error::input("a ladder knows its students; leave out --roster and --layout"));
    }
    let mut connection = database::open_to_read(ladder)?;
    // One snapshot, since the ladder may be running.
    let database = connection.transaction()?;
    let deadline = match options.due.clone() {
        Some(due) => Deadline { due: Some(due.in_a_zone()), ..Deadline::default() },
        None => Deadline::read(&database)?,
    };
    let sql = "SELECT id, group_name FROM teams
               WHERE id IN (SELECT team FROM accounts WHERE token IS NOT NULL)";
    let teams: Vec<(Id, String)> = database.all(sql, [], |row| row.try_into())?;
    let (mut class, mut unchecked) = (Vec::new(), 0_usize);
    for (team, group_name) in teams {
        let versions = versions::of_team(&database, team)?;
        let waits = |it: &&Version| it.status == Status::Queued && it.held.is_none();
        unchecked += versions.iter().filter(waits).count();
        let mut work = work_of(&versions, &deadline);
        (work.group_name, work.students) = (group_name, students_of(&database, team)?);
        work.problems.extend(left_behind(&database, team)?);
        class.push(work);
    }
    if unchecked > 0 {
        return Err(Error::input(format!(
            "the ladder has yet to check {}, so it is not known which versions count. Let it run until its queue is empty, and import again.",
            counted(unchecked, "upload")
        )));
    }
    // A lost copy must not pass for a student who handed nothing in.
    let copies =
        class.iter().flat_map(|it| &it.folder).map(|it| ladder.join(layout::BOTS).join(it));
    if let Some(lost) = copies.into_iter().find(|copy| !copy.is_dir()) {
        let lost = lost.display();
        return Err(Error::input(format!("{lost} is missing; restore the ladder from a backup")));
    }
    let options = Options { due: deadline.due, ..*options };
    import::import_works(&ladder.join(layout::BOTS), class, out, &options)
}

/// If no version has passed, the last one is taken, so that its author is told why it fails.
fn work_of(versions: &[Version], deadline: &Deadline) -> Work {
    let chosen = versions.iter().find(|it| it.is_chosen);
    let taken = chosen.or(versions.iter().find(|it| it.hash.is_some()));
    let mut problems = Vec::new();
    if let Some(last) = taken.filter(|it| it.status == Status::Failed) {
        problems
            .push(format!("no upload passed the ladder's check; this is version {}", last.number));
    }
    let is_newer = |it: &&Version| chosen.is_none_or(|chosen| it.id > chosen.id);
    for version in versions.iter().filter(|it| it.status == Status::Queued).filter(is_newer) {
        let why = version.held.as_deref().unwrap_or_default();
        problems.push(format!("the ladder could not check version {}: {why}", version.number));
    }
    Work {
        folder: taken.and_then(|it| it.hash).map(|hash| hash.to_string()),
        days_late: taken.map_or(0, |it| deadline.days_late(it.uploaded)),
        problems,
        ..Work::default()
    }
}

fn students_of(database: &Connection, team: Id) -> Result<Vec<Student>> {
    let sql = "SELECT name, student_id, email FROM accounts
               WHERE team = ? AND token IS NOT NULL ORDER BY id";
    database.all(sql, [team], |row| {
        Ok(Student { name: row.get(0)?, id: row.get(1)?, email: row.get(2)?, ..Student::default() })
    })
}

/// A change of groups must not turn a student's work into a zero unseen.
fn left_behind(database: &Connection, team: Id) -> Result<Vec<String>> {
    let sql = "SELECT accounts.name, max(versions.id)
               FROM accounts JOIN versions ON account = accounts.id JOIN teams ON teams.id = ?1
               WHERE accounts.team = ?1 AND versions.team != ?1 AND chosen IS NULL
               GROUP BY accounts.id";
    let uploads: Vec<(String, Id)> = database.all(sql, [team], |row| row.try_into())?;
    let problem = |(name, id)| {
        format!("{name} uploaded before changing groups; that is the ladder's uploads/{id}.zip")
    };
    Ok(uploads.into_iter().map(problem).collect())
}
