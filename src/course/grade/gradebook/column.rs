//! Finding the column that takes the grades.

use crate::course::names::{listed, squashed};
use crate::course::sheet::parse_number;
use crate::course::student_sheet::StudentSheet;
use crate::support::error::Result;
use crate::support::text::did_you_mean;

/// The title and the id in Canvas's `Mancala (4711)` or Blackboard's `Mancala [...] |4711`.
/// Brightspace's `Mancala Points Grade <...>` has a title alone.
pub fn assignment(heading: &str) -> Option<(&str, &str)> {
    if let Some((title, _)) = heading.split_once(" Points Grade") {
        return Some((title, ""));
    }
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

/// Blackboard and Brightspace put the maximum into the heading.
pub fn maximum_in(heading: &str) -> Option<&str> {
    let (_, rest) = heading.split_once("[Total Pts:").or(heading.split_once("MaxPoints:"))?;
    rest.trim_start().split([' ', ']', '>']).next().filter(|it| parse_number(it).is_some())
}

pub fn choose(list: &StudentSheet, typed: Option<&str>, title: Option<&str>) -> Result<usize> {
    let header = list.sheet.header();
    let columns = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..header.width())
            .filter(|&it| is_it(header.text(it)) && !list.is_main_column(it))
            .collect()
    };
    let called = |name: &str| {
        let name = squashed(name);
        columns(&|it| {
            let (title, id) = assignment(it).unwrap_or((it, it));
            !name.is_empty() && [it, title, id].iter().any(|it| squashed(it) == name)
        })
    };
    let assignments = columns(&|it| assignment(it).is_some());
    let guesses = match (typed, &list.worksheet) {
        (Some(typed), _) => vec![called(typed)],
        (None, Some(worksheet)) => vec![Vec::from_iter(worksheet.grade)],
        (None, None) => vec![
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
        let choices: Vec<&str> = choices.into_iter().map(|column| header.text(column)).collect();
        let why = match typed {
            Some(typed) => format!("no one column is `{typed}`.{}", did_you_mean(typed, &choices)),
            None => "it is not clear which column takes the grades.".into(),
        };
        let choices = listed(&choices, 30);
        list.sheet.error_at(header, format!("{why} Give --column with one of: {choices}"))
    })
}
