//! A game at the keyboard: a person against a bot, or two people.

mod entry;
mod saving;

use std::time::Duration;

use mancala_referee::rules::{BySide, Move, Side};

pub use saving::Saver;

use super::board::{Board, LEGEND};
use super::narration;
use super::style::{self, indented, paint};
use crate::cli::output;
use crate::engine::driver::{Driver, Event};
use crate::engine::player::BotPlayer;
use crate::support::error::{Error, Result};
use crate::support::text::{counted, printable, rules_sentence};
use entry::Entry;

const HINT_TIME: Duration = Duration::from_secs(1);

struct TerminalGame {
    driver: Driver<BotPlayer>,
    /// The player that is a bot, if one is.
    bot: Option<Side>,
    saver: Saver,
}

#[derive(PartialEq)]
enum Then {
    PlayOn,
    Leave,
}

/// Plays the game until it ends or the people leave.
pub fn play(driver: Driver<BotPlayer>, bot: Option<Side>, saver: Saver) -> Result<()> {
    let rules = rules_sentence(driver.referee().game().rules());
    outln!("{rules} Type help to read how to play.\n{}", paint(style::FAINT, LEGEND));
    let mut game = TerminalGame { driver, bot, saver };
    let played = game.play_on();
    // A game that was asked to be kept is kept even if the host failed.
    let kept = game.saver.keep(game.driver.referee());
    played.and(kept)
}

impl TerminalGame {
    fn play_on(&mut self) -> Result<()> {
        self.show_board()?;
        let mut then = Then::PlayOn;
        while then == Then::PlayOn && !output::stdout_is_closed() {
            // Ctrl-C may come at any time. A failure here is told by the last save.
            let _ = self.saver.keep_quietly(self.driver.referee());
            match self.driver.step()? {
                Event::Moved(_) => self.show_board()?,
                Event::Waiting(player) => then = self.ask(player)?,
                Event::Over => then = self.conclude()?,
                Event::Ready(_) | Event::Forfeited(_) | Event::Stalled(_) => {}
            }
        }
        Ok(())
    }

    fn names(&self) -> BySide<&str> {
        BySide::from_fn(|player| self.driver.referee().record().name(player))
    }

    /// The last move in words, and the board. A lone person's row is always the near one.
    fn show_board(&self) -> Result<()> {
        let (game, last) = (
            self.driver.referee().game(),
            self.driver.referee().record().steps().map_err(Error::host)?.pop(),
        );
        outln!();
        if let Some(step) = &last {
            outln!("{}", narration::of_move(step, self.names()));
            if let Some(note) = self.driver.referee().record().note(step.turn) {
                outln!("  Note: {}", printable(note));
            }
        }
        let near = self.bot.map_or(Side::South, |bot| game.seat_of(bot.other()));
        outln!(
            "{}",
            Board { last: last.as_ref(), letters: true, ..Board::of(game, self.names(), near) }
                .draw()
        );
        Ok(())
    }

    fn ask(&mut self, player: Side) -> Result<Then> {
        let game = *self.driver.referee().game();
        let choices: Vec<String> = game.legal_moves().map(|legal| legal.to_string()).collect();
        outln!(
            "{}, your move: {} {}",
            narration::name(self.names(), player),
            choices.join(" "),
            paint(style::FAINT, "(or hint, undo, help, quit)")
        );
        let then = match entry::read_line()?.map(|line| entry::parse(&line, &game)) {
            Some(Ok(entry)) => self.carry_out(entry)?,
            Some(Err(advice)) => {
                outln!("{}", printable(&advice));
                Then::PlayOn
            }
            None => Then::Leave,
        };
        if then == Then::Leave {
            outln!("The game was left unfinished.");
        }
        Ok(then)
    }

    fn carry_out(&mut self, entry: Entry) -> Result<Then> {
        match entry {
            Entry::Play(chosen) => {
                self.driver.play(chosen).map_err(Error::host)?;
                self.show_board()?;
            }
            Entry::Undo => _ = self.undo()?,
            Entry::Quit => return Ok(Then::Leave),
            Entry::Hint => self.hint(),
            Entry::Save(file) => self.saver.save_on_request(file, self.driver.referee()),
            Entry::Board => self.show_board()?,
            Entry::Help => outln!("{}", entry::help(self.driver.referee().game().rules())),
            Entry::Nothing => {}
        }
        Ok(Then::PlayOn)
    }

    fn hint(&self) {
        let hint = crate::engine::hint::hint(self.driver.referee().game(), HINT_TIME);
        let best = match hint.best {
            Move::Pit(pit) => format!("pit {pit}"),
            Move::Swap => "swap".into(),
        };
        let outlook = match hint.value {
            0 => "a draw".into(),
            lead => format!(
                "a {} by {}",
                if lead > 0 { "win" } else { "loss" },
                counted(lead.abs(), "stone")
            ),
        };
        let basis = if hint.exact { "With perfect play that is" } else { "A short search expects" };
        outln!("Hint: {best}. {basis} {outlook}.");
    }

    /// Returns whether anything was taken back.
    fn undo(&mut self) -> Result<bool> {
        let undone = self.driver.undo();
        match undone {
            Ok(moves) => {
                outln!("Took back {}.", counted(moves, "move"));
                self.show_board()?;
            }
            Err(why) => outln!("{why}"),
        }
        Ok(undone.is_ok())
    }

    /// Announces the result, and gives a last chance to undo or save.
    fn conclude(&mut self) -> Result<Then> {
        let record = self.driver.referee().record_if_abandoned();
        for fault in record.forfeits() {
            let (name, when) =
                (narration::name(self.names(), fault.player), narration::when(fault.turn));
            outln!("\n{name} forfeits {when}:\n{}", indented("  ", &fault.detail));
        }
        outln!("\n{} {}", paint(style::STRONG, "Game over:"), narration::of_result(&record));
        while !self.saver.has_file() {
            outln!(
                "{}",
                paint(style::FAINT, "Type save FILE to keep this game, undo, or Enter to leave.")
            );
            match entry::read_line()?.map(|line| entry::parse(&line, self.driver.referee().game()))
            {
                Some(Ok(Entry::Save(file))) => {
                    self.saver.save_on_request(file, self.driver.referee())
                }
                Some(Ok(Entry::Undo)) if self.undo()? => return Ok(Then::PlayOn),
                _ => break,
            }
        }
        Ok(Then::Leave)
    }
}
