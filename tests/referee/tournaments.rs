//! Whole runs.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::puppet::{essence, puppet, stage};
use crate::support::{Workspace, project};

fn text<'a>(game: &'a Value, field: &str) -> &'a str {
    game[field].as_str().unwrap()
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    let workspace = Workspace::new();
    workspace.kalah("tournament --move-time 20s --jobs 1 --out one").succeeds();
    let crowded = workspace.kalah("tournament --move-time 20s --jobs 8 --out eight").succeeds();
    assert_eq!(
        crowded.stderr.contains("--jobs 8 is more than"),
        num_cpus::get_physical().min(num_cpus::get()) < 8
    );
    assert_eq!(essence(&workspace.games("one")), essence(&workspace.games("eight")));
    for file in ["standings.csv", "crosstable.csv"] {
        assert_eq!(
            workspace.read(&format!("one/{file}")),
            workspace.read(&format!("eight/{file}"))
        );
    }
}

#[test]
fn every_pairing_plays_the_same_openings_from_both_seats() {
    let workspace = Workspace::new();
    workspace
        .kalah("tournament --games 6 --pits 5 --stones 3 --move-time 20s --out run")
        .succeeds();
    let mut openings: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let games = workspace.games("run");
    for game in &games {
        openings
            .entry((text(game, "south"), text(game, "north")))
            .or_default()
            .insert(text(game, "start"));
    }
    let distinct: BTreeSet<_> = openings.values().collect();
    assert_eq!((games.len(), openings.len(), distinct.len()), (36, 12, 1));
    assert!(distinct.iter().all(|set| set.len() == 3 && set.contains("3,3,3,3,3/0/3,3,3,3,3/0/s")));
}

#[test]
fn scripted_bots_reproduce_openspiel_games_through_the_referee() {
    let Some(workspace) = stage() else { return };
    let lines = std::fs::read_to_string(project("tests/data/openspiel-games.jsonl")).unwrap();
    for (number, line) in lines.lines().enumerate().step_by(50) {
        let expected: Value = serde_json::from_str(line).unwrap();
        puppet(
            &workspace,
            "script",
            &format!("def turn(m):\n    move(m, pit={}[m['turn_id'] - 1])", expected["moves"]),
        );
        workspace
            .kalah(&format!(
                "match a=script.py b=script.py --games 1 --move-time 20s --out {number}"
            ))
            .succeeds();
        let game = workspace.games(&number.to_string()).remove(0);
        assert_eq!(
            [&game["moves"], &game["scores"], &game["reason"]],
            [&expected["moves"], &expected["final"], &json!("finished")]
        );
    }
}

#[test]
fn results_and_clocks_follow_the_players_through_a_swap() {
    let Some(workspace) = stage() else { return };
    let code = r#"
        def turn(m):
            move(m, type="swap" if m["can_swap"] else "move", note=json.dumps([m["side"], m["swapped"], m["their_moves"]]))
        def end(m):
            print(m["result"], m["my_score"], m["their_score"])
    "#;
    puppet(&workspace, "ada", code);
    workspace.kalah("match a=ada.py b=ada.py --pie after-turn --games 1 --game-time 20s --move-time none --out run").succeeds();
    let game = workspace.games("run").remove(0);
    let notes: Vec<&str> =
        game["notes"].as_array().unwrap().iter().map(|note| text(note, "text")).collect();
    assert_eq!(
        notes[..4],
        [
            r#"["south", false, []]"#,
            r#"["north", false, [1]]"#,
            r#"["north", true, []]"#,
            r#"["south", true, [1]]"#
        ]
    );
    let verdict = if game["result"] == "south" { "win" } else { "loss" };
    let told = workspace.read(&format!("run/logs/{}-south.log", text(&game, "id")));
    assert_eq!(told.trim(), format!("{verdict} {} {}", game["scores"][0], game["scores"][1]));
    workspace.kalah("verify run").succeeds();
}

#[test]
fn input_rebuilds_exactly_what_a_bot_was_sent() {
    let Some(workspace) = stage() else { return };
    let code = r#"
        def main():
            for line in sys.stdin:
                sys.stderr.write(line)
                m = json.loads(line)
                if m["type"] == "start":
                    start(m)
                elif m["type"] == "turn":
                    move(m, **({"pit": 0} if m["turn_id"] % 3 == 0 else {"type": "swap"} if m["can_swap"] else {}))
    "#;
    puppet(&workspace, "ada", code);
    for (run, flags) in [("excused", "--on-fault random-move"), ("forfeited", "")] {
        workspace.kalah(&format!("match a=ada.py b=ada.py --games 1 --pie after-move --game-time 9s --increment 1s --move-time 9500ms --out {run} {flags}")).succeeds();
        let id = workspace.games(run)[0]["id"].as_str().unwrap().to_owned();
        for player in ["south", "north"] {
            let heard = workspace.read(&format!("{run}/logs/{id}-{player}.log")).replace('\r', "");
            let rebuilt =
                workspace.kalah(&format!("input {run} {id} --player {player}")).succeeds().stdout;
            assert!(
                heard.starts_with(&rebuilt) && heard.lines().count() <= rebuilt.lines().count() + 1,
                "{heard}\n{rebuilt}"
            );
        }
    }
}

