//! Giving up on a bot that hangs at every start, so that it does not cost the start time in each of
//! its games.
//!
//! After a few such starts, its games wait until all others are played, and it gets more tries. Only
//! if it hangs in those too does it forfeit the rest unlaunched. One good start ends all this.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mancala_referee::record::{Fault, GameRecord, Reason};
use mancala_referee::rules::Side;

use super::store::run::Run;
use crate::engine::bots::{Bot, Failure};
use crate::support::text::printable;

/// How many hung starts put a bot's games off, and how many in all forfeit them.
pub const HANGS_TO_WAIT: usize = 3;
pub const HANGS_TO_GIVE_UP: usize = 8;

/// How each bot's starts have gone in this command, by its name.
#[derive(Default)]
pub struct Starts(Mutex<HashMap<String, History>>);

#[derive(Default)]
struct History {
    has_started: bool,
    hangs: usize,
    /// The ruling on the first of them.
    detail: String,
}

impl Starts {
    /// A bot that has finished a game can start.
    pub fn note_finished(&self, run: &Run) {
        let entrants = &run.manifest().entrants;
        let mut has_finished = vec![false; entrants.len()];
        for (slot, _) in run.games().filter(|(_, outcome)| outcome.reason == Reason::Finished) {
            Side::BOTH.into_iter().for_each(|side| has_finished[slot.players[side]] = true);
        }
        for (entrant, _) in entrants.iter().zip(has_finished).filter(|&(_, finished)| finished) {
            self.histories().entry(entrant.name.clone()).or_default().has_started = true;
        }
    }

    /// Takes in one bot's start in a game that lasted so long. No more than `most_hangs` count.
    pub fn note(
        &self,
        bot: &Bot,
        side: Side,
        game: &GameRecord,
        took: Duration,
        most_hangs: usize,
    ) {
        let histories = &mut *self.histories();
        if bot.build_failure().is_some()
            || histories.get(&bot.name).is_some_and(|it| it.has_started)
        {
            return;
        }
        let history = histories.entry(bot.name.clone()).or_default();
        let forfeit = game.forfeits().find(|fault| fault.player == side);
        // Without a handshake, a bot's first move is the first sign of it.
        history.has_started = match bot.protocol.has_handshake() {
            true => forfeit.is_none_or(|fault| fault.turn > 0),
            false => game.steps().iter().flatten().any(|it| it.before.player_to_move() == side),
        };
        // A bot that fails at once costs nothing, so it may try every time.
        let is_slow = game.limits.start_time_ms.is_some_and(|ms| took.as_millis() * 2 > ms.into());
        if let Some(Fault { detail, .. }) = forfeit
            && is_slow
            && !history.has_started
            && history.hangs < most_hangs
        {
            if history.hangs == 0 {
                history.detail.clone_from(detail);
            }
            history.hangs += 1;
            if history.hangs == HANGS_TO_GIVE_UP {
                log::info!(
                    "{} has hung at each of its {HANGS_TO_GIVE_UP} starts, so it forfeits its other games without being launched.",
                    printable(&bot.name)
                );
            }
        }
    }

    pub fn has_only_hung(&self, bot: &Bot, times: usize) -> bool {
        self.histories().get(&bot.name).is_some_and(|it| !it.has_started && it.hangs >= times)
    }

    /// What takes the place of a bot that has been given up.
    pub fn stand_in(&self, bot: &Bot) -> Option<Bot> {
        self.has_only_hung(bot, HANGS_TO_GIVE_UP).then(|| {
            let why = format!(
                "it was not launched for this game, because it had hung at each of its {HANGS_TO_GIVE_UP} starts in this run.\nThe first time, {}",
                self.histories()[&bot.name].detail
            );
            bot.failing(Failure { reason: Reason::NoStart, ..Failure::of_bot(why) })
        })
    }

    fn histories(&self) -> MutexGuard<'_, HashMap<String, History>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
