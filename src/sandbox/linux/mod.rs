//! Linux: every program runs below a warden, a small process of ours that outlives it.
//!
//! The warden adopts the program's orphans, and kills them all when told to or when the referee
//! dies. It holds whatever is dear to set up (namespaces, mounts, filters) from one game to the
//! next, so a sandboxed launch costs little more than a plain one.

mod access;
mod cell;
mod channel;
mod cores;
mod meter;
mod probe;
mod procfs;
mod spawner;
mod tree;
mod waits;
mod warden;

pub use cores::{Core, claim_cores, physical_cores};
pub use procfs::ThreadWait;
pub use spawner::Spawner;
pub use tree::Tree;
pub use warden::divert_if_helper;

use super::unix::Inhibitor;
pub use super::unix::{Pipes, host_name, raise_descriptor_limit, survive_file_size_limit};

/// Keeps the machine from sleeping until dropped, where systemd allows that.
pub struct KeepAwake {
    _inhibitor: Inhibitor,
}

impl KeepAwake {
    pub fn start() -> KeepAwake {
        // Blocking sleep outright would ask a remote user for a password; blocking idleness never does.
        let at_a_desktop =
            ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var_os(it).is_some())
                && std::env::var_os("SSH_CONNECTION").is_none();
        let what = if at_a_desktop { "--what=idle:sleep" } else { "--what=idle" };
        let arguments = [what, "--who=kalah", "--why=Games are being played"];
        KeepAwake { _inhibitor: Inhibitor::start("systemd-inhibit", &arguments) }
    }
}
