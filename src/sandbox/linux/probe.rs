//! Finding out which isolation mechanisms work here, by using them.

use std::io;

use rustix::thread::CapabilitySet;
use strum::VariantArray;

use super::channel::{Config, Mechanisms, NOBODY};
use super::handle::Handle;
use crate::sandbox::Reach;
use crate::sandbox::connection::Connection;
use crate::sandbox::isolation::{Available, CpuCount, Protection};
use crate::sandbox::unix::is_host_failure;
use crate::support::error::{Error, IoContext, Result};

/// Switches mechanisms off, to try the fallbacks: a list of names, with commas between them.
const WITHOUT: &str = "KALAH_SANDBOX_WITHOUT";
/// From this version on, each user namespace counts its own processes.
const MIN_KERNEL: [u32; 2] = [5, 14];
/// Version 1 forbids moving a file between folders, which compilers do.
const MIN_LANDLOCK: i32 = 2;
pub const LANDLOCK_WITH_TRUNCATION: i32 = 3;
const UBUNTU_RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// Lowers `config` to the best mechanisms that work, and returns the supervisor that proved them.
pub fn best_mechanisms(config: &mut Config) -> Result<(Handle, Available)> {
    let mut causes = Vec::new();
    let wanted = wanted_mechanisms(&mut causes)?;
    let mut handle = best_base(config, wanted, &mut causes)?;
    let base = config.mechanisms;
    if wanted.ptrace {
        handle =
            attempt(config, Mechanisms { ptrace: true, ..base }, &mut causes)?.unwrap_or(handle);
    }
    let is_needed = !(base.confines_signals() && base.confines_unix_sockets());
    if wanted.notifications && is_needed && base.seccomp && (base.namespaces || base.landlock > 0) {
        let mechanisms = Mechanisms { notifications: true, ..config.mechanisms };
        handle = attempt(config, mechanisms, &mut causes)?.unwrap_or(handle);
    }
    let is_restricted = std::fs::read(UBUNTU_RESTRICTION).is_ok_and(|it| it.starts_with(b"1"));
    if wanted.namespaces && !base.namespaces && is_restricted {
        causes.push("Ubuntu allows them only with the AppArmor profile in docs/sandbox.md".into());
    }
    Ok((handle, available(config.mechanisms, causes)))
}

/// Whether programs under these mechanisms can be given a connection to the referee.
pub fn reach(config: &Config) -> io::Result<Reach> {
    let Mechanisms { namespaces, landlock, seccomp, .. } = config.mechanisms;
    if !(namespaces || seccomp || landlock > 0) {
        return Ok(Reach::Loopback);
    }
    if !seccomp || !wanted_mechanisms(&mut Vec::new()).is_ok_and(|it| it.notifications) {
        return Ok(Reach::Blocked("seccomp notifications are not available".into()));
    }
    // A machine in a network namespace of its own may have left its loopback device down.
    if let Err(error) = Connection::loopback_pair() {
        return match is_host_failure(&error) {
            true => Err(error),
            false => Ok(Reach::Blocked(format!("the loopback address does not work: {error}"))),
        };
    }
    match Handle::open(&config.with_connection(0)).and_then(Handle::probed) {
        Ok(_) => Ok(Reach::Private),
        Err(error) if error.kind() == io::ErrorKind::Other => {
            Ok(Reach::Blocked(format!("seccomp notifications do not work: {error}")))
        }
        Err(error) => Err(error),
    }
}

/// Tries namespaces and seccomp, on which the other mechanisms build.
fn best_base(config: &mut Config, wanted: Mechanisms, causes: &mut Vec<String>) -> Result<Handle> {
    // Without a network namespace, it is seccomp that blocks the network.
    for (namespaces, own_network, seccomp) in [
        (true, true, true),
        (true, false, true),
        (false, false, true),
        (true, true, false),
        (false, false, false),
    ] {
        if namespaces && !wanted.namespaces || seccomp && !wanted.seccomp {
            continue;
        }
        // We must be able to measure its memory, which a namespace's owner always may.
        let as_nobody = wanted.as_nobody && (namespaces || has(CapabilitySet::SYS_PTRACE));
        let (ptrace, notifications) = (false, false);
        let mechanisms = Mechanisms {
            namespaces,
            own_network,
            seccomp,
            as_nobody,
            ptrace,
            notifications,
            ..wanted
        };
        if let Some(handle) = attempt(config, mechanisms, causes)? {
            if let Some(cause) = causes.last_mut().filter(|_| namespaces && !own_network) {
                *cause = "network namespaces are not allowed".into();
            }
            return Ok(handle);
        }
    }
    Err(Error::host(causes.pop().unwrap_or_default()))
}

