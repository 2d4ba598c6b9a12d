//! One game in the browser, with the bots that play in it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mancala_referee::rules::{BySide, Move, Side};
use serde::Deserialize;
use serde_json::{Value, json};

use super::line::Line;
use super::lobby::{BotChoice, Lobby};
use crate::engine::bots::Bot;
use crate::engine::driver::Driver;
use crate::engine::player::{BotPlayer, Monitor, MonitorOptions};
use crate::engine::runner;
use crate::support::error::{Error, Result};
use crate::web::data::{BoardState, steps_of};

const HINT_TIME: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
pub struct Setup {
    /// It has moves when a page takes up a game that was closed, or plays on from an analysis.
    #[serde(flatten)]
    line: Line,
    /// Nothing for a person.
    players: BySide<Option<BotChoice>>,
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

pub struct BrowserGame {
    bots: BySide<Option<Bot>>,
    driver: Driver<BotPlayer>,
}

impl BrowserGame {
    /// Once `cancelled` is set, nothing waits for a bot any more.
    pub fn new(
        lobby: &Lobby,
        Setup { line, players }: Setup,
        cancelled: Arc<AtomicBool>,
    ) -> Result<BrowserGame> {
        let mut record = line.play()?.record().clone();
        let bot = |player: Side| players[player].as_ref().map(|it| lobby.bot(it)).transpose();
        let bots = BySide::new(bot(Side::South)?, bot(Side::North)?);
        let steps = steps_of(&record)?;
        for (player, bot) in Side::BOTH.into_iter().filter_map(|it| Some((it, bots[it].as_ref()?)))
        {
            if let Some(refusal) = bot.protocol.refusal(&record.rules, &[record.start]) {
                return Err(Error::input(format!("{} {refusal}", bot.name)));
            }
            let has_moved = steps.iter().any(|step| step.before.player_to_move() == player);
            if has_moved && !bot.protocol.is_stateless() {
                let name = &bot.name;
                return Err(Error::input(format!(
                    "{name}'s protocol cannot take up a game in the middle. Start a new game."
                )));
            }
        }
        [record.south, record.north] =
            Side::BOTH.map(|it| bots[it].as_ref().map(|bot| bot.name.clone()).unwrap_or_default());
        record.limits = lobby.limits;
        for player in Side::BOTH {
            record.seeds[player] = getrandom::u32().map_err(Error::host)? >> 1;
        }
        let options = MonitorOptions { cancelled, ..MonitorOptions::default() };
        let monitor = Monitor::alone(&lobby.launcher, options)?;
        let players = BySide::from_fn(|player| {
            bots[player].as_ref().map(|bot| BotPlayer::new(bot, &lobby.limits, &monitor))
        });
        let mut game = BrowserGame { bots, driver: Driver::casual(record, players)? };
        steps.iter().try_for_each(|step| game.play(step.played))?;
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

    /// The board, and the version of each bot that plays on it.
    pub fn state(&self) -> Result<Value> {
        let mut state = json!(BoardState::of(self.driver.referee())?);
        state["versions"] = json!(Side::BOTH.map(|it| self.bots[it].as_ref().map(|bot| bot.hash)));
        Ok(state)
    }

    /// Starts the bots that need it, and plays a person's move or else the bot's.
    fn advance(&mut self, chosen: Option<Move>) -> Result<()> {
        while let Some(side) = self.driver.next_to_start() {
            runner::admit(&self.bots[side], self.driver.referee().game().rules(), &[], &|_| {})?;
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
