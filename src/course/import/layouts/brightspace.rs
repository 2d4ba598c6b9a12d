//! Brightspace: `<user>-<assignment> - <name> - Mar 1, 2026 926 PM`, as a folder or before a file.

use std::collections::BTreeMap;

use jiff::civil::DateTime;

use super::{Level, Submission, is_number, last_attempt};
use crate::course::import::due::Timestamp;
use crate::course::import::paths::safe_name;

const JOINT: &str = " - ";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[derive(Debug, PartialEq)]
pub struct Name {
    student: String,
    id: String,
    time: DateTime,
    /// Empty for a folder.
    file: String,
}

pub fn parse(name: &str) -> Option<Name> {
    let parts: Vec<&str> = name.split(JOINT).collect();
    let (id, _) = parts[0].split_once('-').filter(|(id, rest)| is_number(id) && is_number(rest))?;
    let (at, time) = (2..parts.len()).find_map(|at| Some((at, parse_time(parts[at])?)))?;
    let (student, file) = (parts[1..at].join(JOINT), safe_name(&parts[at + 1..].join(JOINT)));
    Some(Name { student, id: id.into(), time, file })
}

/// The day and the month come in either order, and the time has lost its colon.
fn parse_time(text: &str) -> Option<DateTime> {
    let text = text.to_lowercase().replace([':', '_', '.'], "").replace(',', " ");
    let words: Vec<&str> = text.split_whitespace().collect();
    let [first, second, year, clock, ref half @ ..] = words[..] else { return None };
    let (day, month) = if is_number(first) { (first, second) } else { (second, first) };
    let month = MONTHS.iter().position(|it| month.starts_with(it))? + 1;
    let clock: i16 = clock.parse().ok().filter(|clock| (0..2400).contains(clock))?;
    let hour = match half {
        [] => clock / 100,
        ["am"] => clock / 100 % 12,
        ["pm"] => clock / 100 % 12 + 12,
        _ => return None,
    };
    let (year, day) = (year.parse().ok()?, day.parse().ok()?);
    DateTime::new(year, month as i8, day, hour as i8, (clock % 100) as i8, 0, 0).ok()
}

pub fn submissions(level: Level) -> Vec<Submission> {
    let mut by_id = BTreeMap::<String, BTreeMap<DateTime, Submission>>::new();
    for (name, item) in level {
        let Some(Name { student, id, time, file }) = parse(&name) else { continue };
        let submitted = Timestamp::on_local_clock(time);
        let new = Submission {
            submitted: Some(submitted),
            attempt: Some(submitted.seconds()),
            ..Submission::by(&student, &id)
        };
        by_id
            .entry(id)
            .or_default()
            .entry(time)
            .or_insert(new)
            .uploads
            .extend(item.uploads_as(&file));
    }
    by_id.into_values().filter_map(|it| last_attempt(it.into_values().collect())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_apart() {
        for (rest, student, time, file) in [
            ("A B - Mar 1, 2026 926 PM", "A B", "2026-03-01T21:26", ""),
            ("A B - Mar 1, 2026 1205 AM - my - bot.py", "A B", "2026-03-01T00:05", "my - bot.py"),
            ("N01 - A B - 1 March, 2026 1205 PM - b.py", "N01 - A B", "2026-03-01T12:05", "b.py"),
            ("A B - 01 March 2026 2126", "A B", "2026-03-01T21:26", ""),
        ] {
            let (student, file) = (student.into(), file.into());
            let expected = Name { student, id: "47".into(), time: time.parse().unwrap(), file };
            assert_eq!(parse(&format!("47-900 - {rest}")), Some(expected), "{rest}");
        }
        assert_eq!(parse("47-900 - A B - Feb 30, 2026 926 PM"), None);
    }
}
