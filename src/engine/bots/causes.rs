//! Why a compiler or a bot missed a library or a file, where the bot's own files show it.

use super::content::Tree;
use super::paths;
use crate::support::text::printable;

/// The words before and after a library's name, in each tool's message.
const NO_LIBRARY: [(&str, &str); 7] = [
    ("No module named '", "'"),
    ("error: package ", " does not exist"),
    ("ClassNotFoundException: ", "\n"),
    ("Cannot find module '", "'"),
    ("Cannot find package '", "'"),
    ("Could not find module ‘", "’"),
    ("Could not load module ‘", "’"),
];
const NO_FILE: [&str; 9] = [
    "no such file",
    "nosuchfile",
    "filenotfound",
    "file not found",
    "directorynotfound",
    "cannot open",
    "cannot find module",
    "no rule to make",
    "permission denied",
];
const MAX_NAME: usize = 200;

/// One or two sentences on the error in `output`. `libraries` are those that the class has.
pub fn explain(output: &str, tree: &Tree, libraries: &[String]) -> Option<String> {
    let cause = of_library(output, tree, libraries).or_else(|| of_file(output, tree))?;
    Some(printable(&cause).to_string())
}

fn of_library(output: &str, tree: &Tree, libraries: &[String]) -> Option<String> {
    let output = format!("{output}\n");
    let name = NO_LIBRARY.iter().find_map(|(before, after)| {
        let (name, rest) = output.split_once(before)?.1.split_once(after)?;
        // `javac` says the same of the slip in `system.out.println`.
        let is_import = || rest.trim_start().starts_with("import");
        (!before.contains("error: package") || is_import()).then_some(name.trim())
    })?;
    if name.len() > MAX_NAME || name.starts_with(['.', '/']) || name.contains(char::is_whitespace) {
        return None;
    }
    let path = format!("/{}", name.replace('.', "/"));
    let holds = |file: &str, path: &str| {
        [".", "/"].iter().any(|end| format!("/{file}").contains(&format!("{path}{end}")))
    };
    let mut files = tree.files.iter().map(|file| &file.name);
    if files.clone().any(|file| holds(file, &path)) {
        return None;
    }
    if let Some(file) = files.find(|file| holds(&file.to_lowercase(), &path.to_lowercase())) {
        return Some(format!("It imports `{name}`, but {file} has another letter case."));
    }
    let provided = match libraries {
        [] => "No libraries were given for the class.".into(),
        _ => format!("The class's libraries are {}.", libraries.join(", ")),
    };
    Some(format!("It needs `{name}`, which is neither in its folder nor installed. {provided}"))
}

fn of_file(output: &str, tree: &Tree) -> Option<String> {
    let is_about_a_file = |line: &&str| NO_FILE.iter().any(|it| line.to_lowercase().contains(it));
    let line = output.lines().rfind(is_about_a_file)?;
    // The path that failed comes last; an earlier one is the source file that reports it.
    let parts = line.rsplit(['\'', '"', '‘', '’']).flat_map(|part| part.rsplit(": "));
    let parts = parts.map(|part| part.split(" (").next().unwrap_or(part).trim());
    let (typed, own) = parts.filter(|part| part.len() <= MAX_NAME).find_map(|typed| {
        let plain = typed.replace(r"\\", "/").replace('\\', "/").to_lowercase();
        let shared_end = |name: &&String| {
            name.to_lowercase()
                .rsplit('/')
                .zip(plain.rsplit('/'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let own = tree.files.iter().map(|file| &file.name).max_by_key(shared_end)?;
        (shared_end(&own) > 0).then_some((typed, own))
    })?;
    let relative = paths::inside(typed).unwrap_or_default();
    let why = if tree.get(&relative).is_some() {
        return None;
    } else if typed.starts_with(['/', '~']) || typed.get(1..2) == Some(":") {
        "An absolute path holds only on the machine where it was written"
    } else if paths::file_name(typed) != paths::file_name(own) || relative.eq_ignore_ascii_case(own)
    {
        "Here, unlike on Windows, letter case matters"
    } else if typed.contains('\\') {
        "Only Windows takes a backslash between folders"
    } else {
        "A bot starts in its top folder, and its paths start there"
    };
    Some(format!("It looked for {typed}, and its own file is {own}. {why}."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::bots::File;

    fn explained(output: &str) -> String {
        let names = ["bot.sh", "board.py", "data/book.txt", "org/ada/Bot.java"];
        let tree = Tree::of(names.map(|name| File::in_memory(name, b"")).into());
        explain(output, &tree, &["gson.jar".into()]).unwrap_or_default()
    }

    #[test]
    fn a_cause_is_named_in_the_words_of_each_tool() {
        for (output, words) in [
            ("ModuleNotFoundError: No module named 'numpy'", "needs `numpy`"),
            ("ModuleNotFoundError: No module named 'Board'", "board.py has another letter case"),
            ("A.java:1: error: package org.json does not exist\nimport org.json.*;", "`org.json`"),
            ("Caused by: java.lang.ClassNotFoundException: a.B", "libraries are gson.jar"),
            ("Error: Cannot find module 'lodash'", "`lodash`"),
            ("FileNotFoundError: [Errno 2] No such file: '/home/a/book.txt'", "absolute path"),
            (r"java.io.FileNotFoundException: C:\a b\book.txt (No such file)", "absolute path"),
            ("bot.sh: line 2: Data/book.txt: No such file or directory", "letter case"),
            ("Error: ENOENT: no such file or directory, open '../data/book.txt'", "top folder"),
        ] {
            assert!(explained(output).contains(words), "{output}: {}", explained(output));
        }
    }

    #[test]
    fn nothing_is_named_without_evidence() {
        for output in [
            "A.java:3: error: package system does not exist\n  system.out.println();",
            "A.java:1: error: package org.ada does not exist\nimport org.ada.*;",
            "FileNotFoundError: [Errno 2] No such file or directory: '/home/a/weights.txt'",
            "bot.sh: line 2: weights.txt: No such file or directory",
            "IndexError: list index out of range, in Data/book.txt",
        ] {
            assert_eq!(explained(output), "", "{output}");
        }
    }
}
