//! What being late costs, and the words that let a student check it.

use super::measurement::{amount, precise};
use super::parts::MeasuredPart;
use super::points::PartScore;
use super::rubric::{Late, Rubric};
use crate::course::sheet::{format_number, round_cents};

/// The cost of one late submission.
#[derive(Clone, Debug, PartialEq)]
pub struct LatePenalty {
    pub days: f64,
    /// The parts that it is taken from, by their place in the rubric.
    pub parts: Vec<usize>,
    /// The points of those parts.
    pub base: f64,
    pub points: f64,
}

/// One for the whole grade or, under `per-run`, one for each run that was handed in late.
pub fn penalties(
    rubric: &Rubric,
    measured: &[MeasuredPart],
    scores: &[PartScore],
    own_days: f64,
) -> Vec<LatePenalty> {
    let late = rubric.late.as_ref().map(|late| late.as_ref());
    let mut submissions: Vec<(Option<usize>, f64, Vec<usize>)> = Vec::new();
    for (at, (part, score)) in measured.iter().zip(scores).enumerate() {
        let (run, days) = match part.origin.run {
            _ if !late.is_some_and(|late| late.per_run) => (Some(0), own_days),
            Some(0) => (Some(0), own_days),
            run => (run, score.found.days_late.unwrap_or(0.0)),
        };
        match submissions.iter_mut().find(|submission| submission.0 == run) {
            Some((.., parts)) => parts.push(at),
            None => submissions.push((run, days, vec![at])),
        }
    }
    let penalty = |(_, days, parts): (_, f64, Vec<usize>)| {
        let base = round_cents(parts.iter().map(|&at| scores[at].points).sum());
        let points = round_cents(late.map_or(0.0, |late| late.penalty(days, base)));
        (days > 0.0).then_some(LatePenalty { days, parts, base, points })
    };
    submissions.into_iter().filter_map(penalty).collect()
}

impl Late {
    fn is_too_late(&self, days: f64) -> bool {
        self.zero_after_days.is_some_and(|last| days > last)
    }

    fn per_day(&self, base: f64) -> f64 {
        self.points_per_day + base * self.percent_per_day / 100.0
    }

    fn penalty(&self, days: f64, base: f64) -> f64 {
        let charged = (days - self.free_days).max(0.0) * self.per_day(base);
        if self.is_too_late(days) { base } else { charged.min(base) }
    }

    /// The rule, for any student.
    pub fn rule(&self) -> String {
        let percent = format!("{}% of the points earned", format_number(self.percent_per_day));
        let points = amount(self.points_per_day, "point");
        let mut rule = match (self.percent_per_day > 0.0, self.points_per_day > 0.0) {
            (true, true) => format!("Each day late costs {percent}, and {points} more."),
            (true, false) => format!("Each day late costs {percent}."),
            (false, _) => format!("Each day late costs {points}."),
        };
        rule += &match self.free_days {
            0.0 => " There are no free days.".into(),
            1.0 => " The first day is free.".into(),
            days => format!(" The first {} are free.", amount(days, "day")),
        };
        if let Some(last) = self.zero_after_days {
            rule += &format!(" Work that is more than {} late earns nothing.", amount(last, "day"));
        }
        rule
    }

    /// The arithmetic of one penalty. `subject` begins the sentence, as `Your work` does.
    pub fn explain(&self, subject: &str, penalty: &LatePenalty) -> String {
        let &LatePenalty { days, base, points, .. } = penalty;
        let (charged, per_day) = (days - self.free_days, self.per_day(base));
        let facts = format!(
            "{subject} earned {}, and was handed in {} late.",
            amount(base, "point"),
            amount(days, "day")
        );
        let rates = [
            (self.percent_per_day > 0.0).then(|| {
                format!("{}% of {}", format_number(self.percent_per_day), format_number(base))
            }),
            (self.points_per_day > 0.0 || self.percent_per_day == 0.0)
                .then(|| format_number(self.points_per_day)),
        ];
        let rate = rates.into_iter().flatten().collect::<Vec<_>>().join(" + ");
        let rate = if rate.contains(' ') { format!("({rate})") } else { rate };
        let counted = match self.free_days {
            0.0 => precise(days),
            free => format!("({} − {} free)", precise(days), precise(free)),
        };
        let cost = amount(charged * per_day, "point");
        let outcome = match () {
            _ if self.is_too_late(days) => "That is too late, so all of it is taken off.".into(),
            _ if charged <= 0.0 => "That is within the free days, so it costs nothing.".into(),
            _ if round_cents(charged * per_day) > points => format!(
                "That would cost {counted} × {rate} = {cost}, but no more is taken off than was earned."
            ),
            _ => format!("That costs {counted} × {rate} = {cost}."),
        };
        format!("{facts} {outcome}")
    }
}
