//! Importing for a ladder, which takes one upload at a time and knows whose each is.

use std::collections::HashMap;
use std::path::Path;

use super::archive::{Archive, Failure, Kind};
use super::class_folder::ClassFolder;
use super::layouts::{Layout, Submission, Upload};
use super::paths::split_top;
use super::summary::{self, Summary};
use super::{Options, Origin, explain_emptiness, repair, source, store_all, unpack};
use crate::course::roster::Student;
use crate::support::error::{IoContext, Result};

/// Unpacks and repairs a zip into an empty folder, and gives the size of its files. If it holds no
/// program, or cannot be read, the folder says so in the way that fails its build.
pub fn unpack_one(zip: &Path, place: &Path, max_bytes: u64) -> Result<u64> {
    let options = Options { max_bytes: Some(max_bytes), ..Options::default() };
    let limits =
        super::UnpackLimits { entries: super::limits::MAX_INNER_ENTRIES, ..options.limits() };
    let problem = |why: &str| super::Unpacked {
        problems: vec![format!("the upload {why}")],
        ..Default::default()
    };
    let mut unpacked = match Archive::open(super::archive::open_file(zip).reading(zip)?, limits) {
        Ok(mut archive) => {
            let uploads = Upload::all_in(&archive);
            let (mut unpacked, _) = unpack::unpack(&mut archive, &uploads, max_bytes)?;
            repair::repair_all("upload", &mut unpacked, &uploads);
            unpacked
        }
        Err(Failure::Refused(why)) => problem(&why),
        Err(Failure::NotAnArchive) => problem("is damaged: it is not a zip"),
        Err(Failure::Host(error)) => return Err(error),
    };
    explain_emptiness(&Submission::default(), &mut unpacked);
    unpacked.write(place)?;
    Ok(unpacked.files.values().map(|file| file.bytes.len() as u64).sum())
}

/// What one student or group has on a ladder.
#[derive(Default)]
pub struct Work {
    pub group_name: String,
    pub students: Vec<Student>,
    /// The name of the folder that has its files.
    pub folder: Option<String>,
    pub days_late: u32,
    pub problems: Vec<String>,
}

/// Puts each work into the class folder, from its own folder in `source`.
pub fn import_works(
    source: &Path,
    works: Vec<Work>,
    out: &Path,
    options: &Options,
) -> Result<Summary> {
    let mut archive = source::open(source, out, options.limits())?;
    let mut folders = HashMap::<String, Vec<Upload>>::new();
    for (at, entry) in archive.entries.iter().enumerate().filter(|(_, it)| it.kind != Kind::Folder)
    {
        let (folder, path) = split_top(&entry.path.text);
        folders.entry(folder.to_owned()).or_default().push(Upload::new(at, path));
    }
    let submissions = Vec::from_iter(works.into_iter().map(|work| Submission {
        uploads: work.folder.and_then(|it| folders.get(&it).cloned()).unwrap_or_default(),
        own_name: Some(work.group_name).filter(|name| !name.is_empty()),
        worksheet_days: Some(work.days_late.into()),
        students: work.students,
        problems: work.problems,
        ..Submission::default()
    }));
    let mut class = ClassFolder::open(out)?;
    class.history.due = options.due.as_ref().map(|due| due.text.clone());
    class.history.layout.get_or_insert(Layout::Plain);
    let mut rows =
        store_all(&mut archive, &submissions, &mut class, options, Origin::DownloadWithList)?;
    let retired = class.retire_unused()?;
    class.commit()?;
    summary::complete(&mut rows, &class);
    Ok(Summary { layout: Some(Layout::Plain), retired, submissions: rows, ..Summary::default() })
}
