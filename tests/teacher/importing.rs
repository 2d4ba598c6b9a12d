//! A first import: layouts, repairs, class lists and deadlines.

use serde_json::json;

use crate::downloads::{DUE, HandIn, System, download, file, row, tar_gz, zip};
use crate::messes::{self, MESSES, Mess};
use crate::sample_bots::{Pick, java, python};
use crate::support::Workspace;

const ROSTER: &[&str] = &["bot", "student", "id", "days_late"];

fn bot(name: &str) -> (String, Vec<u8>) {
    file(name, python(Pick::First))
}

#[test]
fn each_mess_leaves_only_the_bot_or_says_why_not() {
    let work = Workspace::new();
    let summary = work.import(download(System::Canvas, &messes::class(19, |_| 3)), "");
    for (number, mess) in MESSES.into_iter().enumerate() {
        let id = (7000 + number).to_string();
        let rows = summary["submissions"].as_array().unwrap();
        let row = rows.iter().find(|it| it["students"][0]["id"] == id).unwrap();
        let (status, files, words): (_, &[&str], _) = match mess {
            Mess::None | Mess::Late | Mess::Namesake | Mess::Group => ("ready", &["Bot.java"], ""),
            Mess::HelperWithMain => ("ready", &["player.py", "try_board.py"], "Python, player.py"),
            Mess::MacLitter => ("repaired", &["Bot.java"], "__MACOSX"),
            Mess::ZipInZip => ("repaired", &["Bot.java"], "unpacked bot.zip"),
            Mess::TarWithIdeFolders => ("repaired", &["Bot.java"], ".idea"),
            Mess::SecondUpload => ("repaired", &["Bot.java"], "renamed Bot-1.java to Bot.java"),
            Mess::PackageAndStaleClasses => ("repaired", &["Bot.java"], "dropped Bot.class"),
            Mess::Virtualenv => ("repaired", &["bot.py"], "dropped env"),
            Mess::ScriptFromWindows => ("repaired", &["play"], "Unix line ends"),
            Mess::LegacyNames => ("repaired", &["Bot.java"], "Prüf/code"),
            Mess::Windows1252 => ("repaired", &["Bot.java"], "converted to UTF-8"),
            Mess::LinksAndEscapes => ("repaired", &["Bot.java"], "left out the link notes.txt"),
            Mess::OnlyAReport => ("needs-a-person", &["not-imported.txt"], "only report.pdf"),
            Mess::TwoEqualMains => {
                ("needs-a-person", &["alpha.py", "beta.py"], "alpha.py, beta.py")
            }
            Mess::Corrupt => {
                ("needs-a-person", &["not-imported.txt", "work.zip"], "work.zip is damaged")
            }
            Mess::Encrypted => {
                ("needs-a-person", &["not-imported.txt", "work.zip"], "work.zip is encrypted")
            }
        };
        assert_eq!(row["status"], status, "{mess:?}: {row:#}");
        assert!(row.to_string().contains(words), "{mess:?}: {row:#}");
        assert_eq!(
            work.files_in(&format!("class/{}", row["bot"].as_str().unwrap())),
            files,
            "{mess:?}"
        );
    }
    assert!(work.read("class/family0010given0010/Bot.java").ends_with("café\n"));
}

#[test]
fn canvas_numbers_go_only_where_canvas_added_them() {
    let work = Workspace::new();
    let summary = work.import(
        zip(&[
            file("aa_1_101_Bot.java", "the first try"),
            file("aa_1_102_Bot-1.java", java(Pick::First)),
            file("aa_1_103_weights-2.txt", ""),
            file("bb_LATE_2_104_bot.py", python(Pick::First) + "# reads table-1.txt"),
            file("bb_LATE_2_105_table-1.txt", ""),
            file("bb_LATE_2_106_book-1.txt", ""),
            file("bb_LATE_2_107_book-2.txt", ""),
            file("cc_3_link.html", "<html>"),
            file("anon_x7Q2k_108_Bot (1).java", java(Pick::First)),
        ]),
        "",
    );
    assert_eq!(work.files_in("class/aa"), ["Bot.java", "weights.txt"]);
    assert_eq!(work.read("class/aa/Bot.java"), java(Pick::First));
    assert_eq!(work.files_in("class/bb"), ["book-1.txt", "book-2.txt", "bot.py", "table-1.txt"]);
    assert_eq!(work.files_in("class/anon-x7q2k"), ["Bot.java"]);
    assert_eq!(row(&summary, "cc")["status"], "needs-a-person");
    assert_eq!(
        work.columns("class/roster.csv", &["id", "days_late"]),
        ["1|0", "x7Q2k|0", "2|1", "3|0"]
    );
}

