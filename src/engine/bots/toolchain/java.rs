//! The JDK: on `PATH`, under `JAVA_HOME`, or wherever an installer or an IDE put it.

use std::path::{Path, PathBuf};

use super::{Tool, all_on_path, ask, executable, not_found};
use crate::engine::bots::paths;

/// `java` and `javac` always come from one installation, so that one can run what the other builds.
pub fn locate(name: &str) -> Result<Tool, String> {
    let program = paths::program_family(name);
    let has = |home: &PathBuf, program| executable(&home.join("bin"), program).is_file();
    let home = match Path::new(name).is_absolute() {
        true => home_of(name.into()),
        false => homes().find(|home| has(home, "javac")).or_else(|| homes().next()),
    };
    let home = home.ok_or_else(|| not_found(name))?;
    if !has(&home, &program) {
        return Err(format!(
            "The Java at {} only runs programs: it has no `{program}`. {}",
            home.display(),
            super::advice::how_to_install("java")
        ));
    }
    let mut readable = vec![home.clone()];
    readable.extend(linked_settings(&home));
    let mut env = vec![("JAVA_HOME".into(), home.clone().into())];
    if cfg!(target_os = "linux") {
        // In any other locale the JVM may be unable to name a file with a non-ASCII letter.
        env.push(("LC_ALL".into(), "C.UTF-8".into()));
    }
    let bin = home.join("bin");
    Ok(Tool { program: executable(&bin, &program), readable, env, search: vec![bin] })
}

fn homes() -> impl Iterator<Item = PathBuf> {
    let chosen = std::env::var_os("JAVA_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let on_path = ["javac", "java"].into_iter().flat_map(all_on_path).filter_map(home_of);
    let elsewhere = std::iter::once_with(usual_places).flatten();
    chosen.into_iter().chain(on_path).chain(elsewhere).filter(|home| is_home(home))
}

fn is_home(home: &Path) -> bool {
    executable(&home.join("bin"), "java").is_file() && home.join("lib").is_dir()
}

pub fn is_in_installation(program: &Path) -> bool {
    let real = dunce::canonicalize(program).unwrap_or_default();
    real.ancestors().nth(2).is_some_and(|home| home.join("release").is_file())
}

fn home_of(program: PathBuf) -> Option<PathBuf> {
    let real = dunce::canonicalize(&program).ok()?;
    if is_in_installation(&real) {
        return real.ancestors().nth(2).map(Path::to_owned);
    }
    // A shim, or macOS's stub, which fails when there is no Java behind it.
    let java = executable(program.parent()?, "java");
    let (_, stderr) = ask(&java, &["-XshowSettings:properties", "-version"])?;
    let home = stderr.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?;
    let home = Path::new(home);
    Some(home.parent().filter(|jdk| home.ends_with("jre") && is_home(jdk)).unwrap_or(home).into())
}

/// Where installers, IntelliJ, Eclipse, VS Code and BlueJ keep a JDK that is not on `PATH`.
fn usual_places() -> Vec<PathBuf> {
    let under = |root: Option<PathBuf>, patterns: &[&str]| -> Vec<PathBuf> {
        let expanded = |root: PathBuf| patterns.iter().flat_map(move |it| expand(&root, it));
        root.into_iter().flat_map(expanded).collect()
    };
    let mut places = under(
        dirs::home_dir(),
        &[
            ".jdks/*",
            ".sdkman/candidates/java/current",
            "Library/Java/JavaVirtualMachines/*/Contents/Home",
            ".p2/pool/plugins/org.eclipse.justj.*/jre",
            ".vscode/extensions/redhat.java-*/jre/*",
            "AppData/Local/Programs/Eclipse Adoptium/*",
        ],
    );
    if cfg!(windows) {
        let vendors = [
            "Eclipse Adoptium/*",
            "Java/*",
            "Microsoft/jdk*",
            "Amazon Corretto/*",
            "Zulu/*",
            "JetBrains/*/jbr",
            "BlueJ/jdk",
        ];
        places.extend(under(std::env::var_os("ProgramFiles").map(PathBuf::from), &vendors));
    } else if cfg!(target_os = "macos") {
        let vendors = [
            "Library/Java/JavaVirtualMachines/*/Contents/Home",
            "opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home",
            "usr/local/opt/openjdk*/libexec/openjdk.jdk/Contents/Home",
            "Applications/IntelliJ*/Contents/jbr/Contents/Home",
        ];
        places.extend(under(Some("/".into()), &vendors));
    }
    places
}

/// The paths that match a pattern in which a part may end in `*`, the latest version first.
fn expand(root: &Path, pattern: &str) -> Vec<PathBuf> {
    pattern.split('/').fold(vec![root.to_owned()], |folders, part| {
        let Some(prefix) = part.strip_suffix('*') else {
            return folders.iter().map(|folder| folder.join(part)).collect();
        };
        let entries = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let mut matches: Vec<_> =
            entries.filter(|it| it.file_name().to_string_lossy().starts_with(prefix)).collect();
        matches.sort_by_key(|it| std::cmp::Reverse(version(&it.file_name().to_string_lossy())));
        matches.iter().map(std::fs::DirEntry::path).collect()
    })
}

fn version(name: &str) -> Vec<u32> {
    name.split(|it: char| !it.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// Linux distributions keep a JDK's settings in a folder under `/etc`, and link to them.
fn linked_settings(home: &Path) -> Vec<PathBuf> {
    let links = ["conf/security/java.security", "lib/jvm.cfg", "jre/lib/security/java.security"];
    let targets = links.iter().filter_map(|link| dunce::canonicalize(home.join(link)).ok());
    targets
        .filter(|it| {
            it.to_string_lossy().starts_with("/etc/java")
                || it.to_string_lossy().starts_with("/etc/openjdk")
        })
        .map(|it| it.components().take(3).collect())
        .collect()
}
