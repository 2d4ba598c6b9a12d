//! `bot.toml`. It says how a bot is built and run; it has no key that widens the sandbox.

use std::path::Path;

use serde::{Deserialize, de};
use strum::VariantArray;

use super::content::Tree;
use super::{Protocol, names};
use crate::support::error::{Error, Result};
use crate::support::text::{did_you_mean, format_size, parse_toml};

pub const FILE: &str = "bot.toml";
const MAX_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(default, deserialize_with = "name")]
    pub name: Option<String>,
    pub build: Option<Words>,
    pub run: Option<Words>,
    #[serde(default, deserialize_with = "protocol")]
    pub protocol: Option<Protocol>,
}

/// A command: an array of arguments, or a string that is split as a shell would.
#[derive(Clone, Debug)]
pub struct Words(pub Vec<String>);

impl Settings {
    pub fn of(tree: &Tree) -> Result<Settings> {
        let file = tree.get(FILE).or_else(|| tree.files.iter().find(|it| is_settings(&it.name)));
        let Some(file) = file else { return Ok(Settings::default()) };
        if file.size > MAX_BYTES {
            let limit = format_size(MAX_BYTES);
            return Err(Error::input(format!("{} is larger than {limit}, its limit", file.name)));
        }
        let text = file.text().replace("\r\n", "\n").replace('\r', "\n");
        let mut settings: Settings = parse_toml(Path::new(&file.name), &text)?;
        settings.run.take_if(|run| run.0.is_empty());
        if let Some(Words(run)) = &settings.run
            && ["cd", "javac", "cc", "gcc", "g++", "clang", "clang++", "make", "rustc"]
                .contains(&&*run[0])
            && run.iter().any(|word| word == "&&" || word.ends_with(';'))
        {
            return Err(Error::input(format!(
                "{}: no shell runs `run`, so it takes one command, in the bot's folder. Put the compiler's command under `build`.",
                file.name
            )));
        }
        Ok(settings)
    }
}

/// Windows ignores letter case, and its Notepad adds a `.txt` that Explorer then hides.
pub fn is_settings(name: &str) -> bool {
    name.eq_ignore_ascii_case(FILE) || name.eq_ignore_ascii_case("bot.toml.txt")
}

/// Splits a command as a shell would. On Windows a backslash is part of a path.
pub fn split(command: &str) -> Result<Vec<String>, String> {
    let text = if cfg!(windows) { command.replace('\\', "/") } else { command.to_owned() };
    shell_words::split(&text).map_err(|_| "a quote is opened and never closed".into())
}

fn name<'de, D: de::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?.trim().to_owned();
    if name.is_empty() {
        return Ok(None);
    }
    names::check(&name).map_err(de::Error::custom)?;
    Ok(Some(name))
}

fn protocol<'de, D: de::Deserializer<'de>>(deserializer: D) -> Result<Option<Protocol>, D::Error> {
    let typed = String::deserialize(deserializer)?;
    Protocol::named(&typed.trim().to_ascii_lowercase()).map(Some).ok_or_else(|| {
        let nearest = did_you_mean(&typed, Protocol::VARIANTS.iter().map(|it| it.name()));
        de::Error::custom(format!("that is not a protocol.{nearest} Write json, manchester or kgp"))
    })
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Words, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a command is a string, or an array of strings")]
        enum Written {
            Line(String),
            Array(Vec<String>),
        }
        let words = match Written::deserialize(deserializer)? {
            Written::Line(line) => split(&line).map_err(de::Error::custom)?,
            Written::Array(words) => words,
        };
        if words.iter().any(|word| word.contains('\0')) {
            return Err(de::Error::custom("a command cannot hold a zero byte"));
        }
        Ok(Words(words))
    }
}
