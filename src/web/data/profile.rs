//! What a bot's page shows beyond its row in the standings.

use mancala_referee::record::{Digest, GameRecord, Reason, Step};
use mancala_referee::rules::{Move, Side};
use serde::Serialize;

use super::{short_id, shown};
use crate::tournament::review::{BadMove, BotReview, MoveCounts, Reviews};
use crate::tournament::store::run::Run;

#[derive(Serialize)]
pub struct Profile {
    build_detail: Option<String>,
    games_read: u32,
    time: TimeUsed,
    faults: Vec<FaultKind>,
    quality: Option<Quality>,
}

#[derive(Serialize)]
struct Quality {
    #[serde(flatten)]
    total: MoveCounts,
    worst: Vec<WorstMove>,
}

#[derive(Serialize)]
struct WorstMove {
    at: Moment,
    played: Move,
    best: Move,
    lost: u32,
    blunder: Option<String>,
}

/// In microseconds.
#[derive(Default, Serialize)]
struct TimeUsed {
    moves: u64,
    total: u64,
    slowest: u64,
    slowest_at: Option<Moment>,
    limit: Option<u64>,
    /// Moves under 100 µs, under 1 ms, and so on; the last are those of 10 s or more.
    decades: [u64; 7],
}

#[derive(Serialize)]
struct FaultKind {
    reason: Reason,
    substituted: bool,
    count: u32,
    detail: String,
    first: Moment,
}

#[derive(Serialize)]
struct Moment {
    game: String,
    turn: u32,
}

impl Moment {
    fn new(game: Digest, turn: u32) -> Moment {
        Moment { game: short_id(game), turn }
    }
}

impl Profile {
    pub fn new(run: &Run, bot: usize, reviews: Option<&Reviews>) -> Profile {
        let manifest = run.manifest();
        let limit = manifest.settings.limits.move_time_ms.map(|millis| millis.saturating_mul(1000));
        Profile {
            build_detail: manifest.entrants[bot].build_detail.as_deref().map(shown),
            games_read: 0,
            time: TimeUsed { limit, ..TimeUsed::default() },
            faults: Vec::new(),
            quality: reviews.and_then(|all| all.bot(&manifest.entrants[bot].name)).map(Quality::of),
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
                None => self.faults.push(FaultKind {
                    reason: fault.reason,
                    substituted: fault.substituted,
                    count: 1,
                    detail: shown(&fault.detail),
                    first: Moment::new(record.id, fault.turn),
                }),
            }
        }
    }
}

impl Quality {
    fn of(review: &BotReview) -> Quality {
        let worst = review.worst.iter().filter_map(|mistake| {
            let BadMove { game, turn, played, best, lost, blunder, .. } = *mistake;
            let blunder = blunder.map(|kind| kind.to_string());
            Some(WorstMove { at: Moment::new(game?, turn), played, best, lost, blunder })
        });
        Quality { total: review.total, worst: worst.collect() }
    }
}

impl TimeUsed {
    fn add(&mut self, micros: u64, game: Digest, turn: u32) {
        self.moves += 1;
        self.total = self.total.saturating_add(micros);
        let decade = micros.checked_ilog10().unwrap_or(0).saturating_sub(1) as usize;
        self.decades[decade.min(self.decades.len() - 1)] += 1;
        if micros > self.slowest || self.slowest_at.is_none() {
            (self.slowest, self.slowest_at) = (micros, Some(Moment::new(game, turn)));
        }
    }
}
