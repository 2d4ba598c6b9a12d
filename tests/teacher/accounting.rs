//! A zero needs a reason: what import and grade refuse to guess, and what settles it.

use serde_json::json;

use crate::downloads::{file, row, zip};
use crate::runs::PATIENT;
use crate::sample_bots::{Pick, python};
use crate::support::{Finished, Workspace, installed};
use crate::systems::unzipped;

const WORKSHEET: &str = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade)\n\
    Participant 1,Ada Lovelace,Submitted for grading - 1 day 2 hours late,Red,,100.00,Yes,-,-\n\
    Participant 2,Bo Li,Submitted for grading,Blue,,100.00,Yes,-,-\n\
    Participant 3,Cy Young,Submitted for grading - 1 day 2 hours late,Red,,100.00,Yes,-,-\n";
const TEAMS: [&str; 2] =
    ["Red_2_assignsubmission_file/bot.py", "Blue_57_assignsubmission_file/bot.py"];

/// Imports a download with a bot under each of these names, and with this class list if any.
fn import(work: &Workspace, names: &[&str], list: &str, flags: &str) -> Finished {
    let bot = |name: &&str| file(name, format!("{}# {name}\n", python(Pick::First)));
    work.write("download.zip", zip(&names.iter().map(bot).collect::<Vec<_>>()));
    work.write("list.csv", list);
    let list = if list.is_empty() { "" } else { "--roster list.csv" };
    work.kalah(&format!("import download.zip --out class {list} {flags}"))
}

fn play(work: &Workspace) {
    work.write(
        "rubric.toml",
        "[[part]]\nmeasure = 'fault-free'\npoints = 100\n[late]\npercent-per-day = 10\n",
    );
    work.kalah(&format!(
        "tournament --bots class --against house:first --games 2 {PATIENT} --out run"
    ))
    .succeeds();
}

fn fill(work: &Workspace, book: &str) -> Finished {
    work.write("book.csv", book);
    work.kalah("grade run --rubric rubric.toml --gradebook book.csv")
}

#[test]
fn work_without_a_student_beside_a_student_without_work_stops_the_import() {
    let list = "id,name\n1,Ada Lovelace\n2,Bo Li\n3,Cy Young\n";
    let namesakes = "OrgDefinedId,name\n#1,Bo Li\n#2,Bo Li\n";
    for (names, list, remedy) in [
        (&["projectgroup1_1_90_bot.py", "libo_2_91_bot.py"][..], list, "the group list"),
        (&["lovelaceada_1_90_bot.py", "newnora_9_91_bot.py"], list, "gradebook export"),
        (&TEAMS, list, "grading worksheet"),
        (&["Bo Li_1_assignsubmission_file/bot.py"], list, "Bo Li (1) is Ada Lovelace there"),
        (&["41-7 - Bo Li - Mar 1, 2026 926 PM/bot.py"], namesakes, "`user id`"),
        (
            &["a-x/bot.py", "a-y/bot.py", "a-z/bot.py"],
            "identifier,github_username\n1,x\n2,y\n3,\n",
            "github_username",
        ),
        (&TEAMS[..1], WORKSHEET, "Bo Li (2) handed in work, which this download lacks"),
    ] {
        let work = Workspace::new();
        import(&work, names, list, "").exits(2).says(remedy).says("--allow-unmatched");
        assert!(!work.path("class").exists());
        import(&work, names, list, "--allow-unmatched").succeeds().says("warning");
    }
}

#[test]
fn an_absentee_alone_or_a_guest_alone_is_no_doubt() {
    let (work, list) = (Workspace::new(), "id,name\n1,Ada Lovelace\n2,Bo Li\n");
    import(&work, &["lovelaceada_1_90_bot.py", "studenttest_9_91_bot.py"], list, "").succeeds();
    import(&work, &["libo_22_92_bot.py"], "", "").exits(2).says("No work is found for Bo Li (2)");
    import(&work, &["libo_2_92_bot.py", "guest_8_93_bot.py"], list, "")
        .succeeds()
        .says("not on the class list: guest (8)");
}

