//! A source file in parts whose order does not matter: each function, and the rest of each class
//! and of the file. Imports are left out.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::tokens::{Kind, Token};
use crate::engine::bots::Language;

/// Classes within classes beyond this are not taken apart.
const MAX_DEPTH: usize = 8;
const CONTAINERS: &[&str] = &["class", "interface", "enum", "struct", "impl", "trait", "namespace"];
const STATEMENTS: &[&str] = &["if", "else", "for", "while", "do", "switch", "try", "catch"];

pub struct Unit {
    /// The function that it is, if it is one.
    pub function: Option<String>,
    /// A hash of each token. All names have the same.
    pub tokens: Vec<u64>,
    /// A hash of the tokens, without the commas and parentheses that formatters add.
    pub shape: u64,
    /// Its names, each once.
    pub names: Vec<String>,
    /// For each use of a name, that name's place in `names`.
    pub uses: Vec<usize>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn units(tokens: &[Token], language: Language) -> Vec<Unit> {
    let mut splitter = Splitter { language, units: Vec::new() };
    splitter.split(&[], tokens, 0);
    splitter.units
}

struct Splitter {
    language: Language,
    units: Vec<Unit>,
}

impl Splitter {
    /// Takes apart the `body` of a file, or of the class that `header` begins.
    fn split(&mut self, header: &[Token], mut body: &[Token], depth: usize) {
        let mut rest = header.to_vec();
        while !body.is_empty() {
            let (length, block) = match self.language {
                Language::Python => indented_statement(body),
                language => braced_statement(body, language),
            };
            let (statement, later) = body.split_at(length);
            body = later;
            let (header, inside) = statement.split_at(block.unwrap_or(length));
            if is_import(statement, block.is_some(), self.language) {
                continue;
            }
            match function_name(header, self.language).filter(|_| block.is_some()) {
                Some(name) => self.add(Some(name), statement),
                None if depth < MAX_DEPTH && header.iter().any(|it| it.is(CONTAINERS)) => {
                    self.split(header, inside.get(1..).unwrap_or_default(), depth + 1);
                }
                None => rest.extend(statement),
            }
        }
        self.add(None, &rest);
    }

