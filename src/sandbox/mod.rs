//! Starting, watching and ending bots. `docs/sandbox.md` and `docs/platforms.md` say what holds.
//!
//! The folders `linux`, `macos` and `windows` are twins: each supplies the same few types as
//! `system`, and the files beside them build the one interface on top.

mod child;
mod denial;
mod ending;
mod interrupts;
mod isolation;
mod launcher;
mod program;
mod run;
mod scratch;
mod settings;

#[cfg(unix)]
mod unix;
#[cfg(not(target_os = "linux"))]
mod unpinned;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use child::{Child, Stream, Usage};
pub use ending::Ending;
pub use interrupts::Interrupts;
pub use isolation::Isolation;
pub use launcher::Launcher;
pub use program::{Program, SCRATCH_PLACEHOLDER};
pub use run::Completed;
pub use settings::{Mode, Quota, SandboxSettings};
pub use system::{
    Core, KeepAwake, ThreadWait, claim_cores, divert_if_helper, host_name, physical_cores,
    raise_descriptor_limit, survive_file_size_limit,
};
