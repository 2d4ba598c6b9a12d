//! `kalah import`: from a learning system's download to one clean folder per bot.

mod archive;
mod class_folder;
mod due;
mod files;
mod history;
mod layouts;
mod limits;
mod paths;
mod reimport;
mod repair;
mod source;
mod students;
mod summary;
mod unpack;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use archive::Archive;
use class_folder::ClassFolder;
pub use class_folder::REPLACED;
pub use due::Due;
use files::Unpacked;
pub use layouts::Layout;
use layouts::{Submission, Upload};
use limits::{MAX_SUBMISSIONS, UnpackLimits};
pub use summary::{Change, Row, Status, Summary};

use super::names::listed;
use super::roster::Roster;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout::NOT_IMPORTED;
use crate::support::text::counted;

#[derive(Default)]
pub struct Options<'a> {
    pub layout: Option<Layout>,
    pub due: Option<Due>,
    pub class_list: Option<&'a Path>,
    pub max_bytes: Option<u64>,
}

impl Options<'_> {
    fn max_bytes(&self) -> u64 {
        self.max_bytes.unwrap_or(limits::DEFAULT_SUBMISSION_BYTES)
    }

    fn limits(&self) -> UnpackLimits {
        UnpackLimits::for_download(self.max_bytes())
    }
}

/// Whose a single submission is.
pub struct Sender<'a> {
    pub name: Option<&'a str>,
    pub id: Option<&'a str>,
    pub days_late: Option<f64>,
}

pub fn import_class(source: &Path, out: &Path, options: &Options) -> Result<Summary> {
    let is_one = || {
        Error::input(format!(
            "{} looks like one submission, not a class. Add it with --student NAME --id ID; or, if each of its files and folders is one student's, use --layout plain.",
            source.display()
        ))
    };
    if source.is_file() && paths::is_program(&source.to_string_lossy()) {
        return Err(is_one());
    }
    let mut archive = source::open(source, out, options.limits())?;
    let download = layouts::split_download(&mut archive, options.layout)?.ok_or_else(is_one)?;
    let (mut submissions, mut unclaimed) = (download.submissions, download.unclaimed);
    if !(1..=MAX_SUBMISSIONS).contains(&submissions.len()) {
        return Err(Error::input(format!(
            "{} holds {}, and an import takes from 1 to {MAX_SUBMISSIONS}. Give a download from Canvas, Moodle, Gradescope or Blackboard, or one folder or archive per student.",
            source.display(),
            counted(submissions.len(), "submission")
        )));
    }
    students::keep_latest(&mut submissions);
    let class_list = match options.class_list {
        Some(path) => Some(Roster::read(path)?),
        None => source::enclosed_class_list(source, &mut archive, &mut unclaimed)?,
    };
    let list_has_groups =
        class_list.iter().flat_map(|it| &it.students).any(|it| !it.bot.is_empty());
    if let Some(list) = class_list {
        let unlisted = students::apply_class_list(&mut submissions, &list.students);
        if !unlisted.is_empty() {
            log::warn!("imported, but not on the class list: {}", listed(&unlisted, 20));
        }
    }
    submissions
        .sort_by_cached_key(|it| (it.students[0].name.to_lowercase(), it.students[0].id.clone()));
    check_due(&submissions, options.due.as_ref())?;

    let mut class = ClassFolder::open(out)?;
    reimport::check_names(&submissions, &class.roster, &class.history)?;
    reimport::keep_groups(&mut submissions, &class.roster, &class.history, list_has_groups);
    if let Some(due) = &options.due {
        class.history.due = Some(due.text.clone());
    }
    let rows = store_all(&mut archive, &submissions, &mut class, options, false)?;
    let imported: HashSet<&String> = rows.iter().map(|row| &row.bot).collect();
    let bots = class.roster.students.iter().map(|student| &student.bot);
    let kept: BTreeSet<&String> =
        bots.filter(|bot| !bot.is_empty() && !imported.contains(bot)).collect();
    Ok(Summary {
        layout: Some(download.layout),
        skipped: unclaimed.into_iter().map(|(name, _)| name).collect(),
        kept: kept.into_iter().cloned().collect(),
        retired: class.set_aside_unused()?,
        submissions: rows,
    })
}