    fn add(&mut self, function: Option<&str>, tokens: &[Token]) {
        let function = function.map(str::to_owned);
        let mut unit =
            Unit { function, tokens: Vec::new(), shape: 0, names: Vec::new(), uses: Vec::new() };
        let mut places = HashMap::new();
        for (at, token) in tokens.iter().enumerate() {
            let is_layout = token.is(&["{", "}", ";"])
                || self.language == Language::Java && is_java_remark(tokens, at);
            if is_layout || self.language == Language::Python && is_docstring(tokens, at) {
                continue;
            }
            let hashed = match token.kind {
                Kind::Name => {
                    unit.uses.push(*places.entry(token.text).or_insert_with(|| {
                        unit.names.push(token.text.into());
                        unit.names.len() - 1
                    }));
                    0
                }
                Kind::Text => hash((0, fixed_text(token.text))),
                _ => hash(token.text),
            };
            unit.tokens.push(hashed);
            if !token.is(&["(", ")", ","]) {
                unit.shape = hash((unit.shape, hashed));
            }
        }
        if !unit.tokens.is_empty() {
            self.units.push(unit);
        }
    }
}

/// A string without its quoting, its spacing, and the names that are filled in between braces.
fn fixed_text(text: &str) -> String {
    let is_filled_in = |inside: &&str| !inside.contains(['"', '\'']);
    let pieces = text.split('{').enumerate().map(|(at, piece)| match piece.split_once('}') {
        Some((inside, after)) if at > 0 && is_filled_in(&inside) => after,
        _ => piece,
    });
    pieces.flat_map(str::chars).filter(|it| !it.is_whitespace() && !"\\\"'".contains(*it)).collect()
}

/// An annotation or a modifier, which can be added or dropped without changing what a bot does.
fn is_java_remark(tokens: &[Token], at: usize) -> bool {
    tokens[at].is(&["@", "final", "public", "protected", "private"])
        || tokens[..at].last().is_some_and(|it| it.is(&["@"]))
}

/// A string that is a statement of its own does what a comment does.
fn is_docstring(tokens: &[Token], at: usize) -> bool {
    let goes_on = |it: &Token| it.indent.is_none() || it.kind == Kind::Symbol && !it.is(&["@"]);
    let is_value =
        |it: &Token| it.kind == Kind::Symbol && !it.is(&[":", ")", "]", "}"]) || it.is(&["in"]);
    tokens[at].kind == Kind::Text
        && tokens[at].indent.is_some()
        && !tokens.get(at + 1).is_some_and(goes_on)
        && !tokens[..at].last().is_some_and(is_value)
}

/// The length of the first Python statement, and the place of the colon that opens its block.
fn indented_statement(tokens: &[Token]) -> (usize, Option<usize>) {
    let (indent, mut depth, mut block) = (tokens[0].indent.unwrap_or(0), 0, None);
    let is_compound = tokens[0].kind == Kind::Keyword || tokens[0].is(&["@"]);
    for (at, token) in tokens.iter().enumerate() {
        let is_decorated = tokens[0].is(&["@"]) && block.is_none();
        let ends = token.indent.is_some_and(|it| it <= indent) && !is_decorated
            || block.is_none() && tokens[..at].last().is_some_and(|it| it.is(&[";"]));
        if at > 0 && depth <= 0 && ends {
            return (at, block);
        }
        depth += token.nesting();
        if is_compound && depth == 0 && token.is(&[":"]) {
            block.get_or_insert(at);
        }
    }
    (tokens.len(), block)
}

/// The length of the first statement, and the place of the brace that opens its block.
fn braced_statement(tokens: &[Token], language: Language) -> (usize, Option<usize>) {
    let is_directive = tokens[0].is(&["#"]) && language != Language::Rust;
    let needs_no_semicolon = matches!(language, Language::Go | Language::JavaScript);
    let is_import = tokens[0].is(&["import", "use"]);
    let (mut depth, mut block) = (0, None);
    for (at, token) in tokens.iter().enumerate() {
        let follows_value = tokens[..at].last().is_some_and(|it| match it.kind {
            Kind::Symbol => it.nesting() < 0,
            kind => kind != Kind::Keyword || it.is(&["true", "false", "null", "nil"]),
        });
        let begins_anew = needs_no_semicolon && follows_value && token.kind != Kind::Symbol;
        if at > 0 && depth <= 0 && token.indent.is_some() && (is_directive || begins_anew) {
            return (at, block);
        }
        // In JavaScript, a brace after `const` or `=` begins a pattern or a value.
        let is_value = language == Language::JavaScript
            && tokens[..at].last().is_some_and(|it| it.is(&["const", "let", "var", "="]));
        if depth == 0 && token.is(&["{"]) && !(is_directive || is_import || is_value) {
            block = Some(at);
        }
        depth += token.nesting();
        if depth <= 0 && !is_directive && (token.is(&[";"]) || block.is_some()) {
            return (at + 1, block);
        }
    }
    (tokens.len(), block)
}

fn is_import(statement: &[Token], has_block: bool, language: Language) -> bool {
    let starts = |texts: &[&str]| statement[0].is(texts);
    match language {
        Language::Python => starts(&["import", "from"]),
        Language::Java | Language::Go => starts(&["import", "package"]),
        Language::C | Language::Cpp => statement.get(1).is_some_and(|it| it.is(&["include"])),
        Language::Rust => !has_block && statement.iter().take(2).any(|it| it.is(&["use", "mod"])),
        Language::JavaScript => {
            let required = statement.iter().position(|it| it.is(&["require"]));
            starts(&["import"])
                || statement[0].kind == Kind::Text
                || !has_block && required.is_some_and(|at| statement.len() - at <= 7)
        }
    }
}

/// The name of the function whose block follows this header.
fn function_name<'a>(header: &[Token<'a>], language: Language) -> Option<&'a str> {
    let is_name = |token: &&Token| token.kind == Kind::Name;
    let mut pairs = header.iter().zip(header.iter().skip(1));
    match language {
        Language::Python => pairs.find(|(it, _)| it.is(&["def"])).map(|(_, name)| name.text),
        Language::Rust => pairs.find(|(it, _)| it.is(&["fn"])).map(|(_, name)| name.text),
        _ if header.first()?.is(STATEMENTS) || header.iter().any(|it| it.is(&["class"])) => None,
        Language::JavaScript => header.iter().find(is_name).map(|name| name.text),
        _ => {
            let is_annotation = |at: usize| header[..at].last().is_some_and(|it| it.is(&["@"]));
            let mut called = pairs.enumerate().filter(|(at, _)| !is_annotation(*at));
            called
                .find(|(_, (it, next))| is_name(it) && next.is(&["("]))
                .map(|(_, (it, _))| it.text)
        }
    }
}
