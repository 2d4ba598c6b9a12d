//! Which programs are languages, and what to say when one is missing.

use crate::engine::bots::{Language, paths};
use crate::support::text::did_you_mean;

/// File extensions, beyond the detected languages, that name their interpreter.
const INTERPRETERS: [(&str, &str); 9] = [
    ("sh", "sh"),
    ("bash", "bash"),
    ("rb", "ruby"),
    ("pl", "perl"),
    ("lua", "lua"),
    ("php", "php"),
    ("r", "Rscript"),
    ("jl", "julia"),
    ("tcl", "tclsh"),
];

/// A bot that names one of these has made no typing mistake: the host lacks something.
const OTHER_LANGUAGES: &[&str] = &[
    "ant", "bun", "clojure", "cmake", "dart", "deno", "dotnet", "elixir", "gfortran", "ghc",
    "gradle", "groovy", "kotlin", "kotlinc", "luajit", "make", "mcs", "mono", "mvn", "nim",
    "ocaml", "ocamlopt", "racket", "runghc", "sbcl", "scala", "scalac", "swift", "swiftc", "swipl",
    "tsc", "zig", "zsh",
];

const COMMON_PROGRAMS: [&str; 6] = ["python3", "java", "javac", "node", "make", "cargo"];

pub fn interpreter_for(extension: &str) -> Option<&'static str> {
    INTERPRETERS.iter().find(|(known, _)| *known == extension).map(|(_, program)| *program)
}

/// Whether this is the name of a well-known compiler, interpreter or build tool.
pub fn is_language(program: &str) -> bool {
    let family = paths::program_family(program);
    Language::of_program(program).is_some()
        || OTHER_LANGUAGES.contains(&family.as_str())
        || INTERPRETERS.iter().any(|(_, known)| known.eq_ignore_ascii_case(&family))
}

/// Whether this is no language's name, but nearly that of a common one.
pub fn is_misspelled(program: &str) -> bool {
    !is_language(program) && !did_you_mean(program, COMMON_PROGRAMS).is_empty()
}

/// Says that a program is missing, with the fix.
pub fn not_found(program: &str) -> String {
    if !is_language(program) {
        let nearest = did_you_mean(program, COMMON_PROGRAMS);
        return format!("There is no program `{program}` on PATH.{nearest}");
    }
    let language = Language::of_program(program).filter(|_| !is_other_python(program));
    let what = language.map_or(format!("`{program}`"), |it| it.to_string());
    format!(
        "{what} is not installed: no working `{program}` is on PATH. {}",
        how_to_install(program)
    )
}

fn is_other_python(program: &str) -> bool {
    program.starts_with("pypy") || program.starts_with("python2")
}

pub fn how_to_install(program: &str) -> String {
    const XCODE: &str = "xcode-select --install";
    const MINGW: &str = "winget install BrechtSanders.WinLibs.POSIX.UCRT";
    const KOTLIN: &str = "conda install -c conda-forge kotlin";
    const TYPESCRIPT: &str = "npm install -g typescript";
    let [linux, macos, windows] = match Language::of_program(program) {
        Some(Language::Python) if !is_other_python(program) => {
            ["sudo apt install python3", "brew install python", "winget install Python.Python.3.13"]
        }
        Some(Language::Java) => [
            "sudo apt install default-jdk",
            "brew install --cask temurin",
            "winget install EclipseAdoptium.Temurin.21.JDK",
        ],
        Some(Language::JavaScript) => {
            ["sudo apt install nodejs", "brew install node", "winget install OpenJS.NodeJS.LTS"]
        }
        Some(Language::Go) => {
            ["sudo apt install golang-go", "brew install go", "winget install GoLang.Go"]
        }
        Some(Language::Rust) => return "Install it from https://rustup.rs.".into(),
        Some(Language::C | Language::Cpp) => ["sudo apt install build-essential", XCODE, MINGW],
        None if program == "make" => ["sudo apt install make", XCODE, MINGW],
        None if program == "dotnet" => [
            "conda install -c conda-forge dotnet-sdk",
            "brew install dotnet",
            "winget install Microsoft.DotNet.SDK.8",
        ],
        None if program == "kotlinc" => [KOTLIN, "brew install kotlin", KOTLIN],
        None if program == "tsc" => ["sudo apt install node-typescript", TYPESCRIPT, TYPESCRIPT],
        None if program == "ghc" => {
            ["sudo apt install ghc", "brew install ghc", "choco install ghc"]
        }
        None if program == "swipl" => [
            "sudo apt install swi-prolog-core",
            "brew install swi-prolog",
            "winget install SWI-Prolog.SWI-Prolog",
        ],
        _ => return "Install it, or add its folder to PATH.".into(),
    };
    let command = match std::env::consts::OS {
        "macos" => macos,
        "windows" => windows,
        _ => linux,
    };
    match Language::of_program(program) {
        Some(Language::Java) => format!("Install a JDK (`{command}`), or set JAVA_HOME to one."),
        _ => format!("Install it (`{command}`), or add its folder to PATH."),
    }
}
