//! Applying a rubric to a run's results: each student's points, and the reason for them.

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::lateness::{self, LatePenalty};
use super::measurement::{Measurement, amount, percent};
use super::measures::RunResults;
use super::parts::MeasuredPart;
use super::rubric::{Measure, Part, Rubric, Tier};
use super::uncertainty::{self, TOLERANCE};
use crate::course::names::listed;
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
    #[serde(skip)]
    pub lateness: Vec<LatePenalty>,
    pub adjustments: Vec<Adjustment>,
    /// Whether an override has set the grade outright.
    #[serde(skip)]
    pub is_set_by_override: bool,
    /// Why the bot earns nothing from this run's games.
    pub problem: Option<String>,
    pub bot_hash: Option<Digest>,
}

/// The points for one part of the rubric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PartScore {
    pub name: String,
    pub points: f64,
    pub out_of: f64,
    #[serde(flatten)]
    pub found: Measurement,
    /// A sentence that says what the rubric gives for that.
    pub rule: String,
    /// The chance that another run would give another tier, if it is high enough to flag.
    pub luck: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub points: f64,
    pub reason: String,
}

impl PartScore {
    /// `Your bot won 16 of 20 games (80%). That gives 30 × 16/20 = 24 points.`
    pub fn explanation(&self, measure: Measure) -> String {
        let subject = if measure == Measure::Marks { "work" } else { "bot" };
        format!("Your {subject} {}. {}", self.found.measured, self.rule)
    }

    /// The further sentences that a student needs to work the points out.
    pub fn details(&self, part: &Part) -> Vec<String> {
        let scale = scale(part).filter(|_| self.found.possible > 0.0);
        self.found.notes.iter().cloned().chain(scale).collect()
    }
}

impl Grade {
    pub fn identity(&self) -> [&str; 3] {
        [&self.bot, &self.student, &self.id]
    }

    pub fn label(&self) -> String {
        let Grade { bot, student, id, .. } = self.clone();
        Student { bot, name: student, id, ..Student::default() }.label()
    }

