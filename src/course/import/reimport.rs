//! Comparing a download with the students whom the class folder knows already.

use std::collections::{HashMap, HashSet};

use super::class_folder::ClassFolder;
use super::history::{History, Imported};
use super::layouts::{Layout, Submission};
use crate::course::matching::{Fit, Mismatches, fit};
use crate::course::names::{id_key, listed};
use crate::course::roster::{BotsById, Roster, Student};

fn rows_by_id(roster: &Roster) -> HashMap<&str, &Student> {
    roster.students.iter().map(|it| (&*it.id, it)).collect()
}

/// With no class list at hand, gives each submission the students whom an earlier one gave it.
pub fn recall_students(submissions: &mut [Submission], class: &ClassFolder, layout: Layout) {
    let (history, rows) = (&class.history, rows_by_id(&class.roster));
    let (mut by_sender, mut by_bot) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for row in &class.roster.students {
        let Some(imported) = history.students.get(&row.id) else { continue };
        by_bot.entry(&imported.bot).or_default().push((row, imported));
        if let Some(sender) = &imported.sender {
            by_sender.entry((&sender.name, &sender.id)).or_default().push((row, imported));
        }
    }
    for submission in submissions {
        let (Some(sender), [found]) = (&submission.sender, &submission.students[..]) else {
            continue;
        };
        let (own_row, own) = (rows.get(&*found.id), history.of(found));
        // Canvas names a group's download by the group, and numbers it by any of its members.
        let is_group =
            layout == Layout::Canvas && own_row.is_some_and(|row| fit(found, row) == Fit::Doubtful);
        let is_alias = |imported: &Imported| own_row.is_none() && own == Some(imported);
        let with_bot = own.and_then(|it| by_bot.get(&it.bot)).into_iter().flatten();
        let members: Vec<_> = match by_sender.get(&(&sender.name, &sender.id)) {
            Some(members) => members.iter().collect(),
            None => with_bot.filter(|(_, imported)| is_group || is_alias(imported)).collect(),
        };
        let recalled = members.into_iter().map(|(row, imported)| Student {
            name: imported.name.clone(),
            id: row.id.clone(),
            other_ids: found.ids().filter(|_| is_alias(imported)).cloned().collect(),
            ..Student::default()
        });
        let recalled: Vec<Student> = recalled.collect();
        if !recalled.is_empty() {
            submission.students = recalled;
        }
    }
}

/// Gradescope numbers all submissions in order. So an export that holds a number as high as a
/// student's last is the newer one, even if that student has gone back to an earlier submission.
pub fn date_by_export(submissions: &mut [Submission], history: &History) {
    let newest = submissions.iter().filter_map(|submission| submission.attempt).max();
    for submission in submissions {
        let last = submission.students.iter().filter_map(|it| history.of(it)?.attempt).max();
        if submission.attempt.is_some() && submission.attempt < last && last <= newest {
            submission.attempt = last;
        }
    }
}

/// Compares the download's students with the class folder's: their names, and who is new while
/// others still have no work.
pub fn mismatches(
    submissions: &[Submission],
    class: &ClassFolder,
    layout: Layout,
    has_list: bool,
) -> Mismatches {
    let (mut mismatches, rows) = (Mismatches::default(), rows_by_id(&class.roster));
    let known: HashSet<String> = rows.keys().map(|id| id_key(id)).collect();
    let present = submissions.iter().filter(|it| !it.is_absent()).flat_map(|it| &it.students);
    for student in present.clone() {
        let before = class.history.of(student);
        let Some(row) = rows.get(&*student.id) else {
            let is_new = !has_list && before.is_none() && !known.contains(&id_key(&student.id));
            mismatches.left_over.extend(is_new.then(|| student.label()));
            continue;
        };
        // Only Moodle gives a team a number that may be a student's.
        let is_other = |name: &String| match fit(
            student,
            &Student { name: name.clone(), ..Student::default() },
        ) {
            Fit::Doubtful => layout == Layout::Moodle,
            fit => fit == Fit::Stranger,
        };
        if is_other(&row.name) && before.is_none_or(|it| is_other(&it.name)) {
            mismatches.compare(student, &row.name, Fit::Stranger);
        }
    }
    let present: HashSet<String> = present.map(|student| id_key(&student.id)).collect();
    let is_waiting =
        |row: &&Student| !present.contains(&id_key(&row.id)) && class.is_empty_handed(row);
    mismatches.empty_handed =
        class.roster.students.iter().filter(is_waiting).map(Student::label).collect();
    mismatches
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
