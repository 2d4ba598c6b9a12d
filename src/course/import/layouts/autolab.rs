//! Autolab: `<email>_<version>_<file>`.

use std::collections::BTreeMap;

use super::{Level, Submission, is_number, last_attempt};
use crate::course::import::paths::safe_name;

/// The email address, the version and the file.
pub fn parse(name: &str) -> Option<(&str, i64, &str)> {
    let (login, rest) = name.split_once('@')?;
    let (domain, rest) = rest.split_once('_').filter(|(domain, _)| domain.contains('.'))?;
    let email = &name[..login.len() + 1 + domain.len()];
    let numbered = |text| str::split_once(text, '_').filter(|(version, _)| is_number(version));
    let (email, version, file) = match numbered(rest) {
        Some((version, file)) => (email, version, file),
        // If the file's name has an underscore, Autolab puts the version first.
        None => numbered(email).map(|(version, email)| (email, version, rest))?,
    };
    Some((email, version.parse().ok().filter(|&version| version < 10_000)?, file))
}

pub fn submissions(level: Level) -> Vec<Submission> {
    let mut by_email = BTreeMap::<String, BTreeMap<i64, Submission>>::new();
    for (name, item) in level {
        let Some((email, version, file)) = parse(&name) else { continue };
        let mut new = Submission { attempt: Some(version), ..Submission::by(email, email) };
        new.students[0].email = email.into();
        let submission =
            by_email.entry(email.to_lowercase()).or_default().entry(version).or_insert(new);
        submission.uploads.extend(item.uploads_as(&safe_name(file)));
    }
    by_email.into_values().filter_map(|it| last_attempt(it.into_values().collect())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_apart() {
        assert_eq!(parse("a_1@x.edu_12_handin.tar"), Some(("a_1@x.edu", 12, "handin.tar")));
        assert_eq!(parse("3_a@x.edu_my_bot.py"), Some(("a@x.edu", 3, "my_bot.py")));
        assert_eq!(parse("a@x.edu_bot.py"), None);
    }
}
