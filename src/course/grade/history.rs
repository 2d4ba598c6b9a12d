//! A run's grades on disk, and how they differ from the last ones.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::points::Grade;
use crate::course::names::id_key;
use crate::course::sheet::{self, Sheet, format_number, parse_number, round_cents, text_cell};
use crate::course::versioned;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::printable;
use crate::tournament::store::run::Run;

pub const GRADES: &str = "grades.csv";
const DETAILS: &str = "grades.json";
const EARLIER: &str = "earlier-grades";

#[derive(Default, Serialize, Deserialize)]
pub struct Grading {
    pub grades: Vec<Grade>,
    /// How many times each bot's games were replaced on appeal.
    pub replacements: BTreeMap<String, u32>,
}

#[derive(Debug, Serialize)]
pub struct GradeChange {
    pub bot: String,
    pub student: String,
    pub id: String,
    /// None for a student who is new.
    pub before: Option<f64>,
    /// None for a student who is no longer graded.
    pub after: Option<f64>,
    pub why: Vec<String>,
}

/// Finds a student's row among others: by id, or else by bot and name, or else by bot alone.
/// A key that several rows share finds none.
struct StudentIndex(HashMap<[String; 2], Option<usize>>);

impl StudentIndex {
    fn keys([bot, student, id]: [&str; 3]) -> impl Iterator<Item = [String; 2]> {
        let by_id = (!id.is_empty()).then(|| [String::new(), id_key(id)]);
        by_id.into_iter().chain([[bot.into(), format!(" {student}")], [bot.into(), String::new()]])
    }

    fn of<'a>(rows: impl Iterator<Item = [&'a str; 3]>) -> StudentIndex {
        let mut places = HashMap::new();
        for (at, row) in rows.enumerate() {
            for key in StudentIndex::keys(row) {
                places.entry(key).and_modify(|place| *place = None).or_insert(Some(at));
            }
        }
        StudentIndex(places)
    }

    fn find(&self, grade: &Grade) -> Option<usize> {
        StudentIndex::keys(identity(grade)).find_map(|key| *self.0.get(&key)?)
    }
}

fn identity(grade: &Grade) -> [&str; 3] {
    [&grade.bot, &grade.student, &grade.id]
}

impl Grading {
    pub fn of(run: &Run, grades: Vec<Grade>) -> Grading {
        let mut replacements = BTreeMap::new();
        for (slot, outcome) in run.games().filter(|(_, outcome)| outcome.attempt > 1) {
            for bot in [slot.players.south, slot.players.north] {
                let name = run.manifest().entrants[bot].name.clone();
                *replacements.entry(name).or_default() += outcome.attempt - 1;
            }
        }
        Grading { grades, replacements }
    }

    pub fn last(run_folder: &Path) -> Result<Option<Grading>> {
        versioned::read(&run_folder.join(DETAILS), "Delete it to grade with no comparison")
    }

    /// Writes the grades. A `grades.csv` that differs is moved aside first, to the path returned.
    pub fn write(&self, run_folder: &Path, changes: &[GradeChange]) -> Result<Option<PathBuf>> {
        let (path, csv) = (run_folder.join(GRADES), self.to_csv()?);
        let mut earlier = None;
        if let Some(old) = fs::read(&path).ok().filter(|old| *old != csv) {
            let folder = run_folder.join(EARLIER);
            fs::create_dir_all(&folder).writing(&folder)?;
            let file = |number, end| folder.join(format!("{number}{end}.csv"));
            let number = (1..u32::MAX).find(|&number| !file(number, "").exists()).unwrap_or(0);
            atomic::write(&file(number, ""), &old)?;
            atomic::write(&file(number, "-changes"), &changes_csv(changes)?)?;
            earlier = Some(file(number, ""));
        }
        atomic::write(&path, &csv)?;
        versioned::write(&run_folder.join(DETAILS), self).map(|()| earlier)
    }

    fn to_csv(&self) -> Result<Vec<u8>> {
        let scores = self.grades.first().map_or(&[][..], |grade| &grade.parts);
        let first = ["bot", "student", "id", "grade"].map(String::from).into_iter();
        let last = ["days_late", "late_penalty", "adjustment", "luck", "note"].map(String::from);
        let header = first.chain(scores.iter().map(|score| text_cell(&score.name))).chain(last);
        let rows = self.grades.iter().map(|grade| {
            let adjustment = grade.adjustments.iter().map(|it| it.points).sum();
            let numbers = (std::iter::once(grade.grade))
                .chain(grade.parts.iter().map(|score| score.points))
                .chain([grade.days_late, grade.late_penalty, adjustment]);
            let remarks = [grade.luck(), grade.note()].map(|text| text_cell(&text));
            identity(grade)
                .map(text_cell)
                .into_iter()
                .chain(numbers.map(format_number))
                .chain(remarks)
                .collect()
        });
        sheet::to_csv(std::iter::once(header.collect()).chain(rows))
    }

