//! What a file is, by its name.

use super::paths::{extension, name_of};
use crate::engine::bots::junk;

const DOCUMENTS: &[&str] = &["pdf", "doc", "docx", "odt", "rtf", "pages", "ppt", "pptx", "key"];
const ARCHIVES: &[&str] = &["zip", "tar", "tgz", "gz", "rar", "7z", "bz2", "xz", "zst"];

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
    crate::engine::bots::is_source_file(name_of(path))
        || matches!(extension(path).as_str(), "h" | "hpp" | "hh" | "sh")
}

pub fn is_build_file(path: &str) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    matches!(name.as_str(), "bot.toml" | "makefile" | "cargo.toml" | "go.mod" | "package.json")
}

/// Whether a bot could be made from it.
pub fn is_program(path: &str) -> bool {
    is_source(path) || is_build_file(path) || matches!(extension(path).as_str(), "jar" | "class")
}
