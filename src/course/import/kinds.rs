//! What a file is, by its name.

use super::paths::{extension, name_of};

const JUNK_NAMES: &[&str] = &[
    "__MACOSX",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    ".git",
    ".github",
    ".gitignore",
    ".gitattributes",
    ".svn",
    ".hg",
    ".idea",
    ".vscode",
    ".vs",
    ".settings",
    ".classpath",
    ".project",
    ".gradle",
    "nbproject",
    "__pycache__",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".ipynb_checkpoints",
    ".venv",
    "venv",
    "site-packages",
];
const JUNK_EXTENSIONS: &[&str] = &["iml", "pyc", "swp", "dsym", "xcodeproj"];
const DOCUMENTS: &[&str] = &["pdf", "doc", "docx", "odt", "rtf", "pages", "ppt", "pptx", "key"];
const ARCHIVES: &[&str] = &["zip", "tar", "tgz", "gz", "rar", "7z", "bz2", "xz", "zst"];

/// The first name in this path that marks it as the litter of a system, an editor or a tool.
pub fn junk_in(path: &str) -> Option<&str> {
    path.split('/').find(|name| {
        JUNK_NAMES.iter().any(|junk| junk.eq_ignore_ascii_case(name))
            || name.starts_with("._")
            || name.starts_with("cmake-build-")
            || name.ends_with('~')
            || JUNK_EXTENSIONS.contains(&extension(name).as_str())
    })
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
