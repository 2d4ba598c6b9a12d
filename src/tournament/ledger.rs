//! Writing down what workers have played.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use mancala_referee::record::{Fault, GameRecord, Reason, Stall};
use mancala_referee::rules::Side;

use crate::engine::game::Played;
use crate::support::error::{IoContext, Result};
use crate::support::layout;
use crate::support::text::{printable, printable_lines, shell_word};
use crate::tournament::store::journal::Journal;
use crate::tournament::store::run::Run;

/// Each bot's first fault of each kind is told as it happens, up to this many in a run.
const MOST_NOTICES: usize = 20;

/// Says after each game whether the run has played enough.
pub type Enough<'a> = &'a mut (dyn FnMut(&Run) -> bool + Send);

pub struct Ledger<'a> {
    pub run: &'a mut Run,
    journal: Journal,
    enough: Option<Enough<'a>>,
    pub written: usize,
    /// Rulings to show once their games are on disk.
    pub notices: Vec<String>,
    told: HashSet<(String, Reason)>,
}

impl<'a> Ledger<'a> {
    pub fn new(run: &'a mut Run, journal: Journal, enough: Option<Enough<'a>>) -> Ledger<'a> {
        Ledger { run, journal, enough, written: 0, notices: Vec::new(), told: HashSet::new() }
    }

    /// Appends a game, and says whether the run has played enough.
    pub fn enter(&mut self, record: &GameRecord, line: &[u8]) -> Result<bool> {
        let offset = self.journal.append(line)?;
        self.run.count_appended(record, offset, line.len());
        self.written += 1;
        for fault in record.faults.iter().filter(|fault| fault.reason != Reason::BuildFailed) {
            if self.told.len() < MOST_NOTICES
                && self.told.insert((record.name(fault.player).to_owned(), fault.reason))
            {
                self.notices.push(notice(self.run.folder(), record, fault));
            }
        }
        Ok(self.enough.as_mut().is_some_and(|enough| enough(self.run)))
    }
}

fn notice(run_folder: &Path, record: &GameRecord, fault: &Fault) -> String {
    let (id, turn, reason) = (record.id, fault.turn, fault.reason);
    format!(
        "{} {} game {id:.8} {} ({reason}): {}\n  To save its input: kalah input {} {id:.8} --player {} --turn {turn} --out input.txt",
        printable(record.name(fault.player)),
        if fault.substituted { "gets a random move in" } else { "forfeits" },
        if turn == 0 { "at start-up".into() } else { format!("on turn {turn}") },
        printable_lines(&fault.detail).replace('\n', "\n  "),
        shell_word(&run_folder.to_string_lossy()),
        fault.player.name(),
    )
}

/// Saves what the bots printed. It comes before the record, so no record points to a lost file.
pub fn save_output(run_folder: &Path, played: &Played) -> Result<()> {
    for player in Side::BOTH.into_iter().filter(|&player| !played.output[player].is_empty()) {
        let path = layout::bot_log(run_folder, &played.record, player);
        std::fs::write(&path, &played.output[player]).writing(&path)?;
    }
    Ok(())
}

/// Notes a try that the host spoiled, since the game may never get a record.
pub fn save_stall(run_folder: &Path, game: &GameRecord, stall: &Stall) -> Result<()> {
    let path = run_folder.join(layout::LOGS).join(layout::STALLS);
    let at = format!("{:.3}", jiff::Timestamp::now());
    let line = serde_json::json!({"game": game.id, "bot": game.name(stall.player), "stall": stall, "at": at});
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())).writing(&path)
}
