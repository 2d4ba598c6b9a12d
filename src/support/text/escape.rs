//! Keeping a stranger's text harmless in a terminal, a spreadsheet, a path and a command.

use std::borrow::Cow;
use std::fmt::Write;

use mancala_referee::record::Digest;

/// One line for a terminal: control characters and text-direction overrides are shown as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_active, |character| character.escape_default().to_string())
}

/// As [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    let unwanted = |character| is_active(character) && !matches!(character, '\n' | '\t');
    escape(text, unwanted, |character| character.escape_default().to_string())
}

/// JSON that is safe to print: serde leaves DEL, C1 controls and direction overrides raw.
pub fn escape_json(json: &str) -> Cow<'_, str> {
    escape(json, is_active, |character| format!("\\u{:04x}", u32::from(character)))
}

/// A CSV cell that no spreadsheet takes for a formula. It is for text, not for numbers.
///
/// Where the comma is the decimal mark, a spreadsheet splits the line at each semicolon instead.
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    let is_formula = |piece: &str| {
        piece
            .trim_start_matches(|it: char| it.is_whitespace() || it == '"')
            .starts_with(['=', '+', '-', '@'])
    };
    let text = printable(text);
    if !text.split(';').any(is_formula) {
        return text;
    }
    let guarded = |piece| if is_formula(piece) { format!("'{piece}") } else { piece.to_owned() };
    Cow::Owned(text.split(';').map(guarded).collect::<Vec<_>>().join(";"))
}

/// A file name for this text that is valid on every system, stays inside its folder, and differs
/// from that of any other text even where letter case is ignored.
pub fn file_name(text: &str) -> String {
    let plain =
        |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    let mut name: String = text
        .chars()
        .take(48)
        .map(|character| if plain(character) { character.to_ascii_lowercase() } else { '_' })
        .collect();
    if name.starts_with('-') {
        name.replace_range(..1, "_");
    }
    if name != text || name.is_empty() || is_windows_device(&name) {
        let _ = write!(name, "~{:.8}", Digest::of(&[text.as_bytes()]));
    }
    name
}

/// One word of a command that we print for the user to paste.
pub fn shell_word(text: &str) -> String {
    let text = printable(text);
    let plain = |character: char| character.is_alphanumeric() || "-_./:\\".contains(character);
    match cfg!(windows) {
        true if !text.is_empty() && text.chars().all(plain) => text.into_owned(),
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => shell_words::quote(&text).into_owned(),
    }
}

/// Whether Windows reserves this lower-case name, as it does `nul`.
pub fn is_windows_device(name: &str) -> bool {
    matches!(name, "con" | "prn" | "aux" | "nul")
        || matches!(
            name.as_bytes(),
            [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
        )
}

fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(
    text: &str,
    unwanted: impl Fn(char) -> bool,
    show: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.chars().any(&unwanted) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if unwanted(character) { shown.push_str(&show(character)) } else { shown.push(character) }
    }
    Cow::Owned(shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_are_shown_not_obeyed() {
        assert_eq!(printable("\x1b[2Ja\u{9b}\u{202e}é\n"), r"\u{1b}[2Ja\u{9b}\u{202e}é\n");
        assert_eq!(printable_lines("a\n\tb\r"), "a\n\tb\\r");
    }

    #[test]
    fn formulas_become_text() {
        assert_eq!(spreadsheet_cell("=1+1"), "'=1+1");
        assert_eq!(spreadsheet_cell(" @sum"), "' @sum");
        assert_eq!(spreadsheet_cell("ada; bo"), "ada; bo");
        assert_eq!(spreadsheet_cell("x;=2+5; \"@a;"), "x;'=2+5;' \"@a;");
    }

    #[test]
    fn file_names_stay_in_their_folder_and_apart() {
        assert_eq!(file_name("ada-2"), "ada-2");
        assert!(file_name("../x").starts_with("___x~"));
        assert!(file_name("nul").starts_with("nul~"));
        assert_ne!(file_name("Ada").to_lowercase(), file_name("ada"));
    }
}
