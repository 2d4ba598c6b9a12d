//! What a source file in C#, Kotlin, Haskell or Prolog says about itself.

use std::collections::BTreeSet;

use super::scan::{self, Scanned};
use super::source::{may_name_files, uses_protocol};
use crate::engine::bots::content::{File, Format};
use crate::engine::bots::{Language, OtherLanguage, paths};

const TYPE_WORDS: [&str; 6] = ["class", "struct", "record", "enum", "interface", "object"];

pub struct OtherSource {
    pub name: String,
    pub language: OtherLanguage,
    /// The class or module that holds its `main`, if it has one. It is empty if none need be named.
    pub main: Option<String>,
    pub uses_protocol: bool,
    /// Its identifiers, also those in strings, which may hold code.
    pub words: BTreeSet<String>,
    /// The types that it declares.
    pub types: BTreeSet<String>,
    pub strings: Vec<String>,
}

/// A `.pl` file may be Perl, and one with a `#!` line says itself what runs it.
pub fn language_of(file: &File) -> Option<OtherLanguage> {
    let is_clause = |line: &str| {
        line.starts_with(":-")
            || line.starts_with(|it: char| it.is_ascii_lowercase())
                && line
                    .split_once(":-")
                    .is_some_and(|(head, _)| !head.contains(['"', '\'', '#', '$']))
    };
    let language = match paths::extension(&file.name).as_str() {
        "pl" => file.text().lines().any(is_clause).then_some(OtherLanguage::Prolog),
        _ => OtherLanguage::of_file(&file.name),
    };
    language.filter(|&it| it != OtherLanguage::TypeScript && file.format() != Format::Script)
}

impl OtherSource {
    pub fn read(file: &File, language: OtherLanguage) -> OtherSource {
        let text = file.text();
        // As in Rust, a quote may stand alone in Haskell and Prolog: `board'`, `0'a`.
        let has_braces = matches!(language, OtherLanguage::CSharp | OtherLanguage::Kotlin);
        let scanned = Scanned::of(&text, if has_braces { Language::Java } else { Language::Rust });
        let tokens = scanned.tokens();
        let defines_main =
            || text.lines().any(|line| matches!(scan::tokens(line)[..], ["main", ":" | "(", ..]));
        let main = match language {
            OtherLanguage::CSharp => csharp_main(&scanned, &tokens),
            OtherLanguage::Kotlin => kotlin_main(&file.name, &scanned, &tokens),
            OtherLanguage::Haskell => haskell_main(&text),
            _ => (defines_main() || starts_itself(&text)).then(String::new),
        };
        let declarations = tokens.windows(2).filter(|it| TYPE_WORDS.contains(&it[0]));
        let types = declarations.map(|it| it[1]).filter(|it| it.starts_with(char::is_uppercase));
        let types = types.map(str::to_owned).collect();
        let in_strings = scanned.strings.iter().flat_map(|string| scan::tokens(string));
        let words = tokens.into_iter().chain(in_strings).filter(|it| scan::is_word(it));
        let words = BTreeSet::from_iter(words);
        OtherSource {
            name: file.name.clone(),
            language,
            main,
            types,
            uses_protocol: uses_protocol(&text),
            words: words.into_iter().map(str::to_owned).collect(),
            strings: may_name_files(scanned.strings),
        }
    }
}

/// Whether a Prolog program runs as soon as it is loaded.
pub fn starts_itself(text: &str) -> bool {
    let goals = text.lines().filter_map(|line| line.trim_start().strip_prefix(":-"));
    goals.map(scan::tokens).any(|it| matches!(it[..], ["initialization" | "main", ..] | [_, "."]))
}

/// What follows the keyword on the first line that begins with it, as in `package a.b;`.
fn declared<'a>(mut lines: impl Iterator<Item = &'a str>, keyword: &str) -> Option<&'a str> {
    let rest = lines.find_map(|line| line.trim().strip_prefix(keyword)?.strip_prefix(' '))?;
    rest.trim().split([' ', ';', '{', '(']).next()
}

fn qualified(package: Option<&str>, name: &str) -> String {
    package.map_or(name.to_owned(), |package| format!("{package}.{name}"))
}

