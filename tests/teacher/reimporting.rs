//! Importing into a class folder that exists.

use serde_json::Value;

use crate::downloads::{file, row, zip};
use crate::sample_bots::{Pick, python};
use crate::support::Workspace;

fn canvas(files: &[(&str, Pick)]) -> Vec<u8> {
    zip(&files.iter().map(|&(name, pick)| file(name, python(pick))).collect::<Vec<_>>())
}

fn first_download() -> Vec<u8> {
    canvas(&[("aa_01_100_bot.py", Pick::First), ("bb_2_101_bot.py", Pick::First)])
}

fn changes(summary: &Value) -> Vec<&str> {
    summary["submissions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["change"].as_str().unwrap())
        .collect()
}

#[test]
fn the_same_download_writes_nothing() {
    let work = Workspace::new();
    work.import(first_download(), "");
    let modified = || -> Vec<_> {
        let time = |name: String| {
            (work.path("class").join(&name).metadata().unwrap().modified().unwrap(), name)
        };
        work.files_in("class").into_iter().map(time).collect()
    };
    let before = modified();
    assert_eq!(changes(&work.import(first_download(), "")), ["unchanged", "unchanged"]);
    assert_eq!(modified(), before);
}

#[test]
fn a_fix_stays_until_the_student_resubmits() {
    let work = Workspace::new();
    work.import(first_download(), "");
    work.write("class/aa/bot.py", "# mended");
    assert_eq!(changes(&work.import(first_download(), "")), ["kept-fix", "unchanged"]);
    assert_eq!(work.read("class/aa/bot.py"), "# mended");

    let summary = work.import(canvas(&[("renamed_LATE_01_200_bot-1.py", Pick::Last)]), "");
    assert_eq!(row(&summary, "aa")["change"], "updated");
    assert_eq!(summary["kept"][0], "bb");
    assert_eq!(work.read("class/aa/bot.py"), python(Pick::Last));
    assert_eq!(work.read("class/.replaced/aa.1/bot.py"), "# mended");
    assert_eq!(work.columns("class/roster.csv", &["bot", "days_late"]), ["aa|1", "bb|0"]);

    assert_eq!(changes(&work.import(first_download(), "")), ["kept-later", "unchanged"]);
    assert_eq!(work.read("class/aa/bot.py"), python(Pick::Last));
    assert_eq!(work.columns("class/roster.csv", &["bot", "days_late"]), ["aa|1", "bb|0"]);
}

#[test]
fn a_namesake_who_comes_later_takes_nobodys_name() {
    let work = Workspace::new();
    work.import(first_download(), "");
    work.import(canvas(&[("aa_0_99_bot.py", Pick::Last), ("aa_01_100_bot.py", Pick::First)]), "");
    assert_eq!(work.columns("class/roster.csv", &["bot", "id"]), ["aa|01", "bb|2", "aa-0|0"]);
}

#[test]
fn the_teachers_edits_to_the_roster_survive() {
    let work = Workspace::new();
    work.import(first_download(), "");
    let edited = b"Bot;Student;ID;Days Late;Remark\r\naa;Andr\xe9 A;1;0,5;ill\r\nbb;B B;s-2;0;\r\nbb;Partner;3;0;\r\n";
    work.write("class/roster.csv", edited);
    work.import(first_download(), "");
    assert_eq!(std::fs::read(work.path("class/roster.csv")).unwrap(), edited);
    let later = [
        ("aa_01_100_bot.py", Pick::First),
        ("bb_2_300_bot.py", Pick::Last),
        ("cc_4_301_bot.py", Pick::Last),
    ];
    work.import(canvas(&later), "");
    assert_eq!(
        work.read("class/roster.csv"),
        "bot,student,id,days_late,Remark\naa,André A,1,0.5,ill\nbb,B B,s-2,0,\nbb,Partner,3,0,\ncc,cc,4,0,\n"
    );
}

#[test]
fn a_mailed_submission_outlasts_the_old_download() {
    let work = Workspace::new();
    work.import(first_download(), "");
    work.write("mail/bot.py", python(Pick::Last));
    work.kalah("import mail/bot.py --out class --student bbb").exits(2).says("Did you mean `bb`?");
    work.kalah("import mail/bot.py --out class --student bb --days-late 2").succeeds();
    work.kalah("import mail --out class --student 'New Student' --id 9").succeeds();
    assert_eq!(changes(&work.import(first_download(), "")), ["unchanged", "kept-later"]);
    assert_eq!(work.read("class/bb/bot.py"), python(Pick::Last));
    assert_eq!(
        work.columns("class/roster.csv", &["bot", "id", "days_late"]),
        ["aa|01|0", "bb|2|2", "new-student|9|0"]
    );
}

#[test]
fn a_mistyped_id_is_pointed_out() {
    let work = Workspace::new();
    work.import(first_download(), "");
    work.write("mail/bot.py", python(Pick::Last));
    work.kalah("import mail --out class --id 22").succeeds().says("no name for the id 22");
}

#[test]
fn a_class_is_never_taken_for_one_bot() {
    let work = Workspace::new();
    work.import(first_download(), "");
    work.kalah("check class").exits(2).says("Give it with --bots");
    work.kalah("tournament class house:first").exits(2).says("Give it with --bots");
    work.write("plain/ada/bot.py", python(Pick::Last));
    work.write("plain/bob/bot.py", python(Pick::Last));
    work.kalah("check plain").exits(2).says("given with --bots");
}

#[test]
fn a_class_list_given_later_adds_names_and_empties_no_folder() {
    let work = Workspace::new();
    work.import(first_download(), "");
    work.write("list.csv", "name,id\nA A,1\nB B,2\nC C,3\n");
    work.import(canvas(&[("aa_01_100_bot.py", Pick::First)]), "--roster list.csv");
    assert_eq!(
        work.columns("class/roster.csv", &["bot", "student"]),
        ["aa|A A", "bb|B B", "c-c|C C"]
    );
    assert_eq!(work.files_in("class/bb"), ["bot.py"]);
    work.import(canvas(&[("aa_01_100_bot.py", Pick::First), ("cc_3_400_bot.py", Pick::First)]), "");
    assert_eq!(work.files_in("class/c-c"), ["bot.py"]);
    assert_eq!(
        work.columns("class/roster.csv", &["bot", "student"]),
        ["aa|A A", "bb|B B", "c-c|C C"]
    );
}

#[test]
fn a_roster_cannot_send_a_bot_out_of_the_class_folder() {
    let work = Workspace::new();
    work.write("class/roster.csv", "bot,student,id\n../outside,B,2\n");
    work.write("download.zip", first_download());
    work.kalah("import download.zip --out class").exits(2).says("../outside");
    assert!(!work.path("outside").exists());
}

/// Gradescope's export of these submissions, each with its number and its students' ids.
fn gradescope(submissions: &[(u32, &[u32])]) -> Vec<u8> {
    let (mut files, mut metadata) = (Vec::new(), String::new());
    for (number, ids) in submissions {
        files.push(file(&format!("submission_{number}/bot.py"), format!("print({number})")));
        metadata += &format!("submission_{number}:\n  :submitters:\n");
        metadata.extend(ids.iter().map(|id| format!("  - :name: s{id}\n    :sid: '{id}'\n")));
    }
    files.push(file("submission_metadata.yml", metadata));
    zip(&files)
}

#[test]
fn changed_groups_leave_no_bot_behind_and_outlast_the_old_download() {
    let work = Workspace::new();
    let old = gradescope(&[(10, &[1, 2]), (11, &[3]), (12, &[4])]);
    work.import(&old, "");
    let summary = work.import(gradescope(&[(10, &[1]), (13, &[2]), (14, &[3, 4])]), "");
    assert_eq!(row(&summary, "s1-group")["students"].as_array().unwrap().len(), 1);
    assert_eq!(summary["retired"][0], "s4");
    assert_eq!(work.read("class/.replaced/s4.1/bot.py"), "print(12)");

    let files = work.files_in("class");
    assert_eq!(changes(&work.import(&old, "")), ["unchanged", "kept-later"]);
    assert_eq!(work.files_in("class"), files);
    assert_eq!(
        work.columns("class/roster.csv", &["bot", "id"]),
        ["s1-group|1", "s2|2", "s3|3", "s3|4"]
    );
}

fn moodle(owners: &[&str], pick: Pick) -> Vec<u8> {
    let upload = |owner| file(&format!("{owner}_assignsubmission_file/bot.py"), python(pick));
    zip(&owners.iter().map(upload).collect::<Vec<_>>())
}

#[test]
fn an_id_under_another_persons_name_is_never_taken_silently() {
    let work = Workspace::new();
    work.import(moodle(&["Ada Lovelace_1", "John Smith_2"], Pick::First), "");
    work.write("other.zip", moodle(&["Bo Li_1", "Ada Lovelace_2"], Pick::Last));
    work.kalah("import other.zip --out class").exits(2).says("Bo Li (1) is Ada Lovelace there");
    work.write("bot.py", python(Pick::Last));
    for name in ["'Lovelace, Ada'", "'Nora New'"] {
        work.kalah(&format!("import bot.py --out class --student {name} --id 2"))
            .exits(2)
            .says("gives that id to John Smith (2)");
    }
    assert!(!work.path("class/.replaced").exists());

    work.kalah("import bot.py --out class --student 'Lovelace, Ada'").succeeds();
    assert_eq!(work.read("class/ada-lovelace/bot.py"), python(Pick::Last));
    work.write("renamed.zip", moodle(&["Ada King_1", "Jo Jones_2"], Pick::Last));
    work.kalah("import renamed.zip --out class").exits(2).says("ids: Jo Jones (2) is John Smith");
    work.kalah("import renamed.zip --out class --allow-unmatched").succeeds().says("John Smith");
}

#[test]
fn the_teachers_regrouping_stays() {
    let work = Workspace::new();
    let download = gradescope(&[(10, &[1, 2]), (11, &[3]), (12, &[4]), (13, &[5])]);
    work.import(&download, "");
    work.write("class/own/bot.py", "# split off");
    std::fs::rename(work.path("class/s5"), work.path("class/renamed")).unwrap();
    let roster = "bot,student,id,days_late\ns1-group,s1,1,0\nown,s2,2,0\ns4,s3,3,0\ns4,s4,4,0\nrenamed,s5,5,0\n";
    work.write("class/roster.csv", roster);
    for _ in 0..2 {
        work.kalah("import download.zip --out class").succeeds().says("s3 (3) with s4");
        assert_eq!(work.read("class/roster.csv"), roster);
    }
    assert_eq!(work.read("class/own/bot.py"), "# split off");
    assert_eq!(work.read("class/s4/bot.py"), "print(12)");
    assert_eq!(work.read("class/.replaced/s3.1/bot.py"), "print(11)");
}

#[test]
fn a_member_who_handed_nothing_in_keeps_the_group_but_never_takes_its_folder() {
    let work = Workspace::new();
    let (group, other) = ([("bb_2_101_bot.py", Pick::First)], [("cc_3_102_bot.py", Pick::Last)]);
    work.write("together.csv", "id,name,group\n1,A A,T\n2,B B,T\n3,C C,U\n");
    work.write("names.csv", "id,name\n1,A A\n2,B B\n3,C C\n");
    work.write("apart.csv", "id,name,group\n1,A A,\n2,B B,T\n3,C C,U\n");
    let bots = |files, list| {
        work.import(canvas(files), &format!("--roster {list}.csv"));
        work.columns("class/roster.csv", &["id", "bot"])
    };
    let together = ["2|b-b-group", "1|b-b-group", "3|c-c"];
    assert_eq!(bots(&group, "together"), together);
    work.write("class/b-b-group/bot.py", "# mended");
    assert_eq!(bots(&other, "together"), together);
    assert_eq!(bots(&group, "names"), together);
    assert_eq!(bots(&group, "apart"), ["2|b-b-group", "1|a-a", "3|c-c"]);
    assert_eq!(work.read("class/b-b-group/bot.py"), "# mended");
    assert_eq!(work.files_in("class/a-a"), ["not-imported.txt"]);
}

#[test]
fn a_late_mail_outlasts_the_first_download() {
    let work = Workspace::new();
    work.write("bot.py", python(Pick::Last));
    work.kalah("import bot.py --out class --student bb --id 2 --days-late 2").succeeds();
    for _ in 0..2 {
        assert_eq!(changes(&work.import(first_download(), ""))[1], "kept-later");
    }
    assert_eq!(work.columns("class/roster.csv", &["bot", "days_late"]), ["bb|2", "aa|0"]);
}

#[test]
fn days_late_on_the_class_list_keep_no_first_submission_out() {
    let work = Workspace::new();
    work.write("list.csv", "id,name,days late\n1,A A,0\n2,B B,3\n");
    work.import(canvas(&[("aa_01_100_bot.py", Pick::First)]), "--roster list.csv");
    work.import(first_download(), "--roster list.csv");
    assert_eq!(work.files_in("class/b-b"), ["bot.py"]);
}
