//! A student's page: sections of text and tables, and the student's own games to replay.

use mancala_referee::rules::BySide;

use super::assets::Kind;
use super::data::{self, Row};
use super::html::{self, Escaped};
use super::page::{Page, Part};
use super::report::DEFAULT_REPORT_BYTES;
use super::shelf::Shelf;
use crate::course::grade::page::{Block, Feedback, OwnGame, Section};
use crate::support::error::Result;
use crate::support::text::counted;
use crate::tournament::review::Reviews;
use crate::tournament::store::run::Outcome;

const WITHHELD: &str = "The details are for that bot's author.";

/// The page holds nothing that an opponent wrote, and of its name only [`OwnGame::opponent`].
pub fn feedback_page(feedback: &Feedback, reviews: Option<&Reviews>) -> Result<Vec<u8>> {
    let mut page = Page::new(Kind::Feedback, &feedback.title);
    let sections: String = feedback.sections.iter().map(section).collect();
    let heading = html::heading(&feedback.title, &feedback.subtitle);
    page.body = format!("<div class=\"prose\">{heading}{sections}</div>");

    let mut opponents: Vec<&str> = feedback.games.iter().map(|game| &*game.opponent).collect();
    opponents.sort_unstable();
    opponents.dedup();
    let rows: Vec<Row> = (feedback.games.iter().enumerate())
        .map(|(number, OwnGame { record, player, opponent, shown_id })| {
            let other = 1 + opponents.partition_point(|name| *name < opponent.as_str());
            let bots = BySide::from_fn(|side| if side == *player { 0 } else { other });
            Row::new(number, bots, &Outcome { id: *shown_id, ..Outcome::of(record, 0) })
        })
        .collect();
    let names = std::iter::once(feedback.bot.as_str()).chain(opponents);
    let bots: Vec<_> = names.map(|name| serde_json::json!({"name": data::shown(name)})).collect();
    page.add(Part::new("bots", &bots)?);

    let mut shelf = Shelf::new(&mut page, &rows, DEFAULT_REPORT_BYTES)?;
    for OwnGame { record, player, .. } in &feedback.games {
        if shelf.is_full() {
            break;
        }
        let steps = data::steps_of(record)?;
        let mut own = record.clone();
        own.replaced_because = None;
        own.notes.retain(|note| {
            let step = steps.get((note.turn as usize).wrapping_sub(1));
            step.is_some_and(|step| step.before.player_to_move() == *player)
        });
        for fault in own.faults.iter_mut().filter(|fault| fault.player != *player) {
            fault.detail = WITHHELD.into();
        }
        shelf.add(&own, &steps, reviews)?;
    }
    shelf.finish(&mut page, DEFAULT_REPORT_BYTES, |held| {
        (held < rows.len())
            .then(|| format!("This page has room for the first {}.", counted(held, "replay")))
    })?;
    page.to_bytes()
}

pub fn is_feedback_page(file: &[u8]) -> bool {
    ["<div class=\"prose\">", "id=\"data-bots\""]
        .iter()
        .all(|mark| memchr::memmem::find(file, mark.as_bytes()).is_some())
}

fn section(Section { heading, blocks }: &Section) -> String {
    let blocks: String = blocks.iter().map(block).collect();
    match heading.as_str() {
        "" => blocks,
        _ => format!("<section><h2>{}</h2>\n{blocks}</section>\n", Escaped(heading)),
    }
}

fn block(block: &Block) -> String {
    match block {
        Block::Text(text) => format!("<p>{}</p>\n", Escaped(text)),
        Block::Notice(text) => format!("<div class=\"notice\"><p>{}</p></div>\n", Escaped(text)),
        Block::Output(text) => format!("<pre class=\"notice\">{}</pre>\n", Escaped(text)),
        Block::Figure { value, label } => format!(
            "<dl class=\"figures large\"><div><dt>{}</dt><dd>{}</dd></div></dl>\n",
            Escaped(label),
            Escaped(value)
        ),
        Block::Table { columns, rows } => html::table(columns, rows),
    }
}
