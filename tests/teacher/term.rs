//! A whole term: several rounds, an exam and a sheet of marks, and a run that keeps them.

use std::fs;

use mancala_referee::record::GameResult;
use mancala_referee::rules::Side;

use crate::downloads::{file, zip};
use crate::measures::commands_of;
use crate::runs::{Ending, PATIENT, win_for};
use crate::sample_bots::{Pick, crashing, python};
use crate::support::{Finished, Workspace, installed, project};

const ROSTER: &str = "bot,student,id\naa,Ada Lovelace,11\nbb,Bo Li,12\ncc,Cy Young,13\n";
const MARKS: &str = "[[part]]\nmeasure = 'marks'\nfile = 'marks.csv'\ncolumn = 'Report'\nout-of = 20\npoints = 30\n";

/// An `.xlsx` file with one sheet. A cell that is a number is stored as one.
fn workbook(rows: &[&str]) -> Vec<u8> {
    let cell = |(column, text): (char, &str), line: usize| match text.parse::<f64>() {
        Ok(_) => format!("<c r='{column}{line}'><v>{text}</v></c>"),
        Err(_) => format!("<c r='{column}{line}' t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    let row = |(line, row): (usize, &&str)| {
        let cells: String = ('A'..).zip(row.split(',')).map(|it| cell(it, line)).collect();
        format!("<row r='{line}'>{cells}</row>")
    };
    let rows: String = (1..).zip(rows).map(row).collect();
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |to: &str, target: &str| {
        format!(
            "<Relationships><Relationship Id='a' Type='{kind}/{to}' Target='{target}'/></Relationships>"
        )
    };
    zip(&[
        file("[Content_Types].xml", "<Types/>"),
        file("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        file("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        file(
            "xl/workbook.xml",
            format!(
                "<workbook xmlns:r='{kind}'><sheets><sheet name='Marks' sheetId='1' r:id='a'/></sheets></workbook>"
            ),
        ),
        file(
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ])
}

/// Plays a round of the shipped rubric with stand-ins, and gives each bot these wins, draws and forfeits.
fn play_round(work: &Workspace, command: &str, roster: &str, results: &[(&str, [i32; 3])]) {
    let word_after = |flag| command.split(' ').skip_while(|word| *word != flag).nth(1).unwrap();
    let (class, run) = (word_after("--bots"), word_after("--out"));
    work.write(&format!("{class}/roster.csv"), format!("bot,student,id,days_late\n{roster}"));
    work.write(&format!("{class}/nothing/notes.txt"), "");
    let bots: String = results.iter().map(|(bot, _)| format!(" {bot}=house:first")).collect();
    work.kalah(&format!("{command}{bots} --pits 4 --stones 3 {PATIENT}")).succeeds();
    let mut left: std::collections::HashMap<_, _> = results.iter().copied().collect();
    let of_nothing: Vec<_> = work
        .records(run)
        .into_iter()
        .filter(|it| [&it.south, &it.north].contains(&&"nothing".into()))
        .collect();
    let others = work.records(run).into_iter().filter(|it| !of_nothing.contains(it));
    work.write(
        &format!("{run}/games.jsonl"),
        others.flat_map(|it| it.to_line()).collect::<Vec<_>>(),
    );
    work.dictate(run, |game| {
        let side = if left.contains_key(&*game.south) { Side::South } else { Side::North };
        let counts = left.get_mut(game.name(side)).unwrap();
        let kind = counts.iter().position(|&count| count > 0);
        kind.iter().for_each(|&kind| counts[kind] -= 1);
        let endings = [win_for(side), Ending::Played(GameResult::Draw), Ending::ForfeitBy(side)];
        kind.map_or(win_for(side.other()), |kind| endings[kind])
    });
    let log = work.read(&format!("{run}/games.jsonl")).into_bytes();
    work.write(
        &format!("{run}/games.jsonl"),
        [log, of_nothing.iter().flat_map(|it| it.to_line()).collect()].concat(),
    );
    work.kalah(&format!("standings {run}")).succeeds();
}

fn copy_folder(work: &Workspace, folder: &str, to: &Workspace, name: &str) {
    for entry in walkdir::WalkDir::new(work.path(folder))
        .into_iter()
        .flatten()
        .filter(|it| it.path().is_file())
    {
        let inside = entry.path().strip_prefix(work.path(folder)).unwrap();
        to.write(&format!("{name}/{}", inside.display()), fs::read(entry.path()).unwrap());
    }
}

#[test]
fn a_term_gives_the_grades_worked_out_by_hand_and_its_folder_alone_gives_them_again() {
    let work = Workspace::new();
    let rubric = fs::read_to_string(project("rubrics/whole-term.toml")).unwrap();
    work.write("whole-term.toml", &rubric);
    let [first, second, last, exam, grade] = &commands_of(&rubric)[..] else {
        panic!("five commands")
    };
    // Cy joins in round 2, where Ada and Bo are a team. Di never has a bot that builds.
    let di = "nothing,Di Chen,14,0\n";
    play_round(
        &work,
        first,
        &format!("ada,Ada Lovelace,11,0\nbo,Bo Li,12,3\n{di}"),
        &[("ada", [20, 0, 0]), ("bo", [9, 0, 5])],
    );
    play_round(
        &work,
        second,
        &format!("team,Ada Lovelace,11,0\nteam,Bo Li,12,0\nbo,Cy Young,13,1\n{di}"),
        &[("team", [11, 2, 0]), ("bo", [7, 1, 0])],
    );
    let roster = format!("ada,Ada Lovelace,11,2\nbo,Bo Li,12,0\ncy,Cy Young,13,0\n{di}");
    play_round(&work, last, &roster, &[("ada", [12, 0, 1]), ("bo", [4, 3, 0]), ("cy", [0, 0, 20])]);
    work.write(
        "reports.xlsx",
        workbook(&[
            "Reports",
            "Name,ID,Report",
            "Di Chen,14,11",
            "Cy Young,13,0",
            "Bo Li,12,13.5",
            "Ada Lovelace,11,19",
        ]),
    );

    work.kalah(grade).exits(2).says("run `kalah exam --bots FOLDER --out final` first");
    let stand_ins =
        "ada=house:first bo=house:first cy=house:first --pits 4 --stones 3 --positions 4";
    work.kalah(&format!("{exam} {stand_ins} {PATIENT}")).succeeds();
    assert_eq!(work.columns("final/exam.csv", &["bot", "note"])[3], "nothing|it did not build");
    work.write("final/exam.csv", "bot,score\nada,91.5\nbo,80\ncy,44\nnothing,0\n");
    work.kalah(grade).succeeds().says("not in round-1, and so 0 for its parts: Cy Young (13)");

    // Ada: 10 + 20 + 20 + 20 + 30 × 19/20, less (2 − 1) × 10% of the final's 40.
    // Bo: 10 × 15/20 + 20 + 40 × 5.5/20 + 15 × 0.8 + 30 × 13.5/20, less (3 − 1) × 10% of round 1's 7.5.
    // Cy: 0 + 20 × 7.5/20 + 0 + 5 × 0.44 + 0, and one day late is free. Di: 30 × 11/20.
    let expected = ["11|94.5|4", "12|69.25|1.5", "13|9.7|0", "14|16.5|0"];
    assert_eq!(work.columns("final/grades.csv", &["id", "grade", "late_penalty"]), expected);
    let page = work.read("final/feedback/bo.html");
    for words in [
        "Your work was marked 13.5 out of 20 (67.5%). That gives 30 × 13.5/20 = 20.25 points.",
        "Your bot scored 80 of 100 in the exam.",
        "Your work for “round 1: plays without faults” earned 7.5 points, and was handed in 3 days late.",
    ] {
        assert!(page.contains(words), "{words}");
    }

    let assistant = Workspace::new();
    copy_folder(&work, "final", &assistant, "copy");
    assistant.write("rubric.toml", &rubric);
    for flags in ["", "--rubric copy/graded-with/rubric.toml", "--rubric rubric.toml", ""] {
        assistant.kalah(&format!("grade copy {flags}")).succeeds().says("No grade has moved");
        assert_eq!(assistant.read("copy/grades.csv"), work.read("final/grades.csv"));
        assert_eq!(assistant.read("copy/feedback/bo.html"), page);
    }

    // Without `per-run`, the final round's days late are taken from the whole sum.
    work.write("whole-term.toml", rubric.replace("per-run = true", ""));
    work.kalah(grade).succeeds().says("put per-run = true");
    assert_eq!(work.columns("final/grades.csv", &["grade"]), ["88.65", "70.75", "9.7", "16.5"]);
}

fn with_marks(work: &Workspace, sheet: &str, more: &str) -> Finished {
    work.write("marks.csv", sheet);
    work.write("rubric.toml", format!("{MARKS}{more}"));
    work.kalah("grade run --rubric rubric.toml --roster roster.csv")
}

#[test]
fn a_missing_doubled_or_unreadable_mark_is_named_and_is_never_a_zero() {
    let work = Workspace::three_students(ROSTER);
    for (rows, words) in [
        ("11,20\n12,10\n", "for Cy Young (13): marks.csv has no row"),
        ("11,20\n12,10\n31,5\n", "while 31 on line 4 fit nobody"),
        ("11,20\n12,10\n13,5\n12,10\n", "line 5: Bo Li (12) is on line 3 too"),
        ("11,20\n12,\n13,5\n", "for Bo Li (12): marks.csv, line 3, has no mark"),
        ("11,20\n12,ill\n13,5\n", "line 3, has `ill` under `Report`"),
        ("11,20\n12,10\n13,85\n", "line 4, has `85` under `Report`. Enter a number from 0 to 20"),
        ("11,-1\n12,10\n13,5\n", "line 2, has `-1`"),
        ("11,20\n12,10,5\n13,5\n", "line 3"),
    ] {
        with_marks(&work, &format!("id,Report\n{rows}"), "").exits(2).says(words);
    }
    with_marks(&work, "id,Reports\n11,1\n", "").exits(2).says("Did you mean `Reports`?");
    with_marks(&work, "name,Report\nBo Li,1\n", "").exits(2).says("a column named id");
    work.kalah("grade run --rubric marks.csv").exits(2).says("a rubric is a TOML file");
    assert!(!work.path("run/grades.csv").exists());

    with_marks(&work, "id,Report\n11,0.85\n12,1\n13,0\n", "")
        .succeeds()
        .says("that they are out of 20");

    let excused = "[[override]]\nstudent = 12\ngrade = 25\nreason = 'Ill'";
    with_marks(&work, "Marks;\nID;report\n\n013;2,5\n11;20\n12;ill\n99;1\n", excused)
        .succeeds()
        .says("not in the roster: 99");
    assert_eq!(work.columns("run/grades.csv", &["grade"]), ["30", "25", "3.75"]);
    with_marks(&work, "id,Report\n11,20\n12,1\n13,5\n", excused)
        .succeeds()
        .says("3.75 to 7.5\n    Report: 3.75 to 7.5, as it was marked 5 out of 20");
}

#[test]
fn a_mistake_in_a_part_from_elsewhere_is_named_by_its_line() {
    let work = Workspace::three_students(ROSTER);
    work.kalah("grade run").exits(2).says("--rubric FILE");
    work.write("week-1/notes.txt", "");
    for (keys, words) in [
        ("measure = 'marks'\nfile = 'a.csv'", "needs `file`, `column` and `out-of`"),
        ("measure = 'marks'\nfile = 'a.csv'\ncolumn = 'A'\nout-of = 0", "`out-of` must be"),
        ("measure = 'marks'\nfile = 'a.csv'\ncolumn = 'A'\nout-of = 1", "a.csv does not exist"),
        ("measure = 'points'\nout-of = 1", "belong to the measure \"marks\""),
        ("measure = 'exam'\nagainst = 'aa'", "takes no `against`"),
        ("measure = 'points'\nrun = 'week1'", "Did you mean `week-1`?"),
        ("measure = 'points'\nrun = 'week-1'", "week-1 is not a run folder"),
    ] {
        work.write("rubric.toml", format!("\n[[part]]\npoints = 1\n{keys}"));
        work.kalah("grade run --rubric rubric.toml").exits(2).says(words);
    }
}

#[cfg(unix)]
#[test]
fn a_bot_that_the_machine_cannot_run_holds_up_only_its_own_grade() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    for bot in ["aa", "bb", "cc"] {
        work.write(&format!("class/{bot}/bot.py"), python(Pick::First));
    }
    work.write("class/roster.csv", ROSTER);
    work.write("marks.csv", "id,Report\n11,20\n12,10\n13,4\n");
    work.write("book.csv", "id,grade\n11,\n12,\n13,\n");
    let small = format!("--bots class --pits 3 --stones 2 {PATIENT}");
    let play = |interpreter: &str, run: &str| {
        work.write("class/cc/bot.toml", format!("run = '{interpreter} bot.py'"));
        work.kalah(&format!("tournament {small} --against house:first --games 2 --out {run}"))
            .succeeds();
    };
    let grades = || work.columns("run/grades.csv", &["id", "grade"]);
    let rubric = |keys: &str| {
        let named = "[[override]]\nstudent = 11\nadd = 0\nreason = 'Helped Cy Young'";
        work.write("rubric.toml", format!("{MARKS}[[part]]\npoints = 70\n{keys}\n{named}"));
    };
    play("pypy3.99", "week");
    play("pypy3.99", "run");
    work.kalah(&format!("exam {small} --positions 2 --out run")).succeeds();
    for keys in
        ["measure = 'exam'", "measure = 'fault-free'\nrun = 'week'", "measure = 'fault-free'"]
    {
        rubric(keys);
        for flags in ["--rubric rubric.toml", "--gradebook book.csv"] {
            let graded = work.kalah(&format!("grade run {flags}")).succeeds();
            graded.says("Cy Young (13) gets no grade yet").says("`pypy3.99` is not installed");
            assert_eq!(work.columns("run/grades.csv", &["id"]), ["11", "12"]);
        }
    }
    assert_eq!(work.read("run/gradebook.csv"), "id,grade\n11,100.00\n12,85.00\n13,\n");
    // Beside a guest, who is in no gradebook, they are still not taken for empty-handed.
    work.write("book.csv", "id,grade\n11,\n13,\n");
    let graded = work.kalah("grade run --gradebook book.csv").succeeds();
    assert!(!graded.stdout.contains("Only in the gradebook"));
    assert_eq!(work.files_in("run/feedback").len(), 2);
    assert!(!work.read("run/feedback/aa.html").contains("Cy Young"));
    assert_eq!(work.kalah("grade run --json").succeeds().json()["waiting"][0]["id"], "13");

    // The run has kept the mark of the student who waited.
    fs::remove_file(work.path("marks.csv")).unwrap();
    play("python3", "run");
    work.kalah("grade run --keep-released").succeeds().says("newly graded");
    assert_eq!(grades(), ["11|100", "12|85", "13|76"]);

    play("pypy3.99", "run");
    work.kalah("grade run --keep-released").exits(2).says("has a released grade of 76");
    let agreed = "[[override]]\nstudent = 13\ngrade = 60\nreason = 'Shown in class'";
    work.write("rubric.toml", format!("{}\n{agreed}", work.read("rubric.toml")));
    work.kalah("grade run --rubric rubric.toml").succeeds();
    assert_eq!(grades(), ["11|100", "12|85", "13|60"]);
}

#[test]
fn a_renamed_bot_in_another_run_is_no_zero() {
    let work = Workspace::three_students(ROSTER);
    work.kalah(&format!("tournament aa=house:first bb=house:first c=house:first --games 2 {PATIENT} --out rubrics/week")).succeeds();
    work.write("rubrics/term.toml", "[[part]]\nmeasure = 'fault-free'\nrun = 'week'\npoints = 5\n[[part]]\nmeasure = 'points'\nrun = '../run'\npoints = 4");
    let grade = "grade run --rubric rubrics/term.toml --roster roster.csv";
    work.kalah(grade).exits(2).says("for Cy Young (13)").says("while c there fit nobody here");

    work.write("week.csv", ROSTER.replace("cc,", "c,"));
    work.write("week.toml", "[[part]]\nmeasure = 'points'\npoints = 1");
    work.kalah("grade rubrics/week --rubric week.toml --roster week.csv").succeeds();
    work.kalah(grade).succeeds().says("week anew with --seed secret");
    assert_eq!(
        work.columns("run/grades.csv", &["week fault-free", "run points"]),
        ["5|4", "5|2", "5|0"]
    );
    fs::rename(work.path("run"), work.path("moved")).unwrap();
    work.kalah("grade moved").succeeds().says("No grade has moved");
}

#[test]
fn a_class_sits_one_exam_and_its_scores_are_those_of_the_bots_that_played() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    work.write("class/aa/bot.py", python(Pick::Last));
    work.write("class/bb/bot.py", crashing("oops"));
    let (board, flags) =
        ("--pits 4 --stones 3", format!("--positions 3 --seed secret {PATIENT} --out run"));
    let play = format!(
        "tournament --bots class cc=house:perfect --against house:first --games 2 {board} {PATIENT} --out run"
    );
    let grade = || work.kalah("grade run --rubric rubric.toml");
    work.write("rubric.toml", "[[part]]\nmeasure = 'exam'\npoints = 50");
    work.kalah(&format!("exam --bots class {board} {flags}")).succeeds();
    work.kalah(&play).succeeds();
    assert!(work.read("run/exam.csv").starts_with("bot,score,"));
    grade().exits(2).says("for cc: run").says("has no row");

    work.kalah(&format!("exam cc=house:perfect --pits 3 {flags}"))
        .exits(2)
        .says("holds scores from another");
    work.kalah(&format!("exam cc=house:perfect {board} {flags}")).succeeds();
    grade().succeeds();
    let (rows, grades) = (work.csv("run/exam.csv"), work.columns("run/grades.csv", &["grade"]));
    assert!(rows.iter().all(|row| row["seed"] == rows[0]["seed"]));
    for (row, grade) in rows.iter().zip(&grades) {
        assert_eq!(row["score"].parse::<f64>().unwrap() / 2.0, grade.parse::<f64>().unwrap());
    }
    assert_eq!(grades[2], "50");

    work.write("class/aa/bot.py", python(Pick::First));
    work.kalah(&play).succeeds();
    grade().exits(2).says("for aa: run").says("another version of the bot");
    for (rows, words) in [
        ("aa,101", "line 2: `101` is not a score"),
        ("aa,1\naa,1", "on line 2 too"),
        ("aa,\nbb,1\ncc,1", "line 2, has no score"),
    ] {
        work.write("run/exam.csv", format!("bot,score\n{rows}\n"));
        grade().exits(2).says(words);
    }

    work.write("apart/exam.csv", "bot,score\naa,10\nbb,20\ncc,30\n");
    work.write("rubric.toml", "[[part]]\nmeasure = 'exam'\nrun = 'apart'\npoints = 50");
    grade().succeeds();
    assert_eq!(work.columns("run/grades.csv", &["grade"]), ["5", "10", "15"]);
}

#[test]
fn a_classes_settings_file_does_not_make_a_students_exam_write_to_its_run() {
    let work = Workspace::new();
    work.write(
        "course.toml",
        "bots = 'class'\nout = 'run'\npits = 3\nstones = 2\nmove-time = '20s'",
    );
    work.kalah("exam house:first course.toml --positions 2").succeeds();
    assert!(!work.path("run").exists());
}
