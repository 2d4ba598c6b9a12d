//! What the referee says to a bot.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NO_TIME_LIMIT_MS, VERSION};
use crate::record::{GameResult, Reason};
use crate::rules::{BySide, Game, Position, PositionError, Rules, Side};

/// A line from the referee. Bots ignore unknown fields and unknown types.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Request {
    /// A game begins. The bot answers `ready`.
    Start(Start),
    /// It is the bot's move.
    Turn(Turn),
    /// The game is over. No answer is needed.
    End(End),
    /// A type from a later release.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// The first message of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Start {
    /// The protocol's version.
    pub protocol: u32,
    /// The rules in force.
    #[serde(flatten)]
    pub rules: Rules,
    /// A seed for the bot's random choices, below 2^31.
    pub seed: u32,
}

/// The whole position, from the bot's own side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Turn {
    /// Counts both players' moves from 1. The reply repeats it.
    pub turn_id: u32,
    /// The seat that the bot has now.
    pub side: Side,
    /// The stones in the bot's pits, pit 1 first.
    pub my_pits: Vec<u16>,
    /// The stones in the bot's store.
    pub my_store: u16,
    /// The stones in the opponent's pits, in the opponent's numbering.
    pub their_pits: Vec<u16>,
    /// The stones in the opponent's store.
    pub their_store: u16,
    /// The pits that the bot may play.
    pub legal: Vec<u8>,
    /// The pits that the opponent has played since the bot last moved.
    pub their_moves: Vec<u8>,
    /// Whether the bot may swap instead of moving.
    pub can_swap: bool,
    /// Whether the players have changed seats.
    pub swapped: bool,
    /// The most that this reply may take, in milliseconds; 2147483647 with no limit.
    pub time_ms: u32,
    /// What is left on the game clock, in milliseconds, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bank_ms: Option<u32>,
}

/// The last message of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct End {
    /// How it ended for this bot.
    pub result: Outcome,
    /// The bot's store.
    pub my_score: u16,
    /// The opponent's store.
    pub their_score: u16,
    /// Why it ended.
    pub reason: Reason,
}

named_enum! {
    /// How a game ended for one bot.
    #[derive(JsonSchema)]
    pub enum Outcome {
        /// The bot won.
        Win = "win",
        /// The bot lost.
        Loss = "loss",
        /// The scores were equal.
        Draw = "draw",
        /// Both bots forfeited.
        None = "none",
    }
}

impl Request {
    /// Appends the message and its newline.
    pub fn write_line(&self, line: &mut Vec<u8>) {
        if let Request::Turn(turn) = self {
            return turn.write_line(line);
        }
        serde_json::to_writer(&mut *line, self).expect("a message holds only names and numbers");
        line.push(b'\n');
    }
}

impl Start {
    /// The message that begins a game under these rules.
    pub fn new(rules: Rules, seed: u32) -> Start {
        Start { protocol: VERSION, rules, seed }
    }
}

impl Turn {
    /// The message for the side to move, with no time limit and no earlier moves.
    pub fn new(game: &Game, turn_id: u32) -> Turn {
        let mut turn = Turn {
            turn_id,
            side: Side::South,
            my_pits: Vec::new(),
            my_store: 0,
            their_pits: Vec::new(),
            their_store: 0,
            legal: Vec::new(),
            their_moves: Vec::new(),
            can_swap: false,
            swapped: false,
            time_ms: NO_TIME_LIMIT_MS,
            bank_ms: None,
        };
        turn.set_board(game);
        turn
    }

    /// Replaces the fields that describe the board, reusing their memory.
    pub fn set_board(&mut self, game: &Game) {
        let position = game.position();
        self.side = position.mover();
        position.row(self.side).clone_into(&mut self.my_pits);
        position.row(self.side.other()).clone_into(&mut self.their_pits);
        self.my_store = position.store(self.side);
        self.their_store = position.store(self.side.other());
        self.legal.clear();
        self.legal.extend(position.sowable_pits());
        self.can_swap = game.can_swap();
        self.swapped = game.swapped();
    }

