//! One game as the referee sees it: the board, the clocks and the record so far.

use std::cmp::Ordering;
use std::time::Duration;

use mancala_referee::protocol::{End, NO_TIME_LIMIT_MS};
use mancala_referee::record::{
    Fault, FaultPolicy, GameRecord, GameResult, Limits, Note, Reason, ReplayError, Step,
};
use mancala_referee::rules::{BySide, Game, IllegalMove, Move, Side};

use super::advice::{self, BotTraits, Evidence, Output};
use super::judge::Violation;
use super::request::OpenRequest;
use crate::engine::dialect::Prompt;
use crate::engine::seeded::Seeded;

#[derive(Clone)]
pub struct Referee {
    record: GameRecord,
    game: Game,
    banks: BySide<Option<Duration>>,
    /// For a fault that has no advice yet, the part of the evidence that the referee knows.
    unexplained: BySide<Option<Evidence<'static>>>,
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
    fn new(limits: &Limits, bank: Option<Duration>) -> TimeLeft {
        let move_time = limits.move_time_ms.map(Duration::from_millis);
        TimeLeft { limit: move_time.into_iter().chain(bank).min(), bank }
    }

    /// The time that is left with a full game clock.
    pub fn first(limits: &Limits) -> TimeLeft {
        TimeLeft::new(limits, limits.game_time_ms.map(Duration::from_millis))
    }

    /// What is left on the game clock after a move that took this long.
    fn bank_after(&self, limits: &Limits, time: Duration) -> Option<Duration> {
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
        Ok(Referee { record, game, banks: BySide::new(bank, bank), unexplained: BySide::default() })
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

    /// The random move that is substituted for a fault of this kind, if the policy has one.
    pub(super) fn substitute_for(&self, reason: Reason) -> Option<Move> {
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

    /// Records a fault. It is a forfeit, unless the bot did reply and a move can be substituted.
    pub fn enter_fault(
        &mut self,
        request: &OpenRequest,
        Violation { reason, sentence }: Violation,
        replied_after: Option<Duration>,
    ) -> &Fault {
        let (player, turn) = (request.player, request.turn);
        let is_own_move = |step: &&Step| {
            step.before.player_to_move() == player && self.record.substitution(step.turn).is_none()
        };
        let steps = self.record.steps().unwrap_or_default();
        // The ruling on a bot that was not launched comes with its evidence.
        let was_launched = reason != Reason::BuildFailed && (turn > 0 || !sentence.contains('\n'));
        self.unexplained[player] = was_launched.then(|| Evidence {
            reason,
            pits: self.game.rules().pits(),
            turn,
            moves_made: steps.iter().take(turn as usize).filter(is_own_move).count() as u32,
            replied_late: replied_after.is_some()
                && matches!(reason, Reason::Timeout | Reason::NoStart),
            ..Evidence::default()
        });
        let mut fault = match (turn, self.turn()) {
            // It failed to start again in mid-game, as after an undo.
            (0, now @ 2..) => Fault::new(player, now, Reason::Crash, sentence),
            _ => Fault::new(player, turn, reason, sentence),
        };
        if let Some((substitute, time)) = self.substitute_for(reason).zip(replied_after) {
            fault.substituted = self.play(substitute, time, None).is_ok();
        }
        self.record.faults.push_mut(fault)
    }

    /// Adds the evidence and the advice to a player's last fault, unless it has them.
    pub fn explain_fault(
        &mut self,
        player: Side,
        traits: BotTraits,
        output: impl FnOnce() -> Output,
    ) {
        let Some(known) = self.unexplained[player].take() else { return };
        let lines = advice::explain(Evidence { traits, ..known }, &output());
        if let Some(fault) = self.record.faults.iter_mut().rfind(|fault| fault.player == player) {
            fault.detail.extend(lines.iter().flat_map(|line| ["\n", line]));
        }
    }

    /// Goes back to just before one of the game's moves, with the clocks as they were then.
    pub fn rewind(&mut self, step: &Step) {
        let Ok(start) = Referee::new(self.record.clone()) else { return };
        let record = std::mem::replace(self, start).record;
        let moves = record.moves.iter().zip(&record.times_us);
        for (turn, (&played, &micros)) in (1..step.turn).zip(moves) {
            self.record.faults.extend(record.substitution(turn).cloned());
            // These moves have been ruled legal already.
            let note = record.note(turn).map(str::to_owned);
            let _ = self.play(played, Duration::from_micros(micros), note);
        }
    }

    /// The record of the game so far. A stored record always has a result, so a game that is not
    /// over is forfeited by the player who was to move.
    pub fn record_if_abandoned(&self) -> GameRecord {
        let mut referee = self.clone();
        if let Some(player) = self.to_move() {
            let detail = "the game was left unfinished at this player's move.".into();
            referee.forfeit(Fault::new(player, self.turn(), Reason::Crash, detail));
        }
        referee.finish()
    }

    pub(super) fn forfeit(&mut self, fault: Fault) {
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

    /// A game that is not over has no winner.
    pub fn verdict(&self) -> (GameResult, Reason) {
        let mut forfeits = self.record.forfeits();
        let scores = self.game.scores();
        match (forfeits.next(), forfeits.next()) {
            (Some(first), Some(_)) => (GameResult::None, first.reason),
            (Some(only), None) => (GameResult::win_for(only.player.other()), only.reason),
            (None, _) if !self.game.is_over() => (GameResult::None, Reason::Finished),
            (None, _) => match scores.south.cmp(&scores.north) {
                Ordering::Greater => (GameResult::South, Reason::Finished),
                Ordering::Less => (GameResult::North, Reason::Finished),
                Ordering::Equal => (GameResult::Draw, Reason::Finished),
            },
        }
    }
}
