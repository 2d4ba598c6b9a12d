//! GitHub Classroom: a folder `<assignment>-<username>` for each student or team.
//!
//! Both halves may hold hyphens, so the names alone do not tell where the assignment ends.

use std::collections::{BTreeMap, HashSet};

use super::{Download, Layout};
use crate::course::names::group_key;
use crate::course::roster::Roster;

/// Takes plain folders for GitHub Classroom's if its roster, the folder that `gh classroom clone`
/// makes around them, or the teacher says so.
pub fn recognise(download: &mut Download, list: Option<&Roster>, wrapper: &str, is_chosen: bool) {
    let folders: Vec<&str> =
        download.submissions.iter().filter_map(|it| it.own_name.as_deref()).collect();
    let is_common = |prefix: &&str| {
        2 * folders.iter().filter(|it| it.starts_with(*prefix)).count() > folders.len()
    };
    let by_wrapper =
        wrapper.strip_suffix("submissions").filter(|it| it.ends_with('-')).filter(is_common);
    let longest_common = || {
        let first = folders.first()?;
        let mut prefixes = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
        prefixes
            .find(|prefix| folders.iter().all(|it| it.starts_with(prefix)))
            .filter(|_| is_chosen)
    };
    let by_list = list.and_then(|list| prefix_by_list(&folders, list)).filter(is_common);
    let Some(prefix) = by_list.or(by_wrapper).or_else(longest_common).map(str::to_owned) else {
        return;
    };
    download.layout = Layout::Github;
    for submission in &mut download.submissions {
        let student = &mut submission.students[0];
        if let Some(username) = student.id.strip_prefix(&prefix).filter(|it| !it.is_empty()) {
            student.name = username.to_owned();
            student.other_ids = vec![std::mem::replace(&mut student.id, student.name.clone())];
        }
    }
}

/// The beginning that leaves the most folders with a username or a team of the list.
fn prefix_by_list<'a>(folders: &[&'a str], list: &Roster) -> Option<&'a str> {
    let owners = list.students.iter().flat_map(|student| student.ids().chain([&student.bot]));
    let owners: HashSet<String> = owners.map(|it| group_key(it)).collect();
    let mut counts = BTreeMap::<&str, usize>::new();
    for folder in
        folders.iter().filter(|it| list.has_github_usernames && !owners.contains(&group_key(it)))
    {
        for (prefix, owner) in folder.match_indices('-').map(|(at, _)| folder.split_at(at + 1)) {
            *counts.entry(prefix).or_default() += usize::from(owners.contains(&group_key(owner)));
        }
    }
    let best = counts.into_iter().rev().max_by_key(|&(_, count)| count);
    best.filter(|&(_, count)| count > 0).map(|(prefix, _)| prefix)
}
