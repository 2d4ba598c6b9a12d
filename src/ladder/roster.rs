//! Bringing the accounts and teams into line with the roster. No upload is ever deleted here.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use mancala_referee::record::Digest;
use rusqlite::Connection;

use super::accounts::{self, new_token};
use super::database::{Id, Queries};
use crate::course::aliases::spellings;
use crate::course::names::{are_strangers, group_key, id_key, listed};
use crate::course::roster::{Roster, Student};
use crate::support::error::{Error, Result};
use crate::support::text::counted;

/// A roster that has none of at least so many enrolled students is taken for the wrong file.
const ENOUGH_TO_TELL: usize = 3;

#[derive(Default)]
pub struct Changes {
    pub new_tokens: Vec<String>,
    /// Sentences for the teacher.
    pub remarks: Vec<String>,
}

struct Stored {
    account: Id,
    student: Student,
    team: Id,
    is_enrolled: bool,
    /// Of their team.
    group_name: String,
    uploads: u32,
}

/// The roster's students, each with an id that no other has.
pub fn read(path: &Path) -> Result<Vec<Student>> {
    let refusal = |why: String| Error::input(format!("{}: {why}", path.display()));
    let (mut students, mut seen) = (Roster::read(path)?.students, HashSet::new());
    for student in &mut students {
        let id =
            student.ids().chain([&student.email, &student.name]).find(|id| !id.is_empty()).cloned();
        student.id = id.ok_or_else(|| {
            refusal(format!("a row of `{}` has no student; add their name and id", student.bot))
        })?;
        if student.name.is_empty() {
            student.name.clone_from(&student.id);
        }
        if !seen.insert(id_key(&student.id)) {
            return Err(refusal(format!("two students are `{}`; give each an id", student.id)));
        }
    }
    if students.is_empty() {
        return Err(refusal("it lists no students; give the class list".into()));
    }
    Ok(students)
}

pub fn enrol(database: &Connection, path: &Path, students: &[Student]) -> Result<Changes> {
    let stored = stored_students(database)?;
    let known = |student: &Student| stored.get(&id_key(&student.id));
    refuse_another_class(path, students, &stored)?;
    let (mut groups, mut first_rows) = (BTreeMap::<_, Vec<&Student>>::new(), HashMap::new());
    for (row, student) in students.iter().enumerate() {
        let key = Some(group_key(&student.bot)).filter(|key| !key.is_empty());
        let first_row = key.map_or(row, |key| *first_rows.entry(key).or_insert(row));
        groups.entry(first_row).or_default().push(student);
    }
    let groups: Vec<Vec<&Student>> = groups.into_values().collect();

    let (mut changes, mut moved) = (Changes::default(), Vec::new());
    for (members, team) in groups.iter().zip(teams_kept(&groups, known)) {
        let team = team.map_or_else(|| new_team(database), Ok)?;
        let sql = "UPDATE teams SET group_name = ?1 WHERE id = ?2 AND group_name != ?1";
        database.run(sql, (&members[0].bot, team))?;
        for student in members {
            let account = save(database, student, known(student), team)?;
            if known(student).is_none_or(|it| !it.is_enrolled) {
                let token = new_token()?;
                accounts::set_token(database, account, Some(&token))?;
                changes.new_tokens.push(token);
            }
            let has_left_work = |it: &&Stored| it.team != team && it.uploads > 0;
            moved.extend(known(student).filter(has_left_work).map(|_| student.label()));
        }
    }
    let listed_now: HashSet<String> = students.iter().map(|it| id_key(&it.id)).collect();
    let mut removed = Vec::new();
    for (_, gone) in stored.iter().filter(|(id, it)| it.is_enrolled && !listed_now.contains(*id)) {
        accounts::set_token(database, gone.account, None)?;
        removed.push(gone.student.label());
    }
    if !changes.new_tokens.is_empty() {
        changes.remarks.push(format!("Added {}.", counted(changes.new_tokens.len(), "student")));
    }
    for (who, what) in [
        (removed, "No longer in the roster, so their links have ended; their uploads are kept"),
        (moved, "Now in another group, whose bot counts in place of their earlier uploads"),
    ] {
        changes.remarks.extend((!who.is_empty()).then(|| format!("{what}: {}.", listed(&who, 20))));
    }
    Ok(changes)
}

