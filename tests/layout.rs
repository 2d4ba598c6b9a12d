//! The layout of `src/`, as `docs/architecture.md` describes it.
//!
//! The source is read as tokens, so comments and strings (a kit's template, say) never count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// Each area may import only from those after it.
const AREAS: [&str; 9] =
    ["cli", "ladder", "web", "course", "tournament", "engine", "sandbox", "support", "library"];
const CLI_CRATES: [&str; 6] =
    ["clap", "clap_complete", "clap_mangen", "indicatif", "anstream", "crossterm"];
/// Templates for `kalah new`, which are no part of our program.
const STUDENTS_CODE: &str = "course/kits/own-rules/";
const PRINT_MACROS: [&str; 7] =
    ["print", "println", "eprint", "eprintln", "dbg", "outln", "noteln"];

#[derive(Default)]
struct Checker {
    problems: Vec<String>,
    /// For each module of `engine/`, the others that it imports, and one place where it does.
    engine_imports: BTreeMap<String, BTreeMap<String, String>>,
}

/// Takes each file's path below `src/`, and its text.
fn problems<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let mut checker = Checker::default();
    for (file, text) in files {
        let mut module: Vec<_> =
            file.trim_end_matches(".rs").split('/').map(String::from).collect();
        module.pop_if(|last| last == "mod");
        if file != "main.rs" && !AREAS.contains(&module[0].as_str()) {
            checker.problems.push(format!("{file}: `{}` is not a known area", module[0]));
        } else if file != "main.rs"
            && module[0] != "cli"
            && file.ends_with(".rs")
            && !file.starts_with(STUDENTS_CODE)
        {
            checker.scan(file, &module, text.parse().unwrap());
        }
    }
    checker.find_cycles();
    checker.problems
}

impl Checker {
    fn scan(&mut self, file: &str, module: &[String], tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let words: Vec<_> = tokens.iter().map(word).collect();
        for (index, token) in tokens.iter().enumerate() {
            let at = |offset| index.checked_add_signed(offset).and_then(|index| words.get(index));
            let at = |offset| at(offset).map_or("", String::as_str);
            let place = format!("{file}:{}", token.span().start().line);
            let prints = PRINT_MACROS.contains(&at(0)) && at(1) == "!" && at(2) != "="
                || ["stdout", "stderr"].contains(&at(0))
                    && at(1) == "()"
                    && ![".", "fn"].contains(&at(-1))
                    // The bare descriptor, which in a helper process is no terminal.
                    && at(-3) != "stdio";
            if let TokenTree::Group(group) = token {
                let inline = (at(-2) == "mod").then(|| at(-1).to_owned());
                self.scan(file, &[module, inline.as_slice()].concat(), group.stream());
            } else if CLI_CRATES.contains(&at(0)) {
                self.problems.push(format!("{place}: only cli may use {token}"));
            } else if prints && !module.iter().any(|name| name == "tests") {
                self.problems.push(format!("{place}: only cli may print"));
            } else if ["crate", "super", "self"].contains(&at(0))
                && at(1) == ":"
                && at(-3) != "super"
                // The library is a crate of its own, so the compiler keeps it from the rest.
                && module[0] != "library"
            {
                for target in resolve(module.to_vec(), &tokens[index..]) {
                    self.check_import(&place, module, &target);
                }
            }
        }
    }

    fn check_import(&mut self, place: &str, module: &[String], target: &[String]) {
        let rank = |path: &[String]| AREAS.iter().position(|area| path.iter().take(1).eq([area]));
        if rank(target) < rank(module) {
            let target = target.join("::");
            self.problems.push(format!("{place}: {} may not import crate::{target}", module[0]));
        } else if module[0] == "engine" && target[0] == "engine" {
            match (module.get(1), target.get(1)) {
                (Some(from), Some(to)) if from != to => {
                    let imports = self.engine_imports.entry(from.clone()).or_default();
                    imports.entry(to.clone()).or_insert(place.to_owned());
                }
                (Some(_), None) => {
                    self.problems.push(format!("{place}: name the module of engine that it needs"));
                }
                _ => {}
            }
        }
    }

    fn find_cycles(&mut self) {
        for (from, imports) in &self.engine_imports {
            for (to, place) in imports {
                let (mut reached, mut pending) = (BTreeSet::new(), vec![to]);
                while let Some(module) = pending.pop() {
                    let next = self.engine_imports.get(module).into_iter().flat_map(BTreeMap::keys);
                    pending.extend(next.filter(|&next| reached.insert(next)));
                }
                if reached.contains(from) {
                    self.problems.push(format!("{place}: {from} imports {to}, which leads back"));
                }
            }
        }
    }
}

