//! The languages that are detected.

use serde::{Deserialize, Serialize};

/// A language that has a kit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    Python,
    Java,
    JavaScript,
    C,
    Cpp,
    Go,
    Rust,
}

impl Language {
    pub const ALL: [Language; 7] = [
        Language::Python,
        Language::Java,
        Language::JavaScript,
        Language::C,
        Language::Cpp,
        Language::Go,
        Language::Rust,
    ];

    /// As `kalah new` spells it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The language of a source file.
    pub fn of_file(name: &str) -> Option<Language> {
        match super::paths::extension(name).as_str() {
            "py" => Some(Language::Python),
            "java" => Some(Language::Java),
            "js" | "mjs" | "cjs" => Some(Language::JavaScript),
            "c" => Some(Language::C),
            "cpp" | "cc" | "cxx" | "c++" => Some(Language::Cpp),
            "go" => Some(Language::Go),
            "rs" => Some(Language::Rust),
            _ => None,
        }
    }

    /// The language that a program such as `python3.12` or `g++` serves.
    pub(super) fn of_program(program: &str) -> Option<Language> {
        match super::paths::program_family(program).as_str() {
            "python" | "py" | "pypy" => Some(Language::Python),
            "java" | "javac" | "jar" => Some(Language::Java),
            "node" | "nodejs" => Some(Language::JavaScript),
            "cc" | "gcc" | "clang" => Some(Language::C),
            "c++" | "g++" | "clang++" => Some(Language::Cpp),
            "go" => Some(Language::Go),
            "rustc" | "cargo" => Some(Language::Rust),
            _ => None,
        }
    }

    /// The program that builds or runs its source.
    pub(super) fn program(self) -> &'static str {
        match self {
            Language::Python => "python3",
            Language::Java => "javac",
            Language::JavaScript => "node",
            Language::C => "cc",
            Language::Cpp => "c++",
            Language::Go => "go",
            Language::Rust => "rustc",
        }
    }
}

/// As people write it.
impl std::fmt::Display for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Language::Cpp => f.pad("C++"),
            other => f.pad(&format!("{other:?}")),
        }
    }
}

/// A language that has no kit. A host that lacks one still plays the rest of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum OtherLanguage {
    CSharp,
    Kotlin,
    TypeScript,
    Haskell,
    Prolog,
}

impl OtherLanguage {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// By its name alone, which for a `.pl` file is not enough.
    pub fn of_file(name: &str) -> Option<OtherLanguage> {
        match super::paths::extension(name).as_str() {
            "cs" => Some(OtherLanguage::CSharp),
            "kt" => Some(OtherLanguage::Kotlin),
            "ts" | "mts" | "cts" => Some(OtherLanguage::TypeScript),
            "hs" => Some(OtherLanguage::Haskell),
            "prolog" => Some(OtherLanguage::Prolog),
            _ => None,
        }
    }
}

/// As people write it.
impl std::fmt::Display for OtherLanguage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            OtherLanguage::CSharp => f.pad("C#"),
            other => f.pad(&format!("{other:?}")),
        }
    }
}
