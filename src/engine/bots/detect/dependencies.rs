//! The files beside a single source file that it imports or opens by name.

use std::collections::BTreeMap;
use std::path::Path;

use super::other_source::{self, OtherSource};
use super::source::{Source, language_of};
use crate::engine::bots::content::{File, Format, junk};
use crate::engine::bots::{Language, paths};

const MAX_DEPENDENCIES: usize = 500;

/// What `start` needs from `root` and the folders below it. Links, hidden files, class lists and
/// runs are never taken.
pub fn of(root: &Path, start: &File) -> Vec<File> {
    let mut found = BTreeMap::from([(start.name.clone(), start.clone())]);
    let mut unread = vec![start.clone()];
    while let Some(file) = unread.pop() {
        for name in wanted_by(root, &file) {
            if found.len() <= MAX_DEPENDENCIES
                && !found.contains_key(&name)
                && may_take(root, &name)
                && let Ok(file) = File::on_disk(&name, &root.join(&name))
            {
                found.insert(name, file.clone());
                unread.push(file);
            }
        }
    }
    found.remove(&start.name);
    found.into_values().collect()
}

fn wanted_by(root: &Path, file: &File) -> Vec<String> {
    let folder = paths::parent(&file.name);
    let placed = |name: &str| [paths::join(folder, name), name.to_owned()].map(paths::inside);
    let siblings = |extension: &str| {
        let entries = root.join(folder).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| paths::join(folder, &entry.file_name().to_string_lossy()));
        names.filter(|name| paths::extension(name) == extension).collect::<Vec<_>>()
    };
    if let Some(language) = other_source::language_of(file) {
        let OtherSource { words, strings, .. } = OtherSource::read(file, language);
        let mut wanted = siblings(&paths::extension(&file.name));
        wanted.retain(|it| {
            words.contains(paths::stem(it)) || strings.iter().any(|s| s == paths::stem(it))
        });
        return strings.iter().flat_map(|string| placed(string)).flatten().chain(wanted).collect();
    }
    let Some(language) = language_of(&file.name) else {
        let extension = paths::extension(&file.name);
        if extension == "class" {
            return siblings("class");
        }
        if extension != "sh" && file.format() != Format::Script {
            return Vec::new();
        }
        let text = file.text();
        let words = text.split(|it: char| it.is_whitespace() || "\"'=;()".contains(it));
        // `$(dirname "$0")/bot.py` leaves `/bot.py`, whose last part is the one that counts.
        return words
            .flat_map(|word| [word, paths::file_name(word)])
            .flat_map(placed)
            .flatten()
            .collect();
    };
    let source = Source::read(file, language);
    let read =
        |name: &String| Some(Source::read(&File::on_disk(name, &root.join(name)).ok()?, language));
    let data = source
        .strings
        .iter()
        .filter(|string| language_of(string).is_none() && !string.starts_with('/'));
    let mut wanted: Vec<String> = data.flat_map(|string| placed(string)).flatten().collect();
    wanted.extend(source.imports.iter().cloned());
    if let Some(java) = &source.java {
        let is_used = |name: &String| java.words.contains(paths::stem(name));
        wanted.extend(siblings("java").into_iter().filter(is_used));
    } else if language == Language::Go && source.has_main {
        let is_part = |name: &String| {
            !name.ends_with("_test.go") && read(name).is_some_and(|it| !it.has_main)
        };
        wanted.extend(siblings("go").into_iter().filter(is_part));
    }
    wanted
}

fn may_take(root: &Path, name: &str) -> bool {
    let mut path = root.to_owned();
    let is_plain = name.split('/').all(|part| {
        path.push(part);
        !part.starts_with('.')
            && !matches!(part, "" | "roster.csv" | "grades.csv")
            && path.symlink_metadata().is_ok_and(|metadata| !metadata.is_symlink())
            && !junk::is_run_folder(&path)
    });
    is_plain && path.is_file()
}
