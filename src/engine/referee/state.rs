//! One game as the referee sees it: the board, the clocks and the record so far.

use std::cmp::Ordering;
use std::time::Duration;

use mancala_referee::protocol::{End, NO_TIME_LIMIT_MS};
use mancala_referee::record::{
    Fault, FaultPolicy, GameRecord, GameResult, Limits, Note, Reason, ReplayError,
};
use mancala_referee::rules::{BySide, Game, IllegalMove, Move, Side};

use crate::engine::dialect::Prompt;
use crate::engine::seeded::Seeded;

pub struct Referee {
    record: GameRecord,
    game: Game,
    banks: BySide<Option<Duration>>,
}

/// The time that the mover has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeLeft {
    /// The most that this move may take.
    pub limit: Option<Duration>,
    /// What is left on the game clock.
    pub bank: Option<Duration>,
}

impl TimeLeft {
    pub fn new(limits: &Limits, bank: Option<Duration>) -> TimeLeft {
        let move_time = limits.move_time_ms.map(Duration::from_millis);
        TimeLeft { limit: move_time.into_iter().chain(bank).min(), bank }
    }

    /// The time_left with a full game clock.
    pub fn first(limits: &Limits) -> TimeLeft {
        TimeLeft::new(limits, limits.game_time_ms.map(Duration::from_millis))
    }

    /// What is left on the game clock after a move that took this long.
    pub fn bank_after(&self, limits: &Limits, time: Duration) -> Option<Duration> {
        self.bank.map(|bank| {
            bank.saturating_sub(time).saturating_add(Duration::from_millis(limits.increment_ms))
        })
    }

    pub fn prompt<'a>(&self, game: &'a Game, moves: &'a [Move]) -> Prompt<'a> {
        let whole_ms = |time: Duration| time.as_millis().min(NO_TIME_LIMIT_MS.into()) as u32;
        Prompt {
            game,
            moves,
            time_ms: self.limit.map_or(NO_TIME_LIMIT_MS, whole_ms),
            bank_ms: self.bank.map(whole_ms),
        }
    }
}

impl Referee {
    /// Begins the game that a record describes, whatever moves it holds.
    pub fn new(mut record: GameRecord) -> Result<Referee, ReplayError> {
        let game = record.first_position()?;
        record.moves = Vec::with_capacity(64);
        record.times_us = Vec::with_capacity(64);
        record.notes.clear();
        record.faults.clear();
        let bank = TimeLeft::first(&record.limits).bank;
        Ok(Referee { record, game, banks: BySide::new(bank, bank) })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn record(&self) -> &GameRecord {
        &self.record
    }

    /// The number of the move that comes next.
    pub fn turn(&self) -> u32 {
        self.record.moves.len() as u32 + 1
    }

    /// The player who must move, unless the game is over or forfeited.
    pub fn to_move(&self) -> Option<Side> {
        (!self.game.is_over() && self.record.forfeits().next().is_none())
            .then(|| self.game.player_to_move())
    }

    pub fn time_left(&self) -> TimeLeft {
        TimeLeft::new(&self.record.limits, self.banks[self.game.player_to_move()])
    }

    pub fn prompt(&self) -> Prompt<'_> {
        self.time_left().prompt(&self.game, &self.record.moves)
    }

    pub fn play(
        &mut self,
        chosen: Move,
        time: Duration,
        note: Option<String>,
    ) -> Result<(), IllegalMove> {
        // The log keeps microseconds, and the clocks must follow from the log.
        let micros = u64::try_from(time.as_micros()).unwrap_or(u64::MAX);
        let (player, turn) = (self.game.player_to_move(), self.turn());
        let bank = self.time_left().bank_after(&self.record.limits, Duration::from_micros(micros));
        self.game.play(chosen)?;
        self.banks[player] = bank;
        self.record.moves.push(chosen);
        self.record.times_us.push(micros);
        self.record.notes.extend(note.map(|text| Note::new(turn, text)));
        Ok(())
    }

    /// The random move that stands in for a fault of this kind, if the policy has one.
    pub fn stand_in(&self, reason: Reason) -> Option<Move> {
        let excusable =
            matches!(reason, Reason::Timeout | Reason::IllegalMove | Reason::BadMessage);
        if !excusable || self.record.on_fault != FaultPolicy::RandomMove {
            return None;
        }
        let seed =
            u64::from(self.record.seeds[self.game.player_to_move()]) << 32 | u64::from(self.turn());
        let pits: Vec<u8> = self.game.position().sowable_pits().collect();
        Seeded::new(seed).pick(&pits).map(Move::Pit)
    }

    /// Records a fault and plays the move that stands in for it.
    pub fn substitute(
        &mut self,
        mut fault: Fault,
        stand_in: Move,
        time: Duration,
    ) -> Result<(), IllegalMove> {
        fault.substituted = true;
        self.record.faults.push(fault);
        self.play(stand_in, time, None)
    }

    pub fn forfeit(&mut self, fault: Fault) {
        self.record.faults.push(fault);
    }

    /// What a player is told once the game has ended.
    pub fn end_for(&self, player: Side) -> End {
        let (result, reason) = self.verdict();
        End::new(player, result, self.game.scores(), reason)
    }

    pub fn finish(mut self) -> GameRecord {
        (self.record.result, self.record.reason) = self.verdict();
        self.record.scores = self.game.scores();
        self.record
    }

    fn verdict(&self) -> (GameResult, Reason) {
        let mut forfeits = self.record.forfeits();
        let scores = self.game.scores();
        match (forfeits.next(), forfeits.next()) {
            (Some(first), Some(_)) => (GameResult::None, first.reason),
            (Some(only), None) => (GameResult::win_for(only.player.other()), only.reason),
            (None, _) => match scores.south.cmp(&scores.north) {
                Ordering::Greater => (GameResult::South, Reason::Finished),
                Ordering::Less => (GameResult::North, Reason::Finished),
                Ordering::Equal => (GameResult::Draw, Reason::Finished),
            },
        }
    }
}
