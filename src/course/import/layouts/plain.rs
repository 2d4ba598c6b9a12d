//! One folder, archive or source file for each student, who is known by its name.

use std::collections::BTreeMap;

use super::{Item, Level, Submission};
use crate::course::import::paths::{is_archive, is_build_file, is_program, stem};
use crate::support::error::{Error, Result};

pub(super) fn may_be_submission(name: &str, item: &Item) -> bool {
    item.is_folder || is_archive(name) || is_program(name)
}

/// Whether these are the files of one project, which must not each become a student.
pub(super) fn is_one_submission(level: &Level) -> bool {
    let is_typical = |(name, item): (&String, &Item)| match item.is_folder {
        true => name == "src",
        false => {
            let is_main = ["bot", "main", "mybot"].contains(&stem(name).to_lowercase().as_str());
            is_build_file(name) || is_program(name) && is_main
        }
    };
    // A class may lie beside the teacher's own Makefile.
    let packed = level.iter().filter(|(name, item)| item.is_folder || is_archive(name)).count();
    level.iter().any(is_typical) && packed < 5
}

pub(super) fn submissions(level: Level, unclaimed: &mut Vec<(String, usize)>) -> Vec<Submission> {
    let mut by_name = BTreeMap::new();
    for (name, item) in level {
        if !may_be_submission(&name, &item) || !item.is_folder && is_build_file(&name) {
            unclaimed.push((name, item.uploads[0].entry));
            continue;
        }
        let (student, kept_name) =
            if item.is_folder { (&*name, "") } else { (stem(&name), &*name) };
        let new =
            || Submission { own_name: Some(student.into()), ..Submission::by(student, student) };
        let submission = by_name.entry(student.to_owned()).or_insert_with(new);
        submission.uploads.extend(item.uploads_as(kept_name));
    }
    by_name.into_values().collect()
}

/// Names that an unknown system made may stand for attempts rather than students, and are no ids.
/// Those with a time or two ids in them are refused; those with one id beside a name get a warning.
pub fn check_names(submissions: &[Submission]) -> Result<()> {
    let names: Vec<&str> = submissions.iter().filter_map(|it| it.own_name.as_deref()).collect();
    let mostly = |is_so: &dyn Fn(&str) -> bool| {
        let found: Vec<&&str> = names.iter().filter(|name| is_so(name)).collect();
        found.first().filter(|_| 2 * found.len() > names.len()).map(|name| **name)
    };
    let numbers = |name: &str| -> Vec<usize> {
        name.split(|it: char| !it.is_ascii_digit()).map(str::len).filter(|&it| it > 0).collect()
    };
    // What all names have in common, such as `cs101-2026-`, says nothing of a student.
    let shared = |first: &str| {
        let ends = first.rmatch_indices(['-', '_', ' ']).map(|(at, _)| at + 1);
        ends.into_iter()
            .find(|&end| names.len() > 1 && names.iter().all(|it| it.starts_with(&first[..end])))
    };
    let start = names.first().copied().and_then(shared).unwrap_or(0);
    let is_stamped = |name: &str| {
        let numbers = numbers(&name[start..]);
        let is_more_than_an_id = numbers.len() > 1 || name[start..].contains(char::is_alphabetic);
        is_more_than_an_id
            && numbers.iter().sum::<usize>() >= if numbers.len() > 1 { 8 } else { 12 }
    };
    let is_composed = |name: &str| {
        let fields = name[start..].split(['_', '-', '@']).count();
        name.ends_with(')') || fields > 2 && !numbers(&name[start..]).is_empty()
    };
    let advice =
        "If each is one student's, give a class list with --roster, or add --layout plain.";
    if let Some(name) = mostly(&is_stamped) {
        return Err(Error::input(format!(
            "names such as `{name}` look machine-made, but fit no layout that kalah knows, so it cannot tell students from attempts. {advice} If not, put each student's work into a folder named by their id. Nothing was imported."
        )));
    }
    if let Some(name) = mostly(&is_composed) {
        log::warn!(
            "names such as `{name}` look machine-made, but fit no layout that kalah knows, so each is taken for a student's id. {advice}"
        );
    }
    Ok(())
}
