//! A run folder, read: its plan, and a small summary of each game that counts.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use mancala_referee::record::{Digest, GameRecord, GameResult, Reason};
use mancala_referee::rules::{BySide, Move, Side};

use super::read_ahead::read_ahead;
use super::reader::{Bookmark, LogReader};
use crate::sandbox::Isolation;
use crate::support::error::{Error, IoContext, Result};
use crate::support::{atomic, layout, text};
use crate::tournament::formats::ladder;
use crate::tournament::manifest::{BuildStatus, Entrant, FORMAT_VERSION, Manifest};
use crate::tournament::plan::{Plan, Slot};

const MAX_MANIFEST_BYTES: u64 = 256 << 20;

pub struct Run {
    folder: PathBuf,
    plan: Plan,
    slots: HashMap<Digest, u32>,
    outcomes: Vec<Option<Outcome>>,
    played: usize,
    lines: usize,
    read_to: Bookmark,
}

/// What scoring needs of a game. The whole record stays on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub id: Digest,
    pub result: GameResult,
    pub reason: Reason,
    pub scores: BySide<u16>,
    pub forfeited: BySide<bool>,
    /// How many of each player's moves a random one stood in for.
    pub substituted: BySide<u16>,
    pub attempt: u32,
    /// Equal for two games with the same start, moves and result. Never store it.
    pub fingerprint: u64,
    /// Where the record begins in `games.jsonl`, so it also orders games by when they ended.
    pub offset: u64,
}

impl Outcome {
    pub fn of(record: &GameRecord, offset: u64) -> Outcome {
        let mut hasher = DefaultHasher::new();
        let pits: Vec<u8> = record
            .moves
            .iter()
            .map(|played| match played {
                Move::Pit(pit) => *pit,
                Move::Swap => 0,
            })
            .collect();
        (record.start, pits, record.result).hash(&mut hasher);
        let faults = |player: Side, substituted| {
            record
                .faults
                .iter()
                .filter(|fault| fault.player == player && fault.substituted == substituted)
                .count()
        };
        Outcome {
            id: record.id,
            result: record.result,
            reason: record.reason,
            scores: record.scores,
            forfeited: BySide::from_fn(|player| faults(player, false) > 0),
            substituted: BySide::from_fn(|player| {
                faults(player, true).try_into().unwrap_or(u16::MAX)
            }),
            attempt: record.attempt,
            fingerprint: hasher.finish(),
            offset,
        }
    }
}

impl Run {
    /// Reads a run folder. It takes no lock, so the run may still be playing.
    pub fn open(folder: &Path) -> Result<Run> {
        Run::with_plan(folder, read_plan(folder)?)
    }

    /// As [`Run::open`], for a caller that needs only the games, and so can take a ladder too.
    pub fn open_any(folder: &Path) -> Result<Run> {
        Run::with_plan(folder, read_any_plan(folder)?)
    }

    /// Reads a folder's log, if it has one, against this plan.
    pub fn with_plan(folder: &Path, plan: Plan) -> Result<Run> {
        let mut run = Run::unplayed(folder, plan);
        run.refresh()?;
        Ok(run)
    }

    /// A run that has read nothing yet.
    pub fn unplayed(folder: &Path, plan: Plan) -> Run {
        let slots =
            (0..plan.game_count()).map(|index| (plan.game(index).id(), index as u32)).collect();
        let outcomes = vec![None; plan.game_count()];
        Run {
            folder: folder.to_owned(),
            plan,
            slots,
            outcomes,
            played: 0,
            lines: 0,
            read_to: Bookmark::default(),
        }
    }

    /// Reads the games that have been logged since the last reading.
    pub fn refresh(&mut self) -> Result<()> {
        let path = self.folder.join(layout::GAMES);
        self.read_to = read_ahead(&path, self.read_to, Outcome::of, |outcome| self.count(outcome));
        let mut reader = LogReader::of_run(&self.folder, self.read_to)?;
        while let Some((offset, record)) = reader.next_record()? {
            self.count(Outcome::of(&record, offset));
            self.read_to = reader.bookmark();
        }
        self.read_to = reader.bookmark();
        Ok(())
    }

    /// Takes in a game that the caller has just appended, so that it need not be read back.
    pub fn count_appended(&mut self, record: &GameRecord, offset: u64, length: usize) {
        self.count(Outcome::of(record, offset));
        self.read_to = Bookmark { offset: offset + length as u64, lines: self.read_to.lines + 1 };
    }

