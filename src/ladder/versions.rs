//! A team's uploads, and which of them counts.

use mancala_referee::record::Digest;
use rusqlite::{Connection, Row};
use strum::VariantArray;

use super::api::Status;
use super::database::{Id, Queries};
use super::now;
use crate::engine::bots::Bot;
use crate::engine::dialect::Protocol;
use crate::support::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Version {
    pub id: Id,
    pub team: Id,
    /// Counts a team's uploads from 1.
    pub number: u32,
    /// In the log.
    pub name: String,
    pub uploaded: i64,
    pub status: Status,
    pub held: Option<String>,
    pub hash: Option<Digest>,
    pub same_as: Option<Id>,
    pub is_chosen: bool,
    pub is_staff: bool,
    pub alias: String,
    pub output_bytes: u64,
    pub protocol: Option<Protocol>,
}

const SELECT: &str =
    "SELECT versions.id, team, number, name, uploaded, status, held, hash, same_as,
                             chosen IS versions.id, is_staff, alias, output_bytes, protocol
                      FROM versions JOIN teams ON teams.id = team";

impl Version {
    fn of(row: &Row) -> rusqlite::Result<Version> {
        let protocol: Option<String> = row.get(13)?;
        Ok(Version {
            id: row.get(0)?,
            team: row.get(1)?,
            number: row.get(2)?,
            name: row.get(3)?,
            uploaded: row.get(4)?,
            status: row.get::<_, String>(5)?.parse().unwrap_or(Status::Failed),
            held: row.get(6)?,
            hash: row.get::<_, Option<String>>(7)?.and_then(|hash| hash.parse().ok()),
            same_as: row.get(8)?,
            is_chosen: row.get(9)?,
            is_staff: row.get(10)?,
            alias: row.get(11)?,
            output_bytes: row.get(12)?,
            protocol: Protocol::VARIANTS
                .iter()
                .copied()
                .find(|it| protocol.as_deref() == Some(it.name())),
        })
    }

    /// Whether it plays under its own name.
    pub fn can_play(&self) -> bool {
        self.status == Status::Passed && self.same_as.is_none() && self.hash.is_some()
    }
}

pub fn find(database: &Connection, id: Id) -> Result<Option<Version>> {
    database.first(&format!("{SELECT} WHERE versions.id = ?"), [id], Version::of)
}

/// For an id that the database itself gave.
pub fn get(database: &Connection, id: Id) -> Result<Version> {
    find(database, id)?.ok_or_else(|| Error::host(format!("the database has no version {id}")))
}

/// The newest first.
pub fn of_team(database: &Connection, team: Id) -> Result<Vec<Version>> {
    database.all(&format!("{SELECT} WHERE team = ? ORDER BY number DESC"), [team], Version::of)
}

/// The newest of each team.
pub fn latest(database: &Connection) -> Result<Vec<Version>> {
    let sql = format!("{SELECT} WHERE versions.id IN (SELECT max(id) FROM versions GROUP BY team)");
    database.all(&sql, [], Version::of)
}

/// The version that counts of each team that has a student on the roster, and of each staff bot.
pub fn in_play(database: &Connection) -> Result<Vec<Version>> {
    let sql = format!(
        "{SELECT} WHERE versions.id = chosen AND (is_staff OR EXISTS
         (SELECT 1 FROM accounts WHERE accounts.team = teams.id AND token IS NOT NULL))
         ORDER BY teams.id"
    );
    database.all(&sql, [], Version::of)
}

/// The uploads that wait for a verdict, in the order of checking. A team's first upload of the hour
/// comes before any team's second.
pub fn queued(database: &Connection) -> Result<Vec<Version>> {
    let sql = format!(
        "{SELECT} WHERE status = 'queued' ORDER BY
         (SELECT count(*) FROM versions AS earlier WHERE earlier.team = versions.team
          AND earlier.id < versions.id AND earlier.uploaded > versions.uploaded - 3600), versions.id"
    );
    database.all(&sql, [], Version::of)
}

/// Adds a team's next version, which is queued.
pub fn add(
    database: &Connection,
    team: Id,
    account: Option<Id>,
    at: i64,
    bytes: u64,
) -> Result<Id> {
    let number = 1 + database.number("SELECT max(number) FROM versions WHERE team = ?", [team])?;
    database.run(
        "INSERT INTO versions (team, number, name, account, uploaded, bytes, status)
         SELECT id, ?2, iif(is_staff AND ?2 = 1, alias, alias || '.v' || ?2), ?3, ?4, ?5, 'queued'
         FROM teams WHERE id = ?1",
        (team, number, account, at, bytes),
    )?;
    Ok(database.last_insert_rowid() as Id)
}

/// Lets a version play, and makes it count unless its team has made a later choice. Files that
/// have passed before go on with the games and the upload time that they have.
pub fn pass(database: &Connection, version: Id, hash: Digest) -> Result<()> {
    database.run(
        "UPDATE versions SET status = 'passed', held = NULL, hash = ?2, same_as =
         (SELECT min(id) FROM versions AS earlier WHERE earlier.team = versions.team
          AND earlier.hash = ?2 AND earlier.status = 'passed' AND earlier.id < ?1)
         WHERE id = ?1",
        (version, hash.to_string()),
    )?;
    let Version { team, same_as, .. } = get(database, version)?;
    let sql = "UPDATE teams SET chosen = ?1, chosen_after = ?2 WHERE id = ?3 AND chosen_after < ?2";
    database.run(sql, (same_as.unwrap_or(version), version, team)).map(drop)
}

/// An upload that is still queued does not undo this choice.
pub fn choose(database: &Connection, version: &Version) -> Result<()> {
    let sql =
        "UPDATE teams SET chosen = ?, chosen_after = (SELECT max(id) FROM versions) WHERE id = ?";
    database.run(sql, (version.id, version.team)).map(drop)
}

/// Notes why this machine cannot check or play a version, or that it can again.
pub fn hold(database: &Connection, version: Id, why: Option<&str>) -> Result<()> {
    let sql = "UPDATE versions SET held = ?1 WHERE id = ?2 AND held IS NOT ?1";
    database.run(sql, (why, version)).map(drop)
}

pub fn report(database: &Connection, version: Id) -> Result<Option<serde_json::Value>> {
    let sql = "SELECT json FROM reports WHERE version = ?";
    let json: Option<String> = database.first(sql, [version], |row| row.get(0))?;
    json.map(|json| serde_json::from_str(&json).map_err(Error::host)).transpose()
}

/// Makes these the staff's bots. One that has changed gets a new version, and one that is left out
/// plays no more.
pub fn enter_staff(database: &Connection, bots: &[Bot]) -> Result<()> {
    let before = in_play(database)?;
    for old in before.iter().filter(|it| it.is_staff && bots.iter().all(|bot| bot.name != it.alias))
    {
        database.run("UPDATE teams SET chosen = NULL WHERE id = ?", [old.team])?;
    }
    let is_entered =
        |bot: &Bot| before.iter().any(|it| it.alias == bot.name && it.hash == Some(bot.hash));
    for bot in bots.iter().filter(|bot| !is_entered(bot)) {
        database.run("INSERT OR IGNORE INTO teams (alias, is_staff) VALUES (?, 1)", [&bot.name])?;
        let sql = "SELECT id FROM teams WHERE alias = ? AND is_staff";
        let team = database.first(sql, [&bot.name], |row| row.get(0))?.ok_or_else(|| {
            Error::input(format!("`{}` is a student's alias; name the bot with NAME=BOT", bot.name))
        })?;
        pass(database, add(database, team, None, now(), 0)?, bot.hash)?;
    }
    Ok(())
}
