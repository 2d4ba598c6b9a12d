//! Showing what happens while games are played.

use std::collections::HashSet;
use std::path::Path;

use mancala_referee::record::{Fault, GameRecord, Reason};

use crate::cli::progress;
use crate::support::text::{counted, printable, printable_lines, shell_word};
use crate::tournament::Event;

/// Each bot's first fault of each kind is told as it happens, up to this many in a run.
const MOST_NOTICES: usize = 20;

pub fn printer(run_folder: &Path, trace: bool) -> impl FnMut(Event<'_>) + use<> {
    let (folder, mut told) = (shell_word(&run_folder.to_string_lossy()), HashSet::new());
    move |event| match event {
        Event::Saved(record) => {
            for fault in record.faults.iter().filter(|fault| fault.reason != Reason::BuildFailed) {
                if told.len() < MOST_NOTICES
                    && told.insert((record.name(fault.player).to_owned(), fault.reason))
                {
                    print_fault(&folder, record, fault);
                }
            }
        }
        Event::Progress { done, total } => progress::show_games(done, total, !trace),
        Event::Retrying(games) => noteln!(
            "This machine stalled twice in {}, which will now be played alone.",
            counted(games, "game")
        ),
        Event::Stopping => {
            noteln!("Finishing the games that are running. Press Ctrl-C again to drop them.")
        }
    }
}

fn print_fault(folder: &str, record: &GameRecord, fault: &Fault) {
    let (id, turn, reason) = (record.id, fault.turn, fault.reason);
    noteln!(
        "{} {} game {id:.8} {} ({reason}): {}\n  To save its input: kalah input {folder} {id:.8} --player {} --turn {turn} --out input.txt",
        printable(record.name(fault.player)),
        if fault.substituted { "gets a random move in" } else { "forfeits" },
        if turn == 0 { "at start-up".into() } else { format!("on turn {turn}") },
        printable_lines(&fault.detail).replace('\n', "\n  "),
        fault.player.name(),
    )
}
