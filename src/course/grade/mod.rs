//! `kalah grade`: a run and a rubric become grades, feedback pages and a filled gradebook.

mod checks;
mod explanation;
mod feedback;
mod feedback_zip;
pub mod gradebook;
mod history;
mod imports;
pub mod kept;
mod lateness;
mod marks;
mod measurement;
mod measures;
mod other_run;
pub mod page;
mod parts;
mod points;
mod released;
mod rubric;
mod students;
mod uncertainty;
mod waiting;

use std::path::{Path, PathBuf};

use explanation::Explainer;
pub use feedback::FEEDBACK;
pub use feedback_zip::FeedbackZip;
use gradebook::{FillSummary, Gradebook};
use history::Grading;
pub use history::{EARLIER, GRADES, GradeChange};
use imports::Imports;
pub use measures::{RunResults, opponent_of};
pub use parts::Round;
use parts::Source;
pub use points::{Grade, compute_grades};
pub use rubric::{Part, Rubric};
use serde::Serialize;
use waiting::Waiting;

use super::aliases::Aliases;
use crate::support::error::Result;
use crate::support::text::shell_word;
use crate::tournament::seed;
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::run::read_plan;

pub struct GradeOptions<'a> {
    /// Without one, the run is graded as it was the last time.
    pub rubric: Option<&'a Path>,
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
    pub feedback_zip: FeedbackZip,
    /// The students who have no grade yet.
    pub waiting: Vec<Waiting>,
    /// None at the first grading.
    pub changes: Option<Vec<GradeChange>>,
    /// Where the last `grades.csv` went, if it differs.
    pub earlier_grades: Option<String>,
    pub gradebook: Option<FillSummary>,
}

pub fn grade(run_folder: &Path, options: &GradeOptions) -> Result<Graded> {
    read_plan(run_folder)?;
    let rubric = options.rubric.map_or_else(|| kept::rubric(run_folder), Rubric::read)?;
    let _lock = RunLock::acquire(run_folder)?;
    let run = checks::open_verified(run_folder, options)?;
    let last = Grading::last(run_folder)?;
    let sources = parts::locate(&rubric, run_folder, last.as_ref())?;
    let own_parts = parts::with_source(&sources, &Source::ThisRun);
    let reviews = checks::reviews_for(&rubric, &own_parts, &run)?;

    let repeats_roster = kept::is_kept_rubric(&rubric, run_folder)
        && last.as_ref().is_some_and(|last| last.roster_was_given);
    let mut roster = students::roster_of(&run, options.roster, repeats_roster)?;
    let imports = Imports::read(&run)?;
    let book = options.gradebook.as_ref().map(|it| Gradebook::read(it, &rubric)).transpose()?;
    if let Some(book) = &book {
        book.count_lateness(&mut roster, &imports, rubric.late.is_some())?;
    }
    let students = students::with_unclaimed(&run, roster.clone(), &rubric, &own_parts)?;
    students::account_for(&run, &roster, &students[roster.len()..], options.allow_unmatched)?;
    if rubric.late.is_some() {
        checks::refuse_lateness_of_unplayed_work(&run, &roster, options)?;
    }

    let results = checks::results_of(&run, &students, &rubric, &own_parts, reviews.as_ref())?;
    let aliases = Aliases::open_for(&run, &roster)?;
    let this_run = Round {
        folder: run_folder,
        number: 0,
        results: Some(&results),
        shown_name: &|bot| aliases.name(bot).into(),
        bots: students.iter().map(|student| &*student.bot).collect(),
    };
    let measured =
        parts::measure_all(&rubric, &sources, &this_run, &students, last.as_ref(), options)?;
    let mut grades = compute_grades(&rubric, &results, &students, &measured)?;
    if let Some(released) = &options.released {
        released::keep_released(&mut grades, released, &rubric, last.as_ref())?;
    }
    let waiting = waiting::set_aside(&mut grades);
    checks::warn_of_changed_bots(&run);
    checks::warn_of_unused_lateness(&rubric, &students, &measured);
    if reviews.as_ref().is_none_or(|reviews| reviews.unreviewed() > 0) {
        let folder = shell_word(&run_folder.to_string_lossy());
        log::info!(
            "To show students their worst moves, run `kalah review {folder}` and grade again."
        );
    }
    let remedy = "play the tournament with --seed secret and another --out";
    seed::warn_of_default(run.manifest().settings.seed, remedy);

    // All that can be refused is read before anything is written.
    let filled = book
        .map(|it| it.fill(&grades, &waiting, rubric.out_of(), run_folder, options.allow_unmatched));
    let filled = filled.transpose()?;
    let mut grading = Grading::of(&run, grades);
    grading.waiting = waiting;
    grading.origins = measured.iter().map(|part| part.origin.clone()).collect();
    grading.roster_was_given = options.roster.is_some() || repeats_roster;
    grading.note_rubric(rubric.digest()?, last.as_ref())?;
    let changes = last.map(|last| grading.changes_since(&last));
    let pages = feedback::Pages {
        explainer: Explainer::new(&rubric, &measured, &run, &aliases, &students),
        measured: &measured,
        results: &results,
        reviews: reviews.as_ref(),
        aliases: &aliases,
    };
    let paths = feedback::write_pages(&pages, &grading.grades, &options.page_format)?;
    let render = |grade: &Grade| pages.render(grade, &options.page_format);
    let feedback_zip = feedback_zip::write(
        run_folder,
        &grading.grades,
        &paths,
        &imports,
        filled.as_ref(),
        render,
    )?;
    kept::write(run_folder, &rubric, roster)?;
    let earlier = grading.write(run_folder, changes.as_deref().unwrap_or_default())?;
    let last_filled = run_folder.join(gradebook::FILLED);
    if filled.is_none() && changes.iter().flatten().next().is_some() && last_filled.exists() {
        log::warn!("{} is out of date; fill it again with --gradebook", last_filled.display());
    }
    let text = |path: PathBuf| path.to_string_lossy().into_owned();
    Ok(Graded {
        out_of: rubric.out_of(),
        grades: grading.grades,
        feedback: paths.into_iter().map(text).collect(),
        feedback_zip,
        waiting: grading.waiting,
        changes,
        earlier_grades: earlier.map(text),
        gradebook: filled.map(|filled| filled.write()).transpose()?,
    })
}
