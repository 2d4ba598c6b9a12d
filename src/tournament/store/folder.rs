//! Taking a folder for a run.

use std::path::{Component, Path};

use super::lock::RunLock;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;

/// Creates and locks the folder, unless it holds files of ours that belong to no run.
pub fn claim(folder: &Path) -> Result<RunLock> {
    let ours = [layout::GAMES, "standings.csv", "games.csv", "crosstable.csv", "report.html"];
    if folder.is_file() {
        return Err(Error::input(format!("{} is a file; --out names a folder", folder.display())));
    }
    if !folder.join(layout::MANIFEST).exists()
        && let Some(file) = ours.iter().find(|file| folder.join(file).exists())
    {
        return Err(Error::input(format!(
            "{} holds a {file} but no {}, so it is not a run that can be resumed. Choose another folder with --out.",
            folder.display(),
            layout::MANIFEST
        )));
    }
    std::fs::create_dir_all(folder).writing(folder)?;
    RunLock::acquire(folder)
}

/// The way from the run folder to another, so that the two can be moved together.
pub fn path_from(run_folder: &Path, other: &Path) -> Result<String> {
    let (from, to) = (
        dunce::canonicalize(run_folder).reading(run_folder)?,
        dunce::canonicalize(other).reading(other)?,
    );
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return Ok(to.to_string_lossy().into_owned());
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let steps: Vec<_> = up
        .chain(to.components().skip(shared))
        .map(|step| step.as_os_str().to_string_lossy())
        .collect();
    Ok(if steps.is_empty() { ".".into() } else { steps.join("/") })
}
