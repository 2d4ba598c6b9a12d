//! Laying a bot's files out in the cache, so that no build can change a stored one.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use crate::engine::bots::cache::{Cache, objects};
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::content::{Content, File, Format, MAX_SOURCE};
use crate::engine::bots::detect::{self, Aliases, Recipe};
use crate::engine::bots::job::BuildError;
use crate::engine::bots::{Language, OtherLanguage, paths, repair};
use crate::support::error::IoContext;

/// How much is copied for a build that may write anywhere, the smallest files first.
const COPIED_BYTES: u64 = 256 << 20;

/// The files of one copy, each with the stored file that it came from.
pub struct BuildFiles {
    copy: PathBuf,
    placed: BTreeMap<PathBuf, (File, PathBuf)>,
    /// The stored files that were too large to copy, to which symbolic links lead.
    pub large_objects: Vec<PathBuf>,
}

impl BuildFiles {
    /// A build that writes only its products gets hard links. One that may write anywhere gets
    /// copies, and past [`COPIED_BYTES`] symbolic links, whose targets the sandbox keeps read-only.
    pub fn create(
        cache: &Cache,
        content: &Content,
        recipe: &Recipe,
        copy: &Path,
    ) -> Result<BuildFiles, BuildError> {
        let (mut placed, mut large_objects, mut total) = (BTreeMap::new(), Vec::new(), 0);
        // On Windows a link takes a privilege, so it becomes a copy.
        let links = if cfg!(unix) { content.sound_links() } else { BTreeMap::new() };
        let is_real = |path: &Path| !path.ancestors().any(|it| links.contains_key(it));
        let mut files = Vec::from_iter(content.files().filter(|(file, _)| is_real(&file.path)));
        files.sort_by_key(|(file, _)| file.size);
        for (original, sha) in files {
            let mut object = cache.store(original, sha)?;
            let mut file =
                File { path: original.path.clone(), ..File::on_disk(&original.name, &object)? };
            if let Some(bytes) = repaired(&file, &original.label()) {
                file = File { path: file.path, ..File::in_memory(&file.name, &bytes) };
                object = cache.store(&file, &file.sha()?)?;
            }
            total += file.size;
            let is_large = total > COPIED_BYTES && file.size >= objects::LARGE;
            large_objects.extend(is_large.then(|| object.clone()));
            put(copy, &file.path, |place| match (recipe.writes_anywhere, is_large) {
                (true, false) => {
                    objects::copy(&object, place, 0o755)?.set_modified(objects::stamp(&file))
                }
                #[cfg(unix)]
                (true, true) => std::os::unix::fs::symlink(&object, place),
                _ => objects::link(&object, place),
            })?;
            placed.insert(copy.join(&file.path), (file, object));
        }
        for folder in content.tree.empty_folders.iter().filter(|folder| is_real(folder)) {
            put(copy, folder, |place| fs::create_dir_all(place))?;
        }
        #[cfg(unix)]
        for (link, target) in &links {
            put(copy, link, |place| std::os::unix::fs::symlink(link_text(link, target), place))?;
        }
        let files = BuildFiles { copy: copy.to_owned(), placed, large_objects };
        files.generate(recipe)?;
        files.add_aliases(&recipe.aliases);
        Ok(files)
    }

    /// Adds a recipe's own files. A build may have left links here, and none is followed.
    pub fn generate(&self, recipe: &Recipe) -> Result<(), BuildError> {
        if !recipe.steps.is_empty() && !recipe.writes_anywhere {
            put(&self.copy, PRODUCTS.as_ref(), |place| {
                let _ = fs::remove_dir_all(place);
                fs::create_dir(place)
            })?;
        }
        for (name, text) in &recipe.generated {
            if Path::new(name).ancestors().skip(1).any(|it| self.copy.join(it).is_symlink()) {
                return Err(BuildError::Bot(format!(
                    "the build made a link of the folder of {name}"
                )));
            }
            put(&self.copy, name.as_ref(), |place| {
                let _ = fs::remove_file(place);
                fs::File::create_new(place)?.write_all(text.as_bytes())
            })?;
        }
        Ok(())
    }

    /// An alias whose name is taken, or that this system cannot hold, is left out.
    pub fn add_aliases(&self, aliases: &Aliases) {
        for (alias, target) in aliases {
            // A build may have left links here, and none is followed.
            let is_linked = |name: &str| {
                Path::new(name).ancestors().skip(1).any(|it| self.copy.join(it).is_symlink())
            };
            if !is_linked(alias) && !is_linked(target) {
                let _ = link_alias(&self.copy, alias.as_ref(), target.as_ref());
            }
        }
    }

