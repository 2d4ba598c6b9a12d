//! The one game loop. It passes requests to the players, and what they observe to the referee.

#[cfg(test)]
mod tests;

use std::time::Duration;

use mancala_referee::record::{GameRecord, Stall};
use mancala_referee::rules::{BySide, IllegalMove, Move, Side};

use super::player::Player;
use super::referee::{Observation, OpenRequest, Referee, Ruling};
use crate::support::error::{Error, Result};
use crate::support::text::format_duration;

pub struct Driver<P> {
    referee: Referee,
    /// Where there is none, the caller gives the moves, as for a person.
    players: BySide<Option<P>>,
    stages: BySide<Stage>,
    /// Whether no result rests on the game's timing. See [`Driver::casual`].
    casual: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    NotStarted,
    Started,
    AskedToMove,
    Ended,
}

/// What one step brought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Ready(Side),
    /// The player moved, or a random move was substituted for its fault.
    Moved(Side),
    Forfeited(Side),
    /// The host made a bot late, so the game is void.
    Stalled(Stall),
    /// The caller must give this player's move to [`Driver::play`].
    Waiting(Side),
    /// The players have been told the result.
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UndoError {
    #[error("There is no move to take back.")]
    NoMove,
    #[error("This bot's protocol cannot take a move back.")]
    Protocol,
}

impl<P: Player> Driver<P> {
    /// Begins the game that a record describes.
    pub fn new(blank: GameRecord, players: BySide<Option<P>>) -> Result<Driver<P>> {
        let referee = Referee::new(blank).map_err(Error::input)?;
        Ok(Driver { referee, players, stages: BySide::default(), casual: false })
    }

    /// For a game that cannot be played again, and that may rest between steps. A move that the
    /// host delayed counts, any other stall is an error, and the players are paused between steps.
    pub fn casual(blank: GameRecord, players: BySide<Option<P>>) -> Result<Driver<P>> {
        Ok(Driver { casual: true, ..Driver::new(blank, players)? })
    }

    pub fn referee(&self) -> &Referee {
        &self.referee
    }

    /// Starts a player, has one move, or ends the game. After an error, the next step tries again
    /// with players that start afresh.
    pub fn step(&mut self) -> Result<Event> {
        let event = match (self.next_to_start(), self.referee.to_move()) {
            (Some(side), _) => self.start(side),
            (None, Some(side)) => self.ask(side),
            (None, None) => {
                self.close();
                Ok(Event::Over)
            }
        };
        let event = event.and_then(|event| match event {
            Event::Stalled(stall) if self.casual => Err(overloaded(self.referee.record(), &stall)),
            event => Ok(event),
        });
        event.inspect_err(|_| self.stop_players())
    }

    /// Before the first move all players start, one at a time so that neither slows the other
    /// down. Later, as after an undo, a player starts when it must move.
    pub fn next_to_start(&self) -> Option<Side> {
        let is_needed =
            |side| self.referee.record().moves.is_empty() || self.referee.to_move() == Some(side);
        Side::BOTH.into_iter().find(|&side| {
            self.stages[side] == Stage::NotStarted
                && self.players[side].is_some()
                && is_needed(side)
        })
    }

    /// Plays a move that the caller chose. It is not on the clock.
    pub fn play(&mut self, chosen: Move) -> Result<(), IllegalMove> {
        self.referee.play(chosen, Duration::ZERO, None)
    }

    /// Goes back to before the last move that the caller chose, or one move if it chooses none.
    /// Returns how many moves were taken back.
    pub fn undo(&mut self) -> Result<usize, UndoError> {
        let steps = self.referee.record().steps().unwrap_or_default();
        let is_callers = |side| self.players[side].is_none();
        let has_caller = Side::BOTH.into_iter().any(is_callers);
        let kept = (steps.iter())
            .rposition(|step| !has_caller || is_callers(step.before.player_to_move()))
            .ok_or(UndoError::NoMove)?;
        if self.each_player().any(|player| !player.traits().protocol.is_stateless()) {
            return Err(UndoError::Protocol);
        }
        // A bot may remember the moves that are undone, so a new process takes over.
        self.stop_players();
        self.referee.rewind(&steps[kept]);
        Ok(steps.len() - kept)
    }

