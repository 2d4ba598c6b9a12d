//! Starting, watching and ending bots. `docs/sandbox.md` and `docs/platforms.md` say what holds.
//!
//! The folders `linux`, `macos` and `windows` each supply the same few types, as the module
//! `system`. The files beside them build one interface on top of those.

mod build;
mod child;
mod connection;
mod denial;
mod ending;
mod interrupts;
mod isolation;
mod launcher;
mod own_folder;
mod program;
mod scratch;
mod settings;

#[cfg(not(target_os = "linux"))]
mod not_linux;
#[cfg(unix)]
mod unix;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use child::{Child, Stream, Usage};
pub use connection::{Address, Reach};
pub use ending::Ending;
pub use interrupts::Interrupts;
pub use isolation::Isolation;
pub use launcher::Launcher;
pub use own_folder::OwnFolder;
pub use program::{Program, SCRATCH_PLACEHOLDER};
pub use settings::{LibraryFiles, Mode, Quota, SandboxSettings};
pub use system::{
    Core, KeepAwake, ThreadWait, claim_cores, host_name, idle_time, physical_cores,
    raise_descriptor_limit, run_if_helper, survive_file_size_limit,
};