/// Imports a file, a folder or an archive as the work of one student or group.
pub fn import_one(
    source: &Path,
    out: &Path,
    sender: &Sender,
    options: &Options,
) -> Result<Summary> {
    let mut archive = match source.is_dir() {
        true => source::open(source, out, options.limits())?,
        false => Archive::single(source).reading(source)?,
    };
    let mut class = ClassFolder::open(out)?;
    let mut students = students::find_or_add(&class.roster, sender.name, sender.id)?;
    students.iter_mut().for_each(|student| student.days_late = sender.days_late);
    if let (None, Some(id)) = (sender.name, sender.id)
        && students.iter().all(|student| student.name == student.id)
    {
        log::warn!("the roster has no name for the id {id}; check the id, or add --student NAME");
    }
    let uploads = Upload::all_in(&archive);
    let submission = Submission { students, uploads, ..Submission::default() };
    let submissions = store_all(&mut archive, &[submission], &mut class, options, true)?;
    Ok(Summary { submissions, ..Summary::default() })
}

fn check_due(submissions: &[Submission], due: Option<&Due>) -> Result<()> {
    let mut times = submissions.iter().filter_map(|submission| submission.submitted).peekable();
    match due {
        Some(_) if times.peek().is_none() => log::warn!(
            "this download does not say when anything was handed in, so --due has no effect; enter days_late in roster.csv"
        ),
        Some(due) if times.any(|time| time.days_after(due).is_none()) => {
            return Err(Error::input(
                "this download gives its times in a time zone, so --due needs one too: add your distance from UTC, as in --due \"2026-03-01 23:59 -05:00\"",
            ));
        }
        _ => {}
    }
    let marked = submissions.iter().filter(|submission| submission.marked_late).count();
    if marked > 0 {
        log::warn!(
            "Canvas marks {} as late, but not by how much. Each counts as 1 day unless roster.csv says otherwise.",
            counted(marked, "submission")
        );
    }
    Ok(())
}

/// Unpacks and stores one submission at a time, so that memory follows the largest of them.
fn store_all(
    archive: &mut Archive,
    submissions: &[Submission],
    class: &mut ClassFolder,
    options: &Options,
    by_mail: bool,
) -> Result<Vec<Row>> {
    let names = students::bot_names(submissions, &class.roster, &class.history)?;
    let due: Option<Due> = class.history.due.as_ref().and_then(|text| text.parse().ok());
    let mut total_bytes = 0;
    let rows = submissions.iter().zip(names).map(|(submission, bot)| {
        let (mut unpacked, bytes) =
            unpack::unpack(archive, &submission.uploads, options.max_bytes())?;
        total_bytes += bytes;
        if total_bytes > options.limits().bytes {
            return Err(Error::input(format!(
                "the download {}; import it in parts",
                options.limits().too_large()
            )));
        }
        repair::repair_all(&bot, &mut unpacked, &submission.uploads);
        explain_emptiness(submission, &mut unpacked);
        let timed = submission.submitted.zip(due.as_ref()).and_then(|(at, due)| at.days_after(due));
        let days_late = timed.unwrap_or(submission.marked_late.into()).into();
        let change = class.store(&bot, submission, &mut unpacked, days_late, by_mail)?;
        Ok(Row::new(&class.bot_folder(&bot), bot, submission, unpacked, change))
    });
    // What was stored before a failure must be on record too.
    let rows: Result<Vec<Row>> = rows.collect();
    let mut rows = class.save().and(rows)?;
    summary::name_students(&mut rows, &class.roster);
    Ok(rows)
}

fn explain_emptiness(submission: &Submission, unpacked: &mut Unpacked) {
    if files::has_program(&unpacked.files) {
        return;
    }
    let names: Vec<&String> = unpacked.files.keys().chain(&unpacked.dropped).collect();
    if unpacked.problems.is_empty() {
        unpacked.problems.push(match names.is_empty() {
            true if submission.repairs.is_empty() => "nothing was handed in".into(),
            true => "no file was handed in".into(),
            false => format!("no program was handed in, only {}", listed(&names, 3)),
        });
    }
    let bytes = format!("{}\n", unpacked.problems.join("; ")).into_bytes();
    unpacked.files.retain(|path, _| paths::split_top(path).0 != NOT_IMPORTED);
    unpacked.files.insert(NOT_IMPORTED.into(), files::File { bytes, executable: false });
}
