//! The top of a student's page: the grade, and how each of its points can be worked out.

use std::path::Path;

use super::measurement::amount;
use super::page::{Block, Cell, Section};
use super::parts::MeasuredPart;
use super::points::{Grade, PartScore};
use super::rubric::{Measure, Part, Rubric};
use crate::course::aliases::Aliases;
use crate::course::roster::Student;
use crate::course::sheet::{format_number, round_cents};
use crate::engine::bots::is_same_name;
use crate::tournament::store::run::Run;

const CLASSMATE: &str = "a classmate";
/// A shorter name or id is too likely to be an ordinary word or number.
const SHORTEST_NAME: usize = 4;

pub struct Explainer<'a> {
    rubric: &'a Rubric,
    /// The rubric's title and its parts' names, as students may see them.
    pub title: String,
    pub part_names: Vec<String>,
    /// Each name, id or bot of a student, the longest first, with its [`owner`].
    private: Vec<(String, &'a str)>,
}

impl<'a> Explainer<'a> {
    pub fn new(
        rubric: &'a Rubric,
        measured: &[MeasuredPart],
        run: &'a Run,
        aliases: &Aliases,
        students: &'a [Student],
    ) -> Explainer<'a> {
        let bots = run.manifest().entrants.iter().map(|it| it.name.as_str()).enumerate();
        let (public, hidden): (Vec<_>, Vec<_>) = bots.partition(|&(at, _)| aliases.is_public(at));
        let people = students.iter().flat_map(|it| {
            let owner = owner([&it.bot, &it.name, &it.id]);
            let names = spellings(&it.name).into_iter().chain([it.id.clone(), it.email.clone()]);
            names.map(move |name| (name, owner))
        });
        let mut private: Vec<_> =
            hidden.iter().map(|&(_, bot)| (bot.to_owned(), bot)).chain(people).collect();
        private.retain(|(name, _)| {
            name.len() >= SHORTEST_NAME && public.iter().all(|it| !is_same_name(it.1, name))
        });
        private.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        let mut explainer = Explainer { rubric, title: String::new(), part_names: vec![], private };
        let name = |(part, measured): (&toml::Spanned<Part>, &MeasuredPart)| {
            let (part, shown) = (part.as_ref(), measured.origin.opponent.as_deref());
            let name = match (&part.name, part.against.as_deref().map(str::trim).zip(shown)) {
                (None, _) => plain_name(part, shown),
                (Some(_), Some((real, shown))) if !is_same_name(shown, real) => {
                    replace_word(&part.name(), real, shown)
                }
                (Some(_), _) => part.name(),
            };
            explainer.hide_classmates(&name, None)
        };
        explainer.part_names = rubric.parts.iter().zip(measured).map(name).collect();
        let title = rubric.title.as_deref().unwrap_or("Feedback on your bot");
        explainer.title = explainer.hide_classmates(title, None);
        explainer
    }

    /// A teacher's own words may name a student, as in "copied from Ada Lovelace".
    fn hide_classmates(&self, text: &str, reader: Option<&str>) -> String {
        let others = self.private.iter().filter(|(_, owner)| Some(*owner) != reader);
        others.fold(text.into(), |text, (name, _)| replace_word(&text, name, CLASSMATE))
    }

    pub fn sections(&self, grade: &Grade) -> Vec<Section> {
        let parts = self.rubric.parts.iter().zip(&grade.parts).zip(&self.part_names);
        let parts = parts.map(|((part, score), name)| part_section(part.as_ref(), score, name));
        let late_and_adjusted = self.lateness(grade).into_iter().chain(self.adjustments(grade));
        std::iter::once(self.summary(grade)).chain(parts).chain(late_and_adjusted).collect()
    }

    fn summary(&self, grade: &Grade) -> Section {
        let out_of = self.rubric.out_of();
        let [points, most] = [grade.grade, out_of].map(format_number);
        let value = if grade.grade > out_of { points } else { format!("{points} of {most}") };
        let mut blocks = vec![Block::Figure { value, label: "Your grade".into() }];
        if grade.grade > out_of {
            blocks.push(Block::Text(format!(
                "The parts can give at most {}. An adjustment by the course staff takes your grade above that.",
                amount(out_of, "point")
            )));
        }
        if let Some(problem) = &grade.problem {
            let (reason, output) = problem.split_once('\n').unwrap_or((problem, ""));
            blocks.push(Block::Notice(match grade.bot_hash {
                Some(_) => format!("Your bot does not work: {reason}"),
                None => {
                    "No bot of yours took part. If you handed one in, tell the course staff.".into()
                }
            }));
            blocks.extend((!output.trim().is_empty()).then(|| Block::Output(output.into())));
        }
        let row = |name: &str, points: f64, out_of: Option<f64>| {
            let numbers =
                [Some(points), out_of].map(|it| it.map(format_number).unwrap_or_default());
            std::iter::once(Cell::Text(name.into())).chain(numbers.map(Cell::Number)).collect()
        };
        let parts = grade.parts.iter().zip(&self.part_names);
        let mut rows: Vec<_> =
            parts.map(|(it, name)| row(name, it.points, Some(it.out_of))).collect();
        rows.extend((grade.late_penalty > 0.0).then(|| row("Late", -grade.late_penalty, None)));
        rows.extend(grade.adjustments.iter().map(|it| row("Adjustment", it.points, None)));
        rows.push(row("Total", grade.grade, Some(out_of).filter(|&most| most >= grade.grade)));
        blocks.push(Block::table(&["Part", "Points", "Out of"], rows));
        Section { heading: String::new(), blocks }
    }

    fn lateness(&self, grade: &Grade) -> Option<Section> {
        let late = self.rubric.late.as_ref().filter(|_| !grade.lateness.is_empty())?.as_ref();
        let mut blocks = vec![Block::Text(late.rule())];
        for penalty in &grade.lateness {
            let names: Vec<String> =
                penalty.parts.iter().map(|&at| format!("“{}”", self.part_names[at])).collect();
            let subject = match names.len() == grade.parts.len() {
                true => "Your work".into(),
                false => format!("Your work for {}", names.join(" and ")),
            };
            blocks.push(Block::Text(late.explain(&subject, penalty)));
        }
        let heading = format!("Late: {} off", amount(grade.late_penalty, "point"));
        Some(Section { heading, blocks })
    }

    fn adjustments(&self, grade: &Grade) -> Option<Section> {
        let mut total = grade.grade - grade.adjustments.iter().map(|it| it.points).sum::<f64>();
        let mut blocks = Vec::new();
        for adjustment in &grade.adjustments {
            let [before, after] = [total, total + adjustment.points].map(format_number);
            total = round_cents(total + adjustment.points);
            let reason = self.hide_classmates(&adjustment.reason, Some(owner(grade.identity())));
            blocks.push(Block::Text(format!(
                "The course staff changed your grade from {before} to {after}. Their reason: {reason}"
            )));
        }
        (!blocks.is_empty()).then(|| Section { heading: "Adjustments".into(), blocks })
    }
}

