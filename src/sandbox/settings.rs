//! How strict the sandbox is, and what it lets through.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Auto,
    Require,
    Off,
}

#[derive(Clone, Debug)]
pub struct SandboxSettings {
    pub mode: Mode,
    pub allow_read: Vec<PathBuf>,
    pub allow_env: Vec<String>,
    pub quota: Quota,
    /// The time to build one bot.
    pub build_time: Duration,
    pub libraries: LibraryFiles,
}

/// The libraries that every bot and its compiler get.
#[derive(Clone, Debug, Default)]
pub struct LibraryFiles {
    pub jars: Vec<PathBuf>,
    /// A list of Python packages.
    pub requirements: Option<PathBuf>,
    /// A folder that holds those packages already, so that none is fetched.
    pub installed: Option<PathBuf>,
}

impl Default for SandboxSettings {
    fn default() -> SandboxSettings {
        SandboxSettings {
            mode: Mode::Auto,
            allow_read: Vec::new(),
            allow_env: Vec::new(),
            quota: Quota { scratch_bytes: 256 << 20, max_processes: 256 },
            build_time: Duration::from_secs(120),
            libraries: LibraryFiles::default(),
        }
    }
}

/// How much one program may take, besides time and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quota {
    pub scratch_bytes: u64,
    pub max_processes: u32,
}

impl Quota {
    /// Compilers keep large caches and start a process for each core.
    pub fn for_builds(self) -> Quota {
        Quota {
            scratch_bytes: self.scratch_bytes.max(2 << 30),
            max_processes: self.max_processes.max(1024),
        }
    }
}
