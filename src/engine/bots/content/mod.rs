//! The files that make up a bot, and their hash.

mod format;
pub mod junk;
mod walk;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
use sha2::{Digest as _, Sha256};
use unicode_normalization::UnicodeNormalization;

pub use format::Format;
pub use walk::{Skip, list};

use super::paths;
use crate::support::error::{IoContext, Result};
use crate::support::text::decode_text;

/// Of a larger source file only this much is searched, and it is never repaired.
pub const MAX_SOURCE: u64 = 4 << 20;

pub type Sha = [u8; 32];

#[derive(Clone, Debug)]
pub enum Data {
    Disk(PathBuf),
    Memory(std::sync::Arc<[u8]>),
}

#[derive(Clone, Debug)]
pub struct File {
    /// `path` as text, with `/`.
    pub name: String,
    /// Its place in the bot.
    pub path: PathBuf,
    pub size: u64,
    pub data: Data,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Sorted by name.
    pub files: Vec<File>,
    /// A Makefile may count on its `obj/`. They are no part of the hash.
    pub empty_folders: Vec<PathBuf>,
    /// The links that stay inside, each with its target's name. `files` lists them as copies, which
    /// is also how they are hashed.
    pub links: BTreeMap<String, String>,
    /// Links that were left out because they lead outside the folder, or nowhere.
    pub outside_links: Vec<String>,
}

/// A tree whose files have been read once.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub tree: Tree,
    shas: Vec<Sha>,
}

impl File {
    pub fn on_disk(name: &str, real: &Path) -> Result<File> {
        let size = real.metadata().reading(real)?.len();
        Ok(File { name: name.into(), path: name.into(), size, data: Data::Disk(real.into()) })
    }

    pub fn in_memory(name: &str, bytes: &[u8]) -> File {
        let (size, data) = (bytes.len() as u64, Data::Memory(bytes.into()));
        File { name: name.into(), path: name.into(), size, data }
    }

    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match &self.data {
            Data::Disk(real) => Box::new(std::fs::File::open(real)?),
            Data::Memory(bytes) => Box::new(&bytes[..]),
        })
    }

    /// The file's start. Hashing reports a file that cannot be read, so here it is just empty.
    pub fn head(&self, limit: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        let _ = self.open().and_then(|file| file.take(limit).read_to_end(&mut bytes));
        bytes
    }

    /// The file as a message names it: by its real path, if it has one.
    pub fn label(&self) -> Cow<'_, str> {
        match &self.data {
            Data::Disk(real) => real.to_string_lossy(),
            Data::Memory(_) => self.name.as_str().into(),
        }
    }

    pub fn text(&self) -> String {
        decode_text(self.label(), &self.head(MAX_SOURCE)).0
    }

    pub fn format(&self) -> Format {
        Format::of(&self.head(format::HEAD))
    }

    /// Streams the file into `sink`, and returns the hash of what went in.
    pub fn copy_to(&self, sink: &mut impl Write, sink_path: &Path) -> Result<Sha> {
        let mut source = self.open().reading(&self.path)?;
        let mut buffer = vec![0; self.size.clamp(1 << 10, 1 << 18) as usize];
        let mut hasher = Sha256::new();
        loop {
            let count = match source.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.reading(&self.path)?,
            };
            if count == 0 {
                return Ok(hasher.finalize().into());
            }
            hasher.update(&buffer[..count]);
            sink.write_all(&buffer[..count]).writing(sink_path)?;
        }
    }

    pub fn sha(&self) -> Result<Sha> {
        self.copy_to(&mut io::sink(), &self.path)
    }

    fn named_from(&self, folder: &str) -> Option<File> {
        if folder.is_empty() {
            return Some(self.clone());
        }
        let name = self.name.strip_prefix(folder)?.strip_prefix('/')?.to_owned();
        let path = self.path.components().skip(folder.split('/').count()).collect();
        Some(File { name, path, ..self.clone() })
    }
}

