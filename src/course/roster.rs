//! `roster.csv`: which student each bot belongs to. Teachers edit it, and bring their own.

use std::collections::HashMap;
use std::path::Path;

use super::names::{id_key, name_orders, participant_number, squashed};
use super::sheet::{self, Row, Sheet, text_cell};
use crate::support::atomic;
use crate::support::error::Result;

const BOT: &[&str] = &["bot", "folder", "group", "team"];
const NAME: &[&str] = &["student", "fullname", "name", "studentname"];
const FIRST_NAME: &[&str] = &["firstname", "givenname"];
const LAST_NAME: &[&str] = &["lastname", "familyname", "surname"];
pub const ID: &[&str] = &[
    "id",
    "identifier",
    "studentid",
    "sid",
    "userid",
    "sisuserid",
    "idnumber",
    "studentnumber",
    "username",
    "login",
    "sisloginid",
    "githubusername",
];
pub const EMAIL: &[&str] = &["email", "emailaddress", "mail"];
const DAYS_LATE: &[&str] = &["dayslate", "latedays"];
const EXPECTED: &str = "a roster needs a column named id or email, or both bot and student";
const MAX_DAYS_LATE: f64 = 10_000.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    /// One for each student. The members of a group share their bot.
    pub students: Vec<Student>,
    /// The headings of the columns that the teacher added.
    other_headings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Student {
    pub bot: String,
    pub name: String,
    pub id: String,
    pub email: String,
    pub days_late: Option<f64>,
    /// Further ids that a class list gives, such as a login. They are not written back.
    pub other_ids: Vec<String>,
    pub other_cells: Vec<String>,
}

impl Student {
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(&self.other_ids)
    }

    /// `Ada Lovelace (4711)`.
    pub fn label(&self) -> String {
        match (self.name.as_str(), self.id.as_str()) {
            ("", "") => self.bot.clone(),
            (only, "") | ("", only) => only.to_owned(),
            (name, id) if name == id => name.to_owned(),
            (name, id) => format!("{name} ({id})"),
        }
    }
}

/// A roster's bots, by their students' ids.
pub struct BotsById<'a>(HashMap<&'a str, &'a str>);

impl<'a> BotsById<'a> {
    pub fn get(&self, id: &str) -> Option<&'a str> {
        self.0.get(id).copied()
    }

    pub fn of(&self, student: &Student) -> Option<&'a str> {
        student.ids().find_map(|id| self.get(id))
    }
}

impl Roster {
    pub fn bots_by_id(&self) -> BotsById<'_> {
        let rows = self.students.iter().filter(|row| !row.bot.is_empty() && !row.id.is_empty());
        BotsById(rows.map(|row| (&*row.id, &*row.bot)).collect())
    }

    pub fn read(path: &Path) -> Result<Roster> {
        Roster::from_sheet(&Sheet::read(path, EXPECTED, is_header)?)
    }

    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Roster> {
        Roster::from_sheet(&Sheet::parse(path, bytes, EXPECTED, is_header)?)
    }

    fn from_sheet(sheet: &Sheet) -> Result<Roster> {
        let header = &sheet.header;
        let [bot, mut name, mut id, email, days] =
            [BOT, NAME, ID, EMAIL, DAYS_LATE].map(|headings| header.column(headings));
        let name_parts = [FIRST_NAME, LAST_NAME].map(|headings| header.column(headings));
        let id_columns: Vec<usize> = ID.iter().filter_map(|id| header.column(&[id])).collect();
        let status = header.column(&["status"]).filter(|_| is_worksheet(sheet));
        if is_worksheet(sheet) {
            (id, name) = (Some(0), Some(1));
        }
        let others: Vec<usize> = (0..header.cells.len())
            .filter(|&column| ![bot, name, id, email, days].contains(&Some(column)))
            .filter(|&column| !header.text(column).is_empty())
            .collect();

        let other_headings = others.iter().map(|&column| header.text(column).into()).collect();
        let mut roster = Roster { students: Vec::new(), other_headings };
        let mut lines_by_id = HashMap::new();
        for row in sheet.rows.iter().filter(|row| !is_filler(header, row)) {
            let cell = |column: Option<usize>| column.map_or("", |column| row.text(column));
            let student = Student {
                bot: cell(bot).into(),
                name: match cell(name) {
                    "" => name_parts.map(cell).join(" ").trim().into(),
                    name => name.into(),
                },
                id: participant_number(cell(id)).unwrap_or(cell(id)).into(),
                email: cell(email).into(),
                days_late: (parse_days(cell(days)).map_err(|why| sheet.error_at(row, why))?)
                    .or_else(|| days_in_status(cell(status))),
                other_ids: id_columns.iter().map(|&column| row.text(column).into()).collect(),
                other_cells: others.iter().map(|&column| row.text(column).into()).collect(),
            };
            if is_rounded(&student.id) {
                let why = format!(
                    "a spreadsheet has rounded the id to `{}`; format that column as text, and enter the ids again",
                    student.id
                );
                return Err(sheet.error_at(row, why));
            }
            if !student.id.is_empty()
                && let Some(line) = lines_by_id.insert(student.id.clone(), row.line)
            {
                let why = format!("the id {} is on line {line} too; keep one row", student.id);
                return Err(sheet.error_at(row, why));
            }
            if !student.label().is_empty() || !student.email.is_empty() {
                roster.students.push(student);
            }
        }
        Ok(roster)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let has_emails = self.students.iter().any(|student| !student.email.is_empty());
        let mut header = ["bot", "student", "id", "days_late"].map(String::from).to_vec();
        header.extend(has_emails.then(|| "email".to_owned()));
        header.extend(self.other_headings.iter().map(|heading| text_cell(heading)));
        let width = header.len();
        let rows = self.students.iter().map(|student| {
            let mut row =
                [&student.bot, &student.name, &student.id].map(|it| text_cell(it)).to_vec();
            row.push(student.days_late.map(sheet::format_number).unwrap_or_default());
            row.extend(has_emails.then(|| text_cell(&student.email)));
            row.extend(student.other_cells.iter().map(|cell| match sheet::parse_number(cell) {
                Some(_) => cell.clone(),
                None => text_cell(cell),
            }));
            row.resize(width, String::new());
            row
        });
        atomic::write(path, &sheet::to_csv(std::iter::once(header).chain(rows))?)
    }
}

