//! A house bot's side of the public protocol.

use std::io::{BufRead, Write};
use std::time::Duration;

use mancala_referee::protocol::{NO_TIME_LIMIT_MS, Reply, Request, Start, Turn};
use mancala_referee::rules::{Move, Rules};

use super::perfect::Perfect;
use super::{Kind, strategy};
use crate::support::error::{Error, Result};

/// Answers requests until the input ends.
pub fn play(kind: Kind, input: impl BufRead, mut output: impl Write) -> Result<()> {
    let mut bot = HouseBot { kind, start: Start::new(Rules::default(), 0), perfect: None };
    for line in input.lines().map_while(std::io::Result::ok).filter(|line| !line.trim().is_empty())
    {
        let request = serde_json::from_str(&line)
            .map_err(|why| Error::input(format!("not a request: {why}")))?;
        let reply = match request {
            Request::Start(start) => {
                bot.start = start;
                Reply::Ready { reuse: true }
            }
            Request::Turn(turn) => bot.answer(&turn)?,
            _ => continue,
        };
        let mut json = serde_json::to_vec(&reply).map_err(Error::host)?;
        json.push(b'\n');
        if output.write_all(&json).and_then(|()| output.flush()).is_err() {
            break;
        }
    }
    Ok(())
}

struct HouseBot {
    kind: Kind,
    start: Start,
    perfect: Option<Perfect>,
}

impl HouseBot {
    fn answer(&mut self, turn: &Turn) -> Result<Reply> {
        let game = turn.game(self.start.rules).map_err(Error::input)?;
        let (chosen, note) = match self.kind {
            _ if game.is_over() => (None, None),
            Kind::First => (strategy::first(&game), None),
            Kind::Random => (strategy::random(&game, self.start.seed, turn.turn_id), None),
            Kind::Greedy => (strategy::greedy(&game), None),
            Kind::Minimax(depth) => (strategy::minimax(&game, depth), None),
            Kind::Perfect => {
                let (chosen, note) = self
                    .perfect
                    .get_or_insert_with(Perfect::new)
                    .choose(&game, thinking_time(turn));
                (Some(chosen), note)
            }
        };
        let turn_id = turn.turn_id.into();
        match chosen.ok_or_else(|| Error::input("asked to move in a finished game"))? {
            Move::Pit(pit) => Ok(Reply::Move { turn_id, pit: pit.into(), note }),
            Move::Swap => Ok(Reply::Swap { turn_id, note }),
        }
    }
}

/// With a game clock, one move gets only a small share of what is left.
fn thinking_time(turn: &Turn) -> Option<Duration> {
    let limit = turn.bank_ms.map_or(turn.time_ms, |bank_ms| turn.time_ms.min(bank_ms / 8));
    (limit < NO_TIME_LIMIT_MS).then(|| Duration::from_millis(limit.into()))
}
