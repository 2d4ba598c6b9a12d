//! What a beginner reads when things go wrong.

use crate::support::{Finished, Workspace, installed};

#[test]
fn a_syntax_error_is_named_with_its_line() {
    if !installed(&["python3", "node"]) {
        return;
    }
    let workspace = Workspace::new();
    for (file, source, words) in [
        ("colon.py", "import sys\nif True\n    pass\n", "Python could not read colon.py, line 2: "),
        ("indent.py", "x = 1\n\n  y = 2\n", "Python could not read indent.py, line 3: "),
        ("brace.js", "let a = 1;\nlet b = };\n", "Node could not read brace.js, line 2: "),
        ("eval.py", "eval('1 +')\n", "it ended with status 1"),
        ("json.js", "JSON.parse('{');\n", "it ended with status 1"),
    ] {
        workspace.write(file, source);
        workspace.kalah(&format!("match {file} house:first --games 1")).succeeds().says(words);
    }
}

#[test]
fn the_time_to_start_is_named_apart_from_the_limit() {
    if installed(&["python3"]) {
        let workspace = Workspace::new();
        workspace.write("old/bot.py", "import time; time.sleep(30)");
        workspace.write("old/bot.toml", "protocol = 'manchester'");
        let limits = "--move-time 100ms --start-time 200ms";
        let line = format!("match old house:first --rules manchester --games 1 {limits}");
        workspace.kalah(&line).says("no reply within 100ms, plus 200ms to start");
    }
}

#[test]
fn a_short_match_speaks_of_no_worst_case_and_no_elo() {
    let workspace = Workspace::new();
    let line = "match house:first house:minimax:6 --games 4 --move-time 10m --out run";
    let said = workspace.kalah(line).succeeds().says("house:first lost all 4 games.");
    assert!(!said.stderr.contains("Worst case") && !said.stdout.contains("Elo"));
    let shown = workspace.kalah(&format!("replay run {}", workspace.records("run")[0].id));
    shown.says("Standard rules: 6 pits a side, 4 stones in each.");
}

#[test]
fn help_in_a_game_tells_the_rules_in_force() {
    let workspace = Workspace::new();
    let typed = std::fs::File::open(workspace.write("typed.txt", "help\n")).unwrap();
    let output = workspace.command(["play", "--capture", "never"]).stdin(typed).output();
    let said = Finished::from(output.unwrap()).says("4 stones in each, no captures.");
    said.says("nothing is ever captured").says("either row is empty");
}
