//! What a bot can and cannot do to the host, through the real binary and with real processes.
//!
//! Every hostile bot here aims only at files, sockets and processes that its test has made, and
//! stops by itself, so a guard that fails does no harm.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod builds;
mod cheats;
mod clean_up;
mod connection;
mod cores;
mod fallbacks;
mod inheritance;
mod isolation;
mod limits;
mod ordinary;
mod own_folder;
mod probe;
