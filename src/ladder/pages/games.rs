//! A pair of games as one of its bots' authors may see it: replays, rulings and their own output.

use mancala_referee::record::{GameRecord, GameResult, Reason};
use mancala_referee::rules::Side;
use maud::{Markup, html};

use super::View;
use crate::course::grade::page::{Block, Cell, Feedback, OwnGame, Section};
use crate::ladder::Ladder;
use crate::ladder::database::Id;
use crate::ladder::game_log::{self, Pair};
use crate::ladder::versions::Version;
use crate::support::error::Result;
use crate::support::layout;
use crate::support::text::read_text;
use crate::web::{self, Refusal, Reply};

const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// `Won 30 to 18`, or `Lost by forfeit (timeout)`.
fn outcome(record: &GameRecord, seat: Side) -> String {
    let word = match record.result.winner() {
        Some(winner) if winner == seat => "Won",
        Some(_) => "Lost",
        None if record.result == GameResult::Draw => "Drew",
        None => "No result",
    };
    match record.reason {
        Reason::Finished => {
            format!("{word} {} to {}", record.scores[seat], record.scores[seat.other()])
        }
        reason => format!("{word} by forfeit ({reason})"),
    }
}

/// A cell for each seat.
pub fn pair_cells(ladder: &Ladder, version: Id, pair: &Pair) -> Result<Markup> {
    let kind = if pair.is_rated { "games" } else { "challenges" };
    Ok(html! {
        @for seat in Side::BOTH {
            @let record = pair.game(ladder.folder(), version, seat)?;
            td.lost[record.result.winner() == Some(seat.other())] {
                a href={ "/versions/" (version) "/" (kind) "/" (pair.number) } { (outcome(&record, seat)) }
            }
        }
    })
}

pub fn games(ladder: &Ladder, version: &Version, is_rated: bool, number: u32) -> Reply<View> {
    // A challenge is its challenger's alone.
    let is_own =
        |pair: &Pair| pair.versions[0] == version.id || is_rated && pair.versions[1] == version.id;
    let pair = Pair::find(&ladder.database.read(), is_rated, number)?.filter(is_own);
    let pair = pair.ok_or_else(|| Refusal::not_found("This version played no such games."))?;
    let (mut games, mut sections) = (Vec::new(), Vec::new());
    for player in Side::BOTH {
        let record = pair.game(ladder.folder(), version.id, player)?;
        let replay = Cell::Game { text: "Replay this game".into(), id: record.id, turn: 0 };
        let row = vec![Cell::Text(outcome(&record, player)), replay];
        let mut blocks = vec![Block::table(&["Result", ""], vec![row])];
        for fault in record.faults.iter().filter(|fault| fault.player == player) {
            blocks.push(Block::Text(format!(
                "The ruling at move {} ({}):",
                fault.turn, fault.reason
            )));
            blocks.push(Block::Output(fault.detail.clone()));
        }
        let output =
            layout::bot_log(&game_log::folder_of(ladder.folder(), is_rated), &record, player);
        if output.exists() {
            blocks.push(Block::Text("What your bot printed:".into()));
            blocks.push(Block::Output(read_text(&output, MAX_OUTPUT_BYTES)?));
        }
        let seat = if player == Side::South { "As South" } else { "As North" };
        sections.push(Section { heading: seat.into(), blocks });
        let (opponent, shown_id) = (record.name(player.other()).to_owned(), record.id);
        games.push(OwnGame { record, player, opponent, shown_id });
    }
    let title = format!("{} against {}", version.name, games[0].opponent);
    let kind = if is_rated { "Two rated games" } else { "A challenge" };
    let subtitle = format!("{kind}: one opening, from both seats.");
    let feedback = Feedback { title, subtitle, bot: version.name.clone(), sections, games };
    Ok(View(web::own_games_page(&feedback, None)?))
}
