//! Comparing a download with the students whom the class folder knows already.

use std::collections::{HashMap, HashSet};

use super::history::History;
use super::layouts::Submission;
use crate::course::names::{are_strangers, listed};
use crate::course::roster::{BotsById, Roster, Student};
use crate::support::error::{Error, Result};

/// Warns of ids that had another person's name, and refuses a download in which most do.
pub fn check_names(submissions: &[Submission], roster: &Roster, history: &History) -> Result<()> {
    let rows: HashMap<&str, &Student> = roster.students.iter().map(|it| (&*it.id, it)).collect();
    let students = submissions.iter().filter(|it| !it.is_absent()).flat_map(|it| &it.students);
    let known: Vec<_> = students.filter_map(|it| Some((it, *rows.get(&*it.id)?))).collect();
    let is_other = |(student, row): &&(&Student, &Student)| {
        are_strangers(&student.name, &row.name)
            && history.of(student).is_none_or(|it| are_strangers(&student.name, &it.name))
    };
    let clashes: Vec<String> = (known.iter().filter(is_other))
        .map(|(student, row)| format!("{} is {} there", student.label(), row.name))
        .collect();
    let found = format!("roster.csv has other people under these ids: {}.", listed(&clashes, 5));
    if clashes.len() > 1 && 2 * clashes.len() > known.len() {
        return Err(Error::input(format!(
            "{found} If this is another assignment's download, give it another --out; if not, correct the names in roster.csv."
        )));
    }
    if !clashes.is_empty() {
        log::warn!("{found} The id decides whose bot is replaced.");
    }
    Ok(())
}

/// Makes the download respect the groups that the class folder has by now.
pub fn keep_groups(
    submissions: &mut Vec<Submission>,
    roster: &Roster,
    history: &History,
    list_has_groups: bool,
) {
    let bots = roster.bots_by_id();
    let mut left = leave_reassigned(submissions, &bots, history);
    left.extend(leave_regrouped(submissions, history));
    join_absent(submissions, &bots, list_has_groups);
    submissions.retain(|submission| !submission.students.is_empty());
    let stay = |it: &Student| Some(format!("{} with {}", it.label(), bots.of(it)?));
    let left: Vec<String> = left.iter().filter_map(stay).collect();
    if !left.is_empty() {
        log::warn!(
            "these stay with their bot in roster.csv, although this download gives them another: {}. Edit the `bot` column to change that.",
            listed(&left, 20)
        );
    }
}

/// Takes out the students whom the teacher has put with another bot, unless that only renamed theirs.
fn leave_reassigned(
    submissions: &mut [Submission],
    bots: &BotsById,
    history: &History,
) -> Vec<Student> {
    let unmoved = history.students.iter().filter(|(id, it)| bots.get(id) == Some(&*it.bot));
    let held: HashSet<&str> = unmoved.map(|(_, it)| &*it.bot).collect();
    let new_bot = |student: &Student| {
        bots.of(student).filter(|bot| history.of(student).is_some_and(|it| it.bot != *bot))
    };
    let mut left = Vec::new();
    for submission in submissions {
        let students = &mut submission.students;
        let new_name = students.iter().map(new_bot).reduce(|a, b| a.filter(|_| a == b)).flatten();
        if new_name.is_none_or(|bot| held.contains(bot)) {
            let moved: Vec<_> = students.extract_if(.., |it| new_bot(it).is_some()).collect();
            left.extend(moved.into_iter().filter(|_| !submission.is_absent()));
        }
    }
    left
}

/// Takes out of an old download the students whom a later one has put with another bot.
fn leave_regrouped(submissions: &mut [Submission], history: &History) -> Vec<Student> {
    let (mut holders, mut left) = (HashMap::new(), Vec::new());
    for (place, submission) in submissions.iter().enumerate() {
        let known = submission.students.iter().filter_map(|student| history.of(student));
        for current in known.filter(|it| !it.is_later_than(submission)) {
            holders.entry(&current.bot).or_insert(place);
        }
    }
    for (place, submission) in submissions.iter_mut().enumerate() {
        let mut students = std::mem::take(&mut submission.students);
        let later = |it: &Student| history.of(it).filter(|it| it.is_later_than(submission));
        // With nobody current in it, it still gets a row, under one bot that replaced it.
        let mut may_take_bot = students.iter().all(|it| later(it).is_some());
        left.extend(students.extract_if(.., |student| {
            let Some(imported) = later(student) else { return false };
            if may_take_bot && !holders.contains_key(&imported.bot) {
                holders.insert(&imported.bot, place);
                may_take_bot = false;
            }
            holders.get(&imported.bot) != Some(&place)
        }));
        submission.students = students;
    }
    left
}

/// One who handed nothing in stays in their group, unless the class list has taken them out of it.
fn join_absent(submissions: &mut [Submission], bots: &BotsById, list_has_groups: bool) {
    let (absent, present): (Vec<usize>, Vec<usize>) =
        (0..submissions.len()).partition(|&at| submissions[at].is_absent());
    let mut holders = HashMap::new();
    for at in present {
        let own = submissions[at].students.iter().filter_map(|it| bots.of(it));
        holders.extend(own.map(|bot| (bot, at)));
    }
    for at in absent {
        let Some(bot) = submissions[at].students.first().and_then(|it| bots.of(it)) else {
            continue;
        };
        let holder = *holders.entry(bot).or_insert(at);
        if submissions[holder].is_absent() || !list_has_groups {
            let students = std::mem::take(&mut submissions[at].students);
            submissions[holder].students.extend(students);
        }
    }
}
