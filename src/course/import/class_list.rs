//! Joining a download with the class list: names, groups, and those who handed nothing in.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::layouts::{Layout, Submission};
use crate::course::matching::{Match, Mismatches, match_students};
use crate::course::names::{group_key, listed, squashed};
use crate::course::roster::{Roster, Student};

/// Canvas's practice account, which its gradebook lists and no class list does.
const TEST_STUDENT: &str = "studenttest";

/// Gives submissions the names in a class list, adds the other members of their groups, and adds
/// an empty submission for each who handed nothing in. The result lacks the empty-handed.
pub fn apply(submissions: &mut Vec<Submission>, list: Roster, layout: Layout) -> Mismatches {
    let are_groups_guessed = list.are_groups_guessed;
    let mut list = list.students;
    let senders: Vec<Student> = submissions.iter().flat_map(|it| it.students.clone()).collect();
    let matches = match_students(&senders, list.iter().cloned().enumerate());
    if are_groups_guessed && matches.iter().all(|found| found.group.is_empty()) {
        list.iter_mut().for_each(|student| student.bot.clear());
    }
    let by_id = |found: &Match| found.place.filter(|_| found.second_place.is_none());
    let mut taken: HashSet<usize> = matches.iter().filter_map(by_id).collect();
    // Where the list has the download's ids, a stranger with a listed name is another person.
    let names_decide = taken.is_empty();
    let mut claims = HashMap::<usize, usize>::new();
    for &place in matches.iter().filter(|it| it.place.is_none()).flat_map(|it| &it.namesakes) {
        *claims.entry(place).or_default() += 1;
    }

    let (mut mismatches, mut groups) = (Mismatches::default(), HashMap::new());
    let mut matches = matches.into_iter();
    for (number, submission) in submissions.iter_mut().enumerate() {
        let takes_id = submission.own_name.is_some() || !layout.has_gradebook_ids();
        for (mut student, found) in
            std::mem::take(&mut submission.students).into_iter().zip(&mut matches)
        {
            let by_name = match found.namesakes[..] {
                [only] if (names_decide || takes_id) && claims.get(&only) == Some(&1) => Some(only),
                _ => None,
            };
            let is_team = !found.group.is_empty();
            let others = found.group.iter().copied().chain(by_name.filter(|_| !is_team));
            let Some(place) =
                by_id(&found).or_else(|| others.into_iter().find(|&at| taken.insert(at)))
            else {
                mismatches
                    .left_over
                    .extend((squashed(&student.name) != TEST_STUDENT).then(|| student.label()));
                submission.students.push(student);
                continue;
            };
            let entry = &list[place];
            mismatches.compare(&student, &entry.name, found.fit);
            submission.is_by_team = is_team;
            // A team's number may be a student's too, so nobody is known by it.
            if is_team && found.place.is_none() && submission.own_name.is_none() {
                student = Student::default();
            }
            // For work that never reached Moodle, the status tells how long it is overdue.
            let status =
                entry.status.as_ref().filter(|it| it.is_submitted || layout == Layout::Moodle);
            match status.map(|status| &status.days_late) {
                Some(Ok(days)) => submission.worksheet_days = Some(*days),
                Some(Err(words)) => submission.problems.push(format!(
                    "the worksheet says `{words}`: enter the days late in roster.csv"
                )),
                None => {}
            }
            groups.entry(group_key(&entry.bot)).or_insert_with(BTreeSet::new).insert(number);
            submission.students.push(merged(student, entry, takes_id));
        }
    }
    groups.remove("");
    let is_divided = |bot: &&str| groups.get(&group_key(bot)).is_some_and(|it| it.len() > 1);
    let divided: BTreeSet<&str> =
        list.iter().map(|it| it.bot.as_str()).filter(is_divided).collect();
    if !divided.is_empty() {
        log::warn!(
            "these groups have several submissions, and each is a bot of its own: {}",
            listed(&Vec::from_iter(divided), 10)
        );
    }
    for entry in (0..list.len()).filter(|at| !taken.contains(at)).map(|at| &list[at]) {
        let student = merged(Student::default(), entry, true);
        let Some(numbers) = groups.get(&group_key(&entry.bot)) else {
            submissions.push(Submission { students: vec![student], ..Submission::default() });
            continue;
        };
        let submission = &mut submissions[numbers.first().copied().unwrap_or_default()];
        if numbers.len() > 1 {
            submission.problems.push(format!(
                "the group {} has several submissions: check in roster.csv that this is the bot of {}",
                entry.bot,
                student.label()
            ));
        }
        submission.students.push(student);
    }
    mismatches
}

/// `other_ids` keeps the download's ids where the list's replaces them, to find an earlier import.
pub fn merged(found: Student, listed: &Student, takes_id: bool) -> Student {
    let first = |texts: &[&String]| {
        texts.iter().find(|text| !text.is_empty()).map_or_else(String::new, |text| (*text).clone())
    };
    let listed_id = if takes_id || found.id.is_empty() { &listed.id } else { &found.id };
    Student {
        name: first(&[&listed.name, &found.name]),
        id: first(&[listed_id, &found.id, &listed.email, &listed.name, &listed.bot]),
        email: first(&[&listed.email, &found.email]),
        days_late: listed.days_late,
        other_ids: found.ids().cloned().collect(),
        status: listed.status.clone(),
        ..Student::default()
    }
}
