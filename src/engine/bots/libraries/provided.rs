//! Making a class's libraries visible to one compiler or bot.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use crate::engine::bots::content::File;
use crate::engine::bots::{detect, paths};
use crate::sandbox::Program;

#[derive(Debug, Default)]
pub struct Provided {
    pub jars: Vec<PathBuf>,
    pub python: Option<PathBuf>,
}

impl Provided {
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.jars.iter().chain(&self.python).cloned()
    }

    /// They come last on each path, so a bot's own copy of a library wins.
    pub fn give_to(&self, program: &mut Program) {
        program.readable.extend(self.paths());
        if let Some(folder) = &self.python {
            match program.env.iter_mut().find(|(name, _)| name == "PYTHONPATH") {
                Some((_, path)) => *path = followed_by(path, std::slice::from_ref(folder)),
                None => program.env.push(("PYTHONPATH".into(), folder.into())),
            }
        }
        if self.jars.is_empty() {
            return;
        }
        // For a Makefile, a script, and a command that names no class path.
        program.env.push(("CLASSPATH".into(), followed_by(".".as_ref(), &self.jars)));
        let family = paths::program_family(&program.argv[0].to_string_lossy());
        if !matches!(&*family, "java" | "javac" | "kotlinc" | "kotlinc.bat") {
            return;
        }
        let is_flag =
            |it: &OsString| it == "-jar" || it.to_str().is_some_and(detect::is_class_path_flag);
        let Some(at) = program.argv.windows(2).position(|pair| is_flag(&pair[0])) else { return };
        // With `-jar`, Java ignores every other class path.
        if program.argv[at] == "-jar" {
            let Some(class) = main_class_of(&program.argv[at + 1], program) else { return };
            program.argv[at] = "-cp".into();
            program.argv.insert(at + 2, class.into());
        }
        program.argv[at + 1] = followed_by(&program.argv[at + 1], &self.jars);
    }
}

fn followed_by(list: &OsStr, more: &[PathBuf]) -> OsString {
    let parts = std::iter::once(list).chain(more.iter().map(|path| path.as_os_str()));
    Vec::from_iter(parts).join(paths::LIST_SEPARATOR.as_ref())
}

fn main_class_of(jar: &OsStr, program: &Program) -> Option<String> {
    let path = dunce::canonicalize(program.folder.join(jar)).ok();
    let path = path.filter(|it| it.starts_with(&program.folder) && it.is_file())?;
    detect::main_class_in(&File::on_disk("bot.jar", &path).ok()?)
}
