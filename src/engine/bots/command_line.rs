//! A bot given as a command line. It runs in a cached copy of the files that it names.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::content::{self, Content, File, Format, Skip, Tree};
use super::detect::{self, dependencies};
use super::spec::{folder_of, resolve};
use super::{Language, paths, toolchain};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::missing_path;

/// Files from outside the current folder are kept below this name in the copy.
const OUTSIDE: &str = "outside";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandLine {
    /// As typed.
    pub text: String,
    /// What is run, with paths that lead into the copy.
    pub words: Vec<String>,
    /// Absolute paths that are used where they are, each with the name of its copy if it is a file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub in_place: BTreeMap<String, Option<String>>,
}

struct Collector<'a> {
    base: &'a Path,
    line: CommandLine,
    files: Vec<File>,
    /// The outside folders met so far. Files from one folder stay side by side.
    folders: Vec<PathBuf>,
}

/// What a word is to its command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Program,
    ClassPath,
    Argument,
}

impl CommandLine {
    pub fn gather(words: &[String], base: &Path) -> Result<(CommandLine, Tree)> {
        let line = CommandLine { text: shell_words::join(words), ..CommandLine::default() };
        let mut collector = Collector { base, line, files: Vec::new(), folders: Vec::new() };
        if let Some(script) = detect::script_of(words)
            && !resolve(script, base).exists()
        {
            return Err(Error::Input(missing_path(&resolve(script, base))));
        }
        let program = collector.program(&words[0])?;
        collector.line.words.push(program);
        for pair in words.windows(2) {
            let is_class_path = detect::is_class_path_flag(&pair[0]);
            let role = if is_class_path { Role::ClassPath } else { Role::Argument };
            let mut word = pair[1].clone();
            for piece in pieces(&pair[1], base).into_iter().rev() {
                let replacement = collector.take(&pair[1][piece.clone()], role)?;
                word.replace_range(piece, &replacement);
            }
            collector.line.words.push(word);
        }
        collector.take_implied(words)?;
        Ok((collector.line, Tree::of(collector.files)))
    }

    /// For a stored run: uses the copy of each file that is no longer where and as it was.
    pub fn relocated(&self, copies: &Content) -> CommandLine {
        let mut line = self.clone();
        for (path, copy) in self.in_place.iter().rev() {
            let Some((copy, sha)) =
                copies.files().find(|(file, _)| Some(&file.name) == copy.as_ref())
            else {
                continue;
            };
            if File::on_disk(&copy.name, path.as_ref()).and_then(|file| file.sha()).ok()
                != Some(*sha)
            {
                line.words.iter_mut().for_each(|word| *word = word.replace(path, &copy.name));
                line.in_place.remove(path);
            }
        }
        line
    }
}

/// `bot 3` for `python3 bots/bot.py 3`: it stays the same whatever else is entered.
pub fn short_name(words: &[String]) -> String {
    let start = match toolchain::is_language(&words[0]) {
        true => words.iter().position(|word| detect::is_code(word)),
        false => Some(0),
    };
    let shown: Vec<&str> = match start {
        Some(at) => std::iter::once(paths::stem(&words[at]))
            .chain(words[at + 1..].iter().map(|it| paths::file_name(it)))
            .collect(),
        None => words.iter().map(|word| paths::file_name(word)).collect(),
    };
    let name = shown.iter().flat_map(|word| word.split_whitespace()).collect::<Vec<_>>().join(" ");
    name.chars().take(60).collect::<String>().trim_end().to_owned()
}

/// The parts of a word that are paths: all of it, or those in `--book=x`, `a:b` or `sh -c`'s text.
fn pieces(word: &str, base: &Path) -> Vec<Range<usize>> {
    let exists = |range: &Range<usize>| {
        let piece = &word[range.clone()];
        // `/` and `//` are far more often arithmetic than folders.
        !piece.trim_matches('/').is_empty() && resolve(piece, base).exists()
    };
    let value = word.find('=').map_or(0, |at| at + 1)..word.len();
    if let Some(whole) = [0..word.len(), value].into_iter().find(exists) {
        return vec![whole];
    }
    let separators = if cfg!(windows) { " \t\n=;,()'\"*" } else { " \t\n=;,()'\"*:" };
    let mut start = 0;
    let ranges = word.split(|it| separators.contains(it)).map(|piece| {
        start += piece.len() + 1;
        start - piece.len() - 1..start - 1
    });
    ranges.filter(exists).collect()
}

