//! From a program's answers to the rules that it gets wrong.
//!
//! One mistake spoils many answers, so each wrong answer is put to one rule. A rule is not blamed
//! for an answer that an earlier, failed rule would have spoilt anyway.

use std::cmp::Ordering;
use std::path::PathBuf;

use mancala_referee::rules::{Capture, Leftovers, Position, Rules, Side};
use serde::Serialize;
use strum::VariantArray;

use super::cases::{self, Case, Outcome, outcome};
use super::messages::{Answer, Given};
use super::situation::Rule;
use crate::support::text::{counted, rule_flags};

#[derive(Clone, Debug, Serialize)]
pub struct RuleResult {
    pub rule: Rule,
    pub status: RuleStatus,
    pub cases: usize,
    pub right: usize,
    /// The failed rule that spoils some of these cases.
    pub spoilt_by: Option<Rule>,
    /// Its easiest wrong answer.
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RuleStatus {
    Ok,
    Wrong,
    /// Another rule's mistake spoils even its easiest cases.
    Blocked,
    /// The board is too small for it.
    Skipped,
}

/// South is the side that sows.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    #[serde(skip)]
    pub case: Case,
    pub statement: String,
    pub situation: &'static str,
    pub before: Position,
    pub pit: u8,
    pub expected: Position,
    pub expected_again: Option<bool>,
    pub given: Option<Position>,
    pub given_again: Option<bool>,
    /// How the answer differs, or why there was none.
    pub detail: String,
    /// The lines that lead to it, for a debugger.
    pub input_file: Option<PathBuf>,
}

struct WrongAnswer<'a> {
    case: &'a Case,
    answer: &'a Answer,
    expected: Outcome,
    suspect: Rule,
}

