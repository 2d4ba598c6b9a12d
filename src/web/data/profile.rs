//! What a bot's page shows beyond its row in the standings.

use mancala_referee::record::{Digest, GameRecord, Reason, Step};
use mancala_referee::rules::{Move, Side};
use serde::Serialize;

use super::{short_id, shown};
use crate::tournament::review::{BadMove, BotReview, MoveCounts, Reviews};
use crate::tournament::store::run::Run;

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
            if step.before.player_to_move() == player {
                self.time.add(micros, record.id, step.turn);
            }
        }
        for fault in record.faults.iter().filter(|fault| fault.player == player) {
            let kind = (fault.reason, fault.substituted);
            match self.faults.iter_mut().find(|known| (known.reason, known.substituted) == kind) {
                Some(known) => known.count += 1,
                None => self.faults.push(FaultCount {
                    reason: fault.reason,
                    substituted: fault.substituted,
                    count: 1,
                    detail: shown(&fault.detail),
                    first: MoveRef::new(record.id, fault.turn),
                }),
            }
        }
    }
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
        if micros > self.slowest || self.slowest_at.is_none() {
            (self.slowest, self.slowest_at) = (micros, Some(MoveRef::new(game, turn)));
        }
    }
}
