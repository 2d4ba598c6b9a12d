//! Whether a command's first word is one of the host's programs or one of the bot's files.

use std::path::Path;
use std::sync::Arc;

use super::paths;
use super::problem::Problem;
use super::toolchain::{self, Tool};
use crate::support::error::Error;

/// The host's program that a command starts with, or `None` if it is one of the bot's own files.
/// Only a command line that the user typed can make any other program than a Python readable.
pub fn host_tool(
    word: &str,
    is_typed: bool,
    is_own: impl Fn(&str) -> bool,
) -> Result<Option<Arc<Tool>>, Problem> {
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
    found
        .map(Some)
        .map_err(|why| if is_language { Error::Input(why).into() } else { Problem::Bot(why) })
}

pub fn no_such_file(name: &str) -> Problem {
    Problem::Bot(format!("there is no file `{name}` in the bot's folder"))
}