#[test]
fn names_that_an_unknown_system_made_are_not_taken_for_students_in_silence() {
    let work = Workspace::new();
    let stamped =
        ["ada-2026-03-01-2126/bot.py", "ada-2026-03-02-0900/bot.py", "bo-2026-03-01-1000/bot.py"];
    import(&work, &stamped, "", "").exits(2).says("look machine-made").says("--layout plain");
    import(&work, &stamped, "", "--layout plain").succeeds();
    let composed = ["Li_Bo_bli_4711/bot.py", "Young_Cy_cyoung_4712/bot.py"];
    import(&Workspace::new(), &composed, "", "").succeeds().says("look machine-made");
    for names in [
        ["team-1/bot.py", "team-2/bot.py"],
        ["20261234/bot.py", "20261235/bot.py"],
        ["cs101-2026-1/bot.py", "cs101-2026-2/bot.py"],
    ] {
        let plain = import(&Workspace::new(), &names, "", "").succeeds();
        assert!(!plain.stderr.contains("warning"), "{}", plain.stderr);
    }
}

#[test]
fn github_classroom_is_known_by_the_folder_that_its_tool_makes() {
    let work = Workspace::new();
    let names = ["lab-3-submissions/lab-3-gh-a/bot.py", "lab-3-submissions/lab-3-gh-b/bot.py"];
    import(&work, &names, "", "").succeeds().says("from GitHub Classroom");
    assert_eq!(work.columns("class/roster.csv", &["id"]), ["gh-a", "gh-b"]);
}

#[test]
fn a_report_that_comes_after_the_bot_does_not_replace_it() {
    let work = Workspace::new();
    let names = [
        "41-7 - Bo Li - Mar 1, 2026 926 PM - bot.py",
        "41-7 - Bo Li - Mar 3, 2026 900 AM - report.pdf",
    ];
    let summary = import(&work, &names, "", "--due 2026-03-01 --json").succeeds().json();
    let row = row(&summary, "bo-li");
    assert_eq!((&row["status"], &row["days_late"]), (&json!("needs-a-person"), &json!(0.0)));
    assert_eq!(work.files_in("class/bo-li"), ["bot.py"]);
}

#[test]
fn a_moved_deadline_lists_the_cells_that_it_outdates() {
    let work = Workspace::new();
    let names = ["aa", "bb", "cc"].map(|it| format!("Lab_{it}_attempt_2026-03-04-10-00-00_bot.py"));
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    import(&work, &names, "", "--due 2026-03-01").succeeds();
    work.write("class/roster.csv", work.read("class/roster.csv").replace("aa,3", "aa,2"));
    assert!(!import(&work, &names, "", "").succeeds().stderr.contains("warning"));
    import(&work, &names[..2], "", "--due 2026-03-03")
        .succeeds()
        .says("aa has 2 (the count was 3, and is now 1)")
        .says("does not hold the work of cc");
    assert_eq!(work.columns("class/roster.csv", &["days_late"]), ["2", "1", "3"]);
}

/// Gradescope's export, from each submission's number, student and time.
fn gradescope(submissions: &[(u32, &str, &str)]) -> Vec<u8> {
    let (mut files, mut metadata) = (Vec::new(), String::new());
    for (number, id, time) in submissions {
        files.push(file(&format!("submission_{number}/bot.py"), format!("print({number})")));
        metadata += &format!(
            "submission_{number}:\n  :submitters:\n  - :sid: {id}\n  :created_at: {time}\n"
        );
    }
    files.push(file("submission_metadata.yml", metadata));
    zip(&files)
}

#[test]
fn a_time_zone_needs_no_database_on_the_system() {
    let work = Workspace::new();
    work.write("export.zip", gradescope(&[(1, "aa", "2026-11-01 19:30:00 -08:00")]));
    work.write("no-zones/empty", "");
    let due = "2026-10-31 20:00 America/Los_Angeles";
    let mut import = work.command(["import", "export.zip", "--out", "class", "--due", due]);
    Finished::from(import.env("TZDIR", work.path("no-zones")).output().unwrap()).succeeds();
    assert_eq!(work.columns("class/roster.csv", &["days_late"]), ["1"]);
}