/// The innermost named type that is still open at the end of these tokens.
fn enclosing_type<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let (mut open, mut named) = (Vec::new(), None);
    for pair in tokens.windows(2) {
        match *pair {
            ["class" | "object" | "struct", name] if scan::is_word(name) => named = Some(name),
            ["{", _] => open.push(named.take()),
            ["}", _] => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().flatten().next_back()
}

fn csharp_main(scanned: &Scanned, tokens: &[&str]) -> Option<String> {
    let is_main = |it: &[&str]| matches!(it, ["void" | "int" | "Task" | ">", "Main", "("]);
    if let Some(at) = tokens.windows(3).position(is_main) {
        let class = enclosing_type(&tokens[..=at])?;
        return Some(qualified(declared(scanned.lines(), "namespace"), class));
    }
    // Top-level statements stand after the usings, and before any type.
    let is_type = |it: &&&str| **it == "namespace" || **it != "object" && TYPE_WORDS.contains(it);
    let top = Vec::from_iter(tokens.iter().take_while(|it| !is_type(it)).copied());
    let is_statement = |part: &[&str]| {
        !matches!(part[0], "using" | "global" | "[" | "#")
            && part.ends_with(&[";"])
            && !part.contains(&"delegate")
    };
    top.split_inclusive(|it| *it == ";").any(is_statement).then(String::new)
}

fn kotlin_main(name: &str, scanned: &Scanned, tokens: &[&str]) -> Option<String> {
    let at = tokens.windows(3).position(|it| it == ["fun", "main", "("])?;
    let renamed = scan::contains(tokens, &["file", ":", "JvmName"]);
    let class = match (enclosing_type(&tokens[..=at]), scanned.strings.first()) {
        (Some(class), _) => class.to_owned(),
        (None, Some(class)) if renamed => class.clone(),
        _ => {
            let stem = paths::stem(name).replace(|it: char| !it.is_alphanumeric(), "_");
            let (first, rest) = stem.split_at(stem.chars().next()?.len_utf8());
            let before = if first.starts_with(char::is_numeric) { "_" } else { "" };
            format!("{before}{}{rest}Kt", first.to_ascii_uppercase())
        }
    };
    Some(qualified(declared(scanned.lines(), "package"), &class))
}

fn haskell_main(text: &str) -> Option<String> {
    let is_main = |line: &str| matches!(scan::tokens(line)[..], ["main", "=" | ":", ..]);
    let has_main = text.lines().filter(|line| line.starts_with("main")).any(is_main);
    has_main.then(|| declared(text.lines(), "module").unwrap_or("Main").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn main_of(name: &str, text: &str) -> Option<String> {
        let file = File::in_memory(name, text.as_bytes());
        OtherSource::read(&file, language_of(&file).unwrap()).main
    }

    #[test]
    fn the_class_or_module_of_a_main_is_found() {
        for (name, text, main) in [
            (
                "a.cs",
                "namespace A.B\n{ class C { class D {} static void Main() {} } }",
                Some("A.B.C"),
            ),
            ("a.cs", "using System;\nvar x = 1;\nclass Board {}", Some("")),
            ("a.cs", "using System;\n[assembly: A(\"\")]\nnamespace A;\nclass B { int x; }", None),
            (
                "my-bot.kt",
                "package a.b\nclass Board(val n: Int)\nfun main() {}",
                Some("a.b.My_botKt"),
            ),
            ("a.kt", "class A { companion object { @JvmStatic fun main(a: X) {} } }", Some("A")),
            ("a.kt", "@file:JvmName(\"Start\")\nfun main() {}", Some("Start")),
            ("a.kt", "// fun main() {}", None),
            ("a.hs", "module Bot (main) where\nmain = pure ()", Some("Bot")),
            ("a.hs", "mainLoop = 1\n-- main = 2", None),
            ("a.pl", "play :- true.\n:- initialization(play).", Some("")),
            ("a.pl", "sow(A, B) :- B = A.", None),
        ] {
            assert_eq!(main_of(name, text).as_deref(), main, "{text}");
        }
    }

    #[test]
    fn perl_is_not_taken_for_prolog() {
        let perl = "use strict; # it works :-)\nprint \"done :-)\";\nmy $x = $a ? 1 :-1;";
        assert_eq!(language_of(&File::in_memory("bot.pl", perl.as_bytes())), None);
    }
}
