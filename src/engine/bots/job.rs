//! What must be done to play a bot, and whether this host can do it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mancala_referee::record::Digest;

use super::Protocol;
use super::content::{Content, Format, Tree};
use super::detect::{self, DetectError, Recipe};
use super::libraries::Provided;
use super::origin::Origin;
use super::protocol::Choice;
use super::settings::Settings;
use super::toolchain::{self, Tool};
use super::{Failure, Language, own_program, paths};
use crate::engine::house;
use crate::support::error::Error;
use crate::support::layout::NOT_IMPORTED;

#[derive(Debug)]
pub enum Preparation {
    House(house::Kind),
    Build(Box<BuildJob>),
    Failed(Failure),
}

#[derive(Debug)]
pub struct BuildJob {
    /// The part of the bot's files that is the bot, when a folder only wraps it.
    pub folder: String,
    pub recipe: Recipe,
    /// The host's tools that its commands use, or may start.
    pub tools: Vec<Arc<Tool>>,
    /// The hash of all that decides what the build makes. The cache finds a build by it.
    pub key: Digest,
    /// It is a command line that the user typed.
    pub is_typed: bool,
    /// The paths that such a command line uses where they are.
    pub readable: Vec<PathBuf>,
    /// It is started by a shell, and its commands or scripts name a language that is not installed.
    pub mentions_missing_tool: bool,
    pub libraries: Arc<Provided>,
}

impl BuildJob {
    pub fn uses(&self, language: Language) -> bool {
        let serves = |tool: &Arc<Tool>| Language::of_program(&tool.program.to_string_lossy());
        self.tools.iter().any(|tool| serves(tool) == Some(language))
    }

    pub fn give(&mut self, libraries: &Arc<Provided>) {
        // A jar's path holds the hash of all of them.
        if !libraries.jars.is_empty() {
            self.key = Digest::of(&[&self.key.0, format!("{:?}", libraries.jars).as_bytes()]);
        }
        self.libraries = Arc::clone(libraries);
    }
}

#[derive(Debug)]
pub enum BuildError {
    /// The bot cannot be built or run. It costs that bot alone.
    Bot(String),
    /// It needs a program that this host lacks, other than one of the main languages. That costs
    /// a submission alone, and is no fault of its author's.
    Lack(String),
    /// The host or the command is at fault, so no bot is blamed.
    Run(Error),
}

impl From<Error> for BuildError {
    fn from(error: Error) -> BuildError {
        BuildError::Run(error)
    }
}

/// What a bot's files say about how to build and run it. This needs no toolchain.
pub struct Detection {
    pub folder: String,
    pub settings: Settings,
    pub recipe: Result<Recipe, DetectError>,
}

impl Detection {
    pub fn of(origin: &Origin, tree: &Tree) -> Detection {
        let (mut folder, mut settings) = (String::new(), Settings::default());
        let recipe = match origin {
            Origin::Folder => {
                folder = detect::inner_folder(tree);
                let inner = tree.below(&folder);
                Settings::of(&inner)
                    .map_err(|error| DetectError::Invalid(error.to_string()))
                    .and_then(|read| {
                        settings = read;
                        detect::for_folder(&inner, &settings).map_err(|why| explained(why, tree))
                    })
            }
            Origin::File { entry } => detect::for_file(tree, entry),
            Origin::Command(line) if !line.words.is_empty() => {
                Ok(detect::for_command(tree, line.words.clone()))
            }
            Origin::Unreadable { why } => Err(DetectError::Invalid(why.clone())),
            Origin::House { .. } | Origin::Command(_) => {
                Err(DetectError::Nothing("it has no command".into()))
            }
        };
        Detection { folder, settings, recipe }
    }

    pub fn protocol(&self, origin: &Origin) -> Choice {
        let of_house = matches!(origin, Origin::House { .. }).then_some(Protocol::Json);
        Choice::named(self.settings.protocol.or(of_house))
    }

