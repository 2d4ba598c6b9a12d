//! A class goes from each system's download to its upload, and then through a regrade. A small
//! model of the system takes the uploads, and what it holds afterwards is checked.

mod canvas;
mod moodle;
mod others;

use std::collections::BTreeMap;
use std::io::Read;

use crate::downloads::{Files, zip};
use crate::runs::PATIENT;
use crate::sample_bots::{Pick, crashing, python};
use crate::support::{Finished, Workspace, installed};

const RUBRIC: &str = "title = 'Mancala'\n[[part]]\nmeasure = 'fault-free'\npoints = 100\n[late]\npercent-per-day = 10\n";
const DUE: &str = "'2026-03-01 23:59 Europe/Berlin'";

#[derive(Clone, Debug, Default, PartialEq)]
struct Student {
    id: usize,
    first: &'static str,
    last: &'static str,
    team: usize,
    grade: Option<f64>,
    /// The grade of another assignment.
    essay: Option<f64>,
    pages: Vec<String>,
    comment: String,
    /// In minutes, on the system's clock.
    graded_at: Option<u32>,
}

struct Attempt {
    /// Grows over the whole course.
    number: usize,
    team: usize,
    source: String,
    is_late: bool,
}

struct Course {
    students: Vec<Student>,
    attempts: Vec<Attempt>,
    minute: u32,
}

trait System {
    fn download(&self, course: &Course) -> Files;
    fn class_list(&self, course: &Course) -> String;
    fn export(&self, course: &Course) -> String;
    fn upload_grades(&self, course: &mut Course, sheet: &str);
    fn upload_feedback(&self, course: &mut Course, name: &str, page: &str);
    /// Whether it can take a page for a student who handed nothing in.
    fn reaches_absentees(&self) -> bool {
        true
    }
    /// If not, the teacher enters the days late into the class list.
    fn tells_lateness(&self) -> bool {
        true
    }
    /// Whether a regrade has to begin with a new export.
    fn skips_stale_rows(&self) -> bool {
        false
    }
}

impl Student {
    /// An anonymous student has an id alone.
    fn is_named_on(&self, page: &str) -> bool {
        [("(", ")"), (">", "<")]
            .iter()
            .any(|(before, after)| page.contains(&format!("{before}{}{after}", self.id)))
    }

    fn name(&self) -> String {
        format!("{} {}", self.first, self.last)
    }
}

impl Course {
    /// Two groups, namesakes, a latecomer, one who will resubmit, and an absentee.
    fn new() -> Course {
        let people = [
            ("Ada", "Lovelace", 0),
            ("Bo", "Li", 0),
            ("Sam", "Smith", 1),
            ("Sam", "Smith", 2),
            ("Zoë", "O'Late", 3),
            ("Rene", "Again", 4),
            ("Cy", "Young", 4),
            ("Abe", "Absent", 5),
        ];
        let student =
            |(id, (first, last, team))| Student { id, first, last, team, ..Student::default() };
        let students = (7001..).zip(people).map(student).collect();
        let mut course = Course { students, attempts: Vec::new(), minute: 0 };
        for (team, works, is_late) in [
            (0, false, false),
            (0, true, false),
            (1, true, false),
            (2, false, false),
            (3, true, true),
            (4, false, false),
        ] {
            course.hand_in(team, works, is_late);
        }
        course
    }

    fn hand_in(&mut self, team: usize, works: bool, is_late: bool) {
        let number = 900 + self.attempts.len();
        let source = if works { python(Pick::Last) } else { crashing("oops") };
        self.attempts.push(Attempt {
            number,
            team,
            source: format!("{source}# {number}\n"),
            is_late,
        });
    }

    fn members(&self, team: usize) -> Vec<&Student> {
        self.students.iter().filter(|student| student.team == team).collect()
    }

    fn latest(&self, team: usize) -> Option<&Attempt> {
        self.attempts.iter().rfind(|attempt| attempt.team == team)
    }

