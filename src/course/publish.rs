//! `kalah publish`: a copy of a run in which no student can be recognised.

use std::fs;
use std::path::{Path, PathBuf};

use mancala_referee::record::{Fault, GameRecord};
use serde::Serialize;

use super::aliases::Aliases;
use super::is_staff;
use super::sheet::{text_cell, to_csv};
use crate::engine::planned_game::PlannedGame;
use crate::support::error::{Error, IoContext, Result};
use crate::support::{atomic, layout};
use crate::tournament::manifest::{BuildStatus, Entrant, Manifest};
use crate::tournament::plan::Plan;
use crate::tournament::scoring::Standings;
use crate::tournament::seed;
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::run::{Run, read_plan, write_plan};
use crate::tournament::{results, review};

/// In the run's own folder: which bot has which alias.
pub const ALIASES: &str = "aliases.csv";
/// The `kind` of every entrant's `source` in a published run.
const PUBLISHED: &str = "published";
const WITHHELD: &str = "The details are for that bot's author.";

#[derive(Serialize)]
pub struct Published {
    pub folder: String,
    pub games: usize,
    pub aliases: Vec<Alias>,
}

#[derive(Serialize)]
pub struct Alias {
    pub bot: String,
    pub alias: String,
}

pub fn is_published(manifest: &Manifest) -> bool {
    manifest.entrants.iter().all(|entrant| entrant.source["kind"] == PUBLISHED)
}

pub fn publish(
    run_folder: &Path,
    out: &Path,
    write_report: fn(&Run) -> Result<PathBuf>,
) -> Result<Published> {
    if is_published(read_plan(run_folder)?.manifest()) {
        return Err(Error::input(format!("{} is a published copy already", run_folder.display())));
    }
    let _lock = RunLock::acquire(run_folder)?;
    let run = Run::open(run_folder)?;
    prepare_folder(out)?;
    let aliases = Aliases::open(&run)?;
    let plan = Plan::new(anonymous_manifest(run.manifest(), &aliases)).map_err(Error::host)?;
    write_plan(out, &plan)?;
    write_games(&run, &aliases, &Run::unplayed(out, plan.clone()))?;
    let copy = Run::with_plan(out, plan)?;
    results::write_files(&copy, &Standings::of(&copy))?;
    write_report(&copy)?;

    let entrants = run.manifest().entrants.iter().enumerate();
    let students = entrants.filter(|(_, entrant)| !is_staff(run.manifest(), entrant));
    let table: Vec<Alias> = students
        .map(|(at, it)| Alias { bot: it.name.clone(), alias: aliases.name(at).into() })
        .collect();
    let rows = table.iter().map(|it| vec![text_cell(&it.bot), it.alias.clone()]);
    let csv = to_csv(std::iter::once(vec!["bot".into(), "alias".into()]).chain(rows))?;
    atomic::write(&run_folder.join(ALIASES), &csv)?;
    warn_of_guessable_seeds(run.manifest());
    Ok(Published {
        folder: out.to_string_lossy().into_owned(),
        games: copy.played(),
        aliases: table,
    })
}

/// The folder is handed out whole, so it must be new, empty, or an earlier publication.
fn prepare_folder(out: &Path) -> Result<()> {
    fs::create_dir_all(out).writing(out)?;
    let paths = out.read_dir().reading(out)?.flatten().map(|entry| entry.path());
    // A publication that was killed may have left a draft.
    let (drafts, others): (Vec<_>, Vec<_>) = paths.partition(|path| atomic::is_draft(path));
    if others.is_empty() || read_plan(out).is_ok_and(|plan| is_published(plan.manifest())) {
        // A review of the earlier copy may have a name that this one withholds.
        let review =
            others.iter().filter(|path| review::CSV_FILES.iter().any(|it| path.ends_with(it)));
        return drafts
            .iter()
            .chain(review)
            .try_for_each(|path| fs::remove_file(path).writing(path));
    }
    Err(Error::input(format!("{} holds other files; give --out a new folder", out.display())))
}

