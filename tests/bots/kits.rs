//! `kalah new`, and the sample bots.

use crate::made::{Entering, Played, snapshot};
use crate::support::{Workspace, installed, project};

const PATIENT: &str = "--move-time 60s --start-time 60s";

fn starts_checks_and_plays_with_no_edit(language: &str, program: &str) {
    if !installed(&[program]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.kalah(&format!("new {language} 'my bot'")).succeeds().says("kalah check");
    assert!(!workspace.read("my bot/README.md").contains('{'));
    let written = snapshot(&workspace.path("my bot"));
    workspace.kalah(&format!("check 'my bot' {PATIENT}")).succeeds();
    let said =
        workspace.kalah(&format!("match 'my bot' house:random --games 2 --out run {PATIENT}"));
    Played::read(&workspace, "run".into(), said.succeeds()).all_finish();
    assert!(workspace.read("run/games.jsonl").contains("an extra turn"));
    assert_eq!(snapshot(&workspace.path("my bot")), written);
}

macro_rules! kits {
    ($($language:ident: $program:literal),+) => {$(
        #[test]
        fn $language() {
            starts_checks_and_plays_with_no_edit(stringify!($language), $program);
        }
    )+};
}

kits!(python: "python3", java: "javac", javascript: "node", c: "cc", cpp: "c++", go: "go", rust: "rustc");

#[test]
fn the_kit_does_not_play_in_place_of_a_bot_that_has_lost_its_import() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.kalah("new python bot").succeeds();
    workspace.write("bot/bot.py", workspace.read("bot/bot.py").replace("import kalah", ""));
    workspace.kalah(&format!("check bot {PATIENT}")).exits(1).says("'kalah' is not defined");
}

#[test]
fn new_never_overwrites() {
    let workspace = Workspace::new();
    workspace
        .files(".", &[("mine/bot.py", "a week's work"), ("file", ""), ("cloned/.git/HEAD", "")]);
    let before = snapshot(&workspace.path(""));
    workspace.kalah("new python mine").exits(2).says("nothing was written");
    workspace.kalah("new python file").exits(2);
    workspace.kalah("new pyhton other").exits(2).says("python");
    assert_eq!(snapshot(&workspace.path("")), before);
    assert_eq!(workspace.kalah("new C++ cloned --json").succeeds().json()["edit"], "bot.cpp");
}

#[test]
fn the_samples_in_the_binary_are_those_in_agents_and_play_a_pie_game() {
    if !installed(&["python3", "javac", "node", "cc", "c++", "go", "rustc"]) {
        return;
    }
    let workspace = Workspace::new();
    let agents = project("agents");
    let line = format!(
        "tournament --samples --against house:random --rules manchester --games 2 --out run {PATIENT}"
    );
    let mut command = workspace.command(line.split(' '));
    let said = command
        .args(agents.read_dir().unwrap().map(|it| it.unwrap().path()).filter(|it| it.is_dir()))
        .output();
    let played = Played::read(
        &workspace,
        "run".into(),
        crate::support::Finished::from(said.unwrap()).succeeds(),
    )
    .all_finish();
    let samples: Vec<_> =
        played.names().into_iter().filter_map(|it| Some((it, it.split_once('-')?.0))).collect();
    assert_eq!(samples.len(), 7);
    for (sample, folder) in samples {
        assert_eq!(played.hash(sample), played.hash(folder), "{sample}");
    }
}
