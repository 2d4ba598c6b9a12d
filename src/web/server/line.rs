//! A position and the moves from it, as a page asks for them.

use std::time::Duration;

use mancala_referee::record::GameRecord;
use mancala_referee::rules::{BySide, Move, Position, Rules};
use serde::Deserialize;

use crate::engine::referee::Referee;
use crate::support::error::{Error, Result};

#[derive(Deserialize)]
pub struct Line {
    rules: Rules,
    /// As a person typed it. Without one, the line begins where every game does.
    #[serde(default)]
    position: String,
    #[serde(default)]
    moves: Vec<Move>,
}

impl Line {
    /// The game after the moves. The position decides the number of pits.
    pub fn play(&self) -> Result<Referee> {
        let start = match self.position.trim() {
            "" => Position::start(&self.rules),
            text => (text.parse())
                .map_err(|why| Error::input(format!("That is not a position: {why}.")))?,
        };
        let rules =
            self.rules.with_board(start.pits(), self.rules.stones()).map_err(Error::input)?;
        let blank = GameRecord::new(BySide::default(), rules, start);
        let mut referee = Referee::new(blank).map_err(Error::input)?;
        for &chosen in &self.moves {
            let turn = referee.turn();
            (referee.play(chosen, Duration::ZERO, None))
                .map_err(|why| Error::input(format!("Move {turn} is illegal: {why}.")))?;
        }
        Ok(referee)
    }
}