fn anonymous_manifest(real: &Manifest, aliases: &Aliases) -> Manifest {
    // The order of entry is the class list's. Only a match's seats depend on it.
    let mut order: Vec<usize> = (0..real.entrants.len()).collect();
    if !real.format.is_match() {
        order.sort_by_key(|&at| aliases.name(at));
    }
    let mut place = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, &old)| place[old] = new);
    let entrants = order.iter().map(|&at| {
        let Entrant { role, seed_stream, protocol, build, host_lacks, .. } = real.entrants[at];
        Entrant {
            name: aliases.name(at).into(),
            hash: aliases.hash(at),
            role,
            seed_stream,
            protocol,
            build,
            build_detail: (build == BuildStatus::Failed).then(|| WITHHELD.into()),
            host_lacks,
            source: serde_json::json!({"kind": PUBLISHED}),
        }
    });
    let mut format = real.format.clone();
    format.renumber(&place);
    // Every field is named, so that one added later is not published unseen.
    Manifest {
        format_version: real.format_version,
        settings: aliases.settings,
        format,
        games: real.games,
        game_count: real.game_count,
        opening_source: real.opening_source.clone(),
        openings: real.openings.clone(),
        entrants: entrants.collect(),
        bot_folders: Vec::new(),
        libraries: Vec::new(),
        isolation: None,
    }
}

/// Writes the games in the copy's own order, since the order of play follows the class list.
fn write_games(run: &Run, aliases: &Aliases, copy: &Run) -> Result<()> {
    let published_place = |index| copy.index_of(aliases.planned_game(run.plan(), index).id());
    let mut games: Vec<_> = run
        .games()
        .map(|(slot, it)| (published_place(slot.index), slot.index, it.offset))
        .collect();
    games.sort_unstable();
    let path = copy.folder().join(layout::GAMES);
    atomic::write_with(&path, |file| {
        let Some(last) = games.iter().map(|&(.., offset)| offset).max() else { return Ok(()) };
        let mut log = run.reader()?;
        let ended = log.record_at(last)?.finished_at;
        games.iter().try_for_each(|&(_, index, offset)| {
            let mut record =
                anonymous_record(log.record_at(offset)?, &aliases.planned_game(run.plan(), index));
            record.finished_at.clone_from(&ended);
            file.write_all(&record.to_line()).writing(&path)
        })
    })
}

/// Only what the referee wrote is carried over: notes and details hold the bots' own words.
fn anonymous_record(real: GameRecord, planned: &PlannedGame) -> GameRecord {
    let mut record = planned.blank_record();
    record.times_us = real.times_us;
    for fault in real.faults {
        // A substituted move is checked against the real seed, so it is published as a plain move.
        match record.times_us.get_mut((fault.turn as usize).wrapping_sub(1)) {
            Some(time) if fault.substituted => *time = 0,
            _ => record.faults.push(Fault::new(
                fault.player,
                fault.turn,
                fault.reason,
                WITHHELD.into(),
            )),
        }
    }
    (record.moves, record.result, record.scores) = (real.moves, real.result, real.scores);
    (record.reason, record.isolation) = (real.reason, real.isolation);
    record
}

fn warn_of_guessable_seeds(manifest: &Manifest) {
    let plays_at_random = manifest.entrants.iter().any(|it| it.source["bot"] == "random");
    let has_students = manifest.entrants.iter().any(|it| !is_staff(manifest, it));
    let is_guessable = manifest.has_seeds_from_names() && !seed::is_secret(manifest.settings.seed);
    if plays_at_random && has_students && is_guessable {
        log::warn!(
            "release 1 began this run, so house:random's moves follow from the run's seed and its opponent's name, so a student who guesses the seed can test names against these games. To rule that out, play it again with another --out."
        );
    }
}
