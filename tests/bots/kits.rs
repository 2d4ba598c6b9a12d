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

/// The other four languages copy a board whenever it is assigned.
#[test]
fn a_board_cannot_be_changed_by_accident() {
    if !installed(&["python3", "node", "javac"]) {
        return;
    }
    let workspace = Workspace::new();
    for (language, file, before, code, said) in [
        ("python", "bot.py", "moves = board", "board.my_pits[:] = [0] * 6; ", None),
        ("python", "bot.py", "moves = board", "board.my_store += 1; ", Some("AttributeError")),
        ("javascript", "bot.js", "const moves", "board.myPits.fill(0); ", None),
        ("javascript", "bot.js", "const moves", "board.myStore++; ", Some("TypeError")),
        ("java", "Bot.java", "List<Integer> m", "board.myPits[0]++; ", Some("Change a copy")),
    ] {
        let _ = std::fs::remove_dir_all(workspace.path("bot"));
        workspace.kalah(&format!("new {language} bot")).succeeds();
        let path = format!("bot/{file}");
        workspace.write(&path, workspace.read(&path).replace(before, &format!("{code}{before}")));
        let played = workspace.kalah(&format!("match bot house:first --games 1 {PATIENT}"));
        assert_eq!(played.stderr.contains("forfeits"), said.is_some(), "{code}{}", played.stderr);
        played.succeeds().says(said.unwrap_or("bot won"));
    }
}

#[test]
fn the_kits_of_release_1_still_play() {
    if !installed(&["python3", "javac", "node", "cc"]) {
        return;
    }
    let workspace = Workspace::new();
    let archive = std::fs::File::open(project("src/course/kits/release-1.zip")).unwrap();
    let mut archive = zip::ZipArchive::new(archive).unwrap();
    for index in 0..archive.len() {
        let file = archive.by_index(index).unwrap();
        let path = String::from_utf8_lossy(file.name_raw()).into_owned();
        if let [language @ ("python" | "java" | "javascript" | "c"), "starter" | "library", name] =
            path.split('/').collect::<Vec<_>>()[..]
        {
            let text = std::io::read_to_string(file).unwrap();
            workspace.write(&format!("class/{language}/{name}"), text);
        }
    }
    let line =
        format!("tournament --bots class --against house:first --games 2 --out run {PATIENT}");
    Played::read(&workspace, "run".into(), workspace.kalah(&line).succeeds()).all_finish();
    workspace.kalah("audit run").succeeds();
    let findings = workspace.csv("run/audit.csv");
    assert_eq!(findings.len(), 4, "{findings:?}");
    assert!(findings.iter().all(|row| row["finding"] == "starter"), "{findings:?}");
}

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
