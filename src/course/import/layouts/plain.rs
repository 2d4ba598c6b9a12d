//! One folder, archive or source file for each student, who is known by its name.

use std::collections::BTreeMap;

use super::{Item, Level, Submission};
use crate::course::import::paths::{is_archive, is_build_file, is_program, stem};

pub fn may_be_submission(name: &str, item: &Item) -> bool {
    item.is_folder || is_archive(name) || is_program(name)
}

/// Whether these are the files of one project, which must not each become a student.
pub fn is_one_submission(level: &Level) -> bool {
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

pub fn submissions(level: Level, unclaimed: &mut Vec<(String, usize)>) -> Vec<Submission> {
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
