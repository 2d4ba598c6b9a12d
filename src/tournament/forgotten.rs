//! Bots whose author has been forgotten. Their games still count, but they can play no more.

use std::collections::BTreeSet;
use std::path::Path;

use super::formats::Format;
use super::manifest::{Entrant, Manifest};
use super::plan::Plan;
use super::store::run::Run;
use crate::support::error::{Error, Result};

/// The `kind` of such an entrant's `source`.
const FORGOTTEN: &str = "forgotten";

impl Entrant {
    /// `on_roster` says whether it was a student's by a roster, and not just by its name.
    pub fn forget(&mut self, on_roster: bool, detail: &str) {
        self.source = serde_json::json!({"kind": FORGOTTEN, "on_roster": on_roster});
        self.build_detail = self.build_detail.take().map(|_| detail.into());
    }

    pub fn is_forgotten(&self) -> bool {
        self.source["kind"] == FORGOTTEN
    }

    pub fn was_on_roster(&self) -> bool {
        self.is_forgotten() && self.source["on_roster"] == true
    }
}

/// Enters the stored run's forgotten bots again, since no command names them. They come last, so
/// that the bots that can be built keep their places.
pub(super) fn enter_again(stored: &Manifest, wanted: &mut Manifest) {
    let count = wanted.entrants.len();
    let forgotten =
        stored.entrants.iter().filter(|it| it.is_forgotten() && !stored.format.is_match());
    wanted.entrants.extend(forgotten.cloned());
    // The default number of rounds follows from the number of bots that the command names.
    if let (Format::Swiss { swiss: before }, Format::Swiss { swiss: now }) =
        (&stored.format, &mut wanted.format)
        && wanted.entrants.len() > count
    {
        now.rounds = now.rounds.max(before.rounds);
    }
}

/// Takes out the forgotten bots that would have to play, so that everyone meets the same field.
pub(super) fn drop_those_needed(folder: &Path, wanted: &mut Manifest) -> Result<()> {
    if !wanted.entrants.iter().any(Entrant::is_forgotten) {
        return Ok(());
    }
    let run = Run::with_plan(folder, Plan::new(wanted.clone()).map_err(Error::input)?)?;
    let players = run.missing().map(|game| run.plan().slot(game).players);
    let mut needed: BTreeSet<usize> = players.flat_map(|it| [it.south, it.north]).collect();
    needed.retain(|&bot| wanted.entrants[bot].is_forgotten());
    let has_rounds_left = wanted.format.unpaired(wanted.entrants.len()) > 0;
    if has_rounds_left || !needed.is_empty() && wanted.format.has_rounds() {
        return Err(Error::input(format!(
            "{} is a {} in which a forgotten student's bot would have to play again. Choose another --out for a new run.",
            folder.display(),
            wanted.format
        )));
    }
    for bot in needed.into_iter().rev() {
        log::warn!(
            "{} is a forgotten student's bot, and cannot play its new games. So it leaves the run, and its old games no longer count for anyone.",
            wanted.entrants.remove(bot).name
        );
    }
    Ok(())
}
