//! `kalah serve`.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use crate::cli::flags::Conditions;
use crate::cli::output;
use crate::sandbox::{Interrupts, Launcher};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{parse_duration_ms, printable};
use crate::web::{Access, Lobby, Server};

#[derive(clap::Args)]
pub struct Args {
    /// The run folder to show; it may still be playing, or not have begun
    run: Option<PathBuf>,
    /// Another bot to play or watch, besides the house bots; repeat it for more
    #[arg(long, value_name = "BOT")]
    bot: Vec<String>,
    /// The port; 0 takes any free one [default: 4646, or a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on; 0.0.0.0 lets others in, read-only
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// A name by which others reach this server, read-only; repeat it for more
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// How many games may be open at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..))]
    max_games: u8,
    /// End a game's bots after this long without a move
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = idle_time)]
    idle_time: Duration,
    /// Print the address as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    conditions: Conditions,
}

pub fn run(args: Args) -> Result<Exit> {
    let access = Access::new(args.host, args.allow_host.clone());
    let read_only = access.is_read_only();
    if read_only && (args.run.is_none() || !args.bot.is_empty()) {
        return Err(Error::input(
            "a server that others can reach is read-only: it shows a run, and nobody can play. \
             Give it a RUN and no --bot, or leave out --host and --allow-host.",
        ));
    }
    let lobby = (!read_only).then(|| lobby(&args)).transpose()?;
    let server = Server::bind(access, args.port, args.run.as_deref(), lobby)?;
    let interrupts = Interrupts::install();
    let (url, remote_url) = server.urls()?;
    if args.json {
        output::json(
            &serde_json::json!({"url": url, "remote_url": remote_url, "read_only": read_only}),
        )?;
    } else {
        outln!("Open {url} in a browser.");
        if let Some(remote_url) = remote_url {
            outln!("On another machine, open {}.", printable(&remote_url));
        }
    }
    noteln!("{}Ctrl-C stops the server.", if read_only { "It is read-only. " } else { "" });
    server.run(interrupts).map(|()| Exit::Done)
}

fn lobby(args: &Args) -> Result<Lobby> {
    let (rules, limits) = (args.conditions.rules.resolve()?, args.conditions.limits.resolve()?);
    if limits.move_time_ms.or(limits.game_time_ms).and(limits.start_time_ms).is_none() {
        return Err(Error::input(
            "without a time limit, a bot that never answers could not be ended; give --move-time \
             and --start-time a value such as 5m",
        ));
    }
    let launcher = Launcher::new(&args.conditions.sandbox.resolve())?;
    if let Some(run) = &args.run {
        launcher.hide(run);
    }
    let bots = Lobby::gather(
        &args.bot,
        &args.conditions.protocol_rule()?,
        &launcher,
        &crate::cli::progress::show,
    )?;
    let (max_games, idle_time) = (args.max_games.into(), args.idle_time);
    Ok(Lobby { launcher, bots, rules, limits, max_games, idle_time })
}

pub fn address(text: &str) -> Result<IpAddr, &'static str> {
    match text {
        "localhost" => Ok(Ipv4Addr::LOCALHOST.into()),
        _ => text.parse().map_err(|_| "write an IP address, such as 0.0.0.0 for every network"),
    }
}

fn idle_time(text: &str) -> Result<Duration, String> {
    match parse_duration_ms(text)? {
        Some(millis @ 100..) => Ok(Duration::from_millis(millis)),
        _ => Err("write a time of at least 100ms, such as 2m".into()),
    }
}
