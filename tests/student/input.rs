//! `kalah input`.

use crate::sample_bots::{PYTHON, edited};
use crate::support::{Workspace, installed};

#[test]
fn the_input_is_exactly_what_the_bot_was_sent() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let echo = "sys.stderr.write(line); m = json.loads(line)";
    let source = edited(
        PYTHON,
        &[("m = json.loads(line)", echo), ("count += 1", "count += 1; count == 5 and sys.exit(1)")],
    );
    workspace.write("ada.py", source);
    workspace.kalah("match house:random ada.py --games 1 --game-time 1m --out run").succeeds();
    let game = &workspace.games("run")[0];
    let id = game["id"].as_str().unwrap();
    let received = workspace.read(&format!("run/logs/{id}-north.log")).replace('\r', "");
    assert_eq!(received.lines().count(), 6);
    assert_eq!(workspace.kalah(&format!("input run {id}")).succeeds().stdout, received);

    let replay = workspace.kalah(&format!("replay run {id}")).stdout;
    let printed = replay.lines().find_map(|line| line.split_once("input: kalah ")).unwrap().1;
    workspace.kalah(printed).succeeds();
    assert_eq!(workspace.read("input.txt"), received);
    workspace.kalah(&format!("input run {id} --player ADA --turn 0 --out input.txt")).succeeds();
    assert_eq!(workspace.read("input.txt").lines().count(), 1);
    workspace.kalah(&format!("input run {id} --out ada.py")).exits(2).says("left alone");
}

#[test]
fn a_game_without_a_fault_needs_a_player_and_runs_to_the_end() {
    let workspace = Workspace::new();
    workspace.kalah("match one=house:first two=house:greedy --games 1 --out run").succeeds();
    let id = workspace.games("run")[0]["id"].to_string();
    workspace.kalah(&format!("input run {id}")).exits(2).says("south (one) or north (two)");
    workspace.kalah(&format!("input run {id} --player three")).exits(2).says("did not play");
    workspace.kalah(&format!("input run {id} --player one --turn 999")).exits(2);
    let input = workspace.kalah(&format!("input run {id} --player two")).succeeds().stdout;
    assert!(input.lines().last().unwrap().starts_with(r#"{"type":"end""#));
}

#[test]
fn a_failure_in_check_gives_a_file_that_brings_it_about_again() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.kalah("new python bot").succeeds();
    let first = "moves = board.legal_moves()";
    let fails_late = format!("assert board.my_store < 5, 'too rich'; {first}");
    workspace.write("bot/bot.py", edited(&workspace.read("bot/bot.py"), &[(first, &fails_late)]));
    let shown = workspace.kalah("check bot").exits(1).stdout;
    let file = shown.lines().find(|line| line.ends_with(".txt")).unwrap().trim();
    let mut python = std::process::Command::new("python3");
    let output = python.args(["bot/bot.py", file]).current_dir(workspace.path("")).output();
    crate::support::Finished::from(output.unwrap()).exits(1).says("too rich").says("\"move\"");
}
