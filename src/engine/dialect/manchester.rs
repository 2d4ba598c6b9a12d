//! The protocol of the University of Manchester's COMP34120 course.
//!
//! A bot hears of moves only when it must reply or the game ends. It reads the same lines as if
//! each had been sent at once, and a bot that waits costs the mover nothing.

use std::io::Write;

use mancala_referee::protocol::{BadReply, End, Parsed, Reply};
use mancala_referee::rules::{Game, Move, Position, Rules, Side};

use super::{Prompt, Translator};

pub struct Manchester {
    player: Side,
    game: Game,
    /// How many moves the bot has heard of; `None` before `START`.
    told: Option<usize>,
}

impl Manchester {
    pub fn new(first: Game, player: Side) -> Manchester {
        Manchester { player, game: first, told: None }
    }

    fn catch_up(&mut self, moves: &[Move], lines: &mut Vec<u8>) {
        // Writing to a vector cannot fail, and the referee has ruled on these moves already.
        if self.told.is_none() {
            let _ = writeln!(lines, "START;{}", self.player);
        }
        for &played in &moves[self.told.replace(moves.len()).unwrap_or(0)..] {
            let own_swap = played == Move::Swap && self.game.player_to_move() == self.player;
            let _ = self.game.play(played);
            let next = match self.game.player_to_move() {
                _ if self.game.is_over() => "END",
                player if player == self.player => "YOU",
                _ => "OPP",
            };
            if !own_swap {
                let played = played.to_string().to_uppercase();
                let _ = writeln!(lines, "CHANGE;{played};{};{next}", board(self.game.position()));
            }
        }
    }
}

impl Translator for Manchester {
    /// `START;South` asks for a move, so it waits for the first turn.
    fn start(&mut self, _: u32, _: &mut Vec<u8>) {}

    fn turn(&mut self, prompt: &Prompt<'_>, lines: &mut Vec<u8>) {
        self.catch_up(prompt.moves, lines);
    }

    fn end(&mut self, moves: &[Move], _: End, lines: &mut Vec<u8>) {
        if self.told.is_some() || !moves.is_empty() {
            self.catch_up(moves, lines);
        }
        lines.extend_from_slice(b"END\n");
    }

    fn parse(&mut self, line: &[u8], turn: u32) -> Option<Parsed> {
        let turn_id = i64::from(turn);
        let line = line.trim_ascii_end();
        if line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii() == b"SWAP" {
            return Some(Parsed::new(0, Ok(Reply::Swap { turn_id, note: None })));
        }
        let start = memchr::memmem::rfind(line, b"MOVE;")?;
        let pit = String::from_utf8_lossy(&line[start + b"MOVE;".len()..]);
        let reply =
            pit.trim().parse().map(|pit| Reply::Move { turn_id, pit, note: None }).map_err(|_| {
                let shown: String = pit.chars().take(40).collect();
                BadReply::new(
                    Some(turn_id),
                    format!("the pit after MOVE; is {shown:?}, but it must be a whole number"),
                )
            });
        Some(Parsed::new(start, reply))
    }
}

fn board(position: &Position) -> String {
    let side = |side| position.row(side).iter().copied().chain([position.store(side)]);
    side(Side::North)
        .chain(side(Side::South))
        .map(|stones| stones.to_string())
        .collect::<Vec<_>>()
        .join(",")
}

pub fn refusal(rules: &Rules, openings: &[Position]) -> Option<String> {
    let problem = if Rules::preset("manchester") != Some(*rules) {
        format!("knows only the manchester rules, not {rules}")
    } else if openings.iter().any(|opening| *opening != Position::start(rules)) {
        "can only begin from the start position".into()
    } else {
        return None;
    };
    Some(format!(
        "speaks the Manchester protocol, which {problem}. Use --rules manchester --openings start, with no other rule flag."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(player: Side, moves: &[Move]) -> String {
        let mut lines = Vec::new();
        Manchester::new(Game::new(Rules::preset("manchester").unwrap()), player)
            .catch_up(moves, &mut lines);
        String::from_utf8(lines).unwrap()
    }

    #[test]
    fn only_the_other_bot_hears_of_a_swap() {
        let (moves, board) = ([Move::Pit(1), Move::Swap], "7,7,7,7,7,7,7,0,0,8,8,8,8,8,8,1");
        assert_eq!(
            told(Side::South, &moves),
            format!("START;South\nCHANGE;1;{board};OPP\nCHANGE;SWAP;{board};YOU\n")
        );
        assert_eq!(told(Side::North, &moves), format!("START;North\nCHANGE;1;{board};YOU\n"));
    }
}
