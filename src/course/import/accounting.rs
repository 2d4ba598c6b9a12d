//! Making sure that every submission has its students, and every student a submission or none.

use super::Options;
use super::class_folder::ClassFolder;
use super::history::Sender;
use super::layouts::{Download, Layout, Submission, plain};
use super::{class_list, reimport, students};
use crate::course::names::listed;
use crate::course::roster::{Roster, Student};
use crate::support::error::{Error, Result};
use crate::support::layout::ROSTER;

/// Gives each submission its students, from the class list or else from earlier imports.
pub fn find_students(
    download: &mut Download,
    list: Option<Roster>,
    class: &mut ClassFolder,
    options: &Options,
) -> Result<()> {
    let (layout, submissions) = (download.layout, &mut download.submissions);
    students::keep_latest(submissions);
    for submission in submissions.iter_mut().filter(|_| layout != Layout::Gradescope) {
        if let [Student { name, id, .. }] = &submission.students[..] {
            submission.sender = Some(Sender { name: name.clone(), id: id.clone() });
        }
    }
    let has_list = list.is_some();
    let list_has_groups = list.iter().flat_map(|it| &it.students).any(|it| !it.bot.is_empty());
    match list {
        Some(list) => join_class_list(submissions, list, class, layout, options)?,
        None => reimport::recall_students(submissions, class, layout),
    }
    if layout == Layout::Plain
        && options.layout.is_none()
        && !has_list
        && class.history.students.is_empty()
    {
        plain::check_names(submissions)?;
    }
    if layout == Layout::Moodle && !class.history.had_worksheet {
        log::info!(
            "Moodle's download does not say who was late or who is in a team. Give its grading worksheet, here with --roster or later with --gradebook."
        );
    }
    if layout == Layout::Gradescope {
        reimport::date_by_export(submissions, &class.history);
    }
    submissions
        .sort_by_cached_key(|it| (it.students[0].name.to_lowercase(), it.students[0].id.clone()));
    class.dissolve_teams(submissions);
    let remedy = format!(
        "If this is another assignment's download, give it another --out. If not, correct {ROSTER}. {}",
        remedy(layout)
    );
    reimport::mismatches(submissions, class, layout, has_list).settle(
        ROSTER,
        &remedy,
        options.allow_unmatched,
    )?;
    reimport::keep_groups(submissions, &class.roster, &class.history, list_has_groups);
    Ok(())
}

fn join_class_list(
    submissions: &mut Vec<Submission>,
    list: Roster,
    class: &mut ClassFolder,
    layout: Layout,
    options: &Options,
) -> Result<()> {
    class.history.had_worksheet |= list.students.iter().any(|student| student.status.is_some());
    let mut mismatches = class_list::apply(submissions, list, layout);
    let absent = submissions.iter().filter(|it| it.is_absent()).flat_map(|it| &it.students);
    let absent: Vec<&Student> = absent.filter(|student| class.is_empty_handed(student)).collect();
    mismatches.empty_handed = absent.iter().map(|student| student.label()).collect();
    let unlisted = mismatches.left_over.clone();
    let name =
        options.class_list.map_or("the class list".into(), |path| path.display().to_string());
    mismatches.settle(&name, remedy(layout), options.allow_unmatched)?;
    if !unlisted.is_empty() {
        log::warn!("imported, but not on the class list: {}", listed(&unlisted, 20));
    }

    let has_submitted =
        |it: &&&Student| it.status.as_ref().is_some_and(|status| status.is_submitted);
    let missing: Vec<String> = absent.iter().filter(has_submitted).map(|it| it.label()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let found = format!(
        "{name} says that {} handed in work, which this download lacks.",
        listed(&missing, 5)
    );
    if !options.allow_unmatched {
        return Err(Error::input(format!(
            "{found} Download all submissions again, or add --allow-unmatched to give them 0. Nothing was written."
        )));
    }
    log::warn!("{found}");
    Ok(())
}

/// Which file tells whose each submission is.
fn remedy(layout: Layout) -> &'static str {
    match layout {
        Layout::Canvas => {
            "For a group assignment, give --roster the group list (People, the group set, Download Course Roster CSV); for any other, this course's gradebook export."
        }
        Layout::Moodle => {
            "Give --roster this assignment's grading worksheet, which has Moodle's numbers and the teams."
        }
        Layout::Github => {
            "Give --roster the classroom's roster, with every student's github_username filled in."
        }
        Layout::Brightspace => {
            "Students are found by name. To tell namesakes apart, add a column `user id` to the class list, with the first number of their folders."
        }
        Layout::Gradescope | Layout::Blackboard | Layout::Autolab | Layout::Plain => {
            "Give --roster a class list that has each submission's id or email address, or its name in a column `group`."
        }
    }
}
