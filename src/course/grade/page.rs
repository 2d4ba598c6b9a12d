//! The content of a student's feedback page, which `web` turns into HTML.

use mancala_referee::record::{Digest, GameRecord};
use mancala_referee::rules::Side;

use crate::support::error::Result;
use crate::tournament::review::Reviews;

/// How pages are written.
pub struct PageFormat {
    pub render: fn(&Feedback, Option<&Reviews>) -> Result<Vec<u8>>,
    /// Whether `render` wrote a file. No other file is ever removed.
    pub recognise: fn(&[u8]) -> bool,
}

pub struct Feedback {
    pub title: String,
    pub subtitle: String,
    /// The name of the student's bot.
    pub bot: String,
    pub sections: Vec<Section>,
    pub games: Vec<OwnGame>,
}

pub struct Section {
    pub heading: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Text(String),
    List(Vec<String>),
    /// Set apart in a box.
    Notice(String),
    /// A program's words, in a fixed-width font.
    Output(String),
    /// One large number.
    Figure {
        value: String,
        label: String,
    },
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
}

impl Block {
    pub fn table(columns: &[&str], rows: Vec<Vec<Cell>>) -> Block {
        Block::Table { columns: columns.iter().map(|&column| column.into()).collect(), rows }
    }
}

pub enum Cell {
    Text(String),
    /// Aligned to the right.
    Number(String),
    /// A link into the replay viewer, to the position after this turn.
    Game {
        text: String,
        id: Digest,
        turn: u32,
    },
}

pub struct OwnGame {
    pub record: GameRecord,
    /// The student's.
    pub player: Side,
    /// The name to show for the other bot.
    pub opponent: String,
    /// The id to show and to link by. The real one is a hash over both bots' names.
    pub shown_id: Digest,
}
