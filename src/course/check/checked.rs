//! The bot under test, and the conditions of the test.

use std::time::Duration;

use mancala_referee::protocol::{End, Turn};
use mancala_referee::record::{GameResult, Reason};
use mancala_referee::rules::{Game, Position, Side};

use crate::engine::bots::Bot;
use crate::engine::dialect::{Prompt, Translator};
use crate::engine::planned_game::GameSettings;
use crate::engine::referee::TimeLeft;
use crate::engine::referee::advice::{Evidence, Mistake};
use crate::sandbox::Launcher;
use crate::support::error::Result;
use crate::tournament::openings::Openings;

/// The seed that every checked bot is sent.
pub const SEED: u32 = 20_240_901;
/// The start position, and one opening for each seat.
const OPENINGS: usize = 3;

pub struct Setup {
    pub launcher: Launcher,
    pub settings: GameSettings,
    /// Mid-game positions to begin from. `None` promises the bot only games from the start.
    pub openings: Option<Vec<Position>>,
    /// Whether to show every line both ways.
    pub trace: bool,
}

impl Setup {
    /// A game may begin anywhere, whatever the rules, unless `openings` promises otherwise.
    pub fn new(launcher: Launcher, settings: GameSettings, openings: &Openings) -> Result<Setup> {
        let mut positions = openings.positions(&settings.rules, 0, OPENINGS)?;
        positions.retain(|&position| position != Position::start(&settings.rules));
        let openings = (*openings != Openings::Start).then_some(positions);
        Ok(Setup { launcher, settings, openings, trace: false })
    }
}

#[derive(Clone, Copy)]
pub struct CheckedBot<'a> {
    pub bot: &'a Bot,
    pub setup: &'a Setup,
}

/// Lines that ask a bot for one reply.
#[derive(Clone, Debug)]
pub struct Request {
    /// 0 asks for `ready`.
    pub turn: u32,
    pub text: String,
}

/// The requests of one game, as the referee would write them.
pub struct Transcript {
    translator: Box<dyn Translator>,
    pub requests: Vec<Request>,
}

impl CheckedBot<'_> {
    pub fn fix(&self, mistake: Mistake) -> Vec<String> {
        mistake.fix(self.bot.traits())
    }

    pub fn start_limit(&self) -> Option<Duration> {
        self.setup.settings.limits.start_time_ms.map(Duration::from_millis)
    }

    pub fn time_left(&self) -> TimeLeft {
        TimeLeft::first(&self.setup.settings.limits)
    }

    /// Evidence with only what is known before the bot has printed anything.
    pub fn evidence(&self, turn: u32) -> Evidence<'static> {
        let pits = self.setup.settings.rules.pits();
        Evidence { traits: self.bot.traits(), pits, turn, ..Evidence::default() }
    }

    pub fn transcript(&self, first: Game, player: Side) -> Transcript {
        let mut translator = self.bot.protocol.translator(first, player);
        let start = Request::written(0, |lines| translator.start(SEED, lines));
        let requests = self.bot.protocol.has_handshake().then_some(start).into_iter().collect();
        Transcript { translator, requests }
    }

    /// The line that ends a game in which the opponent has forfeited.
    pub fn early_end(&self) -> String {
        let game = Game::new(self.setup.settings.rules);
        let end = End::new(Side::South, GameResult::South, game.scores(), Reason::Timeout);
        let mut translator = self.bot.protocol.translator(game, Side::South);
        Request::written(0, |lines| translator.end(&[], end, lines)).text
    }

    /// A turn that follows from no other, which only a stateless protocol can express.
    pub fn lone_turn(&self, game: &Game, turn: u32) -> Request {
        let mut message = Turn::new(game, turn);
        let prompt = self.time_left().prompt(game, &[]);
        (message.time_ms, message.bank_ms) = (prompt.time_ms, prompt.bank_ms);
        Request::written(turn, |lines| message.write_line(lines))
    }
}

impl Request {
    fn written(turn: u32, write: impl FnOnce(&mut Vec<u8>)) -> Request {
        let mut lines = Vec::new();
        write(&mut lines);
        Request { turn, text: String::from_utf8_lossy(&lines).into_owned() }
    }
}

impl Transcript {
    pub fn add_turn(&mut self, prompt: &Prompt<'_>) {
        let write = |lines: &mut Vec<u8>| self.translator.turn(prompt, lines);
        self.requests.push(Request::written(prompt.moves.len() as u32 + 1, write));
    }
}