#[test]
fn scenario_26_names_stay_text() {
    let Some(workspace) = crate::puppet::stage() else { return };
    let names = ["=1+1", "a,\"b\"", "<b>", "../x"];
    for (number, name) in names.iter().enumerate() {
        workspace.kalah(&format!("new python bots/{number}")).succeeds();
        workspace.write(&format!("bots/{number}/bot.toml"), format!("name = {}", json!(name)));
    }
    workspace
        .kalah("tournament bots/0 bots/1 bots/2 bots/3 --games 2 --move-time 1m --out deep/run")
        .succeeds();
    let cells: BTreeSet<String> =
        workspace.csv("deep/run/standings.csv").into_iter().map(|row| row["bot"].clone()).collect();
    assert_eq!(cells, BTreeSet::from(["'=1+1", "a,\"b\"", "<b>", "../x"].map(String::from)));
    assert!(!workspace.read("deep/run/report.html").contains("<b>\""));
    assert_eq!(workspace.path("deep").read_dir().unwrap().count(), 1);
    assert!(
        workspace
            .games("deep/run")
            .iter()
            .all(|game| game["reason"] == "finished" && names.contains(&text(game, "south")))
    );
    workspace.kalah("verify deep/run").succeeds();
}

#[test]
fn a_swiss_tournament_repeats_no_pairing_and_resumes_to_more_rounds() {
    let workspace = Workspace::new();
    let bots = (1..=7)
        .map(|depth| format!("b{depth}=house:minimax:{}", depth % 4 + 1))
        .collect::<Vec<_>>()
        .join(" ");
    let swiss = |flags: &str| {
        workspace
            .kalah(&format!("tournament {bots} --format swiss --games 2 --move-time 20s {flags}"))
    };
    swiss("--rounds 3 --out run").succeeds();
    let games = workspace.games("run");
    assert_eq!(
        games
            .iter()
            .map(|game| (text(game, "south"), text(game, "north")))
            .collect::<BTreeSet<_>>()
            .len(),
        18
    );
    let log = workspace.read("run/games.jsonl");
    workspace.write("run/games.jsonl", &log[..log.len() - 2_000]);
    swiss("--rounds 3 --out run").succeeds();
    assert_eq!(essence(&workspace.games("run")), essence(&games));
    swiss("--rounds 4 --out run").succeeds();
    assert_eq!(workspace.games("run").len(), 24);
    workspace.kalah("verify run").succeeds();
    swiss("--shard 1/2").exits(2).says("--shard");
}

#[test]
fn a_sequential_test_stops_at_the_same_pair_on_any_number_of_jobs() {
    let workspace = Workspace::new();
    for (run, jobs) in [("one", 1), ("four", 4), ("four", 2)] {
        workspace.kalah(&format!("match house:minimax:4 house:greedy --sprt --move-time 20s --jobs {jobs} --out {run}")).succeeds();
        workspace.kalah(&format!("verify {run}")).succeeds();
    }
    assert!((2..500).contains(&workspace.csv("one/games.csv").len()));
    assert_eq!(workspace.read("one/standings.csv"), workspace.read("four/standings.csv"));
}

#[test]
fn a_dry_run_writes_nothing_and_its_proposals_fit_the_budget() {
    let workspace = Workspace::new();
    let bots =
        (0..100).map(|number| format!("b{number}=house:first")).collect::<Vec<_>>().join(" ");
    let dry_run = |flags: &str| {
        workspace
            .kalah(&format!(
                "tournament {bots} --jobs 8 --move-time 5s --dry-run --budget 8h {flags}"
            ))
            .succeeds()
    };
    dry_run("").says("49,500 games").says("Worst case").says("--format swiss");
    let plan = dry_run("--json").json();
    assert_eq!(plan["fits_budget"], false);
    assert!(plan["proposals"].as_array().unwrap().len() >= 2);
    for proposal in plan["proposals"].as_array().unwrap() {
        let fitted = dry_run(&format!("--json {}", text(proposal, "flags"))).json();
        assert_eq!(
            [&fitted["fits_budget"], &fitted["games"]],
            [&json!(true), &proposal["games"]],
            "{proposal}"
        );
    }
    assert_eq!(workspace.path("").read_dir().unwrap().count(), 0);
}
