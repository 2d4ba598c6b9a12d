//! `kalah review`.

use std::collections::BTreeMap;

use mancala_referee::record::GameRecord;

use crate::minimax::Minimax;
use crate::support::{Finished, Workspace, project};

const LADDER: &str = "d=house:random c=house:greedy b=house:minimax:4 a=house:minimax:8";

fn files(workspace: &Workspace) -> [String; 2] {
    ["run/review.jsonl", "run/review.csv"].map(|file| workspace.read(file))
}

/// The columns of the contract, then the forced and the substituted moves.
fn expected_rows(records: &[GameRecord]) -> BTreeMap<String, [i32; 7]> {
    let (mut minimax, mut rows) = (Minimax::default(), BTreeMap::<String, [i32; 7]>::new());
    for record in records {
        for step in record.steps().unwrap() {
            let (value, got) =
                (minimax.value(&step.before), minimax.value_of(&step.before, step.played));
            let counts = if record.substitution(step.turn).is_some() {
                [0, 0, 0, 0, 0, 0, 1]
            } else if step.before.legal_moves().count() == 1 {
                [0, 0, 0, 0, 0, 1, 0]
            } else {
                [
                    1,
                    1,
                    (got == value).into(),
                    value - got,
                    (got.signum() < value.signum()).into(),
                    0,
                    0,
                ]
            };
            let row = rows.entry(record.name(step.before.player_to_move()).into()).or_default();
            row.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
    }
    rows
}

fn assert_best_moves_are_nearest_the_store(workspace: &Workspace) {
    let (mut minimax, records) = (Minimax::default(), workspace.records("run"));
    for row in workspace.csv("run/moves.csv").iter().filter(|row| row["best"] != row["pit"]) {
        let record = records.iter().find(|record| record.id.to_string() == row["game"]).unwrap();
        let game = record.steps().unwrap()[row["move"].parse::<usize>().unwrap() - 1].before;
        let best = game.legal_moves().max_by_key(|&it| minimax.value_of(&game, it)).unwrap();
        assert!(row["best"].is_empty() || row["best"] == best.to_string(), "{row:?}");
    }
}

#[track_caller]
fn check_against_minimax(workspace: &Workspace) -> BTreeMap<String, [i32; 7]> {
    workspace.kalah("review run").succeeds().says("100.0% of");
    assert!(
        workspace
            .read("run/review.csv")
            .starts_with("bot,moves,exact_moves,best_moves,stones_lost,blunders,")
    );
    let columns = [
        "moves",
        "exact_moves",
        "best_moves",
        "stones_lost",
        "blunders",
        "forced_moves",
        "substituted_moves",
    ];
    let rows = workspace.csv("run/review.csv");
    let found = rows
        .iter()
        .map(|row| (row["bot"].clone(), columns.map(|column| row[column].parse().unwrap())));
    let found: BTreeMap<_, _> = found.collect();
    assert_best_moves_are_nearest_the_store(workspace);
    assert_eq!(found, expected_rows(&workspace.records("run")));
    found
}

#[test]
fn every_count_agrees_with_minimax() {
    for rules in ["", "--pie after-turn --leftovers finisher", "--pie after-move --end-at-majority"]
    {
        let workspace = Workspace::new();
        let bots = "house:random house:greedy p=house:perfect";
        workspace
            .kalah(&format!(
                "tournament {bots} --pits 3 --stones 3 --games 6 --move-time 20s --out run {rules}"
            ))
            .succeeds();
        let [moves, _, best, lost, ..] = check_against_minimax(&workspace)["p"];
        assert_eq!((best, lost), (moves, 0));
    }
}

#[test]
fn substituted_moves_and_forfeits_earn_nothing() {
    if !crate::support::installed(&["python3"]) {
        return;
    }
    for policy in ["random-move", "forfeit"] {
        let workspace = Workspace::new();
        workspace.write("erratic.py", crate::exam::ERRATIC);
        let flags =
            format!("--pits 3 --stones 3 --games 6 --move-time 20s --on-fault {policy} --out run");
        workspace.kalah(&format!("match e=erratic.py house:greedy {flags}")).succeeds();
        assert!(workspace.records("run").iter().any(|record| !record.faults.is_empty()));
        assert_eq!(check_against_minimax(&workspace)["e"][6] > 0, policy == "random-move");
        for record in workspace.records("run") {
            let told = workspace.kalah(&format!("replay run {}", record.id)).succeeds().stdout;
            let substituted = record.faults.iter().filter(|fault| fault.substituted).count();
            assert_eq!(told.matches("Review: not counted").count(), substituted);
        }
    }
}

#[test]
fn the_house_bots_come_in_order_whatever_the_jobs_the_cache_and_the_interruptions() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("tournament {LADDER} --games 6 --move-time 20s --out run")).succeeds();
    workspace.kalah("review run --nodes 20k --jobs 1").succeeds().says("Worst moves of d:");
    let rows = workspace.csv("run/review.csv");
    assert_eq!(rows.iter().map(|row| row["bot"].as_str()).collect::<String>(), "abcd");
    assert!(rows.iter().all(|row| row["exact_moves"] != row["moves"]));
    let first = files(&workspace);

    // As after a kill: some lines in another order, one changed and one torn. The cache is warm now.
    let mut lines: Vec<String> = first[0].lines().take(20).map(String::from).collect();
    lines[1..].reverse();
    lines[5] = lines[5].replace("\"values\":[", "\"values\":[7,");
    lines[19].truncate(50);
    workspace.write("run/review.jsonl", lines.join("\n"));
    std::fs::remove_file(workspace.path("run/review.csv")).unwrap();
    workspace.kalah("review run --jobs 3").succeeds();
    assert_eq!(files(&workspace), first);

    // With every game done, it needs no table.
    std::fs::remove_dir_all(workspace.cache().join("tables")).unwrap();
    workspace.kalah("review run --json").succeeds();
    assert!(!workspace.cache().join("tables").exists());

    let id = workspace.records("run")[0].id;
    workspace.kalah(&format!("replay run {id}")).succeeds().says("estimate").says("best");
}