/// A name as the roster has it, and with the family name first or last: Canvas writes
/// `Lovelace, Ada`, and a teacher `Ada Lovelace`.
fn spellings(name: &str) -> Vec<String> {
    let parts = name.split_once(',').map(|(family, given)| (given, family));
    let mut all = vec![name.to_owned()];
    if let Some((given, family)) = parts.or_else(|| name.rsplit_once(' ')) {
        let (given, family) = (given.trim(), family.trim());
        all.extend([
            format!("{given} {family}"),
            format!("{family} {given}"),
            format!("{family}, {given}"),
        ]);
    }
    all
}

/// What a student shares with their partners, and with nobody else.
fn owner([bot, name, id]: [&str; 3]) -> &str {
    [bot, id].into_iter().find(|it| !it.is_empty()).unwrap_or(name)
}

/// For a part to which the teacher gave no name.
fn plain_name(part: &Part, opponent: Option<&str>) -> String {
    let mut name = match part.measure {
        Measure::WinShare => "Wins",
        Measure::Points => "Game results",
        Measure::Rank => "Rank",
        Measure::FaultFree => "Playing without faults",
        Measure::MoveQuality => "Move quality",
        Measure::Exam => "Exam",
        Measure::OwnRules => "Your own rules",
        Measure::Marks => part.column.as_deref().unwrap_or_default(),
    }
    .to_owned();
    name.extend(opponent.map(|opponent| format!(" against {opponent}")));
    let run =
        part.run.as_deref().and_then(Path::file_name).filter(|run| **run != *name.to_lowercase());
    name.extend(run.map(|run| format!(" in {}", run.display())));
    name
}

fn part_section(part: &Part, score: &PartScore, name: &str) -> Section {
    let mut blocks = vec![Block::Text(score.explanation(part.measure))];
    let details = score.details(part);
    blocks.extend((!details.is_empty()).then_some(Block::List(details)));
    let (points, out_of) = (format_number(score.points), amount(score.out_of, "point"));
    Section { heading: format!("{name}: {points} of {out_of}"), blocks }
}

/// Replaces `word` wherever it is not part of a longer one, in either letter case.
fn replace_word(text: &str, word: &str, by: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (start, _) in text.to_ascii_lowercase().match_indices(&word.to_ascii_lowercase()) {
        let end = start + word.len();
        let mut neighbours =
            text[..start].chars().next_back().into_iter().chain(text[end..].chars().next());
        if !neighbours.any(char::is_alphanumeric) {
            result.extend([&text[copied..start], by]);
            copied = end;
        }
    }
    result + &text[copied..]
}
