//! Deciding which student of one list is which of another, and stopping when that is in doubt.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::names::{
    are_strangers, group_key, have_one_script, id_key, is_full_name, listed, name_orders, squashed,
    words,
};
use super::roster::Student;
use super::worksheet::is_anonymous;
use crate::support::error::{Error, Result};

/// The place of the login, the part of the email address before the `@`, among a student's keys.
const LOGIN: usize = 2;

/// Where a student is in the other list.
#[derive(Clone, Debug, Default)]
pub struct Match {
    /// The row with their id.
    pub place: Option<usize>,
    /// Another row with that id.
    pub second_place: Option<usize>,
    pub fit: Fit,
    /// If their name is a group's, its members. `place` is then one of these, or none.
    pub group: Vec<usize>,
    /// The first two rows with their name.
    pub namesakes: Vec<usize>,
}

/// How the names under one id compare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fit {
    Same,
    #[default]
    Unknown,
    /// It is no full name, and no spelling of the listed one: perhaps a team's.
    Doubtful,
    Stranger,
}

struct Hit {
    student: usize,
    place: usize,
    fit: Fit,
    is_number: bool,
}

/// A student's ids, each kind always at the same place. One who has none goes by their bot.
fn keys(student: &Student, fallback: &str) -> Vec<String> {
    let id = if student.id.is_empty() { fallback } else { &student.id };
    let login = student.email.split('@').next().unwrap_or_default();
    let others = student.other_ids.iter().map(String::as_str);
    [id, &student.email, login].into_iter().chain(others).map(id_key).collect()
}

/// Finds each of `students` in `list`, whose rows come with their places and are read once.
///
/// Numbers are compared in one pair of columns only, the one that fits best, since a number in
/// another column may be somebody else's id. Logins and email addresses count in any column.
pub fn match_students(
    students: &[Student],
    list: impl Iterator<Item = (usize, Student)>,
) -> Vec<Match> {
    let mut by_key = HashMap::<String, Vec<(usize, usize)>>::new();
    let (mut by_name, mut by_group) =
        (HashMap::<_, Vec<usize>>::new(), HashMap::<_, Vec<usize>>::new());
    for (at, student) in students.iter().enumerate() {
        for (kind, key) in keys(student, &student.bot).into_iter().enumerate() {
            by_key.entry(key).or_default().push((at, kind));
        }
        by_name.entry(squashed(&student.name)).or_default().push(at);
        by_group.entry(group_key(&student.name)).or_default().push(at);
    }
    by_key.remove("");
    by_name.retain(|name, _| !name.is_empty() && !is_anonymous(name));
    by_group.remove("");

    let mut matches = vec![Match::default(); students.len()];
    let (mut hits, mut counts) = (BTreeMap::<_, Vec<Hit>>::new(), HashMap::<_, usize>::new());
    for (place, row) in list {
        for (column, key) in keys(&row, "").into_iter().enumerate() {
            for &(student, kind) in by_key.get(&key).into_iter().flatten() {
                let count = counts.entry((student, kind, column)).or_default();
                // Two people may have one login at two domains.
                if *count < 2 && (kind, column) != (LOGIN, LOGIN) {
                    *count += 1;
                    let is_number = key.bytes().all(|byte| byte.is_ascii_digit());
                    let fit = fit(&students[student], &row);
                    hits.entry((kind, column)).or_default().push(Hit {
                        student,
                        place,
                        fit,
                        is_number,
                    });
                }
            }
        }
        for &at in by_group.get(&group_key(&row.bot)).into_iter().flatten() {
            matches[at].group.push(place);
        }
        for &at in name_orders(&row.name).iter().filter_map(|it| by_name.get(it)).flatten() {
            let namesakes = &mut matches[at].namesakes;
            if namesakes.len() < 2 && !namesakes.contains(&place) {
                namesakes.push(place);
            }
        }
    }
    assign(hits.into_values().collect(), &mut matches);
    matches
}

