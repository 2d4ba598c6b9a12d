//! Canvas with a group assignment. The rules are those of `instructure/canvas-lms`: its
//! `GradebookImporter`, `ContentZipper`, and the assignment's `generate_comments_from_files`.

use super::{Course, System, cell, round_trip, table};
use crate::downloads::{Files, file};

struct Canvas;

impl System for Canvas {
    fn download(&self, course: &Course) -> Files {
        let entry = |attempt: &super::Attempt| {
            // The member who stands for a group may change between downloads.
            let members = course.members(attempt.team);
            let member = members[attempt.number % members.len()];
            let late = if attempt.is_late { "_LATE" } else { "" };
            let name = format!(
                "projectgroup{}{late}_{}_{}_bot.py",
                attempt.team, member.id, attempt.number
            );
            file(&name, &attempt.source)
        };
        course.all_latest().map(entry).collect()
    }

    fn class_list(&self, course: &Course) -> String {
        let mut list =
            "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
                .to_owned();
        // Each SIS id is another student's Canvas id.
        for it in &course.students {
            let (id, team) = (it.id, it.team);
            list += &format!(
                "\"{}, {}\",{id},{},l{id},One,Project Group {team},{team},\n",
                it.last,
                it.first,
                id + 1
            );
        }
        list
    }

    fn export(&self, course: &Course) -> String {
        let mut sheet = "Student,ID,SIS User ID,SIS Login ID,Section,Notes,Essay (70),Mancala (71),Current Score\n\
            ,,,,,,,Manual Posting,\n    Points Possible,,,,,,10.00,100.00,(read only)\n".to_owned();
        for it in &course.students {
            let (id, essay, grade) = (it.id, cell(it.essay), cell(it.grade));
            sheet += &format!(
                "\"{}, {}\",{id},{},l{id},One,,{essay},{grade},\n",
                it.last,
                it.first,
                id + 1
            );
        }
        sheet + "\"Student, Test\",7999,,abc,One,,,,\n"
    }

    /// Every cell that differs is a change, and a change of this grade is the whole group's.
    fn upload_grades(&self, course: &mut Course, sheet: &str) {
        let rows = table(sheet);
        assert_eq!(rows[0][..5], ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]);
        let before = course.students.clone();
        for row in rows[1..].iter().filter(|row| !row[0].contains("Points Possible")) {
            let at =
                before.iter().position(|it| it.id.to_string() == row[1]).expect("a known student");
            for (heading, text) in rows[0].iter().zip(row).skip(5) {
                let new = (!text.is_empty()).then(|| text.parse().unwrap());
                match heading.as_str() {
                    "Mancala (71)" if new == before[at].grade => {}
                    "Mancala (71)" => {
                        let group =
                            course.students.iter_mut().filter(|it| it.team == before[at].team);
                        group.for_each(|member| member.grade = new);
                    }
                    "Essay (70)" => course.students[at].essay = new,
                    other => panic!("the upload would change the column {other}"),
                }
            }
        }
    }

    /// The first two numbers are a user and one of their attachments. The whole group gets the file.
    fn upload_feedback(&self, course: &mut Course, name: &str, page: &str) {
        let numbers: Vec<usize> = name.split('_').filter_map(|part| part.parse().ok()).collect();
        let team =
            course.students.iter().find(|it| it.id == numbers[0]).expect("a known user").team;
        assert_eq!(course.latest(team).map(|attempt| attempt.number), Some(numbers[1]), "{name}");
        let group = course.students.iter_mut().filter(|student| student.team == team);
        group.for_each(|member| member.pages.push(page.into()));
    }

    fn reaches_absentees(&self) -> bool {
        false
    }
}

#[test]
fn every_student_ends_with_their_grade_and_one_page_for_each_upload() {
    let Some(course) = round_trip(&Canvas) else { return };
    assert!(course.students[..7].iter().all(|student| student.pages.len() == 2));
}
