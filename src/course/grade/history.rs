//! A run's grades on disk, and how they differ from the last ones.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::parts::Origin;
use super::points::{Grade, PartScore};
use super::waiting::Waiting;
use crate::course::names::id_key;
use crate::course::sheet::{self, format_number, text_cell};
use crate::course::versioned;
use crate::support::atomic;
use crate::support::error::{IoContext, Result};
use crate::tournament::store::run::Run;

pub const GRADES: &str = "grades.csv";
const DETAILS: &str = "grades.json";
pub const EARLIER: &str = "earlier-grades";
/// Raised when a release corrects a measure. The first release's files have none, which reads as 0.
const MEASURES_VERSION: u32 = 1;
const CORRECTED: &str = "this release of kalah corrects the measures of the version that graded before: \
    no fault earns points, games against broken bots do not count, and move quality is a mean over the games";

#[derive(Default, Serialize, Deserialize)]
pub struct Grading {
    pub grades: Vec<Grade>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<Waiting>,
    /// How many times each bot's games were replaced on appeal.
    pub replacements: BTreeMap<String, u32>,
    #[serde(default)]
    measures_version: u32,
    /// For each part of the rubric.
    #[serde(default)]
    pub origins: Vec<Origin>,
    /// Whether `--roster` stood in for the class's own.
    #[serde(default)]
    pub roster_was_given: bool,
    /// For the hash of each `grades.csv` that the run has had, that of its rubric.
    #[serde(default)]
    pub rubrics: BTreeMap<Digest, Digest>,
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
pub struct StudentIndex(HashMap<[String; 2], Option<usize>>);

impl StudentIndex {
    fn keys([bot, student, id]: [&str; 3]) -> impl Iterator<Item = [String; 2]> {
        let by_id = (!id.is_empty()).then(|| [String::new(), id_key(id)]);
        by_id.into_iter().chain([[bot.into(), format!(" {student}")], [bot.into(), String::new()]])
    }

    pub fn of<'a>(rows: impl Iterator<Item = [&'a str; 3]>) -> StudentIndex {
        let mut places = HashMap::new();
        for (at, row) in rows.enumerate() {
            for key in StudentIndex::keys(row) {
                places.entry(key).and_modify(|place| *place = None).or_insert(Some(at));
            }
        }
        StudentIndex(places)
    }

    pub fn find(&self, grade: &Grade) -> Option<usize> {
        self.find_row(grade.identity())
    }

    pub fn find_row(&self, row: [&str; 3]) -> Option<usize> {
        StudentIndex::keys(row).find_map(|key| *self.0.get(&key)?)
    }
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
        Grading { grades, replacements, measures_version: MEASURES_VERSION, ..Grading::default() }
    }

    pub fn last(run_folder: &Path) -> Result<Option<Grading>> {
        versioned::read(&run_folder.join(DETAILS), "Delete it to grade with no comparison")
    }

    /// Notes which rubric these grades follow, and carries over the same for the earlier ones.
    pub fn note_rubric(&mut self, rubric: Digest, last: Option<&Grading>) -> Result<()> {
        self.rubrics = last.map(|last| last.rubrics.clone()).unwrap_or_default();
        self.rubrics.insert(Digest::of(&[&self.to_csv()?]), rubric);
        Ok(())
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
            grade
                .identity()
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
        let index = StudentIndex::of(earlier.grades.iter().map(Grade::identity));
        let mut gone: Vec<Option<&Grade>> = earlier.grades.iter().map(Some).collect();
        let of = |grade: &Grade, before, after, why| {
            let [bot, student, id] = grade.identity().map(str::to_owned);
            GradeChange { bot, student, id, before, after, why }
        };
        let mut changes = Vec::new();
        for now in &self.grades {
            match index.find(now).and_then(|at| gone[at].take()) {
                None => changes.push(of(now, None, Some(now.grade), vec!["newly graded".into()])),
                Some(then) if then.grade == now.grade => {}
                Some(then) => {
                    let why = self.causes(earlier, then, now);
                    changes.push(of(now, Some(then.grade), Some(now.grade), why));
                }
            }
        }
        let gone = gone.into_iter().flatten();
        changes.extend(
            gone.map(|then| of(then, Some(then.grade), None, vec!["no longer graded".into()])),
        );
        changes
    }

    fn causes(&self, earlier: &Grading, then: &Grade, now: &Grade) -> Vec<String> {
        let is_corrected = earlier.measures_version < MEASURES_VERSION;
        let is_redefined = |name: &str| {
            let digest = |grading: &Grading, grade: &Grade| {
                let place = grade.parts.iter().position(|part| part.name == name)?;
                grading.origins.get(place).map(|origin| origin.digest)
            };
            digest(earlier, then).is_some_and(|old| Some(old) != digest(self, now))
        };
        let differs = |old: &PartScore, new: &PartScore| match is_corrected {
            _ if is_redefined(&new.name) => false,
            // Those files hold only the words, which have changed, but which end with the share.
            true if new.found.standing.is_none() => {
                let share = |it: &PartScore| it.found.measured.rsplit('(').next().map(String::from);
                share(old) != share(new)
            }
            true => old.found.measured != new.found.measured,
            false => (old.found.score, old.found.possible) != (new.found.score, new.found.possible),
        };
        let has_moved = |new: &PartScore| {
            let old = then.parts.iter().find(|old| old.name == new.name);
            old.is_some_and(|old| old.points != new.points && differs(old, new))
        };
        let is_remeasured = (now.parts.iter().zip(&self.origins))
            .any(|(score, origin)| origin.is_from_own_games() && has_moved(score));
        let mut why = Vec::new();
        if then.bot_hash.is_some() && now.bot_hash.is_none() {
            why.push("the student's bot is no longer in the run".into());
        } else if then.bot_hash != now.bot_hash {
            why.push("the student's bot was replaced".into());
        } else if self.replacements.get(&now.bot) > earlier.replacements.get(&now.bot) {
            why.push("a game was replaced on appeal".into());
        } else if is_remeasured && is_corrected {
            why.push(CORRECTED.into());
        } else if is_remeasured {
            why.push(
                "the same bot, but the run's other bots or games changed, or their review".into(),
            );
        }
        for score in &now.parts {
            let (name, points) = (&score.name, format_number(score.points));
            match then.parts.iter().find(|old| old.name == score.name) {
                None => why.push(format!("{name}: {points}, from a new part of the rubric")),
                Some(old) if old.points == score.points => {}
                Some(old) => {
                    let (before, after) = (&old.found.measured, &score.found.measured);
                    let cause = match differs(old, score) {
                        true => format!("it {after}, and before it {before}"),
                        false => "the rubric changed".into(),
                    };
                    why.push(format!(
                        "{name}: {} to {points}, as {cause}",
                        format_number(old.points)
                    ));
                }
            }
        }
        why.extend(other_causes(then, now));
        why
    }
}

/// The causes that are not a part's points.
fn other_causes(then: &Grade, now: &Grade) -> Vec<String> {
    let mut why = Vec::new();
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
