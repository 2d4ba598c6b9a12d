//! Which protocol each entrant speaks. A game's id does not say, so within a run it never changes.

use super::manifest::{BuildStatus, Manifest};
use crate::engine::bots::{Failure, Identified};
use crate::engine::dialect::Protocol;
use crate::support::error::{Error, Result};
use crate::support::text::printable;

/// A bot that has played in the `stored` run goes on as it began. `is_given` is for `--protocol`.
pub fn keep_stored(bots: &mut [Identified], stored: &Manifest, is_given: bool) -> Result<()> {
    for bot in bots {
        let entrant = stored.entrant_named(&bot.name).map(|index| &stored.entrants[index]);
        let Some(entrant) = entrant.filter(|it| it.hash == bot.hash && it.build == BuildStatus::Ok)
        else {
            continue;
        };
        let wanted = bot.protocol.known();
        bot.protocol.settle(entrant.protocol.unwrap_or_default());
        let Some((now, before)) = wanted.zip(bot.protocol.known()).filter(|(a, b)| a != b) else {
            continue;
        };
        let (name, before, now) = (printable(&bot.name), before.name(), now.name());
        if is_given {
            return Err(Error::input(format!(
                "{name} has played in this run with the protocol {before}. For --protocol {now}, give another --out."
            )));
        }
        log::warn!(
            "{name} seems to speak {now}, but keeps the protocol {before}, with which it began this run. To change that, give another --out."
        );
    }
    Ok(())
}

/// A submission whose protocol cannot express the games fails alone. But if most of a class is like
/// that, the settings are the likelier mistake, and nobody is blamed.
///
/// `bots` has each entrant's protocol unless it has failed already, and whether it is a submission.
pub fn failures(
    bots: &[(Option<Protocol>, bool)],
    manifest: &Manifest,
) -> Result<Vec<Option<Failure>>> {
    let refusal =
        |protocol: Protocol| protocol.refusal(&manifest.settings.rules, &manifest.openings);
    let class =
        || bots.iter().filter_map(|&(protocol, is_submission)| protocol.filter(|_| is_submission));
    let (refused, all) = (class().filter_map(refusal).count(), class().count());
    let failure = if 2 * refused > all { Failure::of_host } else { Failure::of_bot };
    let outcomes =
        bots.iter().zip(&manifest.entrants).map(|(&(protocol, is_submission), entrant)| {
            match protocol.and_then(refusal) {
                Some(why) if is_submission && refused < all => {
                    Ok(Some(failure(format!("it {why}"))))
                }
                Some(why) => Err(Error::input(format!("{} {why}", entrant.name))),
                None => Ok(None),
            }
        });
    outcomes.collect()
}