    /// Tells the players the result, even of an unfinished game, and lets them exit.
    pub fn close(&mut self) {
        for side in Side::BOTH {
            let stage = std::mem::replace(&mut self.stages[side], Stage::Ended);
            if let (Some(player), Stage::Started | Stage::AskedToMove) =
                (&mut self.players[side], stage)
            {
                player.end(&self.referee.record().moves, self.referee.end_for(side));
            }
        }
        while self.each_player().map(P::is_exiting).filter(|&exiting| exiting).count() > 0 {}
        for side in Side::BOTH {
            // Only now, since what a bot prints as it exits often shows its mistake.
            self.explain_fault(side);
        }
        self.each_player().filter(|player| !player.is_reusable()).for_each(P::stop);
    }

    pub fn finish(mut self) -> (GameRecord, BySide<Option<P>>) {
        self.close();
        (self.referee.finish(), self.players)
    }

    fn start(&mut self, side: Side) -> Result<Event> {
        let record = self.referee.record();
        let Some(player) = &mut self.players[side] else { return Ok(Event::Waiting(side)) };
        let reused = player.is_reusable();
        player.start(record.first_position().map_err(Error::host)?, side, record.seeds[side])?;
        let mut request = OpenRequest::for_start(&self.referee, side, player.traits().protocol);
        let ruling = self.await_ruling(&mut request)?;
        // A kept process may have ended since its last game, which is no fault in this one.
        if let (Some(player), Ruling::Fault(..), true) = (&mut self.players[side], &ruling, reused)
        {
            player.stop();
            return self.start(side);
        }
        self.stages[side] = Stage::Started;
        self.enter(&request, ruling)
    }

    fn ask(&mut self, side: Side) -> Result<Event> {
        let Some(player) = &mut self.players[side] else { return Ok(Event::Waiting(side)) };
        let stage = std::mem::replace(&mut self.stages[side], Stage::AskedToMove);
        let protocol = player.traits().protocol;
        let mut request = OpenRequest::for_move(&self.referee, protocol, stage == Stage::Started);
        request.accepts_delay = self.casual;
        player.ask(&self.referee.prompt());
        let ruling = self.await_ruling(&mut request)?;
        self.enter(&request, ruling)
    }

    fn await_ruling(&mut self, request: &mut OpenRequest) -> Result<Ruling> {
        while let Some(player) = &mut self.players[request.player] {
            let observation = player.observe(request)?;
            request.standing = player.standing_reply();
            // A quick reply is not worth the cost of a pause.
            if let (Observation::Silence(_), Some(opponent)) =
                (&observation, &mut self.players[request.player.other()])
            {
                opponent.pause();
            }
            if let Some(ruling) = request.rule(observation) {
                return Ok(ruling);
            }
        }
        Err(Error::host("a request was made of nobody"))
    }

    fn enter(&mut self, request: &OpenRequest, ruling: Ruling) -> Result<Event> {
        let side = request.player;
        let event = match ruling {
            Ruling::Ready => Event::Ready(side),
            Ruling::Stalled(stall) => Event::Stalled(stall),
            Ruling::Move(choice, time) => {
                self.referee.play(choice.chosen, time, choice.note).map_err(Error::host)?;
                Event::Moved(side)
            }
            Ruling::Fault(violation, time) => {
                if let Some(player) = &mut self.players[side] {
                    player.note_fault(violation.reason, time.is_some());
                }
                if self.referee.enter_fault(request, violation, time).substituted {
                    self.explain_fault(side);
                    Event::Moved(side)
                } else {
                    Event::Forfeited(side)
                }
            }
        };
        if let (Some(player), Event::Moved(_)) = (&mut self.players[side], event) {
            player.end_turn(request);
        }
        // Nothing watches its memory or its use of the processor until the next request.
        if let Some(player) = &mut self.players[side]
            && (self.casual || event == Event::Forfeited(side))
        {
            player.pause();
        }
        Ok(event)
    }

    fn explain_fault(&mut self, side: Side) {
        if let Some(player) = &mut self.players[side] {
            self.referee.explain_fault(side, player.traits(), || player.output());
        }
    }

    fn stop_players(&mut self) {
        self.each_player().for_each(P::stop);
        self.stages = BySide::default();
    }

    fn each_player(&mut self) -> impl Iterator<Item = &mut P> {
        self.players.south.iter_mut().chain(&mut self.players.north)
    }
}

/// The error for a stall that a single game cannot play around.
pub fn overloaded(record: &GameRecord, stall: &Stall) -> Error {
    Error::host(format!(
        "this machine held {} up for {} on turn {}, so it cannot be timed fairly. Close other programs, or use --clock cpu.",
        record.name(stall.player),
        format_duration(Duration::from_micros(stall.stalled_us)),
        stall.turn
    ))
}
