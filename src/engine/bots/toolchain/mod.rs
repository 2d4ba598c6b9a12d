//! Finding compilers and interpreters, and the real installation behind each name.
//!
//! Only the host's own programs are ever asked about themselves, and never from inside a bot's folder.

mod advice;
mod java;
mod other;
mod python;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

pub use advice::{interpreter_for, is_language, is_misspelled, not_found};

use super::{Language, paths};

#[derive(Debug, Default)]
pub struct Tool {
    pub program: PathBuf,
    /// What it needs to read.
    pub readable: Vec<PathBuf>,
    pub env: Vec<(OsString, OsString)>,
    /// Programs that it runs by name, such as a linker, are in these folders.
    pub search: Vec<PathBuf>,
}

/// The program with this name, or what to install. Each is looked for once.
pub fn find(name: &str) -> Result<Arc<Tool>, String> {
    static FOUND: Mutex<BTreeMap<String, Result<Arc<Tool>, String>>> = Mutex::new(BTreeMap::new());
    let found = || FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(tool) = found().get(name) {
        return tool.clone();
    }
    let tool = locate(name).map(Arc::new);
    found().insert(name.to_owned(), tool.clone());
    tool
}

/// A program that a command line gives by its path. It may be a bot's own, so unless it is on
/// `PATH` it is not asked anything.
pub fn typed(program: &Path) -> Result<Arc<Tool>, String> {
    let text = program.to_string_lossy();
    let is_java = Language::of_program(&text) == Some(Language::Java);
    if is_on_path(program) || is_java && java::is_in_installation(program) {
        return find(&text);
    }
    let mut tool = installed(program.to_owned());
    if Language::of_program(&text) == Some(Language::Python) {
        tool.env.extend(python::environment());
    }
    let prefix = program.ancestors().nth(2).filter(|it| it.join("pyvenv.cfg").is_file());
    tool.readable.extend(prefix.into_iter().flat_map(python::virtualenv_parts));
    Ok(Arc::new(tool))
}

/// Whether this is the Python of a virtualenv or a conda environment. It counts as a bot's runtime
/// even when a `bot.toml` names it, so it must lead to a real Python and to nothing else.
pub fn is_private_python(program: &Path) -> bool {
    let is_python =
        |path: &Path| Language::of_program(&path.to_string_lossy()) == Some(Language::Python);
    let is_marked =
        |prefix: &Path| ["pyvenv.cfg", "conda-meta"].iter().any(|it| prefix.join(it).exists());
    program.is_absolute()
        && is_python(program)
        && program.ancestors().nth(2).is_some_and(is_marked)
        && dunce::canonicalize(program).is_ok_and(|real| real.is_file() && is_python(&real))
}

/// Whether the program lies directly in one of the folders on `PATH`.
pub fn is_on_path(program: &Path) -> bool {
    program.is_file() && search_path().iter().any(|folder| program.parent() == Some(folder))
}

/// Whether this is a well-known compiler or interpreter, and is not on `PATH`.
pub fn is_missing(name: &str) -> bool {
    is_language(name) && on_path(name).is_none()
}

/// The first match on `PATH`. Relative entries are passed over: they may lead into a bot.
pub fn on_path(name: &str) -> Option<PathBuf> {
    all_on_path(name).into_iter().next()
}

fn all_on_path(name: &str) -> Vec<PathBuf> {
    let search = std::env::join_paths(search_path()).ok();
    which::which_in_all(name, search, neutral_folder()).into_iter().flatten().collect()
}

pub fn search_path() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

fn locate(name: &str) -> Result<Tool, String> {
    let tool = match Language::of_program(name) {
        Some(Language::Python) => python::locate(name),
        Some(Language::Java) => return java::locate(name),
        Some(Language::JavaScript) => node(name),
        Some(Language::Go) => go(name),
        Some(Language::Rust) => return rust(name),
        Some(Language::C) => first_of(&[name, "cc", "gcc", "clang"]).and_then(compiler),
        Some(Language::Cpp) => first_of(&[name, "c++", "g++", "clang++"]).and_then(compiler),
        None if name == "make" => first_of(&["gmake", "make", "mingw32-make"]).map(installed),
        None if name == "dotnet" => return other::dotnet(name),
        None if name == "kotlinc" => return other::kotlin(name),
        None if name == "tsc" => other::typescript(name),
        None => on_path(name).map(installed),
    };
    tool.ok_or_else(|| not_found(name))
}

fn first_of(names: &[&str]) -> Option<PathBuf> {
    names.iter().find_map(|name| on_path(name))
}

