//! What an exact review shares between games, threads and runs must never change its result.

use std::path::PathBuf;

use crate::support::Workspace;

/// The smallest usual board whose openings are hard enough to be kept in the cache.
const MATCH: &str = "match house:random house:greedy --stones 3 --move-time 20s";

fn review(workspace: &Workspace, run: &str, flags: &str) -> [String; 3] {
    workspace.kalah(&format!("review {run} --anew {flags}")).succeeds().says("100.0% of");
    ["review.jsonl", "review.csv", "moves.csv"].map(|file| workspace.read(&format!("{run}/{file}")))
}

fn solved_file(workspace: &Workspace) -> PathBuf {
    workspace.cache().join("tables/solved-1-6-needs-opposite-owner.bin")
}

#[test]
fn the_jobs_the_memory_the_order_and_the_cache_change_nothing() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("{MATCH} --games 12 --out run")).succeeds();
    let first = review(&workspace, "run", "--jobs 1");
    assert_eq!(review(&workspace, "run", "--jobs 2"), first);
    for flags in ["--jobs 3 --memory 16MiB", "--jobs 30"] {
        std::fs::remove_file(solved_file(&workspace)).unwrap();
        assert_eq!(review(&workspace, "run", flags), first);
    }

    // The later games first, and then the others.
    std::fs::remove_file(solved_file(&workspace)).unwrap();
    let lines: Vec<_> = first[0].lines().collect();
    for kept in [&lines[1..7], &lines[7..]] {
        workspace.write("run/review.jsonl", format!("{}\n{}\n", lines[0], kept.join("\n")));
        workspace.kalah("review run").succeeds();
        assert_eq!(workspace.read("run/review.jsonl"), first[0]);
    }
}

#[test]
fn runs_under_other_rules_share_a_cache_and_get_their_own_values() {
    let workspace = Workspace::new();
    let rules = ["", "--pie after-turn", "--pie after-move", "--end-at-majority"];
    let mut alone = Vec::new();
    for (run, rules) in rules.iter().enumerate() {
        workspace
            .kalah(&format!("{MATCH} --games 4 --openings start {rules} --out {run}"))
            .succeeds();
        alone.push(review(&workspace, &run.to_string(), ""));
        std::fs::remove_file(solved_file(&workspace)).unwrap();
    }
    for (run, alone) in alone.iter().enumerate().cycle().take(2 * rules.len()) {
        assert_eq!(&review(&workspace, &run.to_string(), ""), alone, "{}", rules[run]);
    }
}

#[test]
fn solved_positions_are_used_again_unless_they_are_damaged() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("{MATCH} --games 4 --out run")).succeeds();
    let first = review(&workspace, "run", "");
    let (path, table) = (
        solved_file(&workspace),
        workspace.cache().join("tables/endgame-1-6-needs-opposite-owner.bin"),
    );
    let (sound, table_bytes) = (std::fs::read(&path).unwrap(), table.metadata().unwrap().len());

    // With the hard positions known, a far smaller table is enough.
    std::fs::remove_file(&table).unwrap();
    assert_eq!(review(&workspace, "run", ""), first);
    assert!(table.metadata().unwrap().len() < table_bytes / 4);
    assert_eq!(std::fs::read(&path).unwrap(), sound);

    let mut changed = sound.clone();
    changed[16] ^= 2;
    for damaged in [&changed[..], &sound[21..], &[]] {
        std::fs::write(&path, damaged).unwrap();
        workspace.kalah("review run --anew").succeeds().says("is damaged");
        assert_eq!(workspace.read("run/review.jsonl"), first[0]);
    }

    workspace.kalah("cache").succeeds().says("solved positions");
    workspace.kalah("cache clear").succeeds();
    assert!(!path.exists());
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_a_warning() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("{MATCH} --games 2 --out run")).succeeds();
    let first = review(&workspace, "run", "");
    std::fs::remove_dir_all(workspace.cache()).unwrap();
    std::fs::write(workspace.cache(), "a file, not a folder").unwrap();
    workspace.kalah("review run --anew").succeeds().says("solved positions cannot be kept");
    assert_eq!(workspace.read("run/review.jsonl"), first[0]);
}
