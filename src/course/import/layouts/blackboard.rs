//! Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each attempt.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::DateTime;

use super::{Item, Level, Submission, last_attempt};
use crate::course::import::archive::Archive;
use crate::course::import::due::Timestamp;
use crate::course::import::paths::{SafePath, safe_name};
use crate::course::roster::Student;
use crate::support::text;

const TIME_LENGTH: usize = "2026-03-01-23-59-00".len();
const MAX_RECEIPT_BYTES: u64 = 1 << 20;

pub struct Name<'a> {
    /// The assignment and the username, either of which may hold underscores.
    owner: &'a str,
    time: DateTime,
    /// None for the receipt.
    file: Option<&'a str>,
}

pub fn parse(name: &str) -> Option<Name<'_>> {
    name.match_indices("_attempt_").find_map(|(at, mark)| {
        let (time, rest) = name[at + mark.len()..].split_at_checked(TIME_LENGTH)?;
        let time = DateTime::strptime("%Y-%m-%d-%H-%M-%S", time).ok()?;
        let file = if rest == ".txt" { None } else { Some(rest.strip_prefix('_')?) };
        Some(Name { owner: &name[..at], time, file })
    })
}

#[derive(Default)]
struct Attempt {
    receipt: Option<usize>,
    /// Each with its name in the download, and that name's last part.
    files: Vec<(String, String, Item)>,
}

pub fn submissions(level: Level, archive: &mut Archive) -> Vec<Submission> {
    let mut by_owner = BTreeMap::<String, BTreeMap<DateTime, Attempt>>::new();
    for (name, item) in level {
        let Some(Name { owner, time, file }) = parse(&name) else { continue };
        let attempt = by_owner.entry(owner.to_owned()).or_default().entry(time).or_default();
        match file {
            Some(file) => attempt.files.push((name.clone(), safe_name(file), item)),
            None => attempt.receipt = item.uploads.first().map(|upload| upload.entry),
        }
    }
    let assignment = assignment_length(&by_owner.keys().collect::<Vec<_>>());
    let mut read = |username: &str, (time, attempt): (DateTime, Attempt)| {
        let receipt =
            attempt.receipt.map(|entry| Receipt::read(archive, entry)).unwrap_or_default();
        let mut submission = Submission::by(username, username);
        if !receipt.students.is_empty() {
            submission.students = receipt.students;
        }
        let submitted = Timestamp::on_local_clock(time);
        (submission.submitted, submission.attempt) = (Some(submitted), Some(submitted.seconds()));
        for (name, file, item) in attempt.files {
            submission
                .uploads
                .extend(item.uploads_as(receipt.originals.get(&name).unwrap_or(&file)));
        }
        submission
    };
    let latest = by_owner.into_iter().filter_map(|(owner, attempts)| {
        last_attempt(attempts.into_iter().map(|it| read(&owner[assignment..], it)).collect())
    });
    latest.collect()
}

/// The length of `<assignment>_`, for attempts that have no receipt.
fn assignment_length(owners: &[&String]) -> usize {
    let Some(first) = owners.first() else { return 0 };
    let mut ends = first.rmatch_indices('_').map(|(at, _)| at + 1);
    ends.find(|&end| owners.iter().all(|it| it.len() > end && it.starts_with(&first[..end])))
        .unwrap_or(0)
}

#[derive(Default)]
struct Receipt {
    students: Vec<Student>,
    /// The student's name for each file, by the name that Blackboard gave it.
    originals: HashMap<String, String>,
}

impl Receipt {
    /// A receipt only adds to what the names say, so one that cannot be read is empty.
    fn read(archive: &mut Archive, entry: usize) -> Receipt {
        let is_small = archive.entries[entry].size <= MAX_RECEIPT_BYTES;
        let bytes = is_small.then(|| archive.read(entry).ok()).flatten().unwrap_or_default();
        let (text, _) = text::decode_text(&archive.entries[entry].path.text, &bytes);
        let mut receipt = Receipt::default();
        // Only the first lines are Blackboard's own: further down is what the student typed.
        for line in text.lines().map_while(|line| line.trim().strip_prefix("Name:")) {
            let person = line.trim().strip_suffix(')').and_then(|line| line.rsplit_once('('));
            let person = person.filter(|(_, id)| !id.is_empty());
            receipt.students.extend(
                person.into_iter().flat_map(|(name, id)| Submission::by(name, id).students),
            );
        }
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        for pair in lines.windows(2) {
            if let Some(original) = pair[0].strip_prefix("Original filename:")
                && let Some(stored) = pair[1].strip_prefix("Filename:")
            {
                let original = SafePath::new(original.trim()).text;
                let name = crate::course::import::paths::name_of(&original);
                if !name.is_empty() {
                    receipt.originals.insert(safe_name(stored.trim()), name.to_owned());
                }
            }
        }
        receipt
    }
}
