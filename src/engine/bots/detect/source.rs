//! What one source file says about itself.

use std::collections::BTreeSet;

use super::java_file::JavaFile;
use super::scan::{self, Scanned};
use super::{notebook, typescript};
use crate::engine::bots::content::File;
use crate::engine::bots::{Language, paths};

/// An opening book may be written as source, with a million strings that name no file.
const MAX_NAMES: usize = 5_000;

pub struct Source {
    pub name: String,
    pub language: Language,
    /// It has a `main`, or in a script the guard that stands for one.
    pub has_main: bool,
    /// It holds words of the protocol.
    pub uses_protocol: bool,
    /// Files that it may import. Most of these names do not exist.
    pub imports: BTreeSet<String>,
    /// Its strings, some of which may name files.
    pub strings: Vec<String>,
    /// It works only as a module: an ES module, or Python with relative imports.
    pub is_module: bool,
    /// It is Python that calls nothing and has no loop at its top level.
    pub only_defines: bool,
    /// In C and C++, the heads of the functions that no other file of its program may define.
    pub functions: BTreeSet<String>,
    pub java: Option<JavaFile>,
}

/// The language in which a source file or a header is read.
pub fn language_of(name: &str) -> Option<Language> {
    match name {
        _ if is_header(name) => Some(Language::Cpp),
        _ if notebook::is_notebook(name) => Some(Language::Python),
        _ if typescript::is_typescript(name) => Some(Language::JavaScript),
        _ => Language::of_file(name),
    }
}

/// Those of a file's strings that may name another file.
pub fn may_name_files(mut strings: Vec<String>) -> Vec<String> {
    strings.retain(|string| (1..256).contains(&string.len()));
    if strings.len() > MAX_NAMES {
        strings.retain(|string| string.contains('.'));
        strings.truncate(MAX_NAMES);
    }
    strings
}

pub fn is_header(name: &str) -> bool {
    matches!(paths::extension(name).as_str(), "h" | "hpp" | "hh" | "hxx")
}

pub fn uses_protocol(text: &str) -> bool {
    ["turn_id", "MOVE;", "freeplay"].iter().any(|word| text.contains(word))
}

impl Source {
    pub fn read(file: &File, language: Language) -> Source {
        let is_notebook = notebook::is_notebook(&file.name);
        let text = if is_notebook { notebook::code(file) } else { file.text() };
        let mut scanned = Scanned::of(&text, language);
        scanned.strings.retain(|string| (1..256).contains(&string.len()));
        let tokens = scanned.tokens();
        let mut source = Source {
            name: file.name.clone(),
            language,
            has_main: false,
            uses_protocol: uses_protocol(&text),
            imports: BTreeSet::new(),
            strings: Vec::new(),
            is_module: false,
            only_defines: false,
            functions: BTreeSet::new(),
            java: None,
        };
        match language {
            Language::Python => source.read_python(&scanned),
            Language::JavaScript => source.read_javascript(&scanned, &tokens),
            Language::C | Language::Cpp => source.read_c(&scanned, &tokens),
            Language::Rust => source.read_rust(&tokens),
            Language::Go => source.has_main = scan::contains(&tokens, &["func", "main", "("]),
            Language::Java => {
                let java = JavaFile::read(&file.name, &scanned, &tokens);
                source.has_main = java.main_class.is_some();
                source.java = Some(java);
            }
        }
        source.strings = may_name_files(scanned.strings);
        source
    }

    fn import(&mut self, folder: &str, base: &str, endings: &[&str]) {
        let names = endings.iter().map(|ending| paths::join(folder, &format!("{base}{ending}")));
        self.imports.extend(names.take(MAX_NAMES - self.imports.len()).filter_map(paths::inside));
    }

    fn folder(&self) -> String {
        paths::parent(&self.name).to_owned()
    }

