//! The referee through the real binary, with real bots. Tests named `scenario_N` are the rows of
//! the table in `docs/faults.md`.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod bot_faults;
mod clocks;
mod detection;
mod frozen;
#[cfg(unix)]
mod host_events;
mod kgp;
#[cfg(target_os = "linux")]
mod load;
mod manchester;
mod manual;
mod puppet;
mod resuming;
mod seeds;
mod tournaments;
mod verifying;
