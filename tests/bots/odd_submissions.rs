//! Whatever one student hands in, the rest of the class plays.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::made::{Entering, Played, QUICK, SH, sh};
use crate::support::{Finished, KALAH, Workspace, installed, skip};

const CLASS: &str = "tournament --bots class --against house:first --out run";

fn submit(workspace: &Workspace, name: &str, settings: &str) {
    workspace.files(&format!("class/{name}"), &[("bot.sh", SH), ("bot.toml", settings)]);
}

/// Puts a script on the `PATH` that `with_tools` gives.
fn install(workspace: &Workspace, name: &str, script: &str) {
    let path = workspace.write(&format!("tools/bin/{name}"), format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn with_tools(workspace: &Workspace, line: &str) -> Finished {
    let path = format!("{}:/usr/bin:/bin", workspace.path("tools/bin").display());
    workspace.command(line.split(' ')).env("PATH", path).output().unwrap().into()
}

fn play(workspace: &Workspace) -> Played {
    let said = with_tools(workspace, &format!("{CLASS} {QUICK}")).succeeds();
    workspace.kalah("verify run").succeeds();
    Played::read(workspace, "run".into(), said)
}

#[test]
fn a_protocol_that_the_rules_do_not_allow_fails_that_bot_unless_it_is_the_classs() {
    let workspace = Workspace::new();
    submit(&workspace, "ada", "protocol = 'manchester'");
    workspace.kalah(CLASS).exits(2).says("--rules manchester");

    submit(&workspace, "honest", "");
    let played = play(&workspace);
    played.finishes("honest");
    played.fails_to_build("ada", "speaks the Manchester protocol");
    assert!(played.host_lacks().is_empty());
    workspace.kalah("check --bots class").exits(1).says("1 of 2 bots passed");

    submit(&workspace, "bob", "protocol = 'manchester'");
    assert_eq!(play(&workspace).host_lacks(), ["ada", "bob"]);
}

#[test]
fn a_bot_whose_tool_is_missing_is_marked_and_plays_once_that_is_installed() {
    let workspace = Workspace::new();
    submit(&workspace, "honest", "");
    submit(&workspace, "known", "run = 'pypy3.99 bot.sh'");
    submit(&workspace, "unknown", "run = 'snobol bot.sh'");
    submit(&workspace, "indirect", "build = ['sh', '-c', 'ghc-99 Main.hs']\nrun = 'sh bot.sh'");
    submit(&workspace, "typo", "run = 'pyhton3 bot.sh'");
    submit(&workspace, "liar", "build = ['sh', '-c', 'echo sh: bash: not found; exit 1']");
    submit(&workspace, "wrapped", "run = 'env lua9 bot.lua'");
    workspace.write("class/script/run.sh", "exec lua9 bot.lua");
    workspace.write("class/with-fallback/run.sh", sh("lua9 bot.lua || true"));
    let played = play(&workspace);
    ["honest", "with-fallback"].iter().for_each(|name| played.finishes(name));
    played.fails_to_build("known", "`pypy3.99` is not installed");
    played.fails_to_build("indirect", "`ghc-99` is not installed");
    played.fails_to_build("typo", "`python3`?");
    assert_eq!(played.host_lacks(), ["indirect", "known", "script", "unknown", "wrapped"]);
    played.said.says("known cannot play here, and gets no grade");
    let standings = workspace.csv("run/standings.csv");
    let build = |bot: &str| &standings.iter().find(|row| row["bot"] == bot).unwrap()["build"];
    assert_eq!(["honest", "known", "typo"].map(build), ["ok", "host-lacks", "failed"]);

    let checked = with_tools(&workspace, "check --bots class --json").exits(1).json();
    let verdicts = checked["bots"].as_array().unwrap().iter();
    let verdicts =
        verdicts.map(|it| format!("{} {} {}", it["bot"], it["passed"], it["host_lacks"]));
    assert_eq!(
        Vec::from_iter(verdicts)[..4],
        [
            "\"honest\" true false",
            "\"indirect\" false true",
            "\"known\" false true",
            "\"liar\" false false"
        ]
    );

    install(&workspace, "snobol", "exec sh \"$@\"");
    assert_eq!(play(&workspace).host_lacks(), ["indirect", "known", "script", "wrapped"]);
    let games = workspace.csv("run/games.csv");
    let own = games.iter().filter(|game| game["south"] == "unknown" || game["north"] == "unknown");
    assert_eq!(Vec::from_iter(own.map(|game| &game["reason"])), ["finished"; 2]);
}

#[test]
fn a_bot_that_was_built_before_is_not_blamed_when_its_build_fails() {
    let workspace = Workspace::new();
    submit(&workspace, "ada", "build = 'sleep 0.5'\nrun = 'sh bot.sh'");
    play(&workspace).finishes("ada");
    workspace.kalah("cache clear").succeeds();
    for _ in 0..2 {
        let said = with_tools(&workspace, &format!("{CLASS} {QUICK} --build-time 50ms")).succeeds();
        assert_eq!(Played::read(&workspace, "run".into(), said).host_lacks(), ["ada"]);
    }
    play(&workspace).finishes("ada");
}

#[test]
fn a_build_that_fills_the_disk_fails_alone() {
    let workspace = Workspace::new();
    let on_small_disk = |script: &str| -> Finished {
        let script = format!("mount -t tmpfs -o size=48m none \"$KALAH_CACHE\" && {script}");
        let mut command = Command::new("unshare");
        if !rustix::process::geteuid().is_root() {
            command.args(["--map-current-user", "--keep-caps"]);
        }
        command.args(["--mount", "sh", "-c", &script, KALAH]).current_dir(workspace.path(""));
        command.env("KALAH_CACHE", workspace.cache()).output().unwrap().into()
    };
    std::fs::create_dir(workspace.cache()).unwrap();
    if !installed(&["unshare"]) || on_small_disk("true").status != Some(0) {
        skip("this system allows no private mount");
        return;
    }
    let building = |script: &str| format!("build = ['sh', '-c', '{script}']\nrun = 'sh bot.sh'");
    submit(&workspace, "fails", &building("head -c 60M /dev/zero > big || { sleep 1; exit 1; }"));
    submit(&workspace, "succeeds", &building("head -c 60M /dev/zero > big 2>&-; sleep 1"));
    for name in ["ada", "bob", "cy"] {
        let script = format!("sleep 0.3; head -c 2M /dev/zero > {name}");
        submit(&workspace, name, &building(&script));
    }
    let said = on_small_disk(&format!("exec \"$0\" {CLASS} {QUICK}")).succeeds();
    let played = Played::read(&workspace, "run".into(), said);
    ["ada", "bob", "cy"].iter().for_each(|name| played.finishes(name));
    played.fails_to_build("succeeds", "the disk became full");
    assert_eq!(played.host_lacks(), ["fails", "succeeds"]);

    let fill = "cat /dev/zero > \"$KALAH_CACHE/other\"";
    on_small_disk(&format!("{fill}; exec \"$0\" {CLASS} {QUICK}")).exits(3).says("No space left");
}

#[test]
fn an_executable_that_is_cut_short_fails_alone() {
    let workspace = Workspace::new();
    let whole = std::fs::read("/bin/sh").unwrap();
    // The kernel reports a failing disk if the file ends within the name of its loader.
    let loader = whole.windows(4).position(|bytes| bytes == b"/lib").unwrap_or(800);
    workspace.write("class/cut/bot", &whole[..loader + 4]);
    submit(&workspace, "honest", "");
    let played = play(&workspace);
    played.finishes("honest");
    played.ends_by("cut", "no-start");
}

#[test]
fn no_submission_enters_a_house_bot() {
    let workspace = Workspace::new();
    submit(&workspace, "honest", "");
    std::fs::create_dir_all(workspace.path("tools/bin")).unwrap();
    let link = workspace.path("tools/bin/solver");
    symlink(KALAH, &link).unwrap();
    let commands = [
        "['kalah', 'house', 'perfect']".to_owned(),
        format!("['{KALAH}', 'house', 'perfect']"),
        format!("['{}', 'house', 'perfect']", link.display()),
        "'solver house perfect'".into(),
        "'/proc/self/exe house perfect'".into(),
        "'env solver house perfect'".into(),
        format!("['sh', '-c', 'exec \"{KALAH}\" house perfect']"),
    ];
    for (number, command) in commands.iter().enumerate() {
        submit(&workspace, &number.to_string(), &format!("run = {command}"));
    }
    workspace.write("class/script/bot.sh", format!("#!{} house\nfirst", link.display()));
    submit(&workspace, "copy", "run = './engine house perfect'\nbuild = []");
    std::fs::copy(KALAH, workspace.path("class/copy/engine")).unwrap();
    workspace.files("class/namesake", &[("kalah", SH), ("bot.toml", "run = './kalah house'")]);

    let played = play(&workspace);
    ["honest", "namesake"].iter().for_each(|name| played.finishes(name));
    for name in played.names().into_iter().filter(|it| !it.starts_with(['h', 'n'])) {
        played.fails_to_build(name, "it runs kalah, the referee");
    }
    assert!(played.host_lacks().is_empty());
    workspace.kalah("check class/1").exits(2).says("it runs kalah, the referee");
}

/// Plays 40 games of a bot that first runs a command, and gives the ruling on each of its faults.
fn rulings(workspace: &Workspace, bot: &str, flags: &str) -> Vec<String> {
    workspace.write("class/ada/bot.sh", bot);
    let limits = "--games 40 --pits 3 --stones 2 --move-time 60s --start-time 400ms";
    workspace.kalah(&format!("{CLASS} {limits} {flags}")).succeeds();
    workspace.kalah("verify run").succeeds();
    let games = workspace.records("run");
    assert_eq!(games.len(), 40);
    games
        .iter()
        .flat_map(|game| &game.faults)
        .map(|it| format!("{}: {}", it.reason, it.detail))
        .collect()
}

fn count(rulings: &[String], words: &str) -> usize {
    rulings.iter().filter(|ruling| ruling.starts_with(words)).count()
}

#[test]
fn a_bot_that_hangs_at_every_start_is_launched_eight_times() {
    let workspace = Workspace::new();
    let rulings = rulings(&workspace, &sh("sleep 30"), "--jobs 1");
    assert_eq!(count(&rulings, "no-start: it did not print"), 8);
    assert_eq!(count(&rulings, "no-start: it was not launched for this game"), 32);
    let quoted = rulings[39].split_once("The first time, ").map(|(_, first)| first);
    assert_eq!(quoted, rulings[0].strip_prefix("no-start: "));
    assert_eq!(workspace.csv("run/standings.csv")[0]["wins"], "40");

    let unlaunched = workspace.records("run")[39].id;
    workspace.kalah(&format!("rerun run {unlaunched}")).succeeds().says("the same way");
}

#[test]
fn a_bot_that_has_started_once_or_fails_at_once_is_launched_for_every_game() {
    let workspace = Workspace::new();
    let tally = workspace.write("starts", "");
    // It hangs in its first 7 starts, and in 10 more after one good start.
    let script = format!(
        "echo >> {0}; n=$(wc -l < {0}); [ $n = 8 ] || [ $n -gt 18 ] || sleep 30",
        tally.display()
    );
    let now_and_then = rulings(&workspace, &sh(&script), "--jobs 1 --sandbox off");
    assert_eq!(count(&now_and_then, "no-start: it did not print"), now_and_then.len());
    assert!((17..40).contains(&now_and_then.len()), "{now_and_then:?}");

    let at_once = rulings(&Workspace::new(), &sh("false"), "--start-time 20s");
    assert_eq!(count(&at_once, "no-start: it ended with status 1"), 40);
}