#[test]
fn a_student_who_goes_back_to_an_earlier_submission_is_noticed() {
    let (early, late) = ((800, "aa", "2026-03-01T10:00Z"), (900, "aa", "2026-03-03T10:00Z"));
    let is_back = |work: &Workspace| {
        assert_eq!(work.read("class/aa/bot.py"), "print(800)");
        assert_eq!(work.columns("class/roster.csv", &["days_late"])[0], "0");
    };
    let [newer, unsure] = [(); 2].map(|()| Workspace::new());
    for work in [&newer, &unsure] {
        work.import(gradescope(&[late]), "--due '2026-03-01 UTC'");
    }
    newer.import(gradescope(&[early, (901, "bb", "2026-03-03T11:00Z")]), "");
    is_back(&newer);

    assert_eq!(row(&unsure.import(gradescope(&[early]), ""), "aa")["status"], "needs-a-person");
    assert_eq!(unsure.read("class/aa/bot.py"), "print(900)");
    std::fs::remove_dir_all(unsure.path("class/aa")).unwrap();
    for _ in 0..2 {
        assert_eq!(row(&unsure.import(gradescope(&[early]), ""), "aa")["status"], "ready");
        is_back(&unsure);
    }
}

#[test]
fn a_worksheet_that_comes_later_gives_each_team_its_members() {
    let work = Workspace::new();
    import(&work, &TEAMS, "", "").succeeds().says("grading worksheet");
    work.write("class/red/bot.py", "# mended");
    for list in [WORKSHEET, ""] {
        import(&work, &TEAMS, list, "").succeeds();
        assert_eq!(
            work.columns("class/roster.csv", &["bot", "id", "days_late"]),
            ["red|1|2", "red|3|2", "blue|2|0"]
        );
        assert_eq!(work.read("class/red/bot.py"), "# mended");
    }
}

#[test]
fn an_anonymous_worksheet_names_nobody_until_the_names_come() {
    let work = Workspace::new();
    let sheet = "Identifier,Status,Grade,Maximum Grade\nParticipant 1,Submitted for grading,,100\nParticipant 2,Submitted for grading,,100\n";
    let names = |owners: [&str; 2]| owners.map(|it| format!("{it}_assignsubmission_file/bot.py"));
    let [one, two] = names(["Participant_1", "Participant_2"]);
    import(&work, &[&one, &two], sheet, "").succeeds();
    let [one, two] = names(["Ada Lovelace_1", "Bo Li_2"]);
    import(&work, &[&one, &two], "", "").succeeds();
    assert_eq!(
        work.columns("class/roster.csv", &["bot", "student"]),
        ["participant-1|Ada Lovelace", "participant-2|Bo Li"]
    );
}

#[test]
fn a_worksheet_that_only_grade_sees_still_gives_teams_lateness_and_locks() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    import(&work, &TEAMS, "", "").succeeds();
    play(&work);
    work.kalah("grade run --rubric rubric.toml").succeeds().says("nobody counts as late");
    fill(&work, &WORKSHEET.replace("Blue,,100.00,Yes", "Blue,,100.00,No"))
        .succeeds()
        .says("none is filled in for Bo Li (2)");
    assert_eq!(work.columns("run/gradebook.csv", &["Grade"]), ["80.00", "", "80.00"]);
    let pages = unzipped(&work, "run/feedback.zip");
    assert!(pages["Bo Li_2_assignsubmission_file_feedback.html"].contains("Blue (57)"));
    assert!(pages["Cy Young_3_assignsubmission_file_feedback.html"].contains("Red (2)"));

    fill(&work, &WORKSHEET.replace("100.00", "\"Poor\nGood\"")).exits(2).says("graded on a scale");
    fill(&work, &WORKSHEET.replace("1 day 2 hours late", "Muộn 2 ngày"))
        .exits(2)
        .says("line 2: kalah cannot read how late");
    work.write("class/roster.csv", work.read("class/roster.csv").replace("Red,2,0", "Red,2,1"));
    fill(&work, WORKSHEET).succeeds().says("Red (2) has 1, and not 2");
    assert_eq!(work.columns("run/gradebook.csv", &["Grade"]), ["90.00", "100.00", "90.00"]);
}

