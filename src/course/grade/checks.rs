//! Opening a run for grading: what is refused, and what the teacher is warned of.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;

use super::measures::{RunResults, opponent_of};
use super::parts::MeasuredPart;
use super::rubric::{Measure, Rubric};
use super::{GradeOptions, kept};
use crate::course::is_staff;
use crate::course::names::listed;
use crate::course::roster::Student;
use crate::engine::bots;
use crate::support::error::{Error, Result};
use crate::support::text::{counted, shell_word};
use crate::tournament::formats::Format;
use crate::tournament::manifest::Role;
use crate::tournament::review::{NodeLimit, Reviews};
use crate::tournament::store::run::{Run, read_plan};
use crate::tournament::verify::verify;

pub fn open_verified(folder: &Path, options: &GradeOptions) -> Result<Run> {
    let shown = shell_word(&folder.to_string_lossy());
    if let Format::Knockout { .. } = read_plan(folder)?.manifest().format {
        return Err(Error::input(format!(
            "{shown} is a knockout, in which a bot's games depend on the luck of the draw. Grade a round robin, a Swiss tournament or a gauntlet, such as the run that it was seeded from."
        )));
    }
    let verification = verify(folder)?;
    let run = Run::open(folder)?;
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

/// The run's review, which must be complete if one of these parts is move quality.
pub fn reviews_for(rubric: &Rubric, parts: &[usize], run: &Run) -> Result<Option<Reviews>> {
    let reviews = Reviews::load(run)?;
    match first_of_move_quality(rubric, parts) {
        Some(at) if reviews.as_ref().is_none_or(|reviews| reviews.unreviewed() > 0) => {
            let folder = shell_word(&run.folder().to_string_lossy());
            let why = format!(
                "move quality needs a review of every game; run `kalah review {folder}` first"
            );
            Err(rubric.error_at(&rubric.parts[at], why))
        }
        _ => Ok(reviews),
    }
}

fn first_of_move_quality(rubric: &Rubric, parts: &[usize]) -> Option<usize> {
    parts.iter().copied().find(|&at| rubric.parts[at].as_ref().measure == Measure::MoveQuality)
}

/// What these parts of the rubric need of a run.
pub fn results_of<'a>(
    run: &'a Run,
    students: &[Student],
    rubric: &Rubric,
    parts: &[usize],
    reviews: Option<&Reviews>,
) -> Result<RunResults<'a>> {
    let bots = students.iter().filter_map(|student| run.manifest().entrant_named(&student.bot));
    let mut ranked: HashSet<usize> = bots.collect();
    // A forgotten student gets no grade, but keeps the place that they had in the ranking.
    let entrants = &run.manifest().entrants;
    let named = parts.iter().map(|&part| opponent_of(rubric, part, entrants));
    let named = named.collect::<Result<Vec<_>>>()?;
    ranked.extend((0..entrants.len()).filter(|&at| {
        let bot = &entrants[at];
        bot.is_forgotten()
            && bot.role == Role::Player
            && (bot.was_on_roster() || !named.contains(&Some(at)))
    }));
    let mut results = RunResults::new(run, &ranked);
    if let Some(reviews) = reviews.filter(|_| first_of_move_quality(rubric, parts).is_some()) {
        results.judge(reviews)?;
        warn_of_low_effort(run, reviews);
    }
    warn_of_staff_faults(&results, students);
    Ok(results)
}

/// A run keeps the effort of a quick trial, and the moves that it reaches are the easy ones.
fn warn_of_low_effort(run: &Run, reviews: &Reviews) {
    let Some(NodeLimit(Some(nodes))) = reviews.method().chosen_effort() else { return };
    let NodeLimit(usual) =
        NodeLimit::default_for(&run.manifest().settings.rules, &run.manifest().openings);
    let (exact, moves) = reviews.exact_of_all_moves();
    if exact < moves && usual.is_none_or(|usual| nodes < usual) {
        log::warn!(
            "the review had only {} a position, so move quality rests on {exact} of {moves} moves, the last of each game. For a full one: kalah review {} --anew",
            counted(nodes, "node"),
            shell_word(&run.folder().to_string_lossy())
        );
    }
}

