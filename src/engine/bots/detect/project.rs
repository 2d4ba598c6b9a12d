//! All of a bot's source files, and which of them use which.

use std::collections::{BTreeMap, BTreeSet};

use super::source::{self, Source};
use crate::engine::bots::content::Tree;
use crate::engine::bots::{Language, paths};

/// A bot with more source than this needs a `bot.toml`.
const MAX_SOURCES: usize = 2_000;
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// Words that mark a file or a folder as something other than the bot itself.
const AUXILIARY: &[&str] = &[
    "arena",
    "backup",
    "bak",
    "bench",
    "benches",
    "benchmark",
    "conftest",
    "copy",
    "demo",
    "doc",
    "docs",
    "example",
    "examples",
    "gradlew",
    "lib",
    "libs",
    "mvnw",
    "old",
    "perft",
    "plot",
    "referee",
    "setup",
    "spec",
    "test",
    "tester",
    "testing",
    "tests",
    "tools",
    "train",
    "trainer",
    "training",
    "tune",
    "vendor",
    "wrapper",
];

pub struct Project<'a> {
    pub tree: &'a Tree,
    pub sources: BTreeMap<String, Source>,
    /// The Java files that declare each type.
    types: BTreeMap<String, Vec<String>>,
}

impl<'a> Project<'a> {
    pub fn read(tree: &'a Tree) -> Project<'a> {
        let mut files: Vec<_> = tree
            .files
            .iter()
            .filter(|file| !is_third_party(&file.name))
            .filter_map(|file| Some((file, source::language_of(&file.name)?)))
            .collect();
        files.sort_by_key(|(file, _)| file.name.matches('/').count());
        let mut bytes = 0;
        let within_limit = files.into_iter().take(MAX_SOURCES).take_while(|(file, _)| {
            bytes += file.size.min(crate::engine::bots::content::MAX_SOURCE);
            bytes <= MAX_SOURCE_BYTES
        });
        let sources: BTreeMap<String, Source> = within_limit
            .map(|(file, language)| (file.name.clone(), Source::read(file, language)))
            .collect();
        let mut types: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for source in sources.values() {
            for name in source.java.iter().flat_map(|java| &java.types) {
                types.entry(name.clone()).or_default().push(source.name.clone());
            }
        }
        Project { tree, sources, types }
    }

    pub fn in_language(&self, language: Language) -> impl Iterator<Item = &Source> {
        self.sources.values().filter(move |source| source.language == language)
    }

    /// The files that this one uses directly.
    pub fn used_by(&self, user: &Source) -> Vec<&Source> {
        let mut used: Vec<&Source> = match (&user.java, user.language) {
            (Some(java), _) => {
                let declarers = java.words.iter().filter_map(|word| self.types.get(word));
                declarers.flatten().map(|name| &self.sources[name]).collect()
            }
            (None, Language::Go) if user.has_main => {
                self.in_language(Language::Go).filter(|source| !source.has_main).collect()
            }
            _ => user.imports.iter().filter_map(|name| self.sources.get(name)).collect(),
        };
        used.retain(|source| source.name != user.name);
        used
    }

    /// The file itself, and all that it uses in turn.
    pub fn reached_from<'s>(&'s self, start: &'s Source) -> Vec<&'s Source> {
        let mut seen = BTreeSet::from([&start.name]);
        let mut reached = vec![start];
        let mut next = 0;
        while let Some(&source) = reached.get(next) {
            reached.extend(self.used_by(source).into_iter().filter(|it| seen.insert(&it.name)));
            next += 1;
        }
        reached
    }

    /// The nearest file with this name in the folder of `from`, or above it.
    pub fn nearest(&self, file_name: &str, from: &str) -> Option<String> {
        ancestors(from).map(|it| paths::join(it, file_name)).find(|it| self.tree.get(it).is_some())
    }
}

/// The folders that hold a file, the nearest first and the top last.
pub fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    let above = |folder: &&'_ str| !folder.is_empty();
    std::iter::successors(Some(paths::parent(name)), move |folder| {
        above(folder).then(|| paths::parent(folder))
    })
}

pub fn is_third_party(name: &str) -> bool {
    name.split('/').any(|part| {
        matches!(part, "node_modules" | "site-packages" | "CMakeFiles") || part.starts_with('.')
    })
}

/// Whether the path marks a test, a backup, an example or a tool: `tests/a.py`, `BotOld.java`.
pub fn is_auxiliary(name: &str) -> bool {
    // `com/example` and `org/example` are the packages that IDEs give a new project.
    let name = name.replace("com/example", "").replace("org/example", "");
    let mut spaced = String::new();
    for (before, character) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if character.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(character.to_ascii_lowercase());
    }
    spaced.split(|it: char| !it.is_alphabetic()).any(|word| AUXILIARY.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::is_auxiliary;

    #[test]
    fn only_whole_words_mark_a_file_as_auxiliary() {
        for name in ["tests/a.py", "BotTest.java", "bot_old.c", "bot - Copy.py", "old2/bot.js"] {
            assert!(is_auxiliary(name), "{name}");
        }
        for name in ["golden.py", "Contest.java", "src/org/example/Main.java", "latest/bot.go"] {
            assert!(!is_auxiliary(name), "{name}");
        }
    }
}