/// `pairs` has the hits of each pair of columns, the main ids first.
fn assign(mut pairs: Vec<Vec<Hit>>, matches: &mut [Match]) {
    // A team's number may be the id of a student who is in another.
    let in_teams: HashSet<usize> = matches.iter().flat_map(|it| it.group.iter().copied()).collect();
    for hits in &mut pairs {
        hits.retain(|hit| {
            let is_of_teams =
                !matches[hit.student].group.is_empty() || in_teams.contains(&hit.place);
            hit.fit == Fit::Same || !is_of_teams
        });
    }
    let score = |hits: &Vec<Hit>| -> usize {
        let worth = |hit: &Hit| match hit.fit {
            Fit::Same => 2,
            Fit::Unknown => 1,
            Fit::Doubtful | Fit::Stranger => 0,
        };
        hits.iter().map(worth).sum()
    };
    let best = pairs.iter().map(score).max().unwrap_or(0);
    let main = pairs.iter().position(|hits| 2 * score(hits) > best).unwrap_or(0);
    if !pairs.is_empty() {
        pairs[..=main].rotate_right(1);
    }
    let mut taken = HashSet::new();
    for (rank, mut hits) in pairs.into_iter().enumerate() {
        hits.retain(|hit| {
            (rank == 0 || !hit.is_number || hit.fit == Fit::Same)
                && matches[hit.student].place.is_none()
                && !taken.contains(&hit.place)
        });
        let mut claims = HashMap::<usize, usize>::new();
        hits.iter().for_each(|hit| *claims.entry(hit.place).or_default() += 1);
        // A row that two students could claim goes to neither.
        for hit in hits.iter().filter(|hit| claims[&hit.place] == 1) {
            let found = &mut matches[hit.student];
            match found.place {
                None => (found.place, found.fit) = (Some(hit.place), hit.fit),
                Some(_) => found.second_place = Some(hit.place),
            }
        }
        taken.extend(claims.into_keys());
    }
    for found in matches {
        let Some(place) = found.place else { continue };
        if !found.group.contains(&place) {
            found.group.clear();
        }
        if found.fit != Fit::Same && !found.namesakes.is_empty() {
            found.fit = Fit::Stranger;
        }
    }
}

/// Canvas writes `Doe, Jo` as `doejo`, and a group's name in place of its member's.
pub fn fit(student: &Student, row: &Student) -> Fit {
    let name = squashed(&student.name);
    let is_hidden =
        student.name.starts_with("anon ") || is_anonymous(&student.name) || is_anonymous(&row.name);
    let is_same =
        name_orders(&row.name).contains(&name) && !is_hidden || squashed(&row.bot) == name;
    if is_same && !name.is_empty() {
        Fit::Same
    } else if name.is_empty() || is_hidden || student.name == student.id {
        Fit::Unknown
    } else if are_strangers(&student.name, &row.name) {
        Fit::Stranger
    } else if may_be_team(&student.name, &row.name) {
        Fit::Doubtful
    } else {
        Fit::Unknown
    }
}

/// Whether a name of one word is something else than a spelling of the listed name.
fn may_be_team(name: &str, listed: &str) -> bool {
    // In some scripts, a full name is one word.
    if is_full_name(name) || !is_full_name(listed) && listed.is_ascii() {
        return false;
    }
    let (mut rest, mut found) = (squashed(name), 0);
    for word in words(listed) {
        found += usize::from(word.len() > 1 && rest.contains(&word));
        rest = rest.replacen(&word, "", 1);
    }
    found < 2
        && !rest.is_empty()
        && (have_one_script(name, listed) || rest.contains(char::is_numeric))
}

/// What is left on both sides once work has been matched with a list of students.
#[derive(Default)]
pub struct Mismatches {
    /// Work that belongs to nobody on the list.
    pub left_over: Vec<String>,
    /// Students on the list who have no work.
    pub empty_handed: Vec<String>,
    strangers: Vec<String>,
    doubtful: Vec<String>,
}

impl Mismatches {
    /// Notes that `student`'s id has this other name on the list, if that is a reason for doubt.
    pub fn compare(&mut self, student: &Student, listed_name: &str, fit: Fit) {
        let clash = || format!("{} is {listed_name} there", student.label());
        match fit {
            Fit::Stranger => self.strangers.push(clash()),
            Fit::Doubtful => self.doubtful.push(clash()),
            Fit::Same | Fit::Unknown => {}
        }
    }

