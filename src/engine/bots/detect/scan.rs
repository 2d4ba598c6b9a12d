//! Just enough reading of source code to find a `main` and the files that it uses.

use crate::engine::bots::Language;

/// Source code with its comments dropped and its strings set aside.
#[derive(Default)]
pub struct Scanned {
    code: String,
    pub strings: Vec<String>,
}

impl Scanned {
    pub fn of(text: &str, language: Language) -> Scanned {
        let is_python = language == Language::Python;
        let mut scanned = Scanned::default();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let skip_to = |end: &str| rest.find(end).map_or("", |at| &rest[at..]);
            if rest.starts_with(if is_python { "#" } else { "//" }) {
                rest = skip_to("\n");
            } else if !is_python && rest.starts_with("/*") {
                rest = skip_to("*/").get(2..).unwrap_or("");
                scanned.code.push(' ');
            } else if let Some(quote) = opening_quote(rest, language) {
                let (string, after) = string_at(&rest[quote.len()..], quote);
                scanned.strings.push(string.to_owned());
                scanned.code.push('"');
                rest = after;
            } else {
                scanned.code.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
        scanned
    }

    pub fn lines(&self) -> std::str::Lines<'_> {
        self.code.lines()
    }

    pub fn tokens(&self) -> Vec<&str> {
        tokens(&self.code)
    }
}

/// Identifiers and single marks. A string is the mark `"`.
pub fn tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|it| !is_word_character(it)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(length.max(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

pub fn contains(tokens: &[&str], wanted: &[&str]) -> bool {
    tokens.windows(wanted.len()).any(|window| window == wanted)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn opening_quote(text: &str, language: Language) -> Option<&'static str> {
    let quotes: &[&'static str] = match language {
        Language::Python => &["\"\"\"", "'''", "\"", "'"],
        Language::Java => &["\"\"\"", "\"", "'"],
        Language::JavaScript | Language::Go => &["\"", "'", "`"],
        Language::C | Language::Cpp | Language::Rust => &["\"", "'"],
    };
    let quote = *quotes.iter().find(|quote| text.starts_with(**quote))?;
    // Rust's lifetimes and C++'s 1'000 have a quote that nothing closes.
    let may_be_alone = quote == "'" && matches!(language, Language::Rust | Language::Cpp);
    let is_character = || text.starts_with("'\\") || text.chars().nth(2) == Some('\'');
    (!may_be_alone || is_character()).then_some(quote)
}

/// A string's text, and what follows it. One that is never closed ends with its line.
fn string_at<'a>(text: &'a str, quote: &str) -> (&'a str, &'a str) {
    let is_short = quote.len() == 1 && quote != "`";
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if text[at..].starts_with(quote) {
            return (&text[..at], &text[at + quote.len()..]);
        } else if character == '\n' && is_short {
            return text.split_at(at);
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_main_in_a_comment_or_a_string_is_no_main() {
        let text = "/* int main() */ char q = '\"'; f(\"main(\\\"\"); // main(\nint x;";
        let scanned = Scanned::of(text, Language::C);
        assert!(!scanned.tokens().contains(&"main"));
        assert!(contains(&scanned.tokens(), &["int", "x", ";"]));
        assert_eq!(scanned.strings, ["\"", "main(\\\""]);
    }

    #[test]
    fn a_lifetime_opens_no_string() {
        let scanned = Scanned::of("struct A<'a>(&'a u8); fn main() {}", Language::Rust);
        assert!(contains(&scanned.tokens(), &["fn", "main", "("]));
    }
}
