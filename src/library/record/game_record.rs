//! Everything that is kept of one game.

use serde::{Deserialize, Serialize};

use super::{Digest, Fault, FaultPolicy, GameResult, Limits, Reason};
use crate::rules::{BySide, Effect, Game, IllegalMove, Move, Position, PositionError, Rules, Side};

/// One finished game. Every pair in it follows the players as they were seated at the start.
// A field added later must be left out when it is empty, so that older lines keep their `check`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameRecord {
    /// A hash of everything that decides the game.
    pub id: Digest,
    /// The bot that started as South.
    pub south: String,
    /// The bot that started as North.
    pub north: String,
    /// The rules in force.
    pub rules: Rules,
    /// The limits in force.
    pub limits: Limits,
    /// What followed a late, illegal or malformed move.
    pub on_fault: FaultPolicy,
    /// The seed of the run.
    pub run_seed: u64,
    /// The position in which the game began.
    pub start: Position,
    /// How many times this pairing had used this opening before, in these seats.
    pub repeat: u32,
    /// The seed that each bot was sent.
    pub seeds: BySide<u32>,
    /// The stream that each seed came from. Runs of release 1 have none: their seeds follow from
    /// the bots' names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed_streams: Option<BySide<SeedStream>>,
    /// Whether `seeds` were made anew after the game, because a name that they followed from was
    /// removed. The bots were then sent other seeds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reseeded: bool,
    /// The hash of each bot's content.
    pub bot_hashes: BySide<Digest>,
    /// The dialect that each bot spoke, if either did not speak JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocols: Option<BySide<String>>,
    /// The moves, in order.
    pub moves: Vec<Move>,
    /// The microseconds charged for each move.
    pub times_us: Vec<u64>,
    /// The notes that the bots sent with their moves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// Who won.
    pub result: GameResult,
    /// The final stores; after a forfeit, the stores as they stood.
    pub scores: BySide<u16>,
    /// Why the game ended.
    pub reason: Reason,
    /// Every fault, in order.
    pub faults: Vec<Fault>,
    /// Earlier tries at this game that were abandoned because the host stalled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stalls: Vec<Stall>,
    /// Counts from 1. Of the records with one id, the highest attempt is the result.
    pub attempt: u32,
    /// Why this attempt replaces an earlier one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_because: Option<String>,
    /// When the game ended, as an RFC 3339 time in UTC.
    pub finished_at: String,
    /// The sandbox in force.
    pub isolation: String,
    /// The machine that played the game.
    pub host: String,
}

named_enum! {
    /// Which of a run's sequences of seeds a bot draws from.
    #[non_exhaustive]
    pub enum SeedStream {
        /// For every bot that is not the staff's.
        Player = "player",
        /// For house bots, and for bots given with `--against`.
        Staff = "staff",
    }
}

/// A bot's remark on one of its moves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// The turn, counting from 1.
    pub turn: u32,
    /// What the bot wrote.
    pub text: String,
}

impl Note {
    /// A note on this turn.
    pub fn new(turn: u32, text: String) -> Note {
        Note { turn, text }
    }
}

/// A reply that was late only because the host held the bot up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stall {
    /// The player that was held up.
    pub player: Side,
    /// The turn, or 0 at start-up.
    pub turn: u32,
    /// Microseconds on the wall clock.
    pub elapsed_us: u64,
    /// How many of those the host took.
    pub stalled_us: u64,
}

impl Stall {
    /// A stall of this player on this turn.
    pub fn new(player: Side, turn: u32, elapsed_us: u64, stalled_us: u64) -> Stall {
        Stall { player, turn, elapsed_us, stalled_us }
    }
}

/// One move of a stored game, with the game around it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The turn, counting from 1.
    pub turn: u32,
    /// The game before the move.
    pub before: Game,
    /// The move.
    pub played: Move,
    /// What it did.
    pub effect: Effect,
    /// The game after the move.
    pub after: Game,
}

/// Why a record's moves are not a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The start does not fit the rules.
    #[error(transparent)]
    Start(#[from] PositionError),
    /// The move on this turn breaks the rules.
    #[error("move {0} is illegal: {1}")]
    Move(u32, IllegalMove),
}

impl GameRecord {
    /// A record with no moves and no result yet.
    pub fn new(names: BySide<String>, rules: Rules, start: Position) -> GameRecord {
        GameRecord {
            id: Digest::default(),
            south: names.south,
            north: names.north,
            rules,
            limits: Limits::default(),
            on_fault: FaultPolicy::default(),
            run_seed: 0,
            start,
            repeat: 0,
            seeds: BySide::default(),
            seed_streams: None,
            reseeded: false,
            bot_hashes: BySide::default(),
            protocols: None,
            moves: Vec::new(),
            times_us: Vec::new(),
            notes: Vec::new(),
            result: GameResult::None,
            scores: BySide::default(),
            reason: Reason::Finished,
            faults: Vec::new(),
            stalls: Vec::new(),
            attempt: 1,
            replaced_because: None,
            finished_at: String::new(),
            isolation: String::new(),
            host: String::new(),
        }
    }

    /// The name of a player's bot.
    pub fn name(&self, player: Side) -> &str {
        match player {
            Side::South => &self.south,
            Side::North => &self.north,
        }
    }

    /// The faults that ended the game: none, one, or one for each player.
    pub fn forfeits(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| !fault.substituted)
    }

    /// The fault for which a random move stood in on this turn.
    pub fn substitution(&self, turn: u32) -> Option<&Fault> {
        self.faults.iter().find(|fault| fault.substituted && fault.turn == turn)
    }

    /// The note on this turn's move.
    pub fn note(&self, turn: u32) -> Option<&str> {
        self.notes.iter().find(|note| note.turn == turn).map(|note| note.text.as_str())
    }

    /// The game before its first move.
    pub fn first_position(&self) -> Result<Game, ReplayError> {
        Ok(Game::from_position(self.rules, self.start)?)
    }

    /// Plays the moves again.
    pub fn steps(&self) -> Result<Vec<Step>, ReplayError> {
        let mut game = self.first_position()?;
        (1..)
            .zip(&self.moves)
            .map(|(turn, &played)| {
                let before = game;
                let effect = game.play(played).map_err(|why| ReplayError::Move(turn, why))?;
                Ok(Step { turn, before, played, effect, after: game })
            })
            .collect()
    }
}
