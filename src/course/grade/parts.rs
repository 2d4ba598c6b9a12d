//! Measuring each part of a rubric for every student, wherever its results are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::history::{Grading, StudentIndex};
use super::measurement::Measurement;
use super::measures::{Opponent, RunResults};
use super::rubric::{Measure, Rubric};
use super::{GradeOptions, kept, marks, other_run};
use crate::course::names::listed;
use crate::course::roster::Student;
use crate::course::scores::{Score, ScoreFile, Scores};
use crate::support::error::Result;
use crate::support::text::{counted, missing_path, shell_word};
use crate::tournament::manifest::{BuildStatus, Manifest};

/// With fewer different games or judged moves than these, a share is mostly luck.
const FEW_GAMES: u64 = 6;
const FEW_MOVES: u64 = 30;

/// Where a part's results are read.
#[derive(Clone, PartialEq)]
pub enum Source {
    ThisRun,
    OtherRun(PathBuf),
    Sheet(PathBuf),
    /// This part of the last grading.
    Kept(usize),
}

pub struct MeasuredPart {
    pub origin: Origin,
    /// For each student.
    pub found: Vec<Measurement>,
}

/// What `grades.json` keeps about a part, besides each student's result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    /// Of the keys that say what the part measures.
    pub digest: Digest,
    /// 0 for the run being graded, and another number for each other run. Marks have none.
    pub run: Option<usize>,
    pub measure: Measure,
    /// The bot that `against` names, as students may see it.
    pub opponent: Option<String>,
}

impl Origin {
    pub fn of(rubric: &Rubric, part: usize, run: Option<usize>) -> Origin {
        let part = rubric.parts[part].as_ref();
        Origin { digest: part.digest(), run, measure: part.measure, opponent: None }
    }

    pub fn is_from_own_games(&self) -> bool {
        self.run == Some(0) && self.measure.is_from_games()
    }
}

/// One source for each part. What is not at hand is taken from the last grading.
pub fn locate(rubric: &Rubric, run_folder: &Path, last: Option<&Grading>) -> Result<Vec<Source>> {
    let is_kept_rubric = kept::is_kept_rubric(rubric, run_folder);
    let origins = last.map_or(&[][..], |last| &last.origins);
    let source = |place: &toml::Spanned<_>| {
        let part: &super::rubric::Part = place.as_ref();
        let Some(path) = part.run.as_ref().or(part.file.as_ref()) else {
            return Ok(Source::ThisRun);
        };
        let (path, kept) =
            (rubric.beside(path), origins.iter().position(|it| it.digest == part.digest()));
        Ok(match kept.filter(|_| is_kept_rubric || !path.exists()) {
            Some(at) if origins[at].run == Some(0) => Source::ThisRun,
            Some(at) => {
                if !is_kept_rubric {
                    let (path, name) = (path.display(), part.name());
                    log::warn!(
                        "{path} is not there, so `{name}` has the results that the run kept from its last grading"
                    );
                }
                Source::Kept(at)
            }
            None if !path.exists() => {
                let why = format!("{} Paths start at the rubric's folder.", missing_path(&path));
                return Err(rubric.error_at(place, why));
            }
            None if part.file.is_some() => Source::Sheet(path),
            None if same_file::is_same_file(&path, run_folder).unwrap_or(false) => Source::ThisRun,
            None => Source::OtherRun(path),
        })
    };
    rubric.parts.iter().map(source).collect()
}

/// The places in the rubric of the parts that have this source.
pub fn with_source(sources: &[Source], source: &Source) -> Vec<usize> {
    (0..sources.len()).filter(|&at| sources[at] == *source).collect()
}

/// The students' bots in one run, or in a folder that has only a file of scores.
pub struct Round<'a> {
    pub folder: &'a Path,
    /// 0 for the run being graded.
    pub number: usize,
    pub results: Option<&'a RunResults<'a>>,
    /// The name under which students may see an entrant.
    pub shown_name: &'a dyn Fn(usize) -> String,
    /// The name of each student's bot.
    pub bots: Vec<&'a str>,
}

