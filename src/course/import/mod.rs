//! `kalah import`: from a learning system's download to one clean folder per bot.

mod archive;
mod due;
mod enrol;
mod kinds;
mod layouts;
mod ledger;
mod limits;
mod paths;
mod returning;
mod shelf;
mod source;
mod summary;
mod tidy;
mod unpack;
mod work;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use archive::Archive;
pub use due::Due;
pub use layouts::Layout;
use layouts::{Submission, Upload};
use limits::{Allowance, MAX_SUBMISSIONS};
pub use shelf::REPLACED;
use shelf::Shelf;
use summary::Person;
pub use summary::{Change, Row, Status, Summary};
use work::Work;

use super::names::listed;
use super::roster::Roster;
use crate::engine::bots;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout::NOT_IMPORTED;
use crate::support::text::counted;

const MOST_NOTES: usize = 12;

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

    fn allowance(&self) -> Allowance {
        Allowance::for_download(self.max_bytes())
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
    let mut archive = source::open(source, out, options.allowance())?.ok_or_else(is_one)?;
    let download = layouts::sort_out(&mut archive, options.layout)?.ok_or_else(is_one)?;
    let (mut submissions, mut strays) = (download.submissions, download.strays);
    if !(1..=MAX_SUBMISSIONS).contains(&submissions.len()) {
        return Err(Error::input(format!(
            "{} holds {}, and an import takes from 1 to {MAX_SUBMISSIONS}. Give a download from Canvas, Moodle, Gradescope or Blackboard, or one folder or archive per student.",
            source.display(),
            counted(submissions.len(), "submission")
        )));
    }
    enrol::keep_latest(&mut submissions);
    let class_list = match options.class_list {
        Some(path) => Some(Roster::read(path)?),
        None => source::enclosed_class_list(source, &mut archive, &mut strays)?,
    };
    let list_has_groups =
        class_list.iter().flat_map(|it| &it.students).any(|it| !it.bot.is_empty());
    if let Some(list) = class_list {
        let unlisted = enrol::apply_class_list(&mut submissions, &list.students);
        if !unlisted.is_empty() {
            log::warn!("imported, but not on the class list: {}", listed(&unlisted, 20));
        }
    }
    submissions
        .sort_by_cached_key(|it| (it.students[0].name.to_lowercase(), it.students[0].id.clone()));
    check_due(&submissions, options.due.as_ref())?;

    let mut shelf = Shelf::open(out)?;
    returning::check_names(&submissions, &shelf.roster, &shelf.ledger)?;
    returning::keep_groups(&mut submissions, &shelf.roster, &shelf.ledger, list_has_groups);
    if let Some(due) = &options.due {
        shelf.ledger.due = Some(due.text.clone());
    }
    let rows = shelve(&mut archive, &submissions, &mut shelf, options, false)?;
    let imported: HashSet<&String> = rows.iter().map(|row| &row.bot).collect();
    let bots = shelf.roster.students.iter().map(|student| &student.bot);
    let kept: BTreeSet<&String> =
        bots.filter(|bot| !bot.is_empty() && !imported.contains(bot)).collect();
    Ok(Summary {
        layout: Some(download.layout),
        skipped: strays.into_iter().map(|(name, _)| name).collect(),
        kept: kept.into_iter().cloned().collect(),
        retired: shelf.retire_deserted()?,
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
        true => source::open(source, out, options.allowance())?
            .ok_or_else(|| Error::host("a folder did not open"))?,
        false => Archive::single(source).reading(source)?,
    };
    let mut shelf = Shelf::open(out)?;
    let mut students = enrol::addressees(&shelf.roster, sender.name, sender.id)?;
    students.iter_mut().for_each(|student| student.days_late = sender.days_late);
    if let (None, Some(id)) = (sender.name, sender.id)
        && students.iter().all(|student| student.name == student.id)
    {
        log::warn!("the roster has no name for the id {id}; check the id, or add --student NAME");
    }
    let entries = archive.entries.iter().enumerate();
    let uploads = entries.map(|(at, entry)| Upload::new(at, &entry.path.text)).collect();
    let submission = Submission { students, uploads, ..Submission::default() };
    let submissions = shelve(&mut archive, &[submission], &mut shelf, options, true)?;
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
fn shelve(
    archive: &mut Archive,
    submissions: &[Submission],
    shelf: &mut Shelf,
    options: &Options,
    by_mail: bool,
) -> Result<Vec<Row>> {
    let names = enrol::bot_names(submissions, &shelf.roster, &shelf.ledger)?;
    let due: Option<Due> = shelf.ledger.due.as_ref().and_then(|text| text.parse().ok());
    let mut unpacked = 0;
    let rows = submissions.iter().zip(names).map(|(submission, bot)| {
        let (mut work, bytes) = unpack::unpack(archive, &submission.uploads, options.max_bytes())?;
        unpacked += bytes;
        if unpacked > options.allowance().bytes {
            return Err(Error::input(format!(
                "the download {}; import it in parts",
                options.allowance().too_large()
            )));
        }
        tidy::tidy(&bot, &mut work, &submission.uploads);
        explain_emptiness(submission, &mut work);
        let timed = submission.submitted.zip(due.as_ref()).and_then(|(at, due)| at.days_after(due));
        let days_late = timed.unwrap_or(submission.marked_late.into()).into();
        let change = shelf.store(&bot, submission, &mut work, days_late, by_mail)?;
        Ok(describe(shelf, bot, submission, work, change))
    });
    // What was stored before a failure must be on record too.
    let rows: Result<Vec<Row>> = rows.collect();
    let mut rows = shelf.save().and(rows)?;
    name_students(&mut rows, &shelf.roster);
    Ok(rows)
}

/// This comes last, because a later submission may take a student out of a group.
fn name_students(rows: &mut [Row], roster: &Roster) {
    let places: HashMap<String, usize> = rows.iter().map(|row| row.bot.clone()).zip(0..).collect();
    for student in &roster.students {
        if let Some(&at) = places.get(&student.bot) {
            let row = &mut rows[at];
            row.students.push(Person { student: student.name.clone(), id: student.id.clone() });
            row.days_late = row.days_late.max(student.days_late.unwrap_or(0.0));
        }
    }
}

fn explain_emptiness(submission: &Submission, work: &mut Work) {
    if work::has_program(&work.files) {
        return;
    }
    let names: Vec<&String> = work.files.keys().chain(&work.dropped).collect();
    if work.problems.is_empty() {
        work.problems.push(match names.is_empty() {
            true if submission.repairs.is_empty() => "nothing was handed in".into(),
            true => "no file was handed in".into(),
            false => format!("no program was handed in, only {}", listed(&names, 3)),
        });
    }
    let bytes = format!("{}\n", work.problems.join("; ")).into_bytes();
    work.files.retain(|path, _| paths::split_top(path).0 != NOT_IMPORTED);
    work.files.insert(NOT_IMPORTED.into(), work::File { bytes, executable: false });
}

fn describe(
    shelf: &Shelf,
    bot: String,
    submission: &Submission,
    work: Work,
    change: Change,
) -> Row {
    let inspection = bots::inspect(&shelf.bot_folder(&bot));
    let (mut repairs, mut problems) = (Vec::new(), Vec::new());
    if !matches!(change, Change::KeptFix | Change::KeptLater) {
        repairs = [submission.repairs.clone(), work.repairs].concat();
        problems = [submission.problems.clone(), work.problems].concat();
    }
    if let Err(why) = &inspection
        && (problems.is_empty() || work::has_program(&work.files))
    {
        problems.push(why.to_string());
    }
    for notes in [&mut repairs, &mut problems].into_iter().filter(|it| it.len() > MOST_NOTES) {
        let more = notes.split_off(MOST_NOTES - 1).len();
        notes.push(format!("and {more} more"));
    }
    let status = match (problems.is_empty(), repairs.is_empty()) {
        (false, _) => Status::NeedsAPerson,
        (true, false) => Status::Repaired,
        (true, true) => Status::Ready,
    };
    Row {
        students: Vec::new(),
        days_late: 0.0,
        program: inspection.ok().map(|program| program.to_string()),
        bot,
        status,
        change,
        repairs,
        problems,
    }
}
