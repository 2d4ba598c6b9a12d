//! The Python behind a pyenv shim, a conda environment, a virtualenv or the `py` launcher.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Tool, all_on_path, ask, installation, installed};

const QUESTION: &str = "import json, site, sys; print(json.dumps([sys.version_info[0], \
    [sys.executable, sys.prefix, sys.base_prefix, site.ENABLE_USER_SITE and site.getuserbase() or '', \
    site.ENABLE_USER_SITE and site.getusersitepackages() or '']]))";

pub fn locate(name: &str) -> Option<Tool> {
    let is_general = matches!(name, "python" | "python3" | "py");
    // A Windows virtualenv has no python3.exe, and the launcher would pass a conda one by.
    let usual =
        if cfg!(windows) { ["python", "py", "python3"] } else { ["python3", "python", "py"] };
    let exact = (!is_general).then_some(name);
    // A missing python3.12 is served by any Python 3, but a missing PyPy or Python 2 is not.
    let may_stand_in = is_general || name.starts_with("python3") || name.ends_with(".exe");
    if name.starts_with("python2") {
        // pyenv has a shim for it even if no chosen version has that program.
        let real = |found: PathBuf| ask(&found, &["-E", "-c", "import sys; print(sys.executable)"]);
        return all_on_path(name)
            .into_iter()
            .find_map(real)
            .map(|(path, _)| installed(path.into()));
    }
    let names = exact.into_iter().chain(usual.into_iter().filter(|_| may_stand_in));
    // The Microsoft Store's stub fails when it is given arguments, and so drops out here.
    names.flat_map(all_on_path).find_map(|found| describe(&found))
}

fn describe(found: &Path) -> Option<Tool> {
    let (answer, _) = ask(found, &["-E", "-c", QUESTION])?;
    let (major, [program, prefix, base_prefix, user_base, user_site]): (u8, [PathBuf; 5]) =
        serde_json::from_str(answer.lines().last()?).ok()?;
    let mut tool = Some(program).filter(|it| major >= 3 && it.is_absolute()).map(installed)?;
    tool.readable.extend(installation(&base_prefix));
    if prefix != base_prefix {
        tool.readable.extend(virtualenv_parts(&prefix));
    }
    if user_site.is_dir() {
        tool.env.push(("PYTHONUSERBASE".into(), user_base.into()));
        tool.readable.push(user_site);
    }
    tool.env.extend(environment());
    Some(tool)
}

/// Without the fixed hash seed, a set of strings has another order each time that a game is played.
pub fn environment() -> impl Iterator<Item = (OsString, OsString)> {
    let settings = [("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONUTF8", "1"), ("PYTHONHASHSEED", "0")];
    settings.into_iter().map(|(name, value)| (name.into(), value.into()))
}

/// A virtualenv may have been made in a project's own folder, so only its parts are shown. A part
/// that is a link could lead anywhere.
pub fn virtualenv_parts(prefix: &Path) -> Vec<PathBuf> {
    let parts = ["pyvenv.cfg", "bin", "lib", "lib64"].map(|part| prefix.join(part));
    let real = dunce::canonicalize(prefix).unwrap_or_else(|_| prefix.to_owned());
    let stays_inside =
        |part: &PathBuf| dunce::canonicalize(part).is_ok_and(|it| it.starts_with(&real));
    parts.into_iter().filter(stays_inside).collect()
}
