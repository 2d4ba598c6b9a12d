//! Bots as people have them, their cache, and the kits.

#[path = "../support/mod.rs"]
mod support;

mod boards;
mod cache;
mod command_lines;
mod compiled;
mod habits;
mod hashes;
#[cfg(target_os = "linux")]
mod host_failures;
mod kits;
mod libraries;
mod made;
mod more_languages;
mod names;
#[cfg(target_os = "linux")]
mod odd_submissions;
mod scripted;
mod settings;
mod toolchains;