    /// The position that the message describes.
    pub fn position(&self) -> Result<Position, PositionError> {
        let rows = BySide::new(&self.my_pits[..], &self.their_pits[..]);
        let stores = BySide::new(self.my_store, self.their_store);
        match self.side {
            Side::South => Position::new(rows, stores, self.side),
            Side::North => Position::new(rows.flipped(), stores.flipped(), self.side),
        }
    }

    /// The game that the message describes, with the pie rule as it stands, for a search.
    ///
    /// Its players are named by the seats that they have now.
    pub fn game(&self, rules: Rules) -> Result<Game, PositionError> {
        let position = self.position()?;
        let moves = self.turn_id.saturating_sub(1);
        match pending_swap(Game::new(rules), moves, &position) {
            Some(game) if game.can_swap() == self.can_swap => Ok(game),
            _ => Game::from_position(rules, position),
        }
    }

    /// Appends the message and its newline.
    // Written by hand because it runs on every move. A test holds it equal to serde's output.
    pub fn write_line(&self, line: &mut Vec<u8>) {
        number(line, br#"{"type":"turn","turn_id":"#, self.turn_id);
        line.extend_from_slice(br#","side":""#);
        line.extend_from_slice(self.side.name().as_bytes());
        list(line, br#"","my_pits":["#, &self.my_pits);
        number(line, br#","my_store":"#, self.my_store);
        list(line, br#","their_pits":["#, &self.their_pits);
        number(line, br#","their_store":"#, self.their_store);
        list(line, br#","legal":["#, &self.legal);
        list(line, br#","their_moves":["#, &self.their_moves);
        flag(line, br#","can_swap":"#, self.can_swap);
        flag(line, br#","swapped":"#, self.swapped);
        number(line, br#","time_ms":"#, self.time_ms);
        if let Some(bank_ms) = self.bank_ms {
            number(line, br#","bank_ms":"#, bank_ms);
        }
        line.extend_from_slice(b"}\n");
    }
}

/// The game that reaches `position` in so many moves of South's first turn, if one does.
fn pending_swap(game: Game, moves: u32, position: &Position) -> Option<Game> {
    if !game.swap_pending() || moves == 0 || game.can_swap() {
        return (game.swap_pending() && moves == 0 && game.position() == position).then_some(game);
    }
    game.legal_moves().find_map(|chosen| {
        let mut next = game;
        next.play(chosen).ok().and_then(|_| pending_swap(next, moves - 1, position))
    })
}

#[inline]
fn number(line: &mut Vec<u8>, key: &[u8], value: impl Into<u32>) {
    line.extend_from_slice(key);
    match value.into() {
        digit @ 0..10 => line.push(b'0' + digit as u8),
        value => line.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

#[inline]
fn list(line: &mut Vec<u8>, key: &[u8], values: &[impl Into<u32> + Copy]) {
    line.extend_from_slice(key);
    for (index, &value) in values.iter().enumerate() {
        if index > 0 {
            line.push(b',');
        }
        number(line, b"", value);
    }
    line.push(b']');
}

#[inline]
fn flag(line: &mut Vec<u8>, key: &[u8], value: bool) {
    line.extend_from_slice(key);
    line.extend_from_slice(if value { b"true" } else { b"false" });
}

impl End {
    /// The message that tells one player how the game ended.
    pub fn new(player: Side, result: GameResult, scores: BySide<u16>, reason: Reason) -> End {
        let result = match result {
            GameResult::Draw => Outcome::Draw,
            GameResult::None => Outcome::None,
            _ if result.winner() == Some(player) => Outcome::Win,
            _ => Outcome::Loss,
        };
        End { result, my_score: scores[player], their_score: scores[player.other()], reason }
    }
}
