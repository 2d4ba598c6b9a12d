//! Reading one submission out of the download, and out of the archives within it.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::Path;

use super::archive::{Archive, Entry, Failure, Kind};
use super::files::{File, Files, Unpacked, has_program, is_free};
use super::layouts::Upload;
use super::limits::{
    MAX_INNER_ENTRIES, MAX_NESTING, MAX_PATH_BYTES, MAX_PATH_DEPTH, MAX_SUBMISSION_FILES,
    UnpackLimits,
};
use super::paths::{
    extension, is_archive, is_document, is_program, junk_in, name_of, safe_name, split_name, stem,
};
use super::repair;
use crate::engine::bots::paths::inside;
use crate::support::error::Result;

/// The files of one submission, and how many bytes were read for them.
pub fn unpack(
    archive: &mut Archive,
    uploads: &[Upload],
    max_bytes: u64,
) -> Result<(Unpacked, u64)> {
    let limit =
        UnpackLimits { bytes: max_bytes, entries: MAX_SUBMISSION_FILES, largest_file: max_bytes };
    let mut unpacker = Unpacker { limit, ..Unpacker::default() };
    match unpacker.read(archive, uploads, 0) {
        Ok(files) => unpacker.unpacked.files = files,
        Err(failure) => {
            unpacker.unpacked = Unpacked::default();
            unpacker.note(failure, "the submission")?;
        }
    }
    Ok((unpacker.unpacked, unpacker.bytes))
}

#[derive(Default)]
struct Unpacker {
    unpacked: Unpacked,
    limit: UnpackLimits,
    bytes: u64,
    files: usize,
    /// The entries of all inner archives so far, junk included.
    listed: usize,
    /// Then the whole submission is given up, and not only the archive that is being read.
    is_over_limit: bool,
}

impl Unpacker {
    fn read(
        &mut self,
        archive: &mut Archive,
        uploads: &[Upload],
        nesting: usize,
    ) -> Result<Files, Failure> {
        let wanted = self.select(&archive.entries, uploads);
        // Sizes are checked as the archive states them, before anything is inflated.
        let sizes = wanted.iter().map(|upload| archive.entries[upload.entry].size);
        self.spend(sizes.fold(0, u64::saturating_add), wanted.len())?;

        let (mut files, mut links) = (Files::new(), Vec::new());
        for Upload { entry, path, .. } in wanted {
            if path.len() > MAX_PATH_BYTES || path.split('/').count() > MAX_PATH_DEPTH {
                return Err(Failure::Refused(format!(
                    "has a path beyond the limit of {MAX_PATH_DEPTH} levels or {MAX_PATH_BYTES} bytes"
                )));
            }
            let bytes = archive.read(*entry)?;
            let Entry { kind, executable, .. } = archive.entries[*entry];
            if kind == Kind::Link {
                links.push((path, String::from_utf8_lossy(&bytes).into_owned()));
            } else if is_free(&files, path) || files.contains_key(path) {
                files.insert(path.clone(), File { bytes, executable });
            } else {
                self.unpacked.repairs.push(format!("left out {path}, whose name is taken"));
            }
        }
        self.copy_links(&mut files, links)?;
        self.open_archives(&mut files, nesting)?;
        Ok(files)
    }

