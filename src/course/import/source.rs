//! Opening what `import` was given.

use std::path::Path;

use super::archive::{self, Archive, Failure};
use super::limits::UnpackLimits;
use super::paths;
use crate::course::roster::Roster;
use crate::course::sheet;
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::shell_word;

pub fn open(source: &Path, out: &Path, limits: UnpackLimits) -> Result<Archive> {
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
    let opened = match root.is_dir() {
        true => Archive::folder(&root, &out, limits),
        false => Archive::open(archive::open_file(source).reading(source)?, limits),
    };
    let archive = opened.map_err(|failure| match failure {
        Failure::Refused(why) => refusal(&why),
        Failure::NotAnArchive => refusal("is not a zip, a tar or a folder; download it again"),
        Failure::Host(error) => error,
    })?;
    if archive.entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add) > limits.bytes {
        return Err(refusal(&limits.too_large()));
    }
    Ok(archive)
}

/// A `roster.csv`, or else the only sheet that reads as a roster, beside the submissions.
pub fn enclosed_class_list(
    source: &Path,
    archive: &mut Archive,
    unclaimed: &mut Vec<(String, usize)>,
) -> Result<Option<Roster>> {
    let mut sheets: Vec<usize> = (0..unclaimed.len())
        .filter(|&at| {
            let entry = &archive.entries[unclaimed[at].1];
            matches!(&*paths::extension(&unclaimed[at].0), "csv" | "xlsx" | "ods")
                && entry.size <= sheet::MAX_BYTES
                && !entry.path.escaped
        })
        .collect();
    let is_named = |at: &usize| unclaimed[*at].0.to_lowercase().contains("roster");
    let is_meant = sheets.iter().any(is_named);
    sheets.retain(|at| !is_meant || is_named(at));
    let [at] = sheets[..] else { return Ok(None) };
    let Ok(bytes) = archive.read(unclaimed[at].1) else { return Ok(None) };
    match Roster::parse(&source.join(&unclaimed[at].0), bytes) {
        Ok(roster) => {
            log::info!("Using {} as the class list.", shell_word(&unclaimed.remove(at).0));
            Ok(Some(roster))
        }
        Err(error) if is_meant => Err(error),
        Err(_) => Ok(None),
    }
}
