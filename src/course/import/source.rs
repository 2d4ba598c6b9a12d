//! Opening what `import` was given.

use std::path::Path;

use super::archive::{self, Archive, Failure};
use super::limits::Allowance;
use super::{kinds, paths};
use crate::course::roster::Roster;
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::shell_word;

const MAX_CLASS_LIST_BYTES: u64 = 16 << 20;

/// `None` for a file that is not meant as an archive of many.
pub fn open(source: &Path, out: &Path, allowance: Allowance) -> Result<Option<Archive>> {
    let refusal =
        |why: &str| Error::input(format!("{} {why}. Nothing was imported.", source.display()));
    let root = source.canonicalize().reading(source)?;
    let out = out.canonicalize().unwrap_or_default();
    if root == out {
        return Err(refusal("is also the --out folder; choose another for the clean copy"));
    }
    if out.join(crate::support::layout::MANIFEST).is_file() && out.is_absolute() {
        return Err(Error::input(format!(
            "{} is a run folder; choose another --out",
            out.display()
        )));
    }
    let name = source.to_string_lossy();
    let opened = match root.is_dir() {
        true => Archive::folder(&root, &out, allowance),
        false if kinds::is_program(&name) => return Ok(None),
        false => Archive::open(archive::open_file(source).reading(source)?, allowance),
    };
    let archive = opened.map_err(|failure| match failure {
        Failure::Refused(why) => refusal(&why),
        Failure::NotAnArchive => refusal("is not a zip, a tar or a folder; download it again"),
        Failure::Host(error) => error,
    })?;
    if archive.entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add) > allowance.bytes
    {
        return Err(refusal(&allowance.too_large()));
    }
    Ok(Some(archive))
}

/// A `roster.csv`, or else the only CSV file that reads as a roster, beside the submissions.
pub fn enclosed_class_list(
    source: &Path,
    archive: &mut Archive,
    strays: &mut Vec<(String, usize)>,
) -> Result<Option<Roster>> {
    let mut sheets: Vec<usize> = (0..strays.len())
        .filter(|&at| {
            let entry = &archive.entries[strays[at].1];
            paths::extension(&strays[at].0) == "csv"
                && entry.size <= MAX_CLASS_LIST_BYTES
                && !entry.path.escaped
        })
        .collect();
    let is_named = |at: &usize| strays[*at].0.to_lowercase().contains("roster");
    let is_meant = sheets.iter().any(is_named);
    sheets.retain(|at| !is_meant || is_named(at));
    let [at] = sheets[..] else { return Ok(None) };
    let Ok(bytes) = archive.read(strays[at].1) else { return Ok(None) };
    match Roster::parse(&source.join(&strays[at].0), bytes) {
        Ok(roster) => {
            noteln!("Using {} as the class list.", shell_word(&strays.remove(at).0));
            Ok(Some(roster))
        }
        Err(error) if is_meant => Err(error),
        Err(_) => Ok(None),
    }
}
