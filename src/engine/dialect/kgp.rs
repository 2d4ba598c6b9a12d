//! The Kalah Game Protocol of FAU Erlangen, in its `freeplay` mode.
//!
//! The bot is sent each position from its own side. It may send any number of moves, and the last
//! one before its `yield` or the deadline counts.

use std::io::Write;

use mancala_referee::protocol::{BadReply, End, Parsed, Reply};
use mancala_referee::rules::Move;

use super::{Answer, Prompt, Translator};

/// The port of clients that do not read `KGP_PORT`.
pub const PORT: u16 = 2671;
pub const HOST_VARIABLE: &str = "KGP_HOST";
pub const PORT_VARIABLE: &str = "KGP_PORT";
/// The option that a student's password for FAU's server follows.
pub const SECRET: &str = "auth:token";

/// The specification lets a server ignore a longer line.
const LINE_BYTES: usize = 16_384;
const NOTE_CHARACTERS: usize = 200;
/// How often a state is sent again after a `yield` with no move. FAU's Java client drops the moves
/// of a search that begins before it has noted the state's id, and on one core that is common.
const MOST_REPEATS: u32 = 20;

#[derive(Default)]
pub struct Kgp {
    /// The id of the `state` that has had no `stop` yet.
    open: Option<u64>,
    board: String,
    /// How often this turn's state has been answered with no move.
    repeats: u32,
    /// The id under which it is still to be sent.
    unsent: Option<u64>,
    standing: Option<Answer>,
    /// The note for the next move.
    comment: Option<String>,
}

/// A line of the form `[ID][@REF] NAME ARGUMENT...`.
struct Command {
    reference: Option<u64>,
    name: String,
    arguments: Vec<String>,
}

impl Kgp {
    /// Our ids are even, as clients take the odd ones. They follow from the turn, so that a log
    /// gives the same lines again.
    fn state_id(&self, turn: u32) -> u64 {
        (u64::from(turn) + u64::from(self.repeats) * 1_000_000) * 4
    }

    fn stop(&mut self, lines: &mut Vec<u8>) {
        if let Some(id) = self.open.take() {
            let _ = write!(lines, "{}@{id} stop\r\n", id + 2);
        }
    }
}

// Writing to a vector cannot fail.
impl Translator for Kgp {
    fn start(&mut self, _: u32, lines: &mut Vec<u8>) {
        lines.extend_from_slice(b"2 kgp 1 0 1\r\n");
    }

    fn turn(&mut self, prompt: &Prompt<'_>, lines: &mut Vec<u8>) {
        let position = prompt.game.position();
        let sides = [position.mover(), position.mover().other()];
        let stores = sides.map(|side| position.store(side));
        let counts = stores.iter().chain(sides.iter().flat_map(|&side| position.row(side)));
        let counts = Vec::from_iter(counts.map(ToString::to_string)).join(",");
        *self = Kgp { board: format!("<{},{counts}>", position.pits()), ..Kgp::default() };
        self.unsent = Some(self.state_id(prompt.moves.len() as u32 + 1));
        self.follow_up(lines);
    }

    fn follow_up(&mut self, lines: &mut Vec<u8>) {
        if let Some(id) = self.unsent.take() {
            self.stop(lines);
            self.open = Some(id);
            let _ = write!(lines, "{id} state {}\r\n", self.board);
        }
    }

    fn end_turn(&mut self, lines: &mut Vec<u8>) {
        std::mem::take(self).stop(lines);
    }

    fn end(&mut self, _: &[Move], _: End, lines: &mut Vec<u8>) {
        self.end_turn(lines);
        lines.extend_from_slice(b"goodbye\r\n");
    }

