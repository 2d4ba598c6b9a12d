//! `invitations.csv` and `teacher-link.txt`, the only files that hold tokens in the clear.
//!
//! Each is written before its change to the database is committed, so no token is ever lost.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::Connection;

use super::accounts::{self, hashed};
use super::database::{Id, Queries};
use crate::support::atomic;
use crate::support::error::{IoContext, Result};
use crate::support::text::{read_text, spreadsheet_cell, to_csv};

pub const INVITATIONS: &str = "invitations.csv";
pub const TEACHER_LINK: &str = "teacher-link.txt";
/// The setting that has the address with which the links were last written.
const LINKS_URL: &str = "links url";
const MAX_FILE_BYTES: u64 = 64 << 20;

/// A browser keeps what follows the `#` to itself, so no server or proxy can log the token.
pub fn link(url: &str, token: &str) -> String {
    format!("{url}/sign-in#{token}")
}

/// The words of a file that could be tokens, by their hashes. So it does not matter how a
/// spreadsheet has saved the file since.
fn tokens_in(path: &Path) -> Result<HashMap<String, String>> {
    let text = if path.exists() { read_text(path, MAX_FILE_BYTES)? } else { String::new() };
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    Ok(words.filter(|word| word.len() > 32).map(|word| (hashed(word), word.to_owned())).collect())
}

/// Lists the new tokens, and those in the file that still hold. A deleted file stays deleted until
/// there is a new token.
pub fn write(database: &Connection, folder: &Path, url: &str, new: &[String]) -> Result<()> {
    let path = folder.join(INVITATIONS);
    if new.is_empty() && !path.exists() {
        return Ok(());
    }
    database.set(LINKS_URL, url)?;
    let mut tokens = tokens_in(&path)?;
    tokens.extend(new.iter().map(|token| (hashed(token), token.clone())));
    let students: Vec<(String, String, String)> = database.all(
        "SELECT name, student_id, token FROM accounts
         WHERE team IS NOT NULL AND token IS NOT NULL ORDER BY id",
        [],
        |row| row.try_into(),
    )?;
    let rows = students.iter().filter_map(|(name, id, hash)| {
        let token = tokens.get(hash)?;
        let [name, id] = [name, id].map(|text| spreadsheet_cell(text).into_owned());
        Some(vec![name, id, token.clone(), link(url, token)])
    });
    let header = ["student", "id", "token", "link"].map(String::from).to_vec();
    write_if_changed(&path, &to_csv(std::iter::once(header).chain(rows))?)
}

/// Ends a student's link and sessions, and gives their new link.
pub fn reissue(database: &Connection, folder: &Path, url: &str, account: Id) -> Result<String> {
    let token = accounts::new_token()?;
    accounts::set_token(database, account, Some(&token))?;
    write(database, folder, url, std::slice::from_ref(&token)).map(|()| link(url, &token))
}

/// Keeps the teacher's token while its file has it, and otherwise makes a new one.
pub fn write_teacher_link(database: &Connection, folder: &Path, url: &str) -> Result<()> {
    let path = folder.join(TEACHER_LINK);
    let stored: Option<(Id, String)> =
        database
            .first("SELECT id, token FROM accounts WHERE team IS NULL", [], |it| it.try_into())?;
    let mut tokens = tokens_in(&path)?;
    let token = match stored.as_ref().and_then(|(_, hash)| tokens.remove(hash)) {
        Some(token) => token,
        None => {
            let token = accounts::new_token()?;
            database.run("DELETE FROM accounts WHERE team IS NULL", [])?;
            let sql = "INSERT INTO accounts (name, token) VALUES ('Teacher', ?)";
            database.run(sql, [hashed(&token)])?;
            token
        }
    };
    write_if_changed(&path, format!("{}\n", link(url, &token)).as_bytes())
}

/// The ladder must start on a full disk too.
fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.exists() && std::fs::read(path).reading(path)? == bytes {
        return Ok(());
    }
    atomic::write_private(path, bytes)
}

/// Takes the rows of ended tokens out of the file, whose links keep their address.
pub fn remove_ended(database: &Connection, folder: &Path) -> Result<()> {
    write(database, folder, &database.setting(LINKS_URL)?.unwrap_or_default(), &[])
}