/// A program in an ordinary installation, with `lib` and `share` beside its `bin`.
fn installed(program: PathBuf) -> Tool {
    let real = dunce::canonicalize(&program).unwrap_or_else(|_| program.clone());
    let mut readable = vec![program.clone(), real.clone()];
    let prefix = real.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    readable.extend(prefix.into_iter().flat_map(installation));
    let search = program.parent().map(Path::to_owned).into_iter().collect();
    Tool { program, readable, search, ..Tool::default() }
}

/// What may be read of an installation. A home folder or `~/.local` holds much else besides.
fn installation(prefix: &Path) -> Vec<PathBuf> {
    let is_shared = prefix.parent().is_none()
        || [".local", ".cargo"].iter().any(|name| prefix.ends_with(name))
        || dirs::home_dir().is_some_and(|home| home.starts_with(prefix));
    let is_dedicated =
        !is_shared && ["lib", "Lib", "libexec"].iter().any(|it| prefix.join(it).is_dir());
    match is_dedicated {
        true => vec![prefix.to_owned()],
        false => ["lib", "lib64", "libexec", "include"].map(|name| prefix.join(name)).into(),
    }
}

fn compiler(program: PathBuf) -> Option<Tool> {
    // ccache poses as the compiler, and wants a cache that the sandbox does not give it.
    let is_wrapper =
        |path: &PathBuf| dunce::canonicalize(path).is_ok_and(|real| real.ends_with("ccache"));
    let program = match is_wrapper(&program) {
        true => {
            all_on_path(program.file_name()?.to_str()?).into_iter().find(|it| !is_wrapper(it))?
        }
        false => program,
    };
    // macOS has a `cc` that only offers to install the real one.
    if cfg!(target_os = "macos") {
        ask(&program, &["--version"])?;
    }
    Some(installed(program))
}

fn node(name: &str) -> Option<Tool> {
    let found = first_of(&[name, "node", "nodejs"])?;
    let is_real = dunce::canonicalize(&found).is_ok_and(|real| {
        real.metadata().is_ok_and(|metadata| metadata.len() > 1 << 20)
            && Language::of_program(&real.to_string_lossy()) == Some(Language::JavaScript)
    });
    let program = match is_real {
        true => found,
        false => ask(&found, &["-p", "process.execPath"])?.0.into(),
    };
    let mut tool = installed(program);
    tool.readable.push("/etc/ssl/openssl.cnf".into());
    Some(tool)
}

fn go(name: &str) -> Option<Tool> {
    let found = first_of(&[name, "go"])?;
    let root = PathBuf::from(ask(&found, &["env", "GOROOT"])?.0);
    let program = Some(executable(&root.join("bin"), "go")).filter(|it| it.is_file());
    let mut tool = installed(program.unwrap_or(found));
    tool.env.push(("GOROOT".into(), root.clone().into()));
    tool.readable.push(root);
    Some(tool)
}

fn rust(name: &str) -> Result<Tool, String> {
    let missing = || not_found(name);
    let family = paths::program_family(name);
    let root: PathBuf = match family.as_str() {
        "rustc" => {
            let rustc = on_path(name).ok_or_else(missing)?;
            ask(&rustc, &["--print", "sysroot"]).ok_or_else(missing)?.0.into()
        }
        _ => find("rustc")?.program.ancestors().nth(2).ok_or_else(missing)?.to_owned(),
    };
    let program = Some(executable(&root.join("bin"), &family)).filter(|it| it.is_file());
    let mut tool = installed(program.or_else(|| on_path(name)).ok_or_else(missing)?);
    tool.readable.push(root);
    if cfg!(unix) {
        let linker = find("cc").map_err(|why| format!("Rust links with a C compiler. {why}"))?;
        tool.readable.extend_from_slice(&linker.readable);
        tool.search.extend_from_slice(&linker.search);
    }
    Ok(tool)
}

/// A folder that no bot's author controls. rustup, pyenv and go obey files in the current one.
fn neutral_folder() -> PathBuf {
    std::env::var_os("SystemRoot").filter(|_| cfg!(windows)).map_or("/".into(), PathBuf::from)
}

/// What one of the host's own tools printed on stdout and on stderr, if it succeeded.
fn ask(program: &Path, arguments: &[&str]) -> Option<(String, String)> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(neutral_folder()).env_remove("PWD").stdin(Stdio::null());
    let output = command.output().ok().filter(|output| output.status.success())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    Some((text(&output.stdout), text(&output.stderr)))
}

fn executable(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

impl Tool {
    /// Changes when the tool is replaced or upgraded.
    pub fn identity(&self) -> String {
        let real = dunce::canonicalize(&self.program).unwrap_or_default();
        let metadata =
            real.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        format!("{:?} {real:?} {metadata:?}", self.program)
    }
}
