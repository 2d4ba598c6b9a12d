//! Playing one scenario against a fresh process of the bot, under the tournament's rulings.

use std::time::{Duration, Instant};

use mancala_referee::record::Fault;
use mancala_referee::rules::{Game, Move, Side};

use super::checked::{CheckedBot, Request, SEED};
use super::scenarios::{Scenario, Situation};
use crate::engine::driver::Event;
use crate::engine::player::{Monitor, MonitorOptions};
use crate::engine::runner;
use crate::engine::seeded::Seeded;
use crate::support::error::{Error, Result};

pub struct Trial {
    pub scenario: Scenario,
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

/// Plays the scenario, steering toward the `wanted` situations.
pub fn play(checked: CheckedBot<'_>, scenario: Scenario, wanted: &[Situation]) -> Result<Trial> {
    let (setup, Scenario { first, player, .. }) = (checked.setup, scenario);
    let mut transcript = checked.transcript(first, player);
    let mut trial = Trial {
        scenario,
        ready_after: None,
        moves: Vec::new(),
        met: Vec::new(),
        requests: Vec::new(),
        game: first,
        limit: checked.start_limit(),
        fault: None,
    };
    let options = MonitorOptions { trace: setup.trace, ..MonitorOptions::default() };
    let monitor = Monitor::alone(&setup.launcher, options)?;
    let mut driver =
        runner::against_caller(&monitor, checked.bot, &setup.settings, &first, player, SEED)?;
    let launched = Instant::now();
    if driver.step()? == Event::Ready(player) {
        trial.ready_after = Some(launched.elapsed());
    }

    let (mut random, mut extra_turn) = (Seeded::new(player as u64), false);
    while let Some(mover) = driver.referee().to_move() {
        if scenario.length == Some(trial.moves.len()) {
            // A scenario that is cut short has no honest `end`, so its bot is simply stopped.
            return Ok(Trial { requests: transcript.requests, ..trial });
        }
        if mover == player {
            transcript.add_turn(&driver.referee().prompt());
            trial.limit = driver.referee().time_left().limit;
            if driver.step()? != Event::Moved(player) {
                break;
            }
        } else {
            driver.play(trial.our_move(wanted, &mut random)).map_err(Error::host)?;
        }
        let record = driver.referee().record();
        let last = record.moves.len() - 1;
        if mover == player {
            let time = Duration::from_micros(record.times_us[last]);
            trial.note_move(last as u32 + 1, time, std::mem::take(&mut extra_turn));
        }
        extra_turn |= trial.game.play(record.moves[last]).map_err(Error::host)?.extra_turn;
    }
    let fault = driver.finish().0.faults.pop();
    Ok(Trial { requests: transcript.requests, fault, ..trial })
}

impl Trial {
    /// The seat that the bot had when play stopped.
    pub fn seat(&self) -> Side {
        self.game.seat_of(self.scenario.player)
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
        if self.scenario.we_swap && self.game.can_swap() {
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
