//! The code that a bot runs, read so that it can be compared.

use std::collections::{HashMap, HashSet};

use super::tokens::{Kind, is_in_word, tokens};
use super::units::{Unit, hash, units};
use crate::engine::bots::{Language, paths};

/// Names of a language, or of the kits' boards. To put one for another changes what a bot does.
const FIXED_NAMES: &[&str] = &[
    "min",
    "max",
    "abs",
    "sum",
    "len",
    "any",
    "all",
    "sorted",
    "reversed",
    "choice",
    "shuffle",
    "mypits",
    "theirpits",
    "mystore",
    "theirstore",
    "minvalue",
    "maxvalue",
];

pub struct SourceFile {
    pub name: String,
    pub language: Language,
    pub units: Vec<Unit>,
    /// How often it has each name, and each word of a string.
    mentions: HashMap<String, usize>,
}

pub struct Program {
    /// Those that the entry leads to, beginning with it. With no entry, all of them.
    pub files: Vec<SourceFile>,
    pub has_entry: bool,
    /// The shapes of the functions that have each name.
    functions: HashMap<String, Vec<u64>>,
}

/// The language of a source file or a header.
pub fn language_of(name: &str) -> Option<Language> {
    match paths::extension(name).as_str() {
        "h" => Some(Language::C),
        "hpp" | "hh" | "hxx" => Some(Language::Cpp),
        _ => Language::of_file(name),
    }
}

impl SourceFile {
    pub fn new(name: &str, text: &str, language: Language) -> SourceFile {
        let tokens = tokens(text, language);
        let mut counts = HashMap::<&str, usize>::new();
        for token in tokens.iter().filter(|it| matches!(it.kind, Kind::Name | Kind::Text)) {
            for word in token.text.split(|it| !is_in_word(it)) {
                *counts.entry(word).or_default() += 1;
            }
        }
        let mentions = counts.into_iter().map(|(word, count)| (word.into(), count)).collect();
        SourceFile { name: name.into(), language, units: units(&tokens, language), mentions }
    }

    /// Whether this file may import the other, or is compiled together with it.
    fn leads_to(&self, other: &SourceFile) -> bool {
        let is_linked =
            |it: &SourceFile| matches!(it.language, Language::C | Language::Cpp | Language::Go);
        let module = match paths::stem(&other.name) {
            "__init__" | "index" | "mod" => paths::file_name(paths::parent(&other.name)),
            "lib" => return true,
            stem => stem,
        };
        is_linked(self) && is_linked(other)
            || module.split(|it| !is_in_word(it)).all(|word| self.mentions.contains_key(word))
    }
}

impl Program {
    pub fn new(mut unused: Vec<SourceFile>, entry: Option<&str>) -> Program {
        let mut files: Vec<_> = unused.extract_if(.., |it| Some(&*it.name) == entry).collect();
        let has_entry = !files.is_empty();
        let mut at = 0;
        while let Some(file) = files.get(at) {
            let reached: Vec<_> = unused.extract_if(.., |other| file.leads_to(other)).collect();
            files.extend(reached);
            at += 1;
        }
        let files = if has_entry { files } else { unused };
        let mut functions = HashMap::<String, Vec<u64>>::new();
        for unit in files.iter().flat_map(|file| &file.units) {
            if let Some(name) = &unit.function {
                functions.entry(name.clone()).or_default().push(unit.shape);
            }
        }
        Program { files, has_entry, functions }
    }

    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.files.iter().flat_map(|file| &file.units)
    }

    /// Whether this is a function that nothing names.
    pub fn never_calls(&self, unit: &Unit) -> bool {
        unit.function.as_ref().is_some_and(|name| {
            let in_itself = unit.uses.iter().filter(|&&at| unit.names[at] == *name).count();
            let in_all: usize = self.files.iter().filter_map(|it| it.mentions.get(name)).sum();
            in_all <= in_itself && name != "main"
        })
    }

    /// Whether one of this program's units is one of the other's under new names.
    pub fn is_renamed(&self, unit: &Unit, other: &Program, theirs: &Unit) -> bool {
        if unit.shape != theirs.shape {
            return false;
        }
        // One name may have become two, as when two loops each get a counter of their own.
        let pairs: HashSet<(usize, usize)> =
            unit.uses.iter().copied().zip(theirs.uses.iter().copied()).collect();
        pairs.len() == unit.names.len().max(theirs.names.len())
            && pairs.iter().all(|&(own, their)| {
                self.may_mean_the_same(&unit.names[own], other, &theirs.names[their])
            })
    }

    /// Not if the two names are of different functions, as `min` and `max` are.
    fn may_mean_the_same(&self, name: &str, other: &Program, theirs: &str) -> bool {
        let meanings = |program: &Program, name: &str| {
            program.functions.get(name).cloned().or_else(|| {
                let plain = name.replace('_', "").to_lowercase();
                FIXED_NAMES.contains(&plain.as_str()).then(|| vec![hash(plain)])
            })
        };
        name == theirs
            || meanings(self, name)
                .zip(meanings(other, theirs))
                .is_none_or(|(own, their)| own.iter().any(|it| their.contains(it)))
    }
}