    /// Whether the cache still holds every file that the copy was made from.
    pub fn are_stored(&self) -> bool {
        self.placed.values().all(|(_, object)| object.exists())
    }

    /// Whether the build made or changed this file of the copy.
    pub fn is_new(&self, relative: &Path) -> bool {
        let place = self.copy.join(relative);
        !self.placed.get(&place).is_some_and(|(file, _)| objects::is_untouched(&place, file))
    }

    /// After a build that could write anywhere: links again all that it left unchanged.
    pub fn relink(&self) -> Result<(), BuildError> {
        let entries: Vec<_> = walkdir::WalkDir::new(&self.copy).into_iter().flatten().collect();
        for entry in entries {
            let place = entry.path();
            let object = match (fs::read_link(place), self.placed.get(place)) {
                (Ok(target), _) => self.large_objects.iter().find(|object| **object == target),
                (_, Some((file, object))) => objects::is_untouched(place, file).then_some(object),
                _ => None,
            };
            if let Some(object) = object
                && fs::remove_file(place).is_ok()
            {
                objects::link(object, place).writing(place)?;
            }
        }
        let is_changed = |(file, object): &&(File, PathBuf)| {
            object.exists() && !objects::is_untouched(object, file)
        };
        match self.placed.values().find(is_changed) {
            Some((file, _)) => {
                Err(BuildError::Bot(format!("the build changed {}, which is read-only", file.name)))
            }
            None => Ok(()),
        }
    }
}

#[cfg(unix)]
fn link_alias(copy: &Path, alias: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir_all(copy.join(alias.parent().unwrap_or(alias)))?;
    std::os::unix::fs::symlink(link_text(alias, target), copy.join(alias))
}

/// A symbolic link takes a privilege here, so each file gets a hard one.
#[cfg(not(unix))]
fn link_alias(copy: &Path, alias: &Path, target: &Path) -> io::Result<()> {
    let (alias, target) = (copy.join(alias), copy.join(target));
    if !target.is_dir() {
        return fs::hard_link(target, alias);
    }
    fs::create_dir(&alias)?;
    target.read_dir()?.try_for_each(|entry| {
        let name = entry?.file_name();
        link_alias(copy, &alias.join(&name), &target.join(&name))
    })
}

/// The way from a link's folder to its target, when both are named from the top of the bot.
#[cfg(unix)]
fn link_text(link: &Path, target: &Path) -> PathBuf {
    let folder = link.parent().unwrap_or(link);
    let shared = folder.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".as_ref());
    let text: PathBuf = up.chain(target.iter().skip(shared)).collect();
    if text.as_os_str().is_empty() { ".".into() } else { text }
}

/// The bytes that the file's tools can read, if it needs any repair.
fn repaired(file: &File, label: &str) -> Option<Vec<u8>> {
    let language = detect::language_of(&file.name);
    let is_script = matches!(paths::extension(&file.name).as_str(), "sh" | "bash" | "mk")
        || detect::is_makefile(&file.name)
        || file.format() == Format::Script;
    let is_other = OtherLanguage::of_file(&file.name).is_some();
    if file.size > MAX_SOURCE || language.is_none() && !is_script && !is_other {
        return None;
    }
    let bytes = file.head(MAX_SOURCE);
    let needs_utf8 = match Encoding::for_bom(&bytes) {
        // Only these stumble over the mark of UTF-8.
        Some((marked, _)) if marked == UTF_8 => is_script || language == Some(Language::Java),
        Some(_) => true,
        // A shell and a C compiler take any bytes, and converting them would change their strings.
        None => is_other || !matches!(language, None | Some(Language::C | Language::Cpp)),
    };
    let converted = needs_utf8.then(|| repair::to_utf8(label, &bytes)).flatten();
    let script = is_script.then(|| converted.as_ref().unwrap_or(&bytes));
    script.and_then(|script| repair::to_unix_lines(script)).or(converted)
}

/// Makes one entry of the copy. A name that this system cannot hold is the bot's problem.
fn put(
    copy: &Path,
    relative: &Path,
    make: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), BuildError> {
    use io::ErrorKind::{AlreadyExists, InvalidFilename, IsADirectory, NotADirectory};
    let place = copy.join(relative);
    match fs::create_dir_all(place.parent().unwrap_or(copy)).and_then(|()| make(&place)) {
        Err(error)
            if matches!(
                error.kind(),
                AlreadyExists | InvalidFilename | IsADirectory | NotADirectory
            ) =>
        {
            Err(BuildError::Bot(format!("{} cannot be copied: {error}", relative.display())))
        }
        made => Ok(made.writing(&place)?),
    }
}
