//! Telling who handed in which entries of a download.

mod autolab;
mod blackboard;
mod brightspace;
mod canvas;
pub mod github;
mod gradescope;
mod moodle;
pub mod plain;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::archive::{Archive, Kind};
use super::due::Timestamp;
use super::history::Sender;
use super::paths::{is_archive, is_program, junk_in, split_top};
use crate::course::roster::Student;
use crate::support::error::Result;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Layout {
    Canvas,
    Moodle,
    Gradescope,
    Blackboard,
    Brightspace,
    Github,
    Autolab,
    Plain,
}

#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// More than one for a group, and never none.
    pub students: Vec<Student>,
    pub uploads: Vec<Upload>,
    pub submitted: Option<Timestamp>,
    pub marked_late: bool,
    /// The days late that Moodle's worksheet gives.
    pub worksheet_days: Option<f64>,
    /// Whom the download names, unless it lists a group's members itself.
    pub sender: Option<Sender>,
    /// Whether the class list knows that name as a group's.
    pub is_by_team: bool,
    /// Grows with each of one student's attempts, where the download tells.
    pub attempt: Option<i64>,
    /// The name of its folder or file, where that is all that says whose it is.
    pub own_name: Option<String>,
    pub repairs: Vec<String>,
    pub problems: Vec<String>,
}

/// One entry of the download.
#[derive(Clone, Debug)]
pub struct Upload {
    pub entry: usize,
    /// Its path in the submission.
    pub path: String,
    /// Its name before Canvas numbered it, if it may have.
    pub unnumbered: Option<String>,
}

pub struct Download {
    pub layout: Layout,
    pub submissions: Vec<Submission>,
    /// The innermost folder around them all, if there is one.
    pub wrapper: String,
    /// Entries that belong to nobody, by name.
    pub unclaimed: Vec<(String, usize)>,
}

/// The files and folders on one level of the download, each with the entries in it.
type Level = BTreeMap<String, Item>;

#[derive(Default)]
struct Item {
    is_folder: bool,
    /// Paths start below the item, so a file's own is empty.
    uploads: Vec<Upload>,
}

impl Upload {
    pub fn new(entry: usize, path: &str) -> Upload {
        Upload { entry, path: path.to_owned(), unnumbered: None }
    }

    pub fn all_in(archive: &Archive) -> Vec<Upload> {
        archive.entries.iter().enumerate().map(|(at, it)| Upload::new(at, &it.path.text)).collect()
    }
}

impl Item {
    /// Its entries, with `name` in place of the item's own.
    fn uploads_as(self, name: &str) -> impl Iterator<Item = Upload> {
        self.uploads.into_iter().map(move |mut upload| {
            upload.path = format!("{name}/{}", upload.path).trim_matches('/').to_owned();
            upload
        })
    }
}

impl Submission {
    pub fn by(name: &str, id: &str) -> Submission {
        let student = Student { name: name.trim().into(), id: id.into(), ..Student::default() };
        Submission { students: vec![student], ..Submission::default() }
    }

    /// Whether the student is known only from a class list.
    pub fn is_absent(&self) -> bool {
        self.uploads.is_empty() && self.repairs.is_empty() && self.attempt.is_none()
    }
}

impl Layout {
    pub fn title(self) -> String {
        if self == Layout::Github { "GitHub Classroom".into() } else { format!("{self:?}") }
    }

    /// Whether the ids in its download are the ones that its gradebook has.
    pub fn has_gradebook_ids(self) -> bool {
        matches!(self, Layout::Canvas | Layout::Moodle | Layout::Gradescope | Layout::Blackboard)
    }

    fn recognises(self, name: &str) -> bool {
        match self {
            Layout::Canvas => canvas::parse(name).is_some(),
            Layout::Moodle => moodle::parse(name).is_some(),
            Layout::Gradescope => gradescope::recognises(name),
            Layout::Blackboard => blackboard::parse(name).is_some(),
            Layout::Brightspace => brightspace::parse(name).is_some(),
            Layout::Autolab => autolab::parse(name).is_some(),
            Layout::Github | Layout::Plain => false,
        }
    }

    /// The system that named at least half of a level.
    fn of(level: &Level) -> Option<Layout> {
        if level.contains_key(gradescope::METADATA) {
            return Some(Layout::Gradescope);
        }
        use Layout::{Autolab, Blackboard, Brightspace, Canvas, Moodle};
        [Moodle, Blackboard, Brightspace, Autolab, Canvas].into_iter().find(|layout| {
            let named = level.keys().filter(|name| layout.recognises(name)).count();
            named > 0 && named * 2 >= level.len()
        })
    }
}

