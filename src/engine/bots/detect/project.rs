//! All of a bot's source files, and which of them use which.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::other_source::{self, OtherSource};
use super::source::{self, Source};
use crate::engine::bots::content::{File, Tree};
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
    /// Those in C#, Kotlin, Haskell and Prolog.
    pub others: BTreeMap<String, OtherSource>,
    /// The Java files that declare each type.
    types: BTreeMap<String, Vec<String>>,
}

impl<'a> Project<'a> {
    pub fn read(tree: &'a Tree) -> Project<'a> {
        let sources: BTreeMap<String, Source> =
            within_limit(tree, |it| source::language_of(&it.name))
                .map(|(file, language)| (file.name.clone(), Source::read(file, language)))
                .collect();
        let mut types: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for source in sources.values() {
            for name in source.java.iter().flat_map(|java| &java.types) {
                types.entry(name.clone()).or_default().push(source.name.clone());
            }
        }
        let others = within_limit(tree, other_source::language_of)
            .filter(|(file, _)| !is_dotnet_product(&file.name))
            .map(|(file, language)| (file.name.clone(), OtherSource::read(file, language)))
            .collect();
        Project { tree, sources, others, types }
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

    /// The files to compile with this one: the rest of its project, without tests and other
    /// programs, and then any that declare a type which those use and lack.
    pub fn parts_of<'s>(&'s self, main: &'s OtherSource) -> Vec<&'s OtherSource> {
        let is_project_file = |name: &str| {
            matches!(paths::extension(name).as_str(), "csproj" | "iml" | "cabal")
                || paths::file_name(name).starts_with("build.gradle")
        };
        let marks = self.tree.files.iter().filter(|file| is_project_file(&file.name));
        let projects = BTreeSet::from_iter(marks.map(|file| paths::parent(&file.name)));
        let project_of = |name: &'s str| ancestors(name).find(|it| projects.contains(it));
        let is_other = |it: &&OtherSource| it.language == main.language && it.name != main.name;
        let mut rest = Vec::from_iter(self.others.values().filter(is_other));
        rest.sort_by_key(|it| {
            (is_auxiliary(&it.name), Reverse(shared_start(&it.name, &main.name)))
        });
        let programs = rest.iter().filter(|it| it.main.is_some()).map(|it| paths::parent(&it.name));
        let programs = Vec::from_iter(programs.filter(|it| !paths::is_within(&main.name, it)));
        let is_loose = |it: &mut &'s OtherSource| {
            it.main.is_none()
                && project_of(&it.name) == project_of(&main.name)
                && (!is_auxiliary(&it.name) || is_auxiliary(&main.name))
                && !programs.iter().any(|folder| paths::is_within(&it.name, folder))
        };
        let mut parts = Vec::from_iter([main].into_iter().chain(rest.extract_if(.., is_loose)));
        let mut declared = BTreeSet::from_iter(parts.iter().flat_map(|it| &it.types));
        let mut next = 0;
        while let Some(&user) = parts.get(next) {
            parts.extend(rest.extract_if(.., |it| {
                let is_needed = it.types.intersection(&user.words).any(|it| !declared.contains(it));
                declared.extend(it.types.iter().filter(|_| is_needed));
                is_needed
            }));
            next += 1;
        }
        parts
    }

    /// The words of each command that the bot's scripts give to Manchester's own referee.
    pub fn manchester_commands(&self) -> Vec<Vec<String>> {
        let mut commands = Vec::new();
        for script in self.tree.files.iter().filter(|it| paths::extension(&it.name) == "sh") {
            let text = script.text();
            let code = text.lines().filter_map(|line| line.split('#').next());
            let arguments = code.filter_map(|line| Some(line.split_once("ManKalah.jar")?.1));
            let quoted = arguments.flat_map(|it| it.split(['"', '\'']).skip(1).step_by(2));
            commands.extend(quoted.map(|it| it.split_whitespace().map(str::to_owned).collect()));
        }
        commands
    }

    /// The nearest file with this name in the folder of `from`, or above it.
    pub fn nearest(&self, file_name: &str, from: &str) -> Option<String> {
        ancestors(from).map(|it| paths::join(it, file_name)).find(|it| self.tree.get(it).is_some())
    }
}

/// The files that have a language, nearest to the top first.
fn within_limit<L>(
    tree: &Tree,
    language_of: impl Fn(&File) -> Option<L>,
) -> impl Iterator<Item = (&File, L)> {
    let mut files = Vec::from_iter(tree.files.iter().filter(|file| !is_third_party(&file.name)));
    files.sort_by_key(|file| file.name.matches('/').count());
    let mut bytes = 0;
    let sources = files.into_iter().filter_map(move |file| Some((file, language_of(file)?)));
    sources.take(MAX_SOURCES).take_while(move |(file, _)| {
        bytes += file.size.min(crate::engine::bots::content::MAX_SOURCE);
        bytes <= MAX_SOURCE_BYTES
    })
}

/// Source that .NET has written into a project's `obj`.
fn is_dotnet_product(name: &str) -> bool {
    name.contains("obj/Debug/") || name.contains("obj/Release/")
}

/// How many folders two names share, from the top.
pub fn shared_start(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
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
