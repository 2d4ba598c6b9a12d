//! A run's review, read and added up for each bot.

use std::cmp::Reverse;
use std::fmt;
use std::path::Path;

use mancala_referee::record::{Digest, GameRecord, Step};
use mancala_referee::rules::{Move, Position};
use serde::Serialize;

use super::method::Method;
use super::stored::StoredReview;
use super::verdict::{Blunder, Choice, Verdict, move_name, verdicts};
use crate::support::error::Result;
use crate::support::text::counted;
use crate::tournament::store::run::Run;

/// How many of its worst moves are kept for each bot.
const WORST_MOVES: usize = 5;

pub struct Reviews {
    stored: StoredReview,
    bots: Vec<BotReview>,
    unreviewed: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct BotReview {
    pub bot: String,
    #[serde(flatten)]
    pub total: MoveCounts,
    pub forced_moves: u64,
    pub substituted_moves: u64,
    /// While more than two thirds of the stones are in play.
    pub opening: MoveCounts,
    pub middle: MoveCounts,
    /// While at most one third are.
    pub endgame: MoveCounts,
    /// The worst first, each position once.
    pub worst: Vec<BadMove>,
}

/// Counts of the moves that a bot chose freely. All but `moves` count exact verdicts only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MoveCounts {
    pub moves: u64,
    pub exact_moves: u64,
    pub best_moves: u64,
    pub stones_lost: u64,
    pub blunders: u64,
}

/// A move that is proven to lose stones against perfect play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct BadMove {
    /// The game's id, unless the position is from an exam.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Digest>,
    pub turn: u32,
    /// The position before the move.
    pub position: Position,
    pub played: Move,
    pub best: Move,
    /// The mover's final lead under perfect play, before the move.
    pub value: i32,
    pub lost: u32,
    pub blunder: Option<Blunder>,
}

impl Reviews {
    /// The review of a run, if it has one. It may cover only some of the games.
    pub fn load(run: &Run) -> Result<Option<Reviews>> {
        let Some(stored) = StoredReview::read(run.folder(), |id| run.index_of(id).is_some())?
        else {
            return Ok(None);
        };
        let named = |bot: &str| BotReview { bot: bot.to_owned(), ..BotReview::default() };
        let mut bots: Vec<_> = run.manifest().entrants.iter().map(|it| named(&it.name)).collect();
        bots.sort_by(|one, other| one.bot.cmp(&other.bot));
        let mut unreviewed = 0;
        run.for_each_record(|record| {
            let (Some(values), Ok(steps)) = (stored.of(&record), record.steps()) else {
                unreviewed += 1;
                return Ok(());
            };
            for (step, verdict) in steps.iter().zip(verdicts(&record, &steps, values)) {
                let name = record.name(step.before.player_to_move());
                if let Ok(place) = bots.binary_search_by(|row| row.bot.as_str().cmp(name)) {
                    bots[place].add(record.id, step, &verdict);
                }
            }
            Ok(())
        })?;
        let loss = |row: &BotReview| row.total.lost_per_move().unwrap_or(f64::INFINITY);
        bots.sort_by(|one, other| loss(one).total_cmp(&loss(other)));
        Ok(Some(Reviews { stored, bots, unreviewed }))
    }

    /// The verdicts of one game, without reading the rest of its run. If `run` is a file of games
    /// and not a folder, there are none.
    pub fn of_game(run: &Path, record: &GameRecord) -> Result<Option<Vec<Verdict>>> {
        let stored = StoredReview::read(run, |id| id == record.id)?;
        Ok(stored.and_then(|stored| verdicts_in(&stored, record)))
    }

    /// What gives the verdicts of any game in this folder, without reading its run.
    pub fn lookup(run: &Path) -> Result<impl Fn(&GameRecord) -> Option<Vec<Verdict>> + use<>> {
        let stored = StoredReview::read(run, |_| true)?;
        Ok(move |record: &GameRecord| verdicts_in(stored.as_ref()?, record))
    }

    /// Visits every move that has a verdict, game by game.
    pub fn for_each_move(
        &self,
        run: &Run,
        mut visit: impl FnMut(&GameRecord, &Step, &Verdict) -> Result<()>,
    ) -> Result<()> {
        run.for_each_record(|record| {
            let (steps, verdicts) =
                record.steps().ok().zip(self.verdicts(&record)).unwrap_or_default();
            steps
                .iter()
                .zip(&verdicts)
                .try_for_each(|(step, verdict)| visit(&record, step, verdict))
        })
    }

