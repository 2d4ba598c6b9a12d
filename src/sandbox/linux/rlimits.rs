//! The resource limits of every program. They are fixed, so that no ruling depends on the `ulimit`
//! of the shell that started `kalah`.

use std::collections::BTreeMap;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::probe::has;

const NONE: u64 = u64::MAX;

/// Each with the name that `prlimit` gives it, the limit, and how far a program may raise that.
const FIXED: [(Resource, &str, u64, u64); 13] = [
    (Resource::Stack, "stack", 8 << 20, NONE),
    (Resource::As, "as", NONE, NONE),
    (Resource::Data, "data", NONE, NONE),
    (Resource::Rss, "rss", NONE, NONE),
    (Resource::Cpu, "cpu", NONE, NONE),
    (Resource::Fsize, "fsize", NONE, NONE),
    (Resource::Locks, "locks", NONE, NONE),
    (Resource::Nofile, "nofile", 4096, 4096),
    (Resource::Memlock, "memlock", 64 << 10, 64 << 10),
    (Resource::Sigpending, "sigpending", 1024, 1024),
    (Resource::Msgqueue, "msgqueue", 0, 0),
    (Resource::Nice, "nice", 0, 0),
    (Resource::Rtprio, "rtprio", 0, 0),
];

/// Sets them for this process and all that it starts, as far as its hard limits allow.
pub fn fix() {
    for (resource, _, soft, hard) in FIXED {
        if set(resource, soft, hard).is_err() {
            let _ = set(resource, soft.min(ceiling(resource)), ceiling(resource));
        }
    }
    // Each launch lowers this one to the program's own quota.
    let _ = set(Resource::Nproc, ceiling(Resource::Nproc), ceiling(Resource::Nproc));
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
}

pub fn lower(resource: Resource, limit: u64) -> rustix::io::Result<()> {
    set(resource, limit.min(ceiling(resource)), limit.min(ceiling(resource)))
}

/// The hard limits of ours that keep a program from having its fixed ones.
pub fn too_low(max_processes: u32) -> BTreeMap<String, u64> {
    let may_raise = has(rustix::thread::CapabilitySet::SYS_RESOURCE)
        && super::procfs::own_id_ranges("uid_map") == [(0, u32::MAX)];
    let wanted = FIXED.iter().filter(|_| !may_raise).map(|&(it, name, _, hard)| (it, name, hard));
    (wanted.chain([(Resource::Nproc, "nproc", max_processes.into())]))
        .filter(|&(resource, _, hard)| ceiling(resource) < hard)
        .map(|(resource, name, _)| (name.to_owned(), ceiling(resource)))
        .collect()
}

fn ceiling(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(NONE)
}

fn set(resource: Resource, soft: u64, hard: u64) -> rustix::io::Result<()> {
    let [current, maximum] = [soft, hard].map(|limit| (limit != NONE).then_some(limit));
    setrlimit(resource, Rlimit { current, maximum })
}
