//! Taking an upload, or saying why not.

use axum::http::StatusCode;
use rusqlite::Connection;
use tempfile::NamedTempFile;

use super::accounts::Account;
use super::database::{Id, Queries};
use super::{Ladder, folder, now, versions};
use crate::support::atomic;
use crate::support::error::{IoContext, Result};
use crate::support::text::{counted, format_size};
use crate::web::{Refusal, Reply};

const DAY: i64 = 86_400;

/// The times of a team's uploads in the last 24 hours, the earliest first.
pub fn recent(database: &Connection, team: Id) -> Result<Vec<i64>> {
    let sql = "SELECT uploaded FROM versions WHERE team = ? AND uploaded > ? ORDER BY uploaded";
    database.all(sql, (team, now() - DAY), |row| row.get(0))
}

/// Refuses an upload of so many bytes, if the deadline or a limit is against it.
pub fn check(ladder: &Ladder, database: &Connection, team: Id, at: i64, bytes: u64) -> Reply<()> {
    let allowance = ladder.settings.allowance;
    check_size(ladder, bytes)?;
    check_deadline(ladder, at)?;
    let recent = recent(database, team)?;
    if let Some(extra) = recent.len().checked_sub(allowance.uploads_a_day as usize) {
        let why = format!(
            "You may make {} in 24 hours. The next is possible at {}. Until then, test your bot with `kalah check`.",
            counted(allowance.uploads_a_day, "upload"),
            ladder.deadline.shown(recent[extra] + DAY + 60)
        );
        return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
    }
    check_disk(ladder, database, team, bytes)
}

pub fn check_size(ladder: &Ladder, bytes: u64) -> Reply<()> {
    match ladder.settings.allowance.upload_bytes {
        most if bytes <= most => Ok(()),
        _ => Err(too_large(ladder)),
    }
}

pub fn too_large(ladder: &Ladder) -> Refusal {
    let why = format!(
        "An upload may have at most {}. Leave out what your bot does not need to play, such as .git, a virtual environment or build output.",
        format_size(ladder.settings.allowance.upload_bytes)
    );
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, why)
}

pub fn check_deadline(ladder: &Ladder, at: i64) -> Reply<()> {
    match ladder.deadline.sentence() {
        Some(rule) if ladder.deadline.refuses(at) => {
            Err(Refusal::forbidden(&format!("It is too late. {rule}")))
        }
        _ => Ok(()),
    }
}

pub fn check_disk(ladder: &Ladder, database: &Connection, team: Id, more: u64) -> Reply<()> {
    let refuse = |why| Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, why));
    lack_of_room(ladder, database, team, more)?.map_or(Ok(()), refuse)
}

pub fn lack_of_room(
    ladder: &Ladder,
    database: &Connection,
    team: Id,
    more: u64,
) -> Result<Option<String>> {
    let most = ladder.settings.allowance.disk_bytes;
    let sql = "SELECT sum(bytes + output_bytes) FROM versions WHERE team = ?";
    let used = database.number(sql, [team])?;
    Ok((used + more > most).then(|| format!(
        "Your uploads, builds and output take {} of the {} that you may keep here, which leaves no room for this. Ask your teacher for more.",
        format_size(used),
        format_size(most)
    )))
}

/// Queues a file that has arrived whole. When this returns, no crash can lose it.
pub fn accept(ladder: &Ladder, account: &Account, team: Id, file: NamedTempFile) -> Reply<Id> {
    let at = now();
    let bytes = file.as_file().metadata().reading(file.path())?.len();
    file.as_file().sync_all().writing(file.path())?;
    let id = ladder.database.change(|database| {
        check(ladder, database, team, at, bytes)?;
        let id = versions::add(database, team, Some(account.id), at, bytes)?;
        let path = folder::upload(ladder.folder(), id);
        atomic::persist(file, &path).writing(&path)?;
        path.parent().into_iter().for_each(atomic::sync_folder);
        Ok::<_, Refusal>(id)
    })?;
    ladder.schedule.wake();
    Ok(id)
}
