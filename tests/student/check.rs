//! `kalah check`: which situations it covers, what it prints, and the class's table.

use serde_json::Value;

use crate::sample_bots::{CHOICE, MANCHESTER, PYTHON, check_class, edited, first_problem};
use crate::support::{Workspace, installed};

fn statuses(report: &Value) -> Vec<String> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks.map(|it| format!("{}: {}", it["name"], it["status"]).replace('"', "")).collect()
}

#[test]
fn a_sound_bot_meets_every_situation_that_the_rules_allow() {
    let report =
        Workspace::new().kalah("check house:greedy --pie after-turn --json").succeeds().json();
    let names = [
        "build",
        "start-up",
        "game as South",
        "game as North",
        "extra turn",
        "lap",
        "single legal move",
        "mid-game openings",
        "swap",
        "end of the game",
        "unknown messages",
    ];
    assert_eq!(statuses(&report), names.map(|name| format!("{name}: ok")));
    assert_eq!(report["slowest_move"]["limit_us"], 1_000_000);
}

#[test]
fn the_smallest_and_the_largest_boards_can_be_checked() {
    let workspace = Workspace::new();
    let tiny = workspace.kalah("check house:first --pits 1 --stones 1 --json").succeeds().json();
    assert!(statuses(&tiny).contains(&"lap: skipped".into()));
    workspace.kalah("check house:random --pits 16 --stones 64 --end-at-majority").succeeds();
}

