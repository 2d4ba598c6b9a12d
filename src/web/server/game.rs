//! One game in the browser, with the bots that play in it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mancala_referee::record::GameRecord;
use mancala_referee::rules::{BySide, Move, Place, Position, Rules, Side};
use serde::Deserialize;
use serde_json::{Value, json};

use super::lobby::Lobby;
use crate::engine::bots::Bot;
use crate::engine::driver::Driver;
use crate::engine::player::{BotPlayer, Monitor, MonitorOptions};
use crate::engine::runner;
use crate::support::error::{Error, Result};
use crate::web::data::{Pack, hole, steps_of};

const HINT_TIME: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    rules: Rules,
    /// Each player's place among the lobby's bots, or nothing for a person.
    players: BySide<Option<usize>>,
    /// The moves so far, when a page takes up a game that was closed while it was away.
    #[serde(default)]
    moves: Vec<Move>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Command {
    /// A person's move.
    Move {
        #[serde(rename = "move")]
        chosen: Move,
    },
    /// Lets the bot that is to move do so.
    Step,
    Undo,
    Hint,
    Close,
}

pub struct BrowserGame<'a> {
    bots: BySide<Option<&'a Bot>>,
    driver: Driver<BotPlayer>,
}

impl<'a> BrowserGame<'a> {
    /// Once `cancelled` is set, nothing waits for a bot any more.
    pub fn new(
        lobby: &'a Lobby,
        Setup { rules, players, moves }: Setup,
        cancelled: Arc<AtomicBool>,
    ) -> Result<BrowserGame<'a>> {
        let bot = |player: Side| {
            let chosen = players[player].map(|place| lobby.bots.get(place));
            chosen.map(|bot| bot.ok_or_else(|| Error::input("There is no such bot."))).transpose()
        };
        let bots = BySide::new(bot(Side::South)?, bot(Side::North)?);
        let names = bots.map(|bot| bot.map(|bot| bot.name.clone()).unwrap_or_default());
        let mut record = GameRecord::new(names, rules, Position::start(&rules));
        record.limits = lobby.limits;
        for player in Side::BOTH {
            record.seeds[player] = getrandom::u32().map_err(Error::host)? >> 1;
        }
        let options = MonitorOptions { cancelled, ..MonitorOptions::default() };
        let monitor = Monitor::alone(&lobby.launcher, options)?;
        let players = bots.map(|bot| bot.map(|bot| BotPlayer::new(bot, &lobby.limits, &monitor)));
        let mut game = BrowserGame { bots, driver: Driver::casual(record, players)? };
        moves.into_iter().try_for_each(|chosen| game.play(chosen))?;
        Ok(game)
    }

    /// Returns the hint, or else the game as it then stands.
    pub fn carry_out(&mut self, command: Command) -> Result<Value> {
        let referee = self.driver.referee();
        match (command, referee.to_move().map(|mover| self.bots[mover].is_some())) {
            (Command::Close, _) => self.driver.close(),
            (Command::Undo, _) => _ = self.driver.undo().map_err(Error::input)?,
            (_, None) => return Err(Error::input("The game is over.")),
            (Command::Hint, _) => {
                return Ok(json!(crate::engine::hint::hint(referee.game(), HINT_TIME)));
            }
            (Command::Move { chosen }, Some(false)) => self.advance(Some(chosen))?,
            (Command::Step, Some(true)) => self.advance(None)?,
            (Command::Move { .. }, _) => return Err(Error::input("It is the bot's turn.")),
            (Command::Step, _) => return Err(Error::input("It is a person's turn.")),
        }
        self.state()
    }

    pub fn state(&self) -> Result<Value> {
        let referee = self.driver.referee();
        let (game, record) = (referee.game(), referee.record());
        let mut pack = Pack::default();
        pack.add(record, &steps_of(record)?, None)?;
        let position = game.position();
        let pits = position.sowable_pits().map(|pit| Place::Pit(position.mover(), pit));
        let holes: Vec<u8> = pits.map(|pit| hole(position.pits(), pit)).collect();
        let turn = referee.to_move().map(
            |player| json!({"player": player as u8, "holes": holes, "can_swap": game.can_swap()}),
        );
        let (result, reason) = referee.verdict();
        let outcome = (turn.is_none())
            .then(|| json!({"result": result, "scores": game.scores(), "reason": reason}));
        Ok(json!({"pack": pack, "moves": record.moves, "turn": turn, "outcome": outcome}))
    }

    /// Starts the bots that need it, and plays a person's move or else the bot's.
    fn advance(&mut self, chosen: Option<Move>) -> Result<()> {
        while let Some(side) = self.driver.next_to_start() {
            runner::admit(self.bots[side], self.driver.referee().game().rules(), &[], &|_| {})?;
            self.driver.step()?;
        }
        match chosen.filter(|_| self.driver.referee().to_move().is_some()) {
            Some(chosen) => self.play(chosen)?,
            None => _ = self.driver.step()?,
        }
        if self.driver.referee().to_move().is_none() {
            self.driver.close();
        }
        Ok(())
    }

    fn play(&mut self, chosen: Move) -> Result<()> {
        self.driver
            .play(chosen)
            .map_err(|why| Error::input(format!("That move is illegal: {why}.")))
    }
}
