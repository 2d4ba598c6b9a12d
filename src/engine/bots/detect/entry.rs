//! Which file starts the bot. Between two that are equally likely, nothing is guessed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::project::{Project, is_auxiliary, is_third_party};
use super::source::{self, Source};
use super::{DetectError, prebuilt};
use crate::engine::bots::content::{File, Format, junk};
use crate::engine::bots::{Language, paths, toolchain};

const USUAL_NAMES: &[&str] =
    &["bot", "mybot", "my_bot", "my-bot", "main", "__main__", "agent", "player", "index", "run"];

/// Reasons to take a file for the bot's start, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likelihood {
    is_in_use: bool,
    kind: Kind,
    /// `package.json`, `pom.xml` or the like names it.
    is_declared: bool,
    has_usual_name: bool,
    /// It has a usual name and nothing imports it, as when `main.py` imports `bot.py`.
    is_outermost: bool,
    depth: Reverse<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    OtherScript,
    Class,
    Prebuilt,
    OtherSource,
    /// Source that reaches words of the protocol.
    UsesProtocol,
}

pub fn choose<'a>(project: &Project<'a>) -> Result<&'a File, DetectError> {
    let imported: BTreeSet<&str> = project
        .sources
        .values()
        .filter(|source| !is_auxiliary(&source.name))
        .flat_map(|source| project.used_by(source))
        .map(|source| source.name.as_str())
        .collect();
    let protocol_users = protocol_users(project);
    let declarations = declarations(project);
    let mut candidates = Vec::new();
    for file in project.tree.files.iter().filter(|file| !is_third_party(&file.name)) {
        let is_imported = imported.contains(file.name.as_str());
        let kind = match project.sources.get(&file.name) {
            Some(source) => source_kind(source, is_imported, protocol_users.contains(&*file.name)),
            None => other_kind(file),
        };
        let Some(kind) = kind else { continue };
        let stem = paths::stem(&file.name);
        let has_usual_name = has_usual_name(file);
        let likelihood = Likelihood {
            is_in_use: !is_auxiliary(&file.name),
            kind,
            is_declared: declarations.contains(stem),
            has_usual_name,
            is_outermost: has_usual_name && !is_imported,
            depth: Reverse(file.name.matches('/').count()),
        };
        candidates.push((likelihood, file));
    }
    // A helper does not outrank the one file that uses the protocol, whatever that is called.
    if candidates.iter().all(|(it, _)| !it.is_in_use || it.kind == Kind::OtherScript) {
        let uses_protocol = |likelihood: &Likelihood| likelihood.kind == Kind::UsesProtocol;
        candidates.iter_mut().for_each(|(it, _)| it.is_in_use |= uses_protocol(it));
    }
    let best = candidates.iter().map(|(likelihood, _)| *likelihood).max();
    candidates.retain(|(likelihood, _)| Some(*likelihood) == best);
    match candidates[..] {
        [] => without_main(project),
        [(_, file)] => Ok(file),
        _ => ["run.sh", "run", "start.sh"].iter().find_map(|it| project.tree.get(it)).ok_or_else(
            || DetectError::Ambiguous(candidates.iter().map(|(_, it)| it.name.clone()).collect()),
        ),
    }
}

fn source_kind(source: &Source, is_imported: bool, uses_protocol: bool) -> Option<Kind> {
    let is_script = matches!(source.language, Language::Python | Language::JavaScript);
    let may_start = is_script && !is_imported && paths::stem(&source.name) != "__init__";
    (source.has_main || may_start).then_some(match (uses_protocol, is_script) {
        (true, _) => Kind::UsesProtocol,
        (false, true) => Kind::OtherScript,
        (false, false) => Kind::OtherSource,
    })
}

fn other_kind(file: &File) -> Option<Kind> {
    let extension = paths::extension(&file.name);
    let script =
        || if source::uses_protocol(&file.text()) { Kind::UsesProtocol } else { Kind::OtherScript };
    match extension.as_str() {
        "jar" => prebuilt::is_runnable_jar(file).then_some(Kind::Prebuilt),
        "class" => prebuilt::main_class(file).map(|_| Kind::Class),
        "so" | "dll" | "dylib" | "pyd" | "node" => None,
        _ if junk::is_document(&file.name) || file.name.contains(".so.") => None,
        "sh" => Some(script()),
        // A stray plot.R must not make R a language that the whole class needs.
        _ if toolchain::interpreter_for(&extension).is_some() && script() == Kind::UsesProtocol => {
            Some(Kind::UsesProtocol)
        }
        _ => match file.format() {
            Format::Script => Some(script()),
            Format::Executable(system) if system == prebuilt::THIS_SYSTEM => Some(Kind::Prebuilt),
            _ => None,
        },
    }
}

/// The files that speak the protocol, or use one that does.
fn protocol_users<'a>(project: &'a Project<'_>) -> BTreeSet<&'a str> {
    let uses: Vec<_> = project.sources.values().map(|it| (it, project.used_by(it))).collect();
    let mut protocol_users = BTreeSet::new();
    loop {
        let before = protocol_users.len();
        for (source, used) in &uses {
            if source.uses_protocol
                || used.iter().any(|it| protocol_users.contains(it.name.as_str()))
            {
                protocol_users.insert(source.name.as_str());
            }
        }
        if protocol_users.len() == before {
            return protocol_users;
        }
    }
}

/// The words on the lines where a project's own settings name its start.
fn declarations(project: &Project<'_>) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for file in project.tree.files.iter().filter(|file| !is_third_party(&file.name)) {
        let keys: &[&str] = match paths::file_name(&file.name) {
            "package.json" => &["\"start\"", "\"main\""],
            "pom.xml" | "build.gradle" | "build.gradle.kts" => &["mainClass"],
            "MANIFEST.MF" => &["Main-Class"],
            "Cargo.toml" => &["default-run"],
            _ => continue,
        };
        let text = file.text();
        let values =
            keys.iter().filter_map(|key| text.split_once(key)?.1.split(['\n', ',']).next());
        let parts =
            values.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)));
        words.extend(parts.map(str::to_owned));
    }
    words
}

/// With no candidate, a file is compiled all the same: a slip may have hidden its `main`, and the
/// compiler's words say more than ours.
fn without_main<'a>(project: &Project<'a>) -> Result<&'a File, DetectError> {
    let files = || project.tree.files.iter().filter(|file| !is_third_party(&file.name));
    let sources = files().filter(|file| Language::of_file(&file.name).is_some());
    let source = sources.min_by_key(|file| (is_auxiliary(&file.name), !has_usual_name(file)));
    let foreign = || files().find(|file| matches!(file.format(), Format::Executable(_)));
    source.or_else(foreign).ok_or_else(|| {
        let names: Vec<&str> = files().map(|file| file.name.as_str()).take(5).collect();
        DetectError::Nothing(match names[..] {
            [] => "the folder is empty".into(),
            _ => format!("no source file, jar, script or program is among {}", names.join(", ")),
        })
    })
}

fn has_usual_name(file: &File) -> bool {
    USUAL_NAMES.contains(&paths::stem(&file.name).to_lowercase().as_str())
}
