//! Rosters, class lists and gradebooks as people save them: read rightly, or refused by line.

use crate::downloads::{file, zip};
use crate::support::{Finished, Workspace};

const ROSTER: &str = "bot,student,id\naa,A A,11\nbb,B B,12\ncc,C C,14\n";

/// Each sheet is a name and the XML of its rows. Style 1 is a date, and style 2 a percentage.
fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let each = |part: &dyn Fn(usize, &str) -> String| -> String {
        sheets.iter().enumerate().map(|(at, (name, _))| part(at, name)).collect()
    };
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let names = each(&|at, name| {
        let state = if name == "hidden" { "hidden" } else { "visible" };
        format!(r#"<sheet name="{name}" state="{state}" sheetId="{at}" r:id="s{at}"/>"#)
    });
    let links = each(&|at, _| {
        format!(
            r#"<Relationship Id="s{at}" Type="{kinds}/worksheet" Target="worksheets/{at}.xml"/>"#
        )
    });
    let mut files = vec![
        file(
            "_rels/.rels",
            format!(
                r#"<Relationships><Relationship Id="w" Type="{kinds}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
            ),
        ),
        file(
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{kinds}"><sheets>{names}</sheets></workbook>"#),
        ),
        file("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        file(
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/></cellXfs></styleSheet>"#,
        ),
    ];
    for (at, (_, rows)) in sheets.iter().enumerate() {
        files.push(file(
            &format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    zip(&files)
}

fn ods(rows: &str) -> Vec<u8> {
    zip(&[
        file("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        file("META-INF/manifest.xml", "<manifest:manifest/>"),
        file("content.xml", format!(r#"<table:table table:name="One">{rows}</table:table>"#)),
    ])
}

/// The rows of a CSV text for each kind of workbook. `DATE` and `PERCENT` stand for such cells.
fn xlsx_rows(text: &str) -> String {
    let cell = |cell: &str| match cell {
        "DATE" => r#"<c s="1"><v>2</v></c>"#.into(),
        "PERCENT" => r#"<c s="2"><v>0.5</v></c>"#.into(),
        _ if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    text.lines()
        .map(|line| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>()))
        .collect()
}

fn ods_rows(text: &str) -> String {
    let value = |cell: &str| match cell {
        "" => String::new(),
        "DATE" => r#"office:value-type="date" office:date-value="2026-05-01""#.into(),
        "PERCENT" => r#"office:value-type="percentage" office:value="0.5""#.into(),
        _ if cell.parse::<f64>().is_ok() => {
            format!(r#"office:value-type="float" office:value="{cell}""#)
        }
        _ => format!(r#"office:value-type="string" office:string-value="{cell}""#),
    };
    let cells = |line: &str| {
        line.split(',').map(|it| format!("<table:table-cell {}/>", value(it))).collect::<String>()
    };
    text.lines().map(|line| format!("<table:table-row>{}</table:table-row>", cells(line))).collect()
}

fn workbooks(text: &str) -> [Vec<u8>; 2] {
    [xlsx(&[("One", &xlsx_rows(text))]), ods(&ods_rows(text))]
}

fn class() -> Workspace {
    let work = Workspace::three_students(ROSTER);
    work.write(
        "rubric.toml",
        "[[part]]\nmeasure = 'points'\npoints = 100\n[late]\npoints-per-day = 10\n",
    );
    work
}

fn grade_with(work: &Workspace, roster: impl AsRef<[u8]>) -> Finished {
    work.write("list", roster);
    work.kalah("grade run --rubric rubric.toml --roster list")
}

#[test]
fn a_sheet_with_zero_bytes_is_refused() {
    let work = class();
    let without_its_mark = &crate::support::utf16(ROSTER)[2..];
    grade_with(&work, without_its_mark).exits(2).says("list, line 1: this is not plain text");
    grade_with(&work, ROSTER.replace("14", "1\x004")).exits(2).says("list, line 4:");
}

#[test]
fn a_workbook_reads_as_its_csv_does() {
    let work = class();
    let roster =
        "Class list\n\n,bot,student,id,days late\n,aa,Zoë A,11,0.5\n,bb,B B,12.0\n\n,cc,C C,14,0\n";
    for workbook in workbooks(roster) {
        grade_with(&work, workbook).succeeds();
        assert_eq!(
            work.columns("run/grades.csv", &["student", "id", "grade"]),
            ["Zoë A|11|95", "B B|12|50", "C C|14|0"]
        );
    }
    for workbook in workbooks("Name,ID,Grade,Remark\nA A,11,,=1+1\nB B,12,50,-2.5\nC C,14") {
        work.write("book", workbook);
        let grade = "grade run --rubric rubric.toml --roster roster.csv --gradebook book";
        work.kalah(&format!("{grade} --gradebook-out book.xlsx")).exits(2).says("is a CSV file");
        work.kalah(grade).succeeds();
        let expected =
            "\u{feff}Name,ID,Grade,Remark\nA A,11,100.00,'=1+1\nB B,12,50,-2.5\nC C,14,0.00,\n";
        assert_eq!(work.read("run/gradebook.csv"), expected);
    }
}

#[test]
fn a_cell_that_only_looks_like_a_number_is_refused_by_its_line() {
    let work = class();
    let roster = |row: &str| format!("bot,student,id,days_late\n\naa,A A,11,0\n{row}\n");
    for row in ["bb,B B,12,DATE", "bb,B B,12,PERCENT", "bb,B B,12345678901234567890,0"] {
        for workbook in workbooks(&roster(row)) {
            grade_with(&work, workbook).exits(2).says("list, line 4: ");
        }
    }
    for row in [
        "bb,B, B,12,0",
        "bb,B B,12,0,5",
        "bb,B B,12,01.05.2026",
        "bb,B B,12,1/5",
        "bb,\"B B,12,0\ncc,\"C C,14,0",
    ] {
        grade_with(&work, roster(row)).exits(2).says("list, line 4: ");
    }
    assert!(!work.path("run/grades.csv").exists());
}

#[test]
fn of_several_sheets_only_one_may_fit() {
    let (work, rows) = (class(), xlsx_rows(ROSTER));
    grade_with(&work, xlsx(&[("Notes", &xlsx_rows("none")), ("hidden", &rows), ("Now", &rows)]))
        .succeeds();
    grade_with(&work, xlsx(&[("2025", &rows), ("2026", &rows)])).exits(2).says("2025, 2026");
}

#[test]
fn a_small_workbook_cannot_swell_past_the_limits() {
    let work = class();
    let far_cell = xlsx_rows(ROSTER) + r#"<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>"#;
    grade_with(&work, xlsx(&[("One", &far_cell)])).succeeds();
    grade_with(&work, xlsx(&[("One", &" ".repeat(33 << 20))])).exits(2).says("limit of 32 MiB");
    let wide: String =
        (1..2000).map(|row| format!(r#"<row><c r="XFD{row}"><v>1</v></c></row>"#)).collect();
    grade_with(&work, xlsx(&[("One", &wide)])).exits(2).says("limit of 16 MiB");

    let repeated = |rows: u32, cell: &str| {
        ods(&format!(
            r#"{}<table:table-row table:number-rows-repeated="{rows}"><table:table-cell table:number-columns-repeated="90" {cell}/></table:table-row>"#,
            ods_rows(ROSTER)
        ))
    };
    grade_with(&work, repeated(1_000_000, "")).succeeds();
    grade_with(&work, repeated(1_000_000, r#"office:value="1""#)).exits(2).says("500000 cells");
    let long = format!(r#"office:string-value="{}""#, "x".repeat(100_000));
    grade_with(&work, repeated(5_000, &long)).exits(2).says("limit of 32 MiB");
}

#[test]
fn a_sum_is_no_student_but_a_student_may_be_called_sum() {
    let work = class();
    work.write("roster.csv", ROSTER.replace("A A", "Sum"));
    work.write("book.csv", "Name,ID,Grade\nSum,11,\nB B,12,\nC C,14,\nSum,,0\n");
    work.kalah("grade run --rubric rubric.toml --roster roster.csv --gradebook book.csv")
        .succeeds();
    assert_eq!(work.columns("run/gradebook.csv", &["Grade"]), ["100.00", "50.00", "0.00", "0"]);
}

#[test]
fn a_long_id_is_not_taken_for_one_of_moodles() {
    let work = class();
    let ids = ["placeholdera7", "placeholderb7", "placeholdera8"];
    let roster = format!(
        "id,student,bot,remark\n{},A A,aa,\n{},B B,bb,\n{},C C,cc,\n",
        ids[0], ids[1], ids[2]
    );
    grade_with(&work, roster).succeeds();
    assert_eq!(work.columns("run/grades.csv", &["id"]), ids);
}

#[test]
fn a_worksheet_with_moved_columns_never_loses_its_lateness() {
    let work = class();
    work.write("download/A A_11_assignsubmission_file/bot.py", "");
    let import = |sheet: &str| {
        work.write("sheet.csv", sheet);
        work.kalah("import download --out class --roster sheet.csv")
    };
    let late = "Submitted for grading - 1 day 1 hour late";
    import(&format!("Status,Full name,Identifier,Grade\n{late},A A,Participant 11,\n"))
        .exits(2)
        .says("as Moodle wrote it");
    import(&format!("Identifier,Grade,Full name,Status\nParticipant 11,,A A,{late}\n")).succeeds();
    assert_eq!(work.columns("class/roster.csv", &["student", "id", "days_late"]), ["A A|11|2"]);
}

#[test]
fn released_grades_with_more_rows_than_a_class_has_are_refused() {
    let work = class();
    work.write("old.csv", format!("bot,grade\n{}", "a,1\n".repeat(50_001)));
    work.kalah("grade run --rubric rubric.toml --keep-released old.csv")
        .exits(2)
        .says("old.csv, line 50002: this sheet may have 50000 rows");
}

/// Prints the peak memory for sheets of 15 MiB, which `docs/measurements.md` quotes.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "a measurement; it needs GNU time"]
fn measure_large_sheets() {
    let work = class();
    let rows = |row: &dyn Fn(u32) -> String| {
        let mut text = String::new();
        (100..)
            .map(row)
            .take_while(|row| {
                text += row;
                text.len() < 15 << 20
            })
            .count();
        text
    };
    let marks = "measure = 'marks'\nfile = 'large.csv'\ncolumn = 'Report'\nout-of = 1\npoints = 1";
    work.write("marks.toml", format!("[[part]]\n{marks}"));
    let roster = "rubric.toml --roster large.csv";
    let gradebook = "rubric.toml --roster roster.csv --gradebook large.csv";
    let (ones, ids) = (rows(&|_| "1\n".into()), rows(&|id| format!("{id}\n")));
    for (flag, sheet) in [
        (roster, format!("id\n{ones}")),
        (roster, format!("id\n{ids}")),
        (gradebook, format!("id,grade\n11,\n12,\n14,\n{ones}")),
        (gradebook, format!("id,grade\n11,\n12,\n14,\n{ids}")),
        ("marks.toml --roster roster.csv", format!("id,Report\n11,1\n12,1\n14,1\n{ids}")),
    ] {
        work.write("large.csv", sheet);
        let mut time = std::process::Command::new("/usr/bin/time");
        time.args(["-f", "exit %x, %U s user, %M KiB", crate::support::KALAH]);
        time.args(format!("grade run --rubric {flag}").split(' '));
        let finished = Finished::from(time.current_dir(work.path("")).output().unwrap());
        println!("{flag}: {}", finished.stderr.lines().last().unwrap());
    }
}
