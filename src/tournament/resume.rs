//! Fitting a command to the run that its folder already holds.

use std::collections::HashSet;
use std::path::Path;

use crate::support::error::{Error, Result};
use crate::tournament::manifest::{Entrant, Manifest};

/// Makes `wanted` continue `stored`, and returns what changed. Other settings are refused.
pub fn reconcile(folder: &Path, stored: &Manifest, wanted: &mut Manifest) -> Result<Vec<String>> {
    if stored.has_seeds_from_names() {
        wanted.entrants.iter_mut().for_each(|entrant| entrant.seed_stream = None);
    }
    let mut differences = stored.changed_flags(wanted);
    if differences.is_empty() {
        differences.extend(continue_openings(stored, wanted).err());
        differences.extend(wanted.format.resume(stored, &wanted.entrants).err());
    }
    // A sequential test stores where it stopped, not its cap.
    if wanted.games < stored.games && stored.format.sprt().is_none() {
        differences.push(format!(
            "--games was {}, and is now {}; a run can grow but not shrink",
            stored.games, wanted.games
        ));
    }
    if !differences.is_empty() {
        return Err(Error::input(format!(
            "{} holds a run with other settings:\n  {}\nGive the earlier settings to resume it, or another --out for a new run.",
            folder.display(),
            differences.join("\n  ")
        )));
    }
    Ok(changes(stored, wanted))
}

/// Keeps the stored openings in their places, so that the games played so far stay planned.
fn continue_openings(stored: &Manifest, wanted: &mut Manifest) -> Result<(), String> {
    let (before, now) = (&stored.openings, &wanted.openings);
    let pairs = wanted.format.openings_needed(wanted.games);
    let repeated = stored.format.openings_needed(stored.games) > before.len();
    if wanted.opening_source == "file" {
        let resized = now.len() < before.len().min(pairs) || repeated && now.len() > before.len();
        return match before.iter().zip(now).position(|(before, now)| before != now) {
            Some(index) => Err(format!(
                "opening {} was {}, and is now {}",
                index + 1,
                before[index],
                now[index]
            )),
            None if resized => {
                Err(format!("--openings had {} positions, and now has {}", before.len(), now.len()))
            }
            None => Ok(()),
        };
    }
    let known: HashSet<_> = before.iter().collect();
    let further = now.iter().filter(|opening| !repeated && !known.contains(opening));
    wanted.openings = before.iter().chain(further).take(pairs).copied().collect();
    Ok(())
}

fn changes(stored: &Manifest, wanted: &Manifest) -> Vec<String> {
    let in_run = |manifest: &Manifest, entrant: &Entrant| {
        manifest.entrant_named(&entrant.name).map(|index| manifest.entrants[index].hash)
    };
    let entered = wanted.entrants.iter().filter_map(|entrant| match in_run(stored, entrant) {
        None => Some(format!("{} was added; only its games are new.", entrant.name)),
        Some(hash) if hash != entrant.hash => Some(format!(
            "{} has changed; its games are played again, and the old ones stay in the log.",
            entrant.name
        )),
        Some(_) => None,
    });
    let left = stored.entrants.iter().filter(|entrant| in_run(wanted, entrant).is_none());
    let reseated = wanted.games % 2 == 1
        && wanted.entrants.iter().map(|it| &it.name).eq(stored
            .entrants
            .iter()
            .rev()
            .map(|it| &it.name));
    entered
        .chain(reseated.then(|| "The bots changed places, so the odd game has other seats.".into()))
        .chain(left.map(|entrant| {
            format!("{} was removed; its games stay in the log, but no longer count.", entrant.name)
        }))
        .collect()
}
