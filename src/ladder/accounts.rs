//! Tokens, sessions, and who a request is from.

use rusqlite::{Connection, Row};
use sha2::{Digest as _, Sha256};

use super::database::{Id, Queries};
use super::now;
use crate::support::error::{Error, Result};

pub const SESSION_SECONDS: i64 = 180 * 86_400;
/// An account's oldest session ends when it begins one more than this.
const MOST_SESSIONS: u32 = 20;

#[derive(Clone, Debug)]
pub struct Account {
    pub id: Id,
    pub name: String,
    /// The teacher has none.
    pub team: Option<Id>,
}

impl Account {
    pub fn is_teacher(&self) -> bool {
        self.team.is_none()
    }

    pub fn may_see(&self, team: Id) -> bool {
        self.team.is_none_or(|own| own == team)
    }

    fn of(row: &Row) -> rusqlite::Result<Account> {
        Ok(Account { id: row.get(0)?, name: row.get(1)?, team: row.get(2)? })
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// 192 random bits. The letter in front keeps a spreadsheet from taking it for a number.
pub fn new_token() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)
        .map_err(|why| Error::host(format!("cannot make a token: {why}")))?;
    Ok(format!("k{}", hex(&bytes)))
}

/// What is stored of a token. It is too random to be guessed, so a quick hash is enough.
pub fn hashed(token: &str) -> String {
    hex(&Sha256::digest(token.trim()))
}

pub fn with_token(database: &Connection, token: &str) -> Result<Option<Account>> {
    let sql = "SELECT id, name, team FROM accounts WHERE token = ?";
    database.first(sql, [hashed(token)], Account::of)
}

pub fn with_session(database: &Connection, session: &str) -> Result<Option<Account>> {
    let sql = "SELECT accounts.id, name, team FROM sessions JOIN accounts ON accounts.id = account
               WHERE sessions.token = ? AND began > ?";
    database.first(sql, (hashed(session), now() - SESSION_SECONDS), Account::of)
}

/// Gives the cookie's value, if the token is an account's.
pub fn begin_session(database: &Connection, token: &str) -> Result<Option<String>> {
    let Some(account) = with_token(database, token)? else { return Ok(None) };
    let session = new_token()?;
    let sql = "INSERT INTO sessions (token, account, began) VALUES (?, ?, ?)";
    database.run(sql, (hashed(&session), account.id, now()))?;
    database.run(
        "DELETE FROM sessions WHERE id IN
         (SELECT id FROM sessions WHERE account = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (account.id, MOST_SESSIONS),
    )?;
    Ok(Some(session))
}

pub fn end_session(database: &Connection, session: &str) -> Result<()> {
    database.run("DELETE FROM sessions WHERE token = ?", [hashed(session)]).map(drop)
}

/// Gives an account another token, or none, and ends its sessions.
pub fn set_token(database: &Connection, account: Id, token: Option<&str>) -> Result<()> {
    database.run("UPDATE accounts SET token = ? WHERE id = ?", (token.map(hashed), account))?;
    database.run("DELETE FROM sessions WHERE account = ?", [account]).map(drop)
}