    /// Takes in one logged game. It counts if it is planned and no equal or later attempt does.
    pub fn count(&mut self, outcome: Outcome) {
        self.lines += 1;
        let Some(index) = self.index_of(outcome.id) else { return };
        match &mut self.outcomes[index] {
            Some(earlier) if earlier.attempt >= outcome.attempt => {}
            place => self.played += usize::from(place.replace(outcome).is_none()),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn manifest(&self) -> &Manifest {
        self.plan.manifest()
    }

    pub fn set_isolation(&mut self, isolation: Option<Isolation>) {
        self.plan.set_isolation(isolation);
    }

    /// The number in the plan of the game with this id.
    pub fn index_of(&self, id: Digest) -> Option<usize> {
        self.slots.get(&id).map(|&index| index as usize)
    }

    pub fn outcome(&self, index: usize) -> Option<&Outcome> {
        self.outcomes[index].as_ref()
    }

    /// The games that count, in plan order.
    pub fn games(&self) -> impl Iterator<Item = (Slot, &Outcome)> {
        let played = self.outcomes.iter().enumerate();
        played.filter_map(|(index, outcome)| {
            outcome.as_ref().map(|outcome| (self.plan.slot(index), outcome))
        })
    }

    /// The numbers of the planned games that have no result.
    pub fn missing(&self) -> impl Iterator<Item = usize> {
        (0..self.outcomes.len()).filter(|&index| self.outcomes[index].is_none())
    }

    /// The games with no result, and those lost to a failed build that has since succeeded.
    /// A forgotten bot can play none.
    pub fn games_to_play(&self) -> impl Iterator<Item = usize> {
        let entrants = self.manifest().entrants.iter();
        let is_forgotten: Vec<bool> = entrants.map(Entrant::is_forgotten).collect();
        let can_be_played = move |&game: &usize| {
            let players = self.plan.slot(game).players;
            !is_forgotten[players.south] && !is_forgotten[players.north]
        };
        (0..self.outcomes.len()).filter(can_be_played).filter(|&game| {
            self.outcomes[game].is_none_or(|outcome| {
                let builds = |player| {
                    self.manifest().entrants[self.plan.slot(game).players[player]].build
                        == BuildStatus::Ok
                };
                outcome.reason == Reason::BuildFailed && Side::BOTH.into_iter().all(builds)
            })
        })
    }

    pub fn played(&self) -> usize {
        self.played
    }

    /// Logged games that do not count: replaced attempts, and games of bots that have changed.
    pub fn superseded(&self) -> usize {
        self.lines - self.played
    }

    /// Whether every planned game has a result, and every round is paired.
    pub fn is_finished(&self) -> bool {
        self.played as u64 == self.manifest().total_games()
            && !self.manifest().format.is_outdated(self)
    }

    /// Where the log's whole lines ended at the last reading.
    pub fn read_to(&self) -> Bookmark {
        self.read_to
    }

    /// A reader for whole records: `run.reader()?.record_at(outcome.offset)`.
    pub fn reader(&self) -> Result<LogReader> {
        LogReader::of_run(&self.folder, Bookmark::default())
    }

    /// Visits the whole record of each game that counts, in plan order.
    pub fn for_each_record(&self, mut visit: impl FnMut(GameRecord) -> Result<()>) -> Result<()> {
        let mut reader = self.reader()?;
        self.games().try_for_each(|(_, outcome)| visit(reader.record_at(outcome.offset)?))
    }
}

pub fn read_plan(folder: &Path) -> Result<Plan> {
    let plan = read_stored_plan(folder)?;
    if plan.manifest().format.is_ladder() {
        let folder = text::shell_word(&folder.to_string_lossy());
        return Err(Error::input(format!(
            "{folder} is a ladder, whose ratings are on its own pages. To play and grade its bots, make a class folder: kalah import {folder} --out CLASS"
        )));
    }
    Ok(plan)
}

/// As [`read_plan`], but a ladder's plan is given too: the games that its log has now.
pub fn read_any_plan(folder: &Path) -> Result<Plan> {
    match read_stored_plan(folder)? {
        plan if plan.manifest().format.is_ladder() => {
            let manifest = ladder::with_logged_games(folder, plan.manifest().clone())?;
            Plan::new(manifest).map_err(Error::input)
        }
        plan => Ok(plan),
    }
}

pub fn is_ladder(folder: &Path) -> bool {
    read_stored_plan(folder).is_ok_and(|plan| plan.manifest().format.is_ladder())
}

/// What `run.json` says, which for a ladder is no bot and no game.
pub fn read_stored_plan(folder: &Path) -> Result<Plan> {
    let path = folder.join(layout::MANIFEST);
    folder.metadata().reading(folder)?;
    if !path.is_file() {
        let why =
            if folder.is_dir() { &format!("has no {}", layout::MANIFEST) } else { "is a file" };
        return Err(Error::input(format!(
            "{} is not a run folder: it {why}. Give the folder that `kalah tournament` or `kalah match` wrote.",
            folder.display()
        )));
    }
    let damaged =
        |why: String| Error::input(format!("{}: {why}. Nothing was changed.", path.display()));
    let unreadable =
        |error: serde_json::Error| damaged(format!("{error}. Restore the file from a backup"));
    let json = text::read_text(&path, MAX_MANIFEST_BYTES)?;

    #[derive(serde::Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let Versioned { format_version } = serde_json::from_str(&json).map_err(unreadable)?;
    if format_version > FORMAT_VERSION {
        return Err(damaged(format!(
            "format version {format_version} needs a newer kalah; please upgrade"
        )));
    }
    let manifest: Manifest = serde_json::from_str(&json).map_err(unreadable)?;
    let stated = manifest.game_count;
    match Plan::new(manifest).map_err(damaged)? {
        plan if plan.game_count() as u64 == stated => Ok(plan),
        plan => Err(damaged(format!(
            "game_count is {stated}, but its other fields plan {}",
            plan.game_count()
        ))),
    }
}

pub fn write_plan(folder: &Path, plan: &Plan) -> Result<()> {
    let json = plan.manifest().to_json().map_err(Error::host)?;
    atomic::write(&folder.join(layout::MANIFEST), json.as_bytes())
}