/// A token's text. A group's is left out, unless the group is empty.
fn word(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) if !group.stream().is_empty() => String::new(),
        _ => token.to_string(),
    }
}

/// Follows the path that `tokens` begin with from the module `path`. Braces give several ends.
fn resolve(mut path: Vec<String>, tokens: &[TokenTree]) -> Vec<Vec<String>> {
    match tokens.first() {
        Some(TokenTree::Group(group)) => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            let parts = inner.split(|token| word(token) == ",").filter(|part| !part.is_empty());
            return parts.flat_map(|part| resolve(path.clone(), part)).collect();
        }
        Some(TokenTree::Ident(name)) if name == "crate" => path.clear(),
        Some(TokenTree::Ident(name)) if name == "super" => drop(path.pop()),
        Some(TokenTree::Ident(name)) if name != "self" => path.push(name.to_string()),
        _ => {}
    }
    match tokens {
        [_, first, second, rest @ ..] if word(first) == ":" && word(second) == ":" => {
            resolve(path, rest)
        }
        _ => vec![path],
    }
}

#[test]
fn the_source_keeps_to_the_layout() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = walkdir::WalkDir::new(&src).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|it| !it.file_name().to_string_lossy().starts_with('.'));
    let mut files = Vec::new();
    for entry in visible.map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
        let name = entry.path().strip_prefix(&src).unwrap().to_string_lossy().replace('\\', "/");
        let text = String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).into_owned();
        files.push((name, text));
    }
    assert!(files.iter().any(|(name, _)| name == "engine/mod.rs"));
    let found = problems(files.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    assert!(found.is_empty(), "in src/:\n{}", found.join("\n"));
}

#[test]
fn each_kind_of_mistake_is_found() {
    for (file, text, problem) in [
        ("engine/a.rs", "\nuse crate::web::Page;", "a.rs:2: engine may not import crate::web"),
        ("engine/a.rs", "fn f() { g(crate::cli::x()) }", "may not import crate::cli"),
        ("engine/a.rs", "use crate::{support::{a, b}, course::{self}};", "crate::course"),
        ("engine/a.rs", "use super::super::tournament::Plan;", "crate::tournament"),
        ("engine/mod.rs", "use super::{sandbox, ladder as l};", "crate::ladder"),
        ("support/a.rs", "mod b { use super::super::super::sandbox; }", "crate::sandbox"),
        ("support/a.rs", "use crate::*;", "support may not import"),
        ("engine/a.rs", "use super::*;", "name the module"),
        ("misc/notes.txt", "", "`misc` is not a known area"),
        ("util.rs", "", "`util` is not a known area"),
        ("course/a.rs", "#[derive(clap::Args)] struct A;", "only cli may use clap"),
        ("web/a.rs", "use indicatif::ProgressBar;", "only cli may use indicatif"),
        ("library/a.rs", "fn f() { eprintln!(\"x\") }", "only cli may print"),
        ("sandbox/a.rs", "fn f() { noteln!() }", "only cli may print"),
        ("web/a.rs", "fn f() { writeln!(io::stdout(), \"x\") }", "only cli may print"),
    ] {
        let found = problems([(file, text)]);
        assert!(found.len() == 1 && found[0].contains(problem), "{text}: {found:?}");
    }
}

#[test]
fn a_cycle_in_the_engine_is_found() {
    let chain = [
        ("engine/a/mod.rs", "use super::b::B;"),
        ("engine/b/inner.rs", "use crate::engine::{b::Own, c::C};"),
        ("engine/d.rs", "use super::a::A;"),
    ];
    assert_eq!(problems(chain), [""; 0]);
    assert_eq!(
        problems(chain.into_iter().chain([("engine/c.rs", "use super::a::A;")])),
        [
            "engine/a/mod.rs:1: a imports b, which leads back",
            "engine/b/inner.rs:1: b imports c, which leads back",
            "engine/c.rs:1: c imports a, which leads back",
        ]
    );
}

#[test]
fn what_only_looks_like_a_mistake_passes() {
    let text = r#"
        // crate::cli would println!() here.
        use crate::{sandbox::Child, support::text};
        const TEMPLATE: &str = "use clap::Parser; fn main() { println!(); }";
        pub(crate) fn f(print: u8) -> bool { child.stdout(); print != 0 }
        mod tests { use super::*; fn g() { println!("measured") } }
    "#;
    assert_eq!(problems([("engine/a.rs", text), ("cli/a.rs", "use clap::Args;")]), [""; 0]);
}
