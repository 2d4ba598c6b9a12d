//! What to run, and the environment that it gets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::scratch::COPY_SUFFIX;
use super::{Address, OwnFolder};

/// In an argument, this stands for the scratch folder, whose path is known only at launch.
pub const SCRATCH_PLACEHOLDER: &str = "{KALAH_SCRATCH}";

#[cfg(unix)]
const INHERITED: &[&str] =
    &["PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "DEVELOPER_DIR", "SDKROOT"];
/// Windows programs and their compilers find the system and themselves through these.
#[cfg(windows)]
const INHERITED: &[&str] = &[
    "PATH",
    "PATHEXT",
    "SystemRoot",
    "SystemDrive",
    "windir",
    "ComSpec",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "NUMBER_OF_PROCESSORS",
    "PROCESSOR_ARCHITECTURE",
    "INCLUDE",
    "LIB",
];

#[cfg(unix)]
const SCRATCH_VARIABLES: &[&str] = &["KALAH_SCRATCH", "TMPDIR", "HOME"];
#[cfg(windows)]
const SCRATCH_VARIABLES: &[&str] = &["KALAH_SCRATCH", "TMPDIR", "HOME", "TEMP", "TMP"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The first is an absolute path, in the system's folders, `folder` or `readable`.
    pub argv: Vec<OsString>,
    /// The working folder, which it may read.
    pub folder: PathBuf,
    /// Set on top of the short list that every program gets.
    pub env: Vec<(OsString, OsString)>,
    pub readable: Vec<PathBuf>,
    /// For builds only.
    pub writable: Vec<PathBuf>,
    /// A bot may change this folder, and sees only its own changes. It holds `folder`.
    pub own_folder: Option<Arc<OwnFolder>>,
    /// Where it calls the referee, if it does not talk through its pipes.
    pub address: Option<Address>,
}

/// A program's arguments and whole environment, but for the scratch folder's path.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Invocation {
    argv: Vec<OsString>,
    env: Vec<(OsString, OsString)>,
    folder: OsString,
    own_folder: Option<OwnFolder>,
}

/// The part of our own environment that every program gets.
pub fn inherited_environment(allowed: &[String]) -> Vec<(OsString, OsString)> {
    let names = INHERITED.iter().copied().chain(allowed.iter().map(String::as_str));
    // Without a locale, Java cannot open a path that is not ASCII.
    let locale = cfg!(target_os = "linux").then(|| ("LANG".into(), "C.UTF-8".into()));
    let set = names.filter_map(|name| Some((name.into(), std::env::var_os(name)?)));
    locale.into_iter().chain(set).collect()
}

impl Invocation {
    pub fn new(program: &Program, inherited: &[(OsString, OsString)]) -> Invocation {
        let scratch =
            SCRATCH_VARIABLES.iter().map(|&name| (name.into(), SCRATCH_PLACEHOLDER.into()));
        let env: BTreeMap<_, _> =
            scratch.chain(inherited.iter().chain(&program.env).cloned()).collect();
        Invocation {
            argv: program.argv.clone(),
            env: env.into_iter().collect(),
            folder: program.folder.clone().into(),
            own_folder: program.own_folder.as_deref().cloned(),
        }
    }

    /// Makes every path into the program's own folder lead to the copy beside its scratch folder.
    pub fn in_host_copy(mut self) -> Invocation {
        let Some(root) = self.own_folder.as_ref().map(OwnFolder::root) else { return self };
        let copy = format!("{SCRATCH_PLACEHOLDER}{COPY_SUFFIX}");
        if let Ok(below) = Path::new(&self.folder).strip_prefix(root) {
            self.folder = Path::new(&copy).join(below).into();
        }
        for text in self.argv.iter_mut().chain(self.env.iter_mut().map(|(_, value)| value)) {
            if let Some((whole, root)) = text.to_str().zip(root.to_str()) {
                *text = whole.replace(root, &copy).into();
            }
        }
        self
    }

    pub fn own_folder(&self) -> Option<&OwnFolder> {
        self.own_folder.as_ref()
    }

    pub fn folder(&self, scratch: &Path) -> OsString {
        with_scratch(&self.folder, scratch)
    }

    pub fn argv(&self, scratch: &Path) -> impl Iterator<Item = OsString> {
        self.argv.iter().map(move |argument| with_scratch(argument, scratch))
    }

    pub fn env(&self, scratch: &Path) -> impl Iterator<Item = (&OsString, OsString)> {
        self.env.iter().map(move |(name, value)| (name, with_scratch(value, scratch)))
    }

    /// What a program that cannot be executed leaves on its stderr.
    pub fn cannot_run(&self, error: &std::io::Error) -> String {
        let file = self.argv.first().map(|file| file.to_string_lossy()).unwrap_or_default();
        let file = file.replace(&format!("{SCRATCH_PLACEHOLDER}{COPY_SUFFIX}"), ".");
        format!("cannot run {file}: {error}\n")
    }

    #[cfg(not(target_os = "linux"))]
    pub fn command(&self, scratch: &Path) -> std::process::Command {
        let mut argv = self.argv(scratch);
        let mut command = std::process::Command::new(argv.next().unwrap_or_default());
        command.args(argv).env_clear().envs(self.env(scratch)).current_dir(self.folder(scratch));
        command
    }
}

fn with_scratch(text: &OsString, scratch: &Path) -> OsString {
    let Some(text) = text.to_str() else { return text.clone() };
    let parts: Vec<&OsStr> = text.split(SCRATCH_PLACEHOLDER).map(OsStr::new).collect();
    parts.join(scratch.as_os_str())
}
