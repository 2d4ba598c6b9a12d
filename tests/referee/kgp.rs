//! Bots that speak the Kalah Game Protocol.

use serde_json::{Value, json};

use crate::puppet::stage;
use crate::support::Workspace;

const SMALL: &str = "--pits 3 --stones 2 --openings start --start-time 60s";

fn with_client(code: &str) -> Option<Workspace> {
    let workspace = stage()?;
    workspace.write("fau/agent.py", format!("{}\n{code}\n", include_str!("../support/kgp.py")));
    Some(workspace)
}

/// One game as South against a bot that plays its lowest pit.
fn game(workspace: &Workspace, flags: &str) -> Value {
    workspace
        .kalah(&format!("match fau house:first --games 1 --out run {SMALL} {flags}"))
        .succeeds();
    workspace.kalah("verify run").succeeds();
    workspace.games("run").remove(0)
}

#[test]
fn a_client_sees_each_board_from_its_own_side_and_can_be_played_again() {
    let Some(workspace) = with_client("connect()") else { return };
    let line = "tournament a=fau b=fau house:first --games 2 --pits 4 --openings start --move-time 20s --out run";
    workspace.kalah(line).succeeds();
    workspace.kalah("verify run").succeeds();
    // All three choose the lowest pit, so all games are the same one.
    let games = workspace.games("run");
    for game in &games {
        assert_eq!((&game["reason"], &game["moves"]), (&json!("finished"), &games[0]["moves"]));
    }
    let game = games.iter().find(|game| game["protocols"] == json!(["json", "kgp"])).unwrap();
    let id = game["id"].as_str().unwrap();
    let log = workspace.read(&format!("run/logs/{id}-north.log"));
    let heard = Vec::from_iter(log.lines().filter_map(|line| line.strip_prefix("heard ")));
    let input = workspace.kalah(&format!("input run {id} --player north")).succeeds().stdout;
    let sent = Vec::from_iter(input.lines());
    assert_eq!(heard[..5], sent[..5]);
    assert_eq!((sent[0], sent[sent.len() - 1]), ("2 kgp 1 0 1", "goodbye"));
    let count = |name| sent.iter().filter(|line| line.contains(name)).count();
    assert_eq!(count(" state <4,"), count(" stop"));
    assert_eq!(workspace.kalah(&format!("rerun run {id} --json")).succeeds().json()["same"], true);
}

#[test]
fn the_last_move_before_the_deadline_counts_on_every_clock() {
    let code = r#"
def think(row, send):
    send("move 9")
    send('set info:comment "the last"')
    send(f"move {max(at + 1 for at, stones in enumerate(row) if stones)}")
connect(think)"#;
    for (flags, deadline_us) in
        [("--move-time 200ms", 200_000), ("--move-time none --game-time 3s", 200_000)]
    {
        let Some(workspace) = with_client(code) else { return };
        let game = game(&workspace, flags);
        assert_eq!((&game["faults"], &game["moves"][0]), (&json!([]), &json!(3)), "{game}");
        assert!(game["times_us"][0].as_u64().unwrap() >= deadline_us, "{game}");
        assert!(game["notes"].to_string().contains("the last"));
    }
}

#[test]
fn a_search_that_runs_until_it_is_stopped_is_not_late() {
    let code = r#"
def think(row, send):
    lowest(row, lambda text: text == "yield" or send(text))
import threading
def burn():
    until = time.time() + 60
    while time.time() < until:
        time.sleep(0.001)
        sum(range(100000))
threading.Thread(target=burn, daemon=True).start()
connect(think)"#;
    for clock in ["wall", "cpu"] {
        let Some(workspace) = with_client(code) else { return };
        let game = game(&workspace, &format!("--move-time 250ms --clock {clock}"));
        assert_eq!((&game["reason"], &game["faults"]), (&json!("finished"), &json!([])));
    }
}

#[test]
fn faults_are_ruled_and_explained() {
    for (code, reason, words) in [
        ("connect(lambda row, send: None)", "timeout", "no move at all"),
        ("connect(lambda row, send: send('yield'))", "bad-message", "before any `move`"),
        ("connect(lambda row, send: send('move 1') or send('move 4'))", "illegal-move", "4"),
        ("connect(lambda row, send: 1 / 0)", "crash", "ZeroDivisionError"),
        ("sys.exit(\"websocket library couldn't be loaded\")", "no-start", "connect by TCP"),
    ] {
        let Some(workspace) = with_client(code) else { return };
        let game = game(&workspace, "--move-time 300ms");
        let detail = game["faults"][0]["detail"].as_str().unwrap_or_default();
        assert!(game["reason"] == reason && detail.contains(words), "{code}: {game}");
    }
}

#[test]
fn a_client_that_loses_its_moves_is_asked_again() {
    let code = r#"
import itertools
asked = itertools.count(1)
connect(lambda row, send: send("yield") if next(asked) % 3 else lowest(row, send))"#;
    let Some(workspace) = with_client(code) else { return };
    let game = game(&workspace, "--move-time 20s");
    assert_eq!((&game["reason"], &game["faults"]), (&json!("finished"), &json!([])));
}

#[test]
fn a_random_move_can_stand_in_for_none() {
    let Some(workspace) = with_client("connect(lambda row, send: None)") else { return };
    let game = game(&workspace, "--move-time 50ms --on-fault random-move --pits 2 --stones 1");
    assert_eq!(
        (&game["reason"], &game["faults"][0]["substituted"]),
        (&json!("finished"), &json!(true))
    );
}

#[test]
fn a_token_stays_out_of_logs_traces_and_rulings() {
    let code = r#"
line = 'set auth:token "%s"' % "2retnuh"[::-1]
print(line, flush=True)
connect(lambda row, send: send(line) or sys.exit(line), line + "\r\nmode freeplay")"#;
    let Some(workspace) = with_client(code) else { return };
    let said =
        workspace.kalah(&format!("match fau house:first --games 1 --out run --trace {SMALL}"));
    let said = said.succeeds().says("set auth:token ***");
    assert!(!format!("{}{}", said.stdout, said.stderr).contains("hunter2"));
    for entry in walkdir::WalkDir::new(workspace.path("run")).into_iter().flatten() {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"), "{entry:?}");
    }
}

#[test]
fn a_client_can_be_checked_and_examined() {
    let Some(workspace) = with_client("connect()") else { return };
    let report = workspace.kalah("check fau --move-time 20s --json").succeeds().json();
    assert_eq!((&report["protocol"], &report["passed"]), (&json!("kgp"), &json!(true)));
    let exam = |bot| {
        let line = format!("exam {bot} --pits 3 --stones 3 --positions 4 --move-time 20s --json");
        workspace.kalah(&line).succeeds().json()["score"].as_f64().unwrap()
    };
    assert_eq!(exam("fau"), exam("house:first"));
}
