//! Playing one scene against a fresh process of the bot, under the tournament's rulings.

use std::time::{Duration, Instant};

use mancala_referee::record::{Fault, GameRecord};
use mancala_referee::rules::{BySide, Game, Move, Side};

use super::scenes::{Scene, Situation};
use super::subject::{Request, SEED, Subject};
use crate::engine::game::Session;
use crate::engine::referee::Referee;
use crate::engine::seeded::Seeded;
use crate::support::error::{Error, Result};

pub struct Trial {
    pub scene: Scene,
    /// How long the bot took to get ready, if it did.
    pub ready_after: Option<Duration>,
    /// The bot's good moves.
    pub moves: Vec<TimedMove>,
    pub met: Vec<Situation>,
    /// All that the bot was sent. After a fault, the last request is the one that it failed.
    pub requests: Vec<Request>,
    /// The game where it stopped, and the limit on the last request.
    pub game: Game,
    pub limit: Option<Duration>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug)]
pub struct TimedMove {
    pub turn: u32,
    pub time: Duration,
    pub limit: Option<Duration>,
}

/// Plays the scene, steering toward the `wanted` situations.
pub fn play(subject: Subject<'_>, scene: Scene, wanted: &[Situation]) -> Result<Trial> {
    let (setup, Scene { first, player, .. }) = (subject.setup, scene);
    let mut script = subject.script(first, player);
    let mut trial = Trial {
        scene,
        ready_after: None,
        moves: Vec::new(),
        met: Vec::new(),
        requests: Vec::new(),
        game: first,
        limit: subject.start_limit(),
        fault: None,
    };
    let launched = Instant::now();
    let mut session =
        match Session::start(&setup.launcher, subject.bot, &setup.settings, SEED, setup.trace)? {
            Ok(session) => session,
            Err(fault) => {
                return Ok(Trial { requests: script.requests, fault: Some(fault), ..trial });
            }
        };
    trial.ready_after = Some(launched.elapsed());

    let mut record = GameRecord::new(BySide::default(), setup.settings.rules, *first.position());
    record.limits = setup.settings.limits;
    let mut referee = Referee::new(record).map_err(Error::host)?;
    let (mut random, mut extra_turn) = (Seeded::new(player as u64), false);
    while !trial.game.is_over() && scene.length != Some(trial.moves.len()) {
        let (chosen, time) = if trial.game.player_to_move() == player {
            script.add_turn(&referee.prompt());
            trial.limit = referee.time_left().limit;
            match session.ask(first.position(), &referee.record().moves)? {
                Ok(answer) => {
                    trial.note_move(referee.turn(), answer.time, std::mem::take(&mut extra_turn));
                    (answer.chosen, answer.time)
                }
                Err(fault) => {
                    return Ok(Trial { requests: script.requests, fault: Some(fault), ..trial });
                }
            }
        } else {
            (trial.our_move(wanted, &mut random), Duration::ZERO)
        };
        extra_turn |= trial.game.play(chosen).map_err(Error::host)?.extra_turn;
        referee.play(chosen, time, None).map_err(Error::host)?;
    }
    // A scene that is cut short has no honest `end`, so its bot is simply stopped.
    if trial.game.is_over() {
        session.finish(referee.end_for(player))?;
    }
    Ok(Trial { requests: script.requests, ..trial })
}

impl Trial {
    /// The seat that the bot had when play stopped.
    pub fn seat(&self) -> Side {
        self.game.seat_of(self.scene.player)
    }

    fn note_move(&mut self, turn: u32, time: Duration, after_extra_turn: bool) {
        self.moves.push(TimedMove { turn, time, limit: self.limit });
        for situation in Situation::ALL {
            if situation.holds(&self.game, after_extra_turn) && !self.met.contains(&situation) {
                self.met.push(situation);
            }
        }
    }

    /// A move that shows the bot something that it has not met, or else any pit.
    fn our_move(&self, wanted: &[Situation], random: &mut Seeded) -> Move {
        if self.scene.we_swap && self.game.can_swap() {
            return Move::Swap;
        }
        let pits: Vec<Move> = self.game.position().sowable_pits().map(Move::Pit).collect();
        let worth = |&chosen: &Move| {
            let mut next = self.game;
            let extra_turn = next.play(chosen).is_ok_and(|effect| effect.extra_turn);
            let is_new = |situation: &Situation| {
                !self.met.contains(situation)
                    && situation.holds(&next, extra_turn)
                    && extra_turn == (*situation == Situation::ExtraTurn)
            };
            (!next.is_over(), wanted.iter().any(is_new))
        };
        let best = pits.iter().map(worth).max();
        let choices: Vec<Move> =
            pits.iter().copied().filter(|it| Some(worth(it)) == best).collect();
        choices[random.below(choices.len())]
    }
}
