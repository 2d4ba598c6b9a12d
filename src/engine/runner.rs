//! Playing planned games between bots, one after another on one thread.

use std::rc::Rc;

use mancala_referee::record::{GameRecord, Limits, Stall};
use mancala_referee::rules::{BySide, Game, Position, Rules, Side};

use super::bots::Bot;
use super::dialect::Protocol;
use super::driver::{Driver, Event, overloaded};
use super::host_check::check_host;
use super::house;
use super::planned_game::{GameSettings, PlannedGame};
use super::player::{BotPlayer, Monitor, MonitorOptions, Player};
use crate::sandbox::{self, Launcher};
use crate::support::error::{Error, Result};
use crate::support::progress::OnProgress;

/// How often a game is tried before the host's stalls leave it unplayed.
pub const TRIES: usize = 3;

pub struct GameRunner {
    /// The players of the last game, whose processes may serve the next.
    kept: Vec<BotPlayer>,
    monitor: Rc<Monitor>,
    host: String,
}

pub struct Played {
    pub record: GameRecord,
    /// What each bot printed, capped.
    pub output: BySide<Vec<u8>>,
}

/// How one try at a game came out.
pub enum Try {
    Played(Box<Played>),
    /// The host made a bot late, so the game is void.
    Stalled(Stall),
}

impl GameRunner {
    pub fn new(monitor: Rc<Monitor>) -> GameRunner {
        GameRunner { kept: Vec::new(), monitor, host: sandbox::host_name() }
    }

    pub fn play(&mut self, bots: BySide<&Bot>, planned: &PlannedGame<'_>) -> Result<Try> {
        let players = bots.map(|bot| Some(self.player_for(bot, &planned.settings.limits)));
        self.dismiss_kept();
        let mut driver = Driver::new(planned.blank_record(), players)?;
        loop {
            match driver.step()? {
                Event::Over => break,
                Event::Stalled(stall) => return Ok(Try::Stalled(stall)),
                _ => {}
            }
        }
        let (mut record, mut players) = driver.finish();
        for side in Side::BOTH {
            let faults = record.faults.iter().filter(|fault| fault.player == side);
            let details: Vec<&str> = faults.map(|fault| &*fault.detail).collect();
            check_host(&self.monitor.launcher, bots[side], &details)?;
        }
        if bots.south.protocol != Protocol::Json || bots.north.protocol != Protocol::Json {
            record.protocols = Some(bots.map(|bot| bot.protocol.name().to_owned()));
        }
        record.finished_at = format!("{:.3}", jiff::Timestamp::now());
        record.isolation = self.monitor.launcher.isolation().label().to_owned();
        record.host.clone_from(&self.host);
        let log_of = |side: Side| players[side].as_mut().map(BotPlayer::take_log);
        let output = BySide::from_fn(log_of).map(|log| log.unwrap_or_default().into_bytes());
        let players = players.south.into_iter().chain(players.north);
        self.kept.extend(players.filter(Player::is_reusable));
        Ok(Try::Played(Box::new(Played { record, output })))
    }

    fn player_for(&mut self, bot: &Bot, limits: &Limits) -> BotPlayer {
        match self.kept.iter().position(|player| player.is(bot, limits)) {
            Some(at) => self.kept.remove(at),
            None => BotPlayer::new(bot, limits, &self.monitor),
        }
    }

    fn dismiss_kept(&mut self) {
        for mut player in self.kept.drain(..) {
            player.dismiss();
            while player.is_exiting() {}
        }
    }
}

impl Drop for GameRunner {
    fn drop(&mut self) {
        self.dismiss_kept();
    }
}

/// Plays one game by itself, trying again if the host stalls.
pub fn play_one(
    launcher: &Launcher,
    bots: BySide<&Bot>,
    planned: &PlannedGame<'_>,
    trace: bool,
    on_progress: OnProgress<'_>,
) -> Result<Played> {
    admit([bots.south, bots.north], &planned.settings.rules, &[planned.start], on_progress)?;
    let options = MonitorOptions { trace, ..MonitorOptions::default() };
    let mut runner = GameRunner::new(Monitor::alone(launcher, options)?);
    let mut stalls = Vec::new();
    loop {
        match runner.play(bots, planned)? {
            Try::Played(mut played) => {
                played.record.stalls = stalls;
                return Ok(*played);
            }
            Try::Stalled(stall) if stalls.len() + 1 == TRIES => {
                return Err(overloaded(&planned.blank_record(), &stall));
            }
            Try::Stalled(stall) => stalls.push(stall),
        }
    }
}

/// A casual game in which the caller makes the other player's moves, and the bot is sent `seed`.
pub fn against_caller(
    monitor: &Rc<Monitor>,
    bot: &Bot,
    settings: &GameSettings,
    first: &Game,
    side: Side,
    seed: u32,
) -> Result<Driver<BotPlayer>> {
    let (mut names, mut players) = (BySide::<String>::default(), BySide::default());
    names[side].clone_from(&bot.name);
    players[side] = Some(BotPlayer::new(bot, &settings.limits, monitor));
    let mut record = GameRecord::new(names, settings.rules, *first.position());
    (record.limits, record.seeds[side]) = (settings.limits, seed);
    Driver::casual(record, players)
}

/// Refuses a bot whose protocol cannot express these games, and builds `house:perfect`'s table,
/// which it cannot do itself inside the sandbox.
pub fn admit<'a>(
    bots: impl IntoIterator<Item = &'a Bot>,
    rules: &Rules,
    openings: &[Position],
    on_progress: OnProgress<'_>,
) -> Result<()> {
    let mut needs_table = false;
    for bot in bots.into_iter().filter(|bot| bot.build_failure().is_none()) {
        if let Some(refusal) = bot.protocol.refusal(rules, openings) {
            return Err(Error::input(format!("{} {refusal}", bot.name)));
        }
        needs_table |= bot.house() == Some(house::Kind::Perfect);
    }
    if needs_table { house::perfect::prepare(rules, on_progress) } else { Ok(()) }
}
