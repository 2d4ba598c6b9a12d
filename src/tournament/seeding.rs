//! Choosing a knockout's bots, and their order.

use std::path::Path;

use super::scoring::Standings;
use super::store::run::Run;
use crate::engine::bots::{self, BotSpec};
use crate::support::error::{Error, Result};
use crate::support::text::{counted, printable};

/// The bots in the order of an earlier run's standings, in which they are known by name.
pub fn by_standings(specs: Vec<BotSpec>, folder: &Path) -> Result<Vec<BotSpec>> {
    let refusal = |why: String| Error::input(format!("--seeding {}: {why}", folder.display()));
    let run = Run::open(folder)?;
    if !run.is_finished() {
        return Err(refusal("that run is unfinished; repeat its command to finish it".into()));
    }
    let (rows, bots) = (Standings::of(&run).rows, bots::identify(&specs)?);
    let places: Vec<Option<usize>> =
        bots.iter().map(|bot| rows.iter().position(|row| row.bot == bot.name)).collect();
    if places.iter().all(Option::is_none) {
        return Err(refusal(format!(
            "none of these bots played in that run. Enter its bots, such as {}, as you did there.",
            rows[0].bot
        )));
    }
    let mut strangers = bots.iter().zip(&places).filter(|(_, place)| place.is_none());
    if let Some((first, _)) = strangers.next() {
        let others = match strangers.count() {
            0 => String::new(),
            count => format!(" and {}", counted(count, "other bot")),
        };
        log::warn!(
            "{}{others} did not play in {}, and will be seeded last",
            printable(&first.name),
            folder.display()
        );
    }
    let mut seeded: Vec<_> = places.into_iter().zip(specs).collect();
    seeded.sort_by_key(|(place, _)| place.unwrap_or(usize::MAX));
    Ok(seeded.into_iter().map(|(_, spec)| spec).collect())
}
