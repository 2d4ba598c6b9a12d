//! What a person types.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;

use mancala_referee::rules::{Game, IllegalMove, Move, Rules};

use crate::cli::terminal::board::letter;
use crate::cli::terminal::style::wrapped;
use crate::course::check::own_rules::Rule;
use crate::support::error::{IoContext, Result};
use crate::support::text::did_you_mean;

const MAX_LINE_BYTES: u64 = 4096;
const WORDS: [&str; 7] = ["hint", "undo", "swap", "save", "board", "help", "quit"];

const COMMANDS: &str = "\
Type the number or the letter of one of your pits, or one of these:
  hint       suggest a move
  undo       take back the last move that a person made
  swap       change seats, when the pie rule offers it
  save FILE  keep the game, for `kalah replay`
  board      draw the board again
  quit       leave";

/// The rules in force, and what can be typed.
pub fn help(rules: &Rules) -> String {
    let taught = [Rule::Sowing, Rule::OtherStore, Rule::ExtraTurn, Rule::Captures, Rule::End];
    let lines = taught.map(|rule| wrapped("  ", &rule.statement(rules)).replacen(' ', "-", 1));
    format!("Choose one of your pits. The larger store wins.\n{}\n\n{COMMANDS}", lines.join("\n"))
}

#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    Play(Move),
    Hint,
    Undo,
    Save(Option<PathBuf>),
    Board,
    Help,
    Quit,
    Nothing,
}

/// The next line, or `None` at the end of the input.
pub fn read_line() -> Result<Option<String>> {
    let at_keyboard = io::stdin().is_terminal();
    if at_keyboard {
        let _ = io::stdout().write_all(b"> ").and_then(|()| io::stdout().flush());
    }
    let (mut stdin, mut line) = (io::stdin().lock(), Vec::new());
    (&mut stdin)
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut line)
        .trying_to("read the keyboard")?;
    if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        stdin.skip_until(b'\n').trying_to("read the keyboard")?;
    }
    if at_keyboard && !line.ends_with(b"\n") {
        outln!();
    }
    Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
}

/// A move is given only if it is legal. The error says what to type instead.
pub fn parse(line: &str, game: &Game) -> Result<Entry, String> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let (word, rest) = (word.to_lowercase(), rest.trim().trim_matches(['"', '\'']));
    let pits = game.rules().pits();
    let pit = word.parse().ok().or_else(|| (1..=pits).find(|&pit| word == letter(pit).to_string()));
    Ok(match (word.as_str(), rest, pit) {
        (_, "", Some(pit)) => return legal(Move::Pit(pit), game),
        ("swap" | "s", "", _) => return legal(Move::Swap, game),
        ("hint" | "h", "", _) => Entry::Hint,
        ("undo" | "u", "", _) => Entry::Undo,
        ("save", file, _) => Entry::Save((!file.is_empty()).then(|| file.into())),
        ("board", "", _) => Entry::Board,
        ("help" | "?", "", _) => Entry::Help,
        ("quit" | "q" | "exit", "", _) => Entry::Quit,
        ("", ..) => Entry::Nothing,
        _ => {
            let typed: String = line.chars().take(40).collect();
            let nearest = did_you_mean(&word, WORDS);
            return Err(format!("`{typed}` is not a move.{nearest} Type help for the choices."));
        }
    })
}

fn legal(chosen: Move, game: &Game) -> Result<Entry, String> {
    match { *game }.play(chosen) {
        Ok(_) => Ok(Entry::Play(chosen)),
        Err(IllegalMove::GameOver) => Err("The game is over.".into()),
        Err(why) => Err(format!("Not that one: {why}. Choose again.")),
    }
}

#[cfg(test)]
mod tests {
    use mancala_referee::rules::Rules;

    use super::*;

    #[test]
    fn a_letter_is_a_pit_before_it_is_a_command() {
        let on = |pits| Game::new(Rules::default().with_board(pits, 4).unwrap());
        assert_eq!(parse(" C\r\n", &on(6)), Ok(Entry::Play(Move::Pit(3))));
        assert_eq!(parse("h", &on(6)), Ok(Entry::Hint));
        assert_eq!(parse("h", &on(8)), Ok(Entry::Play(Move::Pit(8))));
        assert_eq!(
            parse("Save My Game.jsonl", &on(6)),
            Ok(Entry::Save(Some("My Game.jsonl".into())))
        );
        for typo in ["0", "7", "g", "999", "-1", "1 2", "swap", "hnit"] {
            assert!(parse(typo, &on(6)).is_err(), "{typo}");
        }
    }
}