impl Collector<'_> {
    fn program(&mut self, word: &str) -> Result<String> {
        let typed = resolve(word, self.base);
        let exe = Some(typed.with_extension("exe"))
            .filter(|it| cfg!(windows) && !typed.is_file() && it.is_file());
        if exe.is_some() {
            return self.program(&format!("{word}.exe"));
        }
        let is_bare = paths::file_name(word) == word;
        let on_path = toolchain::on_path(word).filter(|_| is_bare);
        if is_bare && toolchain::is_language(word) {
            return Ok(word.to_owned());
        }
        let path = std::path::absolute(on_path.as_ref().unwrap_or(&typed)).reading(&typed)?;
        let is_installed = on_path.is_some()
            || path.parent().is_some_and(|it| it.ends_with("bin") || it.ends_with("Scripts"));
        let is_system = ["/usr/bin", "/bin", "/usr/sbin"].iter().any(|it| path.starts_with(it));
        match path.to_string_lossy() {
            _ if is_system && is_bare => Ok(word.to_owned()),
            tool if is_system || is_installed && toolchain::is_language(word) => Ok(tool.into()),
            installed if on_path.is_some() => self.take(&installed, Role::Program),
            _ => self
                .take(word, Role::Program)
                .map(|it| if it.contains('/') { it } else { format!("./{it}") }),
        }
    }

    /// Adds what a path names, and returns the path to use in its place.
    fn take(&mut self, typed: &str, role: Role) -> Result<String> {
        let path = resolve(typed, self.base);
        let is_absolute = typed.starts_with("~/") || Path::new(typed).is_absolute();
        if let Some(name) = paths::inside(typed).filter(|_| !is_absolute) {
            self.add(self.base, &name, "")?;
            return Ok(typed.to_owned());
        }
        let whole = path.to_string_lossy().into_owned();
        let is_code = role == Role::ClassPath
            || is_code(&path)
            || role == Role::Program && !folder_of(&path).ends_with("bin");
        if !path.is_file() && !is_code && is_absolute {
            if path.is_dir() {
                self.line.in_place.insert(whole.clone(), None);
            }
            return Ok(whole);
        }
        let (folder, name) = match path.file_name().filter(|_| path.is_file()) {
            Some(name) => (folder_of(&path), name.to_string_lossy()),
            None => (path.as_path(), "".into()),
        };
        let number = self.folders.iter().position(|it| it == folder).unwrap_or_else(|| {
            self.folders.push(folder.to_owned());
            self.folders.len() - 1
        });
        let prefix = &format!("{OUTSIDE}-{number}");
        self.add(folder, &name, prefix)?;
        let copy = format!("{prefix}/{name}");
        if is_code || !is_absolute {
            return Ok(copy);
        }
        self.line.in_place.insert(whole.clone(), Some(copy));
        Ok(whole)
    }

    /// Adds the file or folder `name` of `root`, below `prefix` in the copy.
    fn add(&mut self, root: &Path, name: &str, prefix: &str) -> Result<()> {
        let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
        let path = root.join(name);
        let (files, prefix) = if path.is_dir() {
            (content::list(&path, Skip::Junk { needed: &[] })?.files, paths::join(prefix, name))
        } else if path.is_file() {
            let file = File::on_disk(name, &path)?;
            ([dependencies::of(root, &file), vec![file]].concat(), prefix.to_owned())
        } else {
            return Ok(());
        };
        let prefix = prefix.trim_end_matches('/');
        self.files.extend(files.into_iter().map(|file| File {
            name: paths::join(prefix, &file.name),
            path: Path::new(prefix).join(&file.path),
            ..file
        }));
        Ok(())
    }

    /// What `python3 -m bot`, `java Bot` and `cargo run` use without spelling its path.
    fn take_implied(&mut self, words: &[String]) -> Result<()> {
        let family = paths::program_family(&words[0]);
        let (after_flag, endings): (&str, &[&str]) = match family.as_str() {
            "cargo" | "make" | "npm" => return self.add(self.base, "", ""),
            "java" => ("", &[".class"]),
            _ if Language::of_program(&family) == Some(Language::Python) => ("-m", &[".py"]),
            _ => return Ok(()),
        };
        for pair in words.windows(2).filter(|pair| after_flag.is_empty() || pair[0] == after_flag) {
            let top = pair[1]
                .split('.')
                .next()
                .filter(|top| !top.is_empty() && !top.contains(['/', '\\']));
            for name in top
                .into_iter()
                .flat_map(|top| endings.iter().chain(&[""]).map(move |it| format!("{top}{it}")))
            {
                self.add(self.base, &name, "")?;
            }
        }
        Ok(())
    }
}

fn is_code(path: &Path) -> bool {
    detect::is_code(&path.to_string_lossy())
        || ["__main__.py", "package.json"].iter().any(|start| path.join(start).is_file())
        || path.is_file() && File::on_disk("", path).is_ok_and(|it| it.format() == Format::Script)
}