/// `None` if the archive looks like one student's work rather than a class's.
pub fn split_download(archive: &mut Archive, chosen: Option<Layout>) -> Result<Option<Download>> {
    let (mut escaped, mut inside): (Vec<_>, Vec<_>) =
        Upload::all_in(archive).into_iter().partition(|it| archive.entries[it.entry].path.escaped);
    if inside.is_empty() {
        inside.append(&mut escaped);
    }
    let (mut level, wrappers, mut unclaimed) = class_level(archive, inside);
    let layout = chosen.or_else(|| Layout::of(&level)).unwrap_or(Layout::Plain);
    if chosen.is_none() && layout == Layout::Plain && plain::is_one_submission(&level) {
        return Ok(None);
    }
    // An entry that tried to leave its folder never makes up a student.
    for upload in escaped {
        let below = upload.path.strip_prefix(&wrappers).unwrap_or(&upload.path);
        match split_top(below) {
            (top, rest)
                if layout.recognises(top) || level.contains_key(top) && !rest.is_empty() =>
            {
                level.entry(top.into()).or_default().uploads.push(Upload::new(upload.entry, rest));
            }
            _ => unclaimed.push((upload.path, upload.entry)),
        }
    }

    let (named, others): (Level, Level) =
        level.into_iter().partition(|(name, _)| layout.recognises(name));
    let mut submissions = match layout {
        Layout::Canvas => canvas::submissions(named),
        Layout::Moodle => moodle::submissions(named),
        Layout::Gradescope => gradescope::submissions(named, archive)?,
        Layout::Blackboard => blackboard::submissions(named, archive),
        Layout::Brightspace => brightspace::submissions(named),
        Layout::Autolab => autolab::submissions(named),
        Layout::Github | Layout::Plain => Vec::new(),
    };
    for mut submission in plain::submissions(others, &mut unclaimed) {
        if !matches!(layout, Layout::Github | Layout::Plain) {
            let problem =
                format!("{layout:?} did not name it: check its student and id in roster.csv");
            submission.problems.push(problem);
        }
        submissions.push(submission);
    }
    let wrapper = wrappers.rsplit('/').nth(1).unwrap_or_default().to_owned();
    Ok(Some(Download { layout, submissions, wrapper, unclaimed }))
}

/// Of one student's attempts, in order, the last that may hold a program. A report that is handed
/// in afterwards makes an attempt of its own, and must not take the bot's place.
fn last_attempt(mut attempts: Vec<Submission>) -> Option<Submission> {
    let may_play = |upload: &Upload| {
        is_program(&upload.path) || is_archive(&upload.path) || !upload.path.contains('.')
    };
    let count = attempts.len();
    let with_program = attempts.iter().rposition(|it| it.uploads.iter().any(may_play));
    let at = with_program.or(count.checked_sub(1))?;
    let mut submission = attempts.swap_remove(at);
    if at + 1 < count {
        let number = at + 1;
        submission.problems.push(format!(
            "took attempt {number} of {count}, as no later one holds a program: check that it is complete"
        ));
    } else if count > 1 {
        submission.repairs.push(format!("took the last of {count} attempts"));
    }
    Some(submission)
}

/// Goes down through the folders that wrap the whole class. Gives the level, the path to it, and
/// the files that lay beside the wrappers.
fn class_level(archive: &Archive, uploads: Vec<Upload>) -> (Level, String, Vec<(String, usize)>) {
    let top = level_of(archive, &uploads);
    let (mut wrappers, mut unclaimed, mut inner) = (String::new(), Vec::new(), None::<Level>);
    for _ in 0..super::limits::MAX_PATH_DEPTH {
        let level = inner.as_ref().unwrap_or(&top);
        let (candidates, loose): (Vec<_>, Vec<_>) =
            level.iter().partition(|(name, item)| plain::may_be_submission(name, item));
        let is_class =
            Layout::of(level).is_some() || candidates.len() > 1 && !plain::is_one_submission(level);
        match candidates[..] {
            _ if is_class => return (inner.unwrap_or(top), wrappers, unclaimed),
            [(name, item)] if item.is_folder => {
                wrappers = format!("{wrappers}{name}/");
                unclaimed
                    .extend(loose.iter().map(|(name, it)| ((*name).clone(), it.uploads[0].entry)));
                inner = Some(level_of(archive, &item.uploads));
            }
            _ => break,
        }
    }
    (top, String::new(), Vec::new())
}

fn level_of(archive: &Archive, uploads: &[Upload]) -> Level {
    let mut level = Level::new();
    for upload in uploads {
        let (top, rest) = split_top(&upload.path);
        if top.is_empty() || top.starts_with('.') || junk_in(top).is_some() {
            continue;
        }
        let item = level.entry(top.to_owned()).or_default();
        item.is_folder |= !rest.is_empty() || archive.entries[upload.entry].kind != Kind::File;
        item.uploads.push(Upload::new(upload.entry, rest));
    }
    level
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
