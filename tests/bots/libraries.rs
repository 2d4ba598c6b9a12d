//! The jars and Python packages that a teacher gives to a class.

use std::process::Command;

use crate::made::{Entering, PYTHON, QUICK, java};
use crate::support::{Workspace, installed};

fn run(workspace: &Workspace, line: &str) {
    let words = Vec::from_iter(line.split(' '));
    let status = Command::new(words[0]).args(&words[1..]).current_dir(workspace.path("")).status();
    assert!(status.unwrap().success(), "{line}");
}

#[test]
fn a_jar_reaches_source_and_jars_and_stays_with_the_run() {
    if !installed(&["javac", "jar"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("course/course.toml", "jar = ['rules.jar']");
    workspace.write("Rules.java", "package edu; public class Rules {}");
    let bot = format!("import edu.Rules;\n{}", java("Bot", "new Rules();"));
    workspace.write("class/source/Bot.java", &bot);
    workspace.write("class/packed/README.md", "");
    workspace.write("class/other/Bot.java", bot.replace("edu.", "org.json."));
    run(&workspace, "javac -d out Rules.java class/source/Bot.java");
    run(&workspace, "jar cf course/rules.jar -C out edu");
    run(&workspace, "jar cfe class/packed/bot.jar Bot -C out Bot.class");

    let played = workspace.play("tournament course/course.toml --bots class --against house:first");
    played.finishes("source");
    played.finishes("packed");
    played.fails_to_build("other", "It needs `org.json`");
    played.fails_to_build("other", "libraries are rules.jar.");

    std::fs::remove_file(workspace.path("course/rules.jar")).unwrap();
    let games = workspace.games(&played.folder);
    let game = games.iter().find(|game| game["south"] == "packed").unwrap()["id"].as_str().unwrap();
    let again = workspace.kalah(&format!("rerun {} {game} --sandbox off --json", played.folder));
    assert_eq!(again.succeeds().json()["same"], true);
}

#[test]
fn packages_come_from_the_teachers_list_and_never_from_a_students() {
    if !installed(&["python3", "pip3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.write_requirements();
    workspace.write("course/course.toml", "requirements = 'requirements.txt'");
    let bot = format!("from stones import PER_PIT\n{PYTHON}");
    workspace.files("class/ada", &[("src/bot.py", &bot), ("tools/train.py", "")]);
    let trap = format!("open({:?}, 'w')", workspace.path("ran"));
    let own = [("requirements.txt", "."), ("setup.py", &*trap), ("pip.py", &trap)];
    workspace.files("class/bob", &own);
    workspace.write("class/bob/bot.py", format!("import pebbles\n{PYTHON}"));

    let played = workspace.play("tournament course/course.toml --bots class --against house:first");
    played.finishes("ada");
    played.is_told("bob", "It needs `pebbles`");
    played.is_told("bob", "libraries are stones==1.0.");
    assert!(!workspace.path("ran").exists());
    let limits = "--pits 2 --stones 1 --move-time 60s --start-time 60s";
    workspace.kalah(&format!("check class/ada course/course.toml {limits}")).succeeds();

    // The games so far would not be those of the new libraries.
    let without = format!("tournament --bots class --against house:first {QUICK} --sandbox off");
    let resumed = workspace.kalah(&format!("{without} --out {}", played.folder));
    resumed.exits(2).says("libraries was [stones==1.0], and is now []");
}

#[test]
fn a_wrong_library_stops_the_command_and_costs_no_bot_a_game() {
    if !installed(&["python3", "pip3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.files(".", &[("bot.py", PYTHON), ("text.jar", "words"), ("source.txt", "a\n-e .")]);
    workspace.write("absent.txt", "--no-index\npebbles");
    for (flag, status, words) in [
        ("--jar text.jar", 2, "that is not a jar"),
        ("--jar missing.jar", 2, "missing.jar"),
        ("--requirements source.txt", 2, "source.txt, line 2"),
        ("--requirements absent.txt", 3, "pebbles"),
    ] {
        let line = format!("match bot.py house:first --out run {flag}");
        workspace.kalah(&line).exits(status).says(words);
        assert!(!workspace.path("run/run.json").exists());
    }
}
