//! From bots as a user names them to bots that can play: built, and with their protocols known.

use super::bots::{self, Bot, BotSpec, Choice, Identified, ProtocolRule};
use super::handshake::find_protocol;
use crate::sandbox::Launcher;
use crate::support::error::Result;
use crate::support::parallel;
use crate::support::progress::OnProgress;

pub fn named(
    specs: &[BotSpec],
    rule: &ProtocolRule,
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    let mut bots = bots::identify(specs)?;
    rule.apply(&mut bots)?;
    identified(bots, launcher, on_progress)
}

/// For bots to which a [`ProtocolRule`] has been applied already.
pub fn identified(
    bots: Vec<Identified>,
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    let choices = Vec::from_iter(bots.iter().map(|bot| (bot.protocol, bot.is_submission)));
    let built = bots::build(bots, launcher, on_progress)?.into_iter().zip(choices);
    parallel::try_map(&Vec::from_iter(built), |(bot, (choice, is_submission))| match choice {
        Choice::Open(limits) if bot.failure().is_none() => {
            let protocol = find_protocol(bot, *limits, launcher)?;
            bots::check_reach(bot.clone().speaking(protocol), *is_submission, launcher)
        }
        _ => Ok(bot.clone()),
    })
}