    fn read_python(&mut self, scanned: &Scanned) {
        self.has_main = scanned.strings.iter().any(|string| string == "__main__")
            || paths::stem(&self.name) == "__main__";
        let runs = |line: &str| {
            let tokens = scan::tokens(line);
            let is_call = tokens.iter().find(|it| **it != "." && !scan::is_word(it)) == Some(&"(")
                && matches!(tokens.get(1), Some(&("(" | ".")));
            is_call || matches!(tokens.first(), Some(&("for" | "while" | "with" | "try" | "if")))
        };
        let mut top_level = scanned.lines().filter(|line| line.starts_with(char::is_alphabetic));
        self.only_defines = !top_level.any(runs);
        for statement in scanned.lines().flat_map(|line| line.split([';', ':'])) {
            let words: Vec<&str> =
                statement.split([' ', '\t', ',', '(', ')']).filter(|it| !it.is_empty()).collect();
            match words[..] {
                ["import", ref modules @ ..] => {
                    modules.iter().for_each(|module| self.import_module(module));
                }
                ["from", package, "import", ref names @ ..] => {
                    self.is_module |= package.starts_with('.');
                    self.import_module(package);
                    for name in names {
                        self.import_module(&format!("{package}.{name}"));
                    }
                }
                _ => {}
            }
        }
    }

    fn import_module(&mut self, module: &str) {
        let folder = self.folder();
        let mut path = String::new();
        for part in module.split('.').filter(|part| scan::is_word(part)).take(16) {
            path = paths::join(&path, part);
            for root in [folder.as_str(), paths::parent(&folder), ""] {
                self.import(root, &path, &[".py", "/__init__.py"]);
            }
        }
    }

    fn read_javascript(&mut self, scanned: &Scanned, tokens: &[&str]) {
        self.has_main = scan::contains(tokens, &["require", ".", "main"]);
        let is_module_line = |line: &str| match scan::tokens(line)[..] {
            ["import", next, ..] => next != "(",
            ["export", next, ..] => next != ":",
            _ => false,
        };
        self.is_module = scanned.lines().any(is_module_line);
        let folder = self.folder();
        for path in scanned.strings.iter().filter(|string| string.starts_with('.')) {
            self.import(&folder, path, &["", ".js", ".json", "/index.js"]);
            if typescript::is_typescript(&self.name) {
                typescript::meant_by(path).iter().for_each(|it| self.import(&folder, it, &[""]));
            }
        }
    }

    fn read_c(&mut self, scanned: &Scanned, tokens: &[&str]) {
        let declares_main = |window: &[&str]| {
            let follows_type = matches!(window[0], "int" | "void" | "signed" | "int32_t" | "auto");
            window[1..] == ["main", "("] && (follows_type || matches!(window[0], ">" | "}" | "\""))
        };
        self.has_main = !is_header(&self.name) && tokens.windows(3).any(declares_main);
        self.functions = external_functions(scanned);
        let folder = self.folder();
        for path in scanned.strings.iter().filter(|string| language_of(string).is_some()) {
            let base = path.rsplit_once('.').map_or(path.as_str(), |(base, _)| base);
            for root in [&folder, "include", "src", ""] {
                self.import(root, path, &[""]);
                self.import(root, base, &[".c", ".cpp", ".cc"]);
            }
        }
    }

    fn read_rust(&mut self, tokens: &[&str]) {
        self.has_main = scan::contains(tokens, &["fn", "main", "("])
            && paths::file_name(&self.name) != "build.rs";
        let folder = self.folder();
        let own_folder = paths::join(&folder, paths::stem(&self.name));
        for window in tokens.windows(3) {
            if let ["mod", module, ";"] = window {
                self.import(&folder, module, &[".rs", "/mod.rs"]);
                self.import(&own_folder, module, &[".rs", "/mod.rs"]);
            }
        }
    }
}

/// The head of each function that is defined outside all braces, as in `int pick ( )`.
fn external_functions(scanned: &Scanned) -> BTreeSet<String> {
    let code = scanned.lines().filter(|line| !line.trim_start().starts_with('#'));
    let (mut heads, mut head, mut depth) = (BTreeSet::new(), Vec::new(), 0_usize);
    for token in code.flat_map(scan::tokens) {
        let is_local = |it: &&str| matches!(*it, "static" | "inline" | "template" | "constexpr");
        if token == "{" && head.contains(&"(") && !head.iter().any(is_local) {
            heads.insert(head.join(" "));
        }
        depth = (depth + usize::from(token == "{")).saturating_sub(usize::from(token == "}"));
        match token {
            "{" | "}" | ";" => head.clear(),
            _ if depth == 0 => head.push(token),
            _ => {}
        }
    }
    heads
}
