//! Linux: every program runs below a supervisor, a small process of ours that outlives it.
//!
//! The supervisor adopts the program's orphans, and kills them all when told to or when the referee
//! dies. It keeps what is slow to set up (namespaces, mounts, filters) from one game to the
//! next, so a sandboxed launch costs little more than a plain one.

mod access;
mod channel;
mod cores;
mod handle;
mod probe;
mod procfs;
mod rlimits;
mod spawner;
mod supervisor;
mod tree;
mod usage;

pub use cores::{Core, claim_cores, idle_time, physical_cores};
pub use procfs::ThreadWait;
pub use spawner::Spawner;
pub use supervisor::run_if_helper;
pub use tree::Tree;

pub use super::unix::{
    KeepAwake, Pipes, host_name, raise_descriptor_limit, survive_file_size_limit,
};

/// The command that keeps the machine from sleeping, where systemd allows that.
pub(super) fn keep_awake_command() -> std::process::Command {
    // Blocking sleep outright would ask a remote user for a password; blocking idleness never does.
    let at_a_desktop =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var_os(it).is_some())
            && std::env::var_os("SSH_CONNECTION").is_none();
    let what = if at_a_desktop { "--what=idle:sleep" } else { "--what=idle" };
    let mut command = std::process::Command::new("systemd-inhibit");
    command.args([what, "--who=kalah", "--why=Games are being played"]);
    command
}
