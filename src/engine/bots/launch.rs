//! From a command's words to a program that the sandbox can start.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mancala_referee::record::Limits;

use super::cache::Built;
use super::content::File;
use super::detect::{self, HERE};
use super::job::{BuildError, BuildJob, host_tool, no_such_file};
use super::toolchain::{self, Tool};
use super::{Language, own_program, paths};
use crate::sandbox::{OwnFolder, Program, SCRATCH_PLACEHOLDER};

/// A built bot, ready to be started any number of times.
#[derive(Debug)]
pub struct Launch {
    pub language: Option<Language>,
    program: Program,
    /// It may start a JVM without being one.
    may_start_java: bool,
}

/// Finds a command's program, among the host's tools or in the bot's copy.
pub fn program(words: &[String], copy: &Path, job: &BuildJob) -> Result<Program, BuildError> {
    let own = |name: &str| {
        let names = [name.to_owned(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
        let real = names.iter().find_map(|name| dunce::canonicalize(copy.join(name)).ok());
        real.filter(|real| real.starts_with(copy) && real.is_file())
    };
    let mut words = words.to_vec();
    let mut tool = host_tool(&words[0], job.is_typed, |name| own(name).is_some())?;
    let mut path = PathBuf::new();
    if tool.is_none() {
        path = own(&words[0]).ok_or_else(|| no_such_file(&words[0]))?;
        if !job.is_typed && own_program::is_ours(&path) {
            return Err(own_program::refusal());
        }
        let name = paths::inside(&words[0]).unwrap_or_default();
        let interpreter =
            detect::interpreter(&File::on_disk(&name, &path)?).map_err(BuildError::Bot)?;
        if let Some(first) = interpreter.first() {
            tool = host_tool(first, false, |_| false)?;
            words.splice(..1, interpreter.into_iter().chain([format!("./{name}")]));
        }
    }
    let path = tool.as_ref().map_or(path, |tool| tool.program.clone());
    let arguments = words[1..].iter().map(|word| placed(word, copy));
    let mut program = Program {
        argv: std::iter::once(path.into()).chain(arguments).collect(),
        folder: copy.to_owned(),
        readable: job.readable.clone(),
        ..Program::default()
    };
    add_tools(&mut program, tool.iter().chain(&job.tools));
    Ok(program)
}

/// Gives a program the files, the variables and the `PATH` that these tools need.
fn add_tools<'a>(program: &mut Program, tools: impl Iterator<Item = &'a Arc<Tool>>) {
    let mut search = Vec::new();
    for tool in tools {
        program.readable.extend_from_slice(&tool.readable);
        let unset =
            tool.env.iter().filter(|(name, _)| !program.env.iter().any(|(set, _)| set == name));
        program.env.extend(unset.cloned().collect::<Vec<_>>());
        search.extend_from_slice(&tool.search);
    }
    program.readable.sort();
    program.readable.dedup();
    if !search.is_empty() {
        // The real installations come first, so that no shim and no system Python hides them.
        search.sort_by_key(|folder| folder == Path::new("/usr/bin") || folder == Path::new("/bin"));
        match cfg!(windows) {
            true => search.extend(toolchain::search_path()),
            false => search.extend(["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from)),
        }
        let mut seen = std::collections::BTreeSet::new();
        search.retain(|folder| seen.insert(folder.clone()));
        program.env.extend(std::env::join_paths(search).ok().map(|path| ("PATH".into(), path)));
    }
}

fn placed(word: &str, copy: &Path) -> OsString {
    let mut parts = word.split(HERE);
    let mut placed = OsString::from(parts.next().unwrap_or_default());
    for part in parts {
        placed.push(copy);
        placed.push(part);
    }
    placed
}

impl Launch {
    pub fn new(copy: &Path, built: &Built, job: &BuildJob) -> Result<Launch, BuildError> {
        if built.run.is_empty() {
            return Err(BuildError::Bot("its build made nothing to run".into()));
        }
        let mut program = program(&built.run, copy, job)?;
        program.env.extend(built.env.iter().map(|(name, text)| (name.into(), placed(text, copy))));
        job.libraries.give_to(&mut program);
        let runtime = Language::of_program(&program.argv[0].to_string_lossy());
        let may_start_java = program.env.iter().any(|(name, _)| name == "JAVA_HOME");
        Ok(Launch { language: built.language.or(runtime), program, may_start_java })
    }

    /// Lets each of its processes change a private copy of this folder.
    pub fn owning(mut self, copy: &Path) -> Launch {
        self.program.own_folder = Some(OwnFolder::at(copy).into());
        self
    }

    /// The host's files and folders that it needs.
    pub fn tools(&self, job: &BuildJob) -> Vec<PathBuf> {
        let parts = job.tools.iter().flat_map(|tool| &tool.readable).filter(|it| it.exists());
        let program = Some(PathBuf::from(&self.program.argv[0]));
        let program = program.filter(|it| !it.starts_with(&self.program.folder));
        parts.cloned().chain(program).chain(job.libraries.paths()).collect()
    }

    /// Garbage-collected runtimes are told the memory limit. Left alone, they would size their heap
    /// by the machine, and be killed for garbage that they had not yet collected.
    pub fn program(&self, limits: &Limits) -> Program {
        let mut program = self.program.clone();
        let mebibytes = limits.memory_bytes.map(|bytes| bytes >> 20);
        let mut flags = Vec::new();
        match Language::of_program(&program.argv[0].to_string_lossy()) {
            Some(Language::Java) => flags = java_flags(&program.argv, mebibytes),
            Some(Language::JavaScript) => {
                flags.extend(mebibytes.map(|it| format!("--max-old-space-size={}", it * 3 / 4)))
            }
            _ if self.may_start_java => {
                let options = java_flags(&[], mebibytes);
                let options = options.iter().filter(|it| !it.contains("GC"));
                let quoted: Vec<String> = options.map(|it| format!("\"{it}\"")).collect();
                program.env.push(("JDK_JAVA_OPTIONS".into(), quoted.join(" ").into()));
            }
            _ => {}
        }
        if let (Some(Language::Go), Some(mebibytes)) = (self.language, mebibytes) {
            program.env.push(("GOMEMLIMIT".into(), format!("{}MiB", mebibytes * 3 / 4).into()));
        }
        if let Some(bytes) = limits.memory_bytes
            && paths::program_family(&program.argv[0].to_string_lossy()) == "dotnet"
        {
            program
                .env
                .push(("DOTNET_GCHeapHardLimit".into(), format!("{:x}", bytes / 4 * 3).into()));
        }
        program.argv.splice(1..1, flags.into_iter().map(OsString::from));
        program
    }
}

/// What a JVM needs beside its heap.
pub const JVM_RESERVE_MIB: u64 = 256;

/// They go before the bot's own flags, which therefore win.
fn java_flags(own: &[OsString], mebibytes: Option<u64>) -> Vec<String> {
    let has = |start: &str, end: &str| {
        own.iter().filter_map(|it| it.to_str()).any(|it| it.starts_with(start) && it.ends_with(end))
    };
    let mut flags =
        ["-XX:-UsePerfData", "-Xss8m", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"]
            .map(str::to_owned)
            .to_vec();
    flags.push(format!("-Djava.io.tmpdir={SCRATCH_PLACEHOLDER}"));
    // The JVM refuses two collectors, and a first heap that is larger than the last.
    if !has("-XX:+Use", "GC") {
        // By default one array, such as a transposition table, gets only two thirds of the heap.
        flags.extend(["-XX:+UseSerialGC", "-XX:NewRatio=7"].map(String::from));
    }
    flags.extend(
        mebibytes
            .filter(|_| !has("-Xms", ""))
            .map(|it| format!("-Xmx{}m", (it / 2).max(it.saturating_sub(JVM_RESERVE_MIB)))),
    );
    flags
}
