//! The bots that a person may play, and the settings under which they run.

use std::path::Path;
use std::time::Duration;

use mancala_referee::record::Limits;
use mancala_referee::rules::Rules;
use serde_json::{Value, json};

use crate::engine::bots::{self, Bot, BotSpec, ProtocolRule};
use crate::sandbox::Launcher;
use crate::support::error::{Error, Result};
use crate::support::progress::OnProgress;
use crate::web::data::shown;

/// The first is the opponent that the form suggests, unless bots were named.
const HOUSE_BOTS: [&str; 4] = ["greedy", "first", "random", "perfect"];
/// Deeper searches miss the usual move time, and can be named on the command line.
const DEEPEST_MINIMAX: u8 = 10;

pub struct Lobby {
    pub launcher: Launcher,
    pub bots: Vec<Bot>,
    /// What the form suggests.
    pub rules: Rules,
    pub limits: Limits,
    pub max_games: usize,
    /// How long a game stays open without a request.
    pub idle_time: Duration,
}

impl Lobby {
    /// Builds the named bots, and puts the house bots after them.
    pub fn gather(
        named: &[String],
        rule: &ProtocolRule,
        launcher: &Launcher,
        on_progress: OnProgress<'_>,
    ) -> Result<Vec<Bot>> {
        let minimax = (1..=DEEPEST_MINIMAX).map(|depth| format!("minimax:{depth}"));
        let house = HOUSE_BOTS.map(String::from).into_iter().chain(minimax);
        let unnamed = house.map(|kind| format!("house:{kind}")).filter(|bot| !named.contains(bot));
        let texts = named.iter().cloned().chain(unnamed);
        let specs: Result<Vec<_>> =
            texts.map(|text| BotSpec::parse(&text, Path::new(""))).collect();
        let bots = bots::prepare(&specs?, rule, launcher, on_progress)?;
        match bots.iter().find_map(|bot| Some((&bot.name, bot.build_failure()?))) {
            Some((name, why)) => Err(Error::input(format!("{name} cannot play: {why}"))),
            None => Ok(bots),
        }
    }

    /// What the form for a new game offers.
    pub fn offer(&self) -> Value {
        let names: Vec<String> = self.bots.iter().map(|bot| shown(&bot.name)).collect();
        let presets: Vec<_> =
            Rules::PRESETS.iter().map(|name| (name, Rules::preset(name))).collect();
        json!({"bots": names, "rules": self.rules, "presets": presets})
    }
}
