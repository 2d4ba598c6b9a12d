//! Finding the column that takes the grades.

use super::Gradebook;
use crate::course::names::{listed, squashed};
use crate::course::sheet::parse_number;
use crate::support::error::Result;
use crate::support::text::did_you_mean;

/// The title and the id in Canvas's `Mancala (4711)`, or Blackboard's `Mancala [...] |4711`.
fn assignment(heading: &str) -> Option<(&str, &str)> {
    let canvas = || heading.strip_suffix(')')?.rsplit_once('(');
    let (title, id) = canvas().or_else(|| heading.rsplit_once('|'))?;
    let is_total = ["Score", "Points", "Grade"].iter().any(|total| {
        ["Current", "Final", "Override"]
            .iter()
            .any(|kind| title.contains(&format!("{kind} {total}")))
    });
    let title = title.split(" [Total Pts").next().unwrap_or(title).trim();
    (id.parse::<u64>().is_ok() && !is_total).then_some((title, id))
}

impl Gradebook<'_> {
    pub(super) fn choose_column(&self, typed: Option<&str>, title: Option<&str>) -> Result<usize> {
        let header = &self.sheet.header;
        let columns = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..header.cells.len()).filter(|&column| is_it(header.text(column))).collect()
        };
        let called = |name: &str| {
            let name = squashed(name);
            columns(&|it| {
                let (title, id) = assignment(it).unwrap_or((it, it));
                !name.is_empty() && [it, title, id].iter().any(|it| squashed(it) == name)
            })
        };
        let assignments = columns(&|it| assignment(it).is_some());
        let guesses = match typed {
            Some(typed) => vec![called(typed)],
            None if self.is_worksheet => vec![called("grade"), self.column_before_maximum()],
            None => vec![
                title.map(called).unwrap_or_default(),
                assignments.clone(),
                columns(&|it| {
                    assignment(it).is_some()
                        && ["kalah", "mancala"].iter().any(|game| squashed(it).contains(game))
                }),
                if assignments.is_empty() { called("grade") } else { Vec::new() },
            ],
        };
        guesses.iter().find(|found| found.len() == 1).map(|found| found[0]).ok_or_else(|| {
            let choices =
                if assignments.is_empty() { columns(&|it| !it.is_empty()) } else { assignments };
            let choices: Vec<&str> =
                choices.into_iter().map(|column| header.text(column)).collect();
            let why = match typed {
                Some(typed) => {
                    format!("no one column is `{typed}`.{}", did_you_mean(typed, &choices))
                }
                None => "it is not clear which column takes the grades.".into(),
            };
            self.sheet.error_at(
                header,
                format!("{why} Give --column with one of: {}", listed(&choices, 30)),
            )
        })
    }

    /// In any language, Moodle's grade stands before the last column that has one maximum for all.
    fn column_before_maximum(&self) -> Vec<usize> {
        let Some(first) = self.sheet.rows.first() else { return Vec::new() };
        let is_maximum = |&column: &usize| {
            parse_number(first.text(column)).is_some()
                && self.students().all(|row| row.text(column) == first.text(column))
        };
        let is_grade = |&column: &usize| {
            self.students()
                .all(|row| row.text(column).is_empty() || parse_number(row.text(column)).is_some())
        };
        (2..first.cells.len())
            .filter(is_maximum)
            .map(|it| it - 1)
            .rfind(is_grade)
            .into_iter()
            .collect()
    }
}