#[test]
fn a_bug_is_put_down_to_the_situation_that_shows_it() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let cases = [
        ("lap", r#"max(m["my_pits"]) < 13"#),
        ("single legal move", r#"len(m["legal"]) > 1"#),
        ("extra turn", r#"m["their_moves"] or m["turn_id"] == 1 or m["swapped"]"#),
        ("swap", r#"not m["swapped"]"#),
        ("mid-game openings", r#"m["turn_id"] > 1 or set(m["my_pits"] + m["their_pits"]) == {4}"#),
    ];
    for (number, (_, belief)) in cases.iter().enumerate() {
        let source = edited(PYTHON, &[("count += 1", &format!("assert {belief}"))]);
        workspace.write(&format!("class/bot{number}/bot.py"), source);
    }
    for (report, (situation, _)) in check_class(&workspace, "--pie after-move").iter().zip(cases) {
        assert!(statuses(report).contains(&format!("{situation}: wrong")), "{report:#}");
    }
}

#[test]
fn the_teachers_file_sets_the_rules_and_the_limits() {
    let workspace = Workspace::new();
    let settings = "bots = \"class\"\ngames = 4\nout = \"run\"\npits = 4\nmove-time = \"3s\"\nopenings = \"start\"\n";
    workspace.write("course.toml", settings);
    let report = workspace.kalah("check house:first course.toml --json").succeeds().json();
    assert_eq!(
        (&report["rules"]["pits"], &report["limits"]["move_time_ms"]),
        (&4.into(), &3000.into())
    );
    assert!(statuses(&report).contains(&"mid-game openings: skipped".into()));
}

#[test]
fn a_fault_is_told_once_with_its_fix_and_can_be_traced() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let choice = format!(r#"{CHOICE} - 1; print("\x1b[2Jhm", file=sys.stderr)"#);
    workspace.write("ada.py", edited(PYTHON, &[(CHOICE, &choice)]));
    let checked = workspace.kalah("check ada.py --trace").exits(1).says("FAIL  game as South");
    assert_eq!(checked.stdout.matches("In Python: pit = index + 1").count(), 1);
    assert!(!checked.stderr.contains('\x1b') && !checked.stdout.contains('\x1b'));
    checked.says(r#"ada > {"type":"start""#).says(r#"ada < {"type": "ready"}"#).says("[2Jhm");
}

#[test]
fn a_slow_bot_is_shown_against_its_limit() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let dawdle = r#"time.sleep(0.9 if m["turn_id"] == 1 and m["legal"] == [6] else 0)"#;
    workspace.write("bot.py", edited(PYTHON, &[("count += 1", dawdle)]));
    let report = workspace.kalah("check bot.py --move-time 400ms --json").exits(1).json();
    assert!(statuses(&report).contains(&"single legal move: slow".into()), "{report:#}");
    assert!(report["slowest_move"]["time_us"].as_u64().unwrap() > 400_000);
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_check_that_would_wait_for_ever() {
    use std::io::BufRead;
    let workspace = Workspace::new();
    let mut command =
        workspace.command(["check", "sleep 600", "--start-time", "none", "--protocol", "json"]);
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("build")));
    let id = rustix::process::Pid::from_child(&child);
    rustix::process::kill_process(id, rustix::process::Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn manchester_bots_are_checked_through_whole_games() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    for (name, source) in [
        ("sound", MANCHESTER.to_owned()),
        ("unflushed", edited(MANCHESTER, &[(", flush=True", "")])),
        ("unswapping", edited(MANCHESTER, &[("south = not south", "sys.exit(1)")])),
    ] {
        workspace.write(&format!("class/{name}/bot.py"), source);
        workspace.write(&format!("class/{name}/bot.toml"), "protocol = \"manchester\"\n");
    }
    workspace.kalah("check class/sound").exits(2).says("--rules manchester");
    let reports = check_class(&workspace, "--rules manchester");
    for passed in ["game as North", "extra turn", "lap", "swap", "end of the game"] {
        assert!(statuses(&reports[0]).contains(&format!("{passed}: ok")), "{:#}", reports[0]);
    }
    assert_eq!(first_problem(&reports, "unflushed")["mistake"], "no-flush");
    assert_eq!(first_problem(&reports, "unswapping")["name"], "swap");
}

#[test]
fn a_class_gets_one_row_each_with_the_reason() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("class/sound/bot.py", PYTHON);
    workspace.write("class/crashing/bot.py", edited(PYTHON, &[("count += 1", "1 / 0")]));
    workspace.write("class/missing/report.txt", "my report");
    workspace.write("class/other-dialect/bot.py", MANCHESTER);
    workspace.write("class/other-dialect/bot.toml", "protocol = \"manchester\"\n");
    let table =
        workspace.kalah("check --bots class --sandbox off").exits(1).says("1 of 4 bots passed");
    for (bot, reason) in [
        ("sound", " ok "),
        ("crashing", "crash: ZeroDivisionError"),
        ("missing", "build-failed"),
        ("other-dialect", "--rules manchester"),
    ] {
        let rows: Vec<&str> =
            table.stdout.lines().filter(|row| row.trim().starts_with(bot)).collect();
        assert!(matches!(rows[..], [row] if row.contains(reason)), "{}", table.stdout);
    }
}

#[test]
fn a_row_is_in_the_file_while_a_slower_bot_is_still_being_checked() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("class/quick/bot.py", edited(PYTHON, &[("count += 1", "1 / 0")]));
    workspace.write("class/asleep/bot.py", "import time; time.sleep(90)");
    let file = std::fs::File::create(workspace.path("rows.txt")).unwrap();
    let line = "check --bots class --jobs 2 --start-time none --protocol json --sandbox off";
    let mut child = workspace.command(line.split(' ')).stdout(file).spawn().unwrap();
    crate::support::eventually("the row came", || workspace.read("rows.txt").contains("Zero"));
    assert!(child.try_wait().unwrap().is_none());
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn bad_usage_is_not_a_bots_fault() {
    let workspace = Workspace::new();
    workspace.kalah("check").exits(2).says("kalah check my-bot");
    workspace.kalah("check nowhere").exits(2).says("does not exist");
    workspace.kalah("check house:first --bots class").exits(2).says("not both");
}

#[test]
fn a_tournaments_ruling_gives_the_same_advice() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    let quoted = r#"print({"type": "move", "turn_id": m["turn_id"], "pit": pit}, flush=True) #"#;
    workspace.write("bot.py", edited(PYTHON, &[(r#"send({"type": "move""#, quoted)]));
    workspace.kalah("match bot.py house:first --games 1 --out run").succeeds();
    let detail = workspace.games("run")[0]["faults"][0]["detail"].to_string();
    for part in ["It printed: {'type': 'move'", "single quotes", "In Python: print(json.dumps("] {
        assert!(detail.contains(part), "{detail}");
    }
}
