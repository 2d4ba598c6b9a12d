//! Gradescope: `submission_<id>/` folders, and a YAML file that says whose each is.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use yaml_rust2::parser::{Event, Parser};

use super::{Level, Submission, is_number};
use crate::course::import::archive::Archive;
use crate::course::roster::Student;
use crate::support::error::{Error, Result};

pub const METADATA: &str = "submission_metadata.yml";
/// The submitters come first. What follows is every result the autograder ever gave.
const KEPT_BYTES: usize = 1 << 18;

pub fn recognises(name: &str) -> bool {
    name == METADATA || name.strip_prefix("submission_").is_some_and(is_number)
}

pub fn submissions(mut level: Level, archive: &mut Archive) -> Result<Vec<Submission>> {
    let mut by_folder = BTreeMap::new();
    if let Some(metadata) = level.remove(METADATA) {
        let unreadable = || Error::input(format!("{METADATA} cannot be read; download it again"));
        let stream = archive.stream(metadata.uploads[0].entry).map_err(|_| unreadable())?;
        by_folder = read_metadata(BufReader::new(stream)).map_err(|_| unreadable())?;
    }
    for (name, item) in level {
        by_folder.entry(name).or_default().uploads.extend(item.uploads_as(""));
    }
    for (folder, submission) in by_folder.iter_mut().filter(|(_, it)| it.students.is_empty()) {
        submission.students = Submission::by(folder, folder).students;
        submission
            .problems
            .push(format!("{METADATA} names nobody: enter the student in roster.csv"));
    }
    Ok(by_folder.into_values().collect())
}

/// Reads one top-level key at a time, so that memory stays flat, and so that the stray `...`
/// lines and any damage stay within one submission.
fn read_metadata(mut file: impl BufRead) -> std::io::Result<BTreeMap<String, Submission>> {
    let (mut by_folder, mut block, mut line) = (BTreeMap::new(), String::new(), Vec::new());
    loop {
        line.clear();
        (&mut file).take(KEPT_BYTES as u64).read_until(b'\n', &mut line)?;
        if line.len() == KEPT_BYTES && !line.ends_with(b"\n") {
            file.skip_until(b'\n')?;
        }
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}');
        if line.is_empty() || text.trim_start_matches(['"', '\'']).starts_with("submission_") {
            by_folder.extend(read_block(&std::mem::take(&mut block)));
        }
        if line.is_empty() {
            return Ok(by_folder);
        }
        if block.len() < KEPT_BYTES && !matches!(text.trim_end(), "..." | "---") {
            block.push_str(text);
        }
    }
}

/// Takes what it can from the events. No tree is built, so no alias is ever expanded.
fn read_block(block: &str) -> Option<(String, Submission)> {
    let (mut folder, mut submission) = (None, Submission::default());
    // For each open collection: whether it is a mapping, and the key whose value comes next.
    let mut open = Vec::<(bool, Option<String>)>::new();
    let mut parser = Parser::new_from_str(block);
    while let Ok((event, _)) = parser.next_token() {
        let keys: Vec<&str> = open.iter().filter_map(|(_, key)| key.as_deref()).collect();
        match event {
            Event::StreamEnd => break,
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                let is_mapping = matches!(event, Event::MappingStart(..));
                if is_mapping && matches!(keys[..], [_, "submitters"]) {
                    submission.students.push(Student::default());
                }
                open.push((is_mapping, None));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            Event::Scalar(key, ..) if matches!(open.last(), Some((true, None))) => {
                folder.get_or_insert_with(|| key.clone());
                open.last_mut()?.1 = Some(key.trim_start_matches(':').to_owned());
                continue;
            }
            Event::Scalar(value, ..) if !matches!(value.as_str(), "~" | "null") => {
                match (&keys[..], submission.students.last_mut()) {
                    ([_, "created_at"], _) => submission.submitted = value.parse().ok(),
                    ([_, "submitters", "name"], Some(student)) => student.name = value,
                    ([_, "submitters", "sid"], Some(student)) => student.id = value,
                    ([_, "submitters", "email"], Some(student)) => student.email = value,
                    _ => {}
                }
            }
            _ => {}
        }
        if let Some((_, key)) = open.last_mut() {
            *key = None;
        }
    }
    for student in submission.students.iter_mut().filter(|student| student.id.is_empty()) {
        student.id = if student.email.is_empty() { &student.name } else { &student.email }.clone();
    }
    submission.students.retain(|student| !student.id.is_empty());
    let folder = folder.filter(|folder| recognises(folder))?;
    submission.attempt = folder.strip_prefix("submission_")?.parse().ok();
    Some((folder, submission))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metadata_is_read_past_stray_markers_and_damage() {
        let yaml = "---\nsubmission_1:\n  :submitters:\n  - :name: 'O''Neil, A'\n    :sid: 007\n\
            \x20 - :name: B\n    :sid:\n    :email: b@example.edu\n\
            \x20 :created_at: &1 2026-03-01 10:00:00.000000000 Z\n\
            \x20 :history:\n  - :submitters:\n    - :name: Earlier\n      :sid: 9\n\
            \x20 :results: [never closed\n...\nsubmission_2:\n  :submitters:\n  - :name: C\n    :sid: '3'\n";
        let read = read_metadata(yaml.as_bytes()).unwrap();
        let labels = |folder| read[folder].students.iter().map(Student::label).collect::<Vec<_>>();
        assert_eq!(labels("submission_1"), ["O'Neil, A (007)", "B (b@example.edu)"]);
        assert_eq!(read["submission_1"].submitted, "2026-03-01T10:00Z".parse().ok());
        assert_eq!(labels("submission_2"), ["C (3)"]);
    }
}
