//! What `solve`, `review` and `exam` print.

use std::fmt::Write;

use mancala_referee::rules::{BySide, Game, Side};

use super::board::Board;
use super::table::{Column, render};
use crate::course::exam::ExamResult;
use crate::support::text::{counted, printable, printable_lines, with_commas};
use crate::tournament::review::{Analysis, Bounds, MoveCounts, Reviews, move_name};

/// How many of each bot's worst moves the terminal shows. The files have more.
const WORST_SHOWN: usize = 3;

pub fn analysis(game: &Game, Analysis { bounds, best, moves, .. }: &Analysis) -> String {
    let mover = game.position().mover();
    let result = |value: i32| match value {
        0 => "it is a draw".to_owned(),
        1.. => format!("{mover} wins by {value}"),
        _ => format!("{} wins by {}", mover.other(), -value),
    };
    let best_move = best.map(move_name).unwrap_or_default();
    let mut text = format!("{}\n", game.position());
    text += &match bounds.value() {
        Some(value) if game.is_over() => format!("The game is over: {}.", result(value)),
        Some(value) if game.swap_pending() && value < 0 => {
            format!(
                "Value {value}: with perfect play the second player wins by {}. Best is {best_move}.",
                -value
            )
        }
        Some(value) => format!(
            "Value {}: with perfect play {}. Best is {best_move}.",
            signed(value),
            result(value)
        ),
        None => format!(
            "Not solved: the value for {mover} is proven to be from {} to {}.\n\
             An estimate, not proven: {}, with {best_move}.",
            signed(bounds.lower),
            signed(bounds.upper),
            signed(bounds.estimate)
        ),
    };
    if !moves.is_empty() {
        let rows = moves.iter().map(|(played, found @ Bounds { lower, upper, estimate })| {
            match found.value() {
                Some(value) => {
                    let remark = if bounds.value() == Some(value) { "best" } else { "" };
                    [played.to_string(), signed(value), remark.into()]
                }
                None => {
                    let bounds = format!("{} to {}", signed(*lower), signed(*upper));
                    [played.to_string(), bounds, format!("estimate {}", signed(*estimate))]
                }
            }
        });
        let columns = [Column::Right("Move"), Column::Right("Value"), Column::Left("")];
        let _ = write!(text, "\n\n{}", render(&columns, rows));
    }
    text
}

pub fn review(reviews: &Reviews) -> String {
    let headings =
        ["Moves", "Exact", "Best", "Lost", "Blunders", "Lost/move", "Opening", "Middle", "Endgame"];
    let columns: Vec<_> =
        [Column::Left("Bot")].into_iter().chain(headings.map(Column::Right)).collect();
    let rows = reviews.bots().iter().map(|bot| {
        let MoveCounts { moves, exact_moves, stones_lost, blunders, .. } = bot.total;
        let [moves, exact, lost, blunders] =
            [moves, exact_moves, stones_lost, blunders].map(with_commas);
        let best = bot.total.best_share().map_or("-".into(), percent);
        let rates = [bot.total, bot.opening, bot.middle, bot.endgame]
            .map(|counts| counts.lost_per_move().map_or("-".into(), |lost| format!("{lost:.2}")));
        [bot.bot.clone(), moves, exact, best, lost, blunders].into_iter().chain(rates)
    });
    let mut text = render(&columns, rows);
    let (exact, moves) = reviews.exact_of_all_moves();
    let effort = reviews
        .method()
        .nodes
        .map_or(String::new(), |nodes| format!(", with {} a position", counted(nodes, "node")));
    let _ = write!(
        text,
        "\n\n{} of {} were judged exactly{effort}.\n\
         Moves counts those in which the bot had a choice, and Exact those that could be compared with\n\
         perfect play. Best is the share of these that were perfect, and Lost is the stones that the\n\
         others gave away. A blunder throws away a win or a draw. The last four columns are the stones\n\
         lost per move: in the whole game, and in each part of it.",
        percent(exact as f64 / moves.max(1) as f64),
        counted(moves, "move"),
    );
    for bot in reviews.bots().iter().filter(|bot| !bot.worst.is_empty()) {
        let _ = write!(text, "\n\nWorst moves of {}:", printable(&bot.bot));
        text.extend(bot.worst.iter().take(WORST_SHOWN).map(|it| format!("\n  {it}")));
    }
    text
}

/// For a whole class, `in_detail` would bury the table.
pub fn exam(results: &[ExamResult], in_detail: bool) -> String {
    let headings = ["Score", "Positions", "Best", "Stones lost", "Blunders", "Faults"];
    let columns: Vec<_> =
        [Column::Left("Bot")].into_iter().chain(headings.map(Column::Right)).collect();
    let rows = results.iter().map(|it| {
        let counts = [it.positions, it.best_moves, it.stones_lost, it.blunders, it.faults];
        [it.bot.clone(), format!("{:.1}", it.score)]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
    });
    let mut text = render(&columns, rows);
    text += "\n\nThe score is 100 for the best move in every position, and 0 for the worst. A fault counts as\n\
             the worst move. Stones are lost against perfect play, and a blunder throws away a win or a draw.";
    for ExamResult { bot, worst, first_fault, .. } in results.iter().filter(|_| in_detail) {
        if let Some(fault) = first_fault {
            let _ =
                write!(text, "\n\nFirst fault of {}, {}", printable(bot), printable_lines(fault));
        }
        if !worst.is_empty() {
            let _ = write!(text, "\n\nWorst moves of {}:", printable(bot));
            for bad in worst {
                let _ = write!(text, "\n  {bad}");
                // Several bots' boards would fill many screens.
                if results.len() == 1 {
                    let mover = bad.position.mover();
                    let name = |seat: Side| if seat == mover { &**bot } else { "its opponent" };
                    let board = Board::plain(&bad.position, BySide::from_fn(name), mover);
                    let _ = write!(text, "\n{}\n", board.draw());
                }
            }
        }
    }
    text
}

fn signed(value: i32) -> String {
    if value == 0 { "0".into() } else { format!("{value:+}") }
}

/// Rounded down, so that 100% means all.
fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}
