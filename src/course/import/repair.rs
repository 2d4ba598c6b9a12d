//! Repairs that change what a file is called, where it lies or how it is encoded, but never
//! what a program does.

use std::collections::HashMap;

use super::files::{File, Files, Unpacked, has_program, is_free};
use super::layouts::Upload;
use super::paths::{
    extension, is_archive, is_build_file, is_program, is_source, name_of, split_name, split_top,
    stem,
};
use crate::engine::bots::repair::{to_unix_lines, to_utf8};

pub fn repair_all(bot: &str, unpacked: &mut Unpacked, uploads: &[Upload]) {
    restore_names(unpacked, uploads);
    drop_stale_builds(unpacked);
    if let Some(wrapper) = unwrap(&mut unpacked.files) {
        unpacked.repairs.push(format!("unwrapped {wrapper}"));
    }
    repair_each(unpacked, "converted to UTF-8:", |path, file| {
        let bytes = (is_source(path) || is_build_file(path)).then_some(&file.bytes)?;
        Some(File { bytes: to_utf8(&format!("{bot}/{path}"), bytes)?, ..*file })
    });
    repair_each(unpacked, "gave Unix line ends to", |_, file| {
        let script = file.bytes.starts_with(b"#!").then_some(&file.bytes)?;
        Some(File { bytes: to_unix_lines(script)?, ..*file })
    });
    repair_each(unpacked, "set the run bit of", |_, file| {
        (file.is_runnable() && !file.executable).then(|| File { executable: true, ..file.clone() })
    });
    name_java_files(unpacked);
    let dropped: Vec<String> = unpacked.dropped.iter().cloned().collect();
    unpacked.repaired("dropped", &dropped);
}

/// Lifts the files out of the folders that hold all of them but a README, and names those.
pub fn unwrap(files: &mut Files) -> Option<String> {
    let is_readme = |path: &str| {
        let name = stem(path).to_lowercase();
        !path.contains('/')
            && !is_program(path)
            && (extension(path) == "md" || name.starts_with("readme") || name == "license")
    };
    let mut wrapper = String::new();
    loop {
        let inner = || files.keys().filter(|path| !is_readme(path));
        let Some(top) = inner().next().map(|path| format!("{}/", split_top(path).0)) else { break };
        // A Python package is imported by the name of its folder.
        if !inner().all(|path| path.starts_with(&top))
            || files.contains_key(&format!("{top}__init__.py")) && is_imported(files, &top)
        {
            break;
        }
        let (inside, aside): (Files, Files) =
            std::mem::take(files).into_iter().partition(|(path, _)| path.starts_with(&top));
        files.extend(inside.into_iter().map(|(path, file)| (path[top.len()..].to_owned(), file)));
        for (path, file) in aside {
            if is_free(files, &path) {
                files.insert(path, file);
            }
        }
        wrapper += &top;
    }
    (!wrapper.is_empty()).then_some(wrapper)
}

fn is_imported(files: &Files, package: &str) -> bool {
    let name = package.trim_end_matches('/');
    ["from .".into(), format!("from {name}"), format!("import {name}")]
        .iter()
        .any(|statement| is_mentioned(files, statement))
}

fn is_mentioned(files: &Files, text: &str) -> bool {
    let mut programs = files.iter().filter(|(path, _)| is_source(path) || is_build_file(path));
    programs.any(|(_, file)| memchr::memmem::find(&file.bytes, text.as_bytes()).is_some())
}

/// Takes Canvas's number off a name, unless it is the student's own: other files use that name,
/// or it is one of a series.
fn restore_names(unpacked: &mut Unpacked, uploads: &[Upload]) {
    let mut series = HashMap::<&str, usize>::new();
    for original in uploads.iter().filter_map(|upload| upload.unnumbered.as_deref()) {
        *series.entry(original).or_default() += 1;
    }
    for Upload { path, unnumbered, .. } in uploads {
        let Some(original) = unnumbered.as_ref().filter(|it| series[it.as_str()] == 1) else {
            continue;
        };
        let Some(file) = unpacked.files.remove(path) else { continue };
        let is_own = is_archive(path) && !has_program(&unpacked.files)
            || is_mentioned(&unpacked.files, path);
        unpacked.files.insert(path.clone(), file);
        if !is_own {
            unpacked.rename(path, original.clone());
        }
    }
}

/// Compiled files go where their source is there, since they may be older than it.
fn drop_stale_builds(unpacked: &mut Unpacked) {
    for (built, sources) in [("class", &["java"][..]), ("o", &["c", "cc", "cpp"])] {
        if unpacked.files.keys().any(|path| sources.contains(&extension(path).as_str())) {
            for (path, _) in unpacked.files.extract_if(.., |path, _| extension(path) == built) {
                unpacked.dropped.insert(name_of(&path).to_owned());
            }
        }
    }
}

/// Replaces each file for which `repair` gives a new one, and reports them together.
fn repair_each(unpacked: &mut Unpacked, what: &str, repair: impl Fn(&str, &File) -> Option<File>) {
    let mut paths = Vec::new();
    for (path, file) in &mut unpacked.files {
        if let Some(repaired) = repair(path, file) {
            *file = repaired;
            paths.push(path.clone());
        }
    }
    unpacked.repaired(what, &paths);
}

/// `Bot (1).java` does not compile until it is named after its public class.
fn name_java_files(unpacked: &mut Unpacked) {
    let sources = unpacked.files.iter().filter(|(path, _)| extension(path) == "java");
    let misnamed: Vec<(String, String)> = sources
        .filter_map(|(path, file)| {
            let source = String::from_utf8_lossy(&file.bytes);
            let classes: Vec<&str> = source.lines().filter_map(public_class).collect();
            let class = classes.first().filter(|_| !classes.contains(&stem(path)))?;
            // A nested class that is not indented would pass for the file's own.
            let is_declared = ["class", "interface", "enum", "record"].iter().any(|kind| {
                [' ', '{', '\r', '\n']
                    .iter()
                    .any(|end| source.contains(&format!("{kind} {}{end}", stem(path))))
            });
            (!is_declared).then(|| (path.clone(), format!("{}{class}.java", split_name(path).0)))
        })
        .collect();
    for (from, to) in misnamed {
        unpacked.rename(&from, to);
    }
}

fn public_class(line: &str) -> Option<&str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let mut words =
        line.strip_prefix("public ")?.split(|c| !is_name(c)).filter(|it| !it.is_empty());
    let kind = words.find(|word| !matches!(*word, "final" | "abstract" | "sealed"))?;
    let name = words.next().filter(|name| name.len() < 200);
    name.filter(|_| matches!(kind, "class" | "interface" | "enum" | "record"))
}
