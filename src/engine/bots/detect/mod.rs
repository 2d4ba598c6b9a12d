//! From a bot's files to the commands that build and run it. Nothing is run here.

mod aliases;
mod cargo;
mod command;
mod csharp;
pub mod dependencies;
mod entry;
mod java;
mod java_file;
mod kotlin;
mod native;
mod notebook;
mod other_source;
mod prebuilt;
mod project;
mod scan;
mod scripted;
mod source;
mod typescript;
mod unknown;

use std::collections::BTreeSet;
use std::fmt;

pub use aliases::Aliases;
pub use command::{for_command, is_code, is_source, needed_by, script_of};
pub use java::{is_class_path_flag, staging_folder};
pub use prebuilt::{interpreter, main_class_in, open_jar};
pub use source::language_of;
pub use unknown::looks_like_code;

use super::content::{File, Tree};
use super::settings::Settings;
use super::{Language, OtherLanguage, paths};
use command::{as_written, building_for, check_script};
use other_source::OtherSource;
use project::Project;

/// Stands for the cached copy's own path. No real argument can hold a zero byte.
pub const HERE: &str = "\0here";

pub const NO_MAIN: &str = "no source file has a main to start from";

/// How to build and run a bot. Every path in it starts at the bot's folder.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub language: Option<Language>,
    /// It is written in this one. `language` is then that of its runtime, or none.
    pub other_language: Option<OtherLanguage>,
    /// The file that it starts from, if that is known.
    pub entry: Option<String>,
    pub steps: Vec<Vec<String>>,
    /// `None` when only the build's products can tell.
    pub run: Option<Vec<String>>,
    /// Variables for the running bot.
    pub env: Vec<(String, String)>,
    /// Files that are added to the cached copy, or replace one in it.
    pub generated: Vec<(String, String)>,
    pub aliases: Aliases,
    /// These are added after the build, which may make files of the same names.
    pub run_aliases: Aliases,
    /// The last step may end with this status too.
    pub harmless_status: Option<i32>,
    /// The build may write all of the copy, and not only the products' folder.
    pub writes_anywhere: bool,
    /// The build starts outside the copy, so that no settings in the folders above it apply.
    pub builds_elsewhere: bool,
    /// No `main` was found in a language that needs one.
    pub lacks_main: bool,
}

/// Why a folder cannot be built and run as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DetectError {
    Nothing(String),
    /// These files are equally likely to be its start.
    Ambiguous(Vec<String>),
    /// It cannot be read, or its `bot.toml` is wrong.
    Invalid(String),
}

impl fmt::Display for DetectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            DetectError::Nothing(why) => write!(f, "there is nothing to run: {why}"),
            DetectError::Invalid(why) => f.write_str(why),
            DetectError::Ambiguous(names) => write!(
                f,
                "more than one file could be the bot: {}{}. Choose one in a bot.toml, as in: run = {}",
                names[..names.len().min(6)].join(", "),
                if names.len() > 6 { " and more" } else { "" },
                toml::Value::from(shell_words::quote(&names[0]).as_ref())
            ),
        }
    }
}

impl Recipe {
    fn for_file(entry: &str, language: Option<Language>) -> Recipe {
        Recipe { language, entry: Some(entry.into()), ..Recipe::default() }
    }

    fn for_other(main: &OtherSource) -> Recipe {
        Recipe { other_language: Some(main.language), ..Recipe::for_file(&main.name, None) }
    }

    fn with_arguments(mut self, arguments: &[String]) -> Recipe {
        self.run.iter_mut().for_each(|run| run.extend_from_slice(arguments));
        self
    }
}

/// The folder that holds the whole bot, inside any that only wrap it.
pub fn inner_folder(tree: &Tree) -> String {
    let mut folder = String::new();
    loop {
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let inside = tree.files.iter().filter(|file| paths::is_within(&file.name, &folder));
        let is_report = |name: &str| {
            matches!(paths::extension(name).as_str(), "pdf" | "doc" | "docx" | "odt" | "md")
        };
        let tops: BTreeSet<Option<&str>> = inside
            .map(|file| &file.name[start..])
            .filter(|name| name.contains('/') || !is_report(name))
            .map(|name| name.split_once('/').map(|(top, _)| top))
            .collect();
        let [Some(top)] = Vec::from_iter(tops)[..] else { return folder };
        let inner = paths::join(&folder, top);
        if top == "src" || tree.get(&paths::join(&inner, "__init__.py")).is_some() {
            return folder;
        }
        folder = inner;
    }
}

/// A folder's recipe: what `bot.toml` says, and the rest detected.
pub fn for_folder(tree: &Tree, settings: &Settings) -> Result<Recipe, DetectError> {
    let project = Project::read(tree);
    let run = settings.run.as_ref().map(|run| run.0.clone());
    let makefile =
        tree.files.iter().find(|file| is_makefile(&file.name) && !file.name.contains('/'));
    let build = match (&settings.build, makefile) {
        (Some(build), _) if build.0.is_empty() => None,
        (Some(build), _) => Some(build.0.clone()),
        (None, Some(makefile)) => Some(vec!["make".into(), "-f".into(), makefile.name.clone()]),
        (None, None) => None,
    };
    let recipe = match (build, run) {
        (Some(build), run) => {
            let by_program = run.iter().chain([&build]).find_map(|it| Language::of_program(&it[0]));
            let entry = entry::choose(&project).ok().map(|file| file.name.clone());
            let language = by_program.or_else(|| Language::of_file(entry.as_ref()?));
            Ok(Recipe {
                language,
                entry,
                steps: vec![build],
                run,
                writes_anywhere: true,
                ..Recipe::default()
            })
        }
        (None, Some(run)) => {
            let built = settings.build.is_none().then(|| building_for(&project, &run)).flatten();
            built.map_or_else(|| check_script(tree, &run).map(|()| as_written(run)), Ok)
        }
        (None, None) => recipe_from(&project, entry::choose(&project)?),
    };
    Ok(recipe?.with_aliases(&project))
}

