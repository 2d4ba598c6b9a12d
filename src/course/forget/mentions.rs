//! Finding a person in running text, word by word, in any letter case and order of names.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use unicode_normalization::char::is_combining_mark;

use super::person::{Person, ids_of};
use super::place::Place;
use crate::course::names::{squashed, words};

const REMOVED: &str = "forgotten";
/// Grades say "won 3 games against max", and a part is named `win-share max` by default.
const BEFORE_OPPONENT: [&str; 4] = ["against", "points", "win-share", "fault-free"];
/// A shorter word, such as `max` or `4711`, may well mean something else.
const DISTINCT_LETTERS: usize = 8;
const DISTINCT_DIGITS: usize = 6;
/// A word with fewer letters is in nearly any file by chance.
pub const SHORTEST_WORD: usize = 4;
/// The words of a name are no further apart than in `Lovelace, "Ada`.
const LONGEST_GAP: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A short name or id, which counts only where one is expected.
    Possible,
    /// A short name that is no word of kalah's, so it counts everywhere but in a student's source.
    Unusual,
    Distinct,
}

struct Phrase {
    words: Vec<String>,
    /// `None` for someone else's name. It shields the words in it, so that "Ann Lee" is not found in
    /// "Mary Ann Lee", and a namesake keeps their name.
    replacement: Option<String>,
    /// A bot's name must be spelled exactly so.
    spelling: Option<String>,
    certainty: Certainty,
}

/// The phrases, by their first word.
#[derive(Default)]
pub struct Mentions(HashMap<String, Vec<Phrase>>);

impl Mentions {
    pub fn of(person: &Person, place: &Place) -> Mentions {
        let mut mentions = Mentions::default();
        person.names.iter().for_each(|name| mentions.add_name(name, Some(REMOVED)));
        person.ids.iter().for_each(|id| mentions.add(words(id), Some(REMOVED), None));
        for (bot, own) in &person.bots {
            mentions.add(words(bot), Some(&own.alias), Some(bot));
            for word in BEFORE_OPPONENT.iter().filter(|_| may_be_opponent(bot, place)) {
                let [against, alias] = [bot, &own.alias].map(|name| format!("{word} {name}"));
                mentions.add(words(&against), Some(&alias), Some(&against));
            }
        }
        for row in place.current.iter().filter(|row| !person.is(row)) {
            mentions.add_name(&row.name, None);
            ids_of(row).for_each(|id| mentions.add(words(id), None, None));
        }
        for bot in place.bot_names().filter(|bot| !person.bots.contains_key(*bot)) {
            let as_opponent = BEFORE_OPPONENT.map(|word| format!("{word} {bot}"));
            for text in as_opponent.iter().map(String::as_str).chain([bot]) {
                mentions.add(words(text), None, Some(text));
            }
        }
        mentions.rate_single_words();
        mentions
    }

    /// A word that a classmate's name has too tells nothing. Any other word in a file that kalah
    /// wrote comes either from the user or from the program, whose own text settles which.
    fn rate_single_words(&mut self) {
        static PROGRAM: LazyLock<Option<Vec<u8>>> = LazyLock::new(|| {
            let bytes = std::env::current_exe().and_then(std::fs::read).ok()?;
            Some(bytes.to_ascii_lowercase())
        });
        let others = self.0.values().flatten().filter(|it| it.replacement.is_none());
        let taken: HashSet<String> = others.flat_map(|it| it.words.clone()).collect();
        let own = self.0.values_mut().flatten().filter(|it| it.replacement.is_some());
        for phrase in own {
            let [word] = &phrase.words[..] else { continue };
            let is_new =
                || PROGRAM.as_ref().is_some_and(|it| memmem::find(it, word.as_bytes()).is_none());
            if taken.contains(word) {
                phrase.certainty = Certainty::Possible;
            } else if word.len() >= SHORTEST_WORD && word.contains(char::is_alphabetic) && is_new()
            {
                phrase.certainty = phrase.certainty.max(Certainty::Unusual);
            }
        }
    }

    fn add_name(&mut self, name: &str, replacement: Option<&str>) {
        let mut words = words(name);
        for _ in 0..words.len() {
            self.add(vec![words.concat()], replacement, None);
            self.add(words.clone(), replacement, None);
            words.rotate_left(1);
        }
    }

    fn add(&mut self, words: Vec<String>, replacement: Option<&str>, spelling: Option<&str>) {
        let Some(first) = words.first().cloned() else { return };
        let whole = words.concat();
        let least = match whole.contains(|it: char| it.is_ascii_digit()) {
            _ if !whole.is_ascii() => 2,
            true => DISTINCT_DIGITS,
            false if words.len() > 1 => 4,
            false => DISTINCT_LETTERS,
        };
        let is_distinct = whole.chars().count() >= least;
        self.0.entry(first).or_default().push(Phrase {
            words,
            replacement: replacement.map(str::to_owned),
            spelling: spelling.map(str::to_owned),
            certainty: if is_distinct { Certainty::Distinct } else { Certainty::Possible },
        });
    }

    /// Each mention, with what should stand there instead.
    pub fn find(&self, text: &str, least: Certainty) -> Vec<(Range<usize>, &str)> {
        let (mut found, mut from) = (Vec::new(), 0);
        while let Some(word) = next_word(text, from) {
            from = word.end;
            let phrases = self.0.get(&*plain(&text[word.clone()])).into_iter().flatten();
            let matching = phrases.filter_map(|it| Some((it.end_in(text, word.clone())?, it)));
            let best = matching.max_by_key(|(end, it)| {
                (*end, it.spelling.is_some(), it.replacement.is_none(), it.certainty)
            });
            let Some((end, phrase)) = best else { continue };
            from = end;
            let replacement = phrase.replacement.as_deref().filter(|_| phrase.certainty >= least);
            found.extend(replacement.map(|it| (word.start..end, it)));
        }
        found
    }

    pub fn replace(&self, text: &str, least: Certainty) -> String {
        replaced(text, self.find(text, least))
    }
}

/// A rubric's `against = "first"` means `house:first` if the run has that, and no student's bot.
pub fn may_be_opponent(bot: &str, place: &Place) -> bool {
    place.bot_names().all(|other| other.strip_prefix("house:") != Some(bot))
}

impl Phrase {
    fn end_in(&self, text: &str, first: Range<usize>) -> Option<usize> {
        let mut end = first.end;
        for wanted in &self.words[1..] {
            let word = next_word(text, end).filter(|word| word.start - end <= LONGEST_GAP)?;
            end = (plain(&text[word.clone()]) == *wanted).then_some(word.end)?;
        }
        let is_spelled = |it: &String| it.contains(&text[first.start..end]);
        self.spelling.as_ref().is_none_or(is_spelled).then_some(end)
    }
}

/// The text with these parts, which are in order, replaced.
pub fn replaced(text: &str, edits: Vec<(Range<usize>, impl AsRef<str>)>) -> String {
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        edited.extend([&text[copied..range.start], replacement.as_ref()]);
        copied = range.end;
    }
    edited + &text[copied..]
}

pub fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(char::is_alphanumeric)?;
    let ends = |it: char| !(it.is_alphanumeric() || !it.is_ascii() && is_combining_mark(it));
    Some(start..text[start..].find(ends).map_or(text.len(), |length| start + length))
}

fn plain(word: &str) -> Cow<'_, str> {
    match word.is_ascii() {
        true if !word.contains(|it: char| it.is_ascii_uppercase()) => word.into(),
        true => word.to_ascii_lowercase().into(),
        false => squashed(word).into(),
    }
}
