//! Mistakes in the one function that a kit's user writes, and advice in the kit's terms.

use crate::sample_bots::{check_class, edited, first_problem};
use crate::support::{Workspace, installed};

/// Each case is a mistake, words of its report, and code to put in front of `before`.
#[track_caller]
fn assert_named(language: &str, (file, before): (&str, &str), cases: &[(&str, &str, &str)]) {
    let workspace = Workspace::new();
    for (number, (_, _, code)) in cases.iter().enumerate() {
        workspace.kalah(&format!("new {language} class/bot{number}")).succeeds();
        let path = format!("class/bot{number}/{file}");
        let source = edited(&workspace.read(&path), &[(before, &format!("{code}{before}"))]);
        workspace.write(&path, source);
    }
    let reports = check_class(&workspace, "");
    for (number, (mistake, words, _)) in cases.iter().enumerate() {
        let found = first_problem(&reports, &format!("bot{number}"));
        assert_eq!(found["mistake"].as_str().unwrap_or(""), *mistake, "{found:#}");
        assert!(found.to_string().contains(words), "no {words:?} in {found:#}");
    }
}

#[test]
fn in_python() {
    if !installed(&["python3"]) {
        return;
    }
    let only_gains =
        "return next((m for m in board.legal_moves() if board.play(m).lead() > 0), 0);";
    assert_named(
        "python",
        ("bot.py", "moves = board.legal_moves()"),
        &[
            ("no-move-chosen", "board.legal_moves()", "return None;"),
            ("no-move-chosen", "begin with the first", only_gains),
            (
                "no-move-chosen",
                "begin with the first",
                "return (pit := board.legal_moves()[0]) * (pit != 2);",
            ),
            ("pit-not-whole", "not its score, a pair", "return (3, 1);"),
            ("not-finite", "not its score, a pair", "return float('-inf');"),
            ("reads-ahead", "There is no keyboard", "input('Your move: ');"),
            ("missing-module", "virtualenv", "import no_such_module;"),
            ("empty-pit", "not its place in a list", "return len(board.legal_moves()) - 1;"),
            ("endless-recursion", "RecursionError", "choose_move(board);"),
        ],
    );
}

#[test]
fn in_java() {
    if !installed(&["javac", "java"]) {
        return;
    }
    assert_named(
        "java",
        ("Bot.java", "List<Integer> moves ="),
        &[
            ("no-move-chosen", "board.legalMoves()", "if (board.myTurn) return -1;"),
            ("endless-recursion", "StackOverflowError", "chooseMove(board);"),
            ("", "Bot.java:9", "board.legalMoves().get(99);"),
        ],
    );
}

#[test]
fn in_javascript() {
    if installed(&["node"]) {
        let cases = [("no-move-chosen", "board.legalMoves()", "if (board.myTurn) return;")];
        assert_named("javascript", ("bot.js", "const moves ="), &cases);
    }
}

#[test]
fn a_go_library_and_a_shell_line_are_explained() {
    if !installed(&["go"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("library/bot.go", "package bot\n\nfunc main() {}\n");
    workspace.kalah("check library").exits(1).says("`package main`");
    workspace.write("library/bot.toml", "run = 'cd . && go run bot.go'");
    workspace.kalah("check library").exits(2).says("no shell runs `run`");
}
