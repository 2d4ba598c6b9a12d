//! `kalah grade`: a run and a rubric become grades, feedback pages and a filled gradebook.

mod feedback;
pub mod gradebook;
mod history;
mod measures;
pub mod page;
mod points;
mod rubric;
mod uncertainty;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use feedback::FEEDBACK;
use gradebook::{FillSummary, Gradebook};
use history::Grading;
pub use history::{GRADES, GradeChange};
pub use measures::{RunResults, opponent_of};
pub use points::{Grade, compute_grades};
pub use rubric::{Measure, Rubric};
use serde::Serialize;

use super::is_staff;
use super::names::listed;
use super::roster::{Roster, Student};
use crate::engine::bots;
use crate::support::error::{Error, Result};
use crate::support::layout::ROSTER;
use crate::support::text::{counted, shell_word};
use crate::tournament::manifest::{BuildStatus, Role};
use crate::tournament::review::Reviews;
use crate::tournament::seed;
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::run::{Run, read_plan};
use crate::tournament::verify::verify;

pub struct GradeOptions<'a> {
    pub rubric: &'a Path,
    pub roster: Option<&'a Path>,
    pub gradebook: Option<gradebook::GradebookOptions<'a>>,
    /// The grades below which none may fall.
    pub released: Option<PathBuf>,
    pub allow_unfinished: bool,
    pub allow_unverified: bool,
    pub allow_unmatched: bool,
    pub page_format: page::PageFormat,
}

#[derive(Serialize)]
pub struct Graded {
    pub out_of: f64,
    pub grades: Vec<Grade>,
    /// The path of each grade's page, in the same order.
    pub feedback: Vec<String>,
    /// None at the first grading.
    pub changes: Option<Vec<GradeChange>>,
    /// Where the last `grades.csv` went, if it differs.
    pub earlier_grades: Option<String>,
    pub gradebook: Option<FillSummary>,
}

pub fn grade(run_folder: &Path, options: &GradeOptions) -> Result<Graded> {
    let rubric = Rubric::read(options.rubric)?;
    read_plan(run_folder)?;
    let _lock = RunLock::acquire(run_folder)?;
    let run = open_verified(run_folder, options)?;
    let reviews = reviews_for(&rubric, &run)?;
    let students = students_of(&run, &rubric, options.roster)?;
    let bots = students.iter().filter_map(|student| run.manifest().entrant_named(&student.bot));
    let results = RunResults::new(&run, reviews.as_ref(), &bots.collect());
    let mut grades = compute_grades(&rubric, &results, &students)?;
    if let Some(released) = &options.released {
        history::keep_released(&mut grades, released)?;
    }
    warn_of_staff_faults(&run, &students);
    warn_of_changed_bots(&run);
    let remedy = "play the tournament with --seed secret and another --out";
    seed::warn_of_default(run.manifest().settings.seed, remedy);
    warn_of_unused_lateness(&rubric, &students);

    // All that can be refused is read before anything is written.
    let book = options.gradebook.as_ref().map(|options| Gradebook::read(options, &rubric));
    let filled = book
        .transpose()?
        .map(|book| book.fill(&grades, rubric.out_of(), run_folder, options.allow_unmatched));
    let filled = filled.transpose()?;
    let grading = Grading::of(&run, grades);
    let changes = Grading::last(run_folder)?.map(|last| grading.changes_since(&last));
    let pages = feedback::write_pages(&rubric, &results, &grading.grades, &options.page_format)?;
    let earlier = grading.write(run_folder, changes.as_deref().unwrap_or_default())?;
    let last_filled = run_folder.join(gradebook::FILLED);
    if filled.is_none() && changes.iter().flatten().next().is_some() && last_filled.exists() {
        log::warn!("{} is out of date; fill it again with --gradebook", last_filled.display());
    }
    let text = |path: PathBuf| path.to_string_lossy().into_owned();
    Ok(Graded {
        out_of: rubric.out_of(),
        grades: grading.grades,
        feedback: pages.into_iter().map(text).collect(),
        changes,
        earlier_grades: earlier.map(text),
        gradebook: filled.map(|filled| filled.write()).transpose()?,
    })
}

fn open_verified(folder: &Path, options: &GradeOptions) -> Result<Run> {
    let verification = verify(folder)?;
    let run = Run::open(folder)?;
    let shown = shell_word(&folder.to_string_lossy());
    if !run.is_finished() {
        let state = format!("{} of {}", run.played(), counted(run.plan().game_count(), "game"));
        if !options.allow_unfinished {
            return Err(Error::input(format!(
                "{shown} is unfinished ({state}). Repeat its `kalah tournament` command to finish it, or add --allow-unfinished."
            )));
        }
        log::warn!("the run is unfinished ({state}), so these grades may still change");
    }
    // An unfinished run has one finding for each missing game, or one for its missing rounds.
    let expected = if run.is_finished() { 0 } else { verification.missing.max(1) };
    let faults = verification.finding_count.saturating_sub(expected);
    if faults > 0 {
        let found = format!("`kalah verify {shown}` finds {}", counted(faults, "fault"));
        if !options.allow_unverified {
            let is_cause =
                |it: &&crate::tournament::verify::Finding| it.line.is_some() || it.game.is_none();
            let first = verification.findings.iter().find(is_cause).map(|it| format!(":\n  {it}"));
            return Err(Error::input(format!(
                "{found}{}\nMend that, or add --allow-unverified.",
                first.unwrap_or_default()
            )));
        }
        log::warn!("{found}, so these grades may not stand");
    }
    Ok(run)
}