    /// The grades that differ from an earlier grading's.
    pub fn changes_since(&self, earlier: &Grading) -> Vec<GradeChange> {
        let index = StudentIndex::of(earlier.grades.iter().map(identity));
        let mut gone: Vec<Option<&Grade>> = earlier.grades.iter().map(Some).collect();
        let of = |grade: &Grade, before, after, why| {
            let [bot, student, id] = identity(grade).map(str::to_owned);
            GradeChange { bot, student, id, before, after, why }
        };
        let mut changes = Vec::new();
        for now in &self.grades {
            match index.find(now).and_then(|at| gone[at].take()) {
                None => changes.push(of(now, None, Some(now.grade), vec!["newly graded".into()])),
                Some(then) if then.grade == now.grade => {}
                Some(then) => {
                    let appealed =
                        self.replacements.get(&now.bot) > earlier.replacements.get(&now.bot);
                    changes.push(of(
                        now,
                        Some(then.grade),
                        Some(now.grade),
                        causes(then, now, appealed),
                    ));
                }
            }
        }
        let gone = gone.into_iter().flatten();
        changes.extend(
            gone.map(|then| of(then, Some(then.grade), None, vec!["no longer graded".into()])),
        );
        changes
    }
}

fn causes(then: &Grade, now: &Grade, appealed: bool) -> Vec<String> {
    let mut why = Vec::new();
    let remeasured = |it: &super::points::PartScore| {
        then.parts.iter().any(|old| old.name == it.name && old.measured != it.measured)
    };
    if then.bot_hash.is_some() && now.bot_hash.is_none() {
        why.push("the student's bot is no longer in the run".into());
    } else if then.bot_hash != now.bot_hash {
        why.push("the student's bot was replaced".into());
    } else if appealed {
        why.push("a game was replaced on appeal".into());
    } else if now.parts.iter().any(remeasured) {
        why.push("the same bot, but the run's other bots or games changed".into());
    }
    for score in &now.parts {
        let (name, points) = (&score.name, format_number(score.points));
        match then.parts.iter().find(|old| old.name == score.name) {
            None => why.push(format!("{name}: {points}, from a new part of the rubric")),
            Some(old) if old.points == score.points => {}
            Some(old) => why.push(format!(
                "{name}: {} to {points}, as {}",
                format_number(old.points),
                match old.measured == score.measured {
                    true => "the rubric changed".into(),
                    false => format!("it {}, and before it {}", score.measured, old.measured),
                }
            )),
        }
    }
    let dropped = then.parts.iter().filter(|old| now.parts.iter().all(|it| it.name != old.name));
    why.extend(dropped.map(|old| format!("{}: no longer in the rubric", old.name)));
    if then.late_penalty != now.late_penalty {
        let [before, after, days] =
            [then.late_penalty, now.late_penalty, now.days_late].map(format_number);
        why.push(format!("late penalty: {before} to {after}, with days late at {days}"));
    }
    let added = now.adjustments.iter().filter(|it| !then.adjustments.contains(it));
    why.extend(added.map(|it| format!("adjusted by {}: {}", format_number(it.points), it.reason)));
    let removed = then
        .adjustments
        .iter()
        .filter(|old| now.adjustments.iter().all(|it| it.reason != old.reason));
    why.extend(removed.map(|old| format!("no longer adjusted: {}", old.reason)));
    why
}

fn changes_csv(changes: &[GradeChange]) -> Result<Vec<u8>> {
    let header = ["bot", "student", "id", "before", "after", "why"].map(String::from).to_vec();
    let rows = changes.iter().map(|it| {
        let mut row = [&it.bot, &it.student, &it.id].map(|text| text_cell(text)).to_vec();
        row.extend([it.before, it.after].map(|grade| grade.map(format_number).unwrap_or_default()));
        row.push(text_cell(&it.why.join("; ")));
        row
    });
    sheet::to_csv(std::iter::once(header).chain(rows))
}

/// Raises each grade to the one in an earlier `grades.csv`, unless an override has set it.
/// An override that is new since then adds to the released grade.
pub fn keep_released(grades: &mut [Grade], released: &Path) -> Result<()> {
    if !released.exists() && released.ends_with(GRADES) {
        return Err(Error::input(format!(
            "--keep-released needs earlier grades, and {} does not exist",
            released.display()
        )));
    }
    let expected = "released grades need the columns bot and grade, as in grades.csv";
    let has = |row: sheet::Row, heading| row.column(&[heading]).is_some();
    let sheet = Sheet::read(released, expected, |row, _| has(row, "bot") && has(row, "grade"))?;
    let columns =
        ["bot", "student", "id", "grade"].map(|heading| sheet.header().column(&[heading]));
    let cells = |at: usize| columns.map(|column| column.map_or("", |it| sheet.row(at).text(it)));
    let index = StudentIndex::of(
        (0..sheet.rows().count()).map(cells).map(|[bot, name, id, _]| [bot, name, id]),
    );
    let notes = sheet.header().column(&["note"]);
    for grade in grades.iter_mut().filter(|grade| !grade.is_set_by_override) {
        let Some(at) = index.find(grade) else { continue };
        let [.., text] = cells(at);
        let not_a_grade = || sheet.error_at(sheet.row(at), format!("`{text}` is not a grade"));
        let added = added_since(grade, notes.map_or("", |column| sheet.row(at).text(column)));
        let floor = round_cents(parse_number(text).ok_or_else(not_a_grade)? + added);
        if floor > grade.grade {
            grade.adjust_to(floor, "kept at the grade that was released".into());
        }
    }
    Ok(())
}

/// The points of the overrides whose reasons a released row's note does not list.
fn added_since(grade: &Grade, note: &str) -> f64 {
    let mut listed = format!("; {note}; ");
    let mut added = 0.0;
    for adjustment in &grade.adjustments {
        let entry = format!("; {}; ", printable(&adjustment.reason));
        match listed.contains(&entry) {
            true => listed = listed.replacen(&entry, "; ", 1),
            false => added += adjustment.points,
        }
    }
    added
}
