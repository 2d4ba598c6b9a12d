//! The systems for which pages are handed out by the teacher. Their grades go into a sheet in
//! which, as in Canvas, every cell that differs is taken for a change.

use super::{Attempt, Course, Student, System, cell, round_trip, table};
use crate::downloads::{Files, file};

#[derive(Clone, Copy, PartialEq)]
enum Other {
    Gradescope,
    Blackboard,
    Brightspace,
    Github,
    Autolab,
}

impl Other {
    /// The name of a group, for systems that have none for a student who works alone.
    fn team(course: &Course, team: usize) -> Option<String> {
        (course.members(team).len() > 1).then(|| format!("Team {team}"))
    }

    fn entry(self, course: &Course, attempt: &Attempt) -> (String, Vec<u8>) {
        let (Attempt { number, is_late, .. }, first) = (attempt, course.members(attempt.team)[0]);
        let (day, minute, id) = (1 + u8::from(*is_late), number % 100, first.id);
        let team = Other::team(course, attempt.team);
        let name = match self {
            Other::Gradescope => format!("export/submission_{number}/bot.py"),
            Other::Blackboard => {
                let owner = team.unwrap_or(id.to_string());
                format!("Mancala_{owner}_attempt_2026-03-0{day}-10-{minute:02}-00_bot.py")
            }
            Other::Brightspace => {
                let owner = team.unwrap_or(first.name());
                format!("{}-777 - {owner} - Mar {day}, 2026 10{minute:02} AM/bot.py", id - 6000)
            }
            Other::Github => {
                let owner =
                    team.map_or(format!("gh-{id}"), |it| it.to_lowercase().replace(' ', "-"));
                format!("lab-3-{owner}/bot.py")
            }
            Other::Autolab => format!("s{id}@example.edu_{}_bot.py", number - 895),
        };
        file(&name, &attempt.source)
    }
}

impl System for Other {
    fn download(&self, course: &Course) -> Files {
        if !matches!(self, Other::Gradescope | Other::Github) {
            return course.attempts.iter().map(|attempt| self.entry(course, attempt)).collect();
        }
        let mut files: Files = course.all_latest().map(|it| self.entry(course, it)).collect();
        let mut metadata = String::new();
        for attempt in course.all_latest().filter(|_| *self == Other::Gradescope) {
            metadata += &format!("submission_{}:\n  :submitters:\n", attempt.number);
            for it in course.members(attempt.team) {
                metadata += &format!("  - :name: {}\n    :sid: '{}'\n", it.name(), it.id);
            }
            // Midnight in Berlin is at 23:00 UTC.
            let hour = if attempt.is_late { 23 } else { 22 };
            metadata += &format!("  :created_at: 2026-03-01 {hour}:30:00.000000000 Z\n");
        }
        files.extend(
            (!metadata.is_empty()).then(|| file("export/submission_metadata.yml", metadata)),
        );
        files
    }

    fn class_list(&self, course: &Course) -> String {
        let row = |it: &Student| {
            let (id, name, team) =
                (it.id, it.name(), Other::team(course, it.team).unwrap_or_default());
            let days = course.latest(it.team).map_or(0, |it| u8::from(it.is_late));
            match self {
                Other::Gradescope | Other::Blackboard => format!("{id},{name},{team}\n"),
                // Only the namesakes need the number of their folders.
                Other::Brightspace if it.first == "Sam" => {
                    format!("#{id},{name},{team},{}\n", id - 6000)
                }
                Other::Brightspace => format!("#{id},{name},{team},\n"),
                Other::Github => format!("{id},gh-{id},{},{name},{team},{days}\n", id + 1),
                Other::Autolab => format!("{id},S{id}@example.edu,{name},{team},{days}\n"),
            }
        };
        let header = match self {
            Other::Gradescope | Other::Blackboard => "id,name,group\n",
            Other::Brightspace => "OrgDefinedId,name,group,user id\n",
            Other::Github => "identifier,github_username,github_id,name,group_name,days late\n",
            Other::Autolab => "id,email,name,group,days late\n",
        };
        course.students.iter().map(row).fold(header.to_owned(), |list, row| list + &row)
    }

    fn export(&self, course: &Course) -> String {
        let (header, mark) = match self {
            Other::Blackboard => (
                "Username,Last Name,First Name,Essay [Total Pts: 10 Score] |70,Mancala [Total Pts: 100 Score] |71,Availability\n",
                "",
            ),
            Other::Brightspace => (
                "OrgDefinedId,Last Name,First Name,Essay Points Grade <Numeric MaxPoints:10>,\
                 Mancala Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n",
                "#",
            ),
            _ => ("ID,Last Name,First Name,Section,Mancala,Remark\n", ""),
        };
        let row = |it: &Student| {
            format!(
                "{mark}{},{},{},{},{},{mark}\n",
                it.id,
                it.last,
                it.first,
                cell(it.essay),
                cell(it.grade)
            )
        };
        course.students.iter().map(row).fold(header.to_owned(), |sheet, row| sheet + &row)
    }

    fn upload_grades(&self, course: &mut Course, sheet: &str) {
        let rows = table(sheet);
        for row in &rows[1..] {
            assert!(*self != Other::Brightspace || row.last().unwrap() == "#");
            let is_it = |it: &&mut Student| it.id.to_string() == row[0].trim_start_matches('#');
            let student = course.students.iter_mut().find(is_it).unwrap();
            for (heading, text) in rows[0].iter().zip(row) {
                match heading.split(' ').next() {
                    Some("Essay") => student.essay = text.parse().ok(),
                    Some("Mancala") => student.grade = text.parse().ok(),
                    _ => {}
                }
            }
        }
    }

    /// The teacher goes by the student whom the page names.
    fn upload_feedback(&self, course: &mut Course, _: &str, page: &str) {
        let named = course.students.iter_mut().filter(|it| it.is_named_on(page));
        let [student] = &mut named.collect::<Vec<_>>()[..] else {
            panic!("a page names one student")
        };
        student.pages.push(page.into());
    }

    fn tells_lateness(&self) -> bool {
        !matches!(self, Other::Github | Other::Autolab)
    }
}

#[test]
fn gradescope() {
    round_trip(&Other::Gradescope);
}

#[test]
fn blackboard() {
    round_trip(&Other::Blackboard);
}

#[test]
fn brightspace() {
    round_trip(&Other::Brightspace);
}

#[test]
fn github_classroom() {
    round_trip(&Other::Github);
}

#[test]
fn autolab() {
    round_trip(&Other::Autolab);
}
