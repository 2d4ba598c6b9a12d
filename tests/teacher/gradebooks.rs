//! A filled gradebook must change nothing but this assignment's grades when it is uploaded.

use serde_json::{Value, json};

use crate::support::{Finished, Workspace, utf16};

const ROSTER: &str = "bot,student,id\naa,A A,0011\nbb,B B,12\nbb,Partner,13\ncc,C C,14\n";
/// `<A>`, `<B>` and `<C>` mark the cells that are to be filled.
const CANVAS: &str = "Student|ID|SIS User ID|SIS Login ID|Section|Quiz (7)|Mancala (8)|Current Score (2026)\r\n\
    ||||||Manual Posting|\r\n    Points Possible|||||5~00|107~50|(read only)\r\n\
    \"Ä, A\"|11|12|a|\"One\nand two\"|4~50|<A>|90~00\r\n\"B, B\"|12|13|b|One||\"<B>\"|\r\n\r\n\
    \"Partner, P\"|13|11|p|One|EX|EX|\r\n\"=\"\"=Other\"\"\"|15|14|o|One||3~00|\r\n\"Student, Test\"|99||x|One|||";
const CANVAS_UPLOAD: &str = "Student|ID|SIS User ID|SIS Login ID|Section|Mancala (8)\n    Points Possible|||||107~50\n\
    Ä, A|11|12|a|\"One\nand two\"|<A>\nB, B|12|13|b|One|<B>\nPartner, P|13|11|p|One|EX\n";

fn class() -> Workspace {
    let work = Workspace::three_students(ROSTER);
    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\npoints = 107.5\n");
    work
}

fn fill(work: &Workspace, book: impl AsRef<[u8]>, flags: &str) -> Finished {
    work.write("book.csv", book);
    work.kalah(&format!(
        "grade run --rubric rubric.toml --roster roster.csv --gradebook book.csv {flags}"
    ))
}

fn cells(text: &str, delimiter: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter.as_bytes()[0]).has_headers(false).flexible(true);
    let records = reader.from_reader(text.as_bytes()).into_records();
    records.map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

/// Fills the template with its marked cells empty, and compares the copy's cells with `expected`.
#[track_caller]
fn check(
    work: &Workspace,
    [template, expected]: [&str; 2],
    [delimiter, decimal]: [&str; 2],
    encode: fn(&str) -> Vec<u8>,
) -> Value {
    let with = |text: &str, cells: [&str; 3]| {
        let text = text.replace("<A>", cells[0]).replace("<B>", cells[1]).replace("<C>", cells[2]);
        text.replace('~', decimal)
    };
    let book = encode(&with(template, [""; 3]).replace('|', delimiter));
    let summary = fill(work, &book, "--json").succeeds().json();
    assert_eq!(
        cells(&work.read("run/gradebook.csv"), &delimiter.replace('\t', ",")),
        cells(&with(expected, ["107~50", "53~75", "0~00"]), "|")
    );
    assert_eq!(std::fs::read(work.path("book.csv")).unwrap(), book);
    summary["gradebook"].clone()
}

fn with_mark(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").into_bytes()
}

#[test]
fn a_canvas_upload_holds_only_this_assignment_however_the_export_was_saved() {
    let work = class();
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        with_mark,
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        utf16,
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (encode, marks) in
        encodings.into_iter().zip([[",", "."], [";", ","], [";", "."], ["\t", ","], [",", "."]])
    {
        let summary = check(&work, [CANVAS, CANVAS_UPLOAD], marks, encode);
        assert_eq!(summary["excused"], json!(["Partner, P (13)"]));
        assert_eq!(summary["only_in_gradebook"], json!(["=Other (15)"]));
        assert_eq!(summary["only_in_run"], json!(["C C (14)"]));
    }
    let retyped = format!("Grades 2026||\n||\n{}", CANVAS.replace("Student|ID", "STUDENT|Id"));
    let upload = CANVAS_UPLOAD.replace("Student|ID", "STUDENT|Id");
    check(&work, [&retyped, &upload], [";", ","], with_mark);
}

#[test]
fn a_gradebook_that_is_not_unicode_becomes_utf8_and_gets_one_warning() {
    let work = class();
    // The second byte of 表 is a backslash.
    let japanese = CANVAS.replace("Ä, A", "表 たろう").replace("=Other", "山田 はなこ");
    let shift_jis = |text: &str| encoding_rs::SHIFT_JIS.encode(text).0.into_owned();
    let summary = check(
        &work,
        [&japanese, &CANVAS_UPLOAD.replace("Ä, A", "表 たろう")],
        [",", "."],
        shift_jis,
    );
    assert_eq!(summary["only_in_gradebook"], json!(["山田 はなこ (15)"]));
    let again = fill(&work, std::fs::read(work.path("book.csv")).unwrap(), "").succeeds();
    let warning = "book.csv is not Unicode, so it is read as Shift_JIS";
    assert_eq!(again.stderr.matches(warning).count(), 1, "{}", again.stderr);
}