#[test]
fn moodle_files_may_be_flat_and_names_stay_text() {
    let work = Workspace::new();
    let files = [
        bot("Zoë Åberg_11_assignsubmission_file_my_bot.py"),
        file("Zoë Åberg_11_assignsubmission_onlinetext_onlinetext.html", "<p>"),
        bot("=1+1_12_assignsubmission_file/bot.py"),
        bot("Same Name_13_assignsubmission_file_/bot.py"),
        bot("Same Name_14_assignsubmission_file_/bot.py"),
    ];
    assert_eq!(work.import(zip(&files), "")["layout"], "moodle");
    assert_eq!(
        work.columns("class/roster.csv", ROSTER),
        [
            "1-1|'=1+1|12|0",
            "same-name-13|Same Name|13|0",
            "same-name-14|Same Name|14|0",
            "zoe-aberg|Zoë Åberg|11|0"
        ]
    );
    assert_eq!(work.files_in("class/zoe-aberg"), ["my_bot.py"]);
}

#[test]
fn blackboard_takes_the_last_attempt_and_the_receipts_names() {
    let work = Workspace::new();
    let attempt = |user: &str, day: &str, end: &str| {
        format!("Lab_3_{user}_attempt_2026-03-{day}-10-00-00{end}")
    };
    let receipt = format!(
        "Name: Given Family (g_f)\nComments:\nName: Forged (x)\n\nFiles:\n\tOriginal filename: my bot.py\n\tFilename: {}\n",
        attempt("g_f", "04", "_my20bot.py")
    );
    let files = [
        bot(&attempt("g_f", "01", "_old.py")),
        bot(&attempt("g_f", "04", "_my20bot.py")),
        file(&attempt("g_f", "04", ".txt"), receipt),
        bot(&attempt("h_i", "01", "_bot.py")),
    ];
    work.import(zip(&files), "--due 2026-03-01");
    assert_eq!(
        work.columns("class/roster.csv", ROSTER),
        ["given-family|Given Family|g_f|3", "h-i|h_i|h_i|0"]
    );
    assert_eq!(work.files_in("class/given-family"), ["my bot.py"]);
}

#[test]
fn gradescope_groups_share_a_bot_and_its_times_need_a_zone() {
    let work = Workspace::new();
    let mut pair = HandIn { is_late: true, ..HandIn::by(1, vec![bot("bot.py")]) };
    pair.people.extend(HandIn::by(2, Vec::new()).people);
    work.write("export.zip", download(System::Gradescope, &[pair, HandIn::by(3, Vec::new())]));
    work.kalah("import export.zip --out class --due 2026-03-01").exits(2).says("-05:00");
    assert!(!work.path("class").exists());
    work.kalah(&format!("import export.zip --out class --due {DUE}"))
        .succeeds()
        .says("nothing was handed in");
    assert_eq!(
        work.columns("class/roster.csv", &["bot", "id", "days_late"]),
        [
            "given0001-family0001-group|7001|1",
            "given0001-family0001-group|7002|1",
            "given0003-family0003|7003|0"
        ]
    );
}

#[test]
fn a_plain_folder_is_matched_with_the_roster_in_it() {
    let work = Workspace::new();
    work.write("drive/lab 3/aa/src/bot.py", python(Pick::First));
    work.write("drive/lab 3/aa/.git/HEAD", "");
    work.write("drive/lab 3/Family, Given.tar.gz", tar_gz(&[bot("bot.py")]));
    work.write("drive/lab 3/cc.py", python(Pick::First));
    work.write("drive/lab 3/dd.pdf", "");
    std::fs::create_dir(work.path("drive/lab 3/ee")).unwrap();
    let list = "Lab 3;;\r\n;;\r\nFull Name;ID;E-mail\r\nA A;01;AA@example.edu\r\nGiven Family;02;\r\nD D;04;\r\n";
    work.write("drive/lab 3/Roster.csv", list);
    work.kalah("import drive --out class")
        .exits(2)
        .says("nobody for the work of cc, ee. No work is found for D D (04)");
    assert!(!work.path("class").exists());
    work.kalah("import drive --out class --allow-unmatched")
        .succeeds()
        .says("not on the class list: cc, ee")
        .says("Not part of any submission: dd.pdf")
        .says("5 submissions: 1 ready, 2 repaired, 2 need a person");
    assert_eq!(
        work.columns("class/roster.csv", ROSTER),
        [
            "aa|A A|01|0",
            "cc|cc|cc|0",
            "d-d|D D|04|0",
            "ee|ee|ee|0",
            "family-given|Given Family|02|0"
        ]
    );
}

