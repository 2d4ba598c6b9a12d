//! Bots as people have them: folders, files, jars, executables and command lines.
//!
//! A [`BotSpec`] is what was typed. [`identify`] reads, hashes and names it and finds its tools;
//! `engine::prepare` has that built into a [`Bot`] that can be started.
//! `docs/bots.md` is the manual.

mod bot;
mod building;
mod cache;
mod causes;
mod command_line;
mod content;
mod detect;
mod footprint;
mod identify;
mod job;
mod language;
mod launch;
mod libraries;
mod names;
mod origin;
mod own_program;
pub mod paths;
mod protocol;
pub mod repair;
mod settings;
mod snapshot;
mod spec;
mod stored_files;
mod toolchain;

pub use bot::{Bot, Failure};
pub(super) use building::build;
pub use cache::{keep_input, usage as cache_usage};
pub use content::{Data, File, junk};
pub use detect::{is_source, looks_like_code};
pub use identify::{Identified, identify, inspect, missing_language};
pub use language::{Language, OtherLanguage};
pub use launch::JVM_RESERVE_MIB;
pub use libraries::{Libraries, stored as stored_libraries};
pub use names::is_same_name;
pub use protocol::{Choice, ProtocolRule, check_reach};
pub use snapshot::{StoredBot, keep_copy, restore};
pub use spec::{BotSpec, in_folder, is_submission};
pub use stored_files::StoredFiles;

use crate::engine::dialect::Protocol;
