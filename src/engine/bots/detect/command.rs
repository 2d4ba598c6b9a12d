//! A command that somebody wrote, in `bot.toml` or on our command line, and the build that it needs.

use super::project::Project;
use super::{DetectError, Recipe, entry, java, notebook, recipe_from};
use crate::engine::bots::content::{Tree, junk};
use crate::engine::bots::settings::{self, Settings};
use crate::engine::bots::{Language, OtherLanguage, paths, toolchain};

/// A command line is run as typed, unless it would compile at each start.
pub fn for_command(tree: &Tree, words: Vec<String>) -> Recipe {
    let compiles = compiling_command(&words).is_some()
        || is_source(&words[0])
        || words.iter().any(|word| word.ends_with(".java") || word.ends_with(".js"));
    let recipe = compiles.then(|| building_for(&Project::read(tree), &words)).flatten();
    recipe.unwrap_or_else(|| as_written(words))
}

pub fn as_written(run: Vec<String>) -> Recipe {
    Recipe { language: Language::of_program(&run[0]), run: Some(run), ..Recipe::default() }
}

/// The build that a `run` needs and leaves out, if there is one.
pub fn building_for(project: &Project<'_>, run: &[String]) -> Option<Recipe> {
    let source_named = |word: &String| project.sources.get(&paths::inside(word)?);
    let from = |name: &str| recipe_from(project, project.tree.get(name)?).ok();
    let detected = || recipe_from(project, entry::choose(project).ok()?).ok();
    let is_read = |it: &String| project.sources.contains_key(it) || project.others.contains_key(it);
    if let Some(name) = paths::inside(&run[0]).filter(is_read) {
        return Some(from(&name)?.with_arguments(&run[1..]));
    }
    if let Some(arguments) = compiling_command(run) {
        let named = run.iter().filter_map(source_named).find(|source| source.has_main);
        return Some(named.map_or_else(detected, |it| from(&it.name))?.with_arguments(arguments));
    }
    match Language::of_program(&run[0]) {
        Some(Language::Java) => java::recipe_for_command(project, run),
        Some(Language::JavaScript) => {
            let script = run.iter().find_map(source_named);
            let recipe = from(&script.filter(|it| !entry::needs_conversion(&it.name))?.name)?;
            Some(Recipe { run: Some(run.to_vec()), ..recipe })
        }
        Some(_) => None,
        None => {
            // `./bot`, which is missing or was built on somebody else's machine.
            let program = paths::inside(&run[0])?;
            let file = project.tree.get(&program);
            let is_tool = file.is_none()
                && !run[0].contains('/')
                && (toolchain::is_language(&program) || toolchain::on_path(&program).is_some());
            if is_tool || file.is_some_and(|file| !file.format().is_compiled()) {
                return None;
            }
            let mut mains = project.sources.values().filter(|source| source.has_main);
            let namesake = mains.find(|source| paths::stem(&source.name) == paths::stem(&program));
            let recipe = namesake.map_or_else(detected, |source| from(&source.name))?;
            let is_native = recipe.run.as_ref()?[0].starts_with(junk::PRODUCTS)
                && (file.is_none() || recipe.other_language.is_none());
            is_native.then(|| recipe.with_arguments(&run[1..]))
        }
    }
}

/// The bot's own arguments, if the command is `cargo run`, `dotnet run` or `go run`.
fn compiling_command(run: &[String]) -> Option<&[String]> {
    let rest = run.get(2..).filter(|_| run[1] == "run")?;
    match paths::program_family(&run[0]).as_str() {
        "cargo" | "dotnet" => {
            Some(rest.iter().position(|word| word == "--").map_or(&[], |at| &rest[at + 1..]))
        }
        "go" => {
            let files = rest.iter().take_while(|word| word.ends_with(".go")).count();
            rest.get(files.max(1)..)
        }
        _ => None,
    }
}

/// The file that a command asks an interpreter to run.
pub fn script_of(words: &[String]) -> Option<&String> {
    let at = (1..words.len()).find(|&at| !words[at].starts_with('-'))?;
    let is_inline = |flag: &String| {
        ["-c", "-e", "-m", "-p"].contains(&flag.as_str()) || super::is_class_path_flag(flag)
    };
    let is_script =
        is_code(&words[at]) && !words[1..at].iter().any(is_inline) && !words[at].contains(' ');
    (toolchain::is_language(&words[0]) && is_script).then(|| &words[at])
}

/// Whether the name is that of a source file, a script or a jar.
pub fn is_code(name: &str) -> bool {
    let extension = paths::extension(name);
    is_source(name) || extension == "jar" || toolchain::interpreter_for(&extension).is_some()
}

/// Whether the name is that of a source file in a language that is detected.
pub fn is_source(name: &str) -> bool {
    Language::of_file(name).is_some()
        || OtherLanguage::of_file(name).is_some()
        || notebook::is_notebook(name)
}

pub fn check_script(tree: &Tree, run: &[String]) -> Result<(), DetectError> {
    match script_of(run).and_then(paths::inside) {
        Some(name) if tree.get(&name).is_none() => Err(DetectError::Invalid(format!(
            "{} runs {name}, which is not in the bot's folder.{}",
            settings::FILE,
            crate::support::text::did_you_mean(&name, tree.files.iter().map(|file| &file.name))
        ))),
        _ => Ok(()),
    }
}

/// The names in `bot.toml`'s `run`, which are kept even inside a folder of build products.
pub fn needed_by(settings: &Settings) -> Vec<String> {
    let run = settings.run.as_ref().filter(|_| settings.build.is_none());
    let words = run.into_iter().flat_map(|settings::Words(words)| words);
    words
        .flat_map(|word| word.split([':', ';']))
        .filter_map(paths::inside)
        .filter(|it| !it.is_empty())
        .collect()
}
