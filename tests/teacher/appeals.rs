//! Regrades, latecomers and games played again.

use crate::downloads::{file, zip};
use crate::runs::PATIENT;
use crate::sample_bots::{Pick, crashing, python};
use crate::support::{Finished, Workspace, installed};

const RUBRIC: &str =
    "[[part]]\nmeasure = 'rank'\npoints = 10\n[[part]]\nmeasure = 'fault-free'\npoints = 10\n";

fn play_and_grade(work: &Workspace, flags: &str) -> Finished {
    let play = "tournament --bots class --against house:first --games 2 --openings start";
    work.kalah(&format!("{play} {PATIENT} --out run")).succeeds();
    work.kalah(&format!("grade run --rubric rubric.toml {flags}")).succeeds()
}

#[test]
fn a_replaced_bot_moves_grades_with_a_reason_and_released_ones_can_be_kept() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    work.write("rubric.toml", RUBRIC);
    work.import(
        zip(&[
            file("aa_1_100_bot.py", python(Pick::First)),
            file("bb_2_101_bot.py", crashing("oops")),
        ]),
        "",
    );
    play_and_grade(&work, "");
    assert_eq!(work.columns("run/grades.csv", &["bot", "grade"]), ["aa|20", "bb|0"]);
    work.kalah("grade run --rubric rubric.toml").succeeds().says("No grade has moved");

    work.write("bot.py", python(Pick::Last));
    work.kalah("import bot.py --out class --id 2").succeeds();
    work.kalah("grade run --rubric rubric.toml").succeeds().says("have changed since: bb.");
    play_and_grade(&work, "")
        .says("aa (aa): 20 to 10\n    the same bot, but the run's other bots or games changed")
        .says("bb (bb): 0 to 20\n    the student's bot was replaced")
        .says("fault-free: 0 to 10, as it played all 2 games without a fault")
        .says(
            "--keep-released run/earlier-grades/1.csv"
                .replace('/', std::path::MAIN_SEPARATOR_STR)
                .as_str(),
        );
    assert_eq!(
        work.columns("run/earlier-grades/1-changes.csv", &["bot", "before", "after"]),
        ["aa|20|10", "bb|0|20"]
    );
    work.kalah("grade run --rubric rubric.toml --keep-released run/earlier-grades/1.csv")
        .succeeds();
    work.kalah("grade --keep-released run --rubric rubric.toml")
        .succeeds()
        .says("No grade has moved");
    assert_eq!(
        work.columns("run/grades.csv", &["grade", "adjustment", "note"]),
        ["20|10|kept at the grade that was released", "20|0|"]
    );

    let games = work.games("run");
    let old = games.iter().find(|game| game["reason"] == "crash").unwrap()["id"].as_str().unwrap();
    assert_eq!(games.len(), 6);
    work.kalah(&format!("rerun run {old}")).succeeds().says("It went the same way").says("crash");
    work.kalah(&format!("rerun run {old} --replace --reason x")).exits(2).says("no longer counts");
}

#[test]
fn the_lateness_of_a_newer_bot_is_not_charged_to_the_games_of_the_older() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let late = "[late]\npercent-per-day = 10\n";
    work.write("rubric.toml", format!("{RUBRIC}{late}"));
    work.import(zip(&[file("aa_1_100_bot.py", python(Pick::First))]), "");
    play_and_grade(&work, "");
    let resubmit = |pick, days| {
        work.write("bot.py", python(pick));
        work.kalah(&format!("import bot.py --out class --id 1 --days-late {days}")).succeeds();
    };
    let grades = || work.columns("run/grades.csv", &["grade"]);

    resubmit(Pick::Last, 2);
    work.kalah("grade run --rubric rubric.toml").exits(2).says("a newer bot than the one");
    assert_eq!(grades(), ["20"]);
    let earlier = "[[part]]\nmeasure = 'fault-free'\npoints = 10\nrun = 'run'\n";
    work.write("term.toml", format!("{earlier}{late}per-run = true\n"));
    work.kalah("tournament aa=house:first --against house:greedy --games 2 --out final").succeeds();
    work.kalah("grade final --rubric term.toml").exits(2).says("that played in");
    play_and_grade(&work, "");
    assert_eq!(grades(), ["16"]);

    resubmit(Pick::First, 2);
    work.kalah("grade run").succeeds().says("have changed since").says("No grade has moved");
    resubmit(Pick::First, 3);
    work.kalah("grade run").exits(2);
    work.kalah("grade run --allow-unmatched").succeeds();
    assert_eq!(grades(), ["14"]);
}

