//! What a release has stored, and the choices that rubrics rest on, must never change.

use crate::puppet::essence;
use crate::support::{Workspace, project};

/// The commands that made the runs in `tests/frozen/v1/runs`. The first two made those of `v2`.
const RUNS: [(&str, &str); 4] = [
    ("round-robin", "tournament house:first house:random house:greedy house:minimax:4 --games 4"),
    (
        "gauntlet",
        "tournament house:random house:minimax:7 --against house:greedy --rules manchester --games 2 --game-time 30s --increment 1s",
    ),
    (
        "swiss",
        "tournament a=house:first b=house:random c=house:greedy d=house:minimax:2 e=house:minimax:3 --format swiss --rounds 2 --games 2 --clock cpu",
    ),
    ("sprt", "match house:minimax:4 house:first --sprt --pits 4 --jobs 1"),
];

const KNOCKOUT: &str = "tournament house:minimax:4 house:greedy house:random house:first first=house:first --format knockout --games 2";

pub fn copy_of(source: &str) -> Workspace {
    let workspace = Workspace::new();
    for entry in walkdir::WalkDir::new(project(source))
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        let relative = entry.path().strip_prefix(project(source)).unwrap();
        workspace
            .write(&format!("run/{}", relative.display()), std::fs::read(entry.path()).unwrap());
    }
    workspace
}

/// The folder and the command of each run of version 2, and of so many of version 1.
fn stored_runs(of_version_1: usize) -> impl Iterator<Item = (String, &'static str)> {
    let runs = [(1, of_version_1), (2, 2)].into_iter().flat_map(|(version, count)| {
        let runs = RUNS.into_iter().take(count);
        runs.map(move |(name, command)| (format!("tests/frozen/v{version}/runs/{name}"), command))
    });
    runs.chain([("tests/frozen/v2/runs/knockout".into(), KNOCKOUT)])
}

#[test]
fn stored_runs_open_whole_and_resume_with_nothing_to_play() {
    for (folder, command) in stored_runs(4) {
        let workspace = copy_of(&folder);
        let log = workspace.read("run/games.jsonl");
        for line in [
            "verify run",
            "replay run",
            "standings run",
            "report run",
            &format!("{command} --out run"),
        ] {
            workspace.kalah(line).succeeds();
        }
        assert_eq!(workspace.read("run/games.jsonl"), log);
    }
}

#[test]
fn ids_seeds_openings_and_the_house_bots_choices_stay_the_same() {
    for (folder, command) in stored_runs(2) {
        let workspace = copy_of(&folder);
        workspace.write("again/run.json", workspace.read("run/run.json"));
        workspace.kalah(&format!("{command} --out again")).succeeds();
        assert_eq!(essence(&workspace.games("again")), essence(&workspace.games("run")));
    }
}

#[test]
fn stored_games_with_every_kind_of_field_verify() {
    let workspace = copy_of("tests/frozen/v1/games");
    let log = workspace.read("run/faults.jsonl");
    assert!(
        ["notes", "protocols", "stalls", "replaced_because", "swap"]
            .iter()
            .all(|field| log.contains(&format!("\"{field}\"")))
    );
    workspace.kalah("verify run/faults.jsonl").succeeds();
}

#[test]
fn a_stored_settings_file_means_what_it_meant() {
    let workspace = copy_of("tests/frozen/v1/settings");
    let plan = workspace.kalah("tournament run/tournament.toml --dry-run --json").succeeds().json();
    let expected: serde_json::Value =
        serde_json::from_str(&workspace.read("run/plan.json")).unwrap();
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&plan[key], value, "{key}");
    }
}

#[test]
fn the_example_run_verifies() {
    copy_of("results/example").kalah("verify run").succeeds();
}

#[test]
fn a_run_from_a_later_release_asks_for_an_upgrade() {
    let workspace = copy_of("tests/frozen/v1/runs/swiss");
    workspace.write("run/run.json", r#"{"format_version": 3}"#);
    workspace.kalah("standings run").exits(2).says("newer kalah");
}
