//! `feedback.zip`: all pages, under the names by which a learning system finds their students.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::gradebook::{FilledCopy, System};
use super::imports::Imports;
use super::points::Grade;
use crate::course::import::{Imported, Layout};
use crate::course::names::words;
use crate::support::atomic;
use crate::support::error::{Error, IoContext, Result};

pub const FEEDBACK_ZIP: &str = "feedback.zip";

#[derive(Serialize)]
pub struct FeedbackZip {
    pub path: String,
    pub system: System,
    /// The students whose pages the system has no way to take.
    pub left_out: Vec<String>,
}

/// A file of the zip, and the grades of those who will see it.
struct Entry {
    name: String,
    readers: Vec<usize>,
}

/// `pages` has the path of each grade's page. `render` makes one that a group can share.
pub fn write(
    run_folder: &Path,
    grades: &[Grade],
    pages: &[PathBuf],
    imports: &Imports,
    gradebook: Option<&FilledCopy>,
    render: impl Fn(&Grade) -> Result<Vec<u8>>,
) -> Result<FeedbackZip> {
    let book = gradebook.map_or(System::Other, FilledCopy::system);
    let has_attachments = || grades.iter().any(|it| attachment(it, imports).is_some());
    let (system, entries) = match (imports.layout, gradebook) {
        (_, Some(worksheet)) if book == System::Moodle => {
            let rows = worksheet.participants.iter();
            (book, rows.map(|(at, it)| moodle_entry(*at, &it.name, &it.id)).collect())
        }
        (Some(Layout::Moodle), _) => (System::Moodle, moodle_entries(grades, imports)),
        (Some(Layout::Canvas), _) => (System::Canvas, canvas_entries(grades, imports)),
        (None, _) if book == System::Canvas && has_attachments() => {
            (book, canvas_entries(grades, imports))
        }
        _ => {
            let name =
                |page: &PathBuf| page.file_name().unwrap_or_default().to_string_lossy().into();
            let entry = |(at, page)| Entry { name: name(page), readers: vec![at] };
            (System::Other, pages.iter().enumerate().map(entry).collect())
        }
    };
    let (mut zip, mut is_sent) =
        (ZipWriter::new(Cursor::new(Vec::new())), vec![false; grades.len()]);
    for Entry { name, readers } in entries {
        let page = match readers[..] {
            [only] => fs::read(&pages[only]).reading(&pages[only])?,
            _ => match shared_grade(readers.iter().map(|&at| &grades[at])) {
                Some(grade) => render(&grade)?,
                None => continue,
            },
        };
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))
            .map_err(Error::host)?;
        zip.write_all(&page).map_err(Error::host)?;
        readers.iter().for_each(|&at| is_sent[at] = true);
    }
    let path = run_folder.join(FEEDBACK_ZIP);
    atomic::write(&path, &zip.finish().map_err(Error::host)?.into_inner())?;
    let left_out = grades.iter().zip(is_sent).filter(|(_, is_sent)| !is_sent);
    let left_out = left_out.map(|(grade, _)| grade.label()).collect();
    Ok(FeedbackZip { path: path.to_string_lossy().into_owned(), system, left_out })
}

/// The one grade of a whole group. None if a member's page would tell what is theirs alone.
fn shared_grade<'a>(members: impl Iterator<Item = &'a Grade> + Clone) -> Option<Grade> {
    let first = members.clone().next()?;
    let is_alike = |it: &Grade| {
        let points = |grade: &Grade| grade.parts.iter().map(|part| part.points).collect::<Vec<_>>();
        (it.grade, it.days_late, &it.adjustments, points(it))
            == (first.grade, first.days_late, &first.adjustments, points(first))
    };
    let student = members.clone().map(Grade::label).collect::<Vec<_>>().join("; ");
    members.clone().all(is_alike).then(|| Grade { student, id: String::new(), ..first.clone() })
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Moodle splits the name at underscores, and goes by the number alone.
fn moodle_entry(at: usize, name: &str, participant: &str) -> Entry {
    let plain =
        name.split(|it: char| !it.is_alphanumeric() && it != '-').filter(|it| !it.is_empty());
    let name: String = plain.collect::<Vec<_>>().join(" ").chars().take(40).collect();
    let name = if name.is_empty() { "Participant" } else { &name };
    Entry {
        name: format!("{name}_{participant}_assignsubmission_file_feedback.html"),
        readers: vec![at],
    }
}

/// With no worksheet, only a number from the download is known to be Moodle's.
fn moodle_entries(grades: &[Grade], imports: &Imports) -> Vec<Entry> {
    if !imports.had_worksheet {
        log::warn!(
            "without Moodle's worksheet, nobody counts as late, and {FEEDBACK_ZIP} takes each folder's number for a student's. If the work was handed in by teams, that sends pages to the wrong students. Give the worksheet with --gradebook."
        );
    }
    let is_known = |grade: &Grade| {
        let is_sender = |it: &Imported| it.sender.as_ref().is_some_and(|it| it.id == grade.id);
        let imported = imports.of_id(&grade.id).filter(|it| imports.had_worksheet || is_sender(it));
        is_number(&grade.id) && imported.is_some()
    };
    let known = grades.iter().enumerate().filter(|(_, grade)| is_known(grade));
    known.map(|(at, grade)| moodle_entry(at, &grade.student, &grade.id)).collect()
}

/// The id of the last file that the student, or their group, uploaded to Canvas.
fn attachment(grade: &Grade, imports: &Imports) -> Option<i64> {
    imports.of(&grade.id, &grade.bot)?.attempt
}

/// Canvas takes a file only with the id of one that was handed in, and shows it to all who handed
/// that one in. It takes the first two numbers of the name for the user and the attachment.
fn canvas_entries(grades: &[Grade], imports: &Imports) -> Vec<Entry> {
    let mut readers = BTreeMap::<i64, Vec<usize>>::new();
    for (at, grade) in grades.iter().enumerate() {
        if let Some(attachment) = attachment(grade, imports) {
            readers.entry(attachment).or_default().push(at);
        }
    }
    let entry = |(attachment, readers): (i64, Vec<usize>)| {
        let first = &grades[readers[0]];
        let sender = imports.of(&first.id, &first.bot).and_then(|it| it.sender.as_ref());
        let (name, user) = sender.map_or((&first.student, &first.id), |it| (&it.name, &it.id));
        let name: String = match name.starts_with("anon ") {
            true => "anon".into(),
            false => words(name).concat().chars().take(40).collect(),
        };
        let name = if name.contains(char::is_alphabetic) { name } else { format!("student{name}") };
        let is_id = !user.is_empty() && user.chars().all(char::is_alphanumeric);
        is_id.then(|| Entry { name: format!("{name}_{user}_{attachment}_feedback.html"), readers })
    };
    readers.into_iter().filter_map(entry).collect()
}
