//! Everything that a job needs before its launch, kept for as long as it leaves no trace.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::super::access::Access;
use super::super::channel::{Charter, Job, NOBODY};
use super::super::procfs::Pid;
use super::birth::Inheritance;
use super::exec::{Exec, Walls};
use super::view::View;
use super::{failed_to, filter, ruleset};
use crate::sandbox::scratch::Scratch;

pub struct Stage {
    ground: Ground,
    exec: Exec,
    walls: Walls,
}

enum Ground {
    View(View),
    Host(Scratch),
}

impl Stage {
    pub fn set(
        charter: &Charter,
        inheritance: &Inheritance,
        job: &Job,
        stdout: &OwnedFd,
    ) -> io::Result<Stage> {
        let (ground, walls) = prepare(charter, inheritance, &job.access, Some(stdout))?;
        Ok(Stage { exec: Exec::new(&job.invocation, ground.scratch()), ground, walls })
    }

    pub fn rehearse(charter: &Charter, inheritance: &Inheritance) -> io::Result<()> {
        prepare(charter, inheritance, &Access::default(), None).map(drop)
    }

    /// The inner error is the program's own: its file cannot be executed.
    pub fn launch(&self, charter: &Charter, pipes: &[OwnedFd; 3]) -> io::Result<io::Result<Pid>> {
        self.exec.launch(charter, &self.walls, pipes)
    }

    pub fn host_scratch(&self) -> Option<&Path> {
        matches!(self.ground, Ground::Host(_)).then(|| self.ground.scratch())
    }

    pub fn is_untouched(&self) -> bool {
        match &self.ground {
            Ground::View(view) => view.is_untouched(),
            Ground::Host(scratch) => (scratch.path().symlink_metadata())
                .is_ok_and(|found| (found.mode(), found.mtime()) == (libc::S_IFDIR | 0o700, 0)),
        }
    }
}

impl Ground {
    fn scratch(&self) -> &Path {
        match self {
            Ground::View(view) => &view.scratch,
            Ground::Host(scratch) => scratch.path(),
        }
    }
}

fn prepare(
    charter: &Charter,
    inheritance: &Inheritance,
    access: &Access,
    stdout: Option<&OwnedFd>,
) -> io::Result<(Ground, Walls)> {
    let ground = match &inheritance.host_mounts {
        Some(host) => Ground::View(View::enter(host, access, charter.quota.scratch_bytes)?),
        None => Ground::Host(host_scratch(charter)?),
    };
    let rules = || ruleset::build(charter.means, access, ground.scratch(), stdout);
    let ruleset = (charter.means.landlock > 0)
        .then(rules)
        .transpose()
        .map_err(failed_to("set up Landlock"))?;
    Ok((ground, Walls { ruleset, filter: filter::for_launch(charter)? }))
}

fn host_scratch(charter: &Charter) -> io::Result<Scratch> {
    let parent = Path::new(&charter.temp_folder);
    let step = format!("create a scratch folder in {}", parent.display());
    let scratch = Scratch::create_in(parent).map_err(failed_to(step))?;
    // Any change to the folder then shows in its date, however coarse the clock is.
    std::fs::File::open(scratch.path())?.set_modified(std::time::UNIX_EPOCH)?;
    if charter.means.as_nobody {
        std::os::unix::fs::chown(scratch.path(), Some(NOBODY), Some(NOBODY))?;
    }
    Ok(scratch)
}
