//! Telling a bot's errors apart.

/// A fault's words without the numbers that change from game to game, such as turns and times. A
/// line of source (`line 7`, `Bot.java:7`) and an exit status stay, since they tell errors apart.
pub fn cause_of(detail: &str) -> String {
    let mut cause = String::new();
    for piece in detail.split_inclusive(|it: char| !it.is_alphanumeric()) {
        let follows_file =
            cause.strip_suffix(':').is_some_and(|it| it.ends_with(char::is_alphabetic));
        let is_place = follows_file || cause.ends_with("line ") || cause.ends_with("status ");
        if is_place || !piece.contains(|it: char| it.is_ascii_digit()) {
            cause += piece;
        }
    }
    cause
}

#[cfg(test)]
mod tests {
    use super::cause_of;

    #[test]
    fn errors_differ_by_their_words_and_places_but_not_by_other_numbers() {
        let same = |one, other| cause_of(one) == cause_of(other);
        assert!(same(
            "pit 3 is empty on turn 12, after 1.5ms",
            "pit 6 is empty on turn 4, after 20ms"
        ));
        assert!(same("Index 7 at Bot.java:12 (0x7fa0)", "Index 9 at Bot.java:12 (0x55bc)"));
        assert!(!same("at Bot.java:12", "at Bot.java:30"));
        assert!(!same("bot.py, line 7", "bot.py, line 9"));
        assert!(!same("KeyError", "IndexError"));
    }
}
