//! Keeping kalah itself, and so its solver, from being entered through a bot's own files.
//!
//! This gives the plain cases a plain reason. What a program goes on to start is the sandbox's job.

use std::fs;
use std::path::{Path, PathBuf};

use super::job::BuildError;
use super::{paths, toolchain};

/// Whether this file is our executable, a link to it or a copy of it.
pub fn is_ours(file: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
    std::env::current_exe().is_ok_and(|own| {
        size(file).is_some_and(|bytes| Some(bytes) == size(&own))
            && fs::read(file).ok() == fs::read(&own).ok()
    })
}

/// Whether this program of the host's is kalah, of any release. A bot's own may have that name too.
pub fn is_installed_kalah(program: &Path) -> bool {
    let real = dunce::canonicalize(program).unwrap_or_else(|_| program.to_owned());
    paths::program_family(&real.to_string_lossy()) == "kalah" || is_ours(&real)
}

/// Finds `kalah house` anywhere in a command, so also behind `env` or `sh -c`.
pub fn starts_house_bot(command: &[String], is_own: impl Fn(&str) -> bool) -> bool {
    let is_separator = |it: char| it.is_whitespace() || "\"';&|()".contains(it);
    let words = command.iter().flat_map(|word| word.split(is_separator));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.windows(2).filter(|pair| pair[1] == "house").any(|pair| {
        let path = PathBuf::from(pair[0]);
        let is_on_host = path.is_absolute() || paths::file_name(pair[0]) == pair[0];
        is_on_host
            && !is_own(pair[0])
            && is_installed_kalah(&toolchain::on_path(pair[0]).unwrap_or(path))
    })
}

pub fn refusal() -> BuildError {
    BuildError::Bot(
        "it runs kalah, the referee, and a bot must choose its own moves. To play a house bot, name it as one, as in house:greedy"
            .into(),
    )
}
