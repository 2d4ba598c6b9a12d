//! Giving every bot a name of its own, also where letter case is ignored.

use std::collections::{BTreeMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::support::error::{Error, Result};

pub const MAX_CHARACTERS: usize = 100;

/// Where a name comes from. Of two bots that want one name, the later kind keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// From `bot.toml`, which anybody can fill with a rival's name.
    Chosen,
    /// From its path.
    Derived,
    /// From its folder in a class, which the roster knows it by.
    Class,
    /// From `NAME=`.
    Given,
}

pub struct Candidates {
    /// The names that the bot would take, best first. There is at least one.
    pub names: Vec<(String, Priority)>,
    /// Orders bots that only a number can tell apart, whatever the order in which they came.
    pub order: String,
}

pub fn check(name: &str) -> Result<(), String> {
    match name.chars().count() {
        ..=MAX_CHARACTERS => Ok(()),
        _ => Err(format!("a name has at most {MAX_CHARACTERS} characters")),
    }
}

pub fn assign(bots: &[Candidates]) -> Result<Vec<String>> {
    let mut at = vec![0; bots.len()];
    loop {
        let mut moved = false;
        for clashing in clashes(bots, &at) {
            let priorities: Vec<Priority> =
                clashing.iter().map(|&bot| bots[bot].names[at[bot]].1).collect();
            let best = priorities.iter().copied().max();
            let holders = priorities.iter().filter(|&&priority| Some(priority) == best).count();
            if best == Some(Priority::Given) && holders > 1 {
                return Err(Error::input(format!(
                    "two bots are named `{}` (letter case does not tell names apart); give one \
                     another NAME=",
                    bots[clashing[0]].names[at[clashing[0]]].0
                )));
            }
            // A longer path cannot tell a bot from itself.
            let same_bot = clashing.iter().all(|&bot| bots[bot].order == bots[clashing[0]].order);
            for (&bot, &priority) in clashing.iter().zip(&priorities) {
                let yields = Some(priority) != best || holders > 1 && !same_bot;
                if yields && at[bot] + 1 < bots[bot].names.len() {
                    at[bot] += 1;
                    moved = true;
                }
            }
        }
        if !moved {
            return Ok(numbered(bots, &at));
        }
    }
}

fn numbered(bots: &[Candidates], at: &[usize]) -> Vec<String> {
    let mut names: Vec<String> =
        bots.iter().zip(at).map(|(bot, &at)| bot.names[at].0.nfc().collect()).collect();
    let mut taken: HashSet<String> = names.iter().map(|name| folded(name)).collect();
    for mut clashing in clashes(bots, at) {
        clashing
            .sort_by_key(|&bot| (std::cmp::Reverse(bots[bot].names[at[bot]].1), &bots[bot].order));
        let mut number = 1;
        for &bot in &clashing[1..] {
            names[bot] = loop {
                number += 1;
                let name = format!("{}#{number}", names[bot]);
                if taken.insert(folded(&name)) {
                    break name;
                }
            };
        }
    }
    names
}

fn clashes(bots: &[Candidates], at: &[usize]) -> Vec<Vec<usize>> {
    let mut wanted: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, bot) in bots.iter().enumerate() {
        wanted.entry(folded(&bot.names[at[index]].0)).or_default().push(index);
    }
    wanted.into_values().filter(|clashing| clashing.len() > 1).collect()
}

fn folded(name: &str) -> String {
    name.trim().to_uppercase().to_lowercase().nfc().collect()
}

/// Whether two names differ at most in letter case and in a leading `house:`.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let bare = |name: &str| name.to_lowercase().trim_start_matches("house:").to_owned();
    bare(one) == bare(other)
}

#[cfg(test)]
mod tests {
    use super::Priority::{Chosen, Class, Derived, Given};
    use super::*;

    fn bot(order: &str, names: &[(&str, Priority)]) -> Candidates {
        let names = names.iter().map(|&(name, priority)| (name.to_owned(), priority)).collect();
        Candidates { names, order: order.into() }
    }

    #[test]
    fn equal_stems_take_more_of_their_path() {
        let from = |path| bot(path, &[("bot", Derived), (path, Derived)]);
        assert_eq!(assign(&[from("b/bot"), from("a/bot")]).unwrap(), ["b/bot", "a/bot"]);
        assert_eq!(assign(&[from("a/bot"), from("a/bot")]).unwrap(), ["bot", "bot#2"]);
    }

    #[test]
    fn nobody_takes_a_classmates_name() {
        let copycat = bot("eve", &[("ADA", Chosen), ("eve", Class)]);
        assert_eq!(assign(&[copycat, bot("ada", &[("ada", Class)])]).unwrap(), ["eve", "ada"]);
    }

    #[test]
    fn numbers_do_not_depend_on_the_order_of_entry() {
        let of = |name| bot(name, &[(name, Class)]);
        assert_eq!(
            assign(&[of("ada"), of("Ada"), of("ada#2")]).unwrap(),
            ["ada#3", "Ada", "ada#2"]
        );
        assert_eq!(assign(&[of("Ada"), of("ada")]).unwrap(), ["Ada", "ada#2"]);
    }

    #[test]
    fn one_name_given_twice_is_refused() {
        assert!(assign(&[bot("a", &[("x", Given)]), bot("b", &[("X", Given)])]).is_err());
    }
}
