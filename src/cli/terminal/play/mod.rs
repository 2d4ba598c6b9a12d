//! A game at the keyboard: a person against a bot, or two people.

mod entry;
mod opponent;
mod saving;

use std::time::Duration;

use mancala_referee::record::{GameRecord, Step};
use mancala_referee::rules::{BySide, Move, Side};

pub use opponent::Opponent;
pub use saving::Saver;

use super::board::{Board, LEGEND};
use super::narration;
use super::style::{self, indented, paint};
use crate::cli::output;
use crate::engine::referee::Referee;
use crate::support::error::{Error, Result};
use crate::support::text::{counted, printable};
use entry::Entry;

const HINT_TIME: Duration = Duration::from_secs(1);

struct Table {
    referee: Referee,
    opponent: Option<Opponent>,
    saver: Saver,
}

#[derive(PartialEq)]
enum Then {
    PlayOn,
    AskAgain,
    Leave,
}

/// Plays the game that a blank record describes, until it ends or the people leave.
pub fn play(blank: GameRecord, opponent: Option<Opponent>, saver: Saver) -> Result<()> {
    let referee = Referee::new(blank).map_err(Error::input)?;
    let mut table = Table { referee, opponent, saver };
    outln!("Rules: {}\n{}", table.referee.game().rules(), paint(style::FAINT, LEGEND));
    if let Some(opponent) = &mut table.opponent
        && let Err(fault) = opponent.wake(&table.referee)?
    {
        table.referee.forfeit(fault);
    }
    let played = table.play_on();
    // A game that was asked to be kept is kept even if the host failed.
    let kept = table.saver.keep(&table.referee);
    played.and(kept)
}

impl Table {
    fn play_on(&mut self) -> Result<()> {
        self.show_board()?;
        loop {
            // Ctrl-C may come at any time. A failure here is told by the last save.
            let _ = self.saver.keep_quietly(&self.referee);
            let then = match self.referee.to_move() {
                _ if output::stdout_is_closed() => Then::Leave,
                Some(player) if self.is_bot(player) => self.let_bot_move()?,
                Some(player) => self.ask(player)?,
                None => self.conclude()?,
            };
            if then == Then::Leave {
                return Ok(());
            }
        }
    }

    fn is_bot(&self, player: Side) -> bool {
        self.opponent.as_ref().is_some_and(|opponent| opponent.player == player)
    }

    fn names(&self) -> BySide<&str> {
        BySide::from_fn(|player| self.referee.record().name(player))
    }

    fn steps(&self) -> Result<Vec<Step>> {
        self.referee.record().steps().map_err(Error::host)
    }

    /// The last move in words, and the board. A lone person's row is always the near one.
    fn show_board(&self) -> Result<()> {
        let (game, last) = (self.referee.game(), self.steps()?.pop());
        outln!();
        if let Some(step) = &last {
            outln!("{}", narration::of_move(step, self.names()));
            if let Some(note) = self.referee.record().note(step.turn) {
                outln!("  Note: {}", printable(note));
            }
        }
        let near =
            self.opponent.as_ref().map_or(Side::South, |bot| game.seat_of(bot.player.other()));
        outln!(
            "{}",
            Board { game, names: self.names(), last: last.as_ref(), near, letters: true }.draw()
        );
        Ok(())
    }

    fn make_move(&mut self, chosen: Move, time: Duration, note: Option<String>) -> Result<Then> {
        self.referee.play(chosen, time, note).map_err(Error::host)?;
        self.show_board().map(|()| Then::PlayOn)
    }

    fn let_bot_move(&mut self) -> Result<Then> {
        let Some(opponent) = &mut self.opponent else { return Ok(Then::Leave) };
        match opponent.choose(&self.referee)? {
            Ok(answer) => {
                // A reply that the host delayed was accepted, so it is charged no more than its limit.
                let time = answer.time.min(self.referee.time_left().limit.unwrap_or(Duration::MAX));
                self.make_move(answer.chosen, time, answer.note)
            }
            Err(fault) => {
                self.referee.forfeit(fault);
                Ok(Then::PlayOn)
            }
        }
    }

    fn ask(&mut self, player: Side) -> Result<Then> {
        let game = *self.referee.game();
        let choices: Vec<String> = game.legal_moves().map(|legal| legal.to_string()).collect();
        outln!(
            "{}, your move: {} {}",
            narration::name(self.names(), player),
            choices.join(" "),
            paint(style::FAINT, "(or hint, undo, help, quit)")
        );
        let then = match entry::read_line()?.map(|line| entry::parse(&line, &game)) {
            Some(Ok(entry)) => self.obey(entry)?,
            Some(Err(advice)) => {
                outln!("{}", printable(&advice));
                Then::AskAgain
            }
            None => Then::Leave,
        };
        if then == Then::Leave {
            outln!("The game was left unfinished.");
        }
        Ok(then)
    }

    fn obey(&mut self, entry: Entry) -> Result<Then> {
        match entry {
            // People are not on the clock.
            Entry::Play(chosen) => return self.make_move(chosen, Duration::ZERO, None),
            Entry::Undo => return self.undo(),
            Entry::Quit => return Ok(Then::Leave),
            Entry::Hint => self.hint(),
            Entry::Save(file) => self.saver.save_on_request(file, &self.referee),
            Entry::Board => self.show_board()?,
            Entry::Help => outln!("{}", entry::HELP),
            Entry::Nothing => {}
        }
        Ok(Then::AskAgain)
    }

    fn hint(&self) {
        let hint = crate::engine::hint::hint(self.referee.game(), HINT_TIME);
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

    fn undo(&mut self) -> Result<Then> {
        let steps = self.steps()?;
        let Some(kept) = steps.iter().rposition(|step| !self.is_bot(step.before.player_to_move()))
        else {
            outln!("There is no move to take back.");
            return Ok(Then::AskAgain);
        };
        if let Some(opponent) = &mut self.opponent {
            if !opponent.bot.protocol.is_stateless() {
                outln!("This bot's protocol cannot take a move back.");
                return Ok(Then::AskAgain);
            }
            // It may remember the moves that are undone, so a new process takes over.
            opponent.session = None;
        }
        self.referee = saving::rewound(self.referee.record(), kept)?;
        outln!("Took back {}.", counted(steps.len() - kept, "move"));
        self.show_board().map(|()| Then::PlayOn)
    }

    /// Announces the result, and gives a last chance to undo or save.
    fn conclude(&mut self) -> Result<Then> {
        if let Some(opponent) = &mut self.opponent {
            opponent.tell_end(self.referee.end_for(opponent.player))?;
        }
        let record = saving::finished(&self.referee)?;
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
            match entry::read_line()?.map(|line| entry::parse(&line, self.referee.game())) {
                Some(Ok(Entry::Save(file))) => self.saver.save_on_request(file, &self.referee),
                Some(Ok(Entry::Undo)) if self.undo()? == Then::PlayOn => return Ok(Then::PlayOn),
                _ => break,
            }
        }
        Ok(Then::Leave)
    }
}