#[test]
fn a_gradebook_serves_as_the_class_list() {
    let work = Workspace::new();
    let book = "Student,ID,SIS User ID,Lab (1)\n    Points Possible,,,10\n\"Family, Given\",1,2,\n\"Absent, An\",2,3,\n\"Student, Test\",9,,\n";
    work.write("book.csv", book);
    work.import(zip(&[bot("familygiven_1_100_bot.py")]), "--roster book.csv");
    assert_eq!(
        work.columns("class/roster.csv", ROSTER),
        ["absent-an|Absent, An|2|0", "family-given|Family, Given|1|0"]
    );
}

#[test]
fn two_versions_in_two_archives_are_left_to_a_person_and_packed_data_to_the_bot() {
    let work = Workspace::new();
    let files = [
        file("aa/v1.zip", zip(&[bot("bot.py")])),
        file("aa/v2.zip", zip(&[bot("bot.py")])),
        bot("bb/bot.py"),
        file("bb/book.zip", zip(&[file("book.txt", "")])),
    ];
    let summary = work.import(tar_gz(&files), "");
    assert_eq!(row(&summary, "aa")["status"], "needs-a-person");
    assert_eq!(row(&summary, "bb")["repairs"], json!([]));
    assert_eq!(work.files_in("class/bb"), ["book.zip", "bot.py"]);
}

#[test]
fn one_submission_is_not_taken_for_a_class() {
    let work = Workspace::new();
    work.write("mail.zip", zip(&[file("lab/Bot.java", ""), file("lab/Board.java", "")]));
    work.kalah("import mail.zip --out class --student Given --id 1").succeeds();
    work.write("mail.zip", zip(&[file("Bot.java", ""), file("Board.java", "")]));
    work.kalah("import mail.zip --out class").exits(2).says("--student");
    assert_eq!(work.columns("class/roster.csv", ROSTER), ["given|Given|1|0"]);
}

#[test]
fn a_loose_program_and_another_version_in_an_archive_need_a_person() {
    let work = Workspace::new();
    let files = [
        bot("aa_1_5_bot.py"),
        file("aa_1_7_all.zip", zip(&[file("bot.py", "print('newer')")])),
        bot("bb_2_8_bot.py"),
        file("bb_2_9_all.zip", zip(&[bot("bot.py")])),
    ];
    let summary = work.import(zip(&files), "");
    let problem = "all.zip holds another bot.py, now in all/: keep the one that should play";
    assert_eq!(row(&summary, "aa")["problems"], json!([problem]));
    assert_eq!(row(&summary, "bb")["status"], "repaired");
}

#[test]
fn a_worksheet_gives_days_late_and_a_divided_group_is_pointed_out() {
    let work = Workspace::new();
    work.write(
        "sheet.csv",
        "Identifier,Full name,Status,Group,Grade\n\
         Participant 1,A A,Submitted for grading - 2 days 3 hours late - Graded,T,\n\
         Participant 2,B B,Submitted for grading - 5 mins 1 sec late,T,\n\
         Participant 3,C C,No submission - Assignment is overdue by: 9 days,T,\n",
    );
    let files = ["A A_1", "B B_2"].map(|who| bot(&format!("{who}_assignsubmission_file/bot.py")));
    let summary = work.import(zip(&files), "--roster sheet.csv");
    assert_eq!(work.columns("class/roster.csv", &["id", "days_late"]), ["1|3", "3|3", "2|1"]);
    let problems = row(&summary, "a-a-group")["problems"].to_string();
    assert!(problems.contains("the group T has several submissions"), "{problems}");
}
