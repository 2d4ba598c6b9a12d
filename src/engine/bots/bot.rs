//! A bot that is ready to play, or that failed to build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mancala_referee::record::{Digest, Limits, Reason};

use super::cache::Cache;
use super::content::{Content, File};
use super::footprint::Footprint;
use super::identify::Identified;
use super::launch::Launch;
use super::origin::Origin;
use super::protocol::{self, Choice};
use super::{Language, Libraries, OtherLanguage, Protocol, causes, paths};
use crate::engine::house;
use crate::engine::referee::advice::BotTraits;
use crate::sandbox::{Address, Program};
use crate::support::error::{IoContext, Result};

#[derive(Clone, Debug)]
pub struct Bot {
    pub name: String,
    pub hash: Digest,
    pub language: Option<Language>,
    /// It is written in this one. `language` is then that of its runtime, or none.
    pub other_language: Option<OtherLanguage>,
    /// The part of its files that is the bot, when a folder only wraps it.
    folder: String,
    pub protocol: Protocol,
    /// Whether the protocol is the one that its `bot.toml` names.
    names_protocol: bool,
    /// Where it calls the referee, if its protocol is not spoken through pipes.
    address: Option<Address>,
    has_kit: bool,
    pub(super) origin: Origin,
    pub(super) content: Arc<Content>,
    pub(super) libraries: Arc<Libraries>,
    runner: Runner,
}

/// Why a bot cannot play.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The ruling in each of its games.
    pub reason: Reason,
    /// One line that says what failed, then the compiler's words if there are any.
    pub why: String,
    /// It may play once this machine has what it needs, so its author is not to blame.
    pub host_lacks: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Runner {
    /// With the path of our own executable.
    House(house::Kind, PathBuf, Arc<Footprint>),
    Built(Arc<Launch>, Arc<Footprint>),
    Failed(Arc<Failure>),
}

impl Failure {
    pub fn of_bot(why: String) -> Failure {
        Failure { reason: Reason::BuildFailed, why, host_lacks: false }
    }

    pub fn of_host(why: String) -> Failure {
        Failure { host_lacks: true, ..Failure::of_bot(why) }
    }
}

impl Runner {
    pub(super) fn house(kind: house::Kind) -> Result<Runner> {
        let executable = std::env::current_exe().and_then(dunce::canonicalize);
        let executable = executable.trying_to("find kalah's own executable")?;
        if kind == house::Kind::Perfect {
            // An open cache cannot be cleared, which keeps this bot's table too.
            let _ = Cache::open();
        }
        let footprint = Footprint::take(None, [executable.clone()]);
        Ok(Runner::House(kind, executable, footprint.into()))
    }
}

impl Bot {
    pub(super) fn new(runner: Runner, bot: Identified) -> Bot {
        let language = match &runner {
            Runner::Built(launch, _) => launch.language,
            _ => bot.job().and_then(|job| job.recipe.language),
        };
        let other_language = bot.job().and_then(|job| job.recipe.other_language);
        let folder = bot.job().map(|job| job.folder.clone()).unwrap_or_default();
        let Identified { name, hash, protocol, origin, content, libraries, .. } = bot;
        let has_kit = content.tree.files.iter().any(is_kit_library);
        let (names_protocol, known) = (matches!(protocol, Choice::Own(_)), protocol.known());
        let (protocol, address) = (Protocol::Json, None);
        let bot = Bot {
            name,
            hash,
            language,
            other_language,
            folder,
            protocol,
            names_protocol,
            address,
            has_kit,
            origin,
            content,
            libraries,
            runner,
        };
        bot.speaking(known.unwrap_or_default())
    }

    pub fn has_kgp_code(&self) -> bool {
        protocol::has_kgp_code(&self.content.tree)
    }

    pub fn speaking(self, protocol: Protocol) -> Bot {
        let address =
            (protocol == Protocol::Kgp).then(|| protocol::kgp_address(&self.content.tree));
        Bot { protocol, address, ..self }
    }

    /// What a run must store, to speak to the bot in the same way again.
    pub fn protocol_to_store(&self) -> Option<Protocol> {
        (!self.names_protocol && self.protocol != Protocol::Json).then_some(self.protocol)
    }

    /// The room that it takes in the cache.
    pub fn built_bytes(&self) -> u64 {
        if let Runner::Built(_, footprint) = &self.runner { footprint.bytes() } else { 0 }
    }

    pub fn traits(&self) -> BotTraits {
        let language = self.other_language.map(OtherLanguage::name);
        let language = language.or(self.language.map(Language::name));
        BotTraits { language, protocol: self.protocol, has_kit: self.has_kit }
    }

    /// Why it missed a file or a library, if this error says so and its own files show the reason.
    pub fn cause_of(&self, error: &str) -> Option<String> {
        causes::explain(error, &self.content.tree.below(&self.folder), &self.libraries.names())
    }

    /// What to start for one process of this bot, or why its build failed.
    pub fn program(&self, limits: &Limits) -> Result<Program, &str> {
        match &self.runner {
            Runner::House(kind, executable, _) => {
                Ok(Program {
                    argv: vec![executable.into(), "house".into(), kind.to_string().into()],
                    // It has no folder of its own, and the executable's may hold anything.
                    folder: if cfg!(unix) { "/usr".into() } else { std::env::temp_dir() },
                    env: kind.environment(limits),
                    readable: [vec![executable.clone()], kind.readable()].concat(),
                    ..Program::default()
                })
            }
            Runner::Built(launch, _) => {
                Ok(Program { address: self.address, ..launch.program(limits) })
            }
            Runner::Failed(failure) => Err(&failure.why),
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.runner {
            Runner::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    pub fn build_failure(&self) -> Option<&str> {
        self.failure().map(|failure| &*failure.why)
    }

    /// Whether it failed for something that this machine lacks, and so has no fault of its own.
    pub fn host_lacks(&self) -> bool {
        self.failure().is_some_and(|failure| failure.host_lacks)
    }

    /// The same bot, which forfeits without being launched.
    pub fn failing(&self, failure: Failure) -> Bot {
        Bot { runner: Runner::Failed(failure.into()), ..self.clone() }
    }

    /// A file that it needs, and that was deleted or changed after its build.
    pub fn damaged_file(&self, faults: &[&str], is_read_only: bool) -> Option<&Path> {
        match &self.runner {
            Runner::House(.., footprint) | Runner::Built(_, footprint) => {
                footprint.damage(faults, is_read_only)
            }
            Runner::Failed(_) => None,
        }
    }

    pub fn house(&self) -> Option<house::Kind> {
        match self.runner {
            Runner::House(kind, ..) => Some(kind),
            _ => None,
        }
    }

    /// For `Entrant::source`.
    pub fn source(&self) -> serde_json::Value {
        self.origin.to_json()
    }
}

/// A student's own file may have the same name, but not the same heading.
pub(super) fn is_kit_library(file: &File) -> bool {
    const HEADING: &[u8] = b"talk with the referee. There is no need to change this file.";
    paths::stem(&file.name).eq_ignore_ascii_case("kalah")
        && memchr::memmem::find(&file.head(1024), HEADING).is_some()
}
