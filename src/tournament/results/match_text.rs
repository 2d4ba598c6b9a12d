//! A match's result, in words.

use crate::support::text::{counted, printable};
use crate::tournament::scoring::{Decision, EloEstimate, MatchSummary, SprtSummary, Verdict};

pub fn remarks(summary: &MatchSummary, games_line: String, finished: bool) -> Vec<String> {
    let [first, second] = summary.bots.each_ref().map(|name| printable(name));
    let MatchSummary { wins, draws, losses, points: [scored, conceded], .. } = summary;
    let mut lines = vec![
        format!("{first} {scored} - {conceded} {second}"),
        format!("{first} won {wins}, drew {draws} and lost {losses}."),
        games_line,
    ];
    for (name, forfeits) in [&first, &second].into_iter().zip(summary.forfeits) {
        if forfeits > 0 {
            lines.push(format!("{name} forfeited {}.", counted(forfeits, "game")));
        }
    }
    if let Some(elo) = &summary.elo {
        lines.push(format!(
            "Elo difference: {}, from {}.",
            interval(elo),
            counted(summary.samples, "pair")
        ));
        lines.push(format!(
            "Likelihood that {first} is the stronger: {}.",
            percent(elo.superiority)
        ));
    }
    let verdict = match &summary.sprt {
        Some(sprt) => {
            lines.push(test_figures(sprt));
            test_verdict(sprt, &first, &second, finished)
        }
        None => verdict(summary, &first, &second),
    };
    lines.push(verdict);
    lines
}

fn interval(elo: &EloEstimate) -> String {
    // Tenths are noise unless the interval is narrow, and rounding must not close it.
    let decimals = match elo.margin {
        Some(..0.1) => 4,
        Some(..1.0) => 2,
        Some(..10.0) => 1,
        _ => 0,
    };
    let signed = |value: f64| match format!("{value:+.decimals$}") {
        zero if !zero.contains(|digit| matches!(digit, '1'..='9')) => "0".into(),
        text => text,
    };
    match (elo.low.map(signed), elo.high.map(signed)) {
        (Some(low), Some(high)) => {
            format!("{} (95% interval {low} to {high})", signed(elo.difference))
        }
        (Some(low), None) => format!("{low} or more (95% interval)"),
        (None, high) => format!("{} or less (95% interval)", high.unwrap_or_default()),
    }
}

fn percent(chance: f64) -> String {
    match chance {
        ..0.001 => "under 0.1%".into(),
        0.999.. => "over 99.9%".into(),
        _ => format!("{:.1}%", 100.0 * chance),
    }
}

fn verdict(summary: &MatchSummary, first: &str, second: &str) -> String {
    let games = summary.wins + summary.draws + summary.losses;
    let advice = match summary.verdict {
        Verdict::Stronger => return format!("{first} is stronger than {second}."),
        Verdict::Weaker => return format!("{first} is weaker than {second}."),
        _ if summary.forfeits.iter().any(|&count| count > 0 && 2 * count >= games) => {
            "Mend the faults first; `kalah check` finds their causes."
        }
        _ if games < 2 => "It takes at least two, one from each seat.",
        _ if games > 4 * summary.samples => "Most are repeats, so give more --openings.",
        _ => "Play more with --games, or use --sprt.",
    };
    format!("These games cannot tell {first} and {second} apart. {advice}")
}

fn test_figures(sprt: &SprtSummary) -> String {
    let SprtSummary { test, llr, llr_bounds: [lower, upper], .. } = sprt;
    format!(
        "Sequential test of {} against {} Elo: log-likelihood ratio {llr:.2} (it stops at \
         {lower:.2} or {upper:.2}).",
        test.elo0, test.elo1
    )
}

fn test_verdict(sprt: &SprtSummary, first: &str, second: &str, finished: bool) -> String {
    let (elo0, elo1) = (sprt.test.elo0, sprt.test.elo1);
    match sprt.decision {
        Some(Decision::Gain) if elo0 >= 0.0 => {
            format!("The test passed: {first} is stronger than {second}.")
        }
        Some(Decision::Gain) => {
            format!("The test passed: {first} is not {} Elo or more weaker than {second}.", -elo0)
        }
        Some(Decision::NoGain) if elo1 > 0.0 => {
            format!("The test failed: {first} is not {elo1} Elo or more stronger than {second}.")
        }
        Some(Decision::NoGain) => format!("The test failed: {first} is weaker than {second}."),
        None if finished => "The test cannot tell: it reached its cap first. Raise --games, or \
                             set --elo0 and --elo1 further apart."
            .into(),
        None => "The test cannot tell yet.".into(),
    }
}
