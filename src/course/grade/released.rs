//! `--keep-released`: no grade falls below the one that its student has seen.

use std::fs;
use std::path::Path;

use mancala_referee::record::Digest;

use super::history::{GRADES, Grading, StudentIndex};
use super::measurement::amount;
use super::points::Grade;
use super::rubric::Rubric;
use crate::course::names::{listed, squashed};
use crate::course::sheet::{Row, Sheet, format_number, parse_number, round_cents};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::printable;

/// Raises each grade to the one in an earlier `grades.csv`, unless an override has set it.
/// An override that is new since then adds to the released grade.
pub fn keep_released(
    grades: &mut [Grade],
    released: &Path,
    rubric: &Rubric,
    last: Option<&Grading>,
) -> Result<()> {
    if !released.exists() && released.ends_with(GRADES) {
        return Err(Error::input(format!(
            "--keep-released needs earlier grades, and {} does not exist",
            released.display()
        )));
    }
    let expected = "released grades need the columns bot and grade, as in grades.csv";
    let has = |row: Row, heading| row.column(&[heading]).is_some();
    let sheet = Sheet::read(released, expected, |row, _| has(row, "bot") && has(row, "grade"))?;
    let sheet = sheet.of_one_class()?;
    let columns =
        ["bot", "student", "id", "grade"].map(|heading| sheet.header().column(&[heading]));
    let cells = |at: usize| columns.map(|column| column.map_or("", |it| sheet.row(at).text(it)));
    let index = StudentIndex::of(
        (0..sheet.rows().count()).map(cells).map(|[bot, name, id, _]| [bot, name, id]),
    );
    let (notes, mut capped) = (sheet.header().column(&["note"]), Vec::new());
    for grade in grades.iter_mut().filter(|grade| !grade.is_set_by_override) {
        let Some(at) = index.find(grade) else { continue };
        let [.., text] = cells(at);
        // Left out now, the grade would be in no later grades.csv to be kept.
        if let Some(why) = grade.waits_for() {
            return Err(Error::input(format!(
                "{} has a released grade of {text}, and cannot be graded now: {why}, or set the grade with an [[override]].",
                grade.label()
            )));
        }
        let not_a_grade = || sheet.error_at(sheet.row(at), format!("`{text}` is not a grade"));
        let added = added_since(grade, notes.map_or("", |column| sheet.row(at).text(column)));
        let floor = round_cents(parse_number(text).ok_or_else(not_a_grade)? + added);
        // What the student would have with full marks, the overrides included.
        let overrides: f64 = grade.adjustments.iter().map(|it| it.points).sum();
        let most = round_cents(rubric.out_of() + overrides);
        capped.extend((floor > most).then(|| format!("{} had {text}", grade.label())));
        if floor.min(most) > grade.grade {
            let reason = match floor > most {
                true => "kept at the grade that was released, as far as the maximum allows",
                false => "kept at the grade that was released",
            };
            grade.adjust_to(floor.min(most), reason.into());
        }
    }
    if has_changed(rubric, &sheet, last)? {
        log::warn!(
            "the rubric has changed since {} was written. If those grades were only a draft, grade again without --keep-released.",
            released.display()
        );
    }
    if !capped.is_empty() {
        log::warn!(
            "the rubric gives at most {}, so no more than that is kept: {}",
            amount(rubric.out_of(), "point"),
            listed(&capped, 5)
        );
    }
    Ok(())
}

/// Whether the released grades were made with other parts, points or late rules.
fn has_changed(rubric: &Rubric, released: &Sheet, last: Option<&Grading>) -> Result<bool> {
    let file = Digest::of(&[&fs::read(released.path()).reading(released.path())?]);
    if let Some(&then) = last.and_then(|last| last.rubrics.get(&file)) {
        return Ok(then != rubric.digest()?);
    }
    // A file that was edited, or that the first release wrote, can only be compared by its parts.
    let parts = || rubric.parts.iter().map(|part| (part.as_ref().name(), part.as_ref().out_of()));
    let lists_parts = released.header().column(&["latepenalty"]).is_some();
    let fits = |(name, out_of): (String, f64)| {
        released.header().column(&[&squashed(&name)]).is_some_and(|column| {
            let mut points = released.rows().filter_map(|row| parse_number(row.text(column)));
            points.all(|points| points <= round_cents(out_of))
        })
    };
    let last_parts = last.and_then(|last| last.grades.first()).map(|grade| &grade.parts);
    let differs_from_last = last_parts.is_some_and(|old| {
        let old = old.iter().map(|part| (part.name.clone(), format_number(part.out_of)));
        !old.eq(parts().map(|(name, out_of)| (name, format_number(out_of))))
    });
    Ok(lists_parts && !parts().all(fits) || differs_from_last)
}

/// The points of the overrides whose reasons a released row's note does not list.
fn added_since(grade: &Grade, note: &str) -> f64 {
    // A spreadsheet's guard against formulas may or may not have been taken off again.
    let unguarded = |text: &str| format!("; {}; ", text.replace('\'', ""));
    let (mut listed, mut added) = (unguarded(note), 0.0);
    for adjustment in &grade.adjustments {
        let entry = unguarded(&printable(&adjustment.reason));
        match listed.contains(&entry) {
            true => listed = listed.replacen(&entry, "; ", 1),
            false => added += adjustment.points,
        }
    }
    added
}
