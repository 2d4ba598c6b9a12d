//! `kalah audit`: what a person should look at before grades are released. It changes no grade.

mod copies;
mod export;
mod kit_code;
mod program;
mod referee;
#[cfg(test)]
mod tests;
mod thrown_games;
mod tokens;
mod units;

use std::collections::BTreeSet;
use std::path::Path;

use copies::{Code, MOST_NAMED, find_copies};
pub use export::is_export;
use kit_code::KitCode;
use program::{Program, SourceFile, language_of};
use serde::Serialize;

use super::aliases::public_bots;
use super::is_staff;
use super::names::listed;
use super::publish::is_published;
use super::sheet::{text_cell, to_csv};
use crate::engine::bots::{File, Language, StoredFiles, junk};
use crate::support::error::{Error, Result};
use crate::support::text::{counted, shell_word};
use crate::support::{atomic, parallel};
use crate::tournament::manifest::Entrant;
use crate::tournament::review::Reviews;
use crate::tournament::store::run::Run;

pub const AUDIT: &str = "audit.csv";
/// No more of one bot's source is compared, so that a vendored library cannot fill the memory.
const MAX_SOURCE_BYTES: u64 = 1 << 20;
const MAX_SOURCE_FILES: usize = 1_000;
/// The evidence says that a copy of fewer tokens may be chance.
const FEW_TOKENS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Copy,
    Starter,
    CarriesReferee,
    ThrownGames,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub finding: Kind,
    pub bot: String,
    /// The bot that it is a copy of, or that it lost to.
    pub other: Option<String>,
    pub evidence: String,
}

#[derive(Default, Serialize)]
pub struct Audit {
    /// How many students' bots were looked at.
    pub bots: usize,
    pub findings: Vec<Finding>,
    /// A sentence on each thing that could not be checked.
    pub skipped: Vec<String>,
    /// After an export: the commands that compare the sources.
    pub commands: Vec<String>,
}

struct Submission<'a> {
    entrant: &'a Entrant,
    /// The staff's bots get no findings, but a student's may be a copy of one.
    is_student: bool,
    stored: StoredFiles,
}

impl Submission<'_> {
    fn sources(&self) -> impl Iterator<Item = (&File, Language)> {
        let is_vendored = |file: &File| {
            file.name.split('/').any(|it| it == "node_modules" || junk::is_dropped_on_import(it))
        };
        let own = self.stored.files.iter().filter(move |file| !is_vendored(file));
        own.filter_map(|file| Some((file, language_of(&file.name)?)))
    }

    /// That of its entry, or else of its largest source file that is no header.
    fn language(&self) -> Option<Language> {
        let is_entry = |file: &File| self.stored.entry.as_ref() == Some(&file.name);
        let rank =
            |file: &File| (is_entry(file), Language::of_file(&file.name).is_some(), file.size);
        self.sources().max_by_key(|(file, _)| rank(file)).map(|(_, language)| language)
    }

    /// Also says whether that is all of its source. The entry and small files are read first.
    fn program(&self) -> (Program, bool) {
        let (entry, mut bytes) = (self.stored.entry.as_deref(), 0);
        let mut sources: Vec<_> = self.sources().collect();
        sources.sort_by_key(|(file, _)| (Some(&*file.name) != entry, file.size));
        let fitting = sources.iter().take(MAX_SOURCE_FILES).take_while(|(file, _)| {
            bytes += file.size;
            bytes <= MAX_SOURCE_BYTES
        });
        let files: Vec<_> =
            fitting.map(|(file, it)| SourceFile::new(&file.name, &file.text(), *it)).collect();
        let is_whole = files.len() == sources.len() && !files.is_empty();
        (Program::new(files, entry), is_whole)
    }
}

/// Audits a run and writes `audit.csv`, and the input of JPlag and Dolos if a folder is given.
pub fn write_audit(run_folder: &Path, export_to: Option<&Path>) -> Result<Audit> {
    let run = Run::open(run_folder)?;
    if is_published(run.manifest()) {
        return Err(Error::input(format!(
            "{} is a published copy, which has no source; audit the run that it was made from",
            run_folder.display()
        )));
    }
    let mut audit = Audit::default();
    let bots = audit.read_bots(&run)?;
    if let Some(folder) = export_to {
        let students: Vec<_> = bots.iter().filter(|bot| bot.is_student).collect();
        audit.commands = export::export(&students, folder)?;
    }
    audit.examine(&run, &bots)?;
    let header = ["bot", "other", "finding", "evidence"].map(String::from).to_vec();
    let rows = audit.findings.iter().map(|Finding { finding, bot, other, evidence }| {
        let cells = [bot, other.as_deref().unwrap_or_default(), &finding.to_string(), evidence];
        cells.map(text_cell).to_vec()
    });
    atomic::write(&run_folder.join(AUDIT), &to_csv(std::iter::once(header).chain(rows))?)?;
    Ok(audit)
}

/// The findings of a run. Nothing is written.
pub fn findings(run_folder: &Path) -> Result<Vec<Finding>> {
    let (run, mut audit) = (Run::open(run_folder)?, Audit::default());
    let bots = audit.read_bots(&run)?;
    audit.examine(&run, &bots).map(|()| audit.findings)
}