#[test]
fn a_moodle_worksheet_is_filled_in_any_language() {
    let work = class();
    let english = "Identifier|\"Full name\"|\"Email address\"|Status|Grade|\"Maximum Grade\"|\"Feedback comments\"\n\
        \"Participant 11\"|\"A A\"|a@example.edu|Submitted|<A>|110~00|\"Good, \"\"so far\"\"\"\n\
        \"Participant 12\"|\"B B\"|b@example.edu|Submitted|<B>|110~00|\n\
        \"Participant 14\"|\"C C\"|c@example.edu|Submitted|<C>|110~00|\n";
    let summary = |points: &str| {
        format!("Your bot earned {points} of 107.5 points. The feedback file shows how.")
    };
    let expected = english
        .replace("<B>|110~00|", &format!("<B>|110~00|{}", summary("53.75")))
        .replace("<C>|110~00|", &format!("<C>|110~00|{}", summary("0")));
    check(&work, [english, &expected], [",", "."], with_mark);
    let german = "ID|\"Vollständiger Name\"|Status|Bewertung|Bestwertung|\"Feedback als Kommentar\"\n\
        Teilnehmer/in11|\"A A\"|Abgegeben|\"<A>\"|\"110~00\"|\nTeilnehmer/in14|\"C C\"|Abgegeben|\"<C>\"|\"110~00\"|\n";
    check(&work, [german; 2], [",", ","], with_mark);
    let spanish = "Identificador|Nombre completo|Estado|Calificación|Calificación máxima\nParticipante12|B B|Enviado|<B>|110~00\n";
    check(&work, [spanish; 2], [";", ","], with_mark);
    fill(&work, english.replace('|', ",").replace("110~00", "100"), "")
        .succeeds()
        .says("Moodle skips");
}

#[test]
fn a_moodle_team_is_matched_by_its_name_and_never_by_its_number() {
    let work = class();
    work.write("roster.csv", "bot,student,id\naa,Team A,3\nbb,Team B,1\ncc,Team C,2\n");
    let sheet = "Identifier|Full name|Status|Group|Grade|Maximum Grade\nParticipant 1|P|Submitted|Team A|<A>|110~00\n\
        Participant 2|Q|Submitted|Team A|<A>|110~00\nParticipant 3|R|Submitted|Team B|<B>|110~00\n";
    assert_eq!(
        check(&work, [sheet; 2], [",", "."], with_mark)["only_in_run"],
        json!(["Team C (2)"])
    );
}

#[test]
fn an_unclear_column_or_another_class_is_refused() {
    let work = class();
    let book = "Student,ID,Section,Lab 1 (7),Lab 2 (8)\nA,11,x,,\n";
    fill(&work, book, "").exits(2).says("--column with one of: Lab 1 (7), Lab 2 (8)");
    fill(&work, book, "--column Lab").exits(2).says("no one column");
    fill(&work, book.replace("11", "77"), "--column 8").exits(2).says("no id in book.csv");
    fill(&work, b"PK\x03\x04", "").exits(2).says("save the sheet as CSV");
    assert!(!work.path("run/grades.csv").exists());
    fill(&work, book, "--column 'lab 2' --gradebook-out upload.csv").succeeds().says("B B (12)");
    assert_eq!(work.read("upload.csv"), "Student,ID,Section,Lab 2 (8)\nA,11,x,107.50\n");
}

#[test]
fn other_peoples_names_are_refused_and_placeholders_are_no_grades() {
    let book = "Name,ID,Grade\nA A,11,Needs Grading\nNora New,12,-\n";
    let work = class();
    fill(&work, book, "").exits(2).says("B B (12) is Nora New there").says("roster.csv");
    assert!(!work.path("run/grades.csv").exists());
    let filled = fill(&work, book, "--allow-unmatched").succeeds().says("is Nora New there");
    assert!(!filled.stderr.contains("other grade"), "{}", filled.stderr);
}

#[test]
fn grading_overwrites_none_of_the_teachers_files() {
    let work = class();
    let (book, grade) = ("Name,ID,Grade\nA A,11,\n", "grade run --rubric rubric.toml");
    work.write("run/gradebook.csv", book);
    work.write("run/feedback/notes.html", "mine");
    work.kalah(&format!("{grade} --roster roster.csv --gradebook run/gradebook.csv")).succeeds();
    assert_eq!(work.read("run/gradebook.csv"), book);
    assert_eq!(work.read("run/gradebook-filled.csv"), "Name,ID,Grade\nA A,11,107.50\n");
    for taken in ["run/grades.csv", "run/games.jsonl", "roster.csv"] {
        fill(&work, book, &format!("--gradebook-out {taken}")).exits(2).says("is no copy");
    }
    fill(&work, book, "--gradebook-out run/gradebook-filled.csv").succeeds();

    work.write(
        "rubric.toml",
        "[[part]]\nmeasure = 'points'\npoints = 5\n[late]\npoints-per-day = 1",
    );
    std::fs::remove_file(work.path("run/graded-with/roster.csv")).unwrap();
    work.kalah(grade).succeeds().says("gradebook.csv is out of date").says("days_late column");
    assert_eq!(work.files_in("run/feedback"), ["aa.html", "bb.html", "cc.html", "notes.html"]);
}
