//! Names of files inside a bot. They are relative, and written with `/` on every system.

use std::path::{Component, Path};

/// What stands between the paths of a class path or of `PYTHONPATH`.
pub const LIST_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

pub fn file_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// The folder that holds it; empty at the top.
pub fn parent(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn stem(name: &str) -> &str {
    let file = file_name(name);
    file.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(file)
}

/// In lower case, without the dot.
pub fn extension(name: &str) -> String {
    file_name(name)[stem(name).len()..].trim_start_matches('.').to_ascii_lowercase()
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// Whether `name` is `folder` or lies below it.
pub fn is_within(name: &str, folder: &str) -> bool {
    folder.is_empty()
        || name.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A path without `.` and `..`, or `None` if it is absolute or climbs out of its folder.
pub fn inside(path: impl AsRef<Path>) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.as_ref().components() {
        match part {
            Component::Normal(part) => parts.push(part.to_string_lossy()),
            Component::CurDir => {}
            Component::ParentDir => drop(parts.pop()?),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}

/// The name as an argument that no program takes for an option.
pub fn argument(name: &str) -> String {
    if name.starts_with(['-', '@', '+']) { format!("./{name}") } else { name.to_owned() }
}

/// `python` for `/usr/bin/python3.12`, and `gcc` for `gcc-13.exe`.
pub fn program_family(program: &str) -> String {
    let name = file_name(program).to_ascii_lowercase();
    let is_version = |character: char| character.is_ascii_digit() || ".-".contains(character);
    name.trim_end_matches(".exe").trim_end_matches(is_version).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_leaves_its_folder_has_no_name() {
        assert_eq!(inside("./a/../b/c.py").as_deref(), Some("b/c.py"));
        assert_eq!(inside("a/../../b"), None);
        assert_eq!(inside("/etc"), None);
    }

    #[test]
    fn names_come_apart() {
        assert_eq!((stem("a/Bot.v2.JAVA"), extension("a/Bot.v2.JAVA")), ("Bot.v2", "java".into()));
        assert_eq!((stem(".env"), extension(".env")), (".env", String::new()));
        assert!(is_within("src/a", "src") && !is_within("src2/a", "src"));
        assert_eq!(program_family(r"C:\Python\Python3.12.exe"), "python");
    }
}
