//! Flags, settings files and openings files, mistyped or oddly saved.

use serde_json::{Value, json};

use crate::support::{Workspace, utf16};

fn plan(workspace: &Workspace, arguments: &str) -> Value {
    workspace.kalah(&format!("tournament {arguments} --out run --dry-run --json")).succeeds().json()
}

#[test]
fn a_mistyped_flag_is_refused_before_anything_is_written() {
    let workspace = Workspace::new();
    for (line, text) in [
        ("tournament --move-tim 1s", "--move-time"),
        ("tournament --move-time 5", "5ms or 5s"),
        ("tournament --move-time 0s", "none"),
        ("tournament --rules manchster", "manchester"),
        ("tournament --pits 17", "1..=16"),
        ("tournament --games 3", "use 4"),
        ("tournament --increment 1s", "--game-time"),
        ("check house:first --increment 1s", "--game-time"),
        ("exam house:first --increment 1s", "--game-time"),
        ("play house:first --increment 1s", "--game-time"),
        ("serve --increment 1s", "--game-time"),
        ("tournament --openings balancd", "`balanced`"),
        ("tournament --shard 4/3", "M/N"),
        ("tournament --sprt", "kalah match"),
        ("tournament house:first", "two bots"),
        ("tournament house:first house:gredy", "greedy"),
        ("tournament missing.toml", "missing.toml does not exist"),
        ("match house:first", "two bots"),
        ("perft 3 4,4/0/4,x/0/s", "North's pit 2"),
        ("perft 3 4,4/0/4,4/0/s --pits 6", "2 pits"),
        ("verify nowhere", "nowhere does not exist"),
        ("standings .", "not a run folder"),
    ] {
        workspace.kalah(line).exits(2).says(text);
    }
    assert_eq!(workspace.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_folder_with_someone_elses_standings_is_not_overwritten() {
    let workspace = Workspace::new();
    workspace.write("marks/standings.csv", "mine");
    workspace.kalah("tournament --out marks").exits(2).says("standings.csv");
    assert_eq!(workspace.read("marks/standings.csv"), "mine");
}

#[test]
fn a_settings_file_means_the_same_as_its_flags_however_it_was_saved() {
    let workspace = Workspace::new();
    let flags = "house:first house:greedy --games 4 --move-time 250ms --pits 3 --end-at-majority true --pie off --openings course/few.txt";
    workspace.write("course/few.txt", "1,2,3/0/3,2,1/0/s");
    let clean = "bots = ['house:first', 'house:greedy']\ngames = 4\nmove-time = \"250ms\"\npits = 3\nend-at-majority = true\npie = 'off'\nopenings = 'few.txt'\n";
    let windows = format!("\u{feff}# Café\n\n{clean}").replace('\n', "\r\n");
    let loose =
        clean.replace("move-time", "Move_Time").replace("4\n", "'4'\n").replace("'off'", "false");
    for saved in [
        clean.into(),
        windows.into_bytes(),
        utf16(clean),
        loose.into_bytes(),
        [b"# Caf\xe9\n", clean.as_bytes()].concat(),
    ] {
        workspace.write("course/cup.toml", saved);
        assert_eq!(plan(&workspace, "course/cup.toml"), plan(&workspace, flags));
    }
    assert_eq!(plan(&workspace, "--games 8 --config course/cup.toml")["games"], 8);
}

#[test]
fn a_match_borrows_a_tournaments_limits_but_not_its_folder() {
    let workspace = Workspace::new();
    let planned = |settings: &str| {
        workspace.write("cup.toml", format!("out = 'final'\npits = 3\n{settings}"));
        let line = "match house:first house:greedy cup.toml --dry-run --json";
        let plan = workspace.kalah(line).succeeds().json();
        (plan["run"] == "final", plan["rules"]["pits"] == 3)
    };
    assert_eq!(planned(""), (true, true));
    assert_eq!(planned("bots = 'class'"), (false, true));
    assert_eq!(planned("bots = ['a', 'b', 'c']"), (false, true));
}

#[test]
fn a_run_written_into_a_class_folder_adds_no_bots_to_it() {
    let workspace = Workspace::new();
    workspace.write("class/ada/notes.txt", "");
    workspace.kalah("match house:first house:first --games 1 --out class").succeeds();
    let bots = &plan(&workspace, "--bots class house:first")["bots"];
    assert_eq!(bots, &json!(["house:first", "ada"]));
    workspace.kalah("tournament --bots class/run.json").exits(2).says("kalah import");
}

#[test]
fn a_mistake_in_a_settings_file_is_named_by_line() {
    let workspace = Workspace::new();
    for (line, text) in [
        ("move-tme = '1s'", "`move-time`"),
        ("move-time = 5", "5ms or 5s"),
        ("move-time = 1s", "quotes"),
        ("capture = 'alwys'", "`always`"),
        ("pits = [3]", "one value"),
        ("dry-run = 'yes'", "true or false"),
        ("pits =\u{a0}3", "no-break space"),
        ("Games = 4", "twice"),
        ("[limits]", "no sections"),
        ("out = \"C:\\Users\"", "single quotes"),
        ("out = \u{201c}run\u{201d}", "curly"),
    ] {
        workspace.write("cup.toml", format!("games = 2\n{line}\n"));
        workspace.kalah("tournament cup.toml").exits(2).says("cup.toml, line 2").says(text);
    }
}

#[test]
fn an_openings_file_means_the_same_however_it_was_saved() {
    let workspace = Workspace::new();
    let clean = "1,2,3/0/3,2,1/0/s\n2,2,2/1/1,1,3/0/n\n";
    for saved in [
        clean.into(),
        utf16(clean),
        format!("\u{feff}Week 3 openings\n\n{clean}\n\n").replace('\n', "\r\n").into_bytes(),
        b"position\n\"1,2,3/0/3,2,1/0/s\",,\n 2, 2, 2 / 1 / 1;1;3 / 0 / N # sharp\n,,\n1,2,3/0/3,2,1/0/S".into(),
    ] {
        workspace.write("few.txt", saved);
        assert_eq!(plan(&workspace, "--pits 3 --openings few.txt")["openings"], json!(clean.lines().collect::<Vec<_>>()));
    }
    workspace.kalah("tournament --pits 3 --openings few.txt --dry-run").succeeds().says("repeat");
    for (second, text) in [
        ("1,2/0/3,2,1/0/s", "South has 2"),
        ("0,0,0/6/1,2,3/0/s", "over"),
        ("4,4/0/4,4/0/s", "--pits"),
        ("oops", "5 parts"),
    ] {
        workspace.write("few.txt", format!("1,2,3/0/3,2,1/0/s\n{second}"));
        workspace
            .kalah("tournament --pits 3 --openings few.txt")
            .exits(2)
            .says("few.txt, line 2")
            .says(text);
    }
}

#[test]
fn a_repeatable_flag_replaces_the_files_values() {
    let workspace = Workspace::new();
    workspace.write("course.toml", "bots = ['house:first']\nagainst = ['house:random']\n");
    let line = "tournament course.toml --against house:greedy --dry-run --json";
    let plan = workspace.kalah(line).succeeds().json();
    assert_eq!(plan["bots"], serde_json::json!(["house:first", "house:greedy"]));
}

#[test]
fn a_written_start_position_offers_the_swap() {
    let workspace = Workspace::new();
    let count =
        |board| workspace.kalah(&format!("perft 2 {board} --pie after-move")).succeeds().stdout;
    assert_eq!([count("1,1/0/1,1/0/s"), count("--pits 2 --stones 1")], ["6\n", "6\n"]);
}

#[test]
#[cfg(target_os = "linux")]
fn json_names_a_folder_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let workspace = Workspace::new();
    workspace.kalah("match house:first house:first --games 1 --out run").succeeds();
    let odd = workspace.path("").join(std::ffi::OsStr::from_bytes(b"run\xff"));
    std::fs::rename(workspace.path("run"), &odd).unwrap();
    assert!(workspace.command(["report", "--json"]).arg(odd).output().unwrap().status.success());
}
