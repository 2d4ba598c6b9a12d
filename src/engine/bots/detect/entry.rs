//! Which file starts the bot. Between two that are equally likely, nothing is guessed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::other_source::OtherSource;
use super::project::{Project, is_auxiliary, is_third_party};
use super::source::{self, Source};
use super::{DetectError, notebook, prebuilt, typescript, unknown};
use crate::engine::bots::bot::is_kit_library;
use crate::engine::bots::content::{File, Format, junk};
use crate::engine::bots::{Language, paths, toolchain};

const USUAL_NAMES: &[&str] =
    &["bot", "mybot", "my_bot", "my-bot", "main", "__main__", "agent", "player", "index", "run"];
const START_SCRIPTS: [&str; 3] = ["run.sh", "run", "start.sh"];

/// Reasons to take a file for the bot's start, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likelihood {
    is_in_use: bool,
    kind: Kind,
    /// Of a script and its notebook, or JavaScript and its TypeScript, the first is taken.
    has_kit_language: bool,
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
    /// Source with a `main`, in a language that has no kit.
    OtherLanguage,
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
        .flat_map(|user| {
            // A notebook that imports a whole bot is only studying it.
            let is_library = |it: &&Source| it.only_defines || !notebook::is_notebook(&user.name);
            project.used_by(user).into_iter().filter(is_library)
        })
        .map(|source| source.name.as_str())
        .collect();
    let protocol_users = protocol_users(project);
    let declarations = declarations(project);
    let mut candidates = Vec::new();
    for file in project.tree.files.iter().filter(|file| !is_third_party(&file.name)) {
        let is_imported = imported.contains(file.name.as_str());
        let other = project.others.get(&file.name);
        let has_kit_language = other.is_none() && !needs_conversion(&file.name);
        let kind = match (project.sources.get(&file.name), other) {
            _ if !has_kit_language && comes_ready_to_run(project, file, other) => None,
            (Some(source), _) => {
                // A bot that has lost its `import kalah` is still the bot.
                let is_kit = !source.has_main && is_kit_library(file);
                source_kind(source, is_imported, !is_kit && protocol_users.contains(&*file.name))
            }
            (_, Some(source)) => other_source_kind(project, source),
            _ => other_kind(file),
        };
        let Some(kind) = kind else { continue };
        let stem = paths::stem(&file.name);
        let has_usual_name = has_usual_name(file);
        let likelihood = Likelihood {
            is_in_use: !is_auxiliary(&file.name),
            kind,
            has_kit_language,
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
        _ => START_SCRIPTS.iter().find_map(|it| project.tree.get(it)).ok_or_else(|| {
            DetectError::Ambiguous(candidates.iter().map(|(_, it)| it.name.clone()).collect())
        }),
    }
}

fn source_kind(source: &Source, is_imported: bool, uses_protocol: bool) -> Option<Kind> {
    let is_script = matches!(source.language, Language::Python | Language::JavaScript);
    let may_start = is_script
        && !is_imported
        && paths::stem(&source.name) != "__init__"
        && !source.name.ends_with(".d.ts");
    (source.has_main || may_start).then_some(match (uses_protocol, is_script) {
        (true, _) => Kind::UsesProtocol,
        (false, true) => Kind::OtherScript,
        (false, false) => Kind::OtherSource,
    })
}

fn other_source_kind(project: &Project<'_>, source: &OtherSource) -> Option<Kind> {
    source.main.as_ref()?;
    let is_used = |java: &&Source| source.words.contains(paths::stem(&java.name));
    let uses_protocol = project.parts_of(source).iter().any(|it| it.uses_protocol)
        || project.in_language(Language::Java).filter(is_used).any(|it| it.uses_protocol);
    Some(if uses_protocol { Kind::UsesProtocol } else { Kind::OtherLanguage })
}

pub fn needs_conversion(name: &str) -> bool {
    notebook::is_notebook(name) || typescript::is_typescript(name)
}

/// Whether the author of a bot in a language without a kit has added a start script, a program or a
/// jar of it. Release 1 played those, and they may hold libraries that we could not fetch.
fn comes_ready_to_run(project: &Project<'_>, file: &File, source: Option<&OtherSource>) -> bool {
    let class = source.and_then(|it| it.main.as_ref());
    // A program that `ghc` has left beside its source may be older than that.
    let is_left_over =
        project.tree.get(&file.name.replace(".hs", ".hi")).is_some_and(|it| it.name != file.name);
    project.tree.files.iter().any(|it| match paths::extension(&it.name).as_str() {
        _ if START_SCRIPTS.contains(&&*it.name) => true,
        "jar" => class.is_some() && prebuilt::main_class_in(it).as_ref() == class,
        "" if !it.name.contains('/') && !is_left_over => other_kind(it) == Some(Kind::Prebuilt),
        _ => false,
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
    // Manchester's sample agent often lies beside a bot in another language. A command that ends
    // in an argument names no file here.
    let commands = project.manchester_commands();
    let last_words = commands.iter().filter_map(|it| it.last().filter(|it| !it.ends_with(".jar")));
    let names = last_words.flat_map(|it| paths::file_name(it).split('.'));
    let mut words: BTreeSet<String> = names.map(str::to_owned).collect();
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
    let sources = files()
        .filter(|file| super::is_source(&file.name) || project.others.contains_key(&file.name));
    let source = sources.min_by_key(|file| {
        (is_auxiliary(&file.name), Language::of_file(&file.name).is_none(), !has_usual_name(file))
    });
    let foreign = || files().find(|file| matches!(file.format(), Format::Executable(_)));
    source.or_else(foreign).ok_or_else(|| {
        let names: Vec<&str> = files().map(|file| file.name.as_str()).take(5).collect();
        DetectError::Nothing(match names[..] {
            [] => "the folder is empty".into(),
            _ => format!(
                "no source file, jar, script or program is among {}{}",
                names.join(", "),
                unknown::sample_settings(&Vec::from_iter(files()))
            ),
        })
    })
}

fn has_usual_name(file: &File) -> bool {
    USUAL_NAMES.contains(&paths::stem(&file.name).to_lowercase().as_str())
}
