//! Is my new bot better?

use serde_json::Value;

use crate::support::Workspace;

const PATIENT: &str = "--move-time 60s --start-time 60s";

fn summary(workspace: &Workspace, arguments: &str) -> Value {
    workspace.kalah(&format!("match {arguments} {PATIENT} --json")).succeeds().json()["match"]
        .clone()
}

#[test]
fn a_clear_lead_is_called_from_either_side() {
    let workspace = Workspace::new();
    let ahead = summary(&workspace, "new=house:minimax:2 old=house:random --games 100 --out ahead");
    assert_eq!((&ahead["verdict"], &ahead["samples"]), (&"stronger".into(), &50.into()));
    workspace
        .kalah("standings ahead")
        .says("100 games, all distinct")
        .says("new is stronger than old.");

    let behind =
        summary(&workspace, "old=house:random new=house:minimax:2 --games 100 --out behind");
    let elo = |summary: &Value, end: &str| summary["elo"][end].as_f64().unwrap();
    assert!((elo(&ahead, "low") + elo(&behind, "high")).abs() < 1e-6);
    workspace.kalah("standings behind").says("old is weaker than new.");
}

#[test]
fn repeated_games_do_not_shrink_the_interval() {
    let workspace = Workspace::new();
    let [once, often] = [2, 200].map(|games| {
        summary(
            &workspace,
            &format!(
                "house:minimax:4 house:first --openings start --games {games} --out run{games}"
            ),
        )
    });
    assert_eq!(once["elo"], often["elo"]);
    assert_eq!(often["verdict"], "cannot-tell");
    workspace
        .kalah("standings run200")
        .says("200 games, 2 distinct")
        .says("cannot tell")
        .says("--openings");
}

#[test]
fn sweeps_mirrors_and_single_games_print_no_impossible_figure() {
    let workspace = Workspace::new();
    for (arguments, words) in [
        ("a=house:minimax:6 b=house:first --games 20", "or more (95% interval)"),
        ("a=house:first b=house:minimax:6 --games 20", "or less (95% interval)"),
        ("a=house:first b=house:minimax:6 --games 4", "sure that a is weaker. Try --games 40"),
        ("a=house:greedy b=house:greedy --games 20", "cannot tell a and b apart"),
        ("a=house:greedy b=house:first --games 1", "one from each seat"),
    ] {
        let text =
            workspace.kalah(&format!("match {arguments} {PATIENT}")).succeeds().says(words).stdout;
        assert!(!["inf", "NaN", "± 0", "-0 "].iter().any(|bad| text.contains(bad)), "{text}");
    }
}

#[test]
fn the_sequential_test_stops_at_the_same_pair_whatever_the_jobs() {
    let workspace = Workspace::new();
    let [alone, together] = [1, 4].map(|jobs| {
        let bots = "new=house:minimax:2 old=house:greedy";
        summary(
            &workspace,
            &format!("{bots} --sprt --elo1 80 --games 400 --jobs {jobs} --out run{jobs}"),
        )
    });
    assert_eq!(alone, together);
    assert_eq!(alone["sprt"]["decision"], "gain");
    assert!(alone["sprt"]["llr"].as_f64().unwrap() >= 19_f64.ln());
    let games = workspace.csv("run4/games.csv").len();
    assert!(games < 400 && alone["sprt"]["pairs"] == games / 2, "{games} {alone}");
    workspace.kalah("standings run4").says("The test passed: new is stronger than old.");
    workspace.kalah("verify run4").succeeds();
}

#[test]
fn the_sequential_test_may_fail_or_reach_its_cap() {
    let workspace = Workspace::new();
    let twins = format!("match a=house:greedy b=house:greedy {PATIENT} --sprt");
    workspace
        .kalah(&format!("{twins} --games 200"))
        .succeeds()
        .says("a is not 30 Elo or more stronger than b");
    workspace.kalah(&format!("{twins} --games 10")).succeeds().says("reached its cap");
}

#[test]
fn impossible_tests_are_refused() {
    let workspace = Workspace::new();
    for (flags, words) in [
        ("--elo1 10", "add --sprt"),
        ("--sprt --elo0 40", "--elo1 (30) must be above --elo0 (40)"),
        ("--sprt --elo1 nan", "from -1000 to 1000"),
        ("--sprt --alpha 5", "such as 0.05"),
    ] {
        workspace.kalah(&format!("match house:first house:greedy {flags}")).exits(2).says(words);
    }
}
