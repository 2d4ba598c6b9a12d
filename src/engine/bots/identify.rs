//! Reading, hashing and naming bots. Nothing is built or run, and nothing is written.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use mancala_referee::record::Digest;

use super::command_line::{self, CommandLine};
use super::content::{self, Content, File, Skip, Tree};
use super::detect::{self, DetectError, dependencies};
use super::job::{BuildError, BuildJob, Detection, Preparation};
use super::names::{self, Candidates, Priority};
use super::origin::Origin;
use super::protocol::Choice;
use super::settings::{self, Settings};
use super::spec::{BotSpec, Form, folder_of};
use super::{Failure, Libraries, paths};
use crate::support::error::{Error, Result};
use crate::support::parallel;
use crate::support::text::{counted, printable};

#[derive(Debug)]
pub struct Identified {
    /// No other bot has it, even where letter case is ignored.
    pub name: String,
    pub hash: Digest,
    pub protocol: Choice,
    /// It came from `--bots`: whatever keeps it from playing costs only its own games.
    pub is_submission: bool,
    pub(super) origin: Origin,
    pub(super) content: Arc<Content>,
    pub(super) preparation: Preparation,
    /// Those of its class, from its build on.
    pub(super) libraries: Arc<Libraries>,
    /// The file or folder that it was read from, which no other bot may read.
    pub(super) place: Option<PathBuf>,
}

/// A bot that has no name yet, since that depends on the others.
struct Found {
    bot: Identified,
    chosen_name: Option<String>,
    /// Whether the host lacks something for it, without which no bot is to play.
    stops_run: bool,
}

impl Identified {
    /// For `Entrant::source`.
    pub fn source(&self) -> serde_json::Value {
        self.origin.to_json()
    }

    pub fn place(&self) -> Option<&Path> {
        self.place.as_deref()
    }

    /// The files of a bot that is nothing but its files, as a command line or a house bot is not.
    pub fn own_files(&self) -> Option<&[File]> {
        matches!(self.origin, Origin::Folder | Origin::File { .. })
            .then(|| &self.content.tree.files[..])
    }

    pub fn is_read_from(&self, path: &Path) -> bool {
        self.place.as_ref().is_some_and(|it| same_file::is_same_file(it, path).unwrap_or(false))
    }

    /// Whether it is known before any build that it cannot play.
    pub fn has_failed(&self) -> bool {
        matches!(self.preparation, Preparation::Failed(_))
    }

    pub(super) fn job(&self) -> Option<&BuildJob> {
        match &self.preparation {
            Preparation::Build(job) => Some(job),
            _ => None,
        }
    }
}

pub fn identify(specs: &[BotSpec]) -> Result<Vec<Identified>> {
    let found = parallel::try_map(specs, find)?;
    let candidates: Vec<Candidates> = specs
        .iter()
        .zip(&found)
        .map(|(spec, it)| candidates(spec, it.chosen_name.clone()))
        .collect();
    let mut missing: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let stops = found.iter().any(|it| it.stops_run);
    let mut bots = Vec::new();
    for (((found, name), candidates), spec) in
        found.into_iter().zip(names::assign(&candidates)?).zip(&candidates).zip(specs)
    {
        // Whoever must install one language now may as well hear of all.
        if let Preparation::Failed(Failure { why, host_lacks: true, .. }) = &found.bot.preparation
            && stops
        {
            missing.entry(why.clone()).or_default().push(name.clone());
        }
        let wanted = &candidates.names[0].0;
        if spec.is_submission && wanted.to_lowercase() != name.to_lowercase() {
            log::warn!(
                "{} plays as `{name}`, because another bot is also named `{wanted}`",
                label(spec)
            );
        }
        log_file_notes(&name, &found.bot);
        bots.push(Identified { name, ..found.bot });
    }
    match missing.is_empty() {
        true => Ok(bots),
        false => Err(Error::Input(missing.iter().map(needed_by).collect::<Vec<_>>().join("\n"))),
    }
}

