//! A bot that is ready to play, or that failed to build.

use std::path::PathBuf;
use std::sync::Arc;

use mancala_referee::record::{Digest, Limits};

use super::content::{Content, File};
use super::identify::Identified;
use super::launch::Launch;
use super::origin::Origin;
use super::{Language, Protocol, paths};
use crate::engine::house;
use crate::engine::referee::advice::BotTraits;
use crate::sandbox::Program;
use crate::support::error::{IoContext, Result};

#[derive(Clone, Debug)]
pub struct Bot {
    pub name: String,
    pub hash: Digest,
    pub language: Option<Language>,
    pub protocol: Protocol,
    has_kit: bool,
    pub(super) origin: Origin,
    pub(super) content: Arc<Content>,
    runner: Runner,
}

#[derive(Clone, Debug)]
pub(super) enum Runner {
    /// With the path of our own executable.
    House(house::Kind, PathBuf),
    Built(Arc<Launch>),
    Failed(Arc<str>),
}

impl Runner {
    pub(super) fn house(kind: house::Kind) -> Result<Runner> {
        let executable = std::env::current_exe().and_then(dunce::canonicalize);
        Ok(Runner::House(kind, executable.trying_to("find kalah's own executable")?))
    }
}

impl Bot {
    pub(super) fn new(runner: Runner, bot: Identified) -> Bot {
        let language = match &runner {
            Runner::Built(launch) => launch.language,
            _ => bot.job().and_then(|job| job.recipe.language),
        };
        let Identified { name, hash, protocol, origin, content, .. } = bot;
        let has_kit = content.tree.files.iter().any(is_kit_library);
        Bot { name, hash, language, protocol, has_kit, origin, content, runner }
    }

    pub fn traits(&self) -> BotTraits {
        let language = self.language.map(|language| language.name());
        BotTraits { language, protocol: self.protocol, has_kit: self.has_kit }
    }

    /// What to start for one process of this bot, or why its build failed.
    pub fn program(&self, limits: &Limits) -> Result<Program, &str> {
        match &self.runner {
            Runner::House(kind, executable) => {
                Ok(Program {
                    argv: vec![executable.into(), "house".into(), kind.to_string().into()],
                    // It has no folder of its own, and the executable's may hold anything.
                    folder: if cfg!(unix) { "/usr".into() } else { std::env::temp_dir() },
                    env: kind.environment(limits),
                    readable: [vec![executable.clone()], kind.readable()].concat(),
                    writable: Vec::new(),
                })
            }
            Runner::Built(launch) => Ok(launch.program(limits)),
            Runner::Failed(why) => Err(why),
        }
    }

    /// One line that says what failed, then the compiler's words if there are any.
    pub fn build_failure(&self) -> Option<&str> {
        match &self.runner {
            Runner::Failed(why) => Some(why),
            _ => None,
        }
    }

    pub fn house(&self) -> Option<house::Kind> {
        match self.runner {
            Runner::House(kind, _) => Some(kind),
            _ => None,
        }
    }

    /// For `Entrant::source`.
    pub fn source(&self) -> serde_json::Value {
        self.origin.to_json()
    }
}

/// A student's own file may have the same name, but not the same heading.
fn is_kit_library(file: &File) -> bool {
    const HEADING: &[u8] = b"talk with the referee. There is no need to change this file.";
    paths::stem(&file.name).eq_ignore_ascii_case("kalah")
        && memchr::memmem::find(&file.head(1024), HEADING).is_some()
}
