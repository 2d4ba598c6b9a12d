//! `roster.csv`: which student each bot belongs to. Teachers edit it, and bring their own.

use std::collections::HashMap;
use std::path::Path;

use super::names::{id_key, name_orders, squashed};
use super::sheet::{self, Row, Sheet, text_cell};
use super::student_sheet::{BOT, NAME, StudentSheet, heads_ids};
use super::worksheet::Status;
use crate::support::atomic;
use crate::support::error::Result;
use crate::support::layout::check_import_finished;

const DAYS_LATE: &[&str] = &["dayslate", "latedays"];
const EXPECTED: &str = "a roster needs a column named id or email, or both bot and student";
const MAX_DAYS_LATE: f64 = 10_000.0;
const MAX_STUDENTS: usize = 50_000;
/// Rows times columns. Each cell of a roster is held on its own.
const MAX_CELLS: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    /// One for each student. The members of a group share their bot.
    pub students: Vec<Student>,
    /// The headings of the columns that the teacher added.
    other_headings: Vec<String>,
    /// Whether the groups come from a column that was known only by its place.
    pub are_groups_guessed: bool,
    pub has_github_usernames: bool,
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
    /// What Moodle's worksheet says of their submission.
    pub status: Option<Status>,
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
    pub fn of(students: Vec<Student>) -> Roster {
        Roster { students, ..Roster::default() }
    }

    pub fn bots_by_id(&self) -> BotsById<'_> {
        let rows = self.students.iter().filter(|row| !row.bot.is_empty() && !row.id.is_empty());
        BotsById(rows.map(|row| (&*row.id, &*row.bot)).collect())
    }

    pub fn read(path: &Path) -> Result<Roster> {
        path.parent().map(check_import_finished).transpose()?;
        Roster::from_sheet(Sheet::read(path, EXPECTED, is_header)?)
    }

    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Roster> {
        Roster::from_sheet(Sheet::parse(path, bytes, EXPECTED, is_header)?)
    }

    fn from_sheet(sheet: Sheet) -> Result<Roster> {
        let list = StudentSheet::new(sheet)?;
        let (sheet, header) = (&list.sheet, list.sheet.header());
        let days = sheet.column(DAYS_LATE)?;
        let others: Vec<usize> = (0..header.width())
            .filter(|&column| !list.is_main_column(column) && days != Some(column))
            .filter(|&column| !header.text(column).is_empty())
            .collect();
        let mut roster = Roster {
            students: Vec::new(),
            other_headings: others.iter().map(|&column| header.text(column).into()).collect(),
            are_groups_guessed: list.worksheet.as_ref().is_some_and(|it| it.is_group_guessed),
            has_github_usernames: header.column(&["githubusername"]).is_some(),
        };
        let most = MAX_STUDENTS.min(MAX_CELLS / header.width());
        let mut lines_by_id = HashMap::new();
        for row in list.rows() {
            let refusal = |why: String| sheet.error_at(row, why);
            if roster.students.len() == most {
                return Err(refusal(format!(
                    "a roster may have {MAX_STUDENTS} students and {MAX_CELLS} cells; check that this is the right file"
                )));
            }
            list.check_ids(row)?;
            let student = Student {
                days_late: parse_days(days.map_or("", |it| row.text(it))).map_err(refusal)?,
                other_cells: others.iter().map(|&column| row.text(column).into()).collect(),
                ..list.student(row)
            };
            if !student.id.is_empty()
                && let Some(line) = lines_by_id.insert(student.id.clone(), row.line)
            {
                let id = &student.id;
                return Err(refusal(format!("the id {id} is on line {line} too; keep one row")));
            }
            roster.students.push(student);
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
            row.push(student.days_late.map(|days| days.to_string()).unwrap_or_default());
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

fn is_header(row: Row, next: Option<Row>) -> bool {
    heads_ids(row, next) || row.column(BOT).and(row.column(NAME)).is_some()
}

fn parse_days(text: &str) -> Result<Option<f64>, String> {
    match sheet::parse_number(text) {
        None if text.is_empty() => Ok(None),
        Some(days) if (0.0..=MAX_DAYS_LATE).contains(&days) => Ok(Some(days)),
        _ => Err(format!("`{text}` is not a number of days late; write one such as 0, 2 or 0.5")),
    }
}