    /// Refuses what could give a student another's grade, or a zero for work that they handed in.
    /// `remedy` says which file would settle it.
    pub fn settle(mut self, list: &str, remedy: &str, is_allowed: bool) -> Result<()> {
        let may_go_on = is_allowed
            || self.strangers.is_empty()
                && (self.empty_handed.is_empty()
                    || self.left_over.is_empty() && self.doubtful.is_empty());
        self.strangers.append(&mut self.doubtful);
        let mut findings = Vec::new();
        if !self.strangers.is_empty() {
            findings.push(format!(
                "{list} has other names under these ids: {}.",
                listed(&self.strangers, 5)
            ));
        }
        if !self.left_over.is_empty() && !self.empty_handed.is_empty() {
            findings
                .push(format!("{list} has nobody for the work of {}.", listed(&self.left_over, 5)));
        }
        if findings.is_empty() {
            return Ok(());
        }
        if !self.empty_handed.is_empty() {
            findings.push(format!("No work is found for {}.", listed(&self.empty_handed, 5)));
        }
        let findings = findings.join(" ");
        if may_go_on {
            log::warn!("{findings}");
            return Ok(());
        }
        Err(Error::input(format!(
            "{findings}\n{remedy} If all is as it should be, add --allow-unmatched. Nothing was written."
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `name|id|other id|group`.
    fn students(rows: &[&str]) -> Vec<Student> {
        let student = |row: &&str| {
            let mut cells = row.split('|').map(str::to_owned);
            let mut next = || cells.next().unwrap_or_default();
            Student {
                name: next(),
                id: next(),
                other_ids: vec![next()],
                bot: next(),
                ..Student::default()
            }
        };
        rows.iter().map(student).collect()
    }

    fn matches(wanted: &[&str], list: &[&str]) -> Vec<Match> {
        match_students(&students(wanted), students(list).into_iter().enumerate())
    }

    fn places(wanted: &[&str], list: &[&str]) -> Vec<Option<usize>> {
        matches(wanted, list).iter().map(|found| found.place).collect()
    }

    #[test]
    fn the_names_tell_which_column_holds_the_ids() {
        let list = ["Ada Lovelace|1|2", "Bo Li|2|1", "Cy Young|7|3"];
        assert_eq!(places(&["Ada Lovelace|2", "Bo Li|1"], &list), [Some(0), Some(1)]);
        assert_eq!(places(&["Ada Lovelace|1", "Bo Li|2", "|3"], &list), [Some(0), Some(1), None]);
    }

    #[test]
    fn a_row_that_two_could_claim_goes_to_neither() {
        assert_eq!(places(&["|07", "|7", "|ab"], &["|7", "|8|AB"]), [None, None, Some(1)]);
    }

    #[test]
    fn a_team_is_found_by_its_name_whatever_its_number() {
        let found = matches(&["Team Rot|2"], &["Ada Lovelace|1||Team Rot", "Bo Li|2||Team Blau"]);
        assert_eq!((found[0].place, &found[0].group[..]), (None, &[0][..]));
    }

    #[test]
    fn names_that_do_not_fit_are_told_from_those_that_say_nothing() {
        let list = ["Lovelace, Ada|1", "Lovelace, Bo|2"];
        for (name, fit) in [
            ("lovelaceada", Fit::Same),
            ("Ada King", Fit::Unknown),
            ("Participant", Fit::Unknown),
            ("Ada", Fit::Unknown),
            ("lovelaceadaaugusta", Fit::Unknown),
            ("team3", Fit::Doubtful),
            ("teamlovelace", Fit::Doubtful),
            ("小组1", Fit::Doubtful),
            ("John Smith", Fit::Stranger),
            ("Bo Lovelace", Fit::Stranger),
        ] {
            assert_eq!(matches(&[&format!("{name}|1")], &list)[0].fit, fit, "{name}");
        }
    }
}
