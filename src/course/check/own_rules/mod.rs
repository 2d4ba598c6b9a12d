//! `kalah check --own-rules`: testing the sowing, captures and ending that a student wrote.

mod asking;
mod cases;
mod judging;
mod messages;
mod situation;

use std::sync::atomic::{AtomicU64, Ordering};

use mancala_referee::rules::Rules;
use serde::Serialize;

pub use judging::{Failure, RuleResult, RuleStatus};
pub use messages::{RulesReply, RulesRequest};
pub use situation::Rule;

use super::Setup;
use super::checked::CheckedBot;
use crate::course::names::listed;
use crate::course::scores::{NewScore, ScoreFile};
use crate::engine::bots::{self, Bot};
use crate::engine::dialect::Protocol;
use crate::engine::host_check::check_host;
use crate::support::error::Result;
use crate::support::parallel;
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::{rule_flags, rules_in_words};

pub const SCORES: ScoreFile = ScoreFile {
    name: "own-rules.csv",
    command: "kalah check --bots FOLDER --own-rules",
    test: "in the test of its own rules",
    explanation: "Your program was asked to play single moves, in groups that each test one rule. Every rule counts the same, \
        and earns its share if your program gets it right. To see a case that fails, run `kalah check` on your program with --own-rules.",
    details: &["sowing", "own_store", "other_store", "lap", "extra_turn", "captures", "end"],
    id: "test",
};

/// This is also the shape of `--json`.
#[derive(Clone, Debug, Serialize)]
pub struct RulesReport {
    pub bot: String,
    pub rules: Rules,
    /// Whether every answer was right.
    pub passed: bool,
    /// The share of the rules that are right, from 0 to 100. Nothing if it could not be tested.
    pub score: Option<f64>,
    /// Why there are no results.
    pub problem: Option<String>,
    pub results: Vec<RuleResult>,
    /// Other rules that it follows in every case.
    pub variant: Option<Variant>,
    /// Whether it gave any `board` line.
    pub answered: bool,
    /// Whether it holds the usual kit, whose board could answer for the student.
    pub has_kit: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Variant {
    pub description: String,
    pub flags: String,
}

/// One report per bot, in their order. The setup's seed chooses the cases.
pub fn check_own_rules(
    bots: &[Bot],
    setup: &Setup,
    jobs: usize,
    on_progress: OnProgress<'_>,
) -> Result<Vec<RulesReport>> {
    let cases = cases::choose_cases(&setup.settings.rules, setup.settings.seed);
    let (task, total, checked) = ("Testing the rules", bots.len() as u64, AtomicU64::new(0));
    on_progress(Progress { task, done: 0, total });
    let mut reports = parallel::try_map_on(jobs, bots, |bot| {
        let report = check_one(CheckedBot { bot, setup }, &cases);
        on_progress(Progress { task, done: checked.fetch_add(1, Ordering::Relaxed) + 1, total });
        report
    })?;
    // The teacher may have named the wrong folder, which must not become a class of zeros.
    if reports.len() > 1 && !reports.iter().any(|report| report.answered) {
        for report in &mut reports {
            (report.score, report.results) = (None, Vec::new());
            report.problem.get_or_insert_with(|| {
                "no program in this folder answers \"sow\", so it may be the wrong folder".into()
            });
        }
    }
    Ok(reports)
}

fn check_one(checked: CheckedBot<'_>, cases: &[cases::Case]) -> Result<RulesReport> {
    let (bot, rules) = (checked.bot, checked.setup.settings.rules);
    let untested = |score, problem| RulesReport {
        bot: bot.name.clone(),
        rules,
        passed: false,
        score,
        problem,
        results: Vec::new(),
        variant: None,
        answered: false,
        has_kit: bot.traits().has_kit,
    };
    match bot.build_failure() {
        Some(why) if bot.host_lacks() => {
            return Ok(untested(None, Some(format!("this machine cannot run it: {why}"))));
        }
        Some(why) => return Ok(untested(Some(0.0), Some(format!("it did not build: {why}")))),
        None if bot.protocol != Protocol::Json => {
            let why = format!("the {} protocol has no \"sow\" message", bot.protocol.name());
            return Ok(untested(None, Some(why)));
        }
        None => {}
    }

    let answers = asking::ask_all(checked, cases)?;
    let mut faults =
        Vec::from_iter(answers.all.iter().filter_map(|it| Some(&**it.as_ref().err()?)));
    faults.dedup();
    check_host(&checked.setup.launcher, bot, &faults)?;
    let mut results = judging::judge(cases, &answers.all, &rules);
    for failure in results.iter_mut().filter_map(|result| result.failure.as_mut()) {
        let input = asking::start_line(checked).text + &messages::sow_line(&failure.case, 1);
        failure.input_file = bots::keep_input(&input).ok();
    }
    let count = |status| results.iter().filter(|result| result.status == status).count();
    let (right, tested) = (count(RuleStatus::Ok), results.len() - count(RuleStatus::Skipped));
    let variant = judging::variant(cases, &answers.all, &rules).map(|other| Variant {
        description: rules_in_words(&other),
        flags: rule_flags(&rules, &other).join(" "),
    });
    Ok(RulesReport {
        passed: right == tested,
        results,
        variant,
        answered: answers.has_spoken,
        ..untested(Some((1000 * right / tested.max(1)) as f64 / 10.0), None)
    })
}

impl RulesReport {
    /// One line, which a student may read.
    pub fn note(&self) -> String {
        let named = |status| {
            let results = self.results.iter().filter(|result| result.status == status);
            let names: Vec<String> = results.map(|result| result.rule.to_string()).collect();
            (!names.is_empty()).then(|| listed(&names, names.len()))
        };
        if let Some(problem) = &self.problem {
            return problem.lines().next().unwrap_or_default().trim_end_matches([':', '.']).into();
        } else if !self.answered {
            return "it answered no \"sow\" message".into();
        }
        let parts = [
            named(RuleStatus::Wrong).map(|rules| format!("it has a mistake in {rules}")),
            named(RuleStatus::Blocked).map(|rules| format!("that also spoils {rules}")),
            self.variant.as_ref().map(|it| format!("it follows the rules of {}", it.flags)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    pub fn to_score(&self) -> NewScore {
        let details = self.results.iter().map(|result| result.status.to_string()).collect();
        NewScore { score: self.score, details, note: self.note() }
    }
}