#[test]
fn canvas_is_told_of_its_late_policy_its_groups_and_the_pages_that_it_cannot_take() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let names = ["1_LATE_1001_90_bot.py", "anon_aB3x_91_bot.py"];
    let book = "Student,ID,Section,Mancala (7)\nAda Lovelace,1001,x,\nBo Li,1002,x,\n";
    import(&work, &names[..1], "", "").succeeds();
    play(&work);
    fill(&work, book).exits(2).says("the group list");
    import(&work, &names, "id,name,group\n1001,Ada Lovelace,1\n1002,Bo Li,1\n", "").succeeds();
    work.kalah("grade run --rubric rubric.toml").exits(2).says("Repeat the tournament's command");
    play(&work);
    fill(&work, book).succeeds().says("late policy");
    let names: Vec<String> = unzipped(&work, "run/feedback.zip").into_keys().collect();
    assert_eq!(names, ["anon_aB3x_91_feedback.html", "student1_1001_90_feedback.html"]);

    let secret = "[[override]]\nstudent = '1002'\nadd = 5\nreason = 'was ill'\n";
    work.write("rubric.toml", work.read("rubric.toml") + secret);
    fill(&work, book).succeeds().says("Individually").says("Ada Lovelace (1001), Bo Li (1002)");
    assert!(unzipped(&work, "run/feedback.zip").values().all(|page| !page.contains("was ill")));
}

#[test]
fn a_bot_without_a_student_beside_a_student_without_a_bot_stops_the_grading() {
    let work = Workspace::three_students("bot,student,id\naa,A A,1\nbb,B B,2\nc,C C,3\n");
    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\npoints = 10\n");
    let grade = "grade run --rubric rubric.toml --roster roster.csv";
    work.kalah(grade).exits(2).says("nobody for the work of cc. No work is found for C C (3)");
    assert!(!work.path("run/grades.csv").exists());
    work.kalah(&format!("{grade} --allow-unmatched")).succeeds();

    work.write("roster.csv", "bot,student,id\naa,A A,1\nbb,B B,2\ncc,C C,3\nc-c,D D,4\n");
    work.kalah(grade).exits(2).says("gives D D (4) the bot `c-c`").says("Did you mean `cc`?");
    work.kalah(&format!("{grade} --allow-unmatched")).succeeds();
    work.write("roster.csv", "bot,student,id\n");
    work.kalah(grade).exits(2).says("roster.csv has no student below its header");

    work.write("roster.csv", "bot,student,id\naa,A A,1\nbb,B B,2\ncc,C C,3\n");
    for (rows, message) in [
        (
            "A A,1,\nB B,22,\nC C,3,\n",
            "nobody for the work of B B (2). No work is found for B B (22)",
        ),
        ("A A,1,\nB B,2,\nA A,01,\n", "line 4: A A (1) is on line 2 too"),
    ] {
        work.write("book.csv", format!("Name,ID,Grade\n{rows}"));
        work.kalah(&format!("{grade} --gradebook book.csv")).exits(2).says(message);
    }
}

#[test]
fn a_zero_for_work_that_could_not_be_unpacked_comes_with_a_warning() {
    let work = Workspace::new();
    work.write("download/ann.zip", "PK, and then the upload broke off");
    work.write("download/bob/report.pdf", "%PDF");
    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\npoints = 10\n");
    work.kalah("import download --out class").succeeds();
    work.kalah("tournament --bots class --against house:first --games 2 --out run").succeeds();
    work.kalah("grade run --rubric rubric.toml").succeeds().says("unpack the work of ann, so");
}