    fn all_latest(&self) -> impl Iterator<Item = &Attempt> {
        (0..6).filter_map(|team| self.latest(team))
    }
}

fn table(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    let records = reader.has_headers(false).from_reader(text.as_bytes()).into_records();
    records.map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

fn cell(grade: Option<f64>) -> String {
    grade.map(|grade| format!("{grade:.2}")).unwrap_or_default()
}

pub fn unzipped(work: &Workspace, path: &str) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(work.path(path)).unwrap()).unwrap();
    let count = zip.len();
    let read = |at| {
        let (mut entry, mut page) = (zip.by_index(at).unwrap(), String::new());
        entry.read_to_string(&mut page).unwrap();
        (String::from_utf8(entry.name_raw().into()).unwrap(), page)
    };
    (0..count).map(read).collect()
}

fn import_and_play(work: &Workspace, system: &dyn System, course: &Course, flags: &str) {
    work.import(zip(&system.download(course)), flags);
    work.kalah(&format!(
        "tournament --bots class --against house:first --games 2 {PATIENT} --out run"
    ))
    .succeeds();
}

fn grade_and_upload(work: &Workspace, system: &dyn System, course: &mut Course) -> Finished {
    let graded = work.kalah("grade run --rubric rubric.toml --gradebook book.csv").succeeds();
    course.minute += 10;
    system.upload_grades(course, &work.read("run/gradebook.csv"));
    for (name, page) in unzipped(work, "run/feedback.zip") {
        system.upload_feedback(course, &name, &page);
    }
    graded
}

#[track_caller]
fn check(system: &dyn System, course: &Course, grades: [u8; 8], essay: Option<f64>) {
    for (student, grade) in course.students.iter().zip(grades) {
        assert_eq!((student.grade, student.essay), (Some(grade.into()), essay), "{}", student.id);
        if course.latest(student.team).is_none() && !system.reaches_absentees() {
            assert!(student.pages.is_empty());
            continue;
        }
        let newest = student.pages.last().unwrap_or_else(|| panic!("{} has no page", student.id));
        assert!(newest.contains(&format!(">{grade} of 100<")), "{}", student.id);
        for page in &student.pages {
            let named = course.students.iter().filter(|it| it.is_named_on(page));
            assert!(named.clone().any(|it| it.id == student.id), "{}", student.id);
            assert!(named.clone().all(|it| it.team == student.team), "{}", student.id);
        }
    }
}

/// Gives the course as it ends, if Python is there to play.
fn round_trip(system: &dyn System) -> Option<Course> {
    installed(&["python3"]).then_some(())?;
    let (work, mut course) = (Workspace::new(), Course::new());
    course.students[1].comment = "Well presented".into();
    work.write("rubric.toml", RUBRIC);
    work.write("list.csv", system.class_list(&course));
    work.write("book.csv", system.export(&course));
    import_and_play(&work, system, &course, &format!("--roster list.csv --due {DUE}"));
    grade_and_upload(&work, system, &mut course);
    check(system, &course, [100, 100, 100, 0, 90, 0, 0, 0], None);

    // The essays are graded meanwhile, and the teacher has only the old export and no class list.
    course.students.iter_mut().for_each(|student| student.essay = Some(7.0));
    course.hand_in(4, true, true);
    import_and_play(&work, system, &course, "");
    if !system.tells_lateness() {
        work.write("list.csv", system.class_list(&course));
        import_and_play(&work, system, &course, "--roster list.csv");
    }
    if system.skips_stale_rows() {
        grade_and_upload(&work, system, &mut course).says("download the worksheet again");
        assert_eq!(course.students[5].grade, Some(0.0));
        work.write("book.csv", system.export(&course));
    }
    grade_and_upload(&work, system, &mut course);
    check(system, &course, [100, 100, 100, 0, 90, 90, 90, 0], Some(7.0));
    assert_eq!(work.csv("class/roster.csv").len(), 8);
    Some(course)
}
