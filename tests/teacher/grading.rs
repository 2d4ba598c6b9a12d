//! Rubrics, and the runs that `grade` refuses.

use std::collections::HashMap;

use mancala_referee::rules::Side;

use crate::runs::{Ending, PATIENT, win_for};
use crate::support::{Finished, Workspace, project};

const ROSTER: &str =
    "bot,student,id,days late\naa,A A,1,\nbb,B B,2,2\nbb,=Partner,3,9\ncc,C C,4,1\nlost,L L,5,0\n";
const POINTS: &str = "[[part]]\nmeasure = 'points'\npoints = 100\n";

fn grade(work: &Workspace, rubric: &str, flags: &str) -> Finished {
    work.write("rubric.toml", rubric);
    work.kalah(&format!("grade run --rubric rubric.toml --roster roster.csv {flags}"))
}

fn example(name: &str) -> String {
    std::fs::read_to_string(project(&format!("rubrics/{name}.toml"))).unwrap()
}

#[test]
fn the_real_rubric_gives_53_75_and_flags_what_luck_could_move() {
    let work = Workspace::new();
    let staff = "--against house:random --against house:greedy --against aggressive=house:first --against alpha-beta=house:first";
    work.kalah(&format!("tournament aa=house:first {staff} --games 20 {PATIENT} --out run"))
        .succeeds();
    let mut wins =
        HashMap::from([("random", 18), ("greedy", 16), ("aggressive", 14), ("alpha-beta", 11)]);
    work.dictate("run", |game| {
        let student = if game.south == "aa" { Side::South } else { Side::North };
        let left = wins.get_mut(game.name(student.other()).trim_start_matches("house:")).unwrap();
        *left -= 1;
        match *left {
            0.. => win_for(student),
            -1 => Ending::ForfeitBy(student),
            _ => win_for(student.other()),
        }
    });
    work.write("rubric.toml", example("staff-bots"));
    work.kalah("grade run --rubric rubric.toml").succeeds().says("~25.00").says("out of 90");
    assert_eq!(
        work.read("run/grades.csv"),
        "bot,student,id,grade,random,greedy,aggressive,alpha-beta,days_late,late_penalty,adjustment,luck,note\n\
         aa,,,53.75,25,12,14,2.75,0,0,0,\"random 32%, greedy 29%, aggressive 43%, alpha-beta 13%\",\n"
    );
    let page = work.read("run/feedback/aa.html");
    for words in [
        "53.75 of 90",
        "won 16 of 20 games",
        "At least 70% gives 15 × 16/20 = 12 points.",
        "It overslept.",
    ] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn rank_lateness_and_overrides_add_up() {
    let work = Workspace::three_students(ROSTER);
    let rubric = format!(
        "{POINTS}[[part]]\nmeasure = 'rank'\ntiers = [{{top = 1, points = 20}}, {{points = 2, times = 10}}]\n\
         [late]\npercent-per-day = 10\nfree-days = 1\nzero-after-days = 5\n\
         [[override]]\nstudent = 1\nadd = -0.5\nreason = 'No README'\n\
         [[override]]\nstudent = 'c c'\ngrade = 40\nreason = '=Oral exam'\n"
    );
    grade(&work, &rubric, "").succeeds().says("0 for all that comes from it, for L L (5)");
    assert_eq!(
        work.columns(
            "run/grades.csv",
            &["student", "grade", "points", "rank", "late_penalty", "adjustment", "note"]
        ),
        [
            "A A|119.5|100|20|0|-0.5|No README",
            "B B|51.3|50|7|5.7|0|",
            "'=Partner|0|50|7|57|0|",
            "C C|40|0|2|0|38|'=Oral exam",
            "L L|0|0|0|0|0|no bot of this student's is in the run",
        ]
    );
    assert_eq!(
        work.files_in("run/feedback"),
        ["aa.html", "b-b-2.html", "cc.html", "lost.html", "partner-3.html"]
    );
    assert!(!work.read("run/feedback/b-b-2.html").contains("Partner"));
}

#[test]
fn move_quality_needs_a_review_and_pages_then_show_the_worst_moves() {
    let work = Workspace::new();
    let bots = "aa=house:first bb=house:perfect cc=house:greedy";
    work.kalah(&format!("tournament {bots} --pits 4 --stones 2 --games 2 {PATIENT} --out run"))
        .succeeds();
    work.write("roster.csv", ROSTER);
    grade(&work, &example("round-robin"), "").exits(2).says("run `kalah review run` first");
    work.kalah("review run").succeeds();
    grade(&work, &example("round-robin"), "").succeeds().says("out of 100");
    let quality = work.columns("run/grades.csv", &["move-quality"]);
    let page = work.read("run/feedback/aa.html");
    let shares = page.split("shares are ").nth(1).unwrap().split(". ").next().unwrap();
    let (mut games, mut sum, mut best_moves) = (0.0, 0.0, 0.0);
    for share in shares.split(", ") {
        let numbers: Vec<f64> =
            share.split(['/', ' ', '(']).filter_map(|it| it.parse().ok()).collect();
        let count = numbers.get(2).unwrap_or(&1.0);
        (games, sum) = (games + count, sum + count * numbers[0] / numbers[1]);
        best_moves += count * numbers[0];
    }
    let review = work.csv("run/review.csv").into_iter().find(|row| row["bot"] == "aa").unwrap();
    assert_eq!(review["best_moves"], best_moves.to_string());
    assert!(
        sum < games && (quality[0].parse::<f64>().unwrap() - 30.0 * sum / games).abs() < 0.0051
    );
    assert_eq!(quality[1], "30");
    assert!(work.read("run/feedback/aa.html").contains("Your worst moves"));
}

#[test]
fn an_unfinished_or_unverified_run_is_graded_only_on_request() {
    let work = Workspace::three_students(ROSTER);
    let log = work.read("run/games.jsonl");
    work.write("run/games.jsonl", log.split_once('\n').unwrap().1);
    work.kalah("standings run").succeeds();
    grade(&work, POINTS, "--allow-unverified").exits(2).says("unfinished (5 of 6 games)");
    assert!(!work.path("run/grades.csv").exists());
    grade(&work, POINTS, "--allow-unfinished").succeeds();

    work.write("run/games.jsonl", &log);
    grade(&work, POINTS, "--allow-unfinished")
        .exits(2)
        .says("standings.csv")
        .says("--allow-unverified");
    grade(&work, POINTS, "--allow-unverified").succeeds().says("may not stand");
    work.write("run/games.jsonl", log.replacen("overslept", "cheated", 1));
    grade(&work, POINTS, "").exits(2).says("edited");
}

#[test]
fn a_mistake_in_a_rubric_or_roster_is_named_by_its_line() {
    let work = Workspace::three_students(ROSTER);
    let part = |keys: &str| format!("title = 'x'\n[[part]]\nmeasure = 'win-share'\n{keys}\n");
    for (rubric, words) in [
        (String::new(), "at least one [[part]]"),
        (part("pionts = 5"), "Did you mean `points`?"),
        (part(""), "line 2: a part needs either"),
        (part("points = nan"), "not NaN"),
        (part("points = 5\nagainst = 'bbb'"), "Did you mean `bb`?"),
        (part("points = 5\nname = 'Grade'"), "another `name`"),
        (part("tiers = [{at-least = 90, points = 5}]"), "write 0.9 for 90%"),
        (
            part("tiers = [{at-least = 0.5, points = 5}, {at-least = 0.9, points = 9}]"),
            "can never count",
        ),
        (
            part("points = 5\n[[override]]\nstudent = '1'\ngrade = 1\nreason = ' '"),
            "line 5: an override needs a reason",
        ),
        (
            part("points = 5\n[[override]]\nstudent = '99'\ngrade = 1\nreason = 'x'"),
            "`99` is no student's",
        ),
        (format!("version = 2\n{POINTS}"), "newer kalah"),
    ] {
        grade(&work, &rubric, "").exits(2).says("rubric.toml").says(words);
    }
    for (roster, words) in [
        ("bot,id,days_late\naa,1,soon\n", "line 2: `soon` is not a number of days"),
        ("bot,id\naa,1\nbb,1\n", "line 3: the id 1 is on line 2 too"),
        ("bot,id\naa,1.23457E+11\n", "rounded"),
        ("aa,1\n", "no header row"),
    ] {
        work.write("roster.csv", roster);
        grade(&work, POINTS, "").exits(2).says("roster.csv").says(words);
    }
    assert!(!work.path("run/grades.csv").exists());
}

#[test]
fn a_house_bot_is_graded_unless_it_plays_among_students_under_its_own_name() {
    let work = Workspace::new();
    work.write("rubric.toml", POINTS);
    for (run, bots, graded) in [
        ("mixed", "aa=house:first house:greedy", &["aa"][..]),
        ("gauntlet", "aa=house:first house:greedy --against house:first", &["aa", "house:greedy"]),
        ("house", "house:first house:greedy", &["house:first", "house:greedy"]),
    ] {
        work.kalah(&format!("tournament {bots} --games 2 {PATIENT} --out {run}")).succeeds();
        work.kalah(&format!("grade {run} --rubric rubric.toml")).succeeds();
        assert_eq!(work.columns(&format!("{run}/grades.csv"), &["bot"]), graded);
    }
}

#[test]
fn a_students_bot_is_not_taken_for_the_house_bot_of_its_name() {
    let work = Workspace::new();
    let bots = "greedy=house:first ada=house:first house:greedy";
    work.kalah(&format!("tournament {bots} --games 2 {PATIENT} --out run")).succeeds();
    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\nagainst = 'greedy'\npoints = 1");
    work.kalah("grade run --rubric rubric.toml").succeeds();
    assert_eq!(work.columns("run/grades.csv", &["bot"]), ["ada", "greedy"]);
}