    /// Leaves out folders, junk, documents, and entries that tried to leave the archive.
    fn select<'a>(&mut self, entries: &[Entry], uploads: &'a [Upload]) -> Vec<&'a Upload> {
        let marked = |marker: &'static str| {
            uploads
                .iter()
                .filter(move |it| name_of(&it.path) == marker)
                .map(|it| split_name(&it.path).0)
        };
        let generated: HashSet<String> = (marked("pyvenv.cfg").map(str::to_owned))
            .chain(marked("Cargo.toml").chain(marked("pom.xml")).map(|it| format!("{it}target/")))
            .collect();
        let mut wanted = Vec::new();
        for upload in uploads {
            let (path, kind) = (upload.path.as_str(), entries[upload.entry].kind);
            let mut folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
            let in_generated = folders.find(|folder| generated.contains(*folder));
            let junk = (in_generated.map(|folder| name_of(folder.trim_end_matches('/'))))
                .or_else(|| junk_in(path))
                .or_else(|| (kind == Kind::File && is_document(path)).then(|| name_of(path)));
            match junk {
                Some(name) => drop(self.unpacked.dropped.insert(name.to_owned())),
                None if kind == Kind::Link && path.is_empty() => {
                    self.unpacked.problems.push("it is a link, and links are not followed".into());
                }
                None if kind == Kind::Folder || path.is_empty() => {}
                None => wanted.push(upload),
            }
        }
        let escaped = |upload: &&Upload| entries[upload.entry].path.escaped;
        let outside: Vec<String> =
            wanted.iter().filter(|it| escaped(it)).map(|it| it.path.clone()).collect();
        // `zip bot.zip ../bot.py` is a common mistake, so these count if they are all there is.
        if wanted.iter().any(|it| !escaped(it) && (is_program(&it.path) || is_archive(&it.path))) {
            wanted.retain(|upload| !escaped(upload));
            self.unpacked.repaired("left out what had a path outside the folder:", &outside);
        } else {
            self.unpacked.repaired("moved into the folder:", &outside);
        }
        wanted
    }

    fn spend(&mut self, bytes: u64, files: usize) -> Result<(), Failure> {
        let is_too_large = self.bytes.saturating_add(bytes) > self.limit.bytes;
        if is_too_large || self.files + files > self.limit.entries {
            self.is_over_limit = true;
            let why = if is_too_large { self.limit.too_large() } else { self.limit.too_many() };
            return Err(Failure::Refused(why));
        }
        (self.bytes, self.files) = (self.bytes + bytes, self.files + files);
        Ok(())
    }

    /// A link to one of the submission's own files becomes a copy. No link is ever written.
    fn copy_links(
        &mut self,
        files: &mut Files,
        links: Vec<(&String, String)>,
    ) -> Result<(), Failure> {
        let (mut copied, mut left_out) = (Vec::new(), Vec::new());
        for (path, target) in links {
            match inside(Path::new(split_name(path).0).join(target))
                .and_then(|target| files.get(&target))
            {
                Some(file) if is_free(files, path) => {
                    self.spend(file.bytes.len() as u64, 0)?;
                    files.insert(path.clone(), file.clone());
                    copied.push(path.clone());
                }
                _ => left_out.push(path.clone()),
            }
        }
        self.unpacked.repaired("made a copy of the link", &copied);
        self.unpacked.repaired("left out the link", &left_out);
        Ok(())
    }

    fn open_archives(&mut self, files: &mut Files, nesting: usize) -> Result<(), Failure> {
        let beside_program = has_program(files);
        let paths: Vec<String> = files.keys().filter(|path| is_archive(path)).cloned().collect();
        let mut opened = Vec::new();
        for path in paths {
            let Some(packed) = files.remove(&path) else { continue };
            let (repairs, problems) = (self.unpacked.repairs.len(), self.unpacked.problems.len());
            match self.open(packed.bytes.clone(), nesting + 1) {
                Ok(inner) if has_program(&inner) || !beside_program => {
                    self.unpacked.repairs.insert(repairs, format!("unpacked {}", name_of(&path)));
                    opened.push((path, inner));
                }
                // Packed data is the bot's to read.
                Ok(_) => {
                    self.unpacked.repairs.truncate(repairs);
                    self.unpacked.problems.truncate(problems);
                    files.insert(path, packed);
                }
                Err(Failure::NotAnArchive) if beside_program && extension(&path) == "gz" => {
                    files.insert(path, packed);
                }
                Err(failure) if self.is_over_limit => return Err(failure),
                Err(failure) => {
                    self.note(failure, name_of(&path)).map_err(Failure::Host)?;
                    // It stays for a person to open.
                    files.insert(path, packed);
                }
            }
        }
        // Two versions of a bot lie side by side, so that neither is taken for the main one.
        let has_versions = opened.iter().filter(|(_, inner)| has_program(inner)).count() > 1;
        for (path, mut inner) in opened {
            let folder = split_name(&path).0;
            if has_program(&inner) {
                self.unpacked
                    .repairs
                    .extend(repair::unwrap(&mut inner).map(|it| format!("unwrapped {it}")));
            }
            let fits =
                |place: &String| inner.keys().all(|it| is_free(files, &format!("{place}{it}")));
            let here = (!has_versions).then(|| folder.to_owned());
            let name = safe_name(stem(&path));
            let apart = (1..).map(|count| match count {
                1 if !name.is_empty() => format!("{folder}{name}/"),
                _ => format!("{folder}{name}-{count}/"),
            });
            let place = here.into_iter().chain(apart).take(MAX_SUBMISSION_FILES).find(fits);
            let place = place.ok_or_else(|| Failure::Refused(self.limit.too_many()))?;
            let is_other_version = |(name, file): &(&String, &File)| {
                is_program(name) && files.get(*name).is_some_and(|it| it.bytes != file.bytes)
            };
            let is_uploaded = nesting == 0 && folder.is_empty();
            if let Some((name, _)) = inner.iter().find(is_other_version).filter(|_| is_uploaded) {
                self.unpacked.problems.push(format!(
                    "{path} holds another {name}, now in {place}: keep the one that should play"
                ));
            }
            files.extend(inner.into_iter().map(|(path, file)| (format!("{place}{path}"), file)));
        }
        Ok(())
    }

    fn open(&mut self, bytes: Vec<u8>, nesting: usize) -> Result<Files, Failure> {
        if nesting > MAX_NESTING {
            let why =
                format!("lies deeper than the limit of {MAX_NESTING} archives in one another");
            return Err(Failure::Refused(why));
        }
        let limits = UnpackLimits { entries: MAX_INNER_ENTRIES, ..self.limit };
        if self.listed > limits.entries {
            return Err(Failure::Refused(limits.too_many()));
        }
        let opened = Archive::open(Box::new(Cursor::new(bytes)), limits);
        // A refusal may have taken as long as reading up to the limit, so it counts too.
        self.listed += opened.as_ref().map_or(limits.entries / 8, |it| it.entries.len());
        let mut archive = opened?;
        let uploads = Upload::all_in(&archive);
        self.read(&mut archive, &uploads, nesting)
    }

    fn note(&mut self, failure: Failure, subject: &str) -> Result<()> {
        self.unpacked.problems.push(match failure {
            Failure::Host(error) => return Err(error),
            Failure::Refused(why) => format!("{subject} {why}"),
            Failure::NotAnArchive => format!("{subject} is damaged: it is not an archive"),
        });
        Ok(())
    }
}