    /// What must be mended before this student can have a grade, if their bot could not be tested.
    pub fn waits_for(&self) -> Option<&str> {
        let untested = self.parts.iter().find(|score| score.found.is_untested)?;
        untested.found.doubt.as_deref().filter(|_| !self.is_set_by_override)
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

/// One grade for each student, in the same order. `results` are those of the run being graded.
/// Some of the grades, but never all, may still wait: see [`Grade::waits_for`].
pub fn compute_grades(
    rubric: &Rubric,
    results: &RunResults,
    students: &[Student],
    measured: &[MeasuredPart],
) -> Result<Vec<Grade>> {
    let grade_of = |(at, student): (usize, &Student)| {
        let bot = results.run.manifest().entrant_named(&student.bot);
        let problem = match bot.map(|bot| (bot, results.entrant(bot))) {
            None => Some("no bot of this student's is in the run".into()),
            Some((_, entrant)) if entrant.build != BuildStatus::Ok => {
                Some(entrant.build_detail.clone().unwrap_or_else(|| "it did not build".into()))
            }
            Some((bot, _)) => {
                results.is_broken(bot).then(|| format!("it {}", results.why_broken(bot)))
            }
        };
        let parts = rubric.parts.iter().zip(measured);
        let parts: Vec<PartScore> =
            parts.map(|(part, measured)| score_part(part.as_ref(), &measured.found, at)).collect();
        // The sum of what the student sees, so that it can be checked by hand.
        let earned = round_cents(parts.iter().map(|score| score.points).sum());
        let own_days = student.days_late.unwrap_or(0.0);
        let lateness = lateness::penalties(rubric, measured, &parts, own_days);
        let days_late = lateness.iter().map(|late| late.days).sum();
        let late_penalty = round_cents(lateness.iter().map(|late| late.points).sum());
        Grade {
            bot: student.bot.clone(),
            student: student.name.clone(),
            id: student.id.clone(),
            email: student.email.clone(),
            grade: round_cents(earned - late_penalty),
            parts,
            days_late,
            late_penalty,
            lateness,
            adjustments: Vec::new(),
            is_set_by_override: false,
            problem,
            bot_hash: bot.map(|bot| results.entrant(bot).hash),
        }
    };
    let mut grades: Vec<Grade> = students.iter().enumerate().map(grade_of).collect();
    apply_overrides(rubric, students, &mut grades)?;
    refuse_doubts(rubric, &grades)?;
    Ok(grades)
}

/// A share that is in doubt never becomes a zero, unless an override sets the whole grade.
fn refuse_doubts(rubric: &Rubric, grades: &[Grade]) -> Result<()> {
    let all_wait = grades.iter().all(|grade| grade.waits_for().is_some());
    for (at, part) in rubric.parts.iter().enumerate() {
        let open = grades
            .iter()
            .filter(|grade| !grade.is_set_by_override && (all_wait || grade.waits_for().is_none()));
        let doubts: Vec<(&Grade, &String)> =
            open.filter_map(|it| Some((it, it.parts[at].found.doubt.as_ref()?))).collect();
        let Some(&(_, first)) = doubts.first() else { continue };
        let alike = doubts.iter().filter(|(_, doubt)| *doubt == first);
        let who: Vec<String> = alike.map(|(grade, _)| grade.label()).collect();
        let mut why = format!(
            "`{}` cannot be graded for {}: {first}, or set the grade with an [[override]].",
            part.as_ref().name(),
            listed(&who, 10)
        );
        let others = doubts.iter().filter(|(_, doubt)| *doubt != first).take(10);
        why.extend(
            others.map(|(grade, doubt)| format!("\n  Also for {}: {doubt}.", grade.label())),
        );
        return Err(rubric.error_at(part, why));
    }
    Ok(())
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

/// `class` has what the part found for every student.
fn score_part(part: &Part, class: &[Measurement], student: usize) -> PartScore {
    let (found, out_of) = (&class[student], round_cents(part.out_of()));
    let mut score =
        PartScore { name: part.name(), out_of, found: found.clone(), ..PartScore::default() };
    if found.possible <= 0.0 {
        score.rule = format!("That gives 0 of this part's {}.", amount(out_of, "point"));
        return score;
    }
    let is_reached = |tier: &Tier| {
        tier.at_least.is_none_or(|least| found.share() + TOLERANCE >= least)
            && tier.top.is_none_or(|top| found.standing.is_some_and(|it| it.rank <= top))
    };
    let place = part.tiers.iter().position(is_reached).unwrap_or(part.tiers.len());
    let (tier, above) = (part.tiers.get(place), place.checked_sub(1).map(|at| &part.tiers[at]));
    let linear = Tier { at_least: None, top: None, points: None, times: part.points };
    let formula = tier.unwrap_or(&linear);
    score.points = round_cents(formula.value(found.share()));
    let points = amount(score.points, "point");
    let gives = match formula.times {
        Some(_) if found.score > 0.0 || tier.is_some() => {
            format!("{} = {points}", arithmetic(formula, &found.fraction()))
        }
        _ if score.points > 0.0 => points,
        _ => format!("0 of this part's {}", amount(out_of, "point")),
    };
    score.rule = format!("{} gives {gives}.", condition(formula, above));
    let chance = match found.standing {
        Some(_) => rank_uncertainty(class, found, tier, above),
        None => share_uncertainty(found, tier, above),
    };
    score.luck = (chance >= uncertainty::FLAGGED_CHANCE).then(|| round_cents(chance));
    score
}

/// Every tier of a part, so that a student can see what the next one needed.
fn scale(part: &Part) -> Option<String> {
    let last = part.tiers.last()?;
    let has_condition = last.top.is_some() || last.at_least > Some(0.0);
    let nothing =
        has_condition.then_some(Tier { at_least: None, top: None, points: None, times: None });
    let share =
        if part.measure == Measure::Rank { "your share of the others" } else { "your share" };
    let step = |(at, tier): (usize, &Tier)| {
        let above = at.checked_sub(1).map(|at| &part.tiers[at]);
        format!("{} gives {}", condition(tier, above).to_lowercase(), arithmetic(tier, share))
    };
    let steps: Vec<String> = part.tiers.iter().chain(&nothing).enumerate().map(step).collect();
    (steps.len() > 1).then(|| format!("The first step that fits counts: {}.", steps.join("; ")))
}

/// What puts a bot into a tier, such as `At least 70%`. It begins a sentence.
fn condition(tier: &Tier, above: Option<&Tier>) -> String {
    match (tier, above) {
        (Tier { top: Some(1), .. }, _) => "Rank 1".into(),
        (Tier { top: Some(top), .. }, _) => format!("A rank in the top {top}"),
        (Tier { at_least: Some(least), .. }, _) if *least > 0.0 => {
            format!("At least {}", percent(*least))
        }
        (_, Some(Tier { top: Some(top), .. })) => format!("A rank outside the top {top}"),
        (_, Some(Tier { at_least: Some(least), .. })) => format!("Less than {}", percent(*least)),
        _ => "That".into(),
    }
}

/// What a tier gives, such as `2 + 10 × 16/20`.
fn arithmetic(tier: &Tier, share: &str) -> String {
    match (tier.points.map(format_number), tier.times.map(format_number)) {
        (Some(points), Some(times)) => format!("{points} + {times} × {share}"),
        (None, Some(times)) => format!("{times} × {share}"),
        (points, None) => points.unwrap_or_else(|| "0".into()),
    }
}

fn share_uncertainty(found: &Measurement, tier: Option<&Tier>, above: Option<&Tier>) -> f64 {
    let [low, high] = [tier, above].map(|tier| tier.and_then(|tier| tier.at_least));
    let samples = found.samples.unwrap_or(0);
    uncertainty::chance_of_other_tier(found.share(), samples, low.unwrap_or(0.0), high)
}

/// The chance of changing places with the nearest bot across either end of the tier.
fn rank_uncertainty(
    class: &[Measurement],
    own: &Measurement,
    tier: Option<&Tier>,
    above: Option<&Tier>,
) -> f64 {
    let ranked = |found: &Measurement| {
        Some((found.standing?.rank, (found.standing?.point_share, found.samples?)))
    };
    let Some((_, own)) = ranked(own) else { return 0.0 };
    let ranking = || class.iter().filter_map(ranked);
    let [last, last_above] = [tier, above].map(|tier| tier.and_then(|tier| tier.top));
    let below = last.and_then(|last| ranking().filter(|it| it.0 > last).min_by_key(|it| it.0));
    let over = last_above.and_then(|it| ranking().filter(|at| at.0 <= it).max_by_key(|at| at.0));
    let chance = |(_, rival)| uncertainty::chance_of_changing_places([own, rival]);
    below.into_iter().chain(over).map(chance).sum::<f64>().min(1.0)
}