/// The students whom a teacher may mean by this id, email address, bot or name.
pub fn students_called(students: &[Student], typed: &str) -> Vec<usize> {
    let fields: [fn(&Student) -> &str; 4] =
        [|it| &it.id, |it| &it.email, |it| &it.bot, |it| &it.name];
    let wanted = id_key(typed);
    let matching = |field: fn(&Student) -> &str| -> Vec<usize> {
        (0..students.len()).filter(|&at| id_key(field(&students[at])) == wanted).collect()
    };
    let found = fields.into_iter().map(matching).find(|found| !found.is_empty());
    let in_any_order = || {
        let name = squashed(typed);
        (0..students.len()).filter(|&at| name_orders(&students[at].name).contains(&name)).collect()
    };
    found.filter(|_| !wanted.is_empty()).unwrap_or_else(in_any_order)
}

/// A row that is no student: a repeated header, a sum, or one that Canvas adds to its gradebook.
pub fn is_filler(header: &Row, row: &Row) -> bool {
    let cells = row.cells.iter().map(|cell| cell.text.as_str());
    let mut texts =
        cells.clone().filter(|text| !text.is_empty() && sheet::parse_number(text).is_none());
    let is_label =
        |text| matches!(squashed(text).as_str(), "" | "total" | "sum" | "average" | "mean");
    let is_sum = texts.next().is_some_and(is_label) && texts.next().is_none();
    let repeats = (0..header.cells.len()).all(|column| row.text(column) == header.text(column));
    let is_test_student =
        [row.text(0), &format!("{}, {}", row.text(0), row.text(1))].contains(&"Student, Test");
    is_sum || repeats || is_test_student || is_points_possible(row)
}

pub fn is_points_possible(row: &Row) -> bool {
    row.cells.iter().any(|cell| cell.text.eq_ignore_ascii_case("Points Possible"))
}

fn is_header(row: &Row, next: Option<&Row>) -> bool {
    heads_ids(row, next) || row.column(BOT).and(row.column(NAME)).is_some()
}

/// Moodle translates its headings, so its header is known by the participant below it.
pub fn heads_ids(row: &Row, next: Option<&Row>) -> bool {
    row.column(ID).or(row.column(EMAIL)).is_some()
        || row.cells.len() > 3 && !is_participant(row) && next.is_some_and(is_participant)
}

/// Whether this is Moodle's grading worksheet, which begins with `Participant 4711` and a name.
pub fn is_worksheet(sheet: &Sheet) -> bool {
    let is_named_otherwise = [BOT, NAME].iter().any(|it| sheet.header.column(it) == Some(0));
    !is_named_otherwise && sheet.rows.first().is_some_and(is_participant)
}

fn is_participant(row: &Row) -> bool {
    participant_number(row.text(0)).is_some()
}

fn parse_days(text: &str) -> Result<Option<f64>, String> {
    match sheet::parse_number(text) {
        None if text.is_empty() => Ok(None),
        Some(days) if (0.0..=MAX_DAYS_LATE).contains(&days) => Ok(Some(days)),
        _ => Err(format!("`{text}` is not a number of days late; write one such as 0, 2 or 0.5")),
    }
}

/// The days begun in Moodle's `Submitted for grading - 2 days 3 hours late`.
fn days_in_status(status: &str) -> Option<f64> {
    let span = status.split(" - ").find_map(|part| part.trim().strip_suffix(" late"))?;
    let words: Vec<&str> = span.split_whitespace().collect();
    let days = words.chunks_exact(2).map(|pair| {
        let count = f64::from(pair[0].parse::<u16>().ok()?);
        Some(match pair[1].trim_end_matches('s') {
            "year" => count * 365.0,
            "day" => count,
            _ => 0.01,
        })
    });
    Some(days.sum::<Option<f64>>()?.ceil().min(MAX_DAYS_LATE))
}

/// Whether an id reads like `1.23457E+11`.
pub fn is_rounded(id: &str) -> bool {
    id.split_once("E+").is_some_and(|(digits, exponent)| {
        sheet::parse_number(digits).is_some() && exponent.parse::<u8>().is_ok()
    })
}
