//! Applying a rubric to a run's results: each student's points, and the reason for them.

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::measures::{Measurement, RunResults, opponent_of, percent};
use super::rubric::{Part, Rubric, Tier};
use super::uncertainty::{self, TOLERANCE};
use crate::course::roster::{Student, students_called};
use crate::course::sheet::{format_number, round_cents};
use crate::support::error::Result;
use crate::support::text::did_you_mean;
use crate::tournament::manifest::BuildStatus;

/// One student's grade. `grade` is the parts, less the penalty, plus the adjustments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub bot: String,
    pub student: String,
    pub id: String,
    #[serde(skip)]
    pub email: String,
    pub grade: f64,
    pub parts: Vec<PartScore>,
    pub days_late: f64,
    pub late_penalty: f64,
    pub adjustments: Vec<Adjustment>,
    /// Whether an override has set the grade outright.
    #[serde(skip)]
    pub is_set_by_override: bool,
    /// Why the bot played no game.
    pub problem: Option<String>,
    pub bot_hash: Option<Digest>,
}

/// The points for one part of the rubric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PartScore {
    pub name: String,
    pub points: f64,
    pub out_of: f64,
    /// What the bot did.
    pub measured: String,
    /// What the rubric gives for that.
    pub rule: String,
    /// The chance that another run would give another tier, if it is high enough to flag.
    pub luck: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub points: f64,
    pub reason: String,
}

impl Grade {
    pub fn label(&self) -> String {
        let Grade { bot, student, id, .. } = self.clone();
        Student { bot, name: student, id, ..Student::default() }.label()
    }

    pub fn adjust_to(&mut self, grade: f64, reason: String) {
        let grade = round_cents(grade.max(0.0));
        self.adjustments.push(Adjustment { points: round_cents(grade - self.grade), reason });
        self.grade = grade;
    }

    /// The `luck` column of `grades.csv`, such as `random 32%, greedy 29%`.
    pub fn luck(&self) -> String {
        let flag = |score: &PartScore| Some(format!("{} {:.0}%", score.name, 100.0 * score.luck?));
        self.parts.iter().filter_map(flag).collect::<Vec<_>>().join(", ")
    }

    pub fn note(&self) -> String {
        // `javac failed with status 1:` says little without the line after it.
        let first_lines = |problem: &String| {
            let lines =
                if problem.lines().next().is_some_and(|it| it.ends_with(':')) { 2 } else { 1 };
            problem.lines().take(lines).map(str::trim).collect::<Vec<_>>().join(" ")
        };
        let reasons = self.adjustments.iter().map(|adjustment| adjustment.reason.clone());
        self.problem.iter().map(first_lines).chain(reasons).collect::<Vec<_>>().join("; ")
    }
}

/// One grade for each student, in the same order.
pub fn compute_grades(
    rubric: &Rubric,
    results: &RunResults,
    students: &[Student],
) -> Result<Vec<Grade>> {
    let manifest = results.run.manifest();
    let opponents: Vec<Option<usize>> = (0..rubric.parts.len())
        .map(|part| opponent_of(rubric, part, &manifest.entrants))
        .collect::<Result<_>>()?;
    let grade_of = |student: &Student| {
        let bot = manifest.entrant_named(&student.bot);
        let problem = match bot.map(|bot| results.entrant(bot)) {
            None => Some("no bot of this student's is in the run".into()),
            Some(entrant) if entrant.build == BuildStatus::Failed => {
                Some(entrant.build_detail.clone().unwrap_or_else(|| "it did not build".into()))
            }
            Some(_) => None,
        };
        let playing = bot.filter(|_| problem.is_none());
        let parts = rubric.parts.iter().zip(&opponents);
        let parts: Vec<PartScore> = parts
            .map(|(part, &opponent)| score_part(part.as_ref(), results, playing, opponent))
            .collect();
        // The sum of what the student sees, so that it can be checked by hand.
        let earned = round_cents(parts.iter().map(|score| score.points).sum());
        let days_late = student.days_late.unwrap_or(0.0);
        let penalty = rubric.late.as_ref().map(|late| late.as_ref().penalty(days_late, earned));
        let late_penalty = round_cents(penalty.unwrap_or(0.0));
        Grade {
            bot: student.bot.clone(),
            student: student.name.clone(),
            id: student.id.clone(),
            email: student.email.clone(),
            grade: round_cents(earned - late_penalty),
            parts,
            days_late,
            late_penalty,
            adjustments: Vec::new(),
            is_set_by_override: false,
            problem,
            bot_hash: bot.map(|bot| results.entrant(bot).hash),
        }
    };
    let mut grades: Vec<Grade> = students.iter().map(grade_of).collect();
    apply_overrides(rubric, students, &mut grades)?;
    Ok(grades)
}

