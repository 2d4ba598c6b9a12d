//! Further names for a bot's files, under which its author's machine or IDE would have found them.
//! They become links in the cached copy, so no source is changed.

use std::collections::{BTreeMap, BTreeSet};

use super::project::{Project, ancestors, is_third_party};
use super::{Recipe, is_code, language_of};
use crate::engine::bots::paths;

const MAX_ALIASES: usize = 500;

/// Each alias with the name of the file or folder that it stands for.
pub type Aliases = BTreeMap<String, String>;

/// A bot's files and folders, by their names in lower case.
struct Entries<'a>(BTreeMap<String, &'a str>);

impl Recipe {
    pub(super) fn with_aliases(mut self, project: &Project<'_>) -> Recipe {
        let names = project.tree.files.iter().map(|it| &*it.name).filter(|it| !is_third_party(it));
        let all = names.flat_map(|name| ancestors(name).chain([name])).filter(|it| !it.is_empty());
        let entries = Entries(all.map(|name| (name.to_lowercase(), name)).collect());
        let own = project.sources.values().map(|it| (&it.name, &it.strings));
        let other = project.others.values().map(|it| (&it.name, &it.strings));
        let mut parts = BTreeSet::new();
        for (source, strings) in own.chain(other) {
            for string in strings {
                let path = string.replace(r"\\", r"\");
                self.aliases.extend(entries.for_windows_path(&path, paths::parent(source)));
                // A Makefile may be about to make `bot`, beside a folder `Bot`.
                if !self.writes_anywhere || path.contains(['.', '/']) {
                    parts.extend(path.split('/').map(str::to_owned));
                }
                if path.starts_with("./") || path.starts_with("../") {
                    parts.insert(format!("{}.js", paths::file_name(&path)));
                }
            }
        }
        self.aliases.extend(entries.in_other_case(&parts));
        self.aliases = self.aliases.into_iter().take(MAX_ALIASES).collect();
        let folder = paths::parent(self.entry.as_deref().unwrap_or_default());
        self.run_aliases = data_in(folder, project, &self.aliases);
        self
    }
}

impl Entries<'_> {
    /// `Board.h` for `board.h`, in whichever folder that is.
    fn in_other_case(&self, parts: &BTreeSet<String>) -> Aliases {
        let mut spellings = BTreeMap::<String, Vec<&str>>::new();
        parts.iter().for_each(|part| spellings.entry(part.to_lowercase()).or_default().push(part));
        let mut aliases = Aliases::new();
        for (lower, &name) in &self.0 {
            for part in spellings.get(paths::file_name(lower)).into_iter().flatten() {
                let alias = paths::join(paths::parent(name), part);
                aliases.extend((alias != name).then(|| (alias, name.to_owned())));
            }
        }
        aliases
    }

    /// On other systems `data\book.txt` and `C:\Users\ada\bot\book.txt` are only odd file names.
    fn for_windows_path(&self, path: &str, folder: &str) -> Aliases {
        let has_drive =
            matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]);
        if !has_drive && !path.contains('\\') {
            return Aliases::new();
        }
        let plain = path.replace('\\', "/").to_lowercase();
        let find = |name: String| self.0.get(&paths::inside(name.to_lowercase())?);
        // The longest end of an absolute path that names one of the bot's files.
        let ends = plain.match_indices('/').map(|(at, _)| &plain[at + 1..]);
        let mut ends = [&*plain].into_iter().chain(ends.filter(|_| has_drive));
        let target = ends.find_map(|end| find(paths::join(folder, end)).or(find(end.into())));
        let places = [paths::join(folder, path), path.to_owned()].map(paths::inside);
        let alias = |place: String| Some((place, (*target?).to_owned()));
        places.into_iter().flatten().filter_map(alias).collect()
    }
}

/// The data that lies beside the entry, named from the top. An IDE would have started there.
fn data_in(folder: &str, project: &Project<'_>, aliases: &Aliases) -> Aliases {
    let names = project.tree.files.iter().map(|it| &it.name).chain(aliases.keys());
    let is_data = |it: &&String| !is_code(it) && language_of(it).is_none() && !is_third_party(it);
    let inside = names.filter(is_data).filter_map(|it| it.strip_prefix(folder)?.strip_prefix('/'));
    let tops = BTreeSet::from_iter(inside.filter_map(|it| it.split('/').next()));
    tops.into_iter().take(MAX_ALIASES).map(|it| (it.into(), paths::join(folder, it))).collect()
}