    fn parse(&mut self, line: &[u8], turn: u32) -> Option<Parsed> {
        let Command { reference, name, arguments } = Command::parse(line)?;
        let turn_id = i64::from(turn);
        let bad = |problem: String| Err(BadReply::new(Some(turn_id), problem));
        let is_current = turn > 0 && reference.is_none_or(|id| id == self.state_id(turn));
        let reply = match (name.as_str(), &arguments[..]) {
            // Early versions of the protocol had the second name for the same mode.
            ("mode", [mode]) if mode == "freeplay" || mode == "simple" => {
                Ok(Reply::Ready { reuse: false })
            }
            ("set", [option, text]) if option == "info:comment" => {
                self.comment = Some(text.chars().take(NOTE_CHARACTERS).collect());
                return None;
            }
            ("move", _) if is_current => {
                let (pit, note) = (arguments.join(" "), self.comment.take());
                self.standing = Some(match pit.parse() {
                    Ok(pit) => Ok(Reply::Move { turn_id, pit, note }),
                    Err(_) => bad(format!(
                        "the pit after `move` is {:?}, but it must be a whole number",
                        pit.chars().take(40).collect::<String>()
                    )),
                });
                return None;
            }
            ("yield", _) if is_current => {
                if self.standing.is_none() && self.repeats < MOST_REPEATS {
                    self.repeats += 1;
                    self.unsent = Some(self.state_id(turn));
                    return None;
                }
                self.standing().unwrap_or_else(|| bad("it sent `yield` before any `move`".into()))
            }
            ("goodbye", _) if turn > 0 => bad("it said `goodbye` before the game was over".into()),
            _ => return None,
        };
        Some(Parsed::new(0, reply))
    }

    fn standing(&self) -> Option<Answer> {
        self.standing.clone()
    }
}

impl Command {
    fn parse(line: &[u8]) -> Option<Command> {
        let text = String::from_utf8_lossy(Some(line).filter(|it| it.len() <= LINE_BYTES)?);
        let mut words = words(&text).into_iter().peekable();
        let ids = words.next_if(|word| word.chars().all(|it| it.is_ascii_digit() || it == '@'));
        let reference = match ids.as_ref().and_then(|ids| ids.split_once('@')) {
            Some((_, reference)) => Some(reference.parse().ok()?),
            None => None,
        };
        Some(Command { reference, name: words.next()?, arguments: words.collect() })
    }
}

/// Splits at white space that is not within double quotes.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut characters, mut is_quoted) = (text.trim().chars(), false);
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            // The Java client writes a line break so.
            '\\' if is_quoted => {
                word.extend(characters.next().map(|it| if it == 'n' { '\n' } else { it }));
            }
            _ if is_quoted || !character.is_whitespace() => word.push(character),
            _ => words.push(std::mem::take(&mut word)),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use mancala_referee::rules::{Game, Rules};

    use super::*;

    /// The first reply to these lines on turn 2, whose state has the id 8.
    fn reply_to(lines: &str) -> Option<Answer> {
        let mut kgp = Kgp::default();
        lines.split_inclusive('\n').find_map(|line| Some(kgp.parse(line.as_bytes(), 2)?.reply))
    }

    fn moved(pit: i64, note: Option<&str>) -> Option<Answer> {
        Some(Ok(Reply::Move { turn_id: 2, pit, note: note.map(str::to_owned) }))
    }

    #[test]
    fn north_is_shown_the_board_as_south_and_each_state_gets_one_stop() {
        let mut game = Game::new(Rules::default());
        let moves = [Move::Pit(6)];
        game.play(moves[0]).unwrap();
        let (mut kgp, mut lines) = (Kgp::default(), Vec::new());
        kgp.turn(&Prompt { game: &game, moves: &moves, time_ms: 1, bank_ms: None }, &mut lines);
        kgp.end_turn(&mut lines);
        kgp.end_turn(&mut lines);
        assert_eq!(
            String::from_utf8(lines).unwrap(),
            "8 state <6,0,1,5,5,5,4,4,4,4,4,4,4,4,0>\r\n10@8 stop\r\n"
        );
    }

    #[test]
    fn the_last_move_for_this_state_counts() {
        assert_eq!(
            reply_to("5@8 move 2\r\n5@8 move 3\r\n7@4 move 1\r\n9@8 yield\r\n"),
            moved(3, None)
        );
        assert_eq!(reply_to("move x\n  @8\tmove  \"4\" \nyield\n"), moved(4, None));
        assert_eq!(reply_to("5@8 move 2\n7@4 yield\n"), None);
    }

    #[test]
    fn a_comment_is_the_note_of_the_next_move_only() {
        let comment = r#"3 set info:comment "a \"b\"\nc""#;
        assert_eq!(reply_to(&format!("{comment}\nmove 1\nyield\n")), moved(1, Some("a \"b\"\nc")));
        assert_eq!(reply_to(&format!("{comment}\nmove 1\nmove 2\nyield\n")), moved(2, None));
    }

    #[test]
    fn a_turn_that_ends_without_a_pit_is_a_bad_reply() {
        for lines in
            [&"yield\n".repeat(21), "move 1\nmove one\nyield\n", "move\nyield\n", "goodbye\n"]
        {
            assert!(reply_to(lines).unwrap().is_err(), "{lines}");
        }
    }
}
