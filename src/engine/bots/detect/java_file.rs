//! What a Java source file declares and mentions.

use std::collections::BTreeSet;

use super::scan::{self, Scanned};
use crate::engine::bots::paths;

pub struct JavaFile {
    /// With `/` between its parts.
    pub package: String,
    /// The name that `javac` requires of the file.
    pub stem: String,
    pub types: Vec<String>,
    /// As `java` takes it.
    pub main_class: Option<String>,
    /// Every identifier, also those in strings, where a class may be named for reflection.
    pub words: BTreeSet<String>,
}

impl JavaFile {
    pub fn read(name: &str, scanned: &Scanned, tokens: &[&str]) -> JavaFile {
        let statement = tokens.strip_prefix(&["package"]).unwrap_or_default();
        let parts = statement.iter().take_while(|&&token| token != ";").take(64);
        let package: Vec<&str> = parts.copied().filter(|token| scan::is_word(token)).collect();
        let (mut types, mut public, mut main) = (Vec::new(), None, None);
        // The types that are open, each with the depth of braces at which it was declared.
        let mut open: Vec<(&str, usize)> = Vec::new();
        let (mut depth, mut is_public) = (0_usize, false);
        for at in 0..tokens.len() {
            match tokens[at..] {
                ["{", ..] => (depth, is_public) = (depth + 1, false),
                ["}", ..] => {
                    (depth, is_public) = (depth.saturating_sub(1), false);
                    open.pop_if(|(_, declared_at)| *declared_at >= depth);
                }
                ["public", ..] => is_public = true,
                ["class" | "interface" | "enum", name, ..] | ["record", name, "(" | "<", ..]
                    if scan::is_word(name) && (at == 0 || tokens[at - 1] != ".") =>
                {
                    open.push((name, depth));
                    if depth == 0 {
                        types.push(name.to_owned());
                        public = public.or(is_public.then_some(name));
                    }
                }
                ["void", "main", "(", ..]
                    if main.is_none() || open.len() == 1 && public == Some(open[0].0) =>
                {
                    let names: Vec<&str> = open.iter().map(|(name, _)| *name).collect();
                    main = Some(names.join("$"));
                }
                _ => {}
            }
        }
        let stem = public.unwrap_or(paths::stem(name)).to_owned();
        let main_class = main.map(|class| {
            let class = if class.is_empty() { &stem } else { &class };
            package.iter().copied().chain([class.as_str()]).collect::<Vec<_>>().join(".")
        });
        let in_strings = scanned.strings.iter().flat_map(|string| scan::tokens(string));
        let words = tokens.iter().copied().chain(in_strings).filter(|it| scan::is_word(it));
        let words = words.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect();
        JavaFile { package: package.join("/"), stem, types, main_class, words }
    }
}
