//! The one way to start a bot or a build, with the isolation that was asked for.

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;

use super::build::{self, BuildOutcome};
use super::connection::Connection;
use super::isolation::{CpuCount, Protection};
use super::program::{Invocation, inherited_environment};
use super::scratch::{QuotaWatch, copy_beside};
use super::settings::{LibraryFiles, Mode, Quota};
use super::system::Spawner;
use super::{Address, Child, Core, Ending, Isolation, Program, Reach, SandboxSettings, denial};
use crate::support::error::{Error, IoContext, Result};

const CONTAINER_RECIPE: &str = "docs/sandbox.md has a recipe, under \"In a container\"";

#[derive(Clone)]
pub struct Launcher {
    spawner: Arc<Spawner>,
    isolation: Isolation,
    environment: Vec<(OsString, OsString)>,
    build_time: Duration,
    libraries: LibraryFiles,
    is_for_uploads: bool,
}

/// One start of one program, as a system's `Spawner` gets it.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux needs every field"))]
pub struct Launch<'a> {
    pub program: &'a Program,
    pub is_build: bool,
    pub quota: Quota,
    pub memory: Option<u64>,
    pub core: Option<&'a Core>,
    /// The program's end of its connection, under [`Reach::Private`].
    pub socket: Option<&'a TcpStream>,
    environment: &'a [(OsString, OsString)],
}

impl Launch<'_> {
    pub fn invocation(&self) -> Invocation {
        Invocation::new(self.program, self.environment)
    }

    /// Watches the number of processes and, with `limit_disk`, what is written to the host's disk.
    pub fn quota_watch(&self, limit_disk: bool, scratch: Option<&Path>) -> QuotaWatch {
        let written = scratch.map(Path::to_owned).into_iter().chain(self.host_copy(scratch));
        let written = written.chain(self.program.writable.clone()).filter(|_| limit_disk);
        let allowance = self.program.own_folder.as_ref().map_or(0, |own| own.bytes);
        QuotaWatch::new(self.quota, written.collect(), allowance)
    }

    /// Where the program's own folder is copied to, if its scratch folder is on the host's disk.
    pub fn host_copy(&self, scratch: Option<&Path>) -> Option<PathBuf> {
        scratch.filter(|_| self.program.own_folder.is_some()).map(copy_beside)
    }
}

impl Launcher {
    /// Probes the system, and warns once of what it lacks, or fails under `--sandbox require`.
    pub fn new(settings: &SandboxSettings) -> Result<Launcher> {
        static WARNED: Once = Once::new();
        let mode = settings.mode;
        let shared =
            settings.allow_read.iter().map(|path| shared_path(path)).collect::<Result<_>>()?;
        let (spawner, available) = Spawner::probe(mode != Mode::Off, settings.quota, shared)?;
        let is_traced = available.cpu_count == CpuCount::Traced;
        let isolation = Isolation::new(mode, available, settings.quota);
        let mut warnings = Vec::from_iter(isolation.inherited_limits());
        match (mode, isolation.shortfall()) {
            (Mode::Require, Some(shortfall)) => {
                return Err(Error::input(format!(
                    "--sandbox require cannot be met, because {shortfall}.\n\
                     Use --sandbox auto to accept that, or a container ({CONTAINER_RECIPE})."
                )));
            }
            (Mode::Auto, Some(shortfall)) => warnings.push(shortfall),
            _ => {}
        }
        WARNED.call_once(|| warnings.iter().for_each(|warning| log::warn!("{warning}")));
        let mut environment = inherited_environment(&settings.allow_env);
        if is_traced {
            // The leak checker of `-fsanitize=address` cannot run under a tracer, and would fail.
            environment.insert(0, ("LSAN_OPTIONS".into(), "detect_leaks=0".into()));
        }
        Ok(Launcher {
            spawner: spawner.into(),
            isolation,
            environment,
            build_time: settings.build_time,
            libraries: settings.libraries.clone(),
            is_for_uploads: false,
        })
    }

