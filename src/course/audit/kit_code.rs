//! Telling the kits' code from a student's own.

use std::collections::HashSet;

use super::program::{Program, SourceFile, language_of};
use super::units::{Unit, hash};
use crate::course::kits::{KitFile, KitPart, kit_files};
use crate::engine::bots::Language;
use crate::support::error::Result;

/// This many tokens in a row that a kit has too are the kit's, even in a function that was changed.
const RUN_OF_TOKENS: usize = 16;

#[derive(Default)]
pub struct KitCode {
    /// Each starter and sample, as the entry of a program.
    bots: Vec<(KitPart, Program)>,
    shapes: HashSet<u64>,
    library_shapes: HashSet<u64>,
    runs: HashSet<u64>,
}

impl KitCode {
    pub fn of_every_release() -> Result<KitCode> {
        let mut code = KitCode::default();
        for language in Language::ALL {
            kit_files(language)?.iter().for_each(|file| code.add(file));
        }
        Ok(code)
    }

    pub fn add(&mut self, file: &KitFile) {
        let Some(language) = language_of(&file.name) else { return };
        let source = SourceFile::new(&file.name, &file.text, language);
        for unit in &source.units {
            self.shapes.insert(unit.shape);
            self.library_shapes.extend((file.part == KitPart::Library).then_some(unit.shape));
            self.runs.extend(unit.tokens.windows(RUN_OF_TOKENS).map(hash));
        }
        if file.part != KitPart::Library {
            self.bots.push((file.part, Program::new(vec![source], Some(&file.name))));
        }
    }

    /// Whether a unit says nothing of how the bot plays: it is the board or the protocol, or a
    /// starter's function that was left lying.
    pub fn is_background(&self, program: &Program, unit: &Unit) -> bool {
        self.library_shapes.contains(&unit.shape)
            || self.shapes.contains(&unit.shape) && program.never_calls(unit)
    }

    /// How many of a unit's tokens are not from a kit.
    pub fn own_tokens(&self, unit: &Unit) -> usize {
        if self.shapes.contains(&unit.shape) {
            return 0;
        }
        let mut is_own = vec![true; unit.tokens.len()];
        for (at, run) in unit.tokens.windows(RUN_OF_TOKENS).enumerate() {
            if self.runs.contains(&hash(run)) {
                is_own[at..at + RUN_OF_TOKENS].fill(false);
            }
        }
        is_own.into_iter().filter(|&it| it).count()
    }

    /// The evidence, if the program is a starter or a sample bot with nothing added that it runs.
    pub fn untouched(&self, program: &Program) -> Option<String> {
        let candidates = program.files.iter().take(if program.has_entry { 1 } else { usize::MAX });
        let mut pairs = candidates.flat_map(|file| self.bots.iter().map(move |bot| (file, bot)));
        let (entry, (part, _)) = pairs.find(|(file, (_, kit))| {
            let is_in_file =
                |unit| file.units.iter().any(|theirs| kit.is_renamed(unit, program, theirs));
            kit.files[0].language == file.language && kit.units().all(is_in_file)
        })?;

        // Beside the library, a file that an untouched entry does not use is just junk.
        let is_library = |file: &SourceFile| {
            let mut functions = file.units.iter().filter(|unit| unit.function.is_some());
            functions.any(|unit| self.library_shapes.contains(&unit.shape))
        };
        let can_tell = program.has_entry && program.files.iter().any(is_library);
        let is_run = |file: &&SourceFile| file.name == entry.name || is_library(file) || !can_tell;
        let mut units = program.files.iter().filter(is_run).flat_map(|file| &file.units);
        units.all(|unit| self.shapes.contains(&unit.shape) || program.never_calls(unit)).then(
            || {
                let what = if *part == KitPart::Sample { "sample bot" } else { "starter kit" };
                format!(
                    "{} is the {} {what}, with nothing changed but names, comments or layout.",
                    entry.name, entry.language
                )
            },
        )
    }
}
