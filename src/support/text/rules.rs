//! A variant of the game, in words and as flags.

use mancala_referee::rules::{Capture, Leftovers, Pie, Rules};

use super::counted;

/// Such as `6 pits a side, 4 stones in each, no captures`. Only what is not standard is added.
pub fn rules_in_words(rules: &Rules) -> String {
    let (pits, stones) = (counted(rules.pits(), "pit"), counted(rules.stones(), "stone"));
    let differences = [
        (rules.capture == Capture::Always, "captures even if the facing pit is empty"),
        (rules.capture == Capture::Never, "no captures"),
        (rules.leftovers == Leftovers::Finisher, "the last stones go to the side that ran out"),
        (rules.pie == Pie::AfterTurn, "North may swap seats after South's first turn"),
        (rules.pie == Pie::AfterMove, "North may swap seats after South's first move"),
        (rules.end_at_majority, "more than half of all stones ends the game"),
    ];
    let added: String =
        differences.iter().filter(|it| it.0).map(|(_, words)| format!(", {words}")).collect();
    format!("{pits} a side, {stones} in each{added}")
}

/// The same as a sentence, for a heading.
pub fn rules_sentence(rules: &Rules) -> String {
    let label = if *rules == Rules::default() { "Standard rules" } else { "Rules" };
    format!("{label}: {}.", rules_in_words(rules))
}

/// The flags that turn one variant into the other.
pub fn rule_flags(from: &Rules, to: &Rules) -> Vec<String> {
    let all = |rules: &Rules| {
        [
            format!("--pits {}", rules.pits()),
            format!("--stones {}", rules.stones()),
            format!("--capture {}", rules.capture),
            format!("--leftovers {}", rules.leftovers),
            format!("--pie {}", rules.pie),
            format!("--end-at-majority{}", if rules.end_at_majority { "" } else { "=false" }),
        ]
    };
    all(to).into_iter().zip(all(from)).filter(|(new, old)| new != old).map(|it| it.0).collect()
}
