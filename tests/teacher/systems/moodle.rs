//! Moodle with team submissions. The rules are those of `moodle/moodle`, under `mod/assign/`:
//! `gradingtable.php`, `classes/downloader.php`, `feedback/offline/` and `feedback/file/`.

use super::{Course, System, cell, round_trip, table};
use crate::downloads::{Files, file};

struct Moodle {
    header: &'static str,
    participant: &'static str,
    /// Missing, on time and late.
    states: [&'static str; 3],
    yes: &'static str,
    decimal_mark: &'static str,
    is_anonymous: bool,
}

const ENGLISH: Moodle = Moodle {
    header: "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,\
        Last modified (submission),Last modified (grade),Feedback comments",
    participant: "Participant ",
    states: [
        "No submission - Assignment is overdue by: 9 days 2 hours",
        "Submitted for grading",
        "Submitted for grading - 10 hours 1 min late",
    ],
    yes: "Yes",
    decimal_mark: ".",
    is_anonymous: false,
};

const GERMAN: Moodle = Moodle {
    header: "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden,\
        Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar",
    participant: "Teilnehmer/in",
    states: [
        "Keine Abgabe - Abgabe ist überfällig seit: 9 Tage 2 Stunden",
        "Zur Bewertung abgegeben",
        "Zur Bewertung abgegeben - 10 Stunden 1 Minute später",
    ],
    yes: "Ja",
    decimal_mark: ",",
    is_anonymous: false,
};

impl System for Moodle {
    /// Each team's number is also a student's, of another team.
    fn download(&self, course: &Course) -> Files {
        let entry = |it: &super::Attempt| {
            file(
                &format!("Team {}_{}_assignsubmission_file/bot.py", it.team, 7008 - it.team),
                &it.source,
            )
        };
        course.all_latest().map(entry).collect()
    }

    fn class_list(&self, course: &Course) -> String {
        self.export(course)
    }

    fn export(&self, course: &Course) -> String {
        let time = |minute: Option<u32>| {
            minute.map_or("-".into(), |it| format!("2 March 2026, 10:{it:02}"))
        };
        let number = |grade| cell(grade).replace('.', self.decimal_mark);
        let mut rows = table(self.header);
        for it in &course.students {
            let attempt = course.latest(it.team);
            rows.push(vec![
                format!("{}{}", self.participant, it.id),
                it.name(),
                format!("s{}@example.edu", it.id),
                self.states[attempt.map_or(0, |it| 1 + usize::from(it.is_late))].into(),
                format!("Team {}", it.team),
                number(it.grade),
                number(Some(100.0)),
                self.yes.into(),
                time(attempt.map(|_| 0)),
                time(it.graded_at),
                it.comment.clone(),
            ]);
        }
        let mut writer = csv::Writer::from_writer(Vec::from("\u{feff}"));
        for mut row in rows {
            row.drain(1..if self.is_anonymous { 3 } else { 1 });
            writer.write_record(row).unwrap();
        }
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }

    /// A row that was graded after its time is skipped, and so is a grade that is out of range.
    fn upload_grades(&self, course: &mut Course, sheet: &str) {
        let (rows, headings) = (table(sheet), table(self.header).remove(0));
        let [id, grade, time, comment] =
            [0, 5, 9, 10].map(|at| rows[0].iter().position(|it| *it == headings[at]).unwrap());
        for row in &rows[1..] {
            let id = row[id].strip_prefix(self.participant).unwrap();
            let student = course.students.iter_mut().find(|it| it.id.to_string() == id).unwrap();
            if student.graded_at > row[time].rsplit_once(':').map(|it| it.1.parse().unwrap()) {
                continue;
            }
            let new = row[grade].replace(self.decimal_mark, ".").parse().ok();
            if new.is_some_and(|new| (0.0..=100.0).contains(&new)) && new != student.grade {
                (student.grade, student.graded_at) = (new, Some(course.minute));
            }
            student.comment.clone_from(&row[comment]);
        }
    }

    /// The second of five parts is the participant. A file replaces the one of its name.
    fn upload_feedback(&self, course: &mut Course, name: &str, page: &str) {
        let parts: Vec<&str> = name.splitn(5, '_').collect();
        assert_eq!(parts[2..], ["assignsubmission", "file", "feedback.html"]);
        assert!(!name.starts_with(['.', '~']) && !name.contains('/'), "{name}");
        let student = course.students.iter_mut().find(|it| it.id.to_string() == parts[1]).unwrap();
        student.pages = vec![page.into()];
    }

    fn skips_stale_rows(&self) -> bool {
        true
    }
}

#[test]
fn every_student_ends_with_their_grade_page_and_comment() {
    for moodle in [ENGLISH, GERMAN, Moodle { is_anonymous: true, ..ENGLISH }] {
        let Some(course) = round_trip(&moodle) else { return };
        assert_eq!(course.students[1].comment, "Well presented");
        assert_eq!(
            course.students[6].comment,
            "Your bot earned 90 of 100 points. That is after 10 off for being late. The feedback file shows how."
        );
    }
}