#[test]
fn an_override_adds_to_a_released_grade_once() {
    let work = Workspace::three_students("");
    let regrade = |points: u32, overrides: &[(&str, &str)], flags: &str| {
        let mut rubric = format!("[[part]]\nmeasure = 'points'\npoints = {points}\n");
        rubric.extend(overrides.iter().map(|(student, change)| {
            format!(
                "[[override]]\nstudent = '{student}'\n{change}\nreason = '''A; -1, \"B\"\nC'''\n"
            )
        }));
        work.write("rubric.toml", rubric);
        work.kalah(&format!("grade run --rubric rubric.toml {flags}")).succeeds();
        work.columns("run/grades.csv", &["grade"])
    };
    assert_eq!(regrade(100, &[], ""), ["100", "50", "0"]);
    for _ in 0..2 {
        let overrides = [("aa", "add = 2"), ("bb", "add = -3")];
        assert_eq!(regrade(60, &overrides, "--keep-released"), ["62", "47", "0"]);
    }
    for _ in 0..2 {
        assert_eq!(regrade(60, &[("bb", "add = -3"); 2], "--keep-released")[1], "44");
    }
    assert_eq!(regrade(60, &[("bb", "grade = 30")], "--keep-released"), ["60", "30", "0"]);
}

#[test]
fn an_upheld_appeal_replaces_a_game_and_keeps_the_old_one() {
    let work = Workspace::three_students("bot,student,id\naa,A,1\nbb,B,2\ncc,C,3\n");
    work.write("rubric.toml", RUBRIC);
    let grade = "grade run --rubric rubric.toml --roster roster.csv";
    work.kalah(grade).succeeds();
    let forfeit = work.games("run").into_iter().find(|game| game["reason"] == "no-start").unwrap();
    let (log, id) = (work.read("run/games.jsonl"), &forfeit["id"].as_str().unwrap()[..8]);

    work.kalah(&format!("rerun run {id}"))
        .succeeds()
        .says("first differs at start-up")
        .says("forfeits (no-start)");
    work.kalah(&format!("rerun run {id} --replace")).exits(2).says("--reason");
    work.kalah("rerun run ffffffffffff").exits(2).says("no game");
    assert_eq!(work.read("run/games.jsonl"), log);

    let outcome = work
        .kalah(&format!("rerun run {id} --replace --reason 'The disk was full' --json"))
        .succeeds()
        .json();
    assert_eq!(
        (&outcome["replaced"], &outcome["rerun"]["reason"]),
        (&true.into(), &"finished".into())
    );
    assert!(work.read("run/games.jsonl").starts_with(&log));
    let replacement = &work.games("run")[6];
    assert_eq!(
        (&replacement["attempt"], &replacement["replaced_because"]),
        (&2.into(), &"The disk was full".into())
    );
    work.kalah("verify run").succeeds();
    work.kalah(grade).succeeds().says("a game was replaced on appeal");
    assert_eq!(work.kalah(&format!("rerun run {id} --json")).succeeds().json()["same"], true);
}

#[test]
fn a_bot_that_plays_otherwise_is_caught_at_its_first_other_move() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let moody = "[-(message['turn_id'] > 4 and 'MOOD' in __import__('os').environ)]";
    work.write("bot.py", python(Pick::First).replace("[0]", moody));
    work.kalah(&format!("match bot.py house:first --games 1 {PATIENT} --out run")).succeeds();
    std::fs::remove_file(work.path("bot.py")).unwrap();
    let id = work.games("run")[0]["id"].as_str().unwrap().to_owned();
    let mut rerun = work.command(["rerun", "run", &id, "--allow-env", "MOOD"]);
    Finished::from(rerun.env("MOOD", "1").output().unwrap())
        .succeeds()
        .says("first differs on turn 6")
        .says("now:    pit 6 is played");
}
