//! The bots that a person may play, and the settings under which they run.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mancala_referee::record::{Digest, Limits};
use mancala_referee::rules::Rules;
use serde::{Deserialize, Serialize};

use crate::engine::bots::{Bot, BotSpec, ProtocolRule};
use crate::engine::house::Kind;
use crate::engine::prepare;
use crate::sandbox::Launcher;
use crate::support::error::{Error, Result};
use crate::support::progress::OnProgress;
use crate::support::text::counted;
use crate::web::data::shown;

/// The first is the opponent that the form suggests, unless bots were named.
const HOUSE_BOTS: [&str; 4] = ["greedy", "first", "random", "perfect"];
/// Deeper searches miss the usual move time, and can be named on the command line.
const DEEPEST_MINIMAX: u8 = 10;

pub struct Lobby {
    pub launcher: Launcher,
    pub bots: OfferedBots,
    /// What the form suggests.
    pub rules: Rules,
    pub limits: Limits,
    pub max_games: usize,
    /// How long a game stays open without a request.
    pub idle_time: Duration,
}

pub struct OfferedBots {
    /// Each as it was when the server started.
    list: Vec<(BotSpec, Bot)>,
    rule: ProtocolRule,
    /// Every version that was built, so that a game goes on with the code that began it.
    versions: Mutex<HashMap<Digest, Bot>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum BotChoice {
    /// A new game names no `version`, and gets the bot's code as it is now.
    Named { bot: String, version: Option<Digest> },
    /// Its place in the list, as release 1 asked.
    Place(usize),
}

/// What the form for a new game offers.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Offer {
    bots: Vec<String>,
    /// The house bots among them, the weakest first.
    levels: Vec<Level>,
    #[cfg_attr(test, ts(type = "Rules"))]
    rules: Rules,
    #[cfg_attr(test, ts(type = "[name: string, rules: Rules][]"))]
    presets: Vec<(&'static str, Rules)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Level {
    bot: String,
    level: &'static str,
    habit: String,
}

impl Lobby {
    /// Builds the named bots, and puts the house bots after them.
    pub fn gather(
        named: &[String],
        rule: &ProtocolRule,
        launcher: &Launcher,
        on_progress: OnProgress<'_>,
    ) -> Result<OfferedBots> {
        let minimax = (1..=DEEPEST_MINIMAX).map(|depth| format!("minimax:{depth}"));
        let house = HOUSE_BOTS.map(String::from).into_iter().chain(minimax);
        let unnamed = house.map(|kind| format!("house:{kind}")).filter(|bot| !named.contains(bot));
        let texts = named.iter().cloned().chain(unnamed);
        let specs: Vec<BotSpec> =
            texts.map(|text| BotSpec::parse(&text, Path::new(""))).collect::<Result<_>>()?;
        let bots = prepare::named(&specs, rule, launcher, on_progress)?;
        bots.iter().try_for_each(check_built)?;
        let versions = Mutex::new(bots.iter().map(|bot| (bot.hash, bot.clone())).collect());
        Ok(OfferedBots { list: specs.into_iter().zip(bots).collect(), rule: *rule, versions })
    }

    pub fn offer(&self) -> Offer {
        let bots = || self.bots.list.iter().map(|(_, bot)| bot);
        let house = bots().filter(|bot| bot.name.starts_with("house:"));
        let mut levels: Vec<_> =
            house.filter_map(|bot| Some(level_of(bot.house()?, &bot.name))).collect();
        levels.sort_by_key(|&(strength, _)| strength);
        let presets = Rules::PRESETS.iter().filter_map(|&name| Some((name, Rules::preset(name)?)));
        Offer {
            bots: bots().map(|bot| shown(&bot.name)).collect(),
            levels: levels.into_iter().map(|(_, level)| level).collect(),
            rules: self.rules,
            presets: presets.collect(),
        }
    }

    pub fn bot(&self, choice: &BotChoice) -> Result<Bot> {
        let (name, version) = match choice {
            BotChoice::Named { bot, version } => (bot.clone(), *version),
            BotChoice::Place(place) => match self.bots.list.get(*place) {
                Some((_, bot)) => (shown(&bot.name), None),
                None => return Err(Error::input("There is no such bot.")),
            },
        };
        if let Some(known) = version.and_then(|version| self.versions().get(&version).cloned()) {
            return Ok(known);
        }
        let bot = self.build(&name)?;
        if version.is_some_and(|version| version != bot.hash) {
            return Err(Error::input(format!(
                "{name} has other code than when this game began, so the game cannot go on. To \
                 try the new code from here, choose Analyse and then “Play on from here”."
            )));
        }
        Ok(bot)
    }

    /// Reads the bot's files again, since its author may have edited them.
    fn build(&self, name: &str) -> Result<Bot> {
        let offered = self.bots.list.iter().find(|(_, bot)| shown(&bot.name) == name);
        let (spec, first) = offered.ok_or_else(|| {
            Error::input(format!(
                "This server has no bot named {}. Start “kalah serve” again, and give it that bot \
                 with --bot.",
                shown(name)
            ))
        })?;
        let mut bot =
            prepare::named(std::slice::from_ref(spec), &self.bots.rule, &self.launcher, &|_| {})?
                .remove(0);
        bot.name.clone_from(&first.name);
        check_built(&bot)?;
        self.versions().insert(bot.hash, bot.clone());
        Ok(bot)
    }

    fn versions(&self) -> MutexGuard<'_, HashMap<Digest, Bot>> {
        self.bots.versions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn check_built(bot: &Bot) -> Result<()> {
    match bot.build_failure() {
        Some(why) => Err(Error::input(format!("{} cannot play: {why}", bot.name))),
        None => Ok(()),
    }
}

/// With a number by which the levels sort.
fn level_of(kind: Kind, name: &str) -> (u8, Level) {
    let (strength, habit) = match kind {
        Kind::First => (0, "always sows its first pit".into()),
        Kind::Random => (1, "moves at random".into()),
        Kind::Greedy => (2, "takes the most stones at once".into()),
        Kind::Minimax(depth) => (2 + depth, format!("looks {} ahead", counted(depth, "move"))),
        Kind::Perfect => (u8::MAX, "plays perfectly, given the time".into()),
    };
    let level = match strength {
        0..=1 => "Very easy",
        2..=4 => "Easy",
        5..=7 => "Medium",
        8..=10 => "Hard",
        11..u8::MAX => "Very hard",
        u8::MAX => "Expert",
    };
    (strength, Level { bot: shown(name), level, habit })
}
