//! A tournament's table, and the notes below it.

use crate::cli::terminal::table::{self, Column};
use crate::support::text::{counted, printable};
use crate::tournament::schedule::manifest::{BuildStatus, Role};
use crate::tournament::scoring::{Row, Standings};

const CLOSE_PAIRS_NAMED: usize = 5;

type Cell = fn(&Row) -> String;

pub fn table(standings: &Standings) -> String {
    let rows = &standings.rows;
    let mut columns: Vec<(Column, Cell)> = vec![
        (Column::Right("#"), |row| row.rank.to_string()),
        (Column::Left("Bot"), name),
        (Column::Right("Points"), |row| row.points.to_string()),
        (Column::Right("Games"), |row| row.games.to_string()),
        (Column::Right("W"), |row| row.wins.to_string()),
        (Column::Right("D"), |row| row.draws.to_string()),
        (Column::Right("L"), |row| row.losses.to_string()),
        (Column::Right("Forfeits"), |row| row.forfeits.to_string()),
    ];
    if rows.iter().any(|row| row.substituted_moves > 0) {
        columns.push((Column::Right("Random moves"), |row| row.substituted_moves.to_string()));
    }
    if rows.iter().any(|row| row.byes > 0) {
        columns.push((Column::Right("Byes"), |row| row.byes.to_string()));
    }
    if rows.iter().any(|row| row.buchholz.is_some()) {
        columns
            .push((Column::Right("Buchholz"), |row| row.buchholz.unwrap_or_default().to_string()));
    }
    columns.push((Column::Right("Elo"), |row| {
        row.rating.map_or_else(String::new, |rating| rating.elo.to_string())
    }));
    columns.push((Column::Right("95% interval"), |row| {
        row.rating.map_or_else(String::new, |rating| format!("{} to {}", rating.low, rating.high))
    }));

    let headings: Vec<Column> = columns.iter().map(|&(heading, _)| heading).collect();
    let cells = rows.iter().map(|row| columns.iter().map(move |(_, cell)| cell(row)));
    table::render(&headings, cells)
}

fn name(row: &Row) -> String {
    match (row.build, row.role) {
        (BuildStatus::Failed, _) => format!("{} (build failed)", row.bot),
        (_, Role::Opponent) => format!("{} (opponent)", row.bot),
        _ => row.bot.clone(),
    }
}

/// Names the neighbours whose order could be luck.
pub fn too_close(rows: &[Row]) -> Option<String> {
    let is_close = |upper: &Row, lower: &Row| {
        let Some((above, below)) = upper.rating.zip(lower.rating) else { return false };
        // Where bots meet different opponents, the lower one may even be clearly the stronger.
        upper.role == lower.role && !upper.clear_of_next && below.low <= above.high
    };
    let close: Vec<String> = rows
        .windows(2)
        .filter(|pair| is_close(&pair[0], &pair[1]))
        .map(|pair| format!("{} from {}", printable(&pair[0].bot), printable(&pair[1].bot)))
        .collect();
    let example = close.first()?;
    Some(match close.len() {
        ..=CLOSE_PAIRS_NAMED => format!("These games cannot tell {}.", close.join(", or ")),
        count => format!(
            "These games cannot tell {} from the next in the table, such as {example}.",
            counted(count, "bot")
        ),
    })
}
