//! `review.csv`, with a row for each bot.

use std::path::Path;

use super::{BotReview, MoveCounts, Reviews};
use crate::support::atomic;
use crate::support::error::Result;
use crate::support::text::{spreadsheet_cell, to_csv};

pub const CSV_FILE: &str = "review.csv";
const COUNTS: [&str; 5] = ["moves", "exact_moves", "best_moves", "stones_lost", "blunders"];
const EXTRAS: [&str; 4] =
    ["best_share", "stones_lost_per_move", "forced_moves", "substituted_moves"];

pub fn write(folder: &Path, reviews: &Reviews) -> Result<()> {
    let by_phase = ["opening", "middle", "endgame"]
        .map(|phase| COUNTS.map(|count| format!("{phase}_{count}")));
    let plain = ["bot"].into_iter().chain(COUNTS).chain(EXTRAS).map(String::from);
    let header = plain.chain(by_phase.concat()).chain(["worst_moves".into()]).collect();
    let rows = std::iter::once(header).chain(reviews.bots().iter().map(row));
    atomic::write(&folder.join(CSV_FILE), &to_csv(rows)?)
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