pub fn judge(cases: &[Case], answers: &[Answer], rules: &Rules) -> Vec<RuleResult> {
    let wrong: Vec<WrongAnswer<'_>> = (cases.iter().zip(answers))
        .filter(|(case, answer)| !is_right(case, answer, rules))
        .filter_map(|(case, answer)| {
            let expected = outcome(&case.before, case.pit, rules)?;
            Some(WrongAnswer { case, answer, expected, suspect: suspect(case, answer, expected) })
        })
        .collect();
    let mut failed = Vec::<(Rule, &WrongAnswer<'_>)>::new();
    for &rule in Rule::VARIANTS {
        let own = wrong.iter().find(|it| it.suspect == rule && it.excuse(&failed).is_none());
        failed.extend(own.map(|first| (rule, first)));
    }

    let result = |&rule: &Rule| {
        let own: Vec<&Case> = cases.iter().filter(|it| it.situation.rule() == rule).collect();
        // A wrong `again` beside the right board says nothing against any other rule.
        let spoilt: Vec<_> = (wrong.iter().filter(|it| it.case.situation.rule() == rule))
            .filter(|it| rule == Rule::ExtraTurn || it.suspect != Rule::ExtraTurn)
            .collect();
        let failure = failed.iter().find(|it| it.0 == rule).map(|it| it.1.failure(rules));
        let is_easiest = |case: &Case| case.situation == own[0].situation;
        let mut easy_ones = spoilt.iter().filter(|it| is_easiest(it.case));
        let status = match own.iter().filter(|case| is_easiest(case)).count() {
            _ if failure.is_some() => RuleStatus::Wrong,
            0 => RuleStatus::Skipped,
            all if easy_ones.clone().count() == all => RuleStatus::Blocked,
            _ if easy_ones.any(|it| it.suspect == rule) => RuleStatus::Blocked,
            _ => RuleStatus::Ok,
        };
        let spoilt_by = spoilt.first().map(|it| it.excuse(&failed).unwrap_or(it.suspect));
        let spoilt_by = spoilt_by.filter(|_| failure.is_none());
        let right = own.len() - spoilt.len();
        RuleResult { rule, status, cases: own.len(), right, spoilt_by, failure }
    };
    Rule::VARIANTS.iter().map(result).collect()
}

/// The nearest other rules under which every answer is right.
pub fn variant(cases: &[Case], answers: &[Answer], rules: &Rules) -> Option<Rules> {
    let mut fitting = Vec::new();
    for &capture in Capture::ALL {
        for &leftovers in Leftovers::ALL {
            for end_at_majority in [false, true] {
                let mut other = *rules;
                (other.capture, other.leftovers) = (capture, leftovers);
                other.end_at_majority = end_at_majority;
                if cases.iter().zip(answers).all(|(case, answer)| is_right(case, answer, &other)) {
                    fitting.push(other);
                }
            }
        }
    }
    fitting.into_iter().min_by_key(|other| rule_flags(rules, other).len()).filter(|it| it != rules)
}

fn is_right(case: &Case, answer: &Answer, rules: &Rules) -> bool {
    match (answer, outcome(&case.before, case.pit, rules)) {
        (Ok(given), Some(Outcome { board, again: again @ Some(_) })) => {
            (given.board, given.again) == (board, again)
        }
        // After a majority, the rows may be banked or not: the winner is the same.
        (Ok(given), Some(Outcome { board, .. })) => {
            given.board == board || Some(given.board) == banked(&board)
        }
        _ => false,
    }
}

fn banked(board: &Position) -> Option<Position> {
    let stores = Side::BOTH.map(|side| board.store(side) + board.row(side).iter().sum::<u16>());
    cases::board([&vec![0; board.pits().into()]; 2].map(Vec::as_slice), stores)
}

/// The rule of the case's own group, unless the answer shows another one at work.
fn suspect(case: &Case, answer: &Answer, expected: Outcome) -> Rule {
    let (own, Ok(Given { board, .. })) = (case.situation.rule(), answer) else {
        return case.situation.rule();
    };
    let surplus = board.store(Side::South).cmp(&expected.board.store(Side::South));
    let emptied = |side, at: usize| board.row(side)[at] == 0 && expected.board.row(side)[at] > 0;
    let pits = usize::from(board.pits());
    // A pit that was empty before may just not have been reached.
    let took_theirs = (0..pits).any(|at| {
        emptied(Side::North, at)
            && (case.before.row(Side::North)[at] > 0 || emptied(Side::South, pits - 1 - at))
    });
    match surplus {
        _ if *board == expected.board => Rule::ExtraTurn,
        _ if own == Rule::Captures => own,
        _ if board.stones_in_play() == 0 => Rule::End,
        Ordering::Greater if took_theirs => Rule::Captures,
        Ordering::Equal if own == Rule::OwnStore => Rule::Sowing,
        _ => own,
    }
}

impl WrongAnswer<'_> {
    /// The earlier rule that would spoil this answer anyway.
    fn excuse(&self, failed: &[(Rule, &WrongAnswer<'_>)]) -> Option<Rule> {
        if self.answer.as_ref().is_ok_and(|given| given.board == self.expected.board) {
            return None;
        }
        // A wrong capture can empty a row, and so end a game that should go on.
        let ends_early = self.suspect == Rule::End && self.case.situation.rule() != Rule::End;
        let spoils =
            |&rule: &Rule| self.case.involves(rule) || rule == Rule::Captures && ends_early;
        failed.iter().map(|it| it.0).filter(|&rule| rule < self.suspect).find(spoils)
    }

    fn failure(&self, rules: &Rules) -> Failure {
        let given = self.answer.as_ref().ok();
        Failure {
            case: *self.case,
            statement: self.suspect.statement(rules),
            situation: self.case.situation.description(),
            before: self.case.before,
            pit: self.case.pit,
            expected: self.expected.board,
            expected_again: self.expected.again,
            given: given.map(|it| it.board),
            given_again: given.and_then(|it| it.again),
            detail: match self.answer {
                Ok(given) => self.differences(given, rules),
                Err(why) => why.clone(),
            },
            input_file: None,
        }
    }

    fn differences(&self, Given { board, again }: &Given, rules: &Rules) -> String {
        let (expected, Case { before, pit, .. }) = (&self.expected.board, self.case);
        if board == expected {
            let given = again.map_or("neither true nor false".into(), |it| it.to_string());
            let wanted = self.expected.again == Some(true);
            return format!(
                "The stones are right, but \"again\" is {given}. It should be {wanted}."
            );
        }
        let mut lines = Vec::new();
        for (side, owner) in [(Side::South, "Your"), (Side::North, "The opponent's")] {
            let pits = (1..).zip(board.row(side).iter().zip(expected.row(side)));
            let places = pits.map(|(pit, (&is, &should))| (format!("pit {pit}"), is, should));
            let store = ("store".into(), board.store(side), expected.store(side));
            for (place, is, should) in places.chain([store]).filter(|it| it.1 != it.2) {
                lines.push(format!("{owner} {place} should hold {should}, not {is}."));
            }
        }
        let sides = [Side::North, Side::South];
        let turned = cases::board(sides.map(|it| board.row(it)), sides.map(|it| board.store(it)));
        if turned == Some(*expected) {
            lines.push("Your board is turned round. Answer from the side that sowed.".into());
        } else if outcome(before, pit + 1, rules).is_some_and(|it| it.board == *board) {
            lines.push(format!("It sowed pit {}. Pit {pit} is at index {}.", pit + 1, pit - 1));
        } else if board.total_stones() != before.total_stones() {
            let (now, all) = (counted(board.total_stones(), "stone"), before.total_stones());
            lines.push(format!(
                "Your board has {now} in all, but there were {all} before the move."
            ));
        }
        lines.join("\n")
    }
}
