//! Deciding whom each submission belongs to, and what its bot is called.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::history::History;
use super::layouts::Submission;
use super::paths::is_bot_folder_name;
use crate::course::names::{are_strangers, id_key, listed, name_orders, squashed, words};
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

/// Gives submissions the names in a class list, adds the other members of their groups, and adds
/// an empty submission for each who handed nothing in. Returns those who are not on the list.
pub fn apply_class_list(submissions: &mut Vec<Submission>, list: &[Student]) -> Vec<String> {
    let index = |keys: &dyn Fn(&Student) -> Vec<String>| {
        let mut index = HashMap::<String, Vec<usize>>::new();
        for (at, student) in list.iter().enumerate() {
            for key in
                keys(student).into_iter().filter(|key| !key.is_empty()).collect::<HashSet<_>>()
            {
                index.entry(key).or_default().push(at);
            }
        }
        index
    };
    let by_id = index(&|it| vec![id_key(&it.id)]);
    let by_other_id = index(&|it| {
        let login = it.email.split('@').next().unwrap_or_default();
        it.other_ids.iter().map(String::as_str).chain([&*it.email, login]).map(id_key).collect()
    });
    let by_group = index(&|it| vec![squashed(&it.bot)]);
    let by_name = index(&|it| name_orders(&it.name));
    let only = |index: &HashMap<String, Vec<usize>>, key: String| {
        index.get(&key).filter(|found| found.len() == 1).map(|found| found[0])
    };
    let with_id = |it: &Student| {
        only(&by_id, id_key(&it.id))
            .or_else(|| only(&by_other_id, id_key(&it.id)))
            .or_else(|| only(&by_other_id, id_key(&it.email)))
    };
    // A group's number may equal some student's id, so its name decides first.
    let as_group = |it: &Student| {
        let first = by_group.get(&squashed(&it.name))?[0];
        with_id(it).is_none_or(|at| list[at].bot != list[first].bot).then_some(first)
    };
    let found = submissions.iter().flat_map(|it| &it.students);
    let mut taken: HashSet<usize> =
        found.filter(|it| as_group(it).is_none()).filter_map(with_id).collect();
    // Where the list has the download's ids, a stranger with a listed name is another person.
    let names_decide = taken.is_empty();

    let (mut unlisted, mut groups) = (Vec::new(), HashMap::new());
    for (place, submission) in submissions.iter_mut().enumerate() {
        let is_file_name = submission.own_name.is_some();
        for mut student in std::mem::take(&mut submission.students) {
            let same_name =
                only(&by_name, squashed(&student.name)).filter(|_| names_decide || is_file_name);
            let found = match as_group(&student) {
                Some(first) => {
                    taken.insert(first);
                    if !is_file_name {
                        student.id.clear();
                    }
                    Some((first, true))
                }
                _ => with_id(&student)
                    .or_else(|| same_name.filter(|&at| taken.insert(at)))
                    .map(|at| (at, is_file_name)),
            };
            let Some((at, takes_id)) = found else {
                unlisted.push(student.label());
                submission.students.push(student);
                continue;
            };
            groups.entry(squashed(&list[at].bot)).or_insert_with(BTreeSet::new).insert(place);
            submission.students.push(merged(student, &list[at], takes_id));
        }
    }
    let mut divided: Vec<&str> = (list.iter().map(|it| it.bot.as_str()))
        .filter(|bot| !bot.is_empty() && groups.get(&squashed(bot)).is_some_and(|it| it.len() > 1))
        .collect();
    divided.sort_unstable();
    divided.dedup();
    if !divided.is_empty() {
        log::warn!(
            "these groups have several submissions, and each is a bot of its own: {}",
            listed(&divided, 10)
        );
    }
    for listed in (0..list.len()).filter(|at| !taken.contains(at)).map(|at| &list[at]) {
        let student = merged(Student::default(), listed, true);
        match groups.get(&squashed(&listed.bot)).filter(|_| !listed.bot.is_empty()) {
            Some(places) => {
                let submission = &mut submissions[places.first().copied().unwrap_or_default()];
                if places.len() > 1 {
                    submission.problems.push(format!(
                        "the group {} has several submissions: check in roster.csv that this is the bot of {}",
                        listed.bot,
                        student.label()
                    ));
                }
                submission.students.push(student);
            }
            None => {
                submissions.push(Submission { students: vec![student], ..Submission::default() })
            }
        }
    }
    unlisted
}

/// `other_ids` keeps the download's id where the list's replaces it, to find an earlier import.
fn merged(found: Student, listed: &Student, takes_id: bool) -> Student {
    let first = |texts: &[&String]| {
        texts.iter().find(|text| !text.is_empty()).map_or_else(String::new, |text| (*text).clone())
    };
    let listed_id = if takes_id { &listed.id } else { &found.id };
    Student {
        name: first(&[&listed.name, &found.name]),
        id: first(&[listed_id, &found.id, &listed.email, &listed.name, &listed.bot]),
        email: first(&[&listed.email, &found.email]),
        days_late: listed.days_late,
        other_ids: vec![found.id],
        ..Student::default()
    }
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
                ..merged(it.clone(), it, true)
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
