//! Standings, match statistics, Swiss, shards and Slurm, through the real command.

#[path = "../support/mod.rs"]
mod support;

mod knockout;
mod matches;
mod shards;
#[cfg(target_os = "linux")]
mod slurm;
mod standings;
mod swiss;

/// Limits that a loaded machine cannot break, on a board whose openings are quick to choose.
const EASY: &str = "--pits 4 --stones 3 --move-time 60s --start-time 60s";
const CSV_FILES: [&str; 3] = ["standings.csv", "games.csv", "crosstable.csv"];

#[track_caller]
fn assert_same_results(workspace: &support::Workspace, run: &str, other: &str) {
    for file in CSV_FILES {
        let [ours, theirs] = [run, other].map(|run| workspace.read(&format!("{run}/{file}")));
        assert_eq!(ours, theirs, "{file} of {run} and of {other}");
    }
}
