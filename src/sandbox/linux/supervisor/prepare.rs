//! Builds a program's mounts and restrictions, and reuses them until it writes something.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

use super::super::access::Access;
use super::super::channel::{Config, Job, NOBODY};
use super::exec::{Exec, LaunchError, Launched, Restrictions};
use super::init::Resources;
use super::mounts::Mounts;
use super::tracer::Tracer;
use super::{failed_to, ruleset, seccomp};
use crate::sandbox::OwnFolder;
use crate::sandbox::scratch::Scratch;

pub struct Prepared {
    file_system: FileSystem,
    exec: Option<Exec>,
    restrictions: Restrictions,
}

enum FileSystem {
    Private(Mounts),
    /// With the state of the copy beside it, when that was new.
    Host(Scratch, Vec<FileState>),
}

/// An inode's number, mode and size, and its times of reading, writing and change.
type FileState = (u64, u32, u64, [(i64, i64); 3]);

impl Prepared {
    pub fn new(
        config: &Config,
        resources: &Resources,
        job: &Job,
        stdout: &OwnedFd,
    ) -> io::Result<Prepared> {
        let own = job.invocation.own_folder();
        let (file_system, restrictions) =
            prepare(config, resources, &job.access, own, Some(stdout))?;
        Ok(Prepared {
            exec: Exec::new(&job.invocation, file_system.scratch()),
            file_system,
            restrictions,
        })
    }

    pub fn probe(config: &Config, resources: &Resources) -> io::Result<()> {
        let (_file_system, restrictions) =
            prepare(config, resources, &Access::default(), None, None)?;
        let pipe = OwnedFd::from(io::pipe()?.0);
        let pipes = [pipe.try_clone()?, pipe.try_clone()?, pipe];
        match Exec::of_nothing().launch(config, &restrictions, &pipes, &mut Tracer::default()) {
            Err(LaunchError::Host(error)) => Err(error),
            _ => Ok(()),
        }
    }

    pub fn launch(
        &self,
        config: &Config,
        pipes: &[OwnedFd; 3],
        tracer: &mut Tracer,
    ) -> Result<Launched, LaunchError> {
        match &self.exec {
            Some(exec) => exec.launch(config, &self.restrictions, pipes, tracer),
            None => Err(LaunchError::CannotRun(io::ErrorKind::InvalidInput.into())),
        }
    }

    pub fn scratch(&self) -> &Path {
        self.file_system.scratch()
    }

    pub fn host_scratch(&self) -> Option<&Path> {
        matches!(self.file_system, FileSystem::Host(..)).then(|| self.file_system.scratch())
    }

    pub fn is_untouched(&mut self) -> bool {
        match &mut self.file_system {
            FileSystem::Private(mounts) => mounts.is_untouched(),
            FileSystem::Host(scratch, copy) => {
                let found = scratch.path().symlink_metadata();
                found.is_ok_and(|it| (it.mode(), it.mtime()) == (libc::S_IFDIR | 0o700, 0))
                    && states(scratch.copy()).eq(copy.iter().copied())
            }
        }
    }
}

impl FileSystem {
    fn scratch(&self) -> &Path {
        match self {
            FileSystem::Private(mounts) => &mounts.scratch,
            FileSystem::Host(scratch, _) => scratch.path(),
        }
    }

    fn host_copy(&self) -> Option<&Path> {
        if let FileSystem::Host(scratch, _) = self { scratch.copy() } else { None }
    }
}

fn states(folder: Option<&Path>) -> impl Iterator<Item = FileState> {
    let entries = folder.into_iter().flat_map(|it| WalkDir::new(it).follow_root_links(false));
    entries.filter_map(|entry| entry.ok()?.path().symlink_metadata().ok()).map(|it| {
        let (read, written) = ((it.atime(), it.atime_nsec()), (it.mtime(), it.mtime_nsec()));
        (it.ino(), it.mode(), it.size(), [read, written, (it.ctime(), it.ctime_nsec())])
    })
}

fn prepare(
    config: &Config,
    resources: &Resources,
    access: &Access,
    own: Option<&OwnFolder>,
    stdout: Option<&OwnedFd>,
) -> io::Result<(FileSystem, Restrictions)> {
    let file_system = match &resources.host_mounts {
        Some(host) => FileSystem::Private(Mounts::enter(host, access, own, config)?),
        None => {
            // The supervisor is under its programs' limit on the size of a file.
            let copied = host_scratch(config)?.with_copy(own, config.quota.scratch_bytes);
            let scratch = copied.map_err(failed_to("copy a bot's folder"))?;
            let copy = states(scratch.copy()).collect();
            FileSystem::Host(scratch, copy)
        }
    };
    let (scratch, copy) = (file_system.scratch(), file_system.host_copy());
    let rules = || ruleset::build(config.mechanisms, access, scratch, copy, stdout);
    let ruleset = (config.mechanisms.landlock > 0)
        .then(rules)
        .transpose()
        .map_err(io::Error::other)
        .map_err(failed_to("set up Landlock"))?;
    let (filter, notifier) = (seccomp::for_launch(config)?, seccomp::notifier(config)?);
    let relies_on_modes =
        !config.mechanisms.enabled && own.is_some_and(|own| own.read_only().next().is_some());
    Ok((file_system, Restrictions { ruleset, filter, notifier, relies_on_modes }))
}

fn host_scratch(config: &Config) -> io::Result<Scratch> {
    let parent = Path::new(&config.temp_folder);
    let step = format!("create a scratch folder in {}", parent.display());
    let scratch = Scratch::create_in(parent).map_err(failed_to(step))?;
    // Any change to the folder then shows in its date, however coarse the clock is.
    std::fs::File::open(scratch.path())?.set_modified(std::time::UNIX_EPOCH)?;
    if config.mechanisms.as_nobody {
        std::os::unix::fs::chown(scratch.path(), Some(NOBODY), Some(NOBODY))?;
    }
    Ok(scratch)
}
