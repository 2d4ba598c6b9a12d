//! Unrated games that a student asks for.

use axum::http::StatusCode;
use rusqlite::{Connection, Row};

use super::database::{Id, Queries};
use super::versions::{self, Version};
use super::{Ladder, now, uploads};
use crate::support::error::Result;
use crate::support::text::counted;
use crate::web::{Refusal, Reply};

const HOUR: i64 = 3600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Challenge {
    pub id: Id,
    pub version: Id,
    pub opponent: Id,
}

impl Challenge {
    fn of(row: &Row) -> rusqlite::Result<Challenge> {
        Ok(Challenge { id: row.get(0)?, version: row.get(1)?, opponent: row.get(2)? })
    }
}

/// In the order of playing, in which a team's first comes before any team's second.
pub fn waiting(database: &Connection) -> Result<Vec<Challenge>> {
    let sql = "SELECT challenges.id, version, opponent
               FROM challenges JOIN versions ON versions.id = version WHERE NOT is_done
               ORDER BY row_number() OVER (PARTITION BY team ORDER BY challenges.id), challenges.id";
    database.all(sql, [], Challenge::of)
}

/// The newest first.
pub fn of_team(database: &Connection, team: Id, count: u32) -> Result<Vec<Challenge>> {
    let sql = "SELECT challenges.id, version, opponent
               FROM versions JOIN challenges ON versions.id = version WHERE team = ?
               ORDER BY challenges.id DESC LIMIT ?";
    database.all(sql, (team, count), Challenge::of)
}

/// Whom a team's chosen version may challenge: any other that counts, and its own other versions.
pub fn opponents(database: &Connection, team: Id) -> Result<Vec<Version>> {
    let mut opponents = versions::in_play(database)?;
    opponents.retain(|version| version.team != team);
    let own = versions::of_team(database, team)?.into_iter();
    opponents.extend(own.filter(|version| version.can_play() && !version.is_chosen));
    Ok(opponents)
}

pub fn ask(ladder: &Ladder, team: Id, opponent: Id) -> Reply<()> {
    let most = ladder.settings.allowance.challenges_an_hour;
    ladder.database.change(|database| {
        let own = versions::of_team(database, team)?.into_iter().find(|it| it.is_chosen);
        let own = own.ok_or_else(|| {
            Refusal::new(StatusCode::CONFLICT, "Upload a bot that passes its check first.")
        })?;
        if opponents(database, team)?.iter().all(|version| version.id != opponent) {
            return Err(Refusal::not_found(
                "That bot cannot be challenged. Choose one from the list.",
            ));
        }
        let sql = "SELECT count(*) FROM versions JOIN challenges ON versions.id = version
                   WHERE team = ? AND (asked > ? OR NOT is_done)";
        if database.number(sql, (team, now() - HOUR))? >= most.into() {
            let why =
                format!("You may make {} an hour. Try again later.", counted(most, "challenge"));
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
        }
        uploads::check_disk(ladder, database, team, 0)?;
        let sql = "INSERT INTO challenges (version, opponent, asked) VALUES (?, ?, ?)";
        Ok(database.run(sql, (own.id, opponent, now()))?)
    })?;
    ladder.schedule.wake();
    Ok(())
}
