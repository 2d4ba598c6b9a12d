//! A file of the positions in which one bot blundered, which an exam can ask again.

use std::collections::HashSet;
use std::path::Path;

use super::{Choice, Reviews, move_name};
use crate::support::atomic;
use crate::support::error::{Error, Result};
use crate::support::text::{read_start, rules_sentence};
use crate::tournament::openings::MAX_OPENINGS;
use crate::tournament::store::run::Run;

const HEADING: &str = "# Blunders, for kalah exam --positions-file.";

/// Returns how many there are. It replaces an earlier file of blunders, but no other.
pub fn write_blunders(run: &Run, reviews: &Reviews, bot: &str, path: &Path) -> Result<usize> {
    let is_free = |head: Vec<u8>| head.is_empty() || head.starts_with(HEADING.as_bytes());
    if path.exists() && !is_free(read_start(path, 64)?) {
        return Err(Error::input(format!(
            "{} exists and is not a file of blunders, so it was left alone; choose another name",
            path.display()
        )));
    }
    let mut text = format!("{HEADING} {}\n", rules_sentence(&run.manifest().settings.rules));
    let mut seen = HashSet::new();
    reviews.for_each_move(run, |record, step, verdict| {
        let (game, position) = (&step.before, *step.before.position());
        // A position's text cannot say that a swap is to come.
        if let Some(blunder) = verdict.blunder
            && record.name(game.player_to_move()) == bot
            && verdict.choice == Choice::Free
            && !game.swap_pending()
            && seen.len() < MAX_OPENINGS
            && seen.insert(position)
        {
            let (id, turn, played) = (record.id, step.turn, move_name(step.played));
            text += &format!("{position}  # game {id:.8}, move {turn}: {played} {blunder}\n");
        }
        Ok(())
    })?;
    atomic::write(path, text.as_bytes())?;
    Ok(seen.len())
}