    /// One verdict for each of a game's moves, if it has been reviewed.
    pub fn verdicts(&self, record: &GameRecord) -> Option<Vec<Verdict>> {
        verdicts_in(&self.stored, record)
    }

    /// Every entrant, the one that lost the fewest stones per move first.
    pub fn bots(&self) -> &[BotReview] {
        &self.bots
    }

    pub fn bot(&self, name: &str) -> Option<&BotReview> {
        self.bots.iter().find(|row| row.bot == name)
    }

    /// The games that count and have no verdicts. No grade should rest on a review that has any.
    pub fn unreviewed(&self) -> usize {
        self.unreviewed
    }

    /// The moves that were judged exactly, and all in which a bot had a choice.
    pub fn exact_of_all_moves(&self) -> (u64, u64) {
        let totals = self.bots.iter().map(|bot| bot.total);
        totals.fold((0, 0), |(exact, all), it| (exact + it.exact_moves, all + it.moves))
    }

    pub fn method(&self) -> Method {
        self.stored.method
    }
}

fn verdicts_in(stored: &StoredReview, record: &GameRecord) -> Option<Vec<Verdict>> {
    Some(verdicts(record, &record.steps().ok()?, stored.of(record)?))
}

impl BotReview {
    fn add(&mut self, game: Digest, step: &Step, verdict: &Verdict) {
        match verdict.choice {
            Choice::Forced => return self.forced_moves += 1,
            Choice::Substituted => return self.substituted_moves += 1,
            Choice::Free => {}
        }
        let (position, played) = (*step.before.position(), step.played);
        self.total.add(verdict);
        match (3 * position.stones_in_play(), position.total_stones()) {
            (thrice, total) if thrice > 2 * total => self.opening.add(verdict),
            (thrice, total) if thrice > total => self.middle.add(verdict),
            _ => self.endgame.add(verdict),
        }
        let &Verdict { turn, exact, value, lost, best, blunder, .. } = verdict;
        let bad = BadMove { game: Some(game), turn, position, played, best, value, lost, blunder };
        keep_if_worst(&mut self.worst, (exact && lost > 0).then_some(bad));
    }
}

impl fmt::Display for BadMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let BadMove { game, turn, position, played, best, lost, blunder, .. } = *self;
        if let Some(game) = game {
            write!(f, "game {game:.8}, move {turn}, ")?;
        }
        write!(f, "{position}: {} loses {}", move_name(played), counted(lost, "stone"))?;
        if let Some(blunder) = blunder {
            write!(f, " and {blunder}")?;
        }
        write!(f, "; {} was best", move_name(best))
    }
}

/// Keeps the worst few: blunders first, then by stones lost, then in the order that they came.
pub fn keep_if_worst(worst: &mut Vec<BadMove>, bad: Option<BadMove>) {
    let Some(bad) = bad else { return };
    worst.push(bad);
    worst.sort_by_key(|bad| Reverse((bad.blunder.is_some(), bad.lost)));
    let mut repeats = 0;
    worst.retain(|kept| {
        repeats += usize::from(kept.position == bad.position);
        kept.position != bad.position || repeats == 1
    });
    worst.truncate(WORST_MOVES);
}

impl MoveCounts {
    pub fn add(&mut self, verdict: &Verdict) {
        self.moves += 1;
        if verdict.exact {
            self.exact_moves += 1;
            self.best_moves += u64::from(verdict.lost == 0);
            self.stones_lost += u64::from(verdict.lost);
            self.blunders += u64::from(verdict.blunder.is_some());
        }
    }

    /// The share of the exactly judged moves that were best, from 0 to 1.
    pub fn best_share(&self) -> Option<f64> {
        (self.exact_moves > 0).then(|| self.best_moves as f64 / self.exact_moves as f64)
    }

    /// Stones lost for each exactly judged move.
    pub fn lost_per_move(&self) -> Option<f64> {
        (self.exact_moves > 0).then(|| self.stones_lost as f64 / self.exact_moves as f64)
    }
}