/// Every part of the rubric, in its order.
pub fn measure_all(
    rubric: &Rubric,
    sources: &[Source],
    this_run: &Round,
    students: &[Student],
    last: Option<&Grading>,
    options: &GradeOptions,
) -> Result<Vec<MeasuredPart>> {
    let mut measured = BTreeMap::new();
    for (at, source) in sources.iter().enumerate() {
        let first_of_its_run = |run: &PathBuf| {
            rubric.parts.iter().position(|it| it.as_ref().run.as_ref() == Some(run))
        };
        let number =
            rubric.parts[at].as_ref().run.as_ref().and_then(first_of_its_run).map(|it| it + 1);
        let part = match (source, last) {
            _ if measured.contains_key(&at) => continue,
            (Source::Sheet(path), _) => MeasuredPart {
                origin: Origin::of(rubric, at, None),
                found: marks::read(rubric.parts[at].as_ref(), path, students)?,
            },
            (Source::Kept(place), Some(last)) => MeasuredPart {
                origin: Origin { run: number, ..last.origins[*place].clone() },
                found: kept_results(last, *place, students),
            },
            (Source::OtherRun(folder), _) => {
                let parts = with_source(sources, source);
                let request =
                    other_run::Request { rubric, parts: &parts, this_run, students, options };
                let found = request.measure(folder, at + 1)?;
                measured.extend(parts.iter().copied().zip(found));
                continue;
            }
            _ => this_run.measure(rubric, at)?,
        };
        measured.insert(at, part);
    }
    let measured: Vec<MeasuredPart> = measured.into_values().collect();
    warn_of_thin_evidence(rubric, &measured, students);
    Ok(measured)
}

fn kept_results(last: &Grading, part: usize, students: &[Student]) -> Vec<Measurement> {
    let graded =
        last.grades.iter().map(|it| (it.identity(), it.parts.get(part).map(|it| &it.found)));
    let waiting = last.waiting.iter().map(|it| (it.identity(), it.parts.get(part)));
    let rows: Vec<_> = graded.chain(waiting).collect();
    let index = StudentIndex::of(rows.iter().map(|row| row.0));
    let kept = |student: &Student| {
        let ([_, name, id], found) =
            rows[index.find_row([&student.bot, &student.name, &student.id])?];
        // A partner's result will not do, though the bot is the same.
        found.filter(|_| id == student.id || name == student.name).cloned()
    };
    let doubt = "the run kept no result from its last grading. Give --rubric, with the sheets and runs that it names";
    students
        .iter()
        .map(|it| kept(it).unwrap_or_else(|| Measurement::in_doubt(doubt.into())))
        .collect()
}

