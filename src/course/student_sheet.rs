//! A sheet with a row for each student: a roster, a class list, marks or a gradebook.

use super::matching::{Fit, Match, match_students};
use super::names::{is_rounded, plain_id, squashed};
use super::roster::Student;
use super::sheet::{Row, Sheet, parse_number};
use super::worksheet::{Worksheet, participant};
use crate::support::error::Result;

pub const BOT: &[&str] = &["bot", "folder", "group", "team", "groupname", "teamname"];
pub const NAME: &[&str] = &["student", "fullname", "name", "studentname"];
const FIRST_NAME: &[&str] = &["firstname", "givenname"];
const LAST_NAME: &[&str] = &["lastname", "familyname", "surname"];
/// The first of these that a sheet has is its main id.
pub const ID: &[&str] = &[
    "id",
    "canvasuserid",
    "identifier",
    "orgdefinedid",
    "studentid",
    "sid",
    "userid",
    "sisuserid",
    "idnumber",
    "studentnumber",
    "username",
    "login",
    "loginid",
    "sisloginid",
    "githubusername",
];
pub const EMAIL: &[&str] = &["email", "emailaddress", "mail"];
const TOTALS: [&str; 6] = ["", "total", "totals", "sum", "average", "mean"];

pub struct StudentSheet {
    pub sheet: Sheet,
    pub worksheet: Option<Worksheet>,
    bot: Option<usize>,
    name: Option<usize>,
    name_parts: [Option<usize>; 2],
    /// The main one comes first.
    ids: Vec<usize>,
    email: Option<usize>,
}

/// Whether a row is the header of a sheet that has ids. Moodle translates its headings, so its
/// header is known by the participant below it.
pub fn heads_ids(row: Row, next: Option<Row>) -> bool {
    let is_participant = |row: Row| participant(row.text(0)).is_some();
    row.column(ID).or(row.column(EMAIL)).is_some()
        || row.width() > 3 && !is_participant(row) && next.is_some_and(is_participant)
}

pub fn is_points_possible(row: Row) -> bool {
    row.cells().any(|cell| cell.starts_with(['P', 'p']) && squashed(cell) == "pointspossible")
}

impl StudentSheet {
    pub fn new(sheet: Sheet) -> Result<StudentSheet> {
        let ids = ID.iter().filter_map(|heading| sheet.column(&[heading]).transpose());
        let mut list = StudentSheet {
            bot: sheet.column(BOT)?,
            name: sheet.column(NAME)?,
            name_parts: [sheet.column(FIRST_NAME)?, sheet.column(LAST_NAME)?],
            ids: ids.collect::<Result<_>>()?,
            email: sheet.column(EMAIL)?,
            worksheet: None,
            sheet,
        };
        let header = list.sheet.header();
        let begins_otherwise = [list.bot, list.name, header.column(&["username", "login"])];
        let rows = list.sheet.rows().filter(|&row| !list.is_filler(row));
        let worksheet = Worksheet::recognise(&list.sheet, rows);
        if let Some(worksheet) = worksheet.filter(|_| !begins_otherwise.contains(&Some(0))) {
            list.ids = std::iter::once(0).chain(worksheet.ids.iter().copied()).collect();
            (list.bot, list.name) = (worksheet.group, worksheet.name);
            list.worksheet = Some(worksheet);
        }
        let header = list.sheet.header();
        if list.worksheet.is_none()
            && list.rows().next().is_some_and(|row| Worksheet::is_rearranged(header, row))
        {
            let why = "this is Moodle's worksheet, but not every row begins with its participant; use it as Moodle wrote it";
            return Err(list.sheet.error_at(header, why));
        }
        if list.ids.is_empty() && list.email.is_none() && list.bot.and(list.name).is_none() {
            return Err(list
                .sheet
                .error_at(list.sheet.header(), "no column is headed id or email"));
        }
        Ok(list)
    }

    /// Whether this column is what a roster calls bot, student, id or email.
    pub fn is_main_column(&self, column: usize) -> bool {
        [self.bot, self.name, self.ids.first().copied(), self.email].contains(&Some(column))
    }

    fn identity_columns(&self) -> impl Iterator<Item = usize> {
        let named = [self.bot, self.name, self.email].into_iter().chain(self.name_parts);
        named.flatten().chain(self.ids.iter().copied())
    }

