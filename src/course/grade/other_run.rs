//! The parts of a rubric that come from another run, such as an earlier week's.

use std::collections::HashSet;
use std::path::Path;

use super::history::Grading;
use super::measurement::Measurement;
use super::parts::{MeasuredPart, Round};
use super::rubric::Rubric;
use super::{GradeOptions, checks, kept, students};
use crate::course::aliases;
use crate::course::matching::{Fit, Match, match_students};
use crate::course::names::listed;
use crate::course::roster::Student;
use crate::support::error::{Error, Result};
use crate::support::layout::MANIFEST;
use crate::tournament::seed;
use crate::tournament::store::run::Run;

pub struct Request<'a> {
    pub rubric: &'a Rubric,
    /// The places in the rubric of the parts that name the other run.
    pub parts: &'a [usize],
    /// The run being graded, and its students.
    pub this_run: &'a Round<'a>,
    pub students: &'a [Student],
    pub options: &'a GradeOptions<'a>,
}

impl Request<'_> {
    /// One for each of `parts`.
    pub fn measure(&self, folder: &Path, number: usize) -> Result<Vec<MeasuredPart>> {
        let Request { rubric, parts, options, .. } = *self;
        let shown_name = &|_| String::new();
        let mut round = Round { folder, number, results: None, shown_name, bots: Vec::new() };
        let first_file = rubric.parts[parts[0]].as_ref().measure.score_file();
        if let Some(file) = first_file.filter(|_| !folder.join(MANIFEST).exists()) {
            let bots = round.scores(rubric, parts[0], file)?.rows.into_keys();
            let theirs: Vec<Student> =
                bots.map(|bot| Student { bot, ..Student::default() }).collect();
            return self.measure_in(round, &theirs);
        }
        let run = checks::open_verified(folder, options)?;
        let theirs = students::with_unclaimed(&run, self.roster_of(&run)?, rubric, parts)?;
        if rubric.late.as_ref().is_some_and(|late| late.as_ref().per_run) {
            checks::refuse_lateness_of_unplayed_work(&run, &theirs, options)?;
        }
        let reviews = checks::reviews_for(rubric, parts, &run)?;
        let results = checks::results_of(&run, &theirs, rubric, parts, reviews.as_ref())?;
        if parts.iter().any(|&at| rubric.parts[at].as_ref().measure.is_from_games()) {
            let remedy = format!("play {} anew with --seed secret", folder.display());
            seed::warn_of_default(run.manifest().settings.seed, &remedy);
        }
        let is_public = aliases::public_bots(&run, &[&theirs, self.students].concat());
        let shown_name = |bot: usize| match is_public[bot] {
            true => results.entrant(bot).name.clone(),
            false => "a classmate's bot".into(),
        };
        (round.results, round.shown_name) = (Some(&results), &shown_name);
        self.measure_in(round, &theirs)
    }

    /// If one class folder served both runs, its roster now describes the later one.
    fn roster_of(&self, run: &Run) -> Result<Vec<Student>> {
        let folders = |run: &Run| {
            let folders = run.manifest().bot_folders.iter().map(|it| run.folder().join(it));
            folders.filter_map(|folder| dunce::canonicalize(folder).ok()).collect::<HashSet<_>>()
        };
        let is_shared =
            self.this_run.results.is_some_and(|own| !folders(own.run).is_disjoint(&folders(run)));
        let late = self.rubric.late.as_ref().filter(|late| late.as_ref().per_run);
        if let Some(late) = late.filter(|_| is_shared && !kept::has_roster(run.folder())) {
            let why = format!(
                "{0} was played from the same class folder as this run, so its own days late are not known. Grade {0} once, with that round's --roster.",
                run.folder().display()
            );
            return Err(self.rubric.error_at(late, why));
        }
        let was_given = Grading::last(run.folder())?.is_some_and(|last| last.roster_was_given);
        students::roster_of(run, None, is_shared || was_given)
    }

    fn measure_in<'a>(
        &self,
        mut round: Round<'a>,
        theirs: &'a [Student],
    ) -> Result<Vec<MeasuredPart>> {
        let rows = self.rows_in(round.folder, theirs)?;
        round.bots = rows.iter().map(|row| row.map_or("", |row| &row.bot)).collect();
        let doubts = self.account_for_both_sides(round.folder, &rows, theirs);
        let mut measured = Vec::new();
        for &at in self.parts {
            let mut part = round.measure(self.rubric, at)?;
            for ((found, row), doubt) in part.found.iter_mut().zip(&rows).zip(&doubts) {
                if let Some(doubt) = doubt {
                    *found = Measurement::in_doubt(doubt.clone());
                }
                found.days_late = row.and_then(|row| row.days_late);
            }
            measured.push(part);
        }
        Ok(measured)
    }

    /// Each student's row in the other run's roster. Bots may be renamed and groups may change
    /// between rounds, so the id decides wherever both rosters have one.
    fn rows_in<'a>(
        &self,
        folder: &Path,
        theirs: &'a [Student],
    ) -> Result<Vec<Option<&'a Student>>> {
        // With a bot's name in it, a row would be taken for that of a group's member.
        let people = theirs.iter().map(|row| Student { bot: String::new(), ..row.clone() });
        let matches = match_students(self.students, people.enumerate());
        let row = |(student, found): (&Student, Match)| match found.place.map(|at| &theirs[at]) {
            Some(row) if found.fit == Fit::Stranger => Err(Error::input(format!(
                "the roster of {} has {} where this run's has {}; correct the id or the name",
                folder.display(),
                row.label(),
                student.label()
            ))),
            Some(row) => Ok(Some(row)),
            None => {
                let rows = theirs.iter().filter(|row| row.id.is_empty() || student.id.is_empty());
                let mut rows = rows.filter(|row| !row.bot.is_empty() && row.bot == student.bot);
                Ok(rows.clone().find(|row| row.name == student.name).or_else(|| rows.next()))
            }
        };
        self.students.iter().zip(matches).map(row).collect()
    }

    /// For each student, a doubt if one of the bots that are left over may be theirs.
    fn account_for_both_sides(
        &self,
        folder: &Path,
        rows: &[Option<&Student>],
        theirs: &[Student],
    ) -> Vec<Option<String>> {
        let taken: HashSet<&str> = rows.iter().flatten().map(|row| &*row.bot).collect();
        let left_over: Vec<&Student> =
            theirs.iter().filter(|it| !taken.contains(&*it.bot)).collect();
        let labels: Vec<String> = left_over.iter().map(|row| row.label()).collect();
        let ids_fit = rows.iter().flatten().any(|row| !row.id.is_empty());
        let (folder, mut absent) = (folder.display(), Vec::new());
        let doubt = |(student, row): (&Student, &Option<&Student>)| {
            let is_other = |it: &&Student| ids_fit && !it.id.is_empty() && !student.id.is_empty();
            if row.is_some() {
                None
            } else if self.options.allow_unmatched
                || student.bot.is_empty()
                || left_over.iter().all(is_other)
            {
                absent.push(student.label());
                None
            } else {
                Some(format!(
                    "{folder} has no bot of theirs, while {} there fit nobody here. Give each student the same id in both runs' rosters, or add --allow-unmatched if they did not take part",
                    listed(&labels, 5)
                ))
            }
        };
        let doubts = self.students.iter().zip(rows).map(doubt).collect();
        if !absent.is_empty() {
            log::warn!("not in {folder}, and so 0 for its parts: {}", listed(&absent, 10));
        }
        if !labels.is_empty() {
            log::warn!(
                "in {folder} but not in this run's roster, and so not graded: {}",
                listed(&labels, 10)
            );
        }
        doubts
    }
}
