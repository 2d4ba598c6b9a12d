//! `kalah solve`.

use std::time::Duration;

use mancala_referee::rules::Game;
use serde_json::{Map, Value, json};

use crate::cli::flags::RulesArgs;
use crate::cli::terminal::stdin_positions::StdinPositions;
use crate::cli::{output, progress, terminal};
use crate::sandbox::{Interrupts, physical_cores};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{parse_duration_ms, parse_size};
use crate::tournament::review::{Analyser, Analysis, Bounds, NodeLimit, SearchLimits};

const MIN_MEMORY: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// As in 4,4,4,4,4,4/0/4,4,4,4,4,4/0/s, or - for one a line from stdin [default: the start]
    position: Option<String>,
    /// Find only the position's value and a best move; this is several times quicker
    #[arg(long)]
    value_only: bool,
    /// Time for one position, after which bounds are printed: 10s, 2h or none
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = time)]
    time: Time,
    /// Nodes to search for one position: 500k, 20M or none
    #[arg(long, value_name = "N", default_value = "none", value_parser = NodeLimit::parse)]
    nodes: NodeLimit,
    /// Memory for all tables
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = memory)]
    memory: u64,
    /// Threads to search on [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print JSON, one line for each position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: RulesArgs,
}

#[derive(Clone, Copy)]
struct Time(Option<Duration>);

fn time(text: &str) -> Result<Time, String> {
    match parse_duration_ms(text)? {
        Some(0) => Err("nothing is solved in no time; for no limit, write none".into()),
        ms => Ok(Time(ms.map(Duration::from_millis))),
    }
}

pub(super) fn memory(text: &str) -> Result<u64, String> {
    let bytes = parse_size(text)?.filter(|&bytes| bytes >= MIN_MEMORY);
    bytes.ok_or_else(|| "write a size of at least 16MiB, such as 512MiB or 8GiB".into())
}

pub fn run(args: Args) -> Result<Exit> {
    let interrupts = Interrupts::install();
    let threads = args.jobs.map_or_else(physical_cores, usize::from);
    let limits =
        SearchLimits { time: args.time.0, nodes: args.nodes.0, memory: args.memory, threads };
    let mut analyser = Analyser::new(limits, interrupts, &progress::show);
    let (mut printed, mut unsolved) = (false, false);
    let mut solve = |game: Game| {
        let analysis = analyser.analyse(&game, !args.value_only)?;
        unsolved |= !is_exact(&analysis);
        if args.json {
            output::json(&as_json(&game, &analysis, args.value_only))?;
        } else {
            let gap = if std::mem::replace(&mut printed, true) { "\n" } else { "" };
            outln!("{gap}{}", terminal::review::analysis(&game, &analysis));
        }
        if interrupts.count() > 0 { Err(Error::Interrupted) } else { Ok(()) }
    };
    if args.position.as_deref() == Some("-") {
        for line in StdinPositions::new(interrupts).take_while(|_| !output::stdout_is_closed()) {
            let (number, text) = line?;
            let game = args.rules.game_from(Some(&text));
            solve(game.map_err(|why| Error::input(format!("stdin, line {number}: {why}")))?)?;
        }
    } else {
        solve(args.rules.game_from(args.position.as_deref())?)?;
    }
    if unsolved {
        noteln!("The budget ran out. More --time, --nodes or --memory may prove more.");
    }
    Ok(Exit::Done)
}

fn is_exact(Analysis { bounds, moves, .. }: &Analysis) -> bool {
    moves.iter().map(|(_, found)| found).chain([bounds]).all(|found| found.value().is_some())
}

/// A value that is not proven is `null`, so that no script takes an estimate for one.
fn as_json(game: &Game, analysis: &Analysis, value_only: bool) -> Value {
    let Analysis { bounds, best, moves, nodes } = analysis;
    let by_move = |show: fn(&Bounds) -> Value| -> Map<String, Value> {
        moves.iter().map(|(played, found)| (played.to_string(), show(found))).collect()
    };
    let mut line = json!({"position": game.position(), "value": bounds.value()});
    if !value_only {
        line["moves"] = by_move(|found| json!(found.value())).into();
    }
    line["best"] = json!(best);
    line["exact"] = is_exact(analysis).into();
    if !is_exact(analysis) {
        line["lower"] = bounds.lower.into();
        line["upper"] = bounds.upper.into();
        line["estimate"] = bounds.estimate.into();
        line["nodes"] = (*nodes).into();
        if !value_only {
            line["move_bounds"] = by_move(|found| json!(found)).into();
        }
    }
    line
}