    /// A virtualenv is no part of a bot, so one that `run` names is used where it is, if it works
    /// on this machine. Otherwise the host's Python stands in.
    pub fn use_virtualenv_in(&mut self, place: &Path) {
        let run = self.recipe.iter_mut().flat_map(|recipe| &mut recipe.run).flatten().next();
        if let Some(program) = run
            && let Some(name) = paths::inside(&*program)
            && let Ok(path) = std::path::absolute(place.join(&self.folder).join(name))
            && toolchain::is_private_python(&path)
        {
            *program = path.to_string_lossy().into_owned();
        }
    }

    /// Finds the tools. A missing main language is the run's problem; all else is this bot's.
    pub fn preparation(
        self,
        origin: &Origin,
        content: &Content,
    ) -> Result<Preparation, BuildError> {
        if let Origin::House { bot } = origin {
            return Ok(Preparation::House(bot.parse().map_err(Error::Input)?));
        }
        let recipe = self.recipe.map_err(|why| BuildError::Bot(why.to_string()))?;
        let tree = content.tree.below(&self.folder);
        let in_place = match origin {
            Origin::Command(line) => Some(line.in_place.keys().map(PathBuf::from).collect()),
            _ => None,
        };
        let is_typed = in_place.is_some();
        let tools = tools_for(&recipe, &tree, is_typed)?;
        let is_shell = |tool: &Arc<Tool>| {
            ["sh", "bash", "env"].iter().any(|shell| tool.program.ends_with(shell))
        };
        let mentions_missing_tool = tools.iter().any(is_shell)
            && words_in_scripts(&recipe, &tree).iter().any(|word| toolchain::is_missing(word));
        let names: Vec<_> = tree.files.iter().map(|file| &file.path).collect();
        let layout = (&self.folder, names, &tree.empty_folders, &tree.links);
        let files = content.hash(&format!("{layout:?}"));
        let identities: Vec<String> = tools.iter().map(|tool| tool.identity()).collect();
        let system = (env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
        let key =
            Digest::of(&[&files.0, format!("{system:?} {identities:?} {recipe:?}").as_bytes()]);
        let (folder, readable) = (self.folder, in_place.unwrap_or_default());
        Ok(Preparation::Build(Box::new(BuildJob {
            folder,
            recipe,
            tools,
            key,
            is_typed,
            readable,
            mentions_missing_tool,
            libraries: Arc::default(),
        })))
    }
}

fn explained(why: DetectError, tree: &Tree) -> DetectError {
    let DetectError::Nothing(mut text) = why else { return why };
    if let Some(note) = tree.get(NOT_IMPORTED) {
        text = note.text().lines().next().unwrap_or_default().chars().take(300).collect();
    } else if let Some(link) = tree.outside_links.first() {
        text = format!("{text} ({link} is a link that leads outside it, so it is left out)");
    }
    DetectError::Nothing(text)
}

fn tools_for(recipe: &Recipe, tree: &Tree, is_typed: bool) -> Result<Vec<Arc<Tool>>, BuildError> {
    let mut tools = Vec::new();
    let mut starts_others = recipe.writes_anywhere;
    let commands = recipe.steps.iter().map(|step| (step, false));
    for (words, is_run) in commands.chain(recipe.run.iter().map(|run| (run, true))) {
        // Only the build can tell which files there will be.
        let may_be_built = is_run && !recipe.steps.is_empty();
        let own = paths::inside(&words[0]).and_then(|name| tree.get(&name));
        if !is_typed && own_program::starts_house_bot(words, |name| tree.get(name).is_some()) {
            return Err(own_program::refusal());
        }
        let tool = host_tool(&words[0], is_typed, |name| {
            tree.get(name).is_some()
                || may_be_built
                    && !toolchain::is_language(name)
                    && toolchain::on_path(name).is_none()
        });
        let tool = tool.map_err(|error| match error {
            // An interpreter is given something to run, so this is the bot's own program.
            BuildError::Lack(why) if words.len() == 1 && !toolchain::is_language(&words[0]) => {
                BuildError::Bot(why)
            }
            other => other,
        })?;
        let tool = match (tool, own) {
            (None, Some(file)) if !may_be_built => {
                let interpreter = detect::interpreter(file).map_err(BuildError::Bot)?;
                interpreter.first().map(|it| host_tool(it, false, |_| false)).transpose()?.flatten()
            }
            (None, None) if !may_be_built && !cfg!(windows) => return Err(no_such_file(&words[0])),
            (tool, _) => tool,
        };
        starts_others |= tool
            .as_ref()
            .is_some_and(|it| Language::of_program(&it.program.to_string_lossy()).is_none());
        tools.extend(tool);
    }
    if starts_others {
        if let Some(language) = recipe.language.filter(|_| recipe.run.is_none()) {
            tools.push(toolchain::find(language.program()).map_err(Error::Input)?);
        }
        tools.extend(
            indirect_programs(recipe, tree).iter().filter_map(|it| toolchain::find(it).ok()),
        );
    }
    Ok(tools)
}

/// The words of a bot's commands, Makefiles and scripts.
fn words_in_scripts(recipe: &Recipe, tree: &Tree) -> BTreeSet<String> {
    let is_script = |file: &&super::content::File| {
        detect::is_makefile(&file.name)
            || paths::extension(&file.name) == "sh"
            || !file.name.contains('/') && file.format() == Format::Script
    };
    let scripts = tree.files.iter().filter(is_script).take(20).map(|file| file.text());
    let texts: Vec<String> =
        recipe.steps.iter().chain(&recipe.run).flatten().cloned().chain(scripts).collect();
    let words =
        texts.iter().flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '+'));
    words.filter(|word| *word != "py").map(str::to_owned).collect()
}

