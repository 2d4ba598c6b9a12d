//! `kalah solve` as a command.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Finished, Workspace};

const SMALL: &str = "2,0,1,0,0,0/19/0,0,0,0,3,0/23/s";

pub fn with_input(workspace: &Workspace, line: &str, input: &[u8]) -> Finished {
    let file = std::fs::File::open(workspace.write("input.txt", input)).unwrap();
    workspace.command(line.split(' ')).stdin(file).output().unwrap().into()
}

#[test]
fn it_names_the_winner_and_the_best_move() {
    let workspace = Workspace::new();
    workspace
        .kalah("solve --stones 3")
        .succeeds()
        .says("South wins by 2. Best is pit 5.")
        .says("-16");
    workspace.kalah("solve 0,0/3/2,1/1/s").succeeds().says("The game is over: North wins by 1.");
    let found = workspace.kalah(&format!("solve {SMALL} --json --value-only")).succeeds().json();
    assert_eq!((&found["value"], found.get("moves")), (&json!(-2), None));
}

#[test]
fn of_equal_moves_it_names_the_one_that_a_review_would() {
    let solved = Workspace::new().kalah("solve 1,0,0,0,0,0/24/1,1,2,0,0,0/19/n --json").json();
    assert_eq!(solved["moves"]["1"], solved["moves"]["2"]);
    assert_eq!(solved["best"], 2);
}

#[test]
fn a_swap_takes_away_the_first_players_lead() {
    let workspace = Workspace::new();
    let moves = |pie| {
        workspace.kalah(&format!("solve --pits 4 --stones 3 --json --pie {pie}")).succeeds().json()
    };
    let (plain, pie) = (moves("off"), moves("after-turn"));
    for pit in ["1", "3", "4"] {
        assert_eq!(pie["moves"][pit], -plain["moves"][pit].as_i64().unwrap().abs());
    }
}

#[test]
fn a_spent_budget_gives_bounds_and_no_value() {
    let workspace = Workspace::new();
    let found =
        workspace.kalah("solve --json --nodes 100k").succeeds().says("budget ran out").json();
    assert_eq!(
        (&found["value"], &found["exact"], &found["moves"]["3"]),
        (&Value::Null, &json!(false), &Value::Null)
    );
    let holds = |bounds: &Value, value: i64| {
        let range = bounds["lower"].as_i64().unwrap()..=bounds["upper"].as_i64().unwrap();
        assert!(
            range.contains(&value) && range.contains(&bounds["estimate"].as_i64().unwrap()),
            "{bounds}"
        );
        assert!(range.count() < 90, "{bounds}");
    };
    holds(&found, 8);
    for (pit, value) in (1..).zip([-14, -10, 8, -2, -8, 4]) {
        holds(&found["move_bounds"][pit.to_string()], value);
    }
    for board in ["--rules manchester", "--pits 16 --stones 64 --pie after-turn --end-at-majority"]
    {
        workspace
            .kalah(&format!("solve {board} --time 200ms"))
            .succeeds()
            .says("An estimate, not proven");
    }
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let workspace = Workspace::new();
    let clean = format!("{SMALL}\n1,2/0/2,1/0/n\n");
    let expected = with_input(&workspace, "solve - --json", clean.as_bytes()).succeeds().stdout;
    assert_eq!(expected.lines().count(), 2);
    let marked = format!("\u{feff}# two\r\n\r\n\"{SMALL}\"\r\n 1, 2/0/2,1/0/N # second");
    let utf16 =
        |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for input in [
        marked.clone().into(),
        clean.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(with_input(&workspace, "solve - --json", &input).succeeds().stdout, expected);
    }
}

#[test]
fn bad_input_is_refused_by_its_line() {
    let workspace = Workspace::new();
    let input = format!("{SMALL}\r\n\r\n1,x/0/1,1/0/s\r\n");
    with_input(&workspace, "solve -", input.as_bytes())
        .exits(2)
        .says("line 3")
        .says("South's pit 2");
    with_input(&workspace, "solve -", &[b'1'; 100_000]).exits(2).says("too long");
    workspace.kalah("solve --memory 1MiB").exits(2).says("at least 16MiB");
    workspace.kalah("solve --nodes lots").exits(2).says("whole number");
}

#[test]
fn each_line_is_answered_before_the_next_is_read() {
    let workspace = Workspace::new();
    let mut command = workspace.command(["solve", "-", "--json"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.as_ref().unwrap(), "{SMALL}").unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains(r#""value":-2,"moves":{"1":-2,"3":-2}"#), "{line}");
    assert!(child.wait().unwrap().success());
}
