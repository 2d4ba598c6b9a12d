//! Paths from archives: making them safe before anything touches the disk, and what their names
//! say of a file. They are relative, and joined by `/`.

use unicode_normalization::UnicodeNormalization;

use crate::engine::bots::{self, junk};
use crate::support::text;

const MAX_NAME_BYTES: usize = 240;
const DOCUMENTS: &[&str] = &["pdf", "doc", "docx", "odt", "rtf", "pages", "ppt", "pptx", "key"];
const ARCHIVES: &[&str] = &["zip", "tar", "tgz", "gz", "rar", "7z", "bz2", "xz", "zst"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SafePath {
    pub text: String,
    /// It was absolute, or had a `..`.
    pub escaped: bool,
}

impl SafePath {
    pub fn new(raw: &str) -> SafePath {
        let on_drive =
            matches!(raw.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]);
        let parts = || raw[if on_drive { 2 } else { 0 }..].split(['/', '\\']);
        let names: Vec<String> = parts().map(safe_name).filter(|name| !name.is_empty()).collect();
        SafePath {
            text: names.join("/"),
            escaped: on_drive || raw.starts_with(['/', '\\']) || parts().any(|part| part == ".."),
        }
    }
}

/// A name that every system accepts. It is empty for `.` and `..`.
pub fn safe_name(name: &str) -> String {
    let forbidden = |character: char| character.is_control() || "<>:\"|?*/\\".contains(character);
    let mut name: String = name.nfc().map(|c| if forbidden(c) { '_' } else { c }).collect();
    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
    name.truncate(name.trim_end_matches(['.', ' ']).len());
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    if cfg!(windows) && text::is_windows_device(&stem) {
        name.insert(0, '_');
    }
    name
}

/// A stored path as text. Each name is decoded alone, so that a folder has one name in every path.
pub fn decode_name(raw: &[u8]) -> String {
    let decode =
        |name: &[u8]| text::decode_text(format_args!("the name {}", name.escape_ascii()), name).0;
    raw.split(|&byte| byte == b'/').map(decode).collect::<Vec<_>>().join("/")
}

/// The folder, with its final `/` or else empty, and the name.
pub fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

pub fn name_of(path: &str) -> &str {
    split_name(path).1
}

/// The first name, and the rest.
pub fn split_top(path: &str) -> (&str, &str) {
    path.split_once('/').unwrap_or((path, ""))
}

/// In lower case, without the dot.
pub fn extension(path: &str) -> String {
    name_of(path).rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default()
}

/// The name without its extension, of which `.tar.gz` is one.
pub fn stem(path: &str) -> &str {
    let name = name_of(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    Some(stem.strip_suffix(".tar").unwrap_or(stem)).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

pub fn is_bot_folder_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && safe_name(name) == name
}

/// The first name in this path that marks it as junk.
pub fn junk_in(path: &str) -> Option<&str> {
    path.split('/').find(|name| junk::is_dropped_on_import(name))
}

pub fn is_document(path: &str) -> bool {
    DOCUMENTS.contains(&extension(path).as_str())
}

pub fn is_archive(path: &str) -> bool {
    ARCHIVES.contains(&extension(path).as_str())
}

pub fn is_source(path: &str) -> bool {
    bots::is_source(path) || matches!(extension(path).as_str(), "h" | "hpp" | "hh" | "sh" | "pl")
}

pub fn is_build_file(path: &str) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    matches!(name.as_str(), "bot.toml" | "makefile" | "cargo.toml" | "go.mod" | "package.json")
}

/// Whether a bot could be made from it.
pub fn is_program(path: &str) -> bool {
    is_source(path) || is_build_file(path) || matches!(extension(path).as_str(), "jar" | "class")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leaves_its_folder() {
        for (raw, text, escaped) in [
            ("./a//b.py", "a/b.py", false),
            ("a\\b.py", "a/b.py", false),
            ("../../a", "a", true),
            ("a\\..\\..\\b", "a/b", true),
            ("/a/b", "a/b", true),
            ("C:\\a", "a", true),
            ("a/.. /b:c\0", "a/b_c_", false),
        ] {
            assert_eq!(SafePath::new(raw), SafePath { text: text.into(), escaped }, "{raw}");
        }
    }

    #[test]
    fn legacy_names_are_decoded() {
        assert_eq!(decode_name(b"Gr\xfc\xdfe"), "Grüße");
        let russian = encoding_rs::WINDOWS_1251.encode("Моя программа.py").0;
        assert_eq!(decode_name(&[b"M\xfcller/", &*russian].concat()), "Müller/Моя программа.py");
        let japanese = encoding_rs::SHIFT_JIS.encode("マンカラの課題.txt").0;
        assert_eq!(decode_name(&japanese), "マンカラの課題.txt");
    }
}
