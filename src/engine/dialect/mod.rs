//! The languages in which bots are spoken to. Each is a thin translation in front of one referee.
//!
//! To add one, give it a file with a `Translator`, and a name in [`Protocol`].

mod json;
pub mod kgp;
mod manchester;

use mancala_referee::protocol::{BadReply, End, Parsed, Reply};
use mancala_referee::rules::{Game, Move, Position, Rules, Side};
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// A reply as a bot gave it, which may be malformed.
pub type Answer = Result<Reply, BadReply>;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Protocol {
    #[default]
    Json,
    Manchester,
    Kgp,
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
    /// Answers what the bot has said so far, while its request stays open.
    fn follow_up(&mut self, _lines: &mut Vec<u8>) {}
    /// Tells a bot to stop thinking, once its turn has been ruled on.
    fn end_turn(&mut self, _lines: &mut Vec<u8>) {}
    fn end(&mut self, moves: &[Move], end: End, lines: &mut Vec<u8>);
    /// The reply in a line of the bot's output, on this turn.
    fn parse(&mut self, line: &[u8], turn: u32) -> Option<Parsed>;
    /// The reply that counts if the bot's time runs out now.
    fn standing(&self) -> Option<Answer> {
        None
    }
}

impl Protocol {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Protocol> {
        Protocol::VARIANTS.iter().copied().find(|protocol| protocol.name() == name)
    }

    /// Whether the bot says when it is ready. If not, its start-up falls within its first move.
    pub fn has_handshake(self) -> bool {
        self != Protocol::Manchester
    }

    /// Whether each request holds the whole position and a turn number. If not, the bot must be
    /// told every move in order, and each reply answers the next request, whenever it was sent.
    pub fn is_stateless(self) -> bool {
        self != Protocol::Manchester
    }

    /// Whether the bot may think until it is told to stop, and its last move by then counts.
    pub fn thinks_until_stopped(self) -> bool {
        self == Protocol::Kgp
    }

    /// A translator for the player who starts in this seat of this game.
    pub fn translator(self, first: Game, player: Side) -> Box<dyn Translator> {
        match self {
            Protocol::Json => Box::new(json::Json::new(first, player)),
            Protocol::Manchester => Box::new(manchester::Manchester::new(first, player)),
            Protocol::Kgp => Box::new(kgp::Kgp::default()),
        }
    }

    /// Why this protocol cannot express such games, and the flags that would work.
    pub fn refusal(self, rules: &Rules, openings: &[Position]) -> Option<String> {
        match self {
            Protocol::Json | Protocol::Kgp => None,
            Protocol::Manchester => manchester::refusal(rules, openings),
        }
    }
}