/// Takes these mechanisms if they work, and otherwise notes why they do not.
fn attempt(
    config: &mut Config,
    mechanisms: Mechanisms,
    causes: &mut Vec<String>,
) -> Result<Option<Handle>> {
    match Handle::open(&Config { mechanisms, ..config.clone() }).and_then(Handle::probed) {
        Ok(handle) => {
            config.mechanisms = mechanisms;
            Ok(Some(handle))
        }
        Err(error) if error.kind() == io::ErrorKind::Other => {
            causes.push(error.to_string());
            causes.dedup();
            Ok(None)
        }
        // A host that is out of something for the moment must not weaken the whole run.
        Err(error) => Err(error).trying_to("set up the sandbox"),
    }
}

fn wanted_mechanisms(causes: &mut Vec<String>) -> Result<Mechanisms> {
    let mut mechanisms = Mechanisms {
        enabled: true,
        namespaces: kernel_version() >= MIN_KERNEL,
        landlock: landlock_version(),
        seccomp: true,
        as_nobody: can_become_nobody(),
        own_network: true,
        ptrace: true,
        notifications: true,
        overlay: true,
    };
    if !mechanisms.namespaces {
        causes.push("Linux is older than 5.14".into());
    }
    if mechanisms.landlock < MIN_LANDLOCK {
        causes.push("Landlock is off or too old".into());
    }
    if is_root() && !mechanisms.as_nobody {
        causes.push("root cannot become another user".into());
    }
    let without = std::env::var(WITHOUT).unwrap_or_default();
    for name in without.split(',').map(str::trim).filter(|name| !name.is_empty()) {
        let version = name.strip_prefix("landlock-").and_then(|it| it.parse::<u8>().ok());
        match (name, version) {
            ("namespaces", _) => mechanisms.namespaces = false,
            ("seccomp", _) => mechanisms.seccomp = false,
            ("overlay", _) => mechanisms.overlay = false,
            ("ptrace", _) => mechanisms.ptrace = false,
            ("notifications", _) => mechanisms.notifications = false,
            ("landlock", _) => mechanisms.landlock = 0,
            (_, Some(version)) => {
                mechanisms.landlock = mechanisms.landlock.min(i32::from(version) - 1)
            }
            _ => {
                return Err(Error::input(format!(
                    "{WITHOUT} names `{name}`; it takes namespaces, landlock, landlock-N, seccomp, notifications, overlay and ptrace"
                )));
            }
        }
    }
    if !without.trim().is_empty() {
        causes.push(format!("{WITHOUT} is {without}"));
    }
    if mechanisms.landlock < MIN_LANDLOCK {
        mechanisms.landlock = 0;
    }
    Ok(mechanisms)
}

fn available(mechanisms: Mechanisms, causes: Vec<String>) -> Available {
    let Mechanisms { namespaces, landlock, seccomp, as_nobody, .. } = mechanisms;
    let holds = |protection: &Protection| match protection {
        Protection::Files => {
            namespaces || landlock >= LANDLOCK_WITH_TRUNCATION || landlock > 0 && seccomp
        }
        Protection::FileAttributes | Protection::PrivateScratch => namespaces,
        Protection::Network => namespaces || seccomp,
        Protection::Signals => mechanisms.confines_signals() || mechanisms.notifications,
        Protection::Tracing => namespaces || landlock > 0,
        Protection::Processes => namespaces && (as_nobody || !is_root()),
        Protection::Cores => seccomp,
    };
    let names = [("namespaces", namespaces), ("landlock", landlock > 0), ("seccomp", seccomp)];
    Available {
        mechanisms: names.iter().filter(|(_, used)| *used).map(|&(name, _)| name).collect(),
        protections: Protection::VARIANTS.iter().copied().filter(holds).collect(),
        causes,
        cpu_count: if mechanisms.ptrace { CpuCount::Traced } else { CpuCount::Sampled },
        ..Available::default()
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn has(capabilities: CapabilitySet) -> bool {
    rustix::thread::capabilities(None).is_ok_and(|own| own.effective.contains(capabilities))
}

fn kernel_version() -> [u32; 2] {
    let release = rustix::system::uname().release().to_string_lossy().into_owned();
    let mut numbers = release.split(|c: char| !c.is_ascii_digit()).map(str::parse);
    [(); 2].map(|()| numbers.next().and_then(Result::ok).unwrap_or(0))
}

fn landlock_version() -> i32 {
    const ASK_VERSION: libc::c_uint = 1;
    let no_attributes = std::ptr::null::<u8>();
    // SAFETY: with this flag the call reads nothing and creates nothing.
    let version = unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, no_attributes, 0_usize, ASK_VERSION)
    };
    i32::try_from(version).unwrap_or(0).max(0)
}

/// A container's root may lack the capabilities, or have no other user to become.
fn can_become_nobody() -> bool {
    let needed = CapabilitySet::SETUID
        | CapabilitySet::SETGID
        | CapabilitySet::SETPCAP
        | CapabilitySet::CHOWN
        | CapabilitySet::KILL
        | CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::FOWNER;
    let exists = |map| {
        let ranges = super::procfs::own_id_ranges(map);
        ranges.iter().any(|&(first, count)| NOBODY.checked_sub(first).is_some_and(|at| at < count))
    };
    is_root() && has(needed) && exists("uid_map") && exists("gid_map")
}
