//! The copies that let a run be graded again with nothing but its own folder.
//!
//! The rubric and the roster are here. Marks, and results from other runs, are in `grades.json`.

use std::fs;
use std::path::{Path, PathBuf};

use super::rubric::Rubric;
use crate::course::roster::{Roster, Student};
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout::ROSTER;

pub const GRADED_WITH: &str = "graded-with";

pub fn rubric_path(run_folder: &Path) -> PathBuf {
    run_folder.join(GRADED_WITH).join("rubric.toml")
}

pub fn roster_path(run_folder: &Path) -> PathBuf {
    run_folder.join(GRADED_WITH).join(ROSTER)
}

pub fn has_roster(run_folder: &Path) -> bool {
    roster_path(run_folder).exists()
}

/// The students on the kept roster, or nobody if the run has none.
pub fn students(run_folder: &Path) -> Result<Vec<Student>> {
    if !has_roster(run_folder) {
        return Ok(Vec::new());
    }
    Ok(Roster::read(&roster_path(run_folder))?.students)
}

pub fn is_kept_rubric(rubric: &Rubric, run_folder: &Path) -> bool {
    same_file::is_same_file(&rubric.path, rubric_path(run_folder)).unwrap_or(false)
}

/// The rubric of the last grading.
pub fn rubric(run_folder: &Path) -> Result<Rubric> {
    let path = rubric_path(run_folder);
    if !path.exists() {
        return Err(Error::input(format!(
            "{} has no rubric from an earlier grading; give one with --rubric FILE. `kalah grade --help` shows one.",
            run_folder.display()
        )));
    }
    log::info!(
        "Grading with {}, and with the marks and other runs as they were then. To read your own files again, give --rubric.",
        path.display()
    );
    Rubric::read(&path)
}

pub fn write(run_folder: &Path, rubric: &Rubric, students: Vec<Student>) -> Result<()> {
    let (folder, roster) = (run_folder.join(GRADED_WITH), roster_path(run_folder));
    fs::create_dir_all(&folder).writing(&folder)?;
    atomic::write(&rubric_path(run_folder), rubric.text.as_bytes())?;
    match students.is_empty() {
        true if roster.exists() => fs::remove_file(&roster).writing(&roster),
        true => Ok(()),
        false => Roster::of(students).write(&roster),
    }
}
