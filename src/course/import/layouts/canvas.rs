//! Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder.

use std::collections::BTreeMap;

use super::{Level, Submission, Upload, is_number};
use crate::course::import::paths::{is_archive, is_program, safe_name};

const UUID_LENGTH: usize = 36;

#[derive(Debug, PartialEq)]
pub struct Name {
    student: String,
    id: String,
    late: bool,
    /// The attachment's id and the file's name; none for a text or link entry.
    file: Option<(i64, String)>,
}

pub fn parse(name: &str) -> Option<Name> {
    let parts: Vec<&str> = name.split('_').collect();
    let is_late = |part: &&str| part.eq_ignore_ascii_case("late");
    let is_anonymous = |at: usize| parts[..at].iter().filter(|it| !is_late(it)).eq(&["anon"]);
    let is_entry = |at: usize| matches!(parts[at + 1..], ["text.html" | "link.html"]);
    let has_file = |at: usize| at + 2 < parts.len() && is_number(parts[at + 1]);
    let mut places = (1..parts.len()).filter(|&at| {
        (is_number(parts[at]) || is_anonymous(at) && !is_late(&parts[at]))
            && (is_entry(at) || has_file(at))
    });
    let first = places.next()?;
    // In `team_3_4711_90210_Bot.java`, the 3 belongs to the name.
    let is_in_name = parts[first].len() < 3 && !is_late(&parts[first - 1]) && !is_anonymous(first);
    let next = places.next().filter(|&next| is_in_name && next == first + 1);
    let at = next.filter(|&next| is_entry(next) || parts[next + 1].len() > 2).unwrap_or(first);

    let late = at > 1 && (is_late(&parts[at - 1]) || is_anonymous(at));
    let student = match is_anonymous(at) {
        true => format!("anon {}", parts[at]),
        false => parts[..at - usize::from(late)].join("_"),
    };
    let file = match is_entry(at) {
        true => None,
        false => Some((parts[at + 1].parse().ok()?, safe_name(&parts[at + 2..].join("_")))),
    };
    Some(Name { student, id: parts[at].to_owned(), late, file })
}

/// `Bot.java` for `Bot-1.java`. From the eighth upload on, Canvas adds a UUID and no number.
fn unnumbered(file: &str) -> Option<String> {
    let ends = file.match_indices('.').map(|(dot, _)| dot).chain([file.len()]);
    ends.map(|end| file.split_at(end)).find_map(|(stem, extension)| {
        let uuid = stem.split_at_checked(stem.len().saturating_sub(UUID_LENGTH + 1));
        let before_uuid = uuid.filter(|(_, end)| {
            end.split('-').map(str::len).eq([0, 8, 4, 4, 4, 12])
                && end.chars().all(|character| character == '-' || character.is_ascii_hexdigit())
        });
        let before_number = stem.rsplit_once('-').filter(|(_, n)| is_number(n) && n.len() < 3);
        let (original, _) = before_uuid.or(before_number).filter(|(stem, _)| !stem.is_empty())?;
        Some(format!("{original}{extension}"))
    })
}

pub fn submissions(level: Level) -> Vec<Submission> {
    let mut by_id = BTreeMap::new();
    for (name, item) in level {
        let Some(Name { student, id, late, file }) = parse(&name) else { continue };
        let new = || (Submission::by(&student, &id), Vec::new());
        let (submission, files) = by_id.entry(id.clone()).or_insert_with(new);
        submission.marked_late |= late;
        match file {
            Some((attachment, file)) => {
                submission.attempt = submission.attempt.max(Some(attachment));
                files.extend(item.uploads_as(&file).map(|upload| (attachment, upload)));
            }
            None => submission.repairs.push("left out a text or link entry".into()),
        }
    }
    by_id.into_values().map(|(submission, files)| with_latest(submission, files)).collect()
}

/// Of the uploads of one file, the last counts. Numbered data files may be a series, and all stay.
fn with_latest(mut submission: Submission, mut files: Vec<(i64, Upload)>) -> Submission {
    files.sort_by_key(|(attachment, _)| std::cmp::Reverse(*attachment));
    let mut seen = std::collections::HashSet::new();
    for (_, mut upload) in files {
        upload.unnumbered = unnumbered(&upload.path).filter(|_| !upload.path.contains('/'));
        let original = upload.unnumbered.as_ref().filter(|it| is_program(it) || is_archive(it));
        if seen.insert(original.unwrap_or(&upload.path).clone()) {
            submission.uploads.push(upload);
        } else {
            submission.repairs.push(format!("left out an earlier upload, {}", upload.path));
        }
    }
    submission
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_apart() {
        for (name, student, id, late, file) in [
            ("doejo_47_900_my_bot.py", "doejo", "47", false, Some("my_bot.py")),
            ("doejo_LATE_47_900_1_2_b.py", "doejo", "47", true, Some("1_2_b.py")),
            ("doejo_47_900_1_b.py", "doejo", "47", false, Some("1_b.py")),
            ("team_3_4711_90210_Bot.java", "team_3", "4711", false, Some("Bot.java")),
            ("LATE_anon_aB3x9_900_b.py", "anon aB3x9", "aB3x9", true, Some("b.py")),
            ("anon_LATE_47_900_b.py", "anon 47", "47", true, Some("b.py")),
            ("anon_47_900_b.py", "anon 47", "47", false, Some("b.py")),
            ("doejo_LATE_47_link.html", "doejo", "47", true, None),
        ] {
            let file = file.map(|file| (if id == "4711" { 90210 } else { 900 }, file.into()));
            let expected = Name { student: student.into(), id: id.into(), late, file };
            assert_eq!(parse(name), Some(expected), "{name}");
        }
        assert_eq!(parse("doe_47_bot.py"), None);
    }

    #[test]
    fn a_second_upload_gets_its_name_back() {
        for (file, original) in [
            ("Bot-1.java", Some("Bot.java")),
            ("bot-2.tar.gz", Some("bot.tar.gz")),
            ("bot.tar-1.gz", Some("bot.tar.gz")),
            ("Makefile-3", Some("Makefile")),
            ("Bot-0a1b2c3d-0000-4000-8000-0123456789ab.java", Some("Bot.java")),
            ("my-bot.py", None),
            ("book-2026.txt", None),
        ] {
            assert_eq!(unnumbered(file).as_deref(), original, "{file}");
        }
    }
}
