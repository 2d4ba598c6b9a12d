//! `kalah input`.

use std::path::{Path, PathBuf};

use mancala_referee::record::{GameRecord, Reason};
use mancala_referee::rules::Side;

use crate::cli::terminal::replay::choose_attempt;
use crate::engine::dialect::Protocol;
use crate::engine::referee::transcript::sent_to;
use crate::support::atomic;
use crate::support::error::{Error, Exit, IoContext, Result};
use crate::support::text::{counted, printable, read_start};

#[derive(clap::Args)]
pub struct Args {
    /// A run folder, or a file of logged games
    run: PathBuf,
    /// The game: the first digits of its id
    game: String,
    /// Whose input: south, north or a bot's name [default: the bot at fault]
    #[arg(long, alias = "bot", value_name = "WHO")]
    player: Option<String>,
    /// Stop after the request on this turn [default: the bot's forfeit, or the whole game]
    #[arg(long, alias = "move", value_name = "N")]
    turn: Option<u32>,
    /// Use this attempt at a game that was played again [default: the one that counts]
    #[arg(long, value_name = "N")]
    attempt: Option<u32>,
    /// Write to this file [default: stdout]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let (record, _) = choose_attempt(&args.run, &args.game, args.attempt)?;
    let player = choose_player(&record, args.player.as_deref())?;
    let name = printable(record.name(player));
    let forfeit = record.forfeits().find(|fault| fault.player == player);
    if forfeit.is_some_and(|fault| fault.reason == Reason::BuildFailed) {
        return Err(Error::input(format!(
            "{name} was sent nothing, because it did not build; `kalah check` shows why"
        )));
    }
    let last = record.moves.len() as u32 + 1;
    if args.turn.is_some_and(|turn| turn > last) {
        let moves = counted(record.moves.len(), "move");
        return Err(Error::input(format!("the game has {moves}; give --turn from 0 to {last}")));
    }
    let turn = args.turn.or(forfeit.map(|fault| fault.turn)).unwrap_or(u32::MAX);
    let input = String::from_utf8_lossy(&sent_to(&record, player, turn)?).into_owned();
    let Some(path) = &args.out else {
        input.lines().for_each(|line| outln!("{line}"));
        return Ok(Exit::Done);
    };
    write_input(path, &input)?;
    let how = match record.protocols.as_ref().is_some_and(|it| it[player] == Protocol::Kgp.name()) {
        true => {
            "A KGP bot reads a socket, so serve the file to it, as with `nc -l 127.0.0.1 2671 < FILE`. To let it think about a state, delete the `stop` after it."
        }
        false => {
            "Give that file to the bot as its input; a bot from `kalah new` takes it as its first argument."
        }
    };
    noteln!(
        "Wrote the {} that {name} was sent to {}. {how}",
        counted(input.lines().count(), "line"),
        path.display()
    );
    Ok(Exit::Done)
}

/// Replaces an earlier input, which the printed commands invite, but no other file.
fn write_input(path: &Path, input: &str) -> Result<()> {
    const FIRST_WORDS: [&[u8]; 3] = [br#"{"type":"start""#, b"START;", b"2 kgp "];
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => return std::fs::write(path, input).writing(path),
        Ok(metadata) if metadata.len() > 0 => {
            let head = read_start(path, 32)?;
            if !FIRST_WORDS.iter().any(|words| head.starts_with(words)) {
                return Err(Error::input(format!(
                    "{} exists and is not a bot's input, so it was left alone; choose another --out",
                    path.display()
                )));
            }
        }
        _ => {}
    }
    atomic::write(path, input.as_bytes())
}

fn choose_player(record: &GameRecord, typed: Option<&str>) -> Result<Side> {
    let choices = format!("south ({}) or north ({})", record.south, record.north);
    let Some(typed) = typed else {
        let at_fault = record.forfeits().next().or(record.faults.first());
        return at_fault.map(|fault| fault.player).ok_or_else(|| {
            Error::input(format!(
                "neither bot was at fault in this game, so give --player {choices}"
            ))
        });
    };
    // Seats come first, since the commands that we print name a seat.
    let by_seat = Side::BOTH.into_iter().find(|side| typed.eq_ignore_ascii_case(side.name()));
    let is_named = |&side: &Side| record.name(side).to_lowercase() == typed.to_lowercase();
    by_seat.or_else(|| Side::BOTH.into_iter().find(is_named)).ok_or_else(|| {
        Error::input(format!("`{typed}` did not play in this game; give --player {choices}"))
    })
}
