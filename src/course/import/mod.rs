//! `kalah import`: from a learning system's download to one clean folder per bot.

mod accounting;
mod archive;
mod class_folder;
mod class_list;
mod draft;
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
mod uploaded;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use archive::Archive;
use class_folder::ClassFolder;
pub use draft::{DRAFT, REPLACED};
pub use due::Due;
use files::Unpacked;
pub use history::{History, Imported};
pub use layouts::Layout;
use layouts::{Download, Submission, Upload};
use limits::{MAX_SUBMISSIONS, UnpackLimits};
pub use summary::{Change, Row, Status, Summary};
pub use uploaded::{Work, import_works, unpack_one};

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
    /// Go on although students and submissions do not match up.
    pub allow_unmatched: bool,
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

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Download,
    DownloadWithList,
    Mail,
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
    let mut download = layouts::split_download(&mut archive, options.layout)?.ok_or_else(is_one)?;
    if !(1..=MAX_SUBMISSIONS).contains(&download.submissions.len()) {
        return Err(Error::input(format!(
            "{} holds {}, and an import takes from 1 to {MAX_SUBMISSIONS}. Give a learning system's download, or one folder or archive per student.",
            source.display(),
            counted(download.submissions.len(), "submission")
        )));
    }
    check_due(&download.submissions, options.due.as_ref())?;
    let mut class = ClassFolder::open(out)?;
    let list = match options.class_list {
        Some(path) => Some(Roster::read(path)?),
        None => source::enclosed_class_list(source, &mut archive, &mut download.unclaimed)?,
    };
    let origin = if list.is_some() { Origin::DownloadWithList } else { Origin::Download };
    if matches!(options.layout, None | Some(Layout::Github)) && !download.layout.has_gradebook_ids()
    {
        let name = source.canonicalize().reading(source)?;
        let name = name.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let wrapper = Some(download.wrapper.clone()).filter(|it| !it.is_empty()).unwrap_or(name);
        layouts::github::recognise(
            &mut download,
            list.as_ref(),
            &wrapper,
            options.layout.is_some(),
        );
    }
    accounting::find_students(&mut download, list, &mut class, options)?;

    let Download { layout, submissions, unclaimed, .. } = download;
    let earlier_due = class.history.due.clone();
    class.history.due = options.due.as_ref().map(|due| due.text.clone()).or(earlier_due.clone());
    // A few plain folders that are added to a system's class do not change where it came from.
    class.history.layout =
        class.history.layout.filter(|_| layout == Layout::Plain).or(Some(layout));
    let mut rows = store_all(&mut archive, &submissions, &mut class, options, origin)?;
    let retired = class.retire_unused()?;
    class.commit()?;
    summary::complete(&mut rows, &class);
    let imported: HashSet<&String> = rows.iter().map(|row| &row.bot).collect();
    let bots = class.roster.students.iter().map(|student| &student.bot);
    let kept: BTreeSet<&String> =
        bots.filter(|bot| !bot.is_empty() && !imported.contains(bot)).collect();
    if earlier_due.is_some() && earlier_due != class.history.due {
        let later = rows.iter().filter(|row| row.change == Change::KeptLater).map(|row| &row.bot);
        let uncounted: Vec<&String> = kept.iter().copied().chain(later).collect();
        if !uncounted.is_empty() {
            log::warn!(
                "--due has moved, but this download does not hold the work of {}. Check their days_late in roster.csv.",
                listed(&uncounted, usize::MAX)
            );
        }
    }
    Ok(Summary {
        layout: Some(layout),
        skipped: unclaimed.into_iter().map(|(name, _)| name).collect(),
        kept: kept.into_iter().cloned().collect(),
        retired,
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
    let mut submissions =
        store_all(&mut archive, &[submission], &mut class, options, Origin::Mail)?;
    class.commit()?;
    summary::complete(&mut submissions, &class);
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
                "this download gives its times in a time zone, so --due needs one too: add yours, as in --due \"2026-03-01 23:59 America/New_York\" or \"2026-03-01 23:59 -05:00\"",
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
    origin: Origin,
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
        // Canvas marks all that is late. Of other work, a bare download tells nothing.
        let is_on_time = origin == Origin::Mail
            || origin == Origin::DownloadWithList && !class.history.had_worksheet
            || class.history.layout == Some(Layout::Canvas) && !submission.marked_late;
        let days_late =
            (timed.map(f64::from).or(submission.worksheet_days)).or(is_on_time.then_some(0.0));
        let change =
            class.store(&bot, submission, &mut unpacked, days_late, origin == Origin::Mail)?;
        Ok(Row::new(bot, submission, unpacked, change))
    });
    rows.collect()
}

fn explain_emptiness(submission: &Submission, unpacked: &mut Unpacked) {
    // Detection knows what to say of code in another language.
    let has_code = unpacked.files.keys().any(|path| crate::engine::bots::looks_like_code(path));
    if has_code || files::has_program(&unpacked.files) {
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
