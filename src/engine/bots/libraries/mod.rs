//! The jars and Python packages that a teacher gives to a whole class.
//!
//! Only the teacher's own files decide what is fetched. A student's `requirements.txt` is never read.

mod pip;
mod provided;

use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;
pub use provided::Provided;

use super::cache::{Built, Cache, objects};
use super::content::{Content, File, Tree};
use super::{detect, paths};
use crate::sandbox::LibraryFiles;
use crate::support::error::{Error, IoContext, Result};
use crate::support::{atomic, layout};

const REQUIREMENTS: &str = "requirements.txt";
/// Beside a stored list, its packages, if an autograder's `setup.sh` has installed them there.
const INSTALLED: &str = "python";
/// The hash of a stored copy, which is written last.
const HASH: &str = "hash.txt";

#[derive(Debug, Default)]
pub struct Libraries {
    /// The jars under their own names, and the list of packages as [`REQUIREMENTS`].
    content: Content,
    installed: Option<PathBuf>,
}

impl Libraries {
    pub fn read(given: &LibraryFiles) -> Result<Libraries> {
        let mut files = Vec::<File>::new();
        for path in &given.jars {
            let jar = File::on_disk(paths::file_name(&path.to_string_lossy()), path)?;
            let refusal = |why| Err(Error::input(format!("--jar {}: {why}", path.display())));
            if paths::extension(&jar.name) != "jar" || detect::open_jar(&jar).is_none() {
                return refusal("that is not a jar; name each .jar file");
            } else if jar.name.contains([':', ';']) {
                return refusal("Java cannot use a name with : or ; in it; rename the file");
            } else if files.iter().any(|it| it.name.eq_ignore_ascii_case(&jar.name)) {
                return refusal("another jar has the same name; keep one, or rename one");
            }
            files.push(jar);
        }
        if let Some(path) = &given.requirements {
            files.push(File::in_memory(REQUIREMENTS, pip::read_list(path)?.as_bytes()));
        }
        Ok(Libraries {
            content: Content::read(Tree::of(files))?,
            installed: given.installed.clone(),
        })
    }

    /// What a run records of them: each jar with the start of its hash, then each requirement.
    pub fn listed(&self) -> Vec<String> {
        let jars = self.content.files().filter(|(file, _)| file.name != REQUIREMENTS);
        let jars = jars.map(|(jar, sha)| format!("{} ({:.8})", jar.name, Digest::of(&[sha])));
        jars.chain(pip::packages(&self.requirements()).map(str::to_owned)).collect()
    }

    /// As a student is told them.
    pub(super) fn names(&self) -> Vec<String> {
        let jars =
            self.content.tree.files.iter().map(|it| &*it.name).filter(|it| *it != REQUIREMENTS);
        jars.chain(pip::packages(&self.requirements())).map(str::to_owned).collect()
    }

    /// Replaces the run's copy, so that its games can be played again without the teacher's files.
    pub(super) fn keep_copy(&self, run_folder: &Path) -> Result<()> {
        let (folder, hash) = (place_in(run_folder), self.content.hash("libraries").to_string());
        if fs::read_to_string(folder.join(HASH)).is_ok_and(|stored| stored == hash) {
            return Ok(());
        }
        // They are read first, as the copy itself may be what was given.
        let read = |(file, sha)| {
            let object = Cache::open()?.store(file, sha)?;
            Ok((file, fs::read(&object).reading(&object)?))
        };
        let files: Vec<(&File, _)> = self.content.files().map(read).collect::<Result<_>>()?;
        if folder.exists() {
            fs::remove_dir_all(&folder).writing(&folder)?;
        }
        if files.is_empty() {
            return Ok(());
        }
        fs::create_dir_all(&folder).writing(&folder)?;
        files
            .iter()
            .try_for_each(|(file, bytes)| atomic::write(&folder.join(&file.name), bytes))?;
        atomic::write(&folder.join(HASH), hash.as_bytes())
    }

    /// Puts them into the cache. Packages are fetched only if some bot may use them.
    pub fn provide(&self, needs_python: bool) -> Result<Provided> {
        let (key, requirements) = (self.content.hash("libraries"), self.requirements());
        let jars = || self.content.files().filter(|(file, _)| file.name != REQUIREMENTS);
        let mut provided = Provided::default();
        if jars().next().is_some() {
            let folder = cached(key, |cache, folder| {
                jars().try_for_each(|(jar, sha)| {
                    objects::link(&cache.store(jar, sha)?, &folder.join(&jar.name)).writing(folder)
                })
            })?;
            provided.jars = jars().map(|(jar, _)| folder.join(&jar.name)).collect();
        }
        if needs_python && pip::packages(&requirements).next().is_some() {
            let installed = self.installed.clone();
            provided.python = Some(installed.map_or_else(|| pip::install(&requirements), Ok)?);
        }
        Ok(provided)
    }

    fn requirements(&self) -> String {
        self.content.tree.get(REQUIREMENTS).map(File::text).unwrap_or_default()
    }
}

/// The copies of those that a run was played with.
pub fn stored(run_folder: &Path) -> Result<LibraryFiles> {
    let (folder, mut stored) = (place_in(run_folder), LibraryFiles::default());
    if !folder.exists() {
        return Ok(stored);
    }
    for entry in folder.read_dir().reading(&folder)? {
        let path = entry.reading(&folder)?.path();
        match &*path.file_name().unwrap_or_default().to_string_lossy() {
            REQUIREMENTS => stored.requirements = Some(path),
            INSTALLED => stored.installed = Some(dunce::canonicalize(&path).reading(&path)?),
            name if name.starts_with("._") || paths::extension(name) != "jar" => {}
            _ => stored.jars.push(path),
        }
    }
    Ok(stored)
}

fn place_in(run_folder: &Path) -> PathBuf {
    run_folder.join(layout::BOTS).join(layout::LIBRARIES)
}

/// The cache's folder for this key, which is filled first if it is new.
fn cached(key: Digest, fill: impl FnOnce(&Cache, &Path) -> Result<()>) -> Result<PathBuf> {
    let cache = Cache::open()?;
    if let Some((folder, _)) = cache.find(key) {
        return Ok(folder);
    }
    let attempt = cache.begin(key)?;
    fill(&cache, &attempt.copy())?;
    Ok(attempt.finish(Built::default())?.0)
}
