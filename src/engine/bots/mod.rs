//! Bots as people have them: folders, files, jars, executables and command lines.
//!
//! A [`BotSpec`] is what was typed. [`identify`] reads, hashes and names it and finds its tools;
//! [`build`] turns that into a [`Bot`] that can be started. `docs/bots.md` is the manual.

mod bot;
mod building;
mod cache;
mod command_line;
mod content;
mod detect;
mod first_word;
mod identify;
mod kept;
mod language;
mod launch;
mod names;
mod origin;
mod parallel;
mod paths;
mod plan;
mod problem;
pub mod repair;
mod settings;
mod spec;
mod toolchain;

pub use bot::Bot;
pub use building::build;
pub use cache::usage as cache_usage;
pub use content::junk;
pub use identify::{Identified, identify, inspect, missing_language};
pub use kept::{keep_copy, restore, restore_played};
pub use language::Language;
pub use launch::JVM_RESERVE_MIB;
pub use names::is_same_name;
pub use spec::{BotSpec, in_folder};

use crate::engine::dialect::Protocol;
use crate::sandbox::Launcher;
use crate::support::error::Result;
use crate::support::progress::OnProgress;

/// Identifies and builds.
pub fn prepare(
    specs: &[BotSpec],
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    build(identify(specs)?, launcher, on_progress)
}

/// Whether the file's extension is that of a detected language.
pub fn is_source_file(name: &str) -> bool {
    Language::of_file(name).is_some()
}
