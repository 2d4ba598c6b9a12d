//! Finding the grade that belongs in each row. No student is ever matched by name.

use std::collections::{HashMap, HashSet};

use super::Gradebook;
use crate::course::grade::points::Grade;
use crate::course::names::{are_strangers, id_key, listed, participant_number, squashed};
use crate::course::roster::{EMAIL, ID, is_rounded};
use crate::course::sheet::{Row, parse_number};
use crate::support::error::Result;

fn id_in(row: &Row, column: usize) -> String {
    let may_be_moodles = |text: &&str| column == 0 || text.starts_with("Participant ");
    let participant = Some(row.text(column)).filter(may_be_moodles).and_then(participant_number);
    id_key(participant.unwrap_or(row.text(column)))
}

impl Gradebook<'_> {
    /// For each student's row, the place of its grade, if it has one.
    pub(super) fn match_rows(&self, grades: &[Grade]) -> Result<Vec<Option<usize>>> {
        let (rows, columns): (Vec<&Row>, _) = (self.students().collect(), self.id_columns());
        let teams = self.teams(grades);
        let mut by_id = HashMap::new();
        for (at, grade) in grades.iter().enumerate() {
            let id = if grade.id.is_empty() { &grade.bot } else { &grade.id };
            let keys = HashSet::from([id_key(id), id_key(&grade.email)]);
            let is_team = teams.contains_key(&squashed(&grade.student));
            for key in keys.into_iter().filter(|key| !key.is_empty() && !is_team) {
                // Two students whom the sheet cannot tell apart are both left out, and listed.
                by_id.entry(key).and_modify(|place| *place = None).or_insert(Some(at));
            }
        }
        let find = |row: &Row, column: usize| by_id.get(&id_in(row, column)).copied().flatten();

        // All rows are matched by one id column, since a number in another column may be somebody
        // else's id. It is the first column with more than half as many matches as the best.
        let matches = |&column: &usize| rows.iter().filter_map(|row| find(row, column)).count();
        let most = columns.iter().map(matches).max().unwrap_or(0);
        let main = columns.iter().copied().find(|it| 2 * matches(it) > most).unwrap_or(0);
        if let Some(row) = rows.iter().find(|row| is_rounded(row.text(main))) {
            let why = "a spreadsheet has rounded this id; use the file as it was exported";
            return Err(self.sheet.error_at(row, why));
        }
        let placed: HashSet<usize> = rows.iter().filter_map(|row| find(row, main)).collect();
        let by_login = |row: &Row| {
            let logins = columns.iter().filter(|&&it| parse_number(&id_in(row, it)).is_none());
            logins.filter_map(|&column| find(row, column)).find(|at| !placed.contains(at))
        };
        let by_team = |row: &Row| self.team_cells(row).find_map(|it| teams.get(&it).copied());
        let grade_of = |row: &&Row| by_team(row).or(find(row, main)).or_else(|| by_login(row));
        Ok(rows.iter().map(grade_of).collect())
    }

    fn id_columns(&self) -> Vec<usize> {
        let headed = ID.iter().chain(EMAIL).filter_map(|it| self.sheet.header.column(&[it]));
        match self.is_worksheet {
            true => (0..self.column).filter(|&column| column != 1).collect(),
            false => headed.collect(),
        }
    }

    /// The cells of a worksheet's row among which its group's name may be, in any language.
    fn team_cells(&self, row: &Row) -> impl Iterator<Item = String> {
        let columns = if self.is_worksheet { 2..self.column } else { 0..0 };
        columns.map(|column| squashed(row.text(column))).filter(|cell| !cell.is_empty())
    }

    /// The grades that are a group's, by its name. Moodle numbers a team's download by its group,
    /// and that number may be a participant's too.
    fn teams(&self, grades: &[Grade]) -> HashMap<String, usize> {
        let cells: HashSet<String> = self.students().flat_map(|row| self.team_cells(row)).collect();
        let named = grades.iter().map(|grade| squashed(&grade.student)).zip(0..);
        named.filter(|(name, _)| cells.contains(name)).collect()
    }

    /// In the sheet of another course or assignment, the same ids may belong to other people.
    pub(super) fn warn_of_other_names(&self, matched: &[Option<usize>], grades: &[Grade]) {
        let clash = |(row, at): (&Row, &Option<usize>)| {
            let student = &grades[(*at)?].student;
            let is_team = self.team_cells(row).any(|cell| cell == squashed(student));
            (!is_team && are_strangers(&self.name_and_id(row).0, student))
                .then(|| format!("{} gets the grade of {student}", self.label(row)))
        };
        let clashes: Vec<String> = self.students().zip(matched).filter_map(clash).collect();
        if !clashes.is_empty() {
            log::warn!(
                "the ids match, but the names do not: {}. Check that this is the right gradebook before you upload it.",
                listed(&clashes, 5)
            );
        }
    }

    fn name_and_id<'a>(&self, row: &'a Row) -> (String, &'a str) {
        let id = self.id_columns().first().copied().unwrap_or(0);
        let names = if id == 0 { 1..2 } else { 0..id.min(2) };
        let name: Vec<&str> =
            names.filter(|&it| it != self.column).map(|it| row.text(it)).collect();
        (name.join(", "), row.text(id))
    }

    /// The row's student, for a list.
    pub(super) fn label(&self, row: &Row) -> String {
        let (name, id) = self.name_and_id(row);
        format!("{name} ({id})").trim().to_owned()
    }
}
