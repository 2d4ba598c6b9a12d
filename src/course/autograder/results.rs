//! Gradescope's `results.json`.

use mancala_referee::record::GameRecord;
use serde_json::{Value, json};

use super::STUDENT;
use crate::course::grade::{Grade, Rubric};
use crate::course::sheet::format_number;
use crate::support::text::{counted, printable_lines};

const MOST_FAULTS_SHOWN: usize = 5;

/// The result when the staff's bot has failed. Gradescope needs a score even then.
pub fn staff_failure(why: &str) -> Value {
    let output = format!(
        "Your bot could not be scored, because the course's own bot failed. Submit again, and tell the course staff if it happens twice.\n\n{why}"
    );
    json!({"score": 0, "output": printable_lines(&output), "output_format": "text"})
}

pub fn of(rubric: &Rubric, grade: &Grade, games: &[GameRecord], remarks: &[String]) -> Value {
    let out_of: f64 = grade.parts.iter().map(|score| score.out_of).sum();
    let mut output = vec![format!(
        "Your bot earns {} of {}.",
        format_number(grade.grade),
        format_number(out_of)
    )];
    output.extend(grade.problem.iter().map(|problem| format!("It does not work: {problem}")));
    output.extend_from_slice(remarks);
    let faults = games.iter().flat_map(|game| game.faults.iter().map(move |fault| (game, fault)));
    let own: Vec<_> = faults.filter(|(game, fault)| game.name(fault.player) == STUDENT).collect();
    if !own.is_empty() {
        output.push(format!(
            "It made {}. `kalah check` finds most of them on your own machine.",
            counted(own.len(), "fault")
        ));
    }
    let mut shown = Vec::new();
    for (game, fault) in own {
        if shown.len() < MOST_FAULTS_SHOWN && !shown.contains(&fault.reason) {
            shown.push(fault.reason);
            let opponent = game.name(fault.player.other());
            let when = if fault.turn == 0 {
                "at start-up".into()
            } else {
                format!("on turn {}", fault.turn)
            };
            output.push(format!("Against {opponent}, {when} ({}): {}", fault.reason, fault.detail));
        }
    }
    let tests = grade.parts.iter().zip(&rubric.parts).map(|(score, part)| {
        let explanation = std::iter::once(score.explanation(part.as_ref().measure));
        let lines: Vec<String> = explanation.chain(score.details(part.as_ref())).collect();
        json!({
            "name": score.name,
            "score": score.points,
            "max_score": score.out_of,
            "status": if score.points >= score.out_of { "passed" } else { "failed" },
            "output": lines.join("\n"),
            "visibility": "visible",
        })
    });
    json!({
        "score": grade.grade,
        "output": printable_lines(&output.join("\n\n")),
        "output_format": "text",
        "test_output_format": "text",
        "tests": tests.collect::<Vec<_>>(),
        "leaderboard": [{"name": "Score", "value": grade.grade, "order": "desc"}],
    })
}
