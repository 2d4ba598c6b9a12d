//! `docs/students.md` and `docs/minimax.md`, followed word for word in an empty folder.

#![cfg(unix)]

use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Finished, KALAH, Workspace, installed, project};

/// Runs a line in a shell, with `kalah` installed.
fn type_in(workspace: &Workspace, line: &str) -> Finished {
    let installed = Path::new(KALAH).parent().unwrap().to_owned();
    let others = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([installed].into_iter().chain(std::env::split_paths(&others)));
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(workspace.path("")).stdin(Stdio::null());
    shell.env("PATH", path.unwrap()).env("KALAH_CACHE", workspace.cache());
    shell.output().unwrap().into()
}

#[test]
fn the_guide_leads_from_nothing_to_a_better_bot() {
    if !installed(&["javac"]) {
        return;
    }
    let workspace = Workspace::new();
    let guide = std::fs::read_to_string(project("docs/students.md")).unwrap();
    let (mut file, mut found, mut typed) = ("", None, Vec::<(&str, Finished)>::new());
    for (index, part) in guide.split("```").enumerate() {
        match part.split_once('\n').filter(|_| index % 2 == 1) {
            None => {
                file = part.split_once("Open `").map_or(file, |it| it.1.split('`').next().unwrap())
            }
            Some(("sh", lines)) => {
                typed
                    .extend(lines.lines().map(|line| (line, type_in(&workspace, line).succeeds())));
            }
            Some(("text", expected)) => assert!(typed.last().unwrap().1.stdout.ends_with(expected)),
            Some(("java", code)) => match found.take() {
                None => found = Some(code),
                Some(old) => {
                    let source = workspace.read(file);
                    assert_eq!(source.matches(old).count(), 1, "{file} should hold {old}");
                    workspace.write(file, source.replace(old, code));
                }
            },
            Some((kind, _)) => panic!("the guide has a block of {kind}, which nobody follows"),
        }
    }

    let output_of = |words| &typed.iter().find(|(line, _)| line.contains(words)).expect(words).1;
    assert!(workspace.games("first-match").iter().all(|game| game["reason"] == "finished"));
    let verdict = &output_of("--sprt").stdout;
    assert!(verdict.contains("my-bot is stronger"), "{verdict}");
    let shows_one = output_of("replay").stderr.split_once("To see why: ").unwrap().1.trim();
    type_in(&workspace, &shows_one.replace("--open", "--step")).succeeds().says("Start:");
}

#[test]
fn the_page_on_minimax_leads_to_bots_that_win() {
    if !installed(&["python3", "javac"]) {
        return;
    }
    let workspace = Workspace::new();
    let page = std::fs::read_to_string(project("docs/minimax.md")).unwrap();
    let (mut file, mut printed, mut verdicts) = ("", String::new(), 0);
    for (index, part) in page.split("```").enumerate() {
        file = part.split("Replace all of `").nth(1).unwrap_or(file);
        match part.split_once('\n').filter(|_| index % 2 == 1) {
            None if part.contains("It should win most") => {
                let wins = printed.split_once(" won ").unwrap().1.trim_start_matches("all ");
                let wins: u32 = wins.split([',', ' ']).next().unwrap().parse().unwrap();
                assert!(wins > 5, "{printed}");
                verdicts += 1;
            }
            None => {}
            Some(("sh", lines)) => {
                for line in lines.lines() {
                    // A busy machine must not decide a game.
                    let limit = if line.contains(" new ") { "" } else { "--move-time 60s" };
                    printed = type_in(&workspace, &format!("{line} {limit}")).succeeds().stdout;
                }
            }
            Some(("text", verdict)) => {
                assert!(printed.ends_with(verdict), "{printed}");
                verdicts += 1;
            }
            Some((_, code)) => drop(workspace.write(file.split_once('`').unwrap().0, code)),
        }
    }
    assert_eq!(verdicts, 3);
}
