//! What tools leave in a folder. It is no part of a bot, so it changes no hash and replays no game.

use std::path::Path;

use crate::engine::bots::paths;
use crate::support::layout;

/// Where a detected build puts its products, inside the cached copy.
pub const PRODUCTS: &str = ".kalah-build";

const TOOL_FOLDERS: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vs",
    ".vscode",
    ".gradle",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    "__pycache__",
];
const FILE_MANAGER_NAMES: &[&str] = &[".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX"];

/// Only `import` drops these. In a bot's folder they count, since released hashes include them.
const PROJECT_NAMES: &[&str] = &[
    ".github",
    ".gitignore",
    ".gitattributes",
    ".settings",
    ".classpath",
    ".project",
    "nbproject",
    ".venv",
    "venv",
    "site-packages",
];
const PROJECT_ENDINGS: &[&str] = &[".iml", ".pyc", ".swp", ".dsym", ".xcodeproj", "~"];

/// `import` goes by the name alone, in any letter case, since the file is still in an archive.
pub fn is_dropped_on_import(name: &str) -> bool {
    let mut names = TOOL_FOLDERS.iter().chain(FILE_MANAGER_NAMES).chain(PROJECT_NAMES);
    names.any(|junk| junk.eq_ignore_ascii_case(name))
        || is_from_file_manager(name)
        || name.starts_with("cmake-build-")
        || PROJECT_ENDINGS.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

/// Files that a file manager adds to any folder that it opens.
pub fn is_from_file_manager(name: &str) -> bool {
    FILE_MANAGER_NAMES.contains(&name) || name.starts_with("._")
}

pub fn is_junk_file(name: &str) -> bool {
    name == ".git"
        || name.ends_with('~')
        || name.starts_with(".#")
        || name.starts_with('.') && matches!(paths::extension(name).as_str(), "swp" | "swo")
}

pub fn is_junk_folder(path: &Path, name: &str) -> bool {
    let holds = |file| path.join(file).exists();
    let beside = |file| path.with_file_name(file).exists();
    TOOL_FOLDERS.contains(&name)
        || name == PRODUCTS
        || holds("CACHEDIR.TAG")
        || holds("pyvenv.cfg")
        || holds("conda-meta")
        || holds("CMakeCache.txt") && beside("CMakeLists.txt")
        || is_run_folder(path)
        || name == "target" && beside("src") && (beside("pom.xml") || beside("Cargo.toml"))
        || name == "build"
            && beside("src")
            && (beside("build.gradle") || beside("build.gradle.kts"))
}

/// A run's folder, even one whose referee was stopped before it wrote `run.json`.
pub fn is_run_folder(path: &Path) -> bool {
    let holds = |file| path.join(file).exists();
    holds(layout::GAMES) && holds(layout::MANIFEST)
        || holds(layout::LOCK)
            && (holds(layout::MANIFEST) || path.parent().is_some_and(|up| up.ends_with("results")))
}

/// Reports, pictures and spreadsheets: never a bot, though a bot may read them.
pub fn is_document(name: &str) -> bool {
    const EXTENSIONS: &[&str] = &[
        "csv", "tsv", "doc", "docx", "odt", "ods", "rtf", "pdf", "ppt", "pptx", "xls", "xlsx",
        "md", "rst", "txt", "tex", "html", "htm", "png", "jpg", "jpeg", "gif", "svg", "log",
    ];
    let stem = paths::stem(name).to_ascii_lowercase();
    EXTENSIONS.contains(&paths::extension(name).as_str())
        || matches!(stem.as_str(), "readme" | "license" | "licence" | "copying")
            && paths::extension(name).is_empty()
}
