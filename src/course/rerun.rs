//! `kalah rerun`: a logged game played again, for an appeal.

use std::path::{Path, PathBuf};

use mancala_referee::record::{Digest, GameRecord, GameResult, Reason};
use mancala_referee::rules::{BySide, Move, Side};
use serde::Serialize;

use super::aliases::published_game;
use super::publish::is_published;
use crate::engine::bots;
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::{GameSettings, PlannedGame};
use crate::engine::runner::{self, Played};
use crate::sandbox::{Launcher, SandboxSettings};
use crate::support::error::{Error, Result};
use crate::support::progress::OnProgress;
use crate::tournament::manifest::BuildStatus;
use crate::tournament::results;
use crate::tournament::scoring::Standings;
use crate::tournament::store::artifacts;
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::games::find_game;
use crate::tournament::store::run::{Run, read_plan};
use crate::tournament::store::writer::LogWriter;

pub struct RerunOptions<'a> {
    /// Why the new game replaces the logged one, if it does.
    pub replace_because: Option<&'a str>,
    pub trace: bool,
    pub sandbox: &'a SandboxSettings,
    pub on_progress: OnProgress<'a>,
    /// Brings `report.html` up to date after a replacement.
    pub write_report: fn(&Run) -> Result<PathBuf>,
}

#[derive(Serialize)]
pub struct Rerun {
    pub game: Digest,
    pub south: String,
    pub north: String,
    pub same: bool,
    pub first_difference: Option<Difference>,
    pub logged: GameSummary,
    pub rerun: GameSummary,
    pub replaced: bool,
}

#[derive(Serialize)]
pub struct Difference {
    pub turn: u32,
    /// Before that turn.
    pub position: String,
    pub logged: String,
    pub rerun: String,
}

#[derive(Serialize)]
pub struct GameSummary {
    pub attempt: u32,
    pub result: GameResult,
    pub scores: BySide<u16>,
    pub reason: Reason,
    pub moves: usize,
    /// The result as a sentence, with the reason for any forfeit.
    pub words: String,
}

pub fn rerun(run_folder: &Path, game: &str, options: &RerunOptions) -> Result<Rerun> {
    if is_published(read_plan(run_folder)?.manifest()) {
        return Err(Error::input(format!(
            "{} is a published copy and holds no bots; give the run that it was made from",
            run_folder.display()
        )));
    }
    let _lock = options.replace_because.map(|_| RunLock::acquire(run_folder)).transpose()?;
    let mut run = Run::open(run_folder)?;
    let logged = find_logged(&run, game)?;
    let mut entrants = run.manifest().entrants.iter();
    if let Some(bot) =
        entrants.find(|it| it.is_forgotten() && [&logged.south, &logged.north].contains(&&it.name))
    {
        return Err(Error::input(format!(
            "this game cannot be played again, because {}'s source was removed when its author was forgotten",
            bot.name
        )));
    }
    if logged.reseeded {
        log::warn!(
            "this game got new seeds when a student was forgotten, so a bot that plays at random will differ"
        );
    }
    if options.replace_because.is_some() {
        check_replaceable(&run, &logged)?;
    }

    let launcher = Launcher::new(options.sandbox)?;
    let class_folders = &run.manifest().bot_folders;
    if !class_folders.is_empty() {
        launcher.require_isolation()?;
    }
    class_folders.iter().for_each(|folder| launcher.hide(&run_folder.join(folder)));
    launcher.hide(run_folder);
    let players = Side::BOTH.map(|seat| bots::StoredBot {
        name: logged.name(seat),
        hash: logged.bot_hashes[seat],
        protocol: logged.protocols.as_ref().and_then(|names| Protocol::named(&names[seat])),
        ..Default::default()
    });
    let bots = bots::restore(run_folder, players, &launcher, options.on_progress)?;
    let settings = GameSettings::of(&logged);
    let planned = PlannedGame::of(&logged, &settings);
    let mut played = runner::play_one(
        &launcher,
        BySide::new(&bots[0], &bots[1]),
        &planned,
        options.trace,
        options.on_progress,
    )?;

    played.record.attempt = logged.attempt.saturating_add(1);
    played.record.replaced_because = options.replace_because.map(str::to_owned);
    let first_difference = first_difference(&logged, &played.record);
    if options.replace_because.is_some() {
        replace(&mut run, &played)?;
        if run.is_finished() {
            (options.write_report)(&run)?;
        }
    }
    Ok(Rerun {
        game: logged.id,
        same: first_difference.is_none(),
        first_difference,
        logged: GameSummary::of(&logged),
        rerun: GameSummary::of(&played.record),
        south: logged.south,
        north: logged.north,
        replaced: options.replace_because.is_some(),
    })
}

