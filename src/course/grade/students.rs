//! Who is graded: a run's roster, and the bots that no roster names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::kept;
use super::measures::opponent_of;
use super::rubric::Rubric;
use crate::course::is_staff;
use crate::course::matching::Mismatches;
use crate::course::names::{listed, squashed};
use crate::course::roster::{Roster, Student};
use crate::course::sheet::text_cell;
use crate::support::error::{Error, Result};
use crate::support::layout::{NOT_IMPORTED, ROSTER};
use crate::tournament::manifest::{Entrant, Role};
use crate::tournament::store::run::Run;

/// The students of the roster that is `given`, or else of the class's own, or else of the one
/// that the run kept. Each has the name that their bot has in the run.
pub fn roster_of(run: &Run, given: Option<&Path>, prefer_kept: bool) -> Result<Vec<Student>> {
    let folders = || run.manifest().bot_folders.iter().map(|folder| run.folder().join(folder));
    let mut paths: Vec<_> = folders().map(|it| it.join(ROSTER)).filter(|it| it.exists()).collect();
    let gone: Vec<_> = folders().filter(|folder| !folder.exists()).collect();
    let is_incomplete = paths.is_empty() || !gone.is_empty();
    if let Some(path) = given {
        paths = vec![path.into()];
    } else if kept::has_roster(run.folder()) && (prefer_kept || is_incomplete) {
        paths = vec![kept::roster_path(run.folder())];
        log::info!("The roster is {}, from the last grading.", paths[0].display());
    } else if !kept::rubric_path(run.folder()).exists() {
        for folder in gone {
            log::warn!("{} is gone; if it had a roster, give it with --roster", folder.display());
        }
    }
    let mut students = Vec::new();
    for path in paths {
        students.extend(Roster::read(&path)?.students);
    }
    if let Some(path) = given.filter(|_| students.is_empty()) {
        return Err(Error::input(format!("{} has no student below its header", path.display())));
    }
    for student in &mut students {
        // The roster may be Moodle's worksheet.
        if let (None, Some(status)) =
            (student.days_late, student.status.take().filter(|it| it.is_submitted))
        {
            let unreadable = |words| {
                Error::input(format!(
                    "the roster says `{words}` of {}; add a column days_late, with the number",
                    student.label()
                ))
            };
            student.days_late = Some(status.days_late.map_err(unreadable)?);
        }
        // A roster with no bot column names each bot by its student's id or name.
        let wanted = if student.bot.is_empty() {
            vec![&student.id, &student.name]
        } else {
            vec![&student.bot]
        };
        let exact = players(run).find(|it| wanted.contains(&&it.name));
        let near = || {
            let plain = |name: &str| text_cell(name).to_lowercase();
            players(run).find(|it| wanted.iter().any(|name| plain(name) == plain(&it.name)))
        };
        if let Some(entrant) = exact.or_else(near) {
            student.bot = entrant.name.clone();
        }
    }
    Ok(students)
}

fn players(run: &Run) -> impl Iterator<Item = &Entrant> {
    run.manifest().entrants.iter().filter(|entrant| entrant.role == Role::Player)
}

/// The roster's students, and then one for each bot that is not theirs, the staff's, or the
/// opponent in one of these parts.
pub fn with_unclaimed(
    run: &Run,
    mut students: Vec<Student>,
    rubric: &Rubric,
    parts: &[usize],
) -> Result<Vec<Student>> {
    let (entrants, mut named) = (&run.manifest().entrants, HashSet::new());
    for &part in parts {
        named.extend(opponent_of(rubric, part, entrants)?.map(|at| &entrants[at].name));
    }
    let mut unclaimed: Vec<&str> = players(run)
        .filter(|it| {
            !(named.contains(&it.name) || is_staff(run.manifest(), it) || it.is_forgotten())
        })
        .filter(|it| students.iter().all(|student| student.bot != it.name))
        .map(|it| it.name.as_str())
        .collect();
    unclaimed.sort_unstable();
    students.extend(unclaimed.iter().map(|&bot| Student { bot: bot.into(), ..Student::default() }));
    Ok(students)
}

/// Says who is on one side only: a student with no bot, or a bot with no student. Both at once are
/// refused, and so is a bot that was imported and has not played.
pub fn account_for(
    run: &Run,
    roster: &[Student],
    unclaimed: &[Student],
    allow_unmatched: bool,
) -> Result<()> {
    let absent = roster.iter().filter(|it| run.manifest().entrant_named(&it.bot).is_none());
    let has_work = |student: &&Student| {
        let mut folders =
            run.manifest().bot_folders.iter().map(|it| run.folder().join(it).join(&student.bot));
        !student.bot.is_empty() && folders.any(|it| it.is_dir() && !it.join(NOT_IMPORTED).exists())
    };
    let unplayed: Vec<String> = absent.clone().filter(has_work).map(Student::label).collect();
    if !unplayed.is_empty() && !allow_unmatched {
        return Err(Error::input(format!(
            "the class has a bot that is not in the run, for {}. Repeat the tournament's command, or add --allow-unmatched to give them 0.",
            listed(&unplayed, 10)
        )));
    }
    // A member of a group leaves no bot over when their cell is mistyped.
    for student in absent.clone().filter(|it| !allow_unmatched && !squashed(&it.bot).is_empty()) {
        if let Some(meant) = players(run).find(|it| squashed(&it.name) == squashed(&student.bot)) {
            return Err(Error::input(format!(
                "the roster gives {} the bot `{}`, which is not in the run. Did you mean `{}`? Correct the roster, or add --allow-unmatched to give them 0.",
                student.label(),
                student.bot,
                meant.name
            )));
        }
    }
    let absent: Vec<String> = absent.map(Student::label).collect();
    let mut mismatches = Mismatches::default();
    mismatches.left_over = unclaimed.iter().map(Student::label).collect();
    mismatches.empty_handed.clone_from(&absent);
    let remedy = "Put each bot's name into the roster's column `bot`, or use the roster.csv that `kalah import` wrote.";
    mismatches.settle("the roster", remedy, allow_unmatched)?;
    if !absent.is_empty() {
        log::warn!(
            "no bot in the run, and so 0 for all that comes from it, for {}. If they have been imported since, repeat the tournament's command.",
            listed(&absent, 10)
        );
    }
    // These handed something in, and `import` could not unpack it.
    let is_unopened = |student: &&Student| {
        let mut folders = run.manifest().bot_folders.iter().map(|it| run.folder().join(it));
        let why =
            |class: PathBuf| std::fs::read_to_string(class.join(&student.bot).join(NOT_IMPORTED));
        folders.any(|class| why(class).is_ok_and(|why| !why.contains("was handed in")))
    };
    let unopened = Vec::from_iter(roster.iter().filter(is_unopened).map(Student::label));
    if !unopened.is_empty() {
        log::warn!(
            "`kalah import` could not unpack the work of {}, so it gets 0 unseen. The folder's {NOT_IMPORTED} says why. Import a mended copy with --id, and repeat the tournament's command.",
            listed(&unopened, 10)
        );
    }
    match (roster, unclaimed) {
        ([], []) => {
            let why = "there is nobody to grade: the rubric names every bot as an opponent";
            return Err(Error::input(why));
        }
        ([], _) | (_, []) => {}
        _ => log::warn!(
            "not in the roster, and graded under the bot's name: {}",
            listed(&unclaimed.iter().map(Student::label).collect::<Vec<_>>(), 10)
        ),
    }
    Ok(())
}
