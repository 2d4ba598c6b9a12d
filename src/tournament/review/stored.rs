//! `review.jsonl`: a line that says how the review was made, then a line of values for each game.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use mancala_referee::record::{Digest, GameRecord};
use mancala_referee::rules::Move;
use serde::{Deserialize, Serialize};

use super::method::{FORMAT_VERSION, Method};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::decode_text;

pub const FILE: &str = "review.jsonl";
const MAX_LINE_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameValues {
    pub id: Digest,
    pub attempt: u32,
    /// Values and best moves are proven from this turn on, and estimates before it.
    pub exact_from_turn: u32,
    /// For the player to move: before each move, and after the last.
    pub values: Vec<i32>,
    pub best: Vec<Move>,
    /// A hash of the game's rules, start and moves, and of the three fields above.
    pub check: Digest,
}

pub struct StoredReview {
    pub method: Method,
    games: HashMap<(Digest, u32), GameValues>,
}

impl GameValues {
    pub fn check_for(&self, record: &GameRecord) -> Digest {
        let game = (record.rules, record.start, &record.moves);
        let fields = (game, self.exact_from_turn, &self.values, &self.best);
        Digest::of(&[&serde_json::to_vec(&fields).unwrap_or_default()])
    }
}

impl StoredReview {
    /// The lines of the wanted games, if the folder has a review. All of it can be worked out
    /// again, so a torn or damaged line just leaves its game unreviewed.
    pub fn read(folder: &Path, wanted: impl Fn(Digest) -> bool) -> Result<Option<StoredReview>> {
        let path = folder.join(FILE);
        let mut file = match File::open(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            opened => BufReader::new(opened.reading(&path)?),
        };
        let mut next_line = || {
            let mut line = Vec::new();
            (&mut file)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .reading(&path)
                .map(|_| line)
        };
        let (first, _) = decode_text(path.display(), &next_line()?);
        let first: serde_json::Value = serde_json::from_str(&first).unwrap_or_default();
        if let Some(version) =
            first["format_version"].as_u64().filter(|&it| it > FORMAT_VERSION.into())
        {
            return Err(Error::input(format!(
                "{}: format version {version} needs a newer kalah; please upgrade",
                path.display()
            )));
        }
        let Ok(method) = serde_json::from_value(first) else { return Ok(None) };
        let mut games = HashMap::new();
        loop {
            let line = next_line()?;
            if line.is_empty() {
                return Ok(Some(StoredReview { method, games }));
            }
            if let Ok(game) = serde_json::from_slice::<GameValues>(&line)
                && wanted(game.id)
            {
                games.insert((game.id, game.attempt), game);
            }
        }
    }

    /// The values of a game, if they were stored for the same moves and are undamaged.
    pub fn of(&self, record: &GameRecord) -> Option<&GameValues> {
        let game = self.games.get(&(record.id, record.attempt))?;
        let has_estimates = game.exact_from_turn > 1 && !game.best.is_empty();
        let fits_method = self.method.nodes.is_some() || !has_estimates;
        (fits_method && game.check == game.check_for(record)).then_some(game)
    }
}
