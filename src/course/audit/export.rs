//! The students' source as JPlag and Dolos take it, with the kits as base code.

use std::fs;
use std::path::Path;

use super::Submission;
use super::program::language_of;
use crate::course::kits::kit_files;
use crate::engine::bots::{Language, paths};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::{file_name, to_csv};

/// Lists the commands to run, and marks the folder as an export that may be replaced.
pub const COMMANDS: &str = "compare-commands.txt";

/// The tools' names for a language, and the extension that both accept for it.
fn spellings(language: Language) -> [&'static str; 3] {
    match language {
        Language::Python => ["python3", "python", "py"],
        Language::Java => ["java", "java", "java"],
        Language::JavaScript => ["javascript", "javascript", "js"],
        Language::C => ["c", "c", "c"],
        Language::Cpp => ["cpp", "cpp", "cpp"],
        Language::Go => ["go", "go", "go"],
        Language::Rust => ["rust", "rust", "rs"],
    }
}

pub fn is_export(folder: &Path) -> bool {
    folder.join(COMMANDS).is_file()
}

/// Gives the commands that compare the sources, to be run in `folder`.
pub fn export(bots: &[&Submission], folder: &Path) -> Result<Vec<String>> {
    fs::create_dir_all(folder).writing(folder)?;
    if !is_export(folder) && folder.read_dir().reading(folder)?.next().is_some() {
        return Err(Error::input(format!(
            "{} holds other files; give --export a new folder",
            folder.display()
        )));
    }
    write(&folder.join(COMMANDS), "")?;
    for earlier in ["jplag", "dolos"].map(|it| folder.join(it)).iter().filter(|it| it.exists()) {
        fs::remove_dir_all(earlier).writing(earlier)?;
    }
    let mut commands = Vec::new();
    for language in Language::ALL {
        let authors: Vec<_> = bots.iter().filter(|bot| bot.language() == Some(language)).collect();
        if authors.is_empty() {
            continue;
        }
        let [jplag, dolos, extension] = spellings(language);
        let (for_jplag, for_dolos) = (format!("jplag/{jplag}"), format!("dolos/{dolos}"));
        let place = |tool: &str, name: String| folder.join(tool).join(name);

        // Dolos compares single files, and takes only one as base code.
        let mut base_code = String::new();
        let kit = kit_files(language)?;
        for file in kit.iter().filter(|file| language_of(&file.name).is_some()) {
            let name = format!("base-code/{}/{}/{}", file.release, file.part, file.name);
            write(&place(&for_jplag, name), &file.text)?;
            base_code += &file.text;
        }
        write(&place(&for_dolos, format!("base-code.{extension}")), base_code)?;
        let mut info = vec![vec!["filename".into(), "full_name".into()]];
        for bot in &authors {
            let (owner, mut joined) = (file_name(&bot.entrant.name), String::new());
            for (file, _) in bot.sources() {
                let (text, own) = (file.text(), paths::extension(&file.name));
                let name = match own.as_str() {
                    "mjs" | "cjs" => format!("{}.js", file.name),
                    _ => file.name.clone(),
                };
                write(&place(&for_jplag, format!("submissions/{owner}/{name}")), &text)?;
                joined += &(text + "\n");
            }
            let name = format!("submissions/{owner}.{extension}");
            write(&place(&for_dolos, name.clone()), joined)?;
            info.push(vec![name, crate::course::sheet::text_cell(&bot.entrant.name)]);
        }
        write(&place(&for_dolos, "info.csv".into()), to_csv(info)?)?;
        // Both tools refuse to compare one submission alone.
        if authors.len() > 1 {
            commands.extend([
                format!("java -jar jplag.jar -l {jplag} -bc {for_jplag}/base-code -r {jplag} {for_jplag}/submissions"),
                format!("dolos run -l {dolos} -i {for_dolos}/base-code.{extension} {for_dolos}/info.csv"),
            ]);
        }
    }
    write(&folder.join(COMMANDS), commands.join("\n") + "\n")?;
    Ok(commands)
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).and_then(|()| fs::write(path, contents)).writing(path)
}