fn stored_students(database: &Connection) -> Result<BTreeMap<String, Stored>> {
    let sql = "SELECT accounts.id, student_id, name, team, token IS NOT NULL, group_name,
                      (SELECT count(*) FROM versions WHERE versions.team = teams.id)
               FROM accounts JOIN teams ON teams.id = team";
    let stored = database.all(sql, [], |row| {
        Ok(Stored {
            account: row.get(0)?,
            student: Student { id: row.get(1)?, name: row.get(2)?, ..Student::default() },
            team: row.get(3)?,
            is_enrolled: row.get(4)?,
            group_name: row.get(5)?,
            uploads: row.get(6)?,
        })
    })?;
    Ok(stored.into_iter().map(|it| (id_key(&it.student.id), it)).collect())
}

/// Another class's list may have other ids, or the same ids for other people.
fn refuse_another_class(
    path: &Path,
    students: &[Student],
    stored: &BTreeMap<String, Stored>,
) -> Result<()> {
    let enrolled = stored.values().filter(|it| it.is_enrolled).count();
    let is_known = |student: &Student| {
        let known = stored.get(&id_key(&student.id));
        known.is_some_and(|it| !are_strangers(&it.student.name, &student.name))
    };
    if enrolled < ENOUGH_TO_TELL || students.iter().any(is_known) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} has none of this ladder's {} under their id and name, so nothing was changed. Give this class's roster, or start a ladder in another folder.",
        path.display(),
        counted(enrolled, "student")
    )))
}

/// For each group, the team that it goes on with. A team follows its members and not its name, so
/// that renaming a group loses nothing. Each goes to the group that has most of its members.
fn teams_kept<'a>(
    groups: &[Vec<&Student>],
    known: impl Fn(&Student) -> Option<&'a Stored>,
) -> Vec<Option<Id>> {
    let mut claims = HashMap::new();
    for (group, members) in groups.iter().enumerate() {
        for stored in members.iter().filter_map(|student| known(student)) {
            let has_its_name = !stored.group_name.is_empty()
                && group_key(&stored.group_name) == group_key(&members[0].bot);
            let claim = (stored.uploads > 0, 0, has_its_name, stored.uploads);
            claims.entry((group, stored.team)).or_insert(claim).1 += 1;
        }
    }
    let mut claims = Vec::from_iter(claims);
    claims.sort_by_key(|&(place, strength)| (Reverse(strength), place));
    let (mut teams, mut taken) = (vec![None; groups.len()], HashSet::new());
    for ((group, team), _) in claims {
        if teams[group].is_none() && taken.insert(team) {
            teams[group] = Some(team);
        }
    }
    teams
}

/// The alias is random, so nothing about a student leads to it.
fn new_team(database: &Connection) -> Result<Id> {
    for alias in spellings(Digest::of(&[new_token()?.as_bytes()])) {
        let sql = "INSERT OR IGNORE INTO teams (alias) VALUES (?) RETURNING id";
        if let Some(team) = database.first(sql, [alias], |row| row.get(0))? {
            return Ok(team);
        }
    }
    Err(Error::host("cannot find a free alias"))
}

fn save(database: &Connection, student: &Student, stored: Option<&Stored>, team: Id) -> Result<Id> {
    let Student { id, name, email, .. } = student;
    let account = stored.map(|it| it.account);
    database.run(
        "INSERT INTO accounts (id, student_id, name, email, team) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT (id) DO UPDATE SET (student_id, name, email, team) = (?2, ?3, ?4, ?5)
         WHERE (student_id, name, email, team) != (?2, ?3, ?4, ?5)",
        (account, id, name, email, team),
    )?;
    Ok(account.unwrap_or(database.last_insert_rowid() as Id))
}