fn apply_overrides(rubric: &Rubric, students: &[Student], grades: &mut [Grade]) -> Result<()> {
    for place in &rubric.overrides {
        let (manual, typed) = (place.as_ref(), place.as_ref().student.text());
        let found = students_called(students, &typed);
        let Some(&first) = found.first() else {
            let known = students.iter().flat_map(|it| [&it.id, &it.bot, &it.name]);
            let why = format!(
                "`{typed}` is no student's id, bot or name.{}",
                did_you_mean(&typed, known)
            );
            return Err(rubric.error_at(place, why));
        };
        if found.iter().any(|&at| students[at].bot != students[first].bot) {
            return Err(
                rubric.error_at(place, format!("several students are `{typed}`; give the id"))
            );
        }
        for at in found {
            let grade = manual.grade.unwrap_or(grades[at].grade + manual.add.unwrap_or(0.0));
            grades[at].adjust_to(grade, manual.reason.trim().to_owned());
            grades[at].is_set_by_override |= manual.grade.is_some();
        }
    }
    Ok(())
}

fn score_part(
    part: &Part,
    results: &RunResults,
    bot: Option<usize>,
    opponent: Option<usize>,
) -> PartScore {
    let mut score =
        PartScore { name: part.name(), out_of: round_cents(part.out_of()), ..PartScore::default() };
    let Some(bot) = bot else {
        return PartScore {
            measured: "could not play".into(),
            rule: "that gives 0".into(),
            ..score
        };
    };
    let measured = results.measure(part, bot, opponent);
    let is_reached = |tier: &Tier| {
        tier.at_least.is_none_or(|least| measured.share + TOLERANCE >= least)
            && tier.top.is_none_or(|top| measured.rank.is_some_and(|rank| rank <= top))
    };
    let place = part.tiers.iter().position(is_reached).unwrap_or(part.tiers.len());
    let (tier, above) = (part.tiers.get(place), place.checked_sub(1).map(|at| &part.tiers[at]));
    let linear = Tier { at_least: None, top: None, points: None, times: part.points };
    let formula = tier.unwrap_or(&linear);
    score.points = round_cents(formula.value(measured.share));
    score.rule = rule(formula, above, measured.share);
    let chance = match measured.rank {
        Some(_) => rank_uncertainty(results, bot, tier, above),
        None => share_uncertainty(&measured, tier, above),
    };
    score.luck = (chance >= uncertainty::FLAGGED_CHANCE).then(|| round_cents(chance));
    PartScore { measured: measured.description, ..score }
}

/// `at least 70% gives 15 × 0.8`.
fn rule(tier: &Tier, above: Option<&Tier>, share: f64) -> String {
    let share = (share * 1e4).round() / 1e4;
    let condition = match (tier, above) {
        (Tier { top: Some(top), .. }, _) => format!("the top {top}"),
        (Tier { at_least: Some(least), .. }, _) if *least > 0.0 => {
            format!("at least {}", percent(*least))
        }
        (_, Some(Tier { top: Some(top), .. })) => format!("below the top {top}"),
        (_, Some(Tier { at_least: Some(least), .. })) => format!("less than {}", percent(*least)),
        _ => "that".into(),
    };
    let gives = match (tier.points.map(format_number), tier.times.map(format_number)) {
        (Some(points), Some(times)) => format!("{points} + {times} × {share}"),
        (None, Some(times)) => format!("{times} × {share}"),
        (points, None) => points.unwrap_or_else(|| "0".into()),
    };
    format!("{condition} gives {gives}")
}

fn share_uncertainty(measured: &Measurement, tier: Option<&Tier>, above: Option<&Tier>) -> f64 {
    let [low, high] = [tier, above].map(|tier| tier.and_then(|tier| tier.at_least));
    uncertainty::chance_of_other_tier(measured.share, measured.samples, low.unwrap_or(0.0), high)
}

/// The chance of changing places with the nearest bot across either end of the tier.
fn rank_uncertainty(
    results: &RunResults,
    bot: usize,
    tier: Option<&Tier>,
    above: Option<&Tier>,
) -> f64 {
    let own = results.table_points(bot);
    let [last, last_above] = [tier, above].map(|tier| tier.and_then(|tier| tier.top));
    let below = last.and_then(|last| results.ranking().find(|&(rank, _)| rank > last));
    let over =
        last_above.and_then(|last| results.ranking().take_while(|&(rank, _)| rank <= last).last());
    let chance =
        |(_, rival)| uncertainty::chance_of_changing_places([(own.share, own.samples), rival]);
    below.into_iter().chain(over).map(chance).sum::<f64>().min(1.0)
}
