//! A BOT as it is typed, and the bots in a class's folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::content::{File, Format, Tree, junk};
use super::{detect, names, paths, settings, toolchain};
use crate::engine::house;
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout::{self, ROSTER};
use crate::support::text::missing_path;

#[derive(Clone, Debug)]
pub struct BotSpec {
    /// From `NAME=`.
    pub(super) name: Option<String>,
    pub(super) form: Form,
    /// It came from `--bots`: what is wrong with it costs only its own games.
    pub(super) is_submission: bool,
    /// A roster knows it by its folder's name, so `bot.toml` cannot rename it.
    pub(super) is_on_roster: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    House(house::Kind),
    Folder(PathBuf),
    File(PathBuf),
    Command { words: Vec<String>, base: PathBuf },
    Embedded(Tree),
}

impl BotSpec {
    /// Any BOT. Relative paths start at `base`.
    pub fn parse(text: &str, base: &Path) -> Result<BotSpec> {
        let (name, rest) = split_name(text, base);
        if let Some(name) = name {
            names::check(name).map_err(|why| Error::input(format!("`{text}`: {why}")))?;
        }
        let form = Form::parse(rest, base).map_err(|error| match name {
            Some(name) if rest.contains(' ') && name == name.to_uppercase() => Error::input(format!(
                "{error}\n`{name}=` names the bot. To set a variable, start the command with `env`."
            )),
            _ => error,
        })?;
        let name = name.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
        Ok(BotSpec { name, ..BotSpec::of(form) })
    }

    /// A bot whose files are inside our own executable.
    pub fn embedded(name: &str, files: &[(&str, &str)]) -> BotSpec {
        let files = files.iter().map(|(name, text)| File::in_memory(name, text.as_bytes()));
        let form = Form::Embedded(Tree::of(files.collect()));
        BotSpec { name: Some(name.into()), ..BotSpec::of(form) }
    }

    /// The folder or file of one student, whose problems are `build-failed` and never an error.
    pub fn submission(path: &Path) -> BotSpec {
        let form = if path.is_dir() { Form::Folder(path.into()) } else { Form::File(path.into()) };
        let is_on_roster = path.with_file_name(ROSTER).is_file();
        BotSpec { is_submission: true, is_on_roster, ..BotSpec::of(form) }
    }

    fn of(form: Form) -> BotSpec {
        BotSpec { name: None, form, is_submission: false, is_on_roster: false }
    }
}

impl Form {
    fn parse(text: &str, base: &Path) -> Result<Form> {
        if text.trim().is_empty() {
            return Err(Error::input(
                "a bot is missing; give a folder, a file, house:NAME or a quoted command line",
            ));
        }
        if let Some(kind) = house_kind(text) {
            return kind.trim().parse().map(Form::House).map_err(Error::Input);
        }
        let path = resolve(text, base);
        match path.metadata() {
            Ok(_) if path.join(layout::IMPORT_HISTORY).is_file() => {
                return Err(Error::input(format!(
                    "{text} holds a class. Give it with --bots, or name one bot's folder inside it."
                )));
            }
            Ok(metadata) if metadata.is_dir() => return Ok(Form::Folder(path)),
            Ok(_) if settings::is_settings(paths::file_name(text)) => {
                return Ok(Form::Folder(folder_of(&path).to_owned()));
            }
            Ok(metadata) if metadata.is_file() => return Ok(Form::File(path)),
            Ok(_) => return Err(Error::input(format!("{text} is neither a file nor a folder"))),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                return Err(error).reading(&path);
            }
            Err(_) => {}
        }
        match settings::split(text) {
            Ok(words) if words.len() == 1 && resolve(&words[0], base).is_dir() => {
                Ok(Form::Folder(resolve(&words[0], base)))
            }
            Ok(words) if starts_with_program(&words, base) => {
                Ok(Form::Command { words, base: base.to_owned() })
            }
            Err(why) if is_command(text.split(' ').next().unwrap_or(text), base) => {
                Err(Error::input(format!("in the command `{text}`, {why}")))
            }
            words => Err(not_a_bot(text, &words.unwrap_or_default(), base)),
        }
    }
}

/// Every submission in a class's folder, by name.
pub fn in_folder(folder: &Path) -> Result<Vec<BotSpec>> {
    if folder.is_file() {
        return Err(Error::input(format!(
            "{} is a file, and --bots takes a folder. `kalah import` makes one from an archive.",
            folder.display()
        )));
    }
    layout::check_import_finished(folder)?;
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).reading(folder)? {
        entries.push(entry.reading(folder)?.path());
    }
    entries.sort();
    // A run may have been written into the class's folder by mistake.
    let of_a_run = [layout::BOTS, layout::LOGS].map(|name| folder.join(name));
    let holds_a_run = junk::is_run_folder(folder);
    entries.retain(|path| is_submission(path) && !(holds_a_run && of_a_run.contains(path)));
    if entries.is_empty() {
        return Err(Error::input(format!(
            "{} holds no bots. Give --bots a folder with one folder or source file per bot.",
            folder.display()
        )));
    }
    Ok(entries.iter().map(|path| BotSpec::submission(path)).collect())
}

