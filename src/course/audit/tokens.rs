//! Source text as tokens, without its comments and layout. One reader serves every language, since
//! comparing needs only that equal code gives equal tokens.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::engine::bots::Language;

/// Words that are reserved wherever they are keywords, and that are poor names elsewhere.
const SHARED_KEYWORDS: &str = "break class const continue else for if import return while";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    Name,
    Number,
    /// A string or a character, without its quotes.
    Text,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Its indentation, if it is the first on its line.
    pub indent: Option<usize>,
}

impl Token<'_> {
    /// Whether it is one of these keywords or symbols.
    pub fn is(&self, texts: &[&str]) -> bool {
        self.kind != Kind::Text && texts.contains(&self.text)
    }

    /// 1 for an opening bracket, and -1 for a closing one.
    pub fn nesting(&self) -> isize {
        isize::from(self.is(&["(", "[", "{"])) - isize::from(self.is(&[")", "]", "}"]))
    }
}

fn keywords(language: Language) -> &'static HashSet<&'static str> {
    static SETS: LazyLock<[HashSet<&str>; Language::ALL.len()]> = LazyLock::new(|| {
        Language::ALL.map(|language| {
            let own = match language {
                Language::Python => {
                    "False None True and as assert async await def del elif except finally from \
                     global in is lambda nonlocal not or pass raise try with yield"
                }
                Language::Java => {
                    "boolean byte case catch char default do double enum extends false final \
                     finally float implements instanceof int interface long new null package \
                     private protected public short static super switch this throw throws true \
                     try void"
                }
                Language::JavaScript => {
                    "async await case catch default delete do export extends false finally \
                     function in instanceof let new null of super switch this throw true try \
                     typeof var yield"
                }
                Language::C | Language::Cpp => {
                    "auto bool case char default do double enum extern false float goto inline \
                     int long namespace short signed sizeof static struct switch template true \
                     typedef union unsigned using void"
                }
                Language::Go => {
                    "case chan default defer false func go interface map nil package range \
                     select struct switch true type var"
                }
                Language::Rust => {
                    "as enum false fn impl in let loop match mod move mut pub ref self static \
                     struct trait true type unsafe use where"
                }
            };
            SHARED_KEYWORDS.split_whitespace().chain(own.split_whitespace()).collect()
        })
    });
    &SETS[Language::ALL.iter().position(|&it| it == language).unwrap_or(0)]
}

pub fn tokens(source: &str, language: Language) -> Vec<Token<'_>> {
    let keywords = keywords(language);
    let (mut tokens, mut rest, mut indent) = (Vec::new(), source, Some(0));
    while let Some(first) = rest.chars().next() {
        let line_length = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        let mut add = |kind, text| tokens.push(Token { kind, text, indent: indent.take() });
        let length = if first == '\n' || first == '\r' {
            indent = Some(0);
            1
        } else if first.is_whitespace() {
            indent = indent.map(|columns| columns + 1);
            first.len_utf8()
        } else if let Some(joined) =
            ["\\\r\n", "\\\n", "\\\r"].iter().find(|it| rest.starts_with(**it))
        {
            joined.len()
        } else if rest.starts_with(if language == Language::Python { "#" } else { "//" })
            || rest.len() == source.len() && rest.starts_with("#!/")
        {
            line_length()
        } else if language != Language::Python && rest.starts_with("/*") {
            block_comment_length(rest, language == Language::Rust)
        } else if let Some((text, length)) = quoted(rest, language) {
            add(Kind::Text, text);
            length
        } else if is_in_word(first) {
            let is_number = first.is_ascii_digit();
            let goes_on = |it: char| is_in_word(it) || is_number && it == '\'';
            let word = &rest[..rest.find(|it| !goes_on(it)).unwrap_or(rest.len())];
            let is_prefix = language == Language::Python
                && word.len() <= 2
                && word.chars().all(|it| "rbfuRBFU".contains(it))
                && rest[word.len()..].starts_with(['"', '\'']);
            match word {
                _ if is_prefix => {}
                _ if is_number => add(Kind::Number, word),
                _ if keywords.contains(word) => add(Kind::Keyword, word),
                _ => add(Kind::Name, word),
            }
            word.len()
        } else {
            add(Kind::Symbol, &rest[..first.len_utf8()]);
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn block_comment_length(text: &str, nests: bool) -> usize {
    let (mut at, mut open) = (2, 1);
    while open > 0 && at < text.len() {
        match text.as_bytes()[at..] {
            [b'*', b'/', ..] => (at, open) = (at + 2, open - 1),
            [b'/', b'*', ..] if nests => (at, open) = (at + 2, open + 1),
            _ => at += 1,
        }
    }
    at
}

/// The string that `text` begins with, and its length with the quotes. One that is never closed
/// ends with its line, or with the file if it may span lines.
fn quoted(text: &str, language: Language) -> Option<(&str, usize)> {
    let (opening, closing) =
        if language == Language::Rust { ("r#\"", "\"#") } else { ("R\"(", ")\"") };
    if let Some(raw) = text.strip_prefix(opening).filter(|_| language != Language::Python) {
        let (inside, after) = raw.split_once(closing).unwrap_or((raw, ""));
        return Some((inside, text.len() - after.len()));
    }
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|it| text.starts_with(it))?;
    let inside = &text[quote.len()..];
    let is_character = inside.starts_with('\\') || inside.chars().nth(1) == Some('\'');
    if language == Language::Rust && quote == "'" && !is_character {
        return None;
    }
    let spans_lines = quote.len() == 3 || quote == "`" || language == Language::Rust;
    let (bytes, mut at) = (inside.as_bytes(), 0);
    while at < bytes.len() && (spans_lines || !b"\r\n".contains(&bytes[at])) {
        if bytes[at..].starts_with(quote.as_bytes()) {
            return Some((&inside[..at], at + 2 * quote.len()));
        }
        at += match bytes[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            _ => 1,
        };
    }
    Some((&inside[..at], at + quote.len()))
}