pub fn warn_of_unused_lateness(rubric: &Rubric, students: &[Student], measured: &[MeasuredPart]) {
    let own: Vec<f64> = students.iter().filter_map(|student| student.days_late).collect();
    let others = measured.iter().flat_map(|part| &part.found).filter_map(|found| found.days_late);
    let others: Vec<f64> = others.collect();
    let any_late = |days: &[f64]| days.iter().any(|&days| days > 0.0);
    match rubric.late.as_ref().map(|late| late.as_ref().per_run) {
        None if any_late(&own) || any_late(&others) => log::warn!(
            "some students were late, and the rubric has no [late] table, so nothing is taken off"
        ),
        Some(false) if any_late(&others) => log::warn!(
            "some students were late in another run, and only this run's days late count. To charge each run's own, put per-run = true under [late]."
        ),
        Some(_) if own.is_empty() && others.is_empty() => log::warn!(
            "the rubric has a [late] table, but no roster has a filled days_late column, so nothing is taken off"
        ),
        _ => {}
    }
}

/// A staff bot that forfeits hands out wins that nobody earned.
fn warn_of_staff_faults(results: &RunResults, students: &[Student]) {
    let (manifest, folder) = (results.run.manifest(), results.run.folder().display());
    for (bot, entrant) in manifest.entrants.iter().enumerate() {
        let name = &entrant.name;
        if !is_staff(manifest, entrant) || students.iter().any(|student| student.bot == *name) {
            continue;
        }
        let games = results.games_of(bot).filter(|game| !results.is_broken(game.opponent));
        let forfeits = games.filter(|game| game.outcome.forfeited[game.seat]).count();
        if results.is_broken(bot) {
            let why = results.why_broken(bot);
            log::warn!(
                "the staff's bot {name} {why}, so games against it in {folder} count for nobody"
            );
        } else if forfeits > 0 {
            let games = counted(forfeits, "game");
            log::warn!(
                "the staff's bot {name} forfeited {games} in {folder}, which count as the students' wins"
            );
        }
    }
}

/// A teacher who has mended or replaced a bot may have forgotten to play its games.
pub fn warn_of_changed_bots(run: &Run) {
    let changed = changed_bots(run);
    if !changed.is_empty() {
        log::warn!(
            "graded as they were in the run, although they have changed since: {}. To grade the new ones, repeat the tournament's command.",
            listed(&changed, 10)
        );
    }
}

/// The roster has the days late of a student's newest work, which must not be charged to older games.
pub fn refuse_lateness_of_unplayed_work(
    run: &Run,
    students: &[Student],
    options: &GradeOptions,
) -> Result<()> {
    let kept = kept::students(run.folder())?;
    let days = |student: &Student| student.days_late.unwrap_or(0.0);
    let has_other_days = |student: &&Student| {
        let before = kept.iter().find(|it| it.bot == student.bot && it.id == student.id);
        days(student) != before.map_or(0.0, days)
    };
    let changed = LazyCell::new(|| changed_bots(run));
    let mixed = students.iter().filter(has_other_days).filter(|it| changed.contains(&it.bot));
    let mixed: Vec<String> = mixed.map(Student::label).collect();
    if mixed.is_empty() || options.allow_unmatched {
        return Ok(());
    }
    Err(Error::input(format!(
        "the class has a newer bot than the one that played in {}, for {}, so the roster's days late may not be those of the games. \
         Repeat the tournament's command, or add --allow-unmatched to grade the old games with those days. Nothing was written.",
        shell_word(&run.folder().to_string_lossy()),
        listed(&mixed, 10)
    )))
}

/// The bots whose files in the class folder differ from those that played.
fn changed_bots(run: &Run) -> Vec<String> {
    let manifest = run.manifest();
    let folders = manifest.bot_folders.iter().map(|folder| run.folder().join(folder));
    // The class folder may be gone, or its languages not installed here, and neither matters.
    let present = folders.filter_map(|it| bots::identify(&bots::in_folder(&it).ok()?).ok());
    let has_changed = |bot: &bots::Identified| {
        manifest.entrant_named(&bot.name).is_some_and(|at| manifest.entrants[at].hash != bot.hash)
    };
    present.flatten().filter(has_changed).map(|bot| bot.name).collect()
}