pub fn is_submission(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') || junk::is_from_file_manager(&name) || junk::is_junk_file(&name) {
        return false;
    }
    if path.is_dir() {
        let holds_only_runs = || {
            let inside = path.read_dir().into_iter().flatten().flatten();
            inside
                .filter(|entry| !junk::is_from_file_manager(&entry.file_name().to_string_lossy()))
                .all(|run| junk::is_run_folder(&run.path()))
        };
        let is_tools = matches!(&*name, "__pycache__" | "node_modules")
            || ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).exists());
        // A student may have played a match with `--out .` and handed in all of it.
        let holds_code = || {
            let mut names =
                path.read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
            names.any(|name| {
                let name = name.to_string_lossy();
                name == "src" || detect::is_code(&name) || settings::is_settings(&name)
            })
        };
        let is_only_a_run = junk::is_run_folder(path) && !holds_code();
        return !(is_tools || is_only_a_run || name == "results" && holds_only_runs());
    }
    let extension = paths::extension(&name);
    if matches!(extension.as_str(), "zip" | "gz" | "tgz" | "tar" | "7z" | "rar") {
        log::warn!(
            "{} is an archive and is not entered; `kalah import` unpacks it",
            path.display()
        );
        return false;
    }
    let is_program = || {
        let format = File::on_disk(&name, path).map(|file| file.format());
        matches!(format, Ok(Format::Script | Format::Executable(_)))
    };
    path.is_file() && (detect::is_code(&name) || is_program())
}

/// Finds the `=` that ends a name. A path, a command's arguments and a name may all hold one.
fn split_name<'a>(text: &'a str, base: &Path) -> (Option<&'a str>, &'a str) {
    let exists = |text: &str| !text.is_empty() && resolve(text, base).exists();
    let starts_command =
        |text: &str| settings::split(text).is_ok_and(|words| starts_with_program(&words, base));
    let splits = || {
        let marks = text.match_indices('=').take(names::MAX_CHARACTERS);
        marks.map(|(at, _)| (&text[..at], &text[at + 1..])).filter(|(name, _)| !name.is_empty())
    };
    if exists(text) {
        return (None, text);
    }
    let named = splits().find(|(_, rest)| house_kind(rest).is_some()).or_else(|| {
        if starts_command(text) {
            return None;
        }
        splits()
            .find(|(_, rest)| exists(rest) || starts_command(rest))
            .or_else(|| splits().next().filter(|(name, _)| !name.contains([' ', '/'])))
    });
    named.map_or((None, text), |(name, rest)| (Some(name), rest))
}

fn house_kind(text: &str) -> Option<&str> {
    text.split_once(':')
        .filter(|(head, _)| head.eq_ignore_ascii_case("house"))
        .map(|(_, kind)| kind)
}

fn starts_with_program(words: &[String], base: &Path) -> bool {
    // A lone `python` is a mistyped folder far more often than it is a bot.
    let is_lone_language = matches!(words, [word] if toolchain::is_language(word));
    !is_lone_language && words.first().is_some_and(|word| is_command(word, base))
}

fn is_command(word: &str, base: &Path) -> bool {
    let path = resolve(word, base);
    let is_bare = paths::file_name(word) == word;
    path.is_file()
        || cfg!(windows) && path.with_extension("exe").is_file()
        || is_bare && (toolchain::is_language(word) || toolchain::on_path(word).is_some())
}

fn not_a_bot(text: &str, words: &[String], base: &Path) -> Error {
    let after_house = text.rsplit_once("house").map_or(text, |(_, kind)| kind);
    let after_house = after_house.trim_start_matches(['-', '_', '.', '/', ' ']);
    let after_colon = || text.split_once(':')?.1.parse::<house::Kind>().ok();
    if let Some(kind) = after_house.parse().ok().or_else(after_colon) {
        return Error::input(format!("{text} does not exist. Did you mean `house:{kind}`?"));
    }
    let has_arguments =
        words.iter().skip(1).any(|word| word.starts_with('-') || resolve(word, base).exists());
    match words.first() {
        Some(program) if has_arguments && paths::file_name(program) != program => {
            Error::Input(missing_path(&resolve(program, base)))
        }
        Some(program) if has_arguments => {
            Error::input(format!("in the command `{text}`: {}", toolchain::not_found(program)))
        }
        _ => Error::Input(missing_path(&resolve(text, base))),
    }
}

/// A typed path. `~` is expanded because no shell does so inside quotes, after `=` or in TOML.
pub(super) fn resolve(text: &str, base: &Path) -> PathBuf {
    match (text.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ if base == Path::new(".") => text.into(),
        _ => base.join(text),
    }
}

/// The folder that holds a file, in a form that can be opened.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