    /// The rows that are students.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.sheet.rows().filter(|&row| self.is_student(row))
    }

    fn is_student(&self, row: Row) -> bool {
        self.identity_columns().any(|column| !row.text(column).is_empty()) && !self.is_filler(row)
    }

    /// A repeated header, a sum, or a row that Canvas adds to its gradebook.
    fn is_filler(&self, row: Row) -> bool {
        let header = self.sheet.header();
        let is_text = |cell: &&str| !cell.is_empty() && parse_number(cell).is_none();
        let mut texts = row.cells().filter(is_text);
        // A student may be called Sum, but then has an id.
        let is_sum = texts.next().is_some_and(|label| {
            texts.next().is_none()
                && TOTALS.contains(&squashed(label).as_str())
                && self.ids.first().is_none_or(|&id| ["", label].contains(&row.text(id)))
        });
        let is_test_student =
            row.text(0) == "Student, Test" || (row.text(0), row.text(1)) == ("Student", "Test");
        let repeats = (0..header.width()).all(|column| row.text(column) == header.text(column));
        is_sum || repeats || is_test_student || is_points_possible(row)
    }

    /// Who the row is.
    pub fn student(&self, row: Row) -> Student {
        let cell = |column: Option<usize>| column.map_or("", |column| row.text(column));
        let id = |&column: &usize| {
            let number =
                participant(row.text(column)).filter(|_| self.worksheet.is_some() && column == 0);
            plain_id(number.map_or(row.text(column), |it| it.1)).to_owned()
        };
        Student {
            bot: cell(self.bot).into(),
            name: match cell(self.name) {
                "" => self.name_parts.map(cell).join(" ").trim().into(),
                name => name.into(),
            },
            id: self.ids.first().map(id).unwrap_or_default(),
            email: cell(self.email).into(),
            other_ids: self.ids.iter().skip(1).map(id).collect(),
            status: self.worksheet.as_ref().and_then(|worksheet| worksheet.status(row)),
            ..Student::default()
        }
    }

    /// Refuses a row whose id a spreadsheet or a stray quotation mark has spoiled.
    pub fn check_ids(&self, row: Row) -> Result<()> {
        let id = self.ids.first().map_or("", |&column| row.text(column));
        let has_swallowed = |column| {
            let later_lines = row.text(column).split(['\n', '\r']).skip(1);
            later_lines.flat_map(str::bytes).any(|byte| Some(byte) == self.sheet.delimiter)
        };
        let why = if is_rounded(id) {
            format!(
                "a spreadsheet has rounded the id to `{id}`; use the file as it was exported, or format that column as text and enter the ids again"
            )
        } else if self.identity_columns().any(has_swallowed) {
            "a name or an id runs on into the next line; look for a stray quotation mark".into()
        } else {
            return Ok(());
        };
        Err(self.sheet.error_at(row, why))
    }

    /// Finds each student by id. The places are those of [`Sheet::row`]. A student who has two
    /// rows is refused. Only a worksheet's rows are also found by their group.
    pub fn find(&self, students: &[Student]) -> Result<Vec<Match>> {
        self.rows().try_for_each(|row| self.check_ids(row))?;
        let rows = self.sheet.rows().enumerate().filter(|&(_, row)| self.is_student(row));
        let listed = rows.map(|(place, row)| {
            let mut student = self.student(row);
            if self.worksheet.is_none() {
                student.bot.clear();
            }
            (place, student)
        });
        let matches = match_students(students, listed);
        for (student, found) in students.iter().zip(&matches) {
            if let Some((first, second)) = found.place.zip(found.second_place) {
                let line = self.sheet.row(first).line;
                let why = format!("{} is on line {line} too; keep one row", student.label());
                return Err(self.sheet.error_at(self.sheet.row(second), why));
            }
        }
        Ok(matches)
    }

    /// Each student's own row, if there is one. A row with another person's name is refused.
    pub fn row_of_each(&self, students: &[Student]) -> Result<Vec<Option<Row<'_>>>> {
        let own = |(student, found): (&Student, Match)| {
            match found.place.map(|at| self.sheet.row(at)) {
            Some(row) if found.fit == Fit::Stranger => Err(self.sheet.error_at(row, format!(
                "this row is {}, but the roster gives that id to {}; correct the id or the name",
                self.student(row).label(),
                student.name
            ))),
            row => Ok(row),
        }
        };
        students.iter().zip(self.find(students)?).map(own).collect()
    }
}