/// What this host lacks to play the bot, if anything.
pub fn missing_language(spec: &BotSpec) -> Result<Option<String>> {
    Ok(match find(spec)?.bot.preparation {
        Preparation::Failed(Failure { why, host_lacks: true, .. }) => Some(why),
        _ => None,
    })
}

fn needed_by((why, names): (&String, &Vec<String>)) -> String {
    let others = match names.len() {
        ..=3 => String::new(),
        count => format!(" and {}", counted(count - 3, "other bot")),
    };
    format!("cannot run {}{others}. {why}", names[..names.len().min(3)].join(", "))
}

fn log_file_notes(name: &str, bot: &Identified) {
    let tree = &bot.content.tree;
    if let Some(link) = tree.outside_links.first() {
        log::warn!(
            "{name}: {link} is left out, because it is a link that leads outside the bot's folder"
        );
    }
    if let Origin::File { entry } = &bot.origin
        && tree.files.len() > 1
    {
        let others: Vec<&str> =
            tree.files.iter().map(|it| it.name.as_str()).filter(|it| it != entry).collect();
        let more = if others.len() > 5 { " and more" } else { "" };
        let named = others[..others.len().min(5)].join(", ");
        log::info!("{} takes along {}{more}.", printable(entry), printable(&named));
    }
}

fn find(spec: &BotSpec) -> Result<Found> {
    let about = |why: &dyn std::fmt::Display| Error::input(format!("{}: {why}", label(spec)));
    let read = gather(spec).and_then(|(origin, tree)| Ok((origin, Content::read(tree)?)));
    let (origin, content) = match read {
        Err(Error::Input(why)) if spec.is_submission => {
            (Origin::Unreadable { why }, Content::default())
        }
        Err(Error::Input(why)) => return Err(about(&why)),
        read => read?,
    };
    let mut detection = Detection::of(&origin, &content.tree);
    if let Form::Folder(folder) = &spec.form
        && !spec.is_submission
    {
        detection.use_virtualenv_in(folder);
    }
    let (chosen_name, protocol) = (detection.settings.name.clone(), detection.protocol(&origin));
    let is_ambiguous = matches!(detection.recipe, Err(DetectError::Ambiguous(_)));
    let (preparation, stops_run) = match detection.preparation(&origin, &content) {
        Ok(preparation) => (preparation, false),
        Err(BuildError::Bot(why)) if spec.is_submission => {
            (Preparation::Failed(Failure::of_bot(why)), false)
        }
        Err(BuildError::Lack(why)) if spec.is_submission => {
            (Preparation::Failed(Failure::of_host(why)), false)
        }
        Err(BuildError::Bot(why)) if is_ambiguous => {
            return Err(about(&format!("{why}\nA folder of several bots is given with --bots.")));
        }
        Err(BuildError::Bot(why)) => return Err(about(&why)),
        Err(BuildError::Lack(why) | BuildError::Run(Error::Input(why))) => {
            (Preparation::Failed(Failure::of_host(why)), true)
        }
        Err(BuildError::Run(error)) => return Err(error),
    };
    let (hash, content) = (origin.hash(&content), Arc::new(content));
    let place = match &spec.form {
        Form::Folder(path) | Form::File(path) => Some(path.clone()),
        _ => None,
    };
    Ok(Found {
        bot: Identified {
            name: String::new(),
            hash,
            protocol,
            is_submission: spec.is_submission,
            origin,
            content,
            preparation,
            libraries: Arc::default(),
            place,
        },
        chosen_name,
        stops_run,
    })
}

fn gather(spec: &BotSpec) -> Result<(Origin, Tree)> {
    Ok(match &spec.form {
        Form::File(path) | Form::Folder(path) if spec.is_submission && path.is_symlink() => {
            return Err(Error::input(
                "it is a link, which --bots does not follow; copy it, or name it as a bot",
            ));
        }
        Form::House(kind) => (Origin::House { bot: kind.to_string() }, Tree::default()),
        Form::Embedded(tree) => (Origin::Folder, tree.clone()),
        Form::Folder(folder) => (Origin::Folder, list_folder(folder)?),
        Form::Command { words, base } => {
            let (line, tree) = CommandLine::gather(words, base)?;
            (Origin::Command(line), tree)
        }
        Form::File(path) => {
            let entry = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let mut files = vec![File::on_disk(&entry, path)?];
            // Beside a submitted file lie the other students' files.
            if !spec.is_submission {
                files.extend(dependencies::of(folder_of(path), &files[0]));
            }
            (Origin::File { entry }, Tree::of(files))
        }
    })
}

