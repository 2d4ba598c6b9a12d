//! Deciding whom each submission belongs to, and what its bot is called.

use std::collections::{HashMap, HashSet};

use super::class_list::merged;
use super::history::History;
use super::layouts::Submission;
use super::paths::is_bot_folder_name;
use crate::course::names::{are_strangers, id_key, words};
use crate::course::roster::{Roster, Student, students_called};
use crate::support::error::{Error, Result};
use crate::support::text::{did_you_mean, is_windows_device};

const MAX_NAME_CHARACTERS: usize = 40;

/// Leaves each student in the last of their submissions only.
pub fn keep_latest(submissions: &mut Vec<Submission>) {
    submissions.sort_by_key(|it| std::cmp::Reverse(it.attempt));
    let mut places = HashMap::new();
    for at in 0..submissions.len() {
        for student in std::mem::take(&mut submissions[at].students) {
            match places.get(&student.id) {
                Some(&later) if later != at => {
                    let later: &mut Submission = &mut submissions[later];
                    later
                        .repairs
                        .push(format!("passed over an earlier submission by {}", student.label()));
                }
                Some(_) => {}
                None => {
                    places.insert(student.id.clone(), at);
                    submissions[at].students.push(student);
                }
            }
        }
    }
    submissions.retain(|submission| !submission.students.is_empty());
}

/// The student or group that `--student` and `--id` mean, or else a new student.
pub fn find_or_add(roster: &Roster, name: Option<&str>, id: Option<&str>) -> Result<Vec<Student>> {
    let students = &roster.students;
    let typed = id.or(name).unwrap_or_default().trim();
    let mut found = students_called(students, typed);
    found.retain(|&at| id.is_none() || id_key(&students[at].id) == id_key(typed));
    if let Some(&first) = found.first() {
        let bot = &students[first].bot;
        if found.iter().any(|&at| students[at].bot != *bot) {
            let labels: Vec<String> = found.iter().map(|&at| students[at].label()).collect();
            return Err(Error::input(format!(
                "`{typed}` may be {}; give --id",
                labels.join(" or ")
            )));
        }
        if let (Some(name), Some(_)) = (name, id) {
            let named = students_called(students, name);
            let is_other = match named.is_empty() {
                true => are_strangers(name, &students[first].name),
                false => named.iter().all(|&at| students[at].bot != *bot),
            };
            if is_other {
                return Err(Error::input(format!(
                    "roster.csv gives that id to {}, and not to {name}; correct --id or --student",
                    students[first].label()
                )));
            }
        }
        let is_member =
            |&(at, it): &(usize, &Student)| at == first || !bot.is_empty() && it.bot == *bot;
        let members = students.iter().enumerate().filter(is_member);
        return Ok(members
            .map(|(_, it)| Student {
                bot: it.bot.clone(),
                days_late: None,
                ..merged(Student { id: it.id.clone(), ..Student::default() }, it, true)
            })
            .collect());
    }
    if typed.is_empty() || id.is_none() && !students.is_empty() {
        let known = students.iter().flat_map(|student| [&student.name, &student.bot]);
        return Err(Error::input(format!(
            "`{typed}` is not in the roster.{} To add a new student, give --id as well.",
            did_you_mean(typed, known)
        )));
    }
    Ok(Submission::by(name.unwrap_or(typed), typed).students)
}

/// A bot's name for each submission: the one that a student of it already has, or a new one.
pub fn bot_names(
    submissions: &[Submission],
    roster: &Roster,
    history: &History,
) -> Result<Vec<String>> {
    let in_roster = roster.bots_by_id();
    let known = |student: &Student| {
        (Some(&*student.bot).filter(|bot| !bot.is_empty()))
            .or_else(|| in_roster.of(student))
            .or_else(|| history.of(student).map(|imported| &*imported.bot))
            .map(str::to_owned)
    };
    let mut claimed = HashSet::new();
    // A folder stays with those whose work is in it.
    let is_new = |it: &Submission| it.students.iter().all(|it| history.of(it).is_none());
    let mut order: Vec<usize> = (0..submissions.len()).collect();
    order.sort_by_key(|&at| (submissions[at].is_absent(), is_new(&submissions[at])));
    let mut kept: Vec<Option<String>> = vec![None; submissions.len()];
    for at in order {
        let mut own = submissions[at].students.iter().filter_map(known);
        kept[at] = own.find(|bot| claimed.insert(bot.to_lowercase()));
    }
    if let Some(bot) = kept.iter().flatten().find(|bot| !is_bot_folder_name(bot)) {
        return Err(Error::input(format!(
            "roster.csv has the bot `{bot}`, which cannot be a folder's name; correct it there"
        )));
    }
    claimed.extend(roster.students.iter().map(|row| row.bot.to_lowercase()));
    claimed.extend(history.students.values().map(|imported| imported.bot.to_lowercase()));

    let mut wanted = HashMap::<String, usize>::new();
    for (submission, _) in submissions.iter().zip(&kept).filter(|(_, kept)| kept.is_none()) {
        *wanted.entry(plain_name(submission)).or_default() += 1;
    }
    let mut new_name = |submission: &Submission| {
        let plain = plain_name(submission);
        // Students of one name all get their id, so that none is taken for the other.
        let with_id = format!("{plain}-{}", slug(&submission.students[0].id));
        let is_unique = wanted[&plain] == 1 && !is_windows_device(&plain);
        let numbered = (2..).map(|number| format!("{with_id}-{number}"));
        let mut names =
            is_unique.then_some(plain).into_iter().chain([with_id.clone()]).chain(numbered);
        names.find(|name| claimed.insert(name.clone())).unwrap_or_default()
    };
    Ok(submissions
        .iter()
        .zip(kept)
        .map(|(it, kept)| kept.unwrap_or_else(|| new_name(it)))
        .collect())
}

fn plain_name(submission: &Submission) -> String {
    let first = &submission.students[0];
    let own = submission.own_name.as_deref().unwrap_or(&first.name);
    let name = [slug(own), slug(&first.id)].into_iter().find(|name| !name.is_empty());
    let is_unnamed_group = submission.students.len() > 1 && submission.own_name.is_none();
    name.unwrap_or_else(|| "student".into()) + if is_unnamed_group { "-group" } else { "" }
}

fn slug(text: &str) -> String {
    let joined: String = words(text).join("-").chars().take(MAX_NAME_CHARACTERS).collect();
    joined.trim_end_matches('-').to_owned()
}