/// The recipe of a bot that was named by one of its files.
pub fn for_file(tree: &Tree, name: &str) -> Result<Recipe, DetectError> {
    let file = tree.get(name).ok_or_else(|| DetectError::Nothing(format!("{name} is missing")))?;
    let project = Project::read(tree);
    Ok(recipe_from(&project, file)?.with_aliases(&project))
}

/// What to run after a build of the bot's own: what it made, or else what was there.
pub fn after_build(tree: &Tree, is_new: impl Fn(&File) -> bool) -> Result<Recipe, DetectError> {
    let made = Tree::of(tree.files.iter().filter(|file| is_new(file)).cloned().collect());
    let project = Project::read(tree);
    let made_project = Project::read(&made);
    let source = entry::choose(&project);
    let is_script = |file: &File| {
        project
            .sources
            .get(&file.name)
            .is_some_and(|it| matches!(it.language, Language::Python | Language::JavaScript))
            && !entry::needs_conversion(&file.name)
    };
    match (entry::choose(&made_project), source) {
        // The build made a helper for a script that speaks the protocol itself.
        (_, Ok(file))
            if is_script(file)
                && project
                    .reached_from(&project.sources[&file.name])
                    .iter()
                    .any(|it| it.uses_protocol) =>
        {
            recipe_from(&project, file)
        }
        (Ok(file), _) if !project.sources.contains_key(&file.name) || is_script(file) => {
            recipe_from(&project, file)
        }
        (Err(DetectError::Ambiguous(names)), source) => {
            let stem = source.ok().map(|file| paths::stem(&file.name));
            let from_source = names.iter().find(|name| Some(paths::stem(name)) == stem);
            let file = from_source.and_then(|name| tree.get(name));
            recipe_from(&project, file.ok_or(DetectError::Ambiguous(names))?)
        }
        (_, source) => recipe_from(&project, source?),
    }
}

/// The languages of the files that a bot's own build, or its script, may hand to their tools.
pub fn languages_in(tree: &Tree) -> Vec<Language> {
    let of_file = |file: &File| match paths::extension(&file.name).as_str() {
        "jar" | "class" => Some(Language::Java),
        _ => Language::of_file(&file.name),
    };
    let is_present =
        |language: &Language| tree.files.iter().any(|it| of_file(it) == Some(*language));
    Language::ALL.into_iter().filter(is_present).collect()
}

fn recipe_from(project: &Project<'_>, file: &File) -> Result<Recipe, DetectError> {
    if let Some(main) = project.others.get(&file.name) {
        return Ok(match main.language {
            OtherLanguage::CSharp => csharp::recipe(project, main),
            OtherLanguage::Kotlin => kotlin::recipe(project, main),
            OtherLanguage::Haskell => native::haskell(main),
            _ => scripted::prolog(main, &file.text()),
        });
    }
    let source = project.sources.get(&file.name).filter(|it| !source::is_header(&it.name));
    let Some(main) = source else { return prebuilt::recipe(project.tree, file) };
    let recipe = match main.language {
        _ if notebook::is_notebook(&file.name) => return notebook::recipe(file),
        _ if typescript::is_typescript(&file.name) => return Ok(typescript::recipe(project, main)),
        Language::Python => {
            let mut recipe =
                scripted::python(&main.name, main.is_module, prebuilt::virtualenv_of(file));
            // A bot whose author runs it so has never had to flush.
            let is_unbuffered = project.manchester_commands().iter().any(|command| {
                matches!(&command[..], [.., flag, last]
                    if flag == "-u" && paths::file_name(last) == paths::file_name(&main.name))
            });
            recipe.env.extend(is_unbuffered.then(|| ("PYTHONUNBUFFERED".into(), "1".into())));
            return Ok(recipe);
        }
        Language::JavaScript => return Ok(scripted::javascript(project, main)),
        Language::Java => {
            kotlin::recipe_for_java(project, main).unwrap_or_else(|| java::recipe(project, main))
        }
        Language::C | Language::Cpp => native::c_or_cpp(project, main),
        Language::Go => native::go(project, main),
        Language::Rust => cargo::recipe(project, main).unwrap_or_else(|| native::rust(main)),
    };
    Ok(Recipe { lacks_main: !main.has_main, ..recipe })
}

pub fn is_makefile(name: &str) -> bool {
    ["makefile", "gnumakefile"].iter().any(|it| paths::file_name(name).eq_ignore_ascii_case(it))
}

fn words(command: &str) -> Vec<String> {
    command.split(' ').map(str::to_owned).collect()
}