#[test]
fn a_longer_run_is_reviewed_as_if_at_once() {
    let (grown, whole) = (Workspace::new(), Workspace::new());
    for (workspace, games) in [(&grown, 2), (&grown, 4), (&whole, 4)] {
        let flags = format!("--pits 5 --games {games} --move-time 20s --out run");
        workspace.kalah(&format!("tournament house:random house:greedy {flags}")).succeeds();
        workspace.kalah("review run --nodes 2k").succeeds();
    }
    assert_eq!(files(&grown), files(&whole));
}

/// Four games of 6 x 4, with the review that release 1 made of them on 20,000 nodes.
fn frozen_run() -> Workspace {
    let workspace = Workspace::new();
    for file in ["run.json", "games.jsonl", "review.jsonl"] {
        workspace.write(
            &format!("run/{file}"),
            std::fs::read(project("tests/frozen/v1/review").join(file)).unwrap(),
        );
    }
    workspace
}

#[test]
fn a_review_of_the_first_release_keeps_its_figures_until_a_new_one_is_asked_for() {
    let workspace = frozen_run();
    let (frozen, id) = (workspace.read("run/review.jsonl"), workspace.records("run")[0].id);
    workspace.kalah(&format!("replay run {id}")).succeeds().says("was best").says("estimate");
    for flags in ["", "--nodes 20k"] {
        workspace.kalah(&format!("review run {flags}")).succeeds().says("review run --anew");
        assert_eq!(workspace.read("run/review.jsonl"), frozen);
    }
    let before = workspace.csv("run/moves.csv");

    workspace.kalah("review run --anew").succeeds().says("100.0% of");
    let after = workspace.csv("run/moves.csv");
    let judged: Vec<_> =
        before.iter().zip(&after).filter(|(it, _)| !it["value"].is_empty()).collect();
    assert!((50..before.len()).contains(&judged.len()));
    for (before, after) in judged {
        for column in ["game", "move", "value", "stones_lost", "blunder"] {
            assert_eq!(before[column], after[column], "{before:?}");
        }
    }

    workspace.write("run/review.jsonl", "{\"format_version\":99}\n");
    workspace.kalah("review run").exits(2).says("upgrade");
}

#[test]
fn a_partial_review_of_the_first_release_is_replaced_by_review_but_not_by_a_look_at_a_game() {
    let workspace = frozen_run();
    let partial = workspace.read("run/review.jsonl").lines().take(3).collect::<Vec<_>>().join("\n");
    workspace.write("run/review.jsonl", &partial);
    let id = workspace.records("run")[3].id.to_string();
    let opened =
        workspace.command(["replay", "run", &id, "--open"]).env("BROWSER", "true").output();
    Finished::from(opened.unwrap()).succeeds().says("reviewed only some of these games");
    assert_eq!(workspace.read("run/review.jsonl"), partial);

    workspace.kalah("review run").succeeds().says("reviewed anew").says("20,000 nodes");
    assert_eq!(workspace.read("run/review.jsonl"), frozen_review_of_this_search());
}

fn frozen_review_of_this_search() -> String {
    std::fs::read_to_string(project("tests/frozen/v2/review/review.jsonl")).unwrap()
}

/// A change to the search that fails this must raise the review's search version.
#[test]
fn the_same_search_version_gives_the_same_review_on_this_machine() {
    let workspace = frozen_run();
    workspace.kalah("review run --anew --nodes 20k").succeeds();
    assert_eq!(workspace.read("run/review.jsonl"), frozen_review_of_this_search());
}

#[test]
fn a_board_that_is_too_large_keeps_a_budget() {
    let workspace = Workspace::new();
    workspace.write("heaps.txt", "9,9,9,9,9,9/0/9,9,9,9,9,9/0/s");
    for (run, flags) in ["--stones 6", "--capture never", "--openings heaps.txt"].iter().enumerate()
    {
        workspace
            .kalah(&format!("match house:first house:greedy --games 2 {flags} --out {run}"))
            .succeeds();
        // Only a review with a budget has tables that cannot shrink.
        workspace.kalah(&format!("review {run} --memory 64MiB")).exits(2).says("needs --memory 3");
        assert!(!workspace.path(&format!("{run}/review.jsonl")).exists());
    }
}
