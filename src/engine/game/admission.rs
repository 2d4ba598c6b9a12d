//! What must hold, or be made ready, before bots play.

use mancala_referee::rules::{Position, Rules};

use crate::engine::bots::Bot;
use crate::engine::house;
use crate::support::error::{Error, Result};

/// Refuses a bot whose protocol cannot express these games, and builds `house:perfect`'s table,
/// which it cannot do itself inside the sandbox.
pub fn admit<'a>(
    bots: impl IntoIterator<Item = &'a Bot>,
    rules: &Rules,
    openings: &[Position],
) -> Result<()> {
    let mut needs_table = false;
    for bot in bots {
        if let Some(refusal) = bot.protocol.refusal(rules, openings) {
            return Err(Error::input(format!("{} {refusal}", bot.name)));
        }
        needs_table |= bot.house() == Some(house::Kind::Perfect);
    }
    if needs_table { house::perfect::prepare(rules) } else { Ok(()) }
}
