//! A run's result in words, for the terminal and the report alike.

use crate::support::text::{counted, printable, with_commas};
use crate::tournament::formats::Format;
use crate::tournament::scoring::{
    Decision, EloEstimate, MatchSummary, Row, SprtSummary, Standings, Verdict,
};
use crate::tournament::store::run::Run;

const CLOSE_PAIRS_NAMED: usize = 3;
/// From fewer pairs of games, an Elo figure says little and only puzzles a beginner.
const PAIRS_FOR_ELO: u32 = 10;

/// The sentences that go below the table. For a match they are all of it, the verdict last.
pub fn remarks(run: &Run, standings: &Standings) -> Vec<String> {
    let games = games_line(run, standings);
    if run.manifest().format.is_match() {
        return match_remarks(&MatchSummary::of(run), games, run.is_finished());
    }
    if let Format::Knockout { .. } = run.manifest().format {
        let winner = run.is_finished().then(|| printable(&standings.rows[0].bot));
        let winner = winner.map(|name| format!("{name} wins the knockout."));
        let order = "The bots are ranked by the round that they reached.".into();
        return [games, order].into_iter().chain(winner).collect();
    }
    std::iter::once(games).chain(too_close(&standings.rows)).collect()
}

fn games_line(run: &Run, standings: &Standings) -> String {
    let distinct = match standings.distinct_games {
        0 => String::new(),
        1 if run.played() == 1 => String::new(),
        all if all == run.played() as u64 => ", all distinct".into(),
        some => format!(", {} distinct (the rest are repeats)", with_commas(some)),
    };
    if run.is_finished() {
        return format!("{}{distinct}.", counted(run.played(), "game"));
    }
    let played = with_commas(run.played() as u64);
    format!(
        "The run is unfinished: {played} of {}{distinct}.",
        counted(run.manifest().total_games(), "game")
    )
}

/// Names the neighbours whose order could be luck.
fn too_close(rows: &[Row]) -> Option<String> {
    let is_close = |upper: &Row, lower: &Row| {
        let Some((above, below)) = upper.rating.zip(lower.rating) else { return false };
        // Where bots meet different opponents, the lower one may even be clearly the stronger.
        upper.role == lower.role && !upper.clear_of_next && below.low <= above.high
    };
    let close: Vec<String> = rows
        .windows(2)
        .filter(|pair| is_close(&pair[0], &pair[1]))
        .map(|pair| format!("{} and {}", printable(&pair[0].bot), printable(&pair[1].bot)))
        .collect();
    let which = match close.len() {
        0 => return None,
        1..=CLOSE_PAIRS_NAMED => {
            format!("Some places are too close to call: {}.", close.join("; "))
        }
        count => format!("{count} places are too close to call, such as those of {}.", close[0]),
    };
    Some(which + " More games may settle them.")
}

fn match_remarks(summary: &MatchSummary, games_line: String, finished: bool) -> Vec<String> {
    let [first, second] = summary.bots.each_ref().map(|name| printable(name));
    let MatchSummary { wins, draws, losses, points: [scored, conceded], .. } = summary;
    let mut lines = vec![
        format!("{first} {scored} - {conceded} {second}"),
        match (wins, draws, losses) {
            (2.., 0, 0) => format!("{first} won all {wins} games."),
            (0, 0, 2..) => format!("{first} lost all {losses} games."),
            _ => format!("{first} won {wins}, drew {draws} and lost {losses}."),
        },
        games_line,
    ];
    for (name, forfeits) in [&first, &second].into_iter().zip(summary.forfeits) {
        if forfeits > 0 {
            lines.push(format!("{name} forfeited {}.", counted(forfeits, "game")));
        }
    }
    if let Some(elo) = summary.elo.as_ref().filter(|_| summary.samples >= PAIRS_FOR_ELO) {
        lines.push(format!(
            "Elo difference: {}, from {} of games. +100 means scoring about 64%.",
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
        _ if summary.wins == summary.losses => "Play more with --games, or use --sprt.",
        _ => {
            let word = if summary.wins > summary.losses { "stronger" } else { "weaker" };
            return format!(
                "That is too few games to be sure that {first} is {word}. Try --games {}, or --sprt to play until it is clear.",
                (4 * games).max(40)
            );
        }
    };
    format!("These games cannot tell {first} and {second} apart. {advice}")
}

fn test_figures(sprt: &SprtSummary) -> String {
    let SprtSummary { test, llr, llr_bounds: [lower, upper], .. } = sprt;
    format!(
        "Sequential test of {} against {} Elo: the evidence, a log-likelihood ratio, is {llr:.2} (it stops at \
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
