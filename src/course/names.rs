//! Comparing names and ids that different systems spell differently.

use unicode_normalization::UnicodeNormalization;

/// The words of a text in lower case, with accents taken off Latin letters.
pub fn words(text: &str) -> Vec<String> {
    let plain = |letter: char| {
        std::iter::once(letter).nfd().next().filter(char::is_ascii).unwrap_or(letter)
    };
    let lower: String = text.nfkc().map(plain).flat_map(char::to_lowercase).collect();
    let words = lower.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Letters and digits only, in lower case.
pub fn squashed(text: &str) -> String {
    words(text).concat()
}

/// The ways to write a name with its family name first or last, each squashed.
pub fn name_orders(name: &str) -> Vec<String> {
    let words = words(name);
    (0..words.len().min(8))
        .map(|first| words[first..].concat() + &words[..first].concat())
        .collect()
}

/// Whether two full names share no word. A single word may be a login or a placeholder, and a name
/// in another script may be the same one, so neither tells.
pub fn are_strangers(one: &str, other: &str) -> bool {
    let is_full = |name: &str| {
        name.split([' ', ',']).filter(|word| word.starts_with(char::is_alphabetic)).count() > 1
    };
    let is_latin = |name: &str| squashed(name).bytes().any(|byte| byte.is_ascii_alphabetic());
    let others = words(other);
    is_full(one)
        && is_full(other)
        && is_latin(one) == is_latin(other)
        && words(one).iter().all(|word| !others.contains(word))
}

/// An id as it compares: spreadsheets take it for a number, and logins ignore letter case.
pub fn id_key(id: &str) -> String {
    let id = id.trim();
    let id = id.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(id);
    match id.trim_start_matches('0') {
        rest if !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit()) => rest.into(),
        _ => id.to_lowercase(),
    }
}

/// The number in Moodle's `Participant 4711`, in any language. `s4711` and `student12` have none.
pub fn participant_number(text: &str) -> Option<&str> {
    let word = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_word = word.starts_with(char::is_alphabetic)
        && word.len() > 7
        && !word.to_lowercase().starts_with("student")
        && !word
            .contains(|character: char| character.is_ascii_digit() || ",;\t".contains(character));
    (is_word && word.len() < text.len()).then(|| &text[word.len()..])
}

/// `a, b, c and 4 more`.
pub fn listed<S: AsRef<str>>(items: &[S], at_most: usize) -> String {
    let shown: Vec<&str> = items.iter().take(at_most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_meets_its_canvas_spelling() {
        assert_eq!(words("Zoë  O'Neil-Åberg"), ["zoe", "o", "neil", "aberg"]);
        assert!(name_orders("Zoë Ann Åberg").contains(&"abergzoeann".to_owned()));
    }

    #[test]
    fn only_two_full_names_can_be_strangers() {
        let others = ["Smith, John", "King, Ada", "Participant 12", "lovelaceada", "Ада Лавлейс"];
        let verdicts = others.map(|other| are_strangers("Ada Lovelace", other));
        assert_eq!(verdicts, [true, false, false, false, false]);
    }

    #[test]
    fn ids_survive_a_spreadsheet() {
        assert_eq!(["0071.0", "AB01", "0a", "0"].map(id_key), ["71", "ab01", "0a", "0"]);
    }

    #[test]
    fn participants_are_numbered_in_any_language() {
        let numbers =
            ["Participant 4711", "Teilnehmer/in12", "4711", "s4711"].map(participant_number);
        assert_eq!(numbers, [Some("4711"), Some("12"), None, None]);
    }
}