impl Tree {
    pub fn of(files: Vec<File>) -> Tree {
        let mut tree = Tree { files, ..Tree::default() };
        tree.sort();
        tree
    }

    pub fn sort(&mut self) {
        self.files.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
        self.files.dedup_by(|a, b| a.path == b.path);
        self.empty_folders.sort();
        self.outside_links.sort();
    }

    pub fn get(&self, name: &str) -> Option<&File> {
        let found = self.files.binary_search_by(|file| file.name.as_str().cmp(name));
        found.ok().map(|index| &self.files[index])
    }

    /// What lies below a folder, named from there.
    pub fn below(&self, folder: &str) -> Tree {
        let files = self.files.iter().filter_map(|file| file.named_from(folder)).collect();
        let depth = Path::new(folder).components().count();
        let empty_folders = self
            .empty_folders
            .iter()
            .filter(|path| path.starts_with(folder))
            .map(|path| path.components().skip(depth).collect())
            .collect();
        let inner = |name: &str| paths::inside(Path::new(name).strip_prefix(folder).ok()?);
        let links = self.links.iter().filter_map(|(link, target)| inner(link).zip(inner(target)));
        Tree {
            files,
            empty_folders,
            links: links.collect(),
            outside_links: self.outside_links.clone(),
        }
    }
}

impl Content {
    pub fn read(tree: Tree) -> Result<Content> {
        let shas = tree.files.iter().map(File::sha).collect::<Result<_>>()?;
        Ok(Content { tree, shas })
    }

    pub fn files(&self) -> impl Iterator<Item = (&File, &Sha)> {
        self.tree.files.iter().zip(&self.shas)
    }

    pub fn below(&self, folder: &str) -> Content {
        let kept = self.files().filter(|(file, _)| file.named_from(folder).is_some());
        Content { shas: kept.map(|(_, sha)| *sha).collect(), tree: self.tree.below(folder) }
    }

    /// The links that can stand in for their copies, as their targets hold the very same files. That
    /// is not so if a target was left out as junk, or a run's list of links has been edited.
    pub fn sound_links(&self) -> BTreeMap<&Path, &Path> {
        let files: BTreeMap<&Path, &Sha> = self.files().map(|(it, sha)| (&*it.path, sha)).collect();
        let below = |top: &Path| {
            let from_top = files.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
            Vec::from_iter(
                from_top.map_while(|(path, sha)| Some((path.strip_prefix(top).ok()?, sha))),
            )
        };
        let links = &self.tree.links;
        let is_plain = |name: &str| paths::inside(name).is_some_and(|plain| plain == name);
        let is_link = |path: &Path| path.to_str().is_some_and(|name| links.contains_key(name));
        let named = links.iter().filter(|(link, target)| is_plain(link) && is_plain(target));
        let is_sound = |&(link, target): &(&Path, &Path)| {
            // A link to a folder above it is listed without files, as they would never end.
            let leads_up =
                link.ancestors().skip(1).any(|it| it == target) && below(link).is_empty();
            !link.ancestors().skip(1).chain(target.ancestors()).any(is_link)
                && (leads_up || below(link) == below(target))
        };
        named.map(|(link, target)| (link.as_ref(), target.as_ref())).filter(is_sound).collect()
    }

    /// The hash of `label` and of the sorted names and bytes. Stored runs depend on it, so it
    /// never changes. Names are composed first, because macOS may store `é` as two characters.
    pub fn hash(&self, label: &str) -> Digest {
        let mut files: Vec<(String, &Sha)> =
            self.files().map(|(file, sha)| (file.name.nfc().collect(), sha)).collect();
        files.sort();
        let mut parts: Vec<&[u8]> = vec![b"bot\0", label.as_bytes(), b"\0"];
        for (name, sha) in &files {
            parts.extend([name.as_bytes(), b"\0", &sha[..]]);
        }
        Digest::of(&parts)
    }
}