impl Audit {
    /// One for each entrant, in order.
    fn read_bots<'a>(&mut self, run: &'a Run) -> Result<Vec<Submission<'a>>> {
        let entrants = &run.manifest().entrants;
        let copies = parallel::try_map(entrants, |it| StoredFiles::of(run.folder(), &it.into()))?;
        let (mut bots, mut lost) = (Vec::new(), Vec::new());
        for (entrant, stored) in entrants.iter().zip(copies) {
            let is_student = !is_staff(run.manifest(), entrant) && !entrant.is_forgotten();
            lost.extend((is_student && stored.is_none()).then_some(&entrant.name));
            bots.push(Submission { entrant, is_student, stored: stored.unwrap_or_default() });
        }
        self.skip("The run has no copy of these bots, so their files were not checked", &lost);
        self.bots = bots.iter().filter(|bot| bot.is_student).count();
        Ok(bots)
    }

    fn examine(&mut self, run: &Run, bots: &[Submission]) -> Result<()> {
        self.compare_sources(bots)?;
        let carried = parallel::try_map(bots, |bot| referee::carried_referee(&bot.stored.files))?;
        for (bot, file) in bots.iter().zip(carried) {
            let Some(file) = file else { continue };
            self.add(
                Kind::CarriesReferee,
                bot,
                None,
                format!("Its file {file} is a kalah binary."),
            );
        }
        self.compare_play(run, bots)?;
        self.findings.sort();
        Ok(())
    }

    fn compare_sources(&mut self, bots: &[Submission]) -> Result<()> {
        let kits = KitCode::of_every_release()?;
        let programs = parallel::try_map(bots, |bot| Ok(bot.program()))?;
        let code: Vec<Code> = programs.iter().map(|(it, _)| Code::of(it, &kits)).collect();
        let mut unread = Vec::new();
        for (place, (bot, mut others)) in bots.iter().zip(find_copies(&code)).enumerate() {
            let (program, is_whole) = &programs[place];
            if let Some(evidence) = kits.untouched(program).filter(|_| *is_whole) {
                self.add(Kind::Starter, bot, None, evidence);
                continue;
            }
            // A jar, or source in another language, can at least be the same file.
            let is_program = bot.stored.files.iter().any(|it| !junk::is_document(&it.name));
            let twins = (0..bots.len()).filter(|&it| bots[it].entrant.hash == bot.entrant.hash);
            if !is_whole && is_program {
                unread.extend(bot.is_student.then_some(&bot.entrant.name));
                others.extend(twins.filter(|&twin| twin != place));
            }
            // A bot that is entered twice, once with --against, is no copy of itself.
            others.retain(|&it| bots[it].is_student || !bot.is_entered_again_as(&bots[it]));
            if let Some(&first) = others.first() {
                let evidence = copy_evidence(bots, &code, place, &others);
                self.add(Kind::Copy, bot, Some(&bots[first]), evidence);
            }
        }
        self.skip(
            "These bots have no source in a kit's language, or over 1 MiB or 1,000 files of it, so a disguised copy may be missed",
            &unread,
        );
        Ok(())
    }

    fn compare_play(&mut self, run: &Run, bots: &[Submission]) -> Result<()> {
        let command = format!("`kalah review {}`", shell_word(&run.folder().to_string_lossy()));
        let Some(reviews) = Reviews::load(run)? else {
            self.skipped.push(format!(
                "Thrown games were not looked for, because the run has no review. Run {command} first."
            ));
            return Ok(());
        };
        if reviews.unreviewed() > 0 {
            self.skipped.push(format!(
                "The search for thrown games left out {} with no review. Run {command} again.",
                counted(reviews.unreviewed(), "game")
            ));
        }
        // A classmate may also be an --against bot.
        let is_student: Vec<bool> = public_bots(run, &[]).into_iter().map(|it| !it).collect();
        for it in thrown_games::find_thrown_games(run, &reviews, &is_student)? {
            self.add(Kind::ThrownGames, &bots[it.bot], Some(&bots[it.opponent]), it.evidence);
        }
        Ok(())
    }

    fn add(
        &mut self,
        finding: Kind,
        bot: &Submission,
        other: Option<&Submission>,
        evidence: String,
    ) {
        if bot.is_student {
            let (bot, other) = (bot.entrant.name.clone(), other.map(|it| it.entrant.name.clone()));
            self.findings.push(Finding { finding, bot, other, evidence });
        }
    }

    fn skip(&mut self, why: &str, bots: &[&String]) {
        self.skipped.extend((!bots.is_empty()).then(|| format!("{why}: {}.", listed(bots, 10))));
    }
}

impl Submission<'_> {
    /// The second entry of one folder is named by a longer part of its path, or by a number.
    fn is_entered_again_as(&self, other: &Submission) -> bool {
        let (own, theirs) = (&self.entrant.name, &other.entrant.name);
        self.entrant.hash == other.entrant.hash && (own.contains(theirs) || theirs.contains(own))
    }
}

fn copy_evidence(
    bots: &[Submission],
    code: &[Code],
    place: usize,
    others: &BTreeSet<usize>,
) -> String {
    let names: Vec<&str> = others.iter().map(|&it| &*bots[it].entrant.name).collect();
    let first = others.first().copied().unwrap_or(place);
    let (own, theirs) = (&code[place], &code[first]);
    let tokens = own.own_tokens.min(theirs.own_tokens);
    let mut evidence = match bots[place].entrant.hash == bots[first].entrant.hash {
        true => format!("Its files are those of {}, byte for byte.", names[0]),
        false => format!(
            "Apart from names, comments and layout, {} in its {} are the same as in {} of {}. The kit's code is not counted.",
            counted(tokens, "token"),
            listed(&own.files, 3),
            listed(&theirs.files, 3),
            names[0]
        ),
    };
    if (1..FEW_TOKENS).contains(&tokens) {
        evidence += " So little code may be the same by chance.";
    }
    if names.len() > 1 {
        let more = if names.len() > MOST_NAMED { " and others" } else { "" };
        let named = names[1..names.len().min(MOST_NAMED)].join(", ");
        evidence += &format!(" It also matches {named}{more}.");
    }
    evidence
}
