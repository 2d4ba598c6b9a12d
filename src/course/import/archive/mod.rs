//! A zip, a tar or a folder, as one list of entries that can be read in any order.

mod disk;
mod tarball;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use tarball::is_tar;
use zip::ZipArchive;
use zip::result::ZipError;

use super::limits::UnpackLimits;
use super::paths::{SafePath, decode_name};
use crate::support::error::Error;

const MAX_LINK_BYTES: u64 = 4096;

pub trait Stream: BufRead + Seek {}
impl<T: BufRead + Seek> Stream for T {}

pub struct Archive {
    pub entries: Vec<Entry>,
    store: Store,
}

enum Store {
    Zip(ZipArchive<Box<dyn Stream>>),
    /// The contents of a tar's entries, end to end.
    Spool(File),
    Files(Vec<PathBuf>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: SafePath,
    pub kind: Kind,
    pub size: u64,
    pub executable: bool,
    /// Where the store has it.
    place: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// Its content is the path that it leads to.
    Link,
}

#[derive(Debug)]
pub enum Failure {
    /// The archive's fault, to follow its name: "is encrypted".
    Refused(String),
    NotAnArchive,
    Host(Error),
}

fn damaged(error: impl std::fmt::Display) -> Failure {
    Failure::Refused(format!("is damaged ({error})"))
}

fn spool_failure(error: io::Error) -> Failure {
    Failure::Host(Error::host(format!("cannot unpack into the temporary folder: {error}")))
}

impl From<ZipError> for Failure {
    fn from(error: ZipError) -> Failure {
        match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
                Failure::Refused("is encrypted".into())
            }
            ZipError::CompressionMethodNotSupported(_) => {
                Failure::Refused("is compressed by a method other than Deflate".into())
            }
            error => damaged(error),
        }
    }
}

impl Archive {
    /// Opens a zip or a tar, by its content and whatever its name.
    pub fn open(mut stream: Box<dyn Stream>, limits: UnpackLimits) -> Result<Archive, Failure> {
        let mut head = Vec::new();
        (&mut stream).take(512).read_to_end(&mut head).map_err(damaged)?;
        stream.rewind().map_err(damaged)?;
        let others: [(&[u8], &str); 5] = [
            (b"Rar!", "RAR"),
            (b"7z\xbc\xaf", "7-Zip"),
            (b"BZh", "bzip2"),
            (b"\xfd7zXZ", "xz"),
            (b"\x28\xb5\x2f\xfd", "Zstandard"),
        ];
        if is_tar(&head) {
            Archive::tar(stream, limits)
        } else if head.starts_with(b"PK") {
            Archive::zip(stream, limits)
        } else if head.starts_with(b"\x1f\x8b") {
            let mut inflated = MultiGzDecoder::new(stream);
            head.clear();
            (&mut inflated).take(512).read_to_end(&mut head).map_err(damaged)?;
            if !is_tar(&head) {
                return Err(Failure::NotAnArchive);
            }
            Archive::tar(head.chain(inflated), limits)
        } else if let Some((_, name)) = others.iter().find(|(magic, _)| head.starts_with(magic)) {
            Err(Failure::Refused(format!("is a {name} archive, and only zip and tar.gz are read")))
        } else {
            Err(Failure::NotAnArchive)
        }
    }

    fn zip(stream: Box<dyn Stream>, limits: UnpackLimits) -> Result<Archive, Failure> {
        let zip = ZipArchive::new(stream)?;
        if zip.len() > limits.entries {
            return Err(Failure::Refused(limits.too_many()));
        }
        let mut entries = Vec::with_capacity(zip.len());
        for index in 0..zip.len() {
            let stored = zip.by_index_data(index)?;
            let name = decode_name(stored.name_raw());
            let kind = match name.ends_with(['/', '\\']) {
                true => Kind::Folder,
                false if stored.is_symlink() => Kind::Link,
                false => Kind::File,
            };
            entries.push(Entry {
                path: SafePath::new(&name),
                kind,
                size: stored.size(),
                executable: stored.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
                place: index as u64,
            });
        }
        entries.retain(|entry| !entry.path.text.is_empty());
        Ok(Archive { entries, store: Store::Zip(zip) })
    }

    /// An entry's content as a stream, which ends at the size that the archive stated.
    pub fn stream(&mut self, index: usize) -> Result<Box<dyn Read + '_>, Failure> {
        let Entry { size, place, kind, .. } = self.entries[index];
        let unreadable = |error| Failure::Refused(format!("cannot be read ({error})"));
        Ok(match &mut self.store {
            Store::Zip(zip) => Box::new(zip.by_index(place as usize)?.take(size.saturating_add(1))),
            Store::Spool(spool) => {
                spool.seek(SeekFrom::Start(place)).map_err(spool_failure)?;
                Box::new(spool.take(size))
            }
            Store::Files(paths) if kind == Kind::Link => {
                let target = paths[place as usize].read_link().map_err(unreadable)?;
                Box::new(io::Cursor::new(target.into_os_string().into_encoded_bytes()))
            }
            Store::Files(paths) => {
                Box::new(File::open(&paths[place as usize]).map_err(unreadable)?.take(size))
            }
        })
    }

    /// An entry's content. The caller has checked its size.
    pub fn read(&mut self, index: usize) -> Result<Vec<u8>, Failure> {
        let Entry { size, kind, .. } = self.entries[index];
        let limit = if kind == Kind::Link { MAX_LINK_BYTES } else { size };
        let mut bytes = Vec::new();
        self.stream(index)?.take(limit + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 > limit {
            return Err(damaged("an entry is larger than it claims"));
        }
        Ok(bytes)
    }
}

pub fn open_file(path: &Path) -> io::Result<Box<dyn Stream>> {
    Ok(Box::new(BufReader::new(File::open(path)?)))
}
