//! A job's Landlock rules, built once and entered at each launch.

use std::error::Error;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};

use super::super::access::{Access, Right, SHARED_MEMORY};
use super::super::channel::Mechanisms;

struct Rules {
    created: RulesetCreated,
    abi: ABI,
}

pub fn build(
    mechanisms: Mechanisms,
    access: &Access,
    scratch: &Path,
    host_copy: Option<&Path>,
    stdout: Option<&OwnedFd>,
) -> Result<OwnedFd, Box<dyn Error + Send + Sync>> {
    // Rights of later versions are unknown here, so they could not be granted where needed.
    let abi = ABI::from(mechanisms.landlock).min(ABI::V9);
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    if abi >= ABI::V4 {
        ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
    }
    if abi >= ABI::V6 {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    let mut rules = Rules { created: ruleset.create()?, abi };
    let (read, write) = (AccessFs::from_read(abi), AccessFs::from_all(abi));
    let file_io = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate;

    // In a mount namespace, hidden folders are covered already.
    let hidden =
        access.entries().filter(|&(_, right)| right == Right::Hidden && !mechanisms.namespaces);
    let hidden: Vec<_> = hidden.map(|(path, _)| path).collect();
    for (path, right) in access.entries() {
        match right {
            Right::Own if mechanisms.namespaces => rules.allow(path, write)?,
            Right::Read | Right::Own => rules.allow_around(path, read, &hidden)?,
            Right::Write => rules.allow(path, write)?,
            Right::Device => rules.allow(path, file_io | AccessFs::IoctlDev)?,
            Right::Hidden => {}
        }
    }
    // Landlock itself keeps the private parts of other processes closed.
    rules.allow("/proc".as_ref(), read)?;
    host_copy.into_iter().chain([scratch]).try_for_each(|folder| rules.allow(folder, write))?;
    if mechanisms.namespaces {
        rules.allow("/tmp".as_ref(), write)?;
        rules.allow(SHARED_MEMORY.as_ref(), write)?;
    } else if !access.entries().any(|(path, _)| path.starts_with(SHARED_MEMORY)) {
        // Enough for semaphores, without the right to list anybody else's.
        rules.allow(SHARED_MEMORY.as_ref(), file_io | AccessFs::MakeReg | AccessFs::RemoveFile)?;
    }
    if let Some(stdout) = stdout {
        // So that `/dev/stdout` opens. A plain pipe takes no rule, and needs none.
        let _ = rules.add(stdout, AccessFs::WriteFile.into());
    }
    Ok(Option::from(rules.created).ok_or("Landlock is not available")?)
}

impl Rules {
    fn add(&mut self, place: impl AsFd, rights: BitFlags<AccessFs>) -> Result<(), RulesetError> {
        let rule = PathBeneath::new(place, rights & AccessFs::from_all(self.abi));
        (&mut self.created).add_rule(rule).map(drop)
    }

    /// A path that cannot be opened stays closed.
    fn allow(&mut self, path: &Path, rights: BitFlags<AccessFs>) -> Result<(), RulesetError> {
        PathFd::new(path).map_or(Ok(()), |place| self.add(place, rights))
    }

    /// Landlock has no exceptions, so a folder with a hidden part is allowed entry by entry.
    fn allow_around(
        &mut self,
        path: &Path,
        rights: BitFlags<AccessFs>,
        hidden: &[&Path],
    ) -> Result<(), RulesetError> {
        if !hidden.iter().any(|hidden| hidden.starts_with(path)) {
            return self.allow(path, rights);
        }
        // Python lists a folder to import from it. This shows the hidden part's names too.
        self.allow(path, AccessFs::ReadDir.into())?;
        for entry in path.read_dir().into_iter().flatten().flatten() {
            let below = entry.path();
            if !below.is_symlink() && !hidden.contains(&below.as_path()) {
                self.allow_around(&below, rights, hidden)?;
            }
        }
        Ok(())
    }
}
