//! A TOML file of settings, in which each key is a flag.
//!
//! The file becomes flags in front of those on the command line. So every flag has a key without
//! being listed twice, one parser checks both, and the command line wins.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command};
use toml::{Spanned, Value};

use crate::support::error::{Error, Result};
use crate::support::text::{did_you_mean, parse_toml, read_text};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// Where a run is played and kept. A match that borrows a tournament's file must not follow it there.
const DESTINATION: [&str; 3] = ["out", "shard", "slurm"];

/// Flatten this into a command to let it take a settings file.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ConfigFile {
    /// A TOML file whose keys are these flags; flags on the command line win
    #[arg(long, value_name = "FILE", help_heading = None::<&str>)]
    pub config: Option<PathBuf>,
}

impl ConfigFile {
    /// Where the file's relative paths start.
    pub fn folder(&self) -> &Path {
        self.config.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }
}

/// Replaces the settings file among a command's arguments, if there is one, by its flags.
///
/// One file serves several commands, so a key that only `tournament` knows is checked and skipped.
pub fn with_settings_file(
    command: &Command,
    tournament: &Command,
    mut arguments: Vec<OsString>,
) -> Result<Vec<OsString>> {
    if flag(command, "config").is_none() {
        return Ok(arguments);
    }
    let Some(path) = take_file(command, &mut arguments) else {
        return Ok(arguments);
    };
    if let Some(second) = take_file(command, &mut arguments) {
        return Err(Error::input(format!(
            "give one settings file, not both {} and {}",
            path.display(),
            second.display()
        )));
    }
    if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("bot.toml")) {
        return Err(Error::input(format!(
            "{} describes a bot; give the folder that holds it",
            path.display()
        )));
    }
    let text = read_text(&path, MAX_FILE_BYTES)?;
    let mut settings =
        Vec::from_iter(parse_toml::<BTreeMap<Spanned<String>, Value>>(&path, &text)?);
    settings.sort_by_key(|(key, _)| key.span().start);

    let mut flags = vec![joined("config", path.as_os_str())];
    // A file's `out` is a tournament's folder, which scores or a bundle must not be written to.
    let mut borrowed = matches!(command.get_name(), "exam" | "check" | "autograder");
    let (mut seen, mut destination) = (Vec::new(), Vec::new());
    for (key, value) in &settings {
        let refusal = |problem: String| {
            let line = text[..key.span().start].matches('\n').count() + 1;
            Error::input(format!("{}, line {line}: {problem}", path.display()))
        };
        let name =
            key.get_ref().trim().trim_start_matches('-').to_lowercase().replace(['_', ' '], "-");
        if seen.contains(&name) {
            return Err(refusal(format!("`{name}` is set twice; keep one")));
        }
        let owner = [command, tournament]
            .into_iter()
            .find(|owner| flag(owner, &name).is_some_and(is_a_key));
        let Some(owner) = owner.filter(|_| !value.is_table()) else {
            return Err(refusal(unknown_key(key.get_ref(), value, [command, tournament])));
        };
        let (long, spelled) =
            spell(owner, &name, value, path.parent().unwrap_or(Path::new(""))).map_err(refusal)?;
        let is_a_field = long == "listed-bot" && spelled.len() != 2;
        borrowed |= flag(command, &long).is_none() || is_a_field;
        match flag(command, &long) {
            // A flag that can be repeated would otherwise add to the file's values.
            Some(_) if arguments.iter().any(|argument| is_flag(argument, &name)) => {}
            Some(_) if DESTINATION.contains(&long.as_str()) => destination.extend(spelled),
            Some(_) => flags.extend(spelled),
            None => {}
        }
        seen.push(name);
    }
    if !borrowed || command.get_name() == tournament.get_name() {
        flags.extend(destination);
    }
    flags.extend(arguments);
    Ok(flags)
}

/// Removes `--config FILE`, or a positional argument that names a TOML file.
fn take_file(command: &Command, arguments: &mut Vec<OsString>) -> Option<PathBuf> {
    let mut index = 0;
    while let Some(argument) =
        arguments.get(index).map(|argument| argument.to_string_lossy().into_owned())
    {
        match argument.strip_prefix("--") {
            Some("config") if index + 1 < arguments.len() => {
                return arguments.drain(index..index + 2).nth(1).map(PathBuf::from);
            }
            Some(long) if long.starts_with("config=") => {
                arguments.remove(index);
                return Some(PathBuf::from(&long["config=".len()..]));
            }
            Some(long) => index += 1 + usize::from(flag(command, long).is_some_and(needs_a_value)),
            // A bot's command line may end in a TOML file of its own.
            None if argument.to_lowercase().ends_with(".toml")
                && (!argument.contains(' ') || Path::new(&argument).is_file()) =>
            {
                return Some(arguments.remove(index).into());
            }
            None => index += 1,
        }
    }
    None
}

