//! Which protections hold on this system, as `run.json` stores them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::settings::{Mode, Quota};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Protection {
    Files,
    FileAttributes,
    PrivateScratch,
    Network,
    Signals,
    Tracing,
    Processes,
    Cores,
}

impl Protection {
    /// What a bot can do without it.
    fn gap(self) -> &'static str {
        match self {
            Protection::Files => "read and change your files",
            Protection::FileAttributes => {
                "change the modes and dates of your files while it builds"
            }
            Protection::PrivateScratch => "leave files in /dev/shm for its later games",
            Protection::Network => "use the network",
            Protection::Signals => "signal your other programs",
            Protection::Tracing => "inspect your other programs",
            Protection::Processes => "briefly pass its process limit",
            Protection::Cores => "leave its core",
        }
    }
}

/// How the CPU time of a bot's processes is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CpuCount {
    /// Each process's clock is read at its end, which `ptrace` lets no process slip past.
    Traced,
    /// A Windows job object keeps the sum.
    Job,
    /// A child that lives between two samples may be missed.
    #[default]
    Sampled,
}

/// What a system's probe found.
#[derive(Clone, Debug, Default)]
pub struct Available {
    pub mechanisms: Vec<&'static str>,
    pub protections: Vec<Protection>,
    /// Why something is missing.
    pub causes: Vec<String>,
    pub cpu_count: CpuCount,
    /// Hard limits of the host that are below the fixed ones.
    pub low_limits: BTreeMap<String, u64>,
}

#[cfg(not(target_os = "linux"))]
impl Available {
    pub fn only_on_linux() -> Available {
        let cpu_count = if cfg!(windows) { CpuCount::Job } else { CpuCount::Sampled };
        Available { causes: vec!["it needs Linux".into()], cpu_count, ..Available::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Isolation {
    pub(super) mode: Mode,
    label: String,
    pub protections: Vec<Protection>,
    missing: Vec<Protection>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    causes: Vec<String>,
    /// Release 1 did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cpu_count: Option<CpuCount>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    low_limits: BTreeMap<String, u64>,
    #[serde(flatten)]
    pub(super) quota: Quota,
}

impl Isolation {
    pub(super) fn new(mode: Mode, available: Available, quota: Quota) -> Isolation {
        let label = match mode {
            Mode::Off => "off".to_owned(),
            _ if available.mechanisms.is_empty() => "none".to_owned(),
            _ => available.mechanisms.join("+"),
        };
        let (protections, missing) =
            Protection::VARIANTS.iter().partition(|wanted| available.protections.contains(wanted));
        let Available { causes, cpu_count, low_limits, .. } = available;
        Isolation {
            mode,
            label,
            protections,
            missing,
            causes,
            cpu_count: Some(cpu_count),
            low_limits,
            quota,
        }
    }

    /// The mechanisms in use, such as `namespaces+landlock+seccomp`, or `none`, or `off`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Whether a bot is kept from other files, and from changing its own.
    pub fn guards_files(&self) -> bool {
        self.holds(Protection::Files)
    }

    pub(super) fn holds(&self, protection: Protection) -> bool {
        self.protections.contains(&protection)
    }

    /// The limits that bots inherit although they should not, if there are any.
    pub(super) fn inherited_limits(&self) -> Option<String> {
        let limits = self.low_limits.iter().map(|(name, limit)| format!("{name} {limit}"));
        (!self.low_limits.is_empty()).then(|| {
            format!(
                "bots inherit hard limits from your shell that kalah cannot raise ({}), so one may fail here and not elsewhere. Use a shell in which `ulimit` has not lowered them.",
                limits.collect::<Vec<_>>().join(", ")
            )
        })
    }

    /// What is missing and why, unless nothing is.
    pub(super) fn shortfall(&self) -> Option<String> {
        let causes = self.causes.join("; ");
        let files_are_open = !self.holds(Protection::Files);
        let is_sampled = self.cpu_count == Some(CpuCount::Sampled);
        let gaps: Vec<_> = (self.missing.iter())
            .filter(|missing| {
                let implied =
                    matches!(missing, Protection::FileAttributes | Protection::PrivateScratch);
                !(files_are_open && implied)
            })
            .map(|missing| missing.gap())
            .chain(is_sampled.then_some("hide CPU time or work while it is paused"))
            .collect();
        Some(match gaps.split_last()? {
            _ if self.protections.is_empty() => {
                format!("there is no sandbox here ({causes}): a bot can do whatever you can")
            }
            (only, []) => format!("the sandbox is incomplete here ({causes}): a bot can {only}"),
            (last, others) => format!(
                "the sandbox is incomplete here ({causes}): a bot can {} and {last}",
                others.join(", ")
            ),
        })
    }
}
