//! The cache of endgame tables.

use std::path::PathBuf;
use std::process::Stdio;

use mancala_referee::rules::Rules;
use mancala_referee::solver::Endgame;

use crate::support::{Finished, Workspace};

const SOLVE: &str = "solve --pits 5 --stones 4 --value-only --json --jobs 1";

pub fn table_file(workspace: &Workspace) -> PathBuf {
    let files: Vec<_> = workspace.cache().join("tables").read_dir().unwrap().collect();
    assert_eq!(files.len(), 1, "{files:?}");
    files[0].as_ref().unwrap().path()
}

#[test]
fn racing_builds_leave_one_sound_table_and_damage_is_mended() {
    let workspace = Workspace::new();
    let start = || {
        workspace
            .command(SOLVE.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for racer in [start(), start()] {
        assert_eq!(
            Finished::from(racer.wait_with_output().unwrap()).succeeds().json()["value"],
            10
        );
    }
    let path = table_file(&workspace);
    let sound = std::fs::read(&path).unwrap();
    let built_at = path.metadata().unwrap().modified().unwrap();
    assert_eq!(workspace.kalah(SOLVE).succeeds().stderr, "");
    assert_eq!(path.metadata().unwrap().modified().unwrap(), built_at);

    // How large a table is built again depends on how long the search then takes.
    let rules = Rules::default().with_board(5, 4).unwrap();
    let is_sound =
        || Endgame::from_bytes(&rules, std::fs::read(&path).unwrap()).and_then(|it| it.verify());
    let mut changed = sound.clone();
    changed[1 << 19] ^= 4;
    std::fs::write(&path, changed).unwrap();
    assert_eq!(workspace.kalah(SOLVE).succeeds().says("damaged").json()["value"], 10);
    assert_eq!(is_sound(), Ok(()));

    std::fs::write(&path, &sound[..100]).unwrap();
    assert_eq!(workspace.kalah(SOLVE).succeeds().json()["value"], 10);
    assert_eq!(is_sound(), Ok(()));
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_a_warning() {
    let workspace = Workspace::new();
    std::fs::write(workspace.cache(), "a file, not a folder").unwrap();
    assert_eq!(workspace.kalah(SOLVE).succeeds().says("KALAH_CACHE").json()["value"], 10);
}
