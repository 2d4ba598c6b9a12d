//! Moodle: `<full name>_<participant id>_assignsubmission_<plugin>`, as a folder or before a name.

use std::collections::BTreeMap;

use super::{Level, Submission, is_number};

#[derive(Debug, PartialEq)]
pub struct Name<'a> {
    student: &'a str,
    id: &'a str,
    plugin: &'a str,
    /// Empty for a folder.
    file: &'a str,
}

pub fn parse(name: &str) -> Option<Name<'_>> {
    let (owner, rest) = name.split_once("_assignsubmission_")?;
    let (plugin, file) = rest.split_once('_').unwrap_or((rest, ""));
    // The team of those who are in no group has no number.
    let numbered = owner.rsplit_once('_').filter(|(_, id)| is_number(id));
    let (student, id) = numbered.unwrap_or((owner, owner));
    Some(Name { student, id, plugin, file })
}

pub fn submissions(level: Level) -> Vec<Submission> {
    let (mut by_id, mut holders) = (BTreeMap::new(), BTreeMap::new());
    for (name, item) in level {
        let Some(Name { student, id, plugin, file }) = parse(&name) else { continue };
        // Teams and participants are numbered apart, so two names may have one number.
        let is_taken =
            holders.entry(id.to_owned()).or_insert_with(|| student.to_owned()) != student;
        let id = if is_taken { format!("{student}_{id}") } else { id.to_owned() };
        let submission = by_id.entry(id.clone()).or_insert_with(|| Submission::by(student, &id));
        match plugin {
            "file" => submission.uploads.extend(item.uploads_as(file)),
            _ => submission.repairs.push("left out a text entry".into()),
        }
    }
    by_id.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_and_flat_files_are_read() {
        for (end, file) in [("file", ""), ("file_", ""), ("file_my_bot.py", "my_bot.py")] {
            let expected = Name { student: "A B", id: "47", plugin: "file", file };
            assert_eq!(parse(&format!("A B_47_assignsubmission_{end}")), Some(expected));
        }
    }
}