fn reviews_for(rubric: &Rubric, run: &Run) -> Result<Option<Reviews>> {
    let reviews = Reviews::load(run)?;
    let command = format!("`kalah review {}`", shell_word(&run.folder().to_string_lossy()));
    let needing = rubric.parts.iter().find(|part| part.as_ref().measure == Measure::MoveQuality);
    match needing {
        Some(part) if reviews.as_ref().is_none_or(|reviews| reviews.unreviewed() > 0) => {
            let why = format!("move quality needs a review of every game; run {command} first");
            return Err(rubric.error_at(part, why));
        }
        None if reviews.is_none() => {
            log::info!("To show students their worst moves, run {command} and grade again.");
        }
        _ => {}
    }
    Ok(reviews)
}

/// The roster's students, and one for each bot that is neither theirs nor the staff's.
fn students_of(run: &Run, rubric: &Rubric, roster: Option<&Path>) -> Result<Vec<Student>> {
    let entrants = &run.manifest().entrants;
    let folders = run.manifest().bot_folders.iter().map(|folder| run.folder().join(folder));
    let mut students = Vec::new();
    match roster {
        Some(path) => students = Roster::read(path)?.students,
        None => {
            for folder in folders {
                match folder.join(ROSTER) {
                    path if path.exists() => students.extend(Roster::read(&path)?.students),
                    _ if folder.exists() => {}
                    _ => log::warn!(
                        "{} is gone; if it had a roster, give it with --roster",
                        folder.display()
                    ),
                }
            }
        }
    }
    let players = || entrants.iter().filter(|entrant| entrant.role == Role::Player);
    for student in &mut students {
        // A roster with no bot column names each bot by its student's id or name.
        let wanted = if student.bot.is_empty() {
            vec![&student.id, &student.name]
        } else {
            vec![&student.bot]
        };
        let exact = players().find(|it| wanted.contains(&&it.name));
        let near = || {
            players()
                .find(|it| wanted.iter().any(|name| name.to_lowercase() == it.name.to_lowercase()))
        };
        if let Some(entrant) = exact.or_else(near) {
            student.bot = entrant.name.clone();
        }
    }
    let absent = students.iter().filter(|it| players().all(|entrant| entrant.name != it.bot));
    let absent: Vec<String> = absent.map(Student::label).collect();
    if !absent.is_empty() {
        log::warn!(
            "no bot in the run, and so a grade of 0, for {}. If they have been imported since, repeat the tournament's command.",
            listed(&absent, 10)
        );
    }

    let mut named = HashSet::new();
    for part in 0..rubric.parts.len() {
        named.extend(opponent_of(rubric, part, entrants)?.map(|at| &entrants[at].name));
    }
    let mut unclaimed: Vec<&str> = players()
        .filter(|it| !(named.contains(&it.name) || is_staff(run.manifest(), it)))
        .filter(|it| students.iter().all(|student| student.bot != it.name))
        .map(|it| it.name.as_str())
        .collect();
    unclaimed.sort_unstable();
    if !students.is_empty() && !unclaimed.is_empty() {
        log::warn!(
            "not in the roster, and graded under the bot's name: {}",
            listed(&unclaimed, 10)
        );
    }
    students.extend(unclaimed.iter().map(|&bot| Student { bot: bot.into(), ..Student::default() }));
    if students.is_empty() {
        return Err(Error::input(
            "there is nobody to grade: the rubric names every bot as an opponent",
        ));
    }
    Ok(students)
}

fn warn_of_unused_lateness(rubric: &Rubric, students: &[Student]) {
    let mut days = students.iter().filter_map(|student| student.days_late);
    match rubric.late {
        None if days.any(|days| days > 0.0) => log::warn!(
            "some students were late, and the rubric has no [late] table, so nothing is taken off"
        ),
        Some(_) if days.next().is_none() => log::warn!(
            "the rubric has a [late] table, but no roster has a filled days_late column, so nothing is taken off"
        ),
        _ => {}
    }
}

/// A staff bot that forfeits hands out wins that nobody earned.
fn warn_of_staff_faults(run: &Run, students: &[Student]) {
    let entrants = &run.manifest().entrants;
    let mut forfeits = vec![0_usize; entrants.len()];
    for (slot, outcome) in run.games() {
        for seat in mancala_referee::rules::Side::BOTH {
            forfeits[slot.players[seat]] += usize::from(outcome.forfeited[seat]);
        }
    }
    let is_graded = |name: &String| students.iter().any(|student| student.bot == *name);
    let failing = entrants.iter().zip(forfeits).filter(|&(_, count)| count > 0);
    for (entrant, count) in
        failing.filter(|(it, _)| is_staff(run.manifest(), it) && !is_graded(&it.name))
    {
        let cause = if entrant.build == BuildStatus::Failed { "did not build, and " } else { "" };
        log::warn!(
            "the staff's bot {} {cause}forfeited {}, which count as the students' wins",
            entrant.name,
            counted(count, "game")
        );
    }
}

/// A teacher who has mended or replaced a bot may have forgotten to play its games.
fn warn_of_changed_bots(run: &Run) {
    let manifest = run.manifest();
    let folders = manifest.bot_folders.iter().map(|folder| run.folder().join(folder));
    // The class folder may be gone, or its languages not installed here, and neither matters.
    let present = folders.filter_map(|it| bots::identify(&bots::in_folder(&it).ok()?).ok());
    let has_changed = |bot: &bots::Identified| {
        manifest.entrant_named(&bot.name).is_some_and(|at| manifest.entrants[at].hash != bot.hash)
    };
    let changed: Vec<String> = present.flatten().filter(has_changed).map(|bot| bot.name).collect();
    if !changed.is_empty() {
        log::warn!(
            "graded as they were in the run, although they have changed since: {}. To grade the new ones, repeat the tournament's command.",
            listed(&changed, 10)
        );
    }
}
