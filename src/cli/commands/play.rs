//! `kalah play`.

use std::path::{Path, PathBuf};

use mancala_referee::record::{Digest, SeedStream};
use mancala_referee::rules::{BySide, Game};

use crate::cli::flags::Conditions;
use crate::cli::progress;
use crate::cli::terminal::interrupt;
use crate::cli::terminal::play::{self, Saver};
use crate::engine::bots::{Bot, BotSpec};
use crate::engine::driver::Driver;
use crate::engine::planned_game::PlannedGame;
use crate::engine::player::{BotPlayer, Monitor, MonitorOptions};
use crate::engine::prepare;
use crate::engine::runner;
use crate::engine::seeded::Seeded;
use crate::sandbox::{self, Launcher};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::printable;
use crate::tournament::seed::SeedChoice;

#[derive(clap::Args)]
pub struct Args {
    /// The bot to play, such as house:greedy or my-bot [default: a second person]
    bot: Option<String>,
    /// Who moves first [default: me]
    #[arg(long, value_name = "WHO", ignore_case = true)]
    first: Option<First>,
    /// Your name; give it twice for two people
    #[arg(long, value_name = "NAME")]
    name: Vec<String>,
    /// Begin at this position, as in 4,4,4,4,4,4/0/4,4,4,4,4,4/0/s [default: the start]
    #[arg(long, value_name = "POSITION")]
    position: Option<String>,
    /// Keep the game in this new file, for `kalah replay`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Fixes the toss and the bot's random choices [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<SeedChoice>,
    /// Show every line to and from the bot, and its stderr, as they happen
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    conditions: Conditions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum First {
    #[value(aliases = ["human", "you"])]
    Me,
    #[value(alias = "opponent")]
    Bot,
    #[value(alias = "random")]
    Toss,
}

pub fn run(args: Args) -> Result<Exit> {
    interrupt::exit_at_once()?;
    let game = args.conditions.rules.game_from(args.position.as_deref())?;
    if game.is_over() {
        return Err(Error::input("that game is over already; give a position with a move to make"));
    }
    let seed = match args.seed {
        Some(SeedChoice::Number(seed)) => seed,
        _ => getrandom::u32().map_err(Error::host)?.into(),
    };
    let settings = args.conditions.settings(*game.rules(), seed)?;
    let saver = Saver::new(args.save.clone())?;
    let bot = args.bot.as_deref().map(|bot| prepare(bot, &game, &args)).transpose()?;
    let [mine, theirs] = names(&args.name, bot.as_ref().map(|(bot, _)| bot))?;
    let i_begin = match args.first.unwrap_or(First::Me) {
        First::Toss => {
            let heads = Seeded::new(seed).below(2) == 0;
            outln!("The toss: {} goes first.", printable(if heads { &mine } else { &theirs }));
            heads
        }
        first => first == First::Me,
    };
    let me = if i_begin { game.player_to_move() } else { game.player_to_move().other() };

    let their_hash = bot.as_ref().map_or_else(Digest::default, |(bot, _)| bot.hash);
    let planned = PlannedGame {
        settings: &settings,
        start: *game.position(),
        repeat: 0,
        names: BySide::from_fn(|player| if player == me { &*mine } else { &*theirs }),
        hashes: BySide::from_fn(|player| if player == me { Digest::default() } else { their_hash }),
        seed_streams: Some(BySide::from_fn(|_| SeedStream::Player)),
    };
    let mut record = planned.blank_record();
    record.host = sandbox::host_name();
    record.isolation =
        bot.as_ref().map_or("none", |(_, launcher)| launcher.isolation().label()).into();
    let dialect = bot.as_ref().map(|(bot, _)| bot.protocol).filter(|&it| it != Default::default());
    record.protocols = dialect.map(|protocol| BySide::from_fn(|_| protocol.name().to_owned()));
    let mut players = BySide::default();
    if let Some((bot, launcher)) = &bot {
        let options = MonitorOptions { trace: args.trace, ..MonitorOptions::default() };
        let monitor = Monitor::alone(launcher, options)?;
        players[me.other()] = Some(BotPlayer::new(bot, &settings.limits, &monitor));
    }
    play::play(Driver::casual(record, players)?, bot.map(|_| me.other()), saver)?;
    Ok(Exit::Done)
}

fn prepare(bot: &str, game: &Game, args: &Args) -> Result<(Bot, Launcher)> {
    let spec = BotSpec::parse(bot, Path::new("."))?;
    let launcher = Launcher::new(&args.conditions.sandbox.resolve())?;
    let bot =
        prepare::named(&[spec], &args.conditions.protocol_rule()?, &launcher, &progress::show)?
            .remove(0);
    if let Some(why) = bot.build_failure() {
        return Err(Error::input(format!("{} cannot play: {why}", bot.name)));
    }
    runner::admit([&bot], game.rules(), &[*game.position()], &progress::show)?;
    Ok((bot, launcher))
}

fn names(given: &[String], bot: Option<&Bot>) -> Result<[String; 2]> {
    let named =
        |index: usize, default: &str| given.get(index).map_or(default, String::as_str).to_owned();
    let names = match bot {
        Some(bot) => {
            [named(0, if bot.name == "Human" { "Person" } else { "Human" }), bot.name.clone()]
        }
        None => [named(0, "Player 1"), named(1, "Player 2")],
    };
    if given.len() > 2 - usize::from(bot.is_some()) {
        return Err(Error::input("give --name once for each person"));
    }
    if names[0] == names[1] || names.iter().any(|name| name.trim().is_empty()) {
        return Err(Error::input("the players need two different names; change --name"));
    }
    Ok(names)
}
