//! One bot on its own, for callers that supply the other side themselves.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use mancala_referee::protocol::End;
use mancala_referee::record::{Fault, FaultPolicy, GameResult};
use mancala_referee::rules::{Game, Move, Position, Side};
use tokio::runtime::Runtime;

use super::contestant::{Answer, Contestant, Setback, overloaded};
use super::watch::Surroundings;
use crate::engine::bots::Bot;
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::GameSettings;
use crate::engine::referee::TimeLeft;
use crate::sandbox::{self, Core, Launcher};
use crate::support::error::{Error, Result};

/// A running bot that answers positions, under the limits and the sandbox of a tournament.
///
/// Its game clock runs while each request continues the one before, and is full again otherwise.
/// After a fault the bot has been dismissed, and only [`Session::finish`] is of use.
pub struct Session {
    // The bot's pipes belong to the runtime, so they are dropped first.
    contestant: Contestant,
    surroundings: Surroundings,
    runtime: Runtime,
    launcher: Launcher,
    /// Held for its claim: a bot with threads must be no faster here than in a tournament.
    _core: Option<Core>,
    settings: GameSettings,
    protocol: Protocol,
    asked: Option<Asked>,
    dismissed: bool,
}

/// The last request, and the game clock after it.
struct Asked {
    start: Position,
    moves: Vec<Move>,
    player: Side,
    time_left: TimeLeft,
}

impl Session {
    /// Launches the bot and waits until it is ready. The inner error is the bot's fault.
    pub fn start(
        launcher: &Launcher,
        bot: &Bot,
        settings: &GameSettings,
        seed: u32,
        trace: bool,
    ) -> Result<Result<Session, Fault>> {
        Session::start_until(Arc::default(), launcher, bot, settings, seed, trace)
    }

    /// Once `called_off` is set, each wait for the bot ends as an interruption.
    pub fn start_until(
        called_off: Arc<AtomicBool>,
        launcher: &Launcher,
        bot: &Bot,
        settings: &GameSettings,
        seed: u32,
        trace: bool,
    ) -> Result<Result<Session, Fault>> {
        super::admit([bot], &settings.rules, &[])?;
        let runtime = super::arena::runtime()?;
        let core = sandbox::claim_cores(1).pop().flatten();
        let (launched, surroundings) = runtime.block_on(async {
            let mut surroundings = Surroundings::new(None, trace);
            surroundings.called_off = called_off;
            // Until it is asked, a bot has no seat; any will do for the greeting.
            let seat = (Game::new(settings.rules), Side::South);
            (
                Contestant::launch(
                    (launcher, core.as_ref()),
                    &mut surroundings,
                    bot,
                    &settings.limits,
                    seat,
                ),
                surroundings,
            )
        });
        let contestant = match launched? {
            Ok(contestant) => contestant,
            Err(build_failure) => return Ok(Err(build_failure)),
        };
        let (launcher, settings, protocol) = (launcher.clone(), *settings, bot.protocol);
        let mut session = Session {
            contestant,
            surroundings,
            runtime,
            launcher,
            _core: core,
            settings,
            protocol,
            asked: None,
            dismissed: false,
        };
        match session.runtime.block_on(session.contestant.get_ready(
            &mut session.surroundings,
            None,
            seed,
        )) {
            Ok(()) => Ok(Ok(session)),
            Err(setback) => session.rule(setback, &Game::new(settings.rules), &[]).map(Err),
        }
    }

    /// Asks for the next move of the game that began at `start`. The inner error is the bot's fault.
    pub fn ask(&mut self, start: &Position, moves: &[Move]) -> Result<Result<Answer, Fault>> {
        let first = Game::from_position(self.settings.rules, *start).map_err(Error::input)?;
        let mut game = first;
        moves.iter().try_for_each(|&played| game.play(played).map(drop)).map_err(Error::input)?;
        if game.is_over() || self.dismissed {
            return Err(Error::input("the game is over"));
        }
        let time_left = self.take_up(first, moves, game.player_to_move())?;
        let asking = self.contestant.choose(
            &mut self.surroundings,
            None,
            (&game, moves),
            time_left,
            FaultPolicy::Forfeit,
        );
        let answer = match self.runtime.block_on(asking) {
            Ok(answer) => answer,
            // Nobody's result rests on a lone bot's speed, so a reply that the host delayed counts.
            Err(Setback::Stalled(_, Some(answer))) => answer,
            Err(setback) => return self.rule(setback, &game, moves).map(Err),
        };
        // Nothing watches its memory or its use of the processor until the next request.
        self.contestant.link.pause();
        let limits = &self.settings.limits;
        let time_left = TimeLeft::new(limits, time_left.bank_after(limits, answer.time));
        self.asked = Some(Asked {
            start: *start,
            moves: moves.to_vec(),
            player: game.player_to_move(),
            time_left,
        });
        Ok(Ok(answer))
    }

    /// Tells the bot that the game is over, and returns what it printed.
    pub fn finish(mut self, end: End) -> Result<String> {
        let moves = self.asked.take().map(|asked| asked.moves).unwrap_or_default();
        self.dismiss(&moves, end);
        Ok(self.contestant.take_output())
    }

    /// Prepares the bot for a request, which need not follow from the last one.
    fn take_up(&mut self, first: Game, moves: &[Move], player: Side) -> Result<TimeLeft> {
        let start = *first.position();
        if let Some(asked) = &self.asked
            && (asked.start, asked.player) == (start, player)
            && moves.len() > asked.moves.len()
            && moves.starts_with(&asked.moves)
        {
            return Ok(asked.time_left);
        }
        let name = &self.contestant.identity.0;
        if let Some(refusal) = self.protocol.refusal(&self.settings.rules, &[start]) {
            return Err(Error::input(format!("{name} {refusal}")));
        }
        if self.asked.is_some() && !self.protocol.is_stateless() {
            return Err(Error::input(format!("{name}'s protocol cannot take a move back")));
        }
        self.contestant.seat(first, player);
        Ok(TimeLeft::first(&self.settings.limits))
    }

    fn rule(&mut self, setback: Setback, game: &Game, moves: &[Move]) -> Result<Fault> {
        match setback {
            Setback::Fault(lapse) => {
                let Fault { player, reason, .. } = lapse.fault;
                self.dismiss(
                    moves,
                    End::new(player, GameResult::win_for(player.other()), game.scores(), reason),
                );
                Ok(self.contestant.ruling(&self.launcher, *lapse))
            }
            Setback::Stalled(stall, _) => Err(overloaded(&self.contestant.identity.0, &stall)),
            Setback::Interrupted => Err(Error::Interrupted),
        }
    }

    fn dismiss(&mut self, moves: &[Move], end: End) {
        if !std::mem::replace(&mut self.dismissed, true) {
            self.runtime.block_on(async {
                self.contestant.tell_end(moves, end);
                Contestant::dismiss(&mut self.surroundings, &mut [&mut self.contestant]).await;
            });
        }
    }
}
