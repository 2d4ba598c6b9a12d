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

/// A group's name as it compares. `Team 1` is `team1`, but `1.1` is not `11`.
pub fn group_key(name: &str) -> String {
    let mut key = String::new();
    for word in words(name) {
        if key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            key.push('-');
        }
        key += &word;
    }
    if key.is_empty() { name.trim_matches([' ', '-']).to_owned() } else { key }
}

/// Whether it has two words or more. A single word may be a login or a placeholder.
pub fn is_full_name(name: &str) -> bool {
    name.split([' ', ',']).filter(|word| word.starts_with(char::is_alphabetic)).count() > 1
}

/// A name in another script may be the same one, so it tells nothing.
pub fn have_one_script(one: &str, other: &str) -> bool {
    let is_latin = |name: &str| squashed(name).bytes().any(|byte| byte.is_ascii_alphabetic());
    is_latin(one) == is_latin(other)
}

/// Whether two full names share no word.
pub fn are_strangers(one: &str, other: &str) -> bool {
    let others = words(other);
    is_full_name(one)
        && is_full_name(other)
        && have_one_script(one, other)
        && words(one).iter().all(|word| !others.contains(word))
}

/// An id without the `#` that Brightspace puts before it, or the `.0` of a script's export.
pub fn plain_id(id: &str) -> &str {
    let id = id.trim().trim_start_matches('#');
    id.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(id)
}

/// An id as it compares: spreadsheets take it for a number, and logins ignore letter case.
pub fn id_key(id: &str) -> String {
    let id = plain_id(id).trim_start_matches("Participant ");
    match id.trim_start_matches('0') {
        rest if !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit()) => rest.into(),
        _ => id.to_lowercase(),
    }
}

/// Whether an id reads like `1.23457E+11`.
pub fn is_rounded(id: &str) -> bool {
    id.split_once("E+").is_some_and(|(digits, exponent)| {
        super::sheet::parse_number(digits).is_some() && exponent.parse::<u8>().is_ok()
    })
}

/// `a, b, c and 4 more`.
pub fn listed<S: AsRef<str>>(items: &[S], at_most: usize) -> String {
    listed_lazily(items.iter(), |item| item.as_ref().to_owned(), at_most)
}

/// As [`listed`], for more items than memory should hold.
pub fn listed_lazily<T>(
    mut items: impl Iterator<Item = T>,
    describe: impl Fn(T) -> String,
    at_most: usize,
) -> String {
    let shown: Vec<String> = items.by_ref().take(at_most).map(describe).collect();
    match items.count() {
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
    fn groups_keep_their_numbers_apart() {
        assert_eq!(
            ["Team 1", "team1", "1.1", "11"].map(group_key),
            ["team1", "team1", "1-1", "11"]
        );
    }
}