fn list_folder(folder: &Path) -> Result<Tree> {
    let tree = content::list(folder, Skip::Junk { needed: &[] })?;
    let mut needed = Settings::of(&tree).map(|it| detect::needed_by(&it)).unwrap_or_default();
    let is_left_out = |name: &String| {
        !tree.files.iter().any(|it| paths::is_within(&it.name, name)) && folder.join(name).exists()
    };
    needed.retain(|name| is_left_out(name) && !super::toolchain::is_language(name));
    if needed.is_empty() { Ok(tree) } else { content::list(folder, Skip::Junk { needed: &needed }) }
}

fn label(spec: &BotSpec) -> String {
    match &spec.form {
        Form::House(kind) => format!("house:{kind}"),
        Form::Folder(path) | Form::File(path) => path.display().to_string(),
        Form::Command { words, .. } => format!("`{}`", shell_words::join(words)),
        Form::Embedded(_) => spec.name.clone().unwrap_or_default(),
    }
}

fn candidates(spec: &BotSpec, chosen_name: Option<String>) -> Candidates {
    let mut order = label(spec);
    let priority = if spec.is_submission { Priority::Class } else { Priority::Derived };
    let derived = match &spec.form {
        Form::Folder(path) | Form::File(path) => {
            let parts = parts_of(path);
            order = parts.join("/");
            let tail = |count: usize| parts[parts.len().saturating_sub(count)..].join("/");
            match &spec.form {
                Form::File(_) => vec![paths::stem(&tail(1)).into(), tail(1), tail(2), tail(3)],
                _ if spec.is_submission => vec![tail(1)],
                _ => vec![tail(1), tail(2), tail(3)],
            }
        }
        Form::Command { words, .. } => {
            let whole = shell_words::join(words).chars().take(names::MAX_CHARACTERS).collect();
            vec![command_line::short_name(words), whole]
        }
        Form::House(_) | Form::Embedded(_) => vec![label(spec)],
    };
    let is_free = |name: &String| !spec.is_on_roster && !name.to_lowercase().starts_with("house:");
    let given = spec.name.clone().map(|name| (name, Priority::Given));
    let chosen = chosen_name.filter(is_free).map(|name| (name, Priority::Chosen));
    let derived = derived
        .into_iter()
        .map(|name| (if name.trim().is_empty() { "bot".into() } else { name }, priority));
    Candidates { names: given.into_iter().chain(chosen).chain(derived).collect(), order }
}

/// The parts of an absolute path. `.` and `..` are resolved, but a link keeps its own name.
fn parts_of(path: &Path) -> Vec<String> {
    let whole = match path.file_name() {
        Some(name) => dunce::canonicalize(folder_of(path)).map(|folder| folder.join(name)),
        None => dunce::canonicalize(path),
    };
    let whole = whole.unwrap_or_else(|_| path.to_owned());
    let names = whole.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|part| part.as_os_str().to_string_lossy().into_owned()).collect()
}

/// What would be built and run from a folder, as in `Java, Bot.java`. It needs no toolchain.
pub fn inspect(folder: &Path) -> Result<String, DetectError> {
    let tree = list_folder(folder).map_err(|error| DetectError::Invalid(error.to_string()))?;
    let recipe = Detection::of(&Origin::Folder, &tree).recipe?;
    if recipe.lacks_main {
        return Err(DetectError::Nothing(detect::NO_MAIN.into()));
    }
    let command = recipe.run.as_ref().or(recipe.steps.first()).map(shell_words::join);
    let start = recipe.entry.or(command).unwrap_or_else(|| settings::FILE.into());
    let other = recipe.other_language.map(|language| language.to_string());
    let language = other.or(recipe.language.map(|language| language.to_string()));
    Ok(language.map(|language| format!("{language}, {start}")).unwrap_or(start))
}
