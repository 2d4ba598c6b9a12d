//! `review.csv`, with a row for each bot, and `moves.csv`, with a row for each move.

use mancala_referee::record::{GameRecord, Step};

use super::{BotReview, MoveCounts, Reviews, Verdict};
use crate::support::atomic;
use crate::support::error::{IoContext, Result};
use crate::support::text::{spreadsheet_cell, to_csv};
use crate::tournament::store::run::Run;

pub const CSV_FILE: &str = "review.csv";
pub const MOVES_FILE: &str = "moves.csv";
pub const CSV_FILES: [&str; 2] = [CSV_FILE, MOVES_FILE];
const MOVE_COLUMNS: [&str; 13] = [
    "game",
    "move",
    "bot",
    "seat",
    "position",
    "pit",
    "time_ms",
    "note",
    "choice",
    "stones_lost",
    "value",
    "best",
    "blunder",
];
const COUNTS: [&str; 5] = ["moves", "exact_moves", "best_moves", "stones_lost", "blunders"];
const EXTRAS: [&str; 4] =
    ["best_share", "stones_lost_per_move", "forced_moves", "substituted_moves"];

pub fn write(run: &Run, reviews: &Reviews) -> Result<()> {
    let path = run.folder().join(MOVES_FILE);
    atomic::write_with(&path, |file| {
        let mut rows = csv::Writer::from_writer(file);
        rows.write_record(MOVE_COLUMNS).map_err(Into::into).writing(&path)?;
        reviews.for_each_move(run, |record, step, verdict| {
            rows.write_record(move_row(record, step, verdict)).map_err(Into::into).writing(&path)
        })?;
        rows.flush().writing(&path)
    })?;

    let by_phase = ["opening", "middle", "endgame"]
        .map(|phase| COUNTS.map(|count| format!("{phase}_{count}")));
    let plain = ["bot"].into_iter().chain(COUNTS).chain(EXTRAS).map(String::from);
    let header = plain.chain(by_phase.concat()).chain(["worst_moves".into()]).collect();
    let rows = std::iter::once(header).chain(reviews.bots().iter().map(row));
    atomic::write(&run.folder().join(CSV_FILE), &to_csv(rows)?)
}

fn row(bot: &BotReview) -> Vec<String> {
    let counts = |it: MoveCounts| {
        [it.moves, it.exact_moves, it.best_moves, it.stones_lost, it.blunders]
            .map(|count| count.to_string())
    };
    let ratio = |ratio: Option<f64>| ratio.map(|ratio| format!("{ratio:.4}")).unwrap_or_default();
    let mut cells = vec![spreadsheet_cell(&bot.bot).into_owned()];
    cells.extend(counts(bot.total));
    cells.extend([bot.total.best_share(), bot.total.lost_per_move()].map(ratio));
    cells.extend([bot.forced_moves, bot.substituted_moves].map(|count| count.to_string()));
    cells.extend([bot.opening, bot.middle, bot.endgame].into_iter().flat_map(counts));
    cells.push(bot.worst.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "));
    cells
}

fn move_row(record: &GameRecord, step: &Step, verdict: &Verdict) -> [String; MOVE_COLUMNS.len()] {
    let position = step.before.position();
    let micros = record.times_us.get(step.turn as usize - 1).copied().unwrap_or(0);
    let proven = |cell: String| if verdict.exact { cell } else { String::new() };
    [
        record.id.to_string(),
        step.turn.to_string(),
        spreadsheet_cell(record.name(step.before.player_to_move())).into_owned(),
        position.mover().name().into(),
        position.to_string(),
        step.played.to_string(),
        format!("{:.3}", micros as f64 / 1000.0),
        spreadsheet_cell(record.note(step.turn).unwrap_or_default()).into_owned(),
        verdict.choice.to_string(),
        proven(verdict.lost.to_string()),
        proven(verdict.value.to_string()),
        proven(verdict.best.to_string()),
        proven(u8::from(verdict.blunder.is_some()).to_string()),
    ]
}
