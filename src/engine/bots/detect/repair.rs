//! Mending how a file was saved, in the cached copy alone.

use crate::engine::bots::content::{File, Format, MAX_SOURCE};
use crate::engine::bots::{Language, paths};
use crate::support::text::decode;

use super::source::language_of;

/// The bytes that the file's tools can read, if it needs any mending.
pub fn repaired(file: &File) -> Option<Vec<u8>> {
    if file.size > MAX_SOURCE {
        return None;
    }
    let language = language_of(&file.name);
    let is_shell = matches!(paths::extension(&file.name).as_str(), "sh" | "bash" | "mk");
    let minds_line_ends =
        is_shell || super::is_makefile(&file.name) || file.format() == Format::Script;
    if language.is_none() && !minds_line_ends {
        return None;
    }
    let bytes = file.head(MAX_SOURCE);
    let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_utf16 = bytes.iter().take(4).any(|&byte| byte == 0);
    let has_mark = bytes.starts_with(b"\xef\xbb\xbf");
    let needs_utf8 = match language {
        None | Some(Language::C | Language::Cpp) => false,
        Some(Language::Python) => !declares_encoding(&bytes),
        Some(_) => true,
    };
    let recodes = is_utf16
        || has_mark && (minds_line_ends || language == Some(Language::Java))
        || needs_utf8 && std::str::from_utf8(&bytes).is_err();
    let mut mended = if recodes { decode(&bytes).into_bytes() } else { bytes.clone() };
    if minds_line_ends && (first_line.ends_with(b"\r") || is_utf16) {
        let mut next = mended.clone().into_iter().skip(1);
        mended.retain(|&byte| next.next() != Some(b'\n') || byte != b'\r');
    }
    (mended != bytes).then_some(mended)
}

fn declares_encoding(python: &[u8]) -> bool {
    let mut lines = python.split(|&byte| byte == b'\n').take(2).map(String::from_utf8_lossy);
    // A file that claims UTF-8 and is not, was saved wrongly.
    lines.any(|line| {
        line.starts_with('#') && line.contains("coding") && !line.to_lowercase().contains("utf")
    })
}
