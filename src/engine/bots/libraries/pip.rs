//! Fetching the class's Python packages. Only wheels are taken, since installing one runs no code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mancala_referee::record::Digest;

use super::{REQUIREMENTS, cached};
use crate::engine::bots::{Language, toolchain};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::{printable, read_text};

const MAX_BYTES: u64 = 1 << 20;
const SHOWN_LINES: usize = 8;
/// These would bring in a file of which a run has no copy, or have code run.
const REFUSED: [&str; 8] =
    ["-r", "--requirement", "-c", "--constraint", "-e", "--editable", "--no-binary", "."];

/// The text of a `requirements.txt`, in UTF-8 and with plain line ends.
pub fn read_list(path: &Path) -> Result<String> {
    let text = read_text(path, MAX_BYTES)?.replace("\r\n", "\n").replace('\r', "\n");
    let is_refused = |line: &str| {
        REFUSED.iter().any(|start| line.trim_start().starts_with(start))
            || packages(line).any(|it| it.contains(['/', '\\']) && !it.contains(".whl"))
    };
    match text.lines().position(is_refused) {
        Some(at) => Err(Error::input(format!(
            "{}, line {}: only released packages can be given to a class; write one on each line, as in numpy==2.1.3",
            path.display(),
            at + 1
        ))),
        None => Ok(text),
    }
}

/// The requirements of a list, without its comments and options.
pub fn packages(list: &str) -> impl Iterator<Item = &str> {
    let lines = list.lines().map(|line| line.split('#').next().unwrap_or(line));
    let lines = lines.map(|line| line.split(" --").next().unwrap_or(line));
    let lines = lines.map(|line| line.trim().trim_end_matches([' ', '\\']));
    lines.filter(|line| !line.is_empty() && !line.starts_with('-'))
}

/// The folder with the list's packages, for the Python that runs the bots.
pub fn install(list: &str) -> Result<PathBuf> {
    let python = toolchain::find(Language::Python.program()).map_err(Error::Input)?;
    let key = Digest::of(&[b"packages", python.identity().as_bytes(), list.as_bytes()]);
    cached(key, |_, target| {
        log::info!("Fetching the class's Python packages...");
        // Python looks for `pip` in the working folder first, so that must hold no bot.
        let empty = tempfile::tempdir().trying_to("make a temporary folder")?;
        fs::write(empty.path().join(REQUIREMENTS), list).writing(empty.path())?;
        let mut pip = Command::new(&python.program);
        pip.args([
            "-E",
            "-X",
            "utf8",
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-input",
            "--no-user",
        ]);
        pip.args(["--disable-pip-version-check", "--only-binary", ":all:", "-r", REQUIREMENTS]);
        pip.arg("--target").arg(target).current_dir(empty.path()).stdin(Stdio::null());
        let output = pip.output().trying_to("start pip")?;
        if output.status.success() {
            return Ok(());
        }
        let words = String::from_utf8_lossy(&output.stderr);
        let lines = Vec::from_iter(words.trim().lines().map(|line| printable(line).to_string()));
        Err(Error::host(format!(
            "pip could not fetch the class's Python packages, so nothing was played. Check the network, and that each one in --requirements has a wheel for {}:\n{}",
            python.program.display(),
            lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
        )))
    })
}
