//! What works on Windows or in an IDE works here too, or is named as the cause.

use crate::made::{C, Entering, PYTHON, doing, java};
use crate::support::{Workspace, installed};

fn python(first: &str) -> String {
    format!("{first}\n{PYTHON}")
}

#[test]
fn data_is_found_as_its_author_named_it() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let paths = ["book.txt", "Data/Book.TXT", r"data\book.txt", r"C:\Users\ada\bot\data\book.txt"];
    // On Windows, a path that has a drive leads to that drive.
    for (number, path) in paths.iter().take(if cfg!(windows) { 3 } else { 4 }).enumerate() {
        let bot = python(&format!("assert open(r'{path}').read() == 'own'"));
        let data = if number == 0 { "src/book.txt" } else { "src/data/book.txt" };
        let files = [("src/bot.py", &*bot), (data, "own"), ("tools/train.py", "")];
        workspace.files(&format!("class/{number}"), &files);
    }
    let bot = python("assert open('book.txt').read() == 'top'");
    workspace
        .files("class/top", &[("src/bot.py", &bot), ("src/book.txt", ""), ("book.txt", "top")]);
    workspace.play_class().all_finish();
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_work_is_named() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let absolute = format!("open({:?})", workspace.path("absolute/book.txt"));
    for (name, first, cause) in [
        ("absolute", &*absolute, "its own file is book.txt. An absolute path"),
        ("module", "import Board", "board.py has another letter case"),
        ("joined", "open('BOOK' + '.txt')", "letter case matters"),
    ] {
        workspace.files(name, &[("bot.py", &python(first)), ("book.txt", ""), ("board.py", "")]);
        workspace.play(&format!("match {name} house:first")).is_told(name, cause);
    }
}

#[test]
fn headers_in_another_case_and_sibling_projects_build() {
    if !installed(&["cc"]) {
        return;
    }
    let workspace = Workspace::new();
    let bot = format!("#include \"Inc\\Board.h\"\n#include \"Eval.H\"\n{C}");
    workspace.files("class/case", &[("bot.c", &bot), ("inc/board.h", ""), ("eval.h", "")]);
    let bot = format!("int pick(void), far(void);\n{}", doing(C, "if (pick() + far()) return 1;"));
    workspace.files(
        "class/siblings",
        &[
            ("Bot/main.c", &bot),
            ("Bot/eval.c", "static int one(void) { return 0; }\nint pick(void) { return one(); }"),
            (
                "Common/eval.c",
                "static int one(void) { return 0; }\nint far(void) { return one(); }",
            ),
            ("Tuner/eval.c", "int pick(void) { return 1; }"),
            ("Tuner/more/fit.c", "#error not the bot's"),
        ],
    );
    workspace.play_class().all_finish();
}

#[test]
fn a_package_line_in_one_file_only_is_harmless() {
    if !installed(&["javac"]) {
        return;
    }
    let workspace = Workspace::new();
    let (bot, board) = (java("Bot", "new Board();"), "class Board {}");
    let with_line = |text: &str| format!("package com.school;\n{text}");
    workspace.files("class/main", &[("Bot.java", &with_line(&bot)), ("Board.java", board)]);
    workspace.files("class/helper", &[("Bot.java", &bot), ("Board.java", &with_line(board))]);
    workspace.play_class().all_finish();
}
