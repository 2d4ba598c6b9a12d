//! `ladder.db`: accounts, versions, challenges, and an index of the logs.

use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row, Transaction};

use super::locked;
use crate::support::error::{Error, Result};

pub const FILE: &str = "ladder.db";

/// A database's `user_version` says how many of these it has had. A released one never changes.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];

/// A row's number in its table.
pub type Id = u32;

/// It has two connections, so that no page waits for the disk while a change is synced.
pub struct Database {
    writer: Mutex<Connection>,
    reader: Mutex<Connection>,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        Error::host(format!("{FILE}: {error}"))
    }
}

impl Database {
    /// Creates or migrates the database. The caller holds the folder's lock.
    pub fn open(folder: &Path) -> Result<Database> {
        let mut writer = Connection::open(folder.join(FILE))?;
        writer.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
             PRAGMA secure_delete = ON;",
        )?;
        for (done, migration) in MIGRATIONS.iter().enumerate().skip(version_of(&writer, folder)?) {
            let change = writer.transaction()?;
            change.execute_batch(migration)?;
            change.pragma_update(None, "user_version", done + 1)?;
            change.commit()?;
        }
        Ok(Database { writer: writer.into(), reader: open_to_read(folder)?.into() })
    }

    pub fn read(&self) -> MutexGuard<'_, Connection> {
        locked(&self.reader)
    }

    /// Makes all of a change or none of it. It is on disk when this returns.
    pub fn change<T, E: From<Error>>(
        &self,
        make: impl FnOnce(&Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut writer = locked(&self.writer);
        let change = writer.transaction().map_err(Error::from)?;
        let made = make(&change)?;
        change.commit().map_err(Error::from)?;
        Ok(made)
    }

    /// Overwrites what has been deleted, which the write-ahead log may still hold.
    pub fn erase_deleted(&self) -> Result<()> {
        locked(&self.writer).execute_batch("VACUUM")?;
        self.checkpoint()
    }

    /// Moves the write-ahead log into the database's own file, which people take for the whole.
    pub fn checkpoint(&self) -> Result<()> {
        Ok(locked(&self.writer).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}

/// For a command that only looks at a ladder, which may be running.
pub fn open_to_read(folder: &Path) -> Result<Connection> {
    require(folder)?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let reader = Connection::open_with_flags(folder.join(FILE), flags)?;
    reader.set_prepared_statement_cache_capacity(64);
    version_of(&reader, folder).map(|_| reader)
}

/// A new database in the place of a lost one would leave every upload without its student.
pub fn require(folder: &Path) -> Result<()> {
    match folder.join(FILE) {
        path if path.is_file() => Ok(()),
        path => Err(Error::input(format!(
            "{} is missing, and it says whose each upload is. Restore the folder from a backup.",
            path.display()
        ))),
    }
}

fn version_of(database: &Connection, folder: &Path) -> Result<usize> {
    match database.pragma_query_value(None, "user_version", |row| row.get(0))? {
        version if version <= MIGRATIONS.len() => Ok(version),
        version => Err(Error::input(format!(
            "{}: format version {version} needs a newer kalah; please upgrade",
            folder.join(FILE).display()
        ))),
    }
}

/// Queries with our own error type, whose statements are kept.
pub trait Queries {
    fn run(&self, sql: &str, values: impl Params) -> Result<usize>;
    fn all<T>(&self, sql: &str, values: impl Params, read: ReadRow<T>) -> Result<Vec<T>>;
    fn first<T>(&self, sql: &str, values: impl Params, read: ReadRow<T>) -> Result<Option<T>>;

    /// For a query that always gives one number, such as a count.
    fn number(&self, sql: &str, values: impl Params) -> Result<u64> {
        let number = self.first(sql, values, |row| row.get::<_, Option<u64>>(0))?;
        Ok(number.flatten().unwrap_or(0))
    }

    fn setting(&self, name: &str) -> Result<Option<String>> {
        self.first("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0))
    }

    fn set(&self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO settings VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2";
        self.run(sql, [name, value]).map(drop)
    }
}

type ReadRow<T> = fn(&Row) -> rusqlite::Result<T>;

impl Queries for Connection {
    fn run(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(values)?)
    }

    fn all<T>(&self, sql: &str, values: impl Params, read: ReadRow<T>) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    fn first<T>(&self, sql: &str, values: impl Params, read: ReadRow<T>) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(values, read).optional()?)
    }
}
