//! `kalah check --own-rules`, on programs with planted mistakes.

use std::process::Command;

use serde_json::Value;

use crate::sample_bots::edited;
use crate::support::{Finished, Workspace, installed};

const PYTHON: &str = include_str!("right_rules/bot.py");
const JAVA: &str = include_str!("right_rules/Board.java");
const PATIENT: &str = "--move-time 60s --start-time 60s";
const SOWS_THEIR_STORE: (&str, &str) = ("at != 2 * pits + 1", "True");
const WRONG_FACING: (&str, &str) = ("facing = 2 * pits - at", "facing = pits + 1 + at");

fn python(workspace: &Workspace, folder: &str, edits: &[(&str, &str)]) {
    workspace.kalah(&format!("new python {folder} --own-rules")).succeeds();
    workspace.write(&format!("{folder}/bot.py"), edited(PYTHON, edits));
}

fn java(workspace: &Workspace, folder: &str, edits: &[(&str, &str)]) {
    workspace.kalah(&format!("new java {folder} --own-rules")).succeeds();
    assert!(!workspace.path(folder).join("Board.java").exists());
    workspace.write(&format!("{folder}/Board.java"), edited(JAVA, edits));
    let (path, first) = (format!("{folder}/Bot.java"), "int stones =");
    let call = format!("if (pit > 0) return Board.sow(position, pit); {first}");
    workspace.write(&path, edited(&workspace.read(&path), &[(first, &call)]));
}

fn wrong_rules(report: &Value) -> Vec<&str> {
    let results = report["results"].as_array().unwrap().iter();
    results.filter(|it| it["status"] == "wrong").map(|it| it["rule"].as_str().unwrap()).collect()
}

type Maker = fn(&Workspace, &str, &[(&str, &str)]);

/// Each mistake is a rule, and an edit to the right program. That rule alone must be named.
fn assert_each_named(make: Maker, mistakes: &[(&str, (&str, &str))]) {
    let workspace = Workspace::new();
    make(&workspace, "class/right", &[]);
    for (number, (_, edit)) in mistakes.iter().enumerate() {
        make(&workspace, &format!("class/bot{number}"), &[*edit]);
    }
    let checked = workspace.kalah(&format!("check --bots class --own-rules --json {PATIENT}"));
    let reports = checked.exits(1).json();
    let report =
        |name: &str| reports["bots"].as_array().unwrap().iter().find(|it| it["bot"] == name);
    assert_eq!(report("right").unwrap()["score"], 100.0);
    for (number, (rule, edit)) in mistakes.iter().enumerate() {
        let report = report(&format!("bot{number}")).unwrap();
        assert_eq!(wrong_rules(report), [*rule], "{edit:?} {report:#}");
        assert_eq!(report["passed"], false);
    }
}

#[test]
fn each_mistake_in_python_is_put_to_its_rule() {
    if !installed(&["python3"]) {
        return;
    }
    let skip = SOWS_THEIR_STORE.0;
    assert_each_named(
        python,
        &[
            ("own-store", (skip, "at not in (pits, 2 * pits + 1)")),
            ("other-store", SOWS_THEIR_STORE),
            ("other-store", ("(at + 1) % len(ring)", "at + 1")),
            ("lap", (skip, "at not in (pit - 1, 2 * pits + 1)")),
            ("extra-turn", ("return at == pits", "return at >= pits")),
            ("captures", WRONG_FACING),
            ("captures", ("at < pits and ring", "at != pits and ring")),
            ("captures", ("at < pits and ring", "at <= pits and ring")),
            ("captures", ("ring[at] == 1", "ring[at] <= 2")),
            ("end", ("mine == 0 or theirs == 0", "mine == 0")),
        ],
    );
}

#[test]
fn each_mistake_in_java_is_put_to_its_rule() {
    if !installed(&["javac"]) {
        return;
    }
    assert_each_named(
        java,
        &[
            ("sowing", ("[at - pits - 1]", "[2 * pits - at]")),
            ("lap", ("stones = p.myPits[at];", "stones = Math.min(p.myPits[at], 2 * pits + 1);")),
            ("extra-turn", ("p.theirPits[facing] = 0;", "p.theirPits[facing] = 0; again = true;")),
            ("captures", ("p.myPits[at] + p.theirPits[facing]", "p.theirPits[facing]")),
            ("captures", ("at < pits && p", "at < pits && at >= pit && p")),
            ("end", ("p.theirStore += theirs;", "")),
        ],
    );
}

#[test]
fn a_right_program_passes_under_every_setting() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    python(&workspace, "right", &[]);
    let boards = [(6, 4), (1, 1), (2, 9), (7, 7), (3, 1)];
    let settings = (0..12).map(|at| (at, boards[at % boards.len()])).chain([(0, (16, 1))]);
    for (at, (pits, stones)) in settings {
        let capture = ["needs-opposite", "always", "never"][at % 3];
        // The pie rule changes no answer, so it is not tried with each of the others.
        let pie = ["off", "after-turn", "after-move"][at / 4];
        let (leftovers, majority) = (["owner", "finisher"][at / 3 % 2], at >= 6);
        let flags = format!(
            "--pits {pits} --stones {stones} --capture {capture} --pie {pie} --leftovers {leftovers} --end-at-majority={majority}"
        );
        workspace
            .kalah(&format!("check right --own-rules {flags} --seed {at} {PATIENT}"))
            .succeeds();
    }
}

