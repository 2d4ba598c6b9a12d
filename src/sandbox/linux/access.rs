//! Which paths a program may reach. The most specific entry decides.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sandbox::Program;

/// What runtimes and compilers need of the system. `/etc` as a whole holds secrets.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
    "/var/lib/gems",
    "/var/lib/ghc",
    "/etc/R",
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/pki/tls/openssl.cnf",
    "/etc/ssl/openssl.cnf",
    "/etc/timezone",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];
/// Entries of `/etc` that start like this configure a language.
const LANGUAGE_SETTINGS: &[&str] = &["java", "python", "perl", "mono", "maven", "php", "ld-musl"];
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// People keep their own work here, in containers above all.
const NOT_SYSTEM: &[&str] = &["/usr/src", "/usr/local/src"];
const INSTALLED: [&str; 2] = ["/usr/bin/kalah", "/usr/local/bin/kalah"];
pub const SHARED_MEMORY: &str = "/dev/shm";
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Right {
    Hidden,
    Read,
    Write,
    /// The program may change a private copy.
    Own,
    Device,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Access {
    /// Real paths, parents first.
    entries: Vec<(OsString, Right)>,
    /// The symbolic links on the way to them, each with its text.
    links: Vec<(OsString, OsString)>,
}

impl Access {
    pub fn entries(&self) -> impl Iterator<Item = (&Path, Right)> {
        self.entries.iter().map(|(path, right)| (Path::new(path), *right))
    }

    pub fn links(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.links.iter().map(|(link, target)| (Path::new(link), Path::new(target)))
    }
}

/// What holds for every program.
#[derive(Clone, Default)]
pub struct Policy {
    rights: BTreeMap<PathBuf, Right>,
    links: BTreeSet<(PathBuf, PathBuf)>,
    home: Option<PathBuf>,
    /// Our own executable, and each one of its name that is installed.
    kalah_files: Vec<PathBuf>,
}

impl Policy {
    pub fn new(shared: &[PathBuf]) -> Policy {
        let mut policy = Policy::default();
        let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten().filter(|entry| {
            let name = entry.file_name();
            LANGUAGE_SETTINGS
                .iter()
                .any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
        });
        let system = SYSTEM.iter().map(PathBuf::from).chain(settings.map(|entry| entry.path()));
        // On clusters, compilers and interpreters find their libraries this way.
        let search = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let libraries = std::env::split_paths(&search)
            .filter(|it| it.is_absolute() && (it.ends_with("lib") || it.ends_with("lib64")));
        system
            .chain(libraries)
            .chain(shared.iter().cloned())
            .for_each(|path| policy.grant(&path, Right::Read));
        DEVICES.iter().for_each(|device| policy.grant(device.as_ref(), Right::Device));
        let installed = which::which_all("kalah").into_iter().flatten();
        let files = installed.chain(std::env::current_exe()).chain(INSTALLED.map(PathBuf::from));
        policy.kalah_files = files.filter_map(|file| file.canonicalize().ok()).collect();
        policy.home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        for path in NOT_SYSTEM.iter().map(PathBuf::from).chain(policy.home.clone()) {
            policy.hide(&path);
        }
        policy
    }

    /// Returns whether that is news. The system's own folders and the shared ones stay readable.
    pub fn hide(&mut self, path: &Path) -> bool {
        let Some(real) = real_path(path, &mut BTreeSet::new()) else { return false };
        !self.rights.contains_key(&real) && self.rights.insert(real, Right::Hidden).is_none()
    }

    fn grant(&mut self, path: &Path, right: Right) {
        if path.exists()
            && let Some(real) = real_path(path, &mut self.links)
            && real.parent().is_some()
            // A device that is only readable cannot be opened.
            && self.rights.get(&real) != Some(&Right::Device)
        {
            self.rights.insert(real, right);
        }
    }

    pub fn access_for(&self, program: &Program) -> Access {
        let mut own = self.clone();
        // An interpreter in `~/bin` must not make all of the home folder its runtime.
        let runtime = program.readable.iter().filter(|path| path.canonicalize().ok() != self.home);
        runtime.chain([&program.folder]).for_each(|path| own.grant(path, Right::Read));
        program.writable.iter().for_each(|path| own.grant(path, Right::Write));
        if let Some(folder) = &program.own_folder {
            // Whatever else names a part of it must not make that part read-only.
            let root = folder.root().canonicalize().unwrap_or_else(|_| folder.root().into());
            own.rights.retain(|path, right| !path.starts_with(&root) || *right != Right::Read);
            own.grant(folder.root(), Right::Own);
            folder.read_only().for_each(|file| own.grant(&file, Right::Read));
        }
        // The file is the bot's to name, and naming a rival's must not open it.
        let file = program.argv.first().and_then(|file| real_path(file.as_ref(), &mut own.links));
        for kalah in &self.kalah_files {
            // It holds a perfect player, so only a program that is `kalah` itself may read it.
            let right = if file.as_ref() == Some(kalah) { Right::Read } else { Right::Hidden };
            own.rights.insert(kalah.clone(), right);
        }
        let changes_something = |&(path, &right): &(&PathBuf, &Right)| {
            let above = path.ancestors().skip(1).find_map(|above| own.rights.get(above));
            // Without mounts of its own, a program gets some rights to the host's shared memory.
            let default = if path.starts_with(SHARED_MEMORY) { None } else { Some(Right::Hidden) };
            Some(right) != above.copied().or(default)
        };
        let entries = own.rights.iter().filter(changes_something);
        Access {
            entries: entries.map(|(path, &right)| (path.into(), right)).collect(),
            links: own.links.iter().map(|(link, target)| (link.into(), target.into())).collect(),
        }
    }
}

/// Like `canonicalize`, but it notes each link that it follows, and the end need not exist.
fn real_path(path: &Path, links: &mut BTreeSet<(PathBuf, PathBuf)>) -> Option<PathBuf> {
    let mut rest = std::path::absolute(path).ok()?;
    'links: for _ in 0..MAX_LINKS {
        let mut real = PathBuf::new();
        let mut components = rest.components();
        while let Some(component) = components.next() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            if let Ok(target) = real.read_link() {
                links.insert((real.clone(), target.clone()));
                real.pop();
                rest = real.join(target).join(components.as_path());
                continue 'links;
            }
        }
        return Some(real);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_entry_decides_and_needless_ones_are_dropped() {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap();
        std::fs::create_dir_all(root.join("shared/cache/own/data")).unwrap();
        std::os::unix::fs::symlink("shared/cache", root.join("link")).unwrap();
        let mut policy = Policy::new(&[root.join("shared")]);
        for hidden in ["link", "shared", "elsewhere"] {
            policy.hide(&root.join(hidden));
        }
        let access = policy.access_for(&Program {
            folder: root.join("link/own"),
            readable: vec![root.join("link/own/data"), root.join("missing")],
            ..Program::default()
        });
        let below_root: Vec<_> = (access.entries())
            .filter_map(|(path, right)| Some((path.strip_prefix(&root).ok()?.to_str()?, right)))
            .collect();
        assert_eq!(
            below_root,
            [
                ("shared", Right::Read),
                ("shared/cache", Right::Hidden),
                ("shared/cache/own", Right::Read)
            ]
        );
        assert!(access.links().any(|link| link == (&root.join("link"), "shared/cache".as_ref())));
    }
}
