//! The kits that `kalah new` writes, and the sample bots. Both hold the boards in `agents/`.

mod catalogue;
mod own_rules;
mod released;

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::engine::bots::{self, BotSpec, Language};
use crate::support::error::{Error, IoContext, Result};
use catalogue::{Kit, MEANINGS, kit};
pub use released::{KitFile, KitPart, kit_files};

/// A bot that was just started.
pub struct NewBot {
    pub files: Vec<&'static str>,
    /// The file to edit.
    pub edit: &'static str,
    pub function: &'static str,
}

/// Writes a kit into a folder that is new, or holds only hidden files such as `.git`. With
/// `own_rules`, the kit leaves the sowing to the student.
pub fn create(language: Language, own_rules: bool, folder: &Path) -> Result<NewBot> {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    let in_use = entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    if in_use || folder.is_file() {
        return Err(Error::input(format!(
            "{} already {}, and nothing was written. Choose another name for the new bot's folder.",
            folder.display(),
            if in_use { "holds files" } else { "exists" }
        )));
    }
    fs::create_dir_all(folder).writing(folder)?;
    let kit = kit(language);
    let (sources, readme, function) = match own_rules {
        true => (own_rules::files(language).to_vec(), own_rules::readme(language), "sow"),
        false => (with_library(kit, kit.starter), readme(kit), kit.function),
    };
    let mut files = Vec::new();
    for (name, text) in sources.into_iter().chain([("README.md", &*readme)]) {
        let path = folder.join(name);
        fs::File::create_new(&path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .writing(&path)?;
        files.push(name);
    }
    Ok(NewBot { files, edit: kit.file, function })
}

/// The sample bots whose language is installed, and a sentence about each that is left out.
pub fn samples() -> Result<(Vec<BotSpec>, Vec<String>)> {
    let (mut specs, mut left_out) = (Vec::new(), Vec::new());
    for language in Language::ALL {
        let kit = kit(language);
        let name = format!("{}-{}", language.name(), kit.strategy);
        let spec = BotSpec::embedded(&name, &with_library(kit, kit.sample));
        match bots::missing_language(&spec)? {
            Some(why) => left_out.push(format!("{name}: {why}")),
            None => specs.push(spec),
        }
    }
    Ok((specs, left_out))
}

fn with_library<'a>(kit: &Kit, bot: &'a str) -> Vec<(&'static str, &'a str)> {
    [&[(kit.file, bot)], kit.library].concat()
}

fn readme(kit: &Kit) -> String {
    let rows =
        kit.examples.iter().zip(MEANINGS).map(|(code, what)| format!("| `{code}` | {what} |"));
    include_str!("starters/README.md")
        .replace("{function}", kit.function)
        .replace("{file}", kit.file)
        .replace("{table}", &rows.collect::<Vec<_>>().join("\n"))
        .replace("{swap}", kit.swap)
        .replace("{debug}", kit.debug)
}
