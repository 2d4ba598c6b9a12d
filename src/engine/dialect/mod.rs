//! The languages in which bots are spoken to. Each is a thin translation in front of one referee.
//!
//! To add one, give it a file with a `Translator`, and a name in [`Protocol`].

mod json;
mod manchester;

use mancala_referee::protocol::{End, Parsed};
use mancala_referee::rules::{Game, Move, Position, Rules, Side};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Json,
    Manchester,
}

/// A request for a move.
#[derive(Clone, Copy, Debug)]
pub struct Prompt<'a> {
    pub game: &'a Game,
    /// Every move since the game began.
    pub moves: &'a [Move],
    pub time_ms: u32,
    pub bank_ms: Option<u32>,
}

/// One bot's side of one game. Each method appends the lines to send, which may be none.
pub trait Translator {
    fn start(&mut self, seed: u32, lines: &mut Vec<u8>);
    fn turn(&mut self, prompt: &Prompt<'_>, lines: &mut Vec<u8>);
    fn end(&mut self, moves: &[Move], end: End, lines: &mut Vec<u8>);
    /// The reply in a line of the bot's output, on this turn.
    fn parse(&self, line: &[u8], turn: u32) -> Option<Parsed>;
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Protocol::Json => "json",
            Protocol::Manchester => "manchester",
        }
    }

    pub fn named(name: &str) -> Option<Protocol> {
        [Protocol::Json, Protocol::Manchester].into_iter().find(|protocol| protocol.name() == name)
    }

    /// Whether the bot says when it is ready. If not, its start-up falls within its first move.
    pub fn has_handshake(self) -> bool {
        self == Protocol::Json
    }

    /// Whether each request holds the whole position and a turn number. If not, the bot must be
    /// told every move in order, and an early reply cannot be told from a stale one.
    pub fn is_stateless(self) -> bool {
        self == Protocol::Json
    }

    /// A translator for the player who starts in this seat of this game.
    pub fn translator(self, first: Game, player: Side) -> Box<dyn Translator> {
        match self {
            Protocol::Json => Box::new(json::Json::new(first, player)),
            Protocol::Manchester => Box::new(manchester::Manchester::new(first, player)),
        }
    }

    /// Why this protocol cannot express such games, and the flags that would work.
    pub fn refusal(self, rules: &Rules, openings: &[Position]) -> Option<String> {
        match self {
            Protocol::Json => None,
            Protocol::Manchester => manchester::refusal(rules, openings),
        }
    }
}
