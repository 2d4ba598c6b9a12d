//! Preparing the arguments that clap sees, and passing some of them on.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

use crate::cli::flags::{SandboxArgs, with_settings_file};
use crate::support::error::Result;

/// The process's arguments, with a settings file replaced by its flags.
pub fn expanded(cli: &Command) -> Result<Vec<OsString>> {
    let mut arguments: Vec<OsString> = Vec::new();
    for argument in std::env::args_os() {
        match arguments.last_mut() {
            Some(flag) if is_optional_value(flag, &argument) => {
                flag.extend(["=".as_ref(), argument.as_os_str()])
            }
            _ => arguments.push(argument),
        }
    }
    let command = arguments.get(1).and_then(|name| cli.find_subcommand(name));
    if let Some((command, tournament)) = command.zip(cli.find_subcommand("tournament")) {
        let own = arguments.split_off(2);
        arguments.extend(with_settings_file(command, tournament, own)?);
    }
    Ok(arguments)
}

/// Clap cannot tell an optional value from the next argument, so it needs the two joined by `=`.
fn is_optional_value(flag: &OsStr, next: &OsStr) -> bool {
    match flag.to_str() {
        Some("--end-at-majority") => next == "true" || next == "false",
        Some("--keep-released") => {
            !next.as_encoded_bytes().starts_with(b"-") && !Path::new(next).is_dir()
        }
        _ => false,
    }
}

/// The sandbox and build flags that were given, which must hold on every machine of a run.
pub fn task_flags(matches: &ArgMatches) -> Vec<OsString> {
    let flags = SandboxArgs::augment_args(Command::new("task"));
    let mut given = Vec::new();
    for flag in flags.get_arguments().filter(|flag| {
        matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    }) {
        for value in matches.get_raw(flag.get_id().as_str()).into_iter().flatten() {
            let mut spelled = OsString::from(format!("--{}", flag.get_long().unwrap_or_default()));
            if flag.get_action().takes_values() {
                spelled.extend(["=".as_ref(), value]);
            }
            given.push(spelled);
        }
    }
    given.extend(matches.get_flag("fresh_processes").then(|| "--fresh-processes".into()));
    given
}