/// By its id, or else by the id that students see on their pages and in the published copy.
fn find_logged(run: &Run, prefix: &str) -> Result<GameRecord> {
    find_game(run.folder(), prefix).or_else(|why| published_game(run, prefix)?.ok_or(why))
}

fn check_replaceable(run: &Run, logged: &GameRecord) -> Result<()> {
    let Some(index) = run.index_of(logged.id) else {
        return Err(Error::input(format!(
            "game {:.8} no longer counts, because one of its bots has been replaced; leave out --replace",
            logged.id
        )));
    };
    let players = run.plan().slot(index).players;
    let mut entrants =
        [players.south, players.north].into_iter().map(|at| &run.manifest().entrants[at]);
    match entrants.find(|entrant| entrant.build == BuildStatus::Failed) {
        Some(entrant) => Err(Error::input(format!(
            "{} did not build, which decided all of its games. Mend it and repeat the tournament's command.",
            entrant.name
        ))),
        None => Ok(()),
    }
}

fn replace(run: &mut Run, played: &Played) -> Result<()> {
    let mut writer = LogWriter::open(run.folder(), run.read_to())?;
    artifacts::save_output(run.folder(), played)?;
    writer.append(&played.record.to_line())?;
    writer.syncer()?()?;
    *run = Run::open(run.folder())?;
    results::write_files(run, &Standings::of(run))
}

/// Times and notes may differ between two plays of the same game.
fn first_difference(logged: &GameRecord, again: &GameRecord) -> Option<Difference> {
    let steps = logged.steps().unwrap_or_default();
    let events = |record: &GameRecord, turn: u32| {
        let faults = record.faults.iter().filter(|fault| fault.turn == turn);
        let mut events: Vec<String> = faults
            .map(|fault| {
                let what = if fault.substituted { "gets a random move" } else { "forfeits" };
                format!("{} {what} ({})", record.name(fault.player), fault.reason)
            })
            .collect();
        events.extend(record.moves.get((turn as usize).wrapping_sub(1)).map(
            |played| match played {
                Move::Pit(pit) => format!("pit {pit} is played"),
                Move::Swap => "the seats are swapped".into(),
            },
        ));
        if events.is_empty() { "play goes on".into() } else { events.join(", and ") }
    };
    let last = logged.moves.len().max(again.moves.len()) as u32 + 1;
    let turn = (0..=last).find(|&turn| events(logged, turn) != events(again, turn))?;
    let before = steps.get((turn as usize).wrapping_sub(2)).map(|step| *step.after.position());
    Some(Difference {
        turn,
        position: before.unwrap_or(logged.start).to_string(),
        logged: events(logged, turn),
        rerun: events(again, turn),
    })
}

impl GameSummary {
    fn of(record: &GameRecord) -> GameSummary {
        let BySide { south, north } = record.scores;
        let mut words = match record.result.winner() {
            Some(winner) if record.reason != Reason::Finished => {
                format!("{} wins", record.name(winner))
            }
            Some(winner) => {
                format!("{} wins {}-{}", record.name(winner), south.max(north), south.min(north))
            }
            None if record.result == GameResult::Draw => format!("a draw, {south}-{north}"),
            None => "neither bot scores".into(),
        };
        for fault in record.forfeits() {
            let sentence = fault.detail.lines().next().unwrap_or_default();
            words +=
                &format!("; {} forfeits ({}): {sentence}", record.name(fault.player), fault.reason);
        }
        let GameRecord { attempt, result, scores, reason, .. } = *record;
        GameSummary { attempt, result, scores, reason, moves: record.moves.len(), words }
    }
}