/// The flag for one setting, and its occurrences, each checked by the flag's own parser.
fn spell(
    owner: &Command,
    name: &str,
    value: &Value,
    folder: &Path,
) -> Result<(String, Vec<OsString>), String> {
    // Bots that the file lists have flags of their own, since their paths start at the file.
    let long = match name {
        "bots" if value.is_array() => "listed-bot",
        "against" => "listed-opponent",
        _ => name,
    };
    let argument = flag(owner, long)
        .or(flag(owner, name))
        .ok_or_else(|| format!("`{name}` is not a setting"))?;
    let values = match value {
        Value::Array(values)
            if long != name || matches!(argument.get_action(), ArgAction::Append) =>
        {
            &values[..]
        }
        one => std::slice::from_ref(one),
    };
    let mut flags = Vec::new();
    for value in values {
        let text = match (value, argument.get_action()) {
            (Value::Boolean(on), ArgAction::SetTrue) => {
                flags.extend(on.then(|| format!("--{long}").into()));
                continue;
            }
            (_, ArgAction::SetTrue) => {
                return Err(format!("`{name}` is true or false, without quotes"));
            }
            (Value::Boolean(false), _)
                if argument
                    .get_possible_values()
                    .iter()
                    .any(|choice| choice.get_name() == "off") =>
            {
                "off".into()
            }
            (Value::String(text), _) => text.clone(),
            (Value::Array(_) | Value::Table(_), _) => {
                return Err(format!("`{name}` takes one value, not several"));
            }
            _ => value.to_string(),
        };
        if let Err(error) = Command::new("kalah")
            .arg(bare(argument))
            .try_get_matches_from(["kalah".into(), joined("value", text.as_ref())])
        {
            return Err(format!("`{name}` cannot be {value}: {}", reason(&error, argument, &text)));
        }
        let is_path = match long {
            "openings" => !["start", "balanced"].contains(&text.to_lowercase().as_str()),
            _ => argument.get_value_parser().type_id() == std::any::TypeId::of::<PathBuf>(),
        };
        flags.push(if is_path {
            joined(long, folder.join(text).as_os_str())
        } else {
            joined(long, text.as_ref())
        });
    }
    Ok((long.to_owned(), flags))
}

/// A flag with the same parser and none of its ties to other flags.
fn bare(argument: &Arg) -> Arg {
    Arg::new("value")
        .long("value")
        .value_parser(argument.get_value_parser().clone())
        .ignore_case(argument.is_ignore_case_set())
}

fn reason(error: &clap::Error, argument: &Arg, typed: &str) -> String {
    let choices: Vec<String> =
        argument.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
    match std::error::Error::source(error) {
        Some(cause) => cause.to_string(),
        None if error.kind() == ErrorKind::InvalidValue
            && error.get(ContextKind::ValidValue).is_some()
            && !choices.is_empty() =>
        {
            format!("the choices are {}.{}", choices.join(", "), did_you_mean(typed, &choices))
        }
        None if typed.is_empty() => "give it a value, or delete the line".into(),
        None => error.kind().to_string(),
    }
}

fn unknown_key(key: &str, value: &Value, commands: [&Command; 2]) -> String {
    if value.is_table() {
        return format!(
            "settings have no sections; delete the [{key}] line and keep the keys below it"
        );
    }
    let keys =
        commands.into_iter().flat_map(Command::get_arguments).filter(|argument| is_a_key(argument));
    let suggestion = did_you_mean(&key.replace('_', "-"), keys.filter_map(Arg::get_long));
    format!(
        "`{key}` is not a setting.{suggestion} The keys are the flags of `kalah tournament --help`."
    )
}

fn flag<'a>(command: &'a Command, long: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|argument| argument.get_long() == Some(long))
}

fn is_flag(argument: &OsString, long: &str) -> bool {
    argument.to_string_lossy().split('=').next().and_then(|it| it.strip_prefix("--")) == Some(long)
}

fn is_a_key(argument: &Arg) -> bool {
    !argument.is_hide_set() && !matches!(argument.get_long(), Some("config" | "help"))
}

fn needs_a_value(argument: &Arg) -> bool {
    argument.get_action().takes_values() && !argument.is_require_equals_set()
}

fn joined(long: &str, value: &std::ffi::OsStr) -> OsString {
    let mut flag = OsString::from(format!("--{long}="));
    flag.push(value);
    flag
}
