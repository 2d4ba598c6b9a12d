//! What `check --own-rules` prints.

use mancala_referee::rules::{BySide, Position, Side};

use super::board::Board;
use super::check_report::debugger_hint;
use super::style::{self, indented, paint, wrapped};
use super::table::{self, Column};
use crate::course::check::own_rules::{Failure, RuleResult, RuleStatus, RulesReport, Variant};
use crate::support::text::{counted, printable, printable_lines, rules_sentence};

pub fn one(report: &RulesReport) {
    let name = printable(&report.bot);
    outln!("Testing the rules that {name} follows. {}\n", rules_sentence(&report.rules));
    if let Some(problem) = &report.problem {
        return outln!("{name} could not be tested, because {}", printable_lines(problem));
    }
    // Without any answer, no single rule is to blame.
    report.results.iter().filter(|_| report.answered).for_each(|it| outln!("{}", row(it)));
    let first = report.results.iter().find_map(|it| Some((it.rule, it.failure.as_ref()?)));
    let Some((rule, failure)) = first else {
        return outln!("\n{}", paint(style::GOOD, format!("{name} passed.")));
    };
    if report.answered {
        outln!("\n{} {rule}:", paint(style::BAD, "FAIL"));
        explain(failure);
    } else {
        let advice = "It answered no \"sow\" message. It must answer each with a \"board\" line, and flush. \
            A program from `kalah new LANGUAGE FOLDER --own-rules` does that for you.";
        outln!("{}\n\n{}", indented("  ", &failure.detail), wrapped("  ", advice));
    }
    if let Some(file) = &failure.input_file {
        outln!("\n{}", debugger_hint(file));
    }
    if let Some(Variant { description, flags }) = &report.variant {
        let text = format!(
            "Every answer is right under other rules: {description}. If your course plays by those, add this to the command:"
        );
        outln!("\n{}\n  {flags}", wrapped("", &text));
    }
    let advice = report.answered.then(|| format!(" Mend \"{rule}\" first, then test again."));
    let verdict = format!("{name} failed.{}", advice.unwrap_or_default());
    outln!("\n{}", paint(style::BAD, verdict));
}

fn row(&RuleResult { rule, status, cases, right, spoilt_by, .. }: &RuleResult) -> String {
    let (word, colour) = match status {
        RuleStatus::Ok => ("ok", style::GOOD),
        RuleStatus::Wrong => ("FAIL", style::BAD),
        RuleStatus::Blocked | RuleStatus::Skipped => ("skip", style::FAINT),
    };
    let share = format!("{right} of {} right", counted(cases, "case"));
    let summary = match (status, spoilt_by) {
        (RuleStatus::Skipped, _) => "this board is too small for it".into(),
        (RuleStatus::Blocked, Some(other)) => format!("mend \"{other}\" first"),
        (_, Some(other)) => format!("{share}; the others fail only because of \"{other}\""),
        (RuleStatus::Wrong, _) if right == cases => {
            "right in short moves, but wrong in the one shown below".into()
        }
        _ => share,
    };
    format!("  {}  {:24}  {summary}", paint(colour, format!("{word:4}")), rule.to_string())
}

fn explain(failure: &Failure) {
    let draw = |title: String, position: &Position| {
        let board = Board::plain(position, BySide::new("you", "the opponent"), Side::South);
        outln!("\n  {}\n{}", paint(style::STRONG, title), board.draw());
    };
    let then = |again| match again {
        Some(true) => ", and you move again",
        Some(false) => ", and the opponent moves next",
        None => "",
    };
    outln!("{}", wrapped("  ", &failure.statement));
    outln!("{}", wrapped("  ", &format!("In this move, {}.", failure.situation)));
    draw(format!("Before you sow pit {}:", failure.pit), &failure.before);
    let ends = failure.expected_again.is_none();
    let next = if ends { ", and the game is over" } else { then(failure.expected_again) };
    draw(format!("The board expected{next}:"), &failure.expected);
    if let Some(given) = &failure.given {
        let next = then(failure.given_again.filter(|_| !ends));
        draw(format!("The board that your program gave{next}:"), given);
    }
    outln!("\n{}", indented("  ", &failure.detail));
}

/// One row per bot.
pub fn class(reports: &[RulesReport]) {
    let rows = reports.iter().map(|report| {
        let score = report.score.map_or("-".into(), |score| format!("{score:.1}"));
        [report.bot.clone(), score, report.note()]
    });
    let columns = [Column::Left("Bot"), Column::Right("Score"), Column::Left("Reason")];
    outln!("{}", table::render(&columns, rows));
    let passed = reports.iter().filter(|report| report.passed).count();
    outln!("\n{passed} of {} passed.", counted(reports.len(), "program"));
}