impl Round<'_> {
    pub fn measure(&self, rubric: &Rubric, at: usize) -> Result<MeasuredPart> {
        let (part, mut origin) =
            (rubric.parts[at].as_ref(), Origin::of(rubric, at, Some(self.number)));
        let found = match (part.measure.score_file(), self.results) {
            (Some(file), _) => {
                let scores = self.scores(rubric, at, file)?;
                self.bots.iter().map(|bot| self.score_of(bot, file, &scores)).collect()
            }
            (None, Some(results)) => {
                let entrant = results.working_opponent(rubric, at)?;
                origin.opponent = entrant.map(self.shown_name);
                let opponent = entrant.zip(origin.opponent.as_deref());
                let opponent = opponent.map(|(entrant, name)| Opponent { entrant, name });
                let measure = |bot: &&str| match results.run.manifest().entrant_named(bot) {
                    Some(bot) => results.measure(part, bot, opponent),
                    None => Measurement::zero("did not take part"),
                };
                let own = entrant.map(|it| results.entrant(it).name.as_str());
                if let Some(own) = own.filter(|own| self.bots.contains(own)) {
                    log::warn!(
                        "{own} is the opponent in `{}`, and cannot play itself. It gets half of the wins and points there, and its faults count from all its games.",
                        part.name()
                    );
                }
                self.bots.iter().map(measure).collect()
            }
            (None, None) => {
                let why =
                    format!("{} is not a run folder, so it has no games", self.folder.display());
                return Err(rubric.error_at(&rubric.parts[at], why));
            }
        };
        Ok(MeasuredPart { origin, found })
    }

    fn manifest(&self) -> Option<&Manifest> {
        self.results.map(|results| results.run.manifest())
    }

    pub fn scores(&self, rubric: &Rubric, part: usize, file: &ScoreFile) -> Result<Scores> {
        if self.folder.join(file.name).exists() {
            return file.read(self.folder);
        }
        let why = format!(
            "{} has no {}; run {} first",
            self.folder.display(),
            file.name,
            self.command(file)
        );
        Err(rubric.error_at(&rubric.parts[part], why))
    }

    fn command(&self, file: &ScoreFile) -> String {
        format!("`{} --out {}`", file.command, shell_word(&self.folder.to_string_lossy()))
    }

    fn score_of(&self, bot: &str, file: &ScoreFile, scores: &Scores) -> Measurement {
        let entrant = self.manifest().and_then(|it| Some(&it.entrants[it.entrant_named(bot)?]));
        let (path, again) = (scores.path.display(), self.command(file));
        let doubt = match (scores.of(bot), entrant) {
            (None, None) => return Measurement::zero("did not take part"),
            (None, Some(it)) if it.host_lacks => {
                return Measurement::untested(format!(
                    "{path} has no row for their bot, which the machine could not run. Mend that and run {again} again"
                ));
            }
            (None, Some(it)) if it.build == BuildStatus::Failed => {
                return Measurement::zero("could not play");
            }
            (None, Some(_)) => format!("{path} has no row for the bot. Run {again} again"),
            (Some(row), Some(it))
                if !row.bot_hash.is_empty() && row.bot_hash != it.hash.to_string() =>
            {
                format!(
                    "{path} is of another version of the bot than the run's games. Repeat the one that is out of date. \
                     For two versions on purpose, give the test its own --out and name that with `run`"
                )
            }
            (Some(Score { score: None, line, note, .. }), _) if !note.is_empty() => {
                return Measurement::untested(format!(
                    "{path}, line {line}, has no score ({note}). Mend that and run {again} again, enter a score there"
                ));
            }
            (Some(Score { score: None, line, .. }), _) => {
                format!("{path}, line {line}, has no score. Enter one there")
            }
            (Some(Score { score: Some(score), note, .. }), _) => {
                let measured = format!("scored {score} of 100 {}", file.test);
                let own = (!note.is_empty()).then(|| format!("About your bot: {note}."));
                let notes = std::iter::once(file.explanation.into()).chain(own).collect();
                let (score, possible) = (*score, 100.0);
                return Measurement { measured, score, possible, notes, ..Measurement::default() };
            }
        };
        Measurement::in_doubt(doubt)
    }
}

/// One warning for all the parts that rest on few games, and one for those on few moves.
fn warn_of_thin_evidence(rubric: &Rubric, measured: &[MeasuredPart], students: &[Student]) {
    for (of_moves, least, unit, remedy) in [
        (false, FEW_GAMES, "different game", "More --games"),
        (true, FEW_MOVES, "judged move", "More --games, or a review with more --nodes,"),
    ] {
        let (mut names, mut thin) = (Vec::new(), BTreeMap::new());
        for (part, MeasuredPart { origin, found }) in rubric.parts.iter().zip(measured) {
            let is_thin = |at: &usize| {
                (origin.measure == Measure::MoveQuality) == of_moves
                    && found[*at].samples.is_some_and(|samples| samples < least)
            };
            let own: Vec<usize> = (0..found.len()).filter(is_thin).collect();
            names.extend((!own.is_empty()).then(|| format!("`{}`", part.as_ref().name())));
            thin.extend(own.into_iter().map(|at| (at, students[at].label())));
        }
        if !thin.is_empty() {
            log::warn!(
                "very few {unit}s (fewer than {least}) decide {} for {}: {}. {remedy} would make that less a matter of luck.",
                listed(&names, 10),
                counted(thin.len(), "student"),
                listed(&Vec::from_iter(thin.into_values()), 5)
            );
        }
    }
}