/// What a Makefile or a script may start: the tools of the bot's files, and those that it mentions.
fn indirect_programs(recipe: &Recipe, tree: &Tree) -> Vec<&'static str> {
    let mut languages = detect::languages_in(tree);
    let words = words_in_scripts(recipe, tree);
    languages.extend(words.iter().filter_map(|it| Language::of_program(it)));
    let others = ["dotnet", "kotlinc", "tsc", "ghc", "swipl"];
    let programs =
        Language::ALL.into_iter().filter(|it| languages.contains(it)).flat_map(|language| {
            match language {
                Language::Java => vec!["java"],
                Language::Rust => vec!["rustc", "cargo"],
                _ => vec![language.program()],
            }
        });
    programs.chain(others.into_iter().filter(|it| words.contains(*it))).collect()
}

/// The host's program that a command starts with, or `None` if it is one of the bot's own files.
/// Only a command line that the user typed can make any other program than a Python readable.
pub fn host_tool(
    word: &str,
    is_typed: bool,
    is_own: impl Fn(&str) -> bool,
) -> Result<Option<Arc<Tool>>, BuildError> {
    let path = Path::new(word);
    let name = paths::file_name(word);
    let is_absolute = path.is_absolute() || word.starts_with('/') || word.get(1..2) == Some(":");
    let is_language = toolchain::is_language(name);
    let found = match (is_absolute && path.is_file(), is_absolute || name == word) {
        (true, _) if is_typed || toolchain::is_private_python(path) => toolchain::typed(path),
        (true, _) if toolchain::is_on_path(path) => toolchain::find(word),
        (true, _) if !is_language => Ok(Arc::new(Tool { program: path.into(), ..Tool::default() })),
        (_, true) if is_absolute || is_language || !is_own(word) => toolchain::find(name),
        // `.venv/bin/python` is no part of the bot, so the host's Python stands in.
        _ if is_language
            && paths::parent(word).len() > 1
            && !paths::inside(word).is_some_and(|it| is_own(&it)) =>
        {
            toolchain::find(name)
        }
        _ => return Ok(None),
    };
    match found {
        Ok(tool) if !is_typed && own_program::is_installed_kalah(&tool.program) => {
            Err(own_program::refusal())
        }
        Ok(tool) => Ok(Some(tool)),
        Err(why) => Err(missing_program(name, why)),
    }
}

fn missing_program(name: &str, why: String) -> BuildError {
    match Language::of_program(name) {
        Some(language) if toolchain::find(language.program()).is_err() => Error::Input(why).into(),
        _ if toolchain::is_misspelled(name) => BuildError::Bot(why),
        _ => BuildError::Lack(why),
    }
}

pub fn no_such_file(name: &str) -> BuildError {
    BuildError::Bot(format!("there is no file `{name}` in the bot's folder"))
}
