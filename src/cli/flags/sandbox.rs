//! The flags that choose the sandbox and widen it.

use std::path::PathBuf;
use std::time::Duration;

use strum::VariantArray;

use super::one_of;
use crate::sandbox::{LibraryFiles, Mode, Quota, SandboxSettings};
use crate::support::text::{parse_duration_ms, parse_size};

const LEAST_SCRATCH_BYTES: u64 = 64 << 10;
const NO_LIMIT: Duration = Duration::from_secs(1000 * 3600);

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxArgs {
    /// Time to build one bot: 30s, 5m or none [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = build_time, help_heading = "Limits")]
    build_time: Option<Duration>,
    /// Isolate bots as far as this system can, insist on all of it, or do not [default: auto]
    #[arg(long, value_name = "MODE", ignore_case = true, value_parser = one_of(Mode::VARIANTS, Into::into))]
    sandbox: Option<Mode>,
    /// Let every bot read this file or folder too; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Pass this environment variable on to every bot; may be repeated
    #[arg(long, value_name = "NAME", value_parser = variable_name)]
    allow_env: Vec<String>,
    /// Room in each bot's scratch folder [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = scratch_size)]
    scratch_size: Option<u64>,
    /// Processes and threads that one bot may have at once [default: 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_processes: Option<u32>,
    #[command(flatten)]
    libraries: LibraryArgs,
}

#[derive(Clone, Debug, clap::Args)]
pub struct LibraryArgs {
    /// A library for every Java and Kotlin bot; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Libraries")]
    jar: Vec<PathBuf>,
    /// A requirements.txt, whose packages every Python bot gets
    #[arg(long, value_name = "FILE", help_heading = "Libraries")]
    requirements: Option<PathBuf>,
}

impl LibraryArgs {
    pub fn resolve(&self) -> LibraryFiles {
        let LibraryArgs { jar: jars, requirements } = self.clone();
        LibraryFiles { jars, requirements, installed: None }
    }
}

impl SandboxArgs {
    pub fn resolve(&self) -> SandboxSettings {
        let usual = SandboxSettings::default();
        SandboxSettings {
            mode: self.sandbox.unwrap_or(usual.mode),
            allow_read: self.allow_read.clone(),
            allow_env: self.allow_env.clone(),
            quota: Quota {
                scratch_bytes: self.scratch_size.unwrap_or(usual.quota.scratch_bytes),
                max_processes: self.max_processes.unwrap_or(usual.quota.max_processes),
            },
            build_time: self.build_time.unwrap_or(usual.build_time),
            libraries: self.libraries.resolve(),
        }
    }
}

fn build_time(text: &str) -> Result<Duration, String> {
    match parse_duration_ms(text)? {
        Some(0) => Err("nothing builds in no time; for no limit, write none".into()),
        limit => Ok(limit.map_or(NO_LIMIT, Duration::from_millis)),
    }
}

fn scratch_size(text: &str) -> Result<u64, String> {
    match parse_size(text)? {
        Some(bytes @ LEAST_SCRATCH_BYTES..) => Ok(bytes),
        _ => Err("write a size of at least 64KiB, such as 256MiB or 2GiB".into()),
    }
}

fn variable_name(text: &str) -> Result<String, &'static str> {
    if text.is_empty() || text.contains('=') {
        return Err("write only the variable's name; its value comes from your environment");
    }
    Ok(text.to_owned())
}
