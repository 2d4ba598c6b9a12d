//! Asking one of the host's own tools a question.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Answer {
    pub stdout: String,
    pub stderr: String,
}

/// A folder that no bot's author controls. rustup, pyenv and go obey files in the current one.
pub fn neutral_folder() -> PathBuf {
    std::env::var_os("SystemRoot").filter(|_| cfg!(windows)).map_or("/".into(), PathBuf::from)
}

/// What the program printed, if it succeeded.
pub fn ask(program: &Path, arguments: &[&str]) -> Option<Answer> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(neutral_folder()).env_remove("PWD").stdin(Stdio::null());
    let output = command.output().ok().filter(|output| output.status.success())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(Answer { stdout: text(&output.stdout), stderr: text(&output.stderr) })
}