#[test]
fn a_failure_is_drawn_and_can_be_debugged() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    python(&workspace, "bot", &[SOWS_THEIR_STORE]);
    let line = format!("check bot --own-rules {PATIENT}");
    let shown = workspace.kalah(&line).exits(1).says("FAIL skipping the other store:");
    assert_eq!(shown.stdout.matches("South: you →").count(), 3, "{}", shown.stdout);
    let report = workspace.kalah(&format!("{line} --json")).json();
    let failure = &report["results"][2]["failure"];
    let file = failure["input_file"].as_str().unwrap();
    shown.says("The opponent's store should hold").says(file);

    let mut python = Command::new("python3");
    let output = python.args(["bot/bot.py", file]).current_dir(workspace.path("")).output();
    let again = Finished::from(output.unwrap()).succeeds().stdout;
    let answer: Value = serde_json::from_str(again.lines().last().unwrap()).unwrap();
    let given_store = failure["given"].as_str().unwrap().split('/').nth(3).unwrap();
    assert_eq!(answer["their_store"].to_string(), given_store);
}

#[test]
fn another_variant_is_named_with_flags_that_pass() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let always = (r#"position.capture == "always""#, "True");
    let finisher = (r#"position.leftovers == "finisher""#, "True");
    let majority = ("mine == 0 or", "2 * ring[pits] > sum(ring) or mine == 0 or");
    for (number, (edits, flags)) in [
        (&[always, finisher][..], Some("--capture always --leftovers finisher")),
        (&[majority], Some("--end-at-majority")),
        (&[always, SOWS_THEIR_STORE], None),
    ]
    .into_iter()
    .enumerate()
    {
        python(&workspace, &format!("bot{number}"), edits);
        let line = format!("check bot{number} --own-rules {PATIENT}");
        let report = workspace.kalah(&format!("{line} --json")).exits(1).json();
        assert_eq!(report["variant"]["flags"].as_str(), flags);
        flags.inspect(|flags| drop(workspace.kalah(&format!("{line} {flags}")).succeeds()));
    }
}

#[test]
fn every_starter_answers_and_plays_but_earns_nothing() {
    if !installed(&["python3", "javac", "node", "cc", "c++", "go", "rustc"]) {
        return;
    }
    let workspace = Workspace::new();
    for language in ["python", "java", "javascript", "c", "cpp", "go", "rust"] {
        workspace.kalah(&format!("new {language} class/{language} --own-rules")).succeeds();
        assert!(!workspace.read(&format!("class/{language}/README.md")).contains('{'));
    }
    let checked = workspace.kalah(&format!("check --bots class --own-rules --json {PATIENT}"));
    for report in checked.exits(1).json()["bots"].as_array().unwrap() {
        let failure = &report["results"][0]["failure"];
        let before = failure["before"].as_str().unwrap();
        let mut emptied: Vec<&str> = before.split_inclusive([',', '/']).collect();
        emptied[failure["pit"].as_u64().unwrap() as usize - 1] = "0,";
        assert_eq!((&report["score"], &failure["given"]), (&0.0.into(), &emptied.concat().into()));
    }
    let line =
        format!("tournament --bots class --against house:first --games 2 --out run {PATIENT}");
    workspace.kalah(&line).succeeds();
    assert!(workspace.games("run").iter().all(|game| game["reason"] == "finished"));
    workspace.kalah("audit run").succeeds();
    let findings = workspace.csv("run/audit.csv");
    assert_eq!(Vec::from_iter(findings.iter().map(|row| &row["finding"])), ["starter"; 7]);
}

#[test]
fn a_class_is_graded_by_its_rules() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    python(&workspace, "class/ada", &[]);
    python(&workspace, "class/bo", &[SOWS_THEIR_STORE]);
    python(&workspace, "class/cy", &[WRONG_FACING]);
    python(&workspace, "class/di", &[("import kalah_io", "import kalah_io(")]);
    workspace.write("rubric.toml", "[[part]]\nmeasure = 'own-rules'\npoints = 10\n");
    let flags = format!("--seed secret --out run {PATIENT}");
    let play = format!("tournament --bots class --against house:first --games 2 {flags}");
    workspace.kalah(&play).succeeds();
    workspace.kalah("grade run --rubric rubric.toml").exits(2).says("--own-rules --out run");
    workspace.kalah(&format!("check --bots class --own-rules {flags}")).exits(1).says("1 of 4");
    workspace.kalah("grade run --rubric rubric.toml").succeeds();
    let column =
        |file, name: &str| Vec::from_iter(workspace.csv(file).iter().map(|it| it[name].clone()));
    assert_eq!(column("run/grades.csv", "grade"), ["10", "7.14", "8.57", "0"]);

    python(&workspace, "mended/bo", &[]);
    workspace.kalah("check mended/bo --own-rules --out run").exits(2).says("another seed");
    workspace.kalah(&format!("check mended/bo --own-rules {flags}")).succeeds();
    assert_eq!(column("run/own-rules.csv", "score"), ["100", "85.7", "0", "100"]);
}

#[test]
fn a_folder_of_other_programs_gets_no_scores() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    for name in ["ada", "bo"] {
        let source = "input(); print('{\"type\":\"ready\"}', flush=True); input()";
        workspace.write(&format!("class/{name}.py"), source);
    }
    workspace.kalah("check class/ada.py --own-rules").exits(1).says("answered no \"sow\"");
    workspace.kalah("check --bots class --own-rules --out run").exits(1).says("the wrong folder");
    assert!(workspace.csv("run/own-rules.csv").iter().all(|row| row["score"].is_empty()));
    workspace.kalah("check class/ada.py --out run").exits(2).says("--own-rules");
}
