//! What a bot's page shows beyond its row in the standings.

use std::time::Duration;

use mancala_referee::record::{Digest, Fault, GameRecord, Reason, Step};
use mancala_referee::rules::{Move, Side};
use serde::Serialize;

use super::{short_id, shown};
use crate::engine::referee::Referee;
use crate::support::text::cause_of;
use crate::tournament::review::{BadMove, BotReview, MoveCounts, Reviews};
use crate::tournament::store::run::Run;

/// How many different errors are shown for each kind of fault. Any others share one entry.
const MOST_CAUSES: usize = 8;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BotProfile {
    build_detail: Option<String>,
    /// How many of the bot's games the times and faults come from.
    games_read: u32,
    time: TimeUsed,
    faults: Vec<FaultCount>,
    quality: Option<MoveQuality>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct MoveQuality {
    #[serde(flatten)]
    total: MoveCounts,
    worst: Vec<WorstMove>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct WorstMove {
    at: MoveRef,
    #[cfg_attr(test, ts(type = "Move"))]
    played: Move,
    #[cfg_attr(test, ts(type = "Move"))]
    best: Move,
    lost: u32,
    blunder: Option<String>,
}

/// In microseconds.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct TimeUsed {
    moves: u64,
    total: u64,
    slowest: u64,
    slowest_at: Option<MoveRef>,
    /// Whether the slowest move was never made, so that `slowest` is only the time that it had.
    slowest_timed_out: bool,
    /// Moves that lost a game on time. They are in none of the other counts.
    timeouts: u64,
    limit: Option<u64>,
    /// Moves under 100 µs, under 1 ms, and so on; the last are those of 10 s or more.
    decades: [u64; 7],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct FaultCount {
    #[cfg_attr(test, ts(as = "String"))]
    reason: Reason,
    substituted: bool,
    count: u32,
    detail: String,
    first: MoveRef,
    /// Whether it stands for several different errors, of which `detail` is the first.
    mixed: bool,
    #[serde(skip)]
    cause: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct MoveRef {
    game: String,
    turn: u32,
}

impl MoveRef {
    fn new(game: Digest, turn: u32) -> MoveRef {
        MoveRef { game: short_id(game), turn }
    }
}

impl BotProfile {
    pub fn new(run: &Run, bot: usize, reviews: Option<&Reviews>) -> BotProfile {
        let manifest = run.manifest();
        let limit = manifest.settings.limits.move_time_ms.map(|millis| millis.saturating_mul(1000));
        BotProfile {
            build_detail: manifest.entrants[bot].build_detail.as_deref().map(shown),
            games_read: 0,
            time: TimeUsed { limit, ..TimeUsed::default() },
            faults: Vec::new(),
            quality: reviews
                .and_then(|all| all.bot(&manifest.entrants[bot].name))
                .map(MoveQuality::of),
        }
    }

    /// Takes in a game in which the bot was this player.
    pub fn add(&mut self, record: &GameRecord, steps: &[Step], player: Side) {
        self.games_read += 1;
        for (step, &micros) in steps.iter().zip(&record.times_us) {
            // A published run has no time for a random move that stood in.
            if step.before.player_to_move() == player && micros > 0 {
                self.time.add(micros, record.id, step.turn);
            }
        }
        for fault in record.faults.iter().filter(|fault| fault.player == player) {
            self.count(fault, record.id);
            if fault.reason == Reason::Timeout && !fault.substituted {
                self.time.add_timeout(time_allowed(record), record.id, fault.turn);
            }
        }
    }

    fn count(&mut self, fault: &Fault, game: Digest) {
        let Fault { reason, substituted, turn, .. } = *fault;
        let cause = cause_of(&fault.detail);
        let is_kind = |it: &FaultCount| (it.reason, it.substituted) == (reason, substituted);
        let places = || (0..self.faults.len()).filter(|&at| is_kind(&self.faults[at]));
        let same = places().find(|&at| self.faults[at].cause == cause);
        match same.or_else(|| places().nth(MOST_CAUSES)) {
            Some(at) => {
                self.faults[at].count += 1;
                self.faults[at].mixed |= same.is_none();
            }
            None => self.faults.push(FaultCount {
                reason,
                substituted,
                count: 1,
                detail: shown(&fault.detail),
                first: MoveRef::new(game, turn),
                mixed: false,
                cause,
            }),
        }
    }
}

/// The microseconds that the player had for the move after the record's last one.
fn time_allowed(record: &GameRecord) -> u64 {
    let Ok(mut referee) = Referee::new(record.clone()) else { return 0 };
    for (&played, &micros) in record.moves.iter().zip(&record.times_us) {
        let _ = referee.play(played, Duration::from_micros(micros), None);
    }
    referee.time_left().limit.map_or(0, |limit| limit.as_micros() as u64)
}

impl MoveQuality {
    fn of(review: &BotReview) -> MoveQuality {
        let worst = review.worst.iter().filter_map(|mistake| {
            let BadMove { game, turn, played, best, lost, blunder, .. } = *mistake;
            let blunder = blunder.map(|kind| kind.to_string());
            Some(WorstMove { at: MoveRef::new(game?, turn), played, best, lost, blunder })
        });
        MoveQuality { total: review.total, worst: worst.collect() }
    }
}

impl TimeUsed {
    fn add(&mut self, micros: u64, game: Digest, turn: u32) {
        self.moves += 1;
        self.total = self.total.saturating_add(micros);
        let decade = micros.checked_ilog10().unwrap_or(0).saturating_sub(1) as usize;
        self.decades[decade.min(self.decades.len() - 1)] += 1;
        self.keep_if_slowest(micros, false, game, turn);
    }

    fn add_timeout(&mut self, allowed: u64, game: Digest, turn: u32) {
        self.timeouts += 1;
        self.keep_if_slowest(allowed, true, game, turn);
    }

    fn keep_if_slowest(&mut self, micros: u64, timed_out: bool, game: Digest, turn: u32) {
        if (micros, timed_out) > (self.slowest, self.slowest_timed_out) || self.slowest_at.is_none()
        {
            (self.slowest, self.slowest_timed_out) = (micros, timed_out);
            self.slowest_at = Some(MoveRef::new(game, turn));
        }
    }
}