    /// For the code of strangers, which gets the whole sandbox or does not run.
    pub fn for_uploads(settings: &SandboxSettings) -> Result<Launcher> {
        let refusal = |why: String| {
            Error::input(format!(
                "a ladder runs strangers' code, so it needs the whole sandbox, but {why}.\n\
                 Run it on a Linux machine or virtual machine; docs/sandbox.md says what the sandbox needs there."
            ))
        };
        if settings.mode == Mode::Off {
            return Err(refusal("--sandbox is off".into()));
        }
        let (_, available) = Spawner::probe(true, settings.quota, Vec::new())?;
        if let Some(shortfall) =
            Isolation::new(Mode::Require, available, settings.quota).shortfall()
        {
            return Err(refusal(shortfall));
        }
        let launcher = Launcher::new(&SandboxSettings { mode: Mode::Require, ..settings.clone() })?;
        Ok(Launcher { is_for_uploads: true, ..launcher })
    }

    /// Whether nothing may be fetched for what it builds.
    pub fn is_for_uploads(&self) -> bool {
        self.is_for_uploads
    }

    pub fn isolation(&self) -> &Isolation {
        &self.isolation
    }

    pub fn build_time(&self) -> Duration {
        self.build_time
    }

    pub fn libraries(&self) -> &LibraryFiles {
        &self.libraries
    }

    /// Refuses other people's bots where they could reach every file, unless the user chose that.
    pub fn require_isolation(&self) -> Result<()> {
        if self.isolation().mode == Mode::Off || self.isolation().holds(Protection::Files) {
            return Ok(());
        }
        Err(Error::input(format!(
            "this system cannot keep other people's bots away from your files.\n\
             Run them in a container ({CONTAINER_RECIPE}), or add --sandbox off if you trust them."
        )))
    }

    /// Keeps a path from every program, even below a readable folder. A folder inside it that a
    /// program is given stays readable. This holds for the launcher's clones too.
    pub fn hide(&self, path: &Path) {
        self.spawner.hide(path);
    }

    /// Starts a bot. Call it inside a tokio runtime.
    ///
    /// An error is the host's failure. A file that cannot be executed gives a child that ends at
    /// once, with the reason on its stderr. `memory` is the caller's to enforce, by `usage()`.
    pub fn spawn(
        &self,
        program: &Program,
        memory: Option<u64>,
        core: Option<&Core>,
    ) -> Result<Child> {
        let Launcher { spawner, isolation, environment, .. } = self;
        let quota = isolation.quota;
        let launch =
            Launch { program, is_build: false, quota, memory, core, socket: None, environment };
        match &program.address {
            Some(address) => self.spawn_connected(launch, address),
            None => spawner.spawn(&launch),
        }
        .trying_to("start a bot")
    }

    /// How a bot with an [`Address`] can connect to us. The first call may probe the system.
    pub fn reach(&self) -> Result<Reach> {
        self.spawner.reach().trying_to("set up the sandbox")
    }

    fn spawn_connected(&self, launch: Launch<'_>, address: &Address) -> io::Result<Child> {
        let (connection, socket, port) = match self.spawner.reach()? {
            Reach::Private => {
                Connection::pair().map(|(ours, theirs)| (ours, Some(theirs), address.usual_port))?
            }
            Reach::Loopback => {
                Connection::listen(address).map(|(ours, port)| (ours, None, port))?
            }
            Reach::Blocked(why) => return Err(io::Error::other(why)),
        };
        let mut program = launch.program.clone();
        program.env.push((address.host_variable.into(), Ipv4Addr::LOCALHOST.to_string().into()));
        program.env.push((address.port_variable.into(), port.to_string().into()));
        let launch = Launch { program: &program, socket: socket.as_ref(), ..launch };
        Ok(self.spawner.spawn(&launch)?.connected_by(connection))
    }

    /// Runs a build to its end, or to the time limit.
    pub fn run(&self, program: &Program, time_limit: Duration) -> Result<BuildOutcome> {
        let Launcher { spawner, isolation, environment, .. } = self;
        let (quota, memory) = (isolation.quota.for_builds(), Some(build::BUILD_MEMORY));
        let (core, socket) = (None, None);
        let launch = Launch { program, is_build: true, quota, memory, core, socket, environment };
        build::run(|| spawner.spawn(&launch), time_limit).trying_to("run a build")
    }

    /// A sentence for the ruling, if the sandbox probably caused this crash.
    pub fn likely_denial(&self, ending: &Ending, stderr_tail: &str) -> Option<String> {
        denial::explain(self.isolation(), ending, stderr_tail)
    }
}

fn shared_path(path: &Path) -> Result<PathBuf> {
    if dunce::canonicalize(path).reading(path)?.parent().is_none() {
        return Err(Error::input(format!(
            "--allow-read {} would open every file to bots; name the folder that they need",
            path.display()
        )));
    }
    std::path::absolute(path).reading(path)
}
