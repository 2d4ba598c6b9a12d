//! C, C++, Go, Haskell and plain Rust: one compiler run, with optimisation.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::other_source::OtherSource;
use super::project::{Project, ancestors, is_auxiliary, shared_start};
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
    let mut folders = Vec::from_iter(BTreeSet::from_iter(headers.map(|name| paths::parent(name))));
    // A sibling project may have headers of the same names.
    folders.sort_by_key(|folder| Reverse(shared_start(folder, &main.name)));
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
    let strings = reached.iter().flat_map(|source| &source.strings);
    let included = BTreeSet::from_iter(strings.map(|it| paths::file_name(it).to_lowercase()));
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
            && !included.contains(&paths::file_name(&source.name).to_lowercase())
            && (is_loose || reached.iter().any(|it| it.name == source.name))
    };
    without_sibling_projects(std::iter::once(main).chain(all().filter(belongs)).collect(), main)
}

/// A folder is another project if it defines a function that a file nearer to `main` defines too,
/// since the two could never be linked.
fn without_sibling_projects<'a>(mut units: Vec<&'a Source>, main: &Source) -> Vec<&'a Source> {
    // The top folder of those that hold this file and do not hold `main`.
    let branch = |unit: &'a Source| {
        ancestors(&unit.name).take_while(|folder| !paths::is_within(&main.name, folder)).last()
    };
    let nearness =
        |unit: &&'a Source| (shared_start(&unit.name, &main.name), branch(unit).is_none());
    let mut nearest_first = units.clone();
    nearest_first.sort_by_key(|unit| Reverse(nearness(unit)));
    let (mut defined, mut siblings) = (BTreeSet::new(), BTreeSet::new());
    for level in nearest_first.chunk_by(|a, b| nearness(a) == nearness(b)) {
        let clashes = |unit: &&&Source| unit.functions.iter().any(|it| defined.contains(it));
        siblings.extend(level.iter().filter(clashes).filter_map(|unit| branch(unit)));
        defined.extend(level.iter().flat_map(|unit| &unit.functions));
    }
    units.retain(|unit| branch(unit).is_none_or(|folder| !siblings.contains(folder)));
    units
}

pub fn haskell(main: &OtherSource) -> Recipe {
    let mut build = words(&format!("ghc -O2 -v0 -w -outputdir {PRODUCTS} -i"));
    // Cabal and Stack keep the modules in a folder beside the one with the main.
    for folder in ancestors(&main.name) {
        build.extend(["", "src", "lib"].map(|it| format!("-i./{}", paths::join(folder, it))));
    }
    let module = main.main.as_deref().unwrap_or("Main");
    build.extend(["-main-is".into(), format!("{module}.main"), "-o".into(), product("bot")]);
    build.push(paths::argument(&main.name));
    Recipe { steps: vec![build], run: Some(vec![product("bot")]), ..Recipe::for_other(main) }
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
