//! Bots that come ready to run: jars, class files, executables and scripts.

use std::io::Read;

use super::{DetectError, Recipe};
use crate::engine::bots::content::{Data, File, Format, MAX_SOURCE, Tree};
use crate::engine::bots::{Language, paths, toolchain};
use crate::support::text::decode_text;

pub const THIS_SYSTEM: &str = match (cfg!(windows), cfg!(target_os = "macos")) {
    (true, _) => "Windows",
    (_, true) => "macOS",
    _ => "Linux",
};

pub fn recipe(tree: &Tree, file: &File) -> Result<Recipe, DetectError> {
    let mut recipe = Recipe::for_file(&file.name, None);
    let run = match main_class(file) {
        Some(class) => {
            let root = file.name.strip_suffix(&format!("{class}.class")).unwrap_or_default();
            let class_path = class_path(vec![root.to_owned()], tree);
            vec!["java".into(), "-cp".into(), class_path, class.replace('/', ".")]
        }
        None if paths::extension(&file.name) == "jar" && !is_runnable_jar(file) => {
            return Err(DetectError::Nothing(format!(
                "{} is not a jar with a Main-Class; export it as a runnable jar",
                file.name
            )));
        }
        None => {
            let mut run = interpreter(file).map_err(DetectError::Nothing)?;
            run.push(format!("./{}", file.name));
            run
        }
    };
    recipe.language = Language::of_program(&run[0]);
    recipe.run = Some(run);
    Ok(recipe)
}

/// The words that go in front of a file to run it: none for a program of this system.
pub fn interpreter(file: &File) -> Result<Vec<String>, String> {
    let extension = paths::extension(&file.name);
    let by_extension = match (Language::of_file(&file.name), extension.as_str()) {
        (Some(language @ (Language::Python | Language::JavaScript)), _) => vec![language.program()],
        (_, "jar") => vec!["java", "-jar"],
        // Most scripts without a first line were tried in bash.
        (_, "sh") if toolchain::on_path("bash").is_some() => vec!["bash"],
        _ => toolchain::interpreter_for(&extension).into_iter().collect(),
    };
    match file.format() {
        Format::Executable(system) if system == THIS_SYSTEM => Ok(Vec::new()),
        Format::Executable(system) => Err(format!(
            "{} is a program for {system}, and this is {THIS_SYSTEM}; give its source instead",
            file.name
        )),
        Format::Script => {
            shebang(file).ok_or_else(|| format!("the #! line of {} names no program", file.name))
        }
        _ if !by_extension.is_empty() => Ok(by_extension.into_iter().map(str::to_owned).collect()),
        _ => Err(format!("{} is not a source file, a jar, a program or a #! script", file.name)),
    }
}

fn shebang(file: &File) -> Option<Vec<String>> {
    let head = file.head(1024);
    let (line, _) = decode_text(file.label(), head.split(|byte| b"\n\r\0".contains(byte)).next()?);
    let line = line.split_once("#!")?.1;
    let mut words: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
    if paths::file_name(words.first()?) == "env" {
        words.remove(0);
        words.drain(..words.iter().take_while(|word| word.starts_with('-')).count());
    }
    let program = words.first_mut()?;
    // An author's own path to Python means nothing here, and a relative one could lead in a circle.
    let is_language = Language::of_program(program).is_some();
    if is_language && !toolchain::is_private_python(program.as_ref()) || !program.starts_with('/') {
        *program = paths::file_name(program).to_owned();
    }
    Some(words)
}

/// The Python that the file's `#!` line names, if that is a virtualenv or the like on this machine.
pub fn virtualenv_of(file: &File) -> Option<String> {
    let words = (file.format() == Format::Script).then(|| shebang(file))??;
    words.into_iter().next().filter(|program| toolchain::is_private_python(program.as_ref()))
}

/// These folders, then every jar in the bot.
pub fn class_path(mut folders: Vec<String>, tree: &Tree) -> String {
    // `javac` fails on a damaged jar even if nothing in it is used.
    let jars = tree.files.iter().filter(|it| paths::extension(&it.name) == "jar");
    folders.extend(jars.filter(|jar| open_jar(jar).is_some()).map(|jar| jar.name.clone()));
    let parts =
        folders.iter().map(|it| if it.is_empty() { ".".into() } else { paths::argument(it) });
    parts.collect::<Vec<_>>().join(paths::LIST_SEPARATOR)
}

pub fn open_jar(file: &File) -> Option<zip::ZipArchive<std::io::BufReader<std::fs::File>>> {
    let Data::Disk(path) = &file.data else { return None };
    zip::ZipArchive::new(std::io::BufReader::new(std::fs::File::open(path).ok()?)).ok()
}

pub fn is_runnable_jar(file: &File) -> bool {
    main_class_in(file).is_some()
}

/// The class that a jar's manifest names as its start.
pub fn main_class_in(file: &File) -> Option<String> {
    let mut manifest = Vec::new();
    if let Some(mut jar) = open_jar(file)
        && let Ok(entry) = jar.by_name("META-INF/MANIFEST.MF")
    {
        let _ = entry.take(MAX_SOURCE).read_to_end(&mut manifest);
    }
    // A long line goes on in the next, after a space.
    let manifest = String::from_utf8_lossy(&manifest).replace("\r\n", "\n").replace("\n ", "");
    let mut entries = manifest.split(['\r', '\n']).filter_map(|line| line.split_once(':'));
    Some(entries.find(|(key, _)| key.eq_ignore_ascii_case("main-class"))?.1.trim().to_owned())
}

/// The name, with `/`, of a compiled class that has a `main`.
pub fn main_class(file: &File) -> Option<String> {
    if paths::extension(&file.name) != "class" {
        return None;
    }
    let bytes = file.head(MAX_SOURCE);
    let number =
        |at: usize| Some(usize::from(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?)));
    // Where each constant starts, as in chapter 4.4 of the JVM specification. They count from 1.
    let (mut starts, mut at) = (vec![0], 10);
    while starts.len() < number(8)? {
        starts.push(at);
        at += match bytes.get(at)? {
            1 => 3 + number(at + 1)?,
            5 | 6 => {
                starts.push(at);
                9
            }
            7 | 8 | 16 | 19 | 20 => 3,
            15 => 4,
            _ => 5,
        };
    }
    let text = |&start: &usize| {
        bytes.get(start + 3..start + 3 + number(start + 1)?).filter(|_| bytes[start] == 1)
    };
    let has = |wanted: &[u8]| starts.iter().any(|start| text(start) == Some(wanted));
    let class = starts.get(number(at + 2)?)?;
    let name = text(starts.get(number(class + 1)?)?)?;
    (has(b"main") && has(b"([Ljava/lang/String;)V"))
        .then(|| String::from_utf8_lossy(name).replace('\0', ""))
}
