//! C, C++, Go and plain Rust: one compiler run, with optimisation.

use std::collections::BTreeSet;

use super::project::{Project, is_auxiliary};
use super::source::{Source, is_header};
use super::{Recipe, words};
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::{Language, paths};

pub fn product(stem: &str) -> String {
    format!("{PRODUCTS}/{stem}{}", std::env::consts::EXE_SUFFIX)
}

fn compiled(main: &Source, language: Language, steps: Vec<Vec<String>>) -> Recipe {
    Recipe {
        steps,
        run: Some(vec![product("bot")]),
        ..Recipe::for_file(&main.name, Some(language))
    }
}

pub fn c_or_cpp(project: &Project<'_>, main: &Source) -> Recipe {
    let units = units(project, main);
    let headers = project.sources.keys().filter(|name| is_header(name));
    let folders: BTreeSet<&str> = headers.map(|name| paths::parent(name)).collect();
    // After the system's folders, so that a bot's own time.h hides nothing.
    let includes = folders.iter().flat_map(|it| ["-idirafter".to_owned(), format!("./{it}")]);
    let command =
        |start: &str| words(start).into_iter().chain(includes.clone()).collect::<Vec<_>>();
    let is_cpp = units.iter().any(|unit| unit.language == Language::Cpp);
    let mut link = command(if is_cpp { "c++ -O2 -std=gnu++2a" } else { "cc -O2" });
    let mut steps = Vec::new();
    for unit in units {
        let mut input = paths::argument(&unit.name);
        if is_cpp && unit.language == Language::C {
            let object = format!("{PRODUCTS}/{}.o", steps.len());
            steps.push([command("cc -O2 -c"), vec![input, "-o".into(), object.clone()]].concat());
            input = object;
        }
        link.push(input);
    }
    link.extend(["-o".into(), product("bot")]);
    link.extend(words(if cfg!(windows) { "-pthread -static" } else { "-pthread -lm" }));
    steps.push(link);
    compiled(main, if is_cpp { Language::Cpp } else { Language::C }, steps)
}

/// The files to compile: not tests, not other programs' files, and not those that are included.
fn units<'a>(project: &'a Project<'_>, main: &'a Source) -> Vec<&'a Source> {
    let all = || project.in_language(Language::C).chain(project.in_language(Language::Cpp));
    let reached = project.reached_from(main);
    let included: BTreeSet<&str> =
        reached.iter().flat_map(|source| &source.strings).map(|it| paths::file_name(it)).collect();
    let other_programs: Vec<&str> = all()
        .filter(|source| source.has_main)
        .map(|source| paths::parent(&source.name))
        .filter(|folder| !paths::is_within(&main.name, folder))
        .filter(|folder| !folder.is_empty())
        .collect();
    let belongs = |source: &&Source| {
        let is_loose = !source.has_main
            && (!is_auxiliary(&source.name)
                || is_auxiliary(&main.name)
                || paths::is_within(&source.name, "lib"))
            && !other_programs.iter().any(|folder| paths::is_within(&source.name, folder));
        source.name != main.name
            && !is_header(&source.name)
            && !included.contains(paths::file_name(&source.name))
            && (is_loose || reached.iter().any(|it| it.name == source.name))
    };
    std::iter::once(main).chain(all().filter(belongs)).collect()
}

pub fn go(project: &Project<'_>, main: &Source) -> Recipe {
    let folder = paths::parent(&main.name);
    let siblings: Vec<&Source> = project
        .in_language(Language::Go)
        .filter(|it| paths::parent(&it.name) == folder && !it.name.ends_with("_test.go"))
        .collect();
    let is_only_main = siblings.iter().filter(|source| source.has_main).count() == 1;
    let module = project.nearest("go.mod", &main.name);
    let mut build = words("go build -o");
    build.push(product("bot"));
    // Files can be named without a module, and apart from a second main beside them.
    if module.as_deref() == Some("go.mod") && is_only_main {
        build.push(format!("./{folder}"));
    } else {
        let files = siblings.iter().filter(|it| !it.has_main || it.name == main.name);
        build.extend(files.map(|source| format!("./{}", source.name)));
    }
    compiled(main, Language::Go, vec![build])
}

pub fn rust(main: &Source) -> Recipe {
    let mut build = words(
        "rustc --edition 2021 -C opt-level=3 -C strip=debuginfo --crate-name bot --cap-lints allow -o",
    );
    build.extend([product("bot"), paths::argument(&main.name)]);
    compiled(main, Language::Rust, vec![build])
}
