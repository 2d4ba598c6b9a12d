//! Our own protocol.

use mancala_referee::protocol::{End, Parsed, Reply, Request, Start, Turn};
use mancala_referee::rules::{Game, Move, Side};

use super::{Prompt, Translator};

pub struct Json {
    player: Side,
    /// The game as it stood at the last request, and how many moves that was.
    seen: (Game, usize),
    /// Kept between moves for its memory.
    message: Turn,
}

impl Json {
    pub fn new(first: Game, player: Side) -> Json {
        Json { player, seen: (first, 0), message: Turn::new(&first, 1) }
    }
}

impl Translator for Json {
    fn start(&mut self, seed: u32, lines: &mut Vec<u8>) {
        Request::Start(Start::new(*self.seen.0.rules(), seed)).write_line(lines);
    }

    fn turn(&mut self, prompt: &Prompt<'_>, lines: &mut Vec<u8>) {
        let message = &mut self.message;
        let (mut game, seen) =
            std::mem::replace(&mut self.seen, (*prompt.game, prompt.moves.len()));
        message.their_moves.clear();
        for &played in &prompt.moves[seen..] {
            match played {
                _ if game.player_to_move() == self.player => message.their_moves.clear(),
                Move::Pit(pit) => message.their_moves.push(pit),
                Move::Swap => {}
            }
            // The referee has ruled on these moves already.
            let _ = game.play(played);
        }
        message.set_board(prompt.game);
        message.turn_id = prompt.moves.len() as u32 + 1;
        message.time_ms = prompt.time_ms;
        message.bank_ms = prompt.bank_ms;
        message.write_line(lines);
    }

    fn end(&mut self, _: &[Move], end: End, lines: &mut Vec<u8>) {
        Request::End(end).write_line(lines);
    }

    fn parse(&mut self, line: &[u8], _: u32) -> Option<Parsed> {
        Reply::find(line)
    }
}
