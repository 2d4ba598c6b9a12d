//! Listing a bot's folder, without ever leaving it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Data, File, Tree, junk};
use crate::engine::bots::paths;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;
use crate::support::text::{counted, format_size};

const MAX_ENTRIES: usize = 50_000;
const MAX_DEPTH: usize = 64;
const MAX_BYTES: u64 = 16 << 30;

/// What a listing leaves out.
#[derive(Clone, Copy)]
pub enum Skip<'a> {
    /// What tools leave behind, unless one of these names lies in it.
    Junk { needed: &'a [String] },
    /// Only what a file manager adds.
    FileManager,
}

struct Walk<'a> {
    root: PathBuf,
    skip: Skip<'a>,
    cache: Option<PathBuf>,
    /// The real folders being listed, outermost first. A link to one of them would never end.
    open: Vec<PathBuf>,
    entries: usize,
    bytes: u64,
    tree: Tree,
}

/// The files below a folder. A link counts as its target if that is inside, and is left out if not.
pub fn list(folder: &Path, skip: Skip<'_>) -> Result<Tree> {
    let root = dunce::canonicalize(folder).reading(folder)?;
    let cache = layout::cache_folder().ok().and_then(|cache| dunce::canonicalize(cache).ok());
    let (open, tree) = (Vec::new(), Tree::default());
    let mut walk = Walk { root: root.clone(), skip, cache, open, entries: 0, bytes: 0, tree };
    walk.folder(&root, Path::new(""))?;
    walk.tree.sort();
    Ok(walk.tree)
}

impl Walk<'_> {
    fn folder(&mut self, real: &Path, relative: &Path) -> Result<()> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_large(&format!("folders nested more than {MAX_DEPTH} deep")));
        }
        self.open.push(real.to_owned());
        let shown = Path::new(".").join(relative);
        let mut is_empty = true;
        for entry in fs::read_dir(real).reading(&shown)? {
            let name = entry.reading(&shown)?.file_name();
            if !junk::is_from_file_manager(&name.to_string_lossy()) {
                is_empty = false;
                self.entry(real.join(&name), relative.join(&name))?;
            }
        }
        self.open.pop();
        if is_empty && !self.open.is_empty() {
            self.tree.empty_folders.push(relative.to_owned());
        }
        Ok(())
    }

    fn entry(&mut self, mut real: PathBuf, relative: PathBuf) -> Result<()> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(too_large(&format!("more than {}", counted(MAX_ENTRIES, "file"))));
        }
        let name = paths::inside(&relative).unwrap_or_default();
        let mut metadata = real.symlink_metadata().reading(&relative)?;
        if self.is_junk(&real, &name, metadata.is_dir()) {
            return Ok(());
        }
        if metadata.is_symlink() {
            match dunce::canonicalize(&real) {
                Ok(target) if target.starts_with(&self.root) => {
                    // Below a link to a folder, this one is met a second time.
                    if real == self.root.join(&relative) {
                        let named = target.strip_prefix(&self.root).ok().and_then(paths::inside);
                        self.tree.links.extend(named.map(|target| (name.clone(), target)));
                    }
                    real = target;
                }
                _ => {
                    self.tree.outside_links.push(name);
                    return Ok(());
                }
            }
            metadata = real.metadata().reading(&relative)?;
        }
        if metadata.is_dir() && !self.open.contains(&real) {
            self.folder(&real, &relative)?;
        } else if metadata.is_file() {
            self.bytes += metadata.len();
            if self.bytes > MAX_BYTES {
                return Err(too_large(&format!("more than {}", format_size(MAX_BYTES))));
            }
            let file = File { name, path: relative, size: metadata.len(), data: Data::Disk(real) };
            self.tree.files.push(file);
        }
        Ok(())
    }

    fn is_junk(&self, real: &Path, name: &str, is_folder: bool) -> bool {
        let Skip::Junk { needed } = self.skip else { return false };
        let is_junk = match is_folder {
            true if self.cache.as_deref() == Some(real) => return true,
            true => junk::is_junk_folder(real, paths::file_name(name)),
            false => junk::is_junk_file(paths::file_name(name)),
        };
        is_junk && !needed.iter().any(|needed| paths::is_within(needed, name))
    }
}

fn too_large(what: &str) -> Error {
    Error::input(format!(
        "the folder holds {what}, the limit for a bot; give the bot a folder of its own"
    ))
}
